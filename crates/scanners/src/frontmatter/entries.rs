//! Splits frontmatter into `key: value` and `- value` entries by its lines alone, which works even
//! where a YAML parser gives up. An entry is only a guess, so callers have the parser confirm it.

use std::ops::Range;

use super::KeyHints;

/// A `key: value` or `- value` with the lines that continue it. Ranges are bytes of the YAML.
pub(super) struct RawEntry<'a> {
    /// The outermost key that the entry belongs to.
    pub(super) top_key: &'a str,
    /// Whether the value is a prose field's own text, or an item of its list.
    pub(super) is_prose: bool,
    pub(super) line_start: usize,
    /// The key's colon with the spaces around it. A list item has none.
    pub(super) separator: Option<Range<usize>>,
    /// With its comments. It is empty if the lines below are entries of their own.
    pub(super) value: Range<usize>,
}

/// A line that is not blank.
struct Line<'a> {
    start: usize,
    indent: usize,
    /// Without the indentation and the line end.
    content: &'a str,
}

impl Line<'_> {
    fn end(&self) -> usize {
        self.start + self.indent + self.content.len()
    }

    fn is_comment(&self) -> bool {
        self.content.starts_with('#')
    }

    /// The content after any list dashes.
    fn item(&self) -> &str {
        let mut rest = self.content;
        while let Some(after) = rest.strip_prefix("- ") {
            rest = after.trim_ascii_start();
        }
        rest
    }

    fn is_item(&self) -> bool {
        self.content.starts_with("- ")
    }

    /// The column at which [`Self::item`] starts.
    fn column(&self) -> usize {
        self.indent + self.content.len() - self.item().len()
    }
}

/// The entries of `yaml`, in order.
pub(super) fn split<'a>(yaml: &'a str, hints: &KeyHints) -> Vec<RawEntry<'a>> {
    let lines = lines(yaml);
    let top_indent = lines.iter().find(|line| !line.is_comment()).map_or(0, |line| line.indent);
    let mut entries = Vec::new();
    let mut top_key = "";
    let mut is_in_prose = false;
    let mut rest = &lines[..];
    while let [line, below @ ..] = rest {
        rest = below;
        if line.is_comment() {
            continue;
        }
        let is_top = line.indent <= top_indent && !line.is_item();
        if is_top {
            top_key = split_key(line.content).map_or("", |(key, _)| key);
            is_in_prose = (hints.is_prose)(top_key);
        }
        // French text has a no-break space beside a colon, as in `- Note : text`.
        let may_be_text = !is_top && (is_in_prose || is_lone_item(line, below));
        let pair = split_key(line.item()).filter(|(key, value)| {
            let separator = &line.item()[key.len()..line.item().len() - value.len()];
            separator.is_ascii() || !may_be_text
        });
        let (value, parent_column) = match pair {
            Some((_, value)) => (value, line.column()),
            None if line.is_item() => (line.item(), line.column().saturating_sub(2)),
            None if line.content.starts_with(['[', '{']) => {
                (line.content, line.indent.saturating_sub(1))
            }
            None => continue,
        };
        let value_start = line.end() - value.len();
        let mut entry = RawEntry {
            top_key,
            is_prose: is_in_prose && (is_top || pair.is_none()),
            line_start: line.start,
            separator: pair.map(|(key, _)| line.start + line.column() + key.len()..value_start),
            value: line.end()..line.end(),
        };
        if is_top && (hints.has_text_below)(top_key) && is_blank_or_comment(value) {
            // A description that starts on the next line is text, even if it looks like a key.
            let (own, after) = split_continuation(below, parent_column);
            if let (Some(first), Some(last)) = (own.first(), own.last()) {
                entry.value = first.start + first.indent..last.end();
            }
            rest = after;
        } else if !opens_block(value, line, below) {
            let (own, after) = split_continuation(below, parent_column);
            entry.value = value_start..own.last().unwrap_or(line).end();
            rest = after;
        }
        entries.push(entry);
    }
    entries
}

fn lines(yaml: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for whole in yaml.split_inclusive('\n') {
        let line = whole.trim_ascii_end();
        let content = line.trim_start_matches(' ');
        if !content.is_empty() {
            lines.push(Line { start, indent: line.len() - content.len(), content });
        }
        start += whole.len();
    }
    lines
}

/// Whether a line is a list item with no further key lined up below it.
fn is_lone_item(line: &Line<'_>, below: &[Line<'_>]) -> bool {
    line.is_item() && below.first().is_none_or(|next| next.indent < line.column())
}

/// The lines that continue a value whose key or dash is at `column`, and the lines after them.
fn split_continuation<'a, 'b>(
    below: &'a [Line<'b>],
    column: usize,
) -> (&'a [Line<'b>], &'a [Line<'b>]) {
    let continues = |line: &&Line<'_>| line.indent > column || line.content.starts_with([']', '}']);
    below.split_at(below.iter().take_while(continues).count())
}

fn is_blank_or_comment(value: &str) -> bool {
    value.is_empty() || value == "#" || value.starts_with("# ")
}

/// Whether the line holds at most an anchor, a tag and a comment, with a list or map below it.
fn opens_block(value: &str, line: &Line<'_>, below: &[Line<'_>]) -> bool {
    let rest = after_properties(value);
    if !rest.is_empty() && !rest.starts_with('#') {
        return false;
    }
    let Some(next) = below.iter().find(|next| !next.is_comment()) else { return false };
    next.indent > line.indent || (next.indent == line.indent && next.is_item() && !line.is_item())
}

/// A value without its leading anchor and tag, as in `&base !!map {a: 1}`.
pub(super) fn after_properties(value: &str) -> &str {
    let mut rest = value;
    while rest.starts_with(['&', '!']) {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_whitespace());
        rest = rest.trim_start_matches([' ', '\t']);
    }
    rest
}

/// The key and value of `key: value`. Any Unicode space counts as a space beside the colon.
pub(super) fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let key = key.trim_end_matches(is_space);
    if key.is_empty() || !key.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) {
        return None;
    }
    if rest.starts_with([' ', '\t']) {
        // YAML has its space, so a no-break space after that one belongs to the value.
        return Some((key, rest.trim_ascii_start()));
    }
    if rest.is_empty() || rest.starts_with(is_space) {
        return Some((key, rest.trim_start_matches(is_space)));
    }
    None
}

/// Unicode's white space, and the zero-width space, which it leaves out.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{200B}'
}
