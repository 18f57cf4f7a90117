//! Rules in `.gitignore` syntax, matched as git matches them and with no compiling.

use std::fmt;
use std::sync::Arc;

use gix_glob::pattern::{Case, Mode};
use gix_glob::{Pattern, wildmatch};
use skillmap_abi::path;

/// The files that hold rules. The later one wins.
pub(crate) const FILES: [&str; 2] = [".gitignore", ".ignore"];

/// The rules of one folder, or of one key in `skills.toml`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rules {
    /// For each rule, the bytes that a name must start and end with, or 0 for any. Kept apart so
    /// that passing over hundreds of rules touches a few cache lines.
    ends: Vec<[u8; 2]>,
    rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rule {
    pattern: Pattern,
    file: &'static str,
    line: usize,
}

impl Rules {
    pub(crate) fn from_lines(lines: &[String]) -> Self {
        let mut rules = Self::default();
        rules.add(crate::config::FILE_NAME, lines.join("\n").as_bytes());
        rules
    }

    pub(crate) fn add(&mut self, file: &'static str, bytes: &[u8]) {
        for (pattern, line, _) in gix_ignore::parse(bytes, false) {
            self.push(Rule { pattern, file, line });
        }
    }

    fn push(&mut self, rule: Rule) {
        let text = &rule.pattern.text;
        let name = text.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let literal = |byte: Option<&u8>| byte.copied().filter(|b| !b"*?[]\\".contains(b));
        // A `/` inside brackets does not start a segment.
        let first = literal(name.first()).filter(|_| !text.contains(&b'['));
        self.ends.push([first.unwrap_or(0), literal(name.last()).unwrap_or(0)]);
        self.rules.push(rule);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// These rules, less those that would hide `file`.
    pub(crate) fn sparing(&self, file: &str) -> Self {
        let mut kept = Self::default();
        self.rules
            .iter()
            .filter(|rule| !rule.matches(file, false))
            .for_each(|rule| kept.push(rule.clone()));
        kept
    }

    /// The last rule that matches, whether it hides or brings back.
    fn last_match(&self, relative: &str, is_folder: bool) -> Option<&Rule> {
        let name = path::file_name(relative).as_bytes();
        let (&first, &last) = (name.first()?, name.last()?);
        let candidates = self.ends.iter().zip(&self.rules).rev();
        candidates
            .filter(|&(&[start, end], _)| {
                (start == 0 || start == first) & (end == 0 || end == last)
            })
            .map(|(_, rule)| rule)
            .find(|rule| rule.matches(relative, is_folder))
    }

    /// The rule that hides `relative` itself, whatever holds for the folders above it.
    pub(crate) fn hides(&self, relative: &str, is_folder: bool) -> Option<&Rule> {
        self.last_match(relative, is_folder).filter(|rule| !rule.pattern.is_negative())
    }

    /// The rule that hides `file` or a folder above it.
    pub(crate) fn hides_file(&self, file: &str) -> Option<&Rule> {
        if self.is_empty() {
            return None;
        }
        path::ancestors(file).find_map(|part| self.hides(part, part.len() < file.len()))
    }
}

impl Rule {
    fn matches(&self, relative: &str, is_folder: bool) -> bool {
        let name_start = relative.len() - path::file_name(relative).len();
        self.pattern.matches_repo_relative_path(
            relative.into(),
            (name_start > 0).then_some(name_start),
            Some(is_folder),
            Case::Sensitive,
            wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
        )
    }

    /// Whether it hides all of a folder's contents, as `skills/*` does.
    pub(crate) fn is_blanket(&self) -> bool {
        matches!(self.pattern.text.rsplit(|&byte| byte == b'/').next(), Some(b"*" | b"**"))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = |mode| if self.pattern.mode.contains(mode) { "/" } else { "" };
        write!(f, "{}{}{}", slash(Mode::ABSOLUTE), self.pattern.text, slash(Mode::MUST_BE_DIR))
    }
}

/// The rules in force in a folder: its own, then those of the folders above.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stack(Option<Arc<Layer>>);

#[derive(Debug)]
struct Layer {
    folder: String,
    rules: Arc<Rules>,
    above: Stack,
}

/// A rule that hides something, and the folder whose rule it is.
#[derive(Clone, Copy)]
pub(crate) struct Hit<'a> {
    folder: &'a str,
    pub(crate) rule: &'a Rule,
}

impl Stack {
    pub(crate) fn push(&mut self, folder: &str, rules: Arc<Rules>) {
        let above = std::mem::take(self);
        self.0 = Some(Arc::new(Layer { folder: folder.to_owned(), rules, above }));
    }

    pub(crate) fn hides(&self, path: &str, is_folder: bool) -> Option<Hit<'_>> {
        std::iter::successors(self.0.as_deref(), |layer| layer.above.0.as_deref())
            .find_map(|layer| {
                let rule = layer.rules.last_match(path::strip(path, &layer.folder)?, is_folder)?;
                Some(Hit { folder: &layer.folder, rule })
            })
            .filter(|hit| !hit.rule.pattern.is_negative())
    }
}

impl fmt::Display for Hit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "`{}` at {}:{}",
            self.rule,
            path::child(self.folder, self.rule.file),
            self.rule.line
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_filter_never_changes_the_answer() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |pieces: &[&str]| -> String {
            (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect()
        };
        for _ in 0..20_000 {
            let line = text(&["a", "b", "/", "*", "**", "?", "[ab]", "[/a]", "\\a", "é"]);
            let file = format!("{}a", text(&["a", "b", "a/", "b/", "é"]));
            let rules = Rules::from_lines(std::slice::from_ref(&line));
            let expected = rules.rules.iter().any(|rule| rule.matches(&file, true));
            assert_eq!(rules.hides(&file, true).is_some(), expected, "{line} on {file}");
        }
    }
}
