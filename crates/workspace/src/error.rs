//! Why a call of this library gave no result.

use std::io;

use skillmap_core::model::{Diagnostic, NotWritable, SkillId};
use skillmap_core::query::LookupError;

/// The result of a call of this library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A call that could not go on. A fault in one skill's file is a [`Diagnostic`], and no error.
#[derive(Debug, thiserror::Error)]
#[error("{kind}")]
pub struct Error {
    /// What went wrong.
    pub kind: ErrorKind,
    /// What a scan had found by then, which often holds the cause.
    pub diagnostics: Vec<Diagnostic>,
}

/// The ways in which a call can fail.
#[derive(Debug, thiserror::Error)]
pub enum ErrorKind {
    /// An argument of the call is wrong.
    #[error("{0}")]
    Usage(String),
    /// `skills.toml` is invalid.
    #[error("{0}")]
    Config(Box<Diagnostic>),
    /// A skill's file cannot be read again, or the output cannot be written safely.
    #[error("{0}")]
    File(Box<Diagnostic>),
    /// No manifest may be made from what the scan found.
    #[error("{0}, so nothing was written")]
    NotWritable(NotWritable),
    /// A name means no single skill.
    #[error(transparent)]
    Lookup(#[from] LookupError),
    /// A name was typed as a command, and its skill is not offered as one.
    #[error("`{0}` is no command, since it has `user-invocable: false`")]
    NotACommand(SkillId),
    /// The system cannot watch for changes.
    #[error("cannot watch for changes: {0}")]
    Watch(String),
    /// Reading or writing something else failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl<T: Into<ErrorKind>> From<T> for Error {
    fn from(kind: T) -> Self {
        Self { kind: kind.into(), diagnostics: Vec::new() }
    }
}

impl Error {
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        ErrorKind::Usage(message.into()).into()
    }

    /// An I/O error with words that say what was being done.
    pub(crate) fn io(cause: &io::Error, message: String) -> Self {
        io::Error::new(cause.kind(), message).into()
    }

    pub(crate) fn with(self, diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics, ..self }
    }

    /// False if the scan before the error may have missed skills.
    pub fn is_scan_complete(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_incomplete)
    }
}
