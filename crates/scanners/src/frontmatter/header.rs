//! Reads the frontmatter into keys and values, repairing what can be.

use std::ops::Range;

use serde_json::Value;
use skillmap_abi::{Diagnostic, Quirk, Report};

use super::fences::{self, Fences};
use super::repair::{self, Repair};
use super::yaml::{self, Document, Node, NodeKind, Numbers};
use super::{KeyHints, rules, spaces};
use crate::limits;

/// A file with its frontmatter parsed.
pub(crate) struct Header<'a> {
    pub(crate) text: &'a str,
    pub(crate) fences: Fences,
    /// What other loaders would stumble on in the YAML and its fences.
    pub(crate) quirks: Vec<Quirk>,
    root: Option<Node<'a>>,
    is_strict: bool,
}

/// The frontmatter as its author meant it, and what it took to read it so.
struct Parsed<'a> {
    document: Document<'a>,
    repairs: Vec<Repair>,
    /// The colons with a Unicode space beside them, as bytes of the YAML.
    separators: Vec<Range<usize>>,
}

impl<'a> Header<'a> {
    pub(crate) fn read(text: &'a str, hints: &KeyHints, report: &mut Report) -> Option<Self> {
        let Some(fences) = fences::find(text) else {
            report.push(no_frontmatter(text));
            return None;
        };
        let Parsed { document, repairs, separators } = match parse(text, &fences, hints) {
            Ok(parsed) => parsed,
            Err(error) => {
                report.push(parse_error(text, &fences, error, hints));
                return None;
            }
        };
        let base = fences.yaml.start;
        for span in &separators {
            report.push(spaces::warning(text, base + span.start..base + span.end));
        }
        for Repair { span, text, is_cut } in &repairs {
            let message = if *is_cut {
                "strict YAML drops part of this value"
            } else {
                "strict YAML rejects this value, so other loaders drop the skill"
            };
            report.push(needs_quotes(message, base + span.start..base + span.end, text));
        }
        if let Some(preamble) = fences.preamble.clone() {
            let message = "other loaders find no frontmatter below a comment";
            let found = Diagnostic::new(&rules::TEXT_ABOVE, message).at(preamble);
            report.push(found.help("move the comment below the frontmatter"));
        }
        if fences.body.is_none() {
            report.push(unclosed(text, &fences));
        }
        let mut quirks: Vec<_> = repairs.iter().map(quirk_of).collect();
        if !separators.is_empty() || fences.body.is_none() {
            quirks.push(Quirk::InvalidYaml);
        }
        let is_as_typed = repairs.is_empty() && separators.is_empty();
        let is_strict = is_as_typed && !document.has_tag && fences.opening == 0;
        Some(Self {
            text,
            is_strict: is_strict && fences.body.is_some(),
            fences,
            quirks,
            root: document.root,
        })
    }

    pub(crate) fn entries(&self) -> &[(Node<'a>, Node<'a>)] {
        self.root.as_ref().map_or(&[], Node::entries)
    }

    pub(crate) fn body_start(&self) -> usize {
        self.fences.body.unwrap_or(self.text.len())
    }

    pub(crate) fn body(&self) -> &'a str {
        &self.text[self.body_start()..]
    }

    pub(crate) fn opening_fence(&self) -> Range<usize> {
        self.fences.opening..self.fences.opening + 3
    }

    /// Warns of each top-level key that repeats an earlier one.
    pub(crate) fn report_duplicate_keys(&self, report: &mut Report) {
        let mut keys: Vec<_> =
            self.entries().iter().filter_map(|(key, _)| Some((key.text()?, &key.span))).collect();
        keys.sort_by_key(|&(key, _)| key);
        for pair in keys.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            let (key, span) = pair[1];
            let message = format!("`{key}` is given twice, which strict YAML rejects");
            report.push(
                Diagnostic::new(&rules::DUPLICATE_KEY, message).at(span.clone()).help("keep one"),
            );
        }
    }

    /// A node as the file spells it.
    pub(crate) fn source(&self, node: &Node<'_>) -> &'a str {
        self.text.get(node.span.clone()).unwrap_or_default()
    }

    /// The frontmatter as JSON, unless it took leniency to read.
    pub(crate) fn as_any_parser_reads_it(&self) -> Option<Value> {
        if !self.is_strict {
            return None;
        }
        self.root.as_ref()?.to_json(Numbers::AsYaml)
    }
}

fn quirk_of(repair: &Repair) -> Quirk {
    if repair.is_cut {
        Quirk::CutValue
    } else if repair.text.starts_with('[') {
        Quirk::UnquotedBrackets
    } else if repair.text.starts_with(char::is_alphanumeric) && repair.text.contains(": ") {
        Quirk::UnquotedColon
    } else {
        Quirk::InvalidYaml
    }
}

fn parse<'a>(text: &'a str, fences: &Fences, hints: &KeyHints) -> Result<Parsed<'a>, yaml::Error> {
    let (source, base) = (&text[fences.yaml.clone()], fences.yaml.start);
    if source.len() > limits::FRONTMATTER_BYTES {
        let what = "the bytes in frontmatter";
        return Err(yaml::Error::Limit { what, limit: limits::FRONTMATTER_BYTES });
    }
    let parsed = match parse_with_plain_spaces(source, base, hints) {
        Some(parsed) => parsed,
        None => parse_leniently(source, base, hints)?,
    };
    match &parsed.document.root {
        Some(root) if !matches!(root.kind, NodeKind::Map(_)) && !root.is_null() => {
            let message = "expected `key: value` lines".into();
            Err(yaml::Error::Syntax { message, offset: root.span.start })
        }
        _ => Ok(parsed),
    }
}

/// `None` if no key has a Unicode space beside its colon, or plain spaces there do not help.
fn parse_with_plain_spaces(source: &str, base: usize, hints: &KeyHints) -> Option<Parsed<'static>> {
    let mut separators = spaces::find(source, hints);
    while !separators.is_empty() {
        let masked = spaces::masked(source, &separators);
        let Parsed { document, repairs, .. } = parse_leniently(&masked, base, hints).ok()?;
        let root = document.root?.restored(&mut |_| None);
        let mut key_ends = Vec::new();
        spaces::collect_key_ends(&root, &mut key_ends);
        key_ends.sort_unstable();
        // A line inside quotes may look like a key, and must keep its spaces.
        let count = separators.len();
        separators.retain(|span| key_ends.binary_search(&(base + span.start)).is_ok());
        if separators.len() == count {
            let document = Document { root: Some(root), has_tag: document.has_tag };
            return Some(Parsed { document, repairs, separators });
        }
    }
    None
}

fn parse_leniently<'a>(
    source: &'a str,
    base: usize,
    hints: &KeyHints,
) -> Result<Parsed<'a>, yaml::Error> {
    let strict = yaml::parse(source, base);
    let mut repairs = match &strict {
        Err(yaml::Error::Syntax { .. }) => repair::find(source, true, hints),
        Ok(_) if repair::may_be_cut(source) => repair::find(source, false, hints),
        _ => Vec::new(),
    };
    if !repairs.is_empty() {
        match parse_repaired(source, base, &mut repairs) {
            Ok(document) => return Ok(Parsed { document, repairs, separators: Vec::new() }),
            Err(error) if strict.is_err() => return Err(error),
            Err(_) => {}
        }
    }
    Ok(Parsed { document: strict?, repairs: Vec::new(), separators: Vec::new() })
}

fn parse_repaired(
    source: &str,
    base: usize,
    repairs: &mut Vec<Repair>,
) -> Result<Document<'static>, yaml::Error> {
    loop {
        let masked = repair::masked(source, repairs);
        let Document { root, has_tag } = yaml::parse(&masked, base)?;
        let mut is_placed = vec![false; repairs.len()];
        let mut text_at = |span: &Range<usize>| {
            let found =
                repairs.binary_search_by_key(&span.start, |repair| base + repair.span.start).ok();
            let found = found.filter(|&found| repairs[found].span.len() == span.len())?;
            is_placed[found] = true;
            Some(repairs[found].text.clone())
        };
        let root = root.map(|root| root.restored(&mut text_at));
        if !is_placed.contains(&false) {
            return Ok(Document { root, has_tag });
        }
        // Drop each repair that the parser did not read as a whole value, such as a line inside a
        // quoted string, and parse again.
        let mut is_placed = is_placed.into_iter();
        repairs.retain(|_| is_placed.next() == Some(true));
    }
}

fn parse_error(text: &str, fences: &Fences, error: yaml::Error, hints: &KeyHints) -> Diagnostic {
    let is_below_title = fences.preamble.clone().is_some_and(|above| text[above].starts_with('#'));
    match error {
        // The `---` is a horizontal rule under a Markdown heading, not a fence.
        _ if is_below_title => no_frontmatter(text),
        yaml::Error::Limit { what, limit } => limits::exceeded(what, limit),
        _ if fences.body.is_none() => {
            Diagnostic::new(&rules::INVALID_YAML, "the frontmatter is never closed")
                .at(fences.opening..fences.opening + 3)
                .help("add a `---` line, not indented, after the last key")
        }
        yaml::Error::Syntax { message, offset } => {
            let yaml = &text[fences.yaml.clone()];
            let lacks_space = |line: &str| {
                line.split_once(':').is_some_and(|(key, rest)| {
                    (hints.is_known)(key) && rest.starts_with(char::is_alphanumeric)
                })
            };
            let at = text.floor_char_boundary(offset);
            let line_start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
            let (above, before) = (&text[fences.yaml.start..line_start], &text[line_start..at]);
            let own_line = text[line_start..].lines().next().unwrap_or_default();
            // With no closing fence, a horizontal rule in the body gets mistaken for one.
            let is_prose =
                above.lines().any(|line| line.trim().is_empty()) && !own_line.contains(": ");
            let help = if yaml.contains("\n<<<<<<< ") || yaml.starts_with("<<<<<<< ") {
                "resolve the merge conflict"
            } else if yaml.contains("\n\t") {
                "indent with spaces, not tabs"
            } else if yaml.lines().any(lacks_space) {
                "put a space after the key's `:`"
            } else if before.starts_with(' ') && (hints.is_known)(before.trim()) {
                "line this key up with the keys around it"
            } else if yaml.contains(":\u{A0}") {
                "use a plain space after `:`, not a no-break space"
            } else if is_prose {
                "if this is the body, close the frontmatter above it with a `---` line"
            } else {
                "write `key: value` lines, and put a value with punctuation in double quotes"
            };
            let offset = offset.min(fences.yaml.start + yaml.trim_end().len());
            Diagnostic::new(&rules::INVALID_YAML, format!("invalid YAML: {message}"))
                .at(offset..offset + 1)
                .help(help)
        }
    }
}

fn no_frontmatter(text: &str) -> Diagnostic {
    let message = match text.trim() {
        "" => "the file is empty",
        line if line.ends_with(".md") && !line.contains('\n') => {
            "the file holds only a path, as git leaves a link where links are off"
        }
        _ => "the file does not start with frontmatter",
    };
    Diagnostic::new(&rules::NO_FRONTMATTER, message)
        .at(0..text.find(['\r', '\n']).unwrap_or(text.len()))
        .help("start it with a `---` line, `name:` and `description:`, and another `---` line")
}

fn unclosed(text: &str, fences: &Fences) -> Diagnostic {
    let found = Diagnostic::new(&rules::UNCLOSED, "the frontmatter has no closing `---`")
        .at(fences.opening..fences.opening + 3)
        .help("add a `---` line after the last key");
    // Such a line may be a comment or the body's title, so only the author can place the fence.
    let has_heading = text[fences.opening..].contains("\n#");
    // A new line end would become part of a block scalar.
    if has_heading || (!text.ends_with('\n') && text.contains(['|', '>'])) {
        return found;
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let before = if text.ends_with('\n') { "" } else { line_end };
    found.fix(text.len()..text.len(), format!("{before}---{line_end}"))
}

/// A warning whose fix writes `text` in double quotes.
pub(crate) fn needs_quotes(message: &str, span: Range<usize>, text: &str) -> Diagnostic {
    Diagnostic::new(&rules::UNQUOTED, message)
        .at(span.clone())
        .help("put it in double quotes")
        .fix(span, Value::from(text).to_string())
}
