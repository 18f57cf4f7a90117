//! The request: one source file, where it lies and how much is wanted from it.

use std::borrow::Cow;

use abi_stable::StableAbi;
use abi_stable::std_types::{ROption, RSlice, RStr};
use encoding_rs::UTF_8;

use crate::{Code, Diagnostic, Location, Report, Rule};

/// Reported by [`Source::text`].
pub static NOT_TEXT: Rule = Rule::error("not-text", Code::PARSE_FAILED).leaves_out().explained(
    "A source file must be UTF-8, or UTF-16 with a byte-order mark. Any other encoding would \
     have to be guessed, so the file is left out.",
    "A file saved as Windows-1252.",
    "The same file saved as UTF-8.",
);

/// How much detail the host needs. A scanner may report more, but that work is wasted.
#[repr(u8)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, StableAbi)]
pub enum Want {
    /// Ids, descriptions, schemas, and the diagnostics that come free with them.
    #[default]
    Index,
    /// Also each skill's content.
    Content,
    /// Also every diagnostic that takes extra work.
    Lint,
}

/// A file that matched a scanner's globs.
#[repr(C)]
#[derive(Clone, Copy, Debug, StableAbi)]
pub struct Source<'a> {
    path: RStr<'a>,
    real_path: RStr<'a>,
    bytes: RSlice<'a, u8>,
    scope: RStr<'a>,
    folder_in_location: ROption<RStr<'a>>,
    want: Want,
    details: RStr<'a>,
}

/// For hosts: what a [`Source`] is made of.
pub struct SourceParts<'a> {
    /// See [`Source::path`].
    pub path: &'a str,
    /// See [`Source::real_path`].
    pub real_path: &'a str,
    /// See [`Source::bytes`].
    pub bytes: &'a [u8],
    /// The location that holds the file, if any does.
    pub location: Option<Location<'a>>,
    /// The nearest folder with a `package.json`, or else the root.
    pub package: &'a str,
    /// See [`Source::want`].
    pub want: Want,
    /// See [`Source::details`].
    pub details: &'a str,
}

impl<'a> Source<'a> {
    /// Builds a request. Hosts call this; scanners only receive the result.
    pub fn new(parts: SourceParts<'a>) -> Self {
        Self {
            path: parts.path.into(),
            real_path: parts.real_path.into(),
            bytes: parts.bytes.into(),
            scope: parts.location.map_or(parts.package, |location| location.scope).into(),
            folder_in_location: parts.location.map(|location| location.inside.into()).into(),
            want: parts.want,
            details: parts.details.into(),
        }
    }

    /// The path relative to the root, with `/`.
    pub fn path(&self) -> &'a str {
        self.path.as_str()
    }

    /// The path with links resolved. Relative references in the file start here.
    pub fn real_path(&self) -> &'a str {
        self.real_path.as_str()
    }

    /// The bytes as stored.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes.as_slice()
    }

    /// The text, to which spans refer. A file that is not text is reported.
    pub fn text(&self, report: &mut Report) -> Option<Cow<'a, str>> {
        let text = decode(self.bytes());
        if text.is_none() {
            report.push(
                Diagnostic::new(&NOT_TEXT, "the file is not UTF-8 text")
                    .help("save it with the UTF-8 encoding"),
            );
        }
        text
    }

    /// The scope of its skills unless they set one: the folder above its location, or else the
    /// nearest folder with a `package.json`. The root is `""`.
    pub fn scope(&self) -> &'a str {
        self.scope.as_str()
    }

    /// The file's folder relative to its location: `ops/deploy` for
    /// `web/skills/ops/deploy/SKILL.md`.
    pub fn folder_in_location(&self) -> Option<&'a str> {
        self.folder_in_location.into_option().map(|folder| folder.as_str())
    }

    /// How much the host needs.
    pub fn want(&self) -> Want {
        self.want
    }

    /// False if the file's folder certainly has no subfolder called `name`. Asking this first
    /// spares the host a lookup for a side file that few skills have.
    pub fn may_have_subfolder(&self, name: &str) -> bool {
        #[derive(serde::Deserialize)]
        struct Details {
            subfolders: Vec<String>,
        }
        match serde_json::from_str::<Details>(self.details()) {
            Ok(details) => details.subfolders.iter().any(|subfolder| subfolder == name),
            // An older host does not list subfolders, so any of them may exist.
            Err(_) => true,
        }
    }

    /// A JSON object of whatever hosts newer than this crate add to the request.
    pub fn details(&self) -> &'a str {
        self.details.as_str()
    }
}

/// Bytes as text: UTF-8, or what a byte-order mark says.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, malformed) = UTF_8.decode(bytes);
    (!malformed && memchr::memchr(0, text.as_bytes()).is_none()).then_some(text)
}

/// The line and column of a byte offset, both from 1. Columns count characters.
pub fn position(text: &str, offset: usize) -> (u32, u32) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
    (line as u32, before[line_start..].chars().count() as u32 + 1)
}
