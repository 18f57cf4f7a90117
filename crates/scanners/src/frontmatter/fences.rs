//! Finds the frontmatter between its `---` lines.

use std::ops::Range;

/// Where the parts of a file lie.
pub(crate) struct Fences {
    /// The comments above the opening fence, if there are any.
    pub(crate) preamble: Option<Range<usize>>,
    pub(crate) opening: usize,
    pub(crate) yaml: Range<usize>,
    /// Where the body starts, or `None` with no closing fence.
    pub(crate) body: Option<usize>,
}

pub(crate) fn find(text: &str) -> Option<Fences> {
    let skip_space = |from: usize| {
        let rest = text[from..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
        text.len() - rest.len()
    };
    let first = skip_space(0);
    let (mut opening, mut preamble) = (first, None);
    let yaml_start = loop {
        let rest = &text[opening..];
        let comment_length = match fence_length(rest) {
            Some(length) => break opening + length,
            None if rest.starts_with("<!--") => rest.find("-->")? + 3,
            None if rest.starts_with('#') || rest.starts_with("//") => rest.find('\n')?,
            None => return None,
        };
        preamble = Some(first..opening + comment_length);
        opening = skip_space(opening + comment_length);
    };
    let mut line = yaml_start;
    while line < text.len() {
        if let Some(length) = fence_length(&text[line..]) {
            let body = Some(line + length);
            return Some(Fences { preamble, opening, yaml: yaml_start..line, body });
        }
        line += line_length(&text[line..]);
    }
    Some(Fences { preamble, opening, yaml: yaml_start..text.len(), body: None })
}

/// The length of the first line with its line end, if it is a fence.
fn fence_length(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("---")?;
    let length = line_length(rest);
    rest[..length].trim().is_empty().then_some(3 + length)
}

fn line_length(text: &str) -> usize {
    memchr::memchr(b'\n', text.as_bytes()).map_or(text.len(), |newline| newline + 1)
}
