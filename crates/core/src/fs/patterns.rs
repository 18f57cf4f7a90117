//! Patterns in `.gitignore` syntax, matched as git matches them.

use std::fmt;

use aho_corasick::AhoCorasick;
use gix_glob::pattern::{Case, Mode};
use gix_glob::wildmatch;
use rustc_hash::FxHashMap;
use skillmap_abi::path;

/// Up to this many patterns, trying each one costs less than building a [`LiteralIndex`].
const MOST_UNINDEXED: usize = 128;

/// The patterns of one ignore file, or of one key in `skills.toml`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patterns {
    patterns: Vec<Pattern>,
    /// For each pattern, the bytes that a name must start and end with, or 0 for any byte. They
    /// are kept apart so that passing over a hundred patterns touches few cache lines.
    ends: Vec<[u8; 2]>,
    index: Option<LiteralIndex>,
}

/// One line of an ignore file.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pattern {
    glob: gix_glob::Pattern,
    pub(crate) line: usize,
}

impl PartialEq for Patterns {
    fn eq(&self, other: &Self) -> bool {
        self.patterns == other.patterns
    }
}

impl Patterns {
    pub(crate) fn parse(bytes: &[u8]) -> Self {
        let lines = gix_ignore::parse(bytes, false);
        Self::new(lines.map(|(glob, line, _)| Pattern { glob, line }).collect())
    }

    pub(crate) fn from_lines(lines: &[String]) -> Self {
        Self::parse(lines.join("\n").as_bytes())
    }

    fn new(patterns: Vec<Pattern>) -> Self {
        let ends = patterns.iter().map(Pattern::ends).collect();
        let index = (patterns.len() > MOST_UNINDEXED).then(|| LiteralIndex::new(&patterns));
        Self { patterns, ends, index }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// These patterns, less those that hide `file` itself.
    pub(crate) fn sparing(&self, file: &str) -> Self {
        let spares = |pattern: &&Pattern| pattern.is_negated() || !pattern.matches(file, false);
        Self::new(self.patterns.iter().filter(spares).cloned().collect())
    }

    /// The last pattern that matches, whether it hides the path or brings it back.
    pub(crate) fn last_match(&self, relative: &str, is_folder: bool) -> Option<&Pattern> {
        let name = path::file_name(relative).as_bytes();
        let (&first, &last) = (name.first()?, name.last()?);
        let matches = |&position: &usize| {
            let [start, end] = self.ends[position];
            (start == 0 || start == first) & (end == 0 || end == last)
                && self.patterns[position].matches(relative, is_folder)
        };
        let position = match &self.index {
            Some(index) => index.candidates(relative).into_iter().rfind(matches),
            None => (0..self.patterns.len()).rfind(matches),
        };
        Some(&self.patterns[position?])
    }

    /// Like [`last_match`](Self::last_match), as git matches under `core.ignoreCase`.
    pub(crate) fn last_match_ignoring_case(
        &self,
        relative: &str,
        is_folder: bool,
    ) -> Option<&Pattern> {
        self.patterns.iter().rfind(|pattern| pattern.matches_as(Case::Fold, relative, is_folder))
    }

    /// The pattern that hides `relative` itself, whatever holds for the folders above it.
    pub(crate) fn hides(&self, relative: &str, is_folder: bool) -> Option<&Pattern> {
        self.last_match(relative, is_folder).filter(|pattern| !pattern.is_negated())
    }

    /// The pattern that hides `file` or a folder above it.
    pub(crate) fn hides_file(&self, file: &str) -> Option<&Pattern> {
        if self.is_empty() {
            return None;
        }
        path::ancestors(file).find_map(|part| self.hides(part, part.len() < file.len()))
    }
}

impl Pattern {
    fn matches(&self, relative: &str, is_folder: bool) -> bool {
        self.matches_as(Case::Sensitive, relative, is_folder)
    }

    fn matches_as(&self, case: Case, relative: &str, is_folder: bool) -> bool {
        let name_start = relative.len() - path::file_name(relative).len();
        self.glob.matches_repo_relative_path(
            relative.into(),
            (name_start > 0).then_some(name_start),
            Some(is_folder),
            case,
            wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
        )
    }

    pub(crate) fn is_negated(&self) -> bool {
        self.glob.is_negative()
    }

    /// Whether it hides all of a folder's contents, as `skills/*` does.
    pub(crate) fn is_blanket(&self) -> bool {
        matches!(self.last_segment(), b"*" | b"**")
    }

    fn last_segment(&self) -> &[u8] {
        self.glob.text.rsplit(|&byte| byte == b'/').next().unwrap_or_default()
    }

    fn ends(&self) -> [u8; 2] {
        let name = self.last_segment();
        let literal = |byte: Option<&u8>| byte.copied().filter(|byte| !b"*?[]\\".contains(byte));
        // A `/` inside brackets does not start a segment.
        let first = literal(name.first()).filter(|_| !self.glob.text.contains(&b'['));
        [first.unwrap_or(0), literal(name.last()).unwrap_or(0)]
    }

    /// Pieces of text that every matching path holds: `docs` and `.md` for `docs/**/*.md`.
    fn literals(&self) -> impl Iterator<Item = &[u8]> {
        // What follows a bracket or a backslash may not stand for itself.
        let plain = self.glob.text.split(|byte| b"[\\".contains(byte)).next().unwrap_or_default();
        plain.split(|byte| b"*?/".contains(byte)).filter(|literal| !literal.is_empty())
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = |mode| if self.glob.mode.contains(mode) { "/" } else { "" };
        write!(f, "{}{}{}", slash(Mode::ABSOLUTE), self.glob.text, slash(Mode::MUST_BE_DIR))
    }
}

/// Files each pattern under its rarest literal, so that a path is tried only against the patterns
/// whose literal it holds. A generated ignore file can have thousands.
#[derive(Clone, Debug)]
struct LiteralIndex {
    literals: AhoCorasick,
    /// The positions of the patterns that are filed under each literal.
    by_literal: Vec<Vec<usize>>,
    without_literal: Vec<usize>,
}

impl LiteralIndex {
    fn new(patterns: &[Pattern]) -> Self {
        let mut uses = FxHashMap::<&[u8], usize>::default();
        for literal in patterns.iter().flat_map(Pattern::literals) {
            *uses.entry(literal).or_default() += 1;
        }
        let mut groups = FxHashMap::<&[u8], Vec<usize>>::default();
        let mut without_literal = Vec::new();
        for (position, pattern) in patterns.iter().enumerate() {
            match pattern.literals().min_by_key(|literal| uses[literal]) {
                Some(literal) => groups.entry(literal).or_default().push(position),
                None => without_literal.push(position),
            }
        }
        let (literals, by_literal): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
        let literals = AhoCorasick::builder()
            .kind(Some(aho_corasick::AhoCorasickKind::NoncontiguousNFA))
            .prefilter(false)
            .build(literals)
            .expect("the file size limit keeps the automaton small enough");
        Self { literals, by_literal, without_literal }
    }

    /// The positions of the patterns that could match, in order.
    fn candidates(&self, relative: &str) -> Vec<usize> {
        let mut candidates = self.without_literal.clone();
        for found in self.literals.find_overlapping_iter(relative) {
            candidates.extend(&self.by_literal[found.pattern()]);
        }
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcuts_never_change_the_answer() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |pieces: &[&str]| -> String {
            (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect()
        };
        for _ in 0..20_000 {
            let line = text(&["a", "b", "/", "*", "**", "?", "[ab]", "[/a]", "\\a", "é"]);
            let file = format!("{}a", text(&["a", "b", "a/", "b/", "é"]));
            let mut patterns = Patterns::parse(line.as_bytes());
            let expected = patterns.patterns.iter().any(|pattern| pattern.matches(&file, true));
            assert_eq!(patterns.hides(&file, true).is_some(), expected, "{line} on {file}");
            patterns.index = Some(LiteralIndex::new(&patterns.patterns));
            assert_eq!(patterns.hides(&file, true).is_some(), expected, "{line} on {file}");
        }
    }
}
