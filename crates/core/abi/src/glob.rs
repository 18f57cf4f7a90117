//! Globs that need no compiling, since a small scan takes less time than building one regex.

use fast_glob::glob_match;

use crate::path;

/// A set of globs with `*`, `**`, `?`, `[a-z]` and `{a,b}`.
#[derive(Clone, Debug, Default)]
pub struct Globs(Vec<Glob>);

#[derive(Clone, Debug)]
struct Glob {
    whole: String,
    /// The part that a file's own name must match.
    name: String,
    /// For each of the last places in `name`, from the end, the one or two bytes that fit there.
    /// This rejects most files at once.
    tail: Vec<[u8; 2]>,
    /// Whether `tail` covers all of `name`.
    is_fixed: bool,
    /// Whether the name alone decides.
    is_at_any_depth: bool,
}

impl Globs {
    /// Globs over paths. As in `.gitignore`, one with no `/` matches at any depth.
    pub fn for_paths<'a>(globs: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        Self::new(globs.into_iter().map(|glob| match glob.contains('/') {
            true => glob.trim_start_matches("./").trim_start_matches('/').to_owned(),
            false => format!("**/{glob}"),
        }))
    }

    /// Globs that match whole strings, just as written.
    pub fn new(globs: impl IntoIterator<Item = String>) -> Result<Self, String> {
        globs.into_iter().map(Glob::new).collect::<Result<_, _>>().map(Self)
    }

    /// The globs as text.
    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|glob| glob.whole.as_str())
    }

    /// Whether a file of this name could match in some folder.
    pub fn may_match_name(&self, name: &[u8]) -> bool {
        self.0.iter().any(|glob| glob.matches_name(name))
    }

    /// Whether any glob matches.
    pub fn matches(&self, path: &str) -> bool {
        let name = path::file_name(path).as_bytes();
        self.0.iter().any(|glob| {
            glob.matches_name(name) && (glob.is_at_any_depth || glob_match(&glob.whole, path))
        })
    }
}

impl Glob {
    fn new(whole: String) -> Result<Self, String> {
        fast_glob::validate(&whole).map_err(|error| format!("`{whole}` is not a glob: {error}"))?;
        if whole.starts_with('!') {
            return Err(format!("`{whole}`: a glob cannot be negated here; use `exclude`"));
        }
        let last = path::file_name(&whole);
        let slash_in_braces = last.matches('{').count() != last.matches('}').count();
        let name = if slash_in_braces || last.starts_with('!') { "*" } else { last };
        let (tail, rest) = fixed_tail(name);
        Ok(Self {
            name: name.to_owned(),
            tail,
            is_fixed: rest.is_empty(),
            is_at_any_depth: whole.strip_prefix("**/") == Some(name),
            whole,
        })
    }

    fn matches_name(&self, name: &[u8]) -> bool {
        name.iter()
            .rev()
            .zip(&self.tail)
            .all(|(byte, [one, other])| (byte == one) | (byte == other))
            && match self.is_fixed {
                true => name.len() == self.tail.len(),
                false => glob_match(&self.name, name),
            }
    }
}

/// Takes plain characters and pairs such as `[dD]` off the end of `pattern`.
fn fixed_tail(mut pattern: &str) -> (Vec<[u8; 2]>, &str) {
    let mut tail = Vec::new();
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._".contains(&byte);
    // These change what a bracket means.
    let is_simple = !pattern.contains(['\\', '!', '^']) && !pattern.contains("[]");
    while is_simple && !pattern.is_empty() {
        let class = pattern.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
        let (before, bytes) =
            class.unwrap_or(pattern.split_at(pattern.floor_char_boundary(pattern.len() - 1)));
        // After a `[` that is still open, these bytes would be part of its class.
        let is_outside_class = before.rfind('[') <= before.rfind(']');
        match *bytes.as_bytes() {
            [one @ other] | [one, other]
                if is_outside_class && is_plain(one) && is_plain(other) =>
            {
                tail.push([one, other])
            }
            _ => break,
        }
        pattern = before;
    }
    (tail, pattern)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_filter_never_hides_a_match() {
        let globs =
            Globs::for_paths(["*.skill.ts", "./api/{v1/a,b}.json", "docs/**", "*.[mM][dD]"])
                .unwrap();
        for path in ["x/y/a.skill.ts", "api/v1/a.json", "api/b.json", "docs/a/b", "a/b.MD"] {
            assert!(globs.matches(path), "{path}");
        }
        assert!(!globs.matches("x/api/b.json"));
        assert!(Globs::for_paths(["a/[b"]).is_err());
    }

    #[test]
    fn the_tail_never_changes_the_answer() {
        let words = |pieces: &[&str], longest| {
            let longer = |words: &Vec<String>| {
                Some(
                    words
                        .iter()
                        .flat_map(|word| pieces.iter().map(move |piece| format!("{word}{piece}")))
                        .collect(),
                )
            };
            std::iter::successors(Some(vec![String::new()]), longer)
                .skip(1)
                .take(longest)
                .flatten()
                .collect::<Vec<_>>()
        };
        let names = words(&["a", "b", "[", "]", "é"], 3);
        for pattern in words(&["a", "[ab]", "[", "]", "[!", "*", "?", "{a,b}", "\\", "é"], 5) {
            let Ok(glob) = Glob::new(pattern.clone()) else { continue };
            for name in &names {
                let expected = glob_match(&pattern, name);
                assert_eq!(glob.matches_name(name.as_bytes()), expected, "{pattern} on {name}");
            }
        }
    }
}
