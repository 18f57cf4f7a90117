//! Globs that need no compiling, since a small scan takes less time than building one regex. They
//! are matched as git matches its own, after their braces have been expanded.

use gix_glob::wildmatch::Mode;

use crate::path;

/// The most globs that the braces of one may expand to.
const MOST_ALTERNATIVES: usize = 1024;

/// A set of globs with `*`, `**`, `?`, `[a-z]` and `{a,b}`.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    written: Vec<String>,
    expanded: Vec<Glob>,
}

/// A glob with no braces.
#[derive(Clone, Debug)]
struct Glob {
    whole: String,
    /// The part that a file's own name must match.
    name: String,
    /// For each of the last places in `name`, from the end, the one or two bytes that fit there.
    /// The walk tries every file's name against every glob, and this rejects most at once.
    tail: Vec<[u8; 2]>,
    /// Whether `tail` covers all of `name`.
    is_fixed: bool,
    /// Whether the name alone decides.
    is_at_any_depth: bool,
}

impl Globs {
    /// Globs over paths. As in `.gitignore`, one with no `/` matches at any depth.
    pub fn for_paths<'a>(globs: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        Self::new(globs.into_iter().map(|glob| {
            if glob.contains('/') {
                glob.trim_start_matches("./").trim_start_matches('/').to_owned()
            } else {
                format!("**/{glob}")
            }
        }))
    }

    /// Globs that match whole strings, just as written.
    pub fn new(globs: impl IntoIterator<Item = String>) -> Result<Self, String> {
        let mut all = Self { written: globs.into_iter().collect(), expanded: Vec::new() };
        for glob in &all.written {
            if glob.starts_with('!') {
                return Err(format!("`{glob}`: a glob cannot be negated here; use `exclude`"));
            }
            let alternatives =
                expand(glob).map_err(|error| format!("`{glob}` is not a glob: {error}"))?;
            all.expanded.extend(alternatives.into_iter().map(Glob::new));
        }
        Ok(all)
    }

    /// The globs as text.
    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.written.iter().map(String::as_str)
    }

    /// Whether a file of this name could match in some folder.
    pub fn may_match_name(&self, name: &[u8]) -> bool {
        self.expanded.iter().any(|glob| glob.matches_name(name))
    }

    /// Whether any glob matches.
    pub fn matches(&self, path: &str) -> bool {
        let name = path::file_name(path).as_bytes();
        self.expanded.iter().any(|glob| {
            glob.matches_name(name) && (glob.is_at_any_depth || glob_match(&glob.whole, path))
        })
    }
}

impl Glob {
    fn new(whole: String) -> Self {
        let name = path::file_name(&whole);
        let (tail, rest) = fixed_tail(name);
        Self {
            name: name.to_owned(),
            tail,
            is_fixed: rest.is_empty(),
            is_at_any_depth: whole.strip_prefix("**/") == Some(name),
            whole,
        }
    }

    fn matches_name(&self, name: &[u8]) -> bool {
        let mut last_bytes = name.iter().rev().zip(&self.tail);
        if !last_bytes.all(|(byte, [one, other])| (byte == one) | (byte == other)) {
            return false;
        }
        if self.is_fixed { name.len() == self.tail.len() } else { glob_match(&self.name, name) }
    }
}

fn glob_match(glob: &str, text: impl AsRef<[u8]>) -> bool {
    gix_glob::wildmatch(glob.into(), text.as_ref().into(), Mode::NO_MATCH_SLASH_LITERAL)
}

/// Every glob that `glob` stands for: `*.yml` and `*.yaml` for `*.{yml,yaml}`.
fn expand(glob: &str) -> Result<Vec<String>, &'static str> {
    let (mut done, mut pending) = (Vec::new(), vec![glob.to_owned()]);
    while let Some(glob) = pending.pop() {
        let marks = first_braces(&glob)?;
        let [open, .., close] = marks[..] else {
            done.push(glob);
            continue;
        };
        let choices = marks.windows(2).map(|pair| &glob[pair[0] + 1..pair[1]]);
        pending.extend(choices.map(|choice| [&glob[..open], choice, &glob[close + 1..]].concat()));
        if done.len() + pending.len() > MOST_ALTERNATIVES {
            return Err("its braces have too many alternatives");
        }
    }
    Ok(done)
}

/// The offsets of the first `{`, of the commas that belong to it, and of its `}`.
fn first_braces(glob: &str) -> Result<Vec<usize>, &'static str> {
    let (mut marks, mut depth) = (Vec::new(), 0);
    let mut bytes = glob.bytes().enumerate().peekable();
    while let Some((offset, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next().ok_or("it ends in a backslash")?,
            b'[' => {
                // A `]` that comes first in a class stands for itself.
                bytes.next_if(|(_, byte)| b"!^".contains(byte));
                bytes.next();
                bytes.find(|&(_, byte)| byte == b']').ok_or("a `[` is never closed")?;
            }
            b'{' => {
                depth += 1;
                marks.extend((depth == 1).then_some(offset));
            }
            b',' if depth == 1 => marks.push(offset),
            b'}' if depth == 1 => return Ok([marks, vec![offset]].concat()),
            b'}' if depth > 1 => depth -= 1,
            _ => {}
        }
    }
    if depth > 0 { Err("a `{` is never closed") } else { Ok(marks) }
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
        assert!(Globs::for_paths(["a/[b"]).is_err() && Globs::for_paths(["{a,b"]).is_err());
    }

    #[test]
    fn braces_nest_and_mean_nothing_in_a_class_or_after_a_backslash() {
        let mut expanded = expand(r"{a,b{c,},[,}]}\{x").unwrap();
        expanded.sort();
        assert_eq!(expanded, [r"[,}]\{x", r"a\{x", r"b\{x", r"bc\{x"]);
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
        for pattern in words(&["a", "[ab]", "[", "]", "[!", "*", "?", "\\", "é"], 5) {
            if expand(&pattern).is_err() {
                continue;
            }
            let glob = Glob::new(pattern.clone());
            for name in &names {
                let expected = glob_match(&pattern, name);
                assert_eq!(glob.matches_name(name.as_bytes()), expected, "{pattern} on {name}");
            }
        }
    }
}
