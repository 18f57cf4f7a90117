//! How a command ends, and the one place that turns that into an exit status.

use std::io;
use std::path::PathBuf;

use skillmap_core::{Diagnostic, Index, LookupError};

use crate::{report, terminal};

pub(crate) type Outcome<T = Exit> = Result<T, Failure>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Exit {
    Done = 0,
    Findings = 1,
    Usage = 2,
    Incomplete = 3,
    /// What shells give after Ctrl-C.
    Interrupted = 130,
}

impl Exit {
    /// The status of a command that printed what `index` holds.
    pub(crate) fn after(index: &Index) -> Self {
        if index.is_complete() { Self::Done } else { Self::Incomplete }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{1}")]
    Message(Exit, String),
    /// With the root at which its path starts.
    #[error("{1}")]
    Diagnostic(Exit, Box<Diagnostic>, PathBuf),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<LookupError> for Failure {
    fn from(error: LookupError) -> Self {
        Self::Message(Exit::Findings, error.to_string())
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::Io(error.into())
    }
}

impl Failure {
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::Message(Exit::Usage, message.into())
    }

    pub(crate) fn report(&self) -> Exit {
        match self {
            Self::Io(error) if error.kind() == io::ErrorKind::BrokenPipe => Exit::Done,
            Self::Io(error) => {
                terminal::error(&error.to_string());
                Exit::Incomplete
            }
            Self::Message(exit, message) => {
                terminal::error(message);
                *exit
            }
            Self::Diagnostic(exit, diagnostic, root) => {
                terminal::note(
                    report::source::render(
                        root,
                        std::slice::from_ref(diagnostic),
                        terminal::has_colour(&io::stderr()),
                    )
                    .trim_end(),
                );
                *exit
            }
        }
    }
}
