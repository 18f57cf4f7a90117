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
    /// The literal end of `name`, which rejects most files at once.
    suffix: String,
    /// The bytes in which `name` can end, if it ends in a simple class such as `[dD]`.
    last_bytes: Vec<u8>,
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
        let suffix = name.rsplit(['*', '?', ']', '}', '\\']).next().unwrap_or_default();
        let class = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
        let is_simple = |(before, class): &(&str, &str)| {
            !before.contains('\\')
                && before.matches('[').count() == before.matches(']').count()
                && class.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        Ok(Self {
            name: name.to_owned(),
            suffix: suffix.to_owned(),
            last_bytes: class.filter(is_simple).map(|(_, class)| class.into()).unwrap_or_default(),
            is_at_any_depth: whole.strip_prefix("**/") == Some(name),
            whole,
        })
    }

    fn matches_name(&self, name: &[u8]) -> bool {
        let suffix = self.suffix.as_bytes();
        (suffix.is_empty() || (name.last() == suffix.last() && name.ends_with(suffix)))
            && (self.last_bytes.is_empty()
                || name.last().is_some_and(|last| self.last_bytes.contains(last)))
            && (suffix.len() == self.name.len() && name.len() == suffix.len()
                || glob_match(&self.name, name))
    }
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
}
