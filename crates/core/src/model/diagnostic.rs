//! Findings as users see them.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

use serde::Serialize;
use skillmap_abi::{Code, Edit, Effect, Rule, Severity};
use xxhash_rust::xxh3::xxh3_128;

use crate::model::Region;

/// Something that a scan, or the use of one, has to say about a path.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    /// The rule's severity, after `[lint]`.
    #[serde(rename = "type")]
    pub severity: Severity,
    /// The rule, which gives `code` and `rule` in JSON.
    #[serde(flatten, serialize_with = "code_and_name")]
    pub rule: &'static Rule,
    /// What is wrong.
    pub message: String,
    /// Relative to the root, or absolute outside it.
    pub path: String,
    /// From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// In characters, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// In a clash, the file that won.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub winner_path: Option<String>,
    /// In a clash, the file that lost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loser_path: Option<String>,
    /// The next step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// Bytes of the file's text.
    #[serde(skip)]
    pub span: Option<Range<usize>>,
    /// A hash of what was found, where the message does not tell one such finding from another.
    #[serde(skip)]
    pub evidence: u32,
    /// The local id of the skill that the file would have given, if its scanner says.
    #[serde(skip)]
    pub(crate) about: Option<String>,
    /// The id of a skill whose schema it widens, until `help` has come to name all such skills.
    #[serde(skip)]
    pub(crate) affects: Option<Box<str>>,
    /// A safe fix, shown in JSON as `fixable`.
    #[serde(
        rename = "fixable",
        skip_serializing_if = "Option::is_none",
        serialize_with = "as_true"
    )]
    pub fix: Option<Box<Fix>>,
}

fn code_and_name<S: serde::Serializer>(rule: &Rule, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("code", rule.code.as_str()), ("rule", rule.name.as_str())])
}

fn as_true<T, S: serde::Serializer>(_: &T, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(true)
}

impl Diagnostic {
    /// A finding about a path as a whole.
    pub fn new(rule: &'static Rule, path: impl Into<String>, message: impl Into<String>) -> Self {
        let path = Some(path.into()).filter(|path| !path.is_empty()).unwrap_or_else(|| ".".into());
        Self {
            severity: rule.severity,
            rule,
            message: message.into(),
            path,
            line: None,
            column: None,
            winner_path: None,
            loser_path: None,
            help: None,
            span: None,
            evidence: 0,
            about: None,
            affects: None,
            fix: None,
        }
    }

    /// Says what to do next.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn at(self, region: Option<&Region>) -> Self {
        let (line, column) = region.map(|region| region.position).unzip();
        Self { line, column, span: region.map(|region| region.span.clone()), ..self }
    }

    /// Whether the scan that gave it may lack skills that another run would find.
    pub fn is_incomplete(&self) -> bool {
        self.rule.effect == Effect::Incomplete
    }

    /// Whether it is `SKILL_E001`.
    pub fn is_duplicate_id(&self) -> bool {
        self.rule.code == Code::DUPLICATE_ID
    }

    /// The path, with the line and column if there are any.
    pub fn location(&self) -> String {
        match self.line.zip(self.column) {
            Some((line, column)) => format!("{}:{line}:{column}", self.path),
            None => self.path.clone(),
        }
    }

    /// Whether it concerns `path` or something under it.
    pub fn concerns(&self, path: &str) -> bool {
        let paths = std::iter::once(&self.path).chain(&self.winner_path);
        paths.into_iter().any(|own| skillmap_abi::path::is_within(own, path))
    }

    pub(crate) fn order(&self, other: &Self) -> Ordering {
        fn key(one: &Diagnostic) -> impl Ord + '_ {
            (&one.path, one.line, one.column, one.rule.name, &one.message, &one.help)
        }
        key(self).cmp(&key(other))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location(), self.message)?;
        self.help.as_ref().map_or(Ok(()), |help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Diagnostic {}

/// Edits, and the text that they are good for.
#[derive(Clone, Debug)]
pub struct Fix {
    /// What to replace.
    pub edits: Vec<Edit>,
    /// Tells whether the file has changed since the scan.
    pub(crate) text_hash: u128,
}

impl Fix {
    /// `None` if an edit does not lie inside `text`.
    pub(crate) fn new(text: &str, edits: Vec<Edit>) -> Option<Self> {
        let fits = edits.iter().all(|edit| text.get(edit.start..edit.end).is_some());
        fits.then(|| Self { edits, text_hash: xxh3_128(text.as_bytes()) })
    }
}
