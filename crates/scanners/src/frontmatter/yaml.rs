//! YAML events as a small tree that keeps spans and the text as typed.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, StructureStyle};
use serde_json::{Number, Value};

use crate::limits;

#[derive(Clone, Debug)]
pub(crate) struct Node<'a> {
    /// Bytes of the file.
    pub(crate) span: Range<usize>,
    pub(crate) kind: NodeKind<'a>,
}

#[derive(Clone, Debug)]
pub(crate) enum NodeKind<'a> {
    /// Only a plain scalar can be a number, a boolean or null.
    Scalar {
        text: Cow<'a, str>,
        is_plain: bool,
    },
    List(Vec<Node<'a>>),
    Map(Vec<(Node<'a>, Node<'a>)>),
}

#[derive(Debug)]
pub(crate) enum Error {
    Syntax { message: String, offset: usize },
    Limit { what: &'static str, limit: usize },
}

/// A parsed header.
pub(crate) struct Document<'a> {
    pub(crate) root: Option<Node<'a>>,
    /// Whether it has a tag, which other parsers may read differently.
    pub(crate) has_tag: bool,
}

/// A collection that is being read.
struct OpenCollection<'a> {
    start: usize,
    anchor: usize,
    is_flow: bool,
    items: Vec<Node<'a>>,
    nodes_before: usize,
}

/// Parses `yaml`, which starts at byte `base` of its file.
pub(crate) fn parse(yaml: &str, base: usize) -> Result<Document<'_>, Error> {
    let mut document = Document { root: None, has_tag: false };
    let mut open: Vec<OpenCollection<'_>> = Vec::new();
    // Each anchor's id, its node, and how many nodes that holds.
    let mut anchors: Vec<(usize, Node<'_>, usize)> = Vec::new();
    let (mut nodes, mut copied) = (0, 0);
    for event in &mut Parser::new_from_str(yaml) {
        let (event, span) = event.map_err(|error| match error.kind() {
            // The parser looks ahead, and so may reach its own limit first.
            ErrorKind::RecursionLimitExceeded => too_deep(),
            _ => Error::Syntax {
                message: error.info(),
                offset: base + error.marker().byte_offset().unwrap_or_default().min(yaml.len()),
            },
        })?;
        let span = span.byte_range().unwrap_or_default();
        let span = base + span.start.min(yaml.len())..base + span.end.min(yaml.len());
        let (node, anchor, nodes_before) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                document.has_tag |= tag.is_some();
                let kind =
                    NodeKind::Scalar { is_plain: style.is_plain() && tag.is_none(), text: value };
                (Node { span, kind }, anchor_id, nodes)
            }
            Event::SequenceStart { style, anchor_id, ref tag, .. }
            | Event::MappingStart { style, anchor_id, ref tag, .. } => {
                if open.len() == limits::YAML_DEPTH {
                    return Err(too_deep());
                }
                document.has_tag |= tag.is_some();
                // A list that is not indented is announced only after its first dash.
                let dash = yaml[..span.start - base].trim_end_matches(' ').strip_suffix('-');
                let is_block_list =
                    matches!((&event, style), (Event::SequenceStart { .. }, StructureStyle::Block));
                open.push(OpenCollection {
                    start: match dash {
                        Some(before) if is_block_list => base + before.len(),
                        _ => span.start,
                    },
                    anchor: anchor_id,
                    is_flow: matches!(style, StructureStyle::Flow),
                    items: Vec::with_capacity(12),
                    nodes_before: nodes,
                });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(done) = open.pop() else { continue };
                let (anchor, nodes_before) = (done.anchor, done.nodes_before);
                let is_map = matches!(event, Event::MappingEnd { .. });
                (done.close(is_map, span.end), anchor, nodes_before)
            }
            Event::Alias { anchor_id, .. } => {
                let Some((_, node, size)) = anchors.iter().rfind(|(id, ..)| *id == anchor_id)
                else {
                    let message = "an alias refers to the value that holds it".into();
                    return Err(Error::Syntax { message, offset: span.start });
                };
                if open.len() + node.depth() > limits::YAML_DEPTH {
                    return Err(too_deep());
                }
                copied += size;
                nodes += size;
                (Node { span, kind: node.kind.clone() }, 0, nodes)
            }
            _ => continue,
        };
        // Long text counts for more, or a few aliases could copy megabytes.
        nodes += 1 + node.text().map_or(0, |text| text.len() / 64);
        if copied > limits::YAML_ALIAS_NODES {
            let what = "the values that YAML aliases expand to";
            return Err(Error::Limit { what, limit: limits::YAML_ALIAS_NODES });
        }
        if anchor != 0 {
            anchors.push((anchor, node.clone(), nodes - nodes_before));
        }
        match open.last_mut() {
            Some(parent) => parent.items.push(node),
            None if document.root.is_some() => {
                let message = "the frontmatter holds a second YAML document".into();
                return Err(Error::Syntax { message, offset: node.span.start });
            }
            None => document.root = Some(node),
        }
    }
    Ok(document)
}

fn too_deep() -> Error {
    Error::Limit { what: "the nesting of frontmatter", limit: limits::YAML_DEPTH }
}

impl<'a> OpenCollection<'a> {
    fn close(self, is_map: bool, end: usize) -> Node<'a> {
        // A block ends where the next thing starts, which may be lines further on.
        let last =
            if self.is_flow { None } else { self.items.iter().map(|item| item.span.end).max() };
        let span = self.start..last.unwrap_or(end).max(self.start);
        if !is_map {
            return Node { span, kind: NodeKind::List(self.items) };
        }
        let mut entries = Vec::with_capacity(self.items.len() / 2);
        let mut items = self.items.into_iter();
        entries.extend(std::iter::from_fn(|| items.next().zip(items.next())));
        Node { span, kind: NodeKind::Map(entries) }
    }
}

/// What to do with a number that JSON would spell differently, such as `1.10`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Numbers {
    AsTyped,
    AsYaml,
}

impl<'a> Node<'a> {
    pub(crate) fn text(&self) -> Option<&str> {
        match &self.kind {
            NodeKind::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    /// The keys and values of a map. Any other node has none.
    pub(crate) fn entries(&self) -> &[(Self, Self)] {
        match &self.kind {
            NodeKind::Map(entries) => entries,
            _ => &[],
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(&self.kind, NodeKind::Scalar { text, is_plain: true }
            if matches!(&**text, "" | "~" | "null" | "Null" | "NULL"))
    }

    fn depth(&self) -> usize {
        let below = match &self.kind {
            NodeKind::Scalar { .. } => return 0,
            NodeKind::List(items) => items.iter().map(Self::depth).max(),
            NodeKind::Map(entries) => entries.iter().map(|(k, v)| k.depth().max(v.depth())).max(),
        };
        1 + below.unwrap_or(0)
    }

    /// The same tree, with each scalar's text as `text_at` gives it for that scalar's span.
    pub(crate) fn restored(
        self,
        text_at: &mut impl FnMut(&Range<usize>) -> Option<String>,
    ) -> Node<'static> {
        let kind = match self.kind {
            NodeKind::Scalar { text, is_plain } => match text_at(&self.span) {
                Some(text) => NodeKind::Scalar { text: text.into(), is_plain: false },
                None => NodeKind::Scalar { text: text.into_owned().into(), is_plain },
            },
            NodeKind::List(items) => {
                NodeKind::List(items.into_iter().map(|item| item.restored(text_at)).collect())
            }
            NodeKind::Map(entries) => NodeKind::Map(
                entries
                    .into_iter()
                    .map(|(k, v)| (k.restored(text_at), v.restored(text_at)))
                    .collect(),
            ),
        };
        Node { span: self.span, kind }
    }

    /// The value under YAML 1.2's core schema. With [`Numbers::AsYaml`], `None` if JSON cannot say
    /// the same.
    pub(crate) fn to_json(&self, numbers: Numbers) -> Option<Value> {
        Some(match &self.kind {
            _ if self.is_null() => Value::Null,
            NodeKind::Scalar { text, is_plain: false } => (**text).into(),
            NodeKind::Scalar { text, .. } => match (&**text, number(text), numbers) {
                ("true" | "True" | "TRUE", ..) => true.into(),
                ("false" | "False" | "FALSE", ..) => false.into(),
                (_, Some(number), Numbers::AsYaml) => number?.into(),
                (_, Some(Some(number)), _) if number.to_string() == *text => number.into(),
                _ => (**text).into(),
            },
            NodeKind::List(items) => {
                items.iter().map(|item| item.to_json(numbers)).collect::<Option<_>>()?
            }
            NodeKind::Map(entries) => {
                let mut map = serde_json::Map::new();
                for (key, value) in entries {
                    let (key, is_text) = match key.to_json(numbers)? {
                        Value::String(key) => (key, true),
                        other => (other.to_string(), false),
                    };
                    let is_repeat = map.insert(key, value.to_json(numbers)?).is_some();
                    if numbers == Numbers::AsYaml && (is_repeat || !is_text) {
                        return None;
                    }
                }
                map.into()
            }
        })
    }
}

/// `Some` if a plain scalar is a number, with `None` inside if JSON readers cannot hold it.
fn number(text: &str) -> Option<Option<Number>> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if matches!(unsigned, ".inf" | ".Inf" | ".INF" | ".nan" | ".NaN" | ".NAN") {
        return Some(None);
    }
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let integer = match text.split_at_checked(2) {
        Some(("0x", digits)) => i128::from_str_radix(digits, 16),
        Some(("0o", digits)) => i128::from_str_radix(digits, 8),
        _ => text.parse(),
    };
    match integer {
        Ok(integer) if integer.unsigned_abs() < 1 << 53 => Some(Number::from_i128(integer)),
        Ok(_) => Some(None),
        Err(_) => text.parse().ok().map(Number::from_f64),
    }
}
