//! Findings, and the rules that they come from.

use std::ops::Range;

use abi_stable::StableAbi;
use abi_stable::std_types::{RNone, ROption, RSome, RStr, RString, RVec};
use serde::Serialize;

use crate::details;

/// How serious a finding is.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, StableAbi)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Fails `check`.
    Error,
    /// Fails `check --strict`.
    Warning,
    /// Fails nothing.
    Note,
}

impl Severity {
    /// The word that users see.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// What a finding means for the result of the scan.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, StableAbi)]
pub enum Effect {
    /// The skill still loads.
    None,
    /// A skill is missing because of it, so every command shows it.
    LeavesOut,
    /// Another run might give another result, so nothing is written and the exit status is 3.
    Incomplete,
}

/// The family of a rule, as in the `code` of a diagnostic.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, StableAbi)]
pub struct Code(RStr<'static>);

impl Code {
    /// A path could not be examined.
    pub const FILE_INFO_FAILED: Self = Self::new("file_info_failed");
    /// A folder could not be listed.
    pub const LIST_FAILED: Self = Self::new("list_failed");
    /// A file could not be read.
    pub const READ_FAILED: Self = Self::new("read_failed");
    /// A file is not in its format.
    pub const PARSE_FAILED: Self = Self::new("parse_failed");
    /// A file parses, and what it says is wrong.
    pub const INVALID_METADATA: Self = Self::new("invalid_metadata");
    /// One skill shadows another.
    pub const COLLISION: Self = Self::new("collision");
    /// Two skills claim an id and neither outranks the other.
    pub const DUPLICATE_ID: Self = Self::new("SKILL_E001");
    /// The output does not match the tree.
    pub const STALE: Self = Self::new("SKILL_E002");
    /// A call's input does not match the skill's schema.
    pub const INVALID_INPUT: Self = Self::new("SKILL_E003");
    /// The directory walk skipped a path.
    pub const IGNORED: Self = Self::new("ignored");
    /// It looks like a skill and is not one.
    pub const SKIPPED: Self = Self::new("skipped");
    /// A part could not be read statically.
    pub const UNRESOLVED: Self = Self::new("unresolved");
    /// A documented limit was exceeded.
    pub const TOO_LARGE: Self = Self::new("too_large");
    /// A scanner did not load or did not finish.
    pub const PLUGIN_FAILED: Self = Self::new("plugin_failed");

    const fn new(code: &'static str) -> Self {
        Self(RStr::from_str(code))
    }

    /// The code as users see it.
    pub fn as_str(self) -> &'static str {
        self.0.as_str()
    }
}

/// One kind of finding. Keep it in a `static` and list it in the scanner's descriptor.
#[repr(C)]
#[derive(Debug, StableAbi)]
pub struct Rule {
    /// Its key in `[lint]`.
    pub name: RStr<'static>,
    /// Its family.
    pub code: Code,
    /// Its severity, unless `[lint]` sets another.
    pub severity: Severity,
    /// What it means for the scan.
    pub effect: Effect,
    /// What triggers it and why that matters.
    pub reason: RStr<'static>,
    /// An example that triggers it.
    pub wrong: RStr<'static>,
    /// The same example, fixed.
    pub right: RStr<'static>,
}

impl Rule {
    const fn new(name: &'static str, code: Code, severity: Severity) -> Self {
        let (name, none) = (RStr::from_str(name), RStr::from_str(""));
        Self { name, code, severity, effect: Effect::None, reason: none, wrong: none, right: none }
    }

    /// A rule that fails `check`.
    pub const fn error(name: &'static str, code: Code) -> Self {
        Self::new(name, code, Severity::Error)
    }

    /// A rule that fails `check --strict`.
    pub const fn warning(name: &'static str, code: Code) -> Self {
        Self::new(name, code, Severity::Warning)
    }

    /// A rule that only informs.
    pub const fn note(name: &'static str, code: Code) -> Self {
        Self::new(name, code, Severity::Note)
    }

    /// See [`Effect::LeavesOut`].
    pub const fn leaves_out(self) -> Self {
        Self { effect: Effect::LeavesOut, ..self }
    }

    /// See [`Effect::Incomplete`].
    pub const fn incomplete(self) -> Self {
        Self { effect: Effect::Incomplete, ..self }
    }

    /// Sets what `skillmap explain` prints.
    pub const fn explained(
        self,
        reason: &'static str,
        wrong: &'static str,
        right: &'static str,
    ) -> Self {
        let (wrong, right) = (RStr::from_str(wrong), RStr::from_str(right));
        Self { reason: RStr::from_str(reason), wrong, right, ..self }
    }
}

/// A replacement of some bytes of a file's text.
#[repr(C)]
#[derive(Clone, Debug, PartialEq, Eq, StableAbi)]
pub struct Edit {
    /// The first byte to replace.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
    /// What goes there.
    pub text: RString,
}

/// A finding in the scanned file, or in a file that the scanner read through the host.
#[repr(C)]
#[derive(Clone, Debug, StableAbi)]
pub struct Diagnostic {
    /// The rule that was broken.
    pub rule: &'static Rule,
    /// What is wrong, in one line.
    pub message: RString,
    /// The file, if it is not the scanned one.
    pub path: ROption<RString>,
    /// Start and end, as byte offsets in the file's text.
    pub span: ROption<[usize; 2]>,
    /// The next step.
    pub help: ROption<RString>,
    /// What `check --fix` does.
    pub fix: RVec<Edit>,
    /// The open JSON object; empty text stands for `{}`.
    pub details: RString,
}

impl Diagnostic {
    /// A finding about the scanned file as a whole.
    pub fn new(rule: &'static Rule, message: impl Into<String>) -> Self {
        let (fix, details) = Default::default();
        let message = message.into().into();
        Self { rule, message, path: RNone, span: RNone, help: RNone, fix, details }
    }

    /// Points at bytes of the text.
    pub fn at(self, span: Range<usize>) -> Self {
        Self { span: RSome([span.start, span.end]), ..self }
    }

    /// Moves the finding to another file.
    pub fn in_file(self, path: &str) -> Self {
        Self { path: RSome(path.into()), ..self }
    }

    /// Says what to do next.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: RSome(help.into().into()), ..self }
    }

    /// Offers a fix. It is applied without asking, so it must not change what the file means.
    pub fn fix(mut self, span: Range<usize>, text: impl Into<String>) -> Self {
        self.fix.push(Edit { start: span.start, end: span.end, text: text.into().into() });
        self
    }

    /// Ties the finding to a skill, so that `exclude_ids` silences it too.
    pub fn about(mut self, scope: &str, local_id: &str) -> Self {
        details::insert(&mut self.details, "about", &[scope, local_id]);
        self
    }
}
