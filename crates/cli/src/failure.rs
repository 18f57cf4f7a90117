//! How a command ends, and the one place that turns that into an exit status.

use std::io;
use std::path::Path;

use skillmap_workspace::{Error, ErrorKind, Index, NotWritable, RunError};

use crate::report::{losses, source};
use crate::terminal;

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

#[derive(Debug)]
pub(crate) enum Failure {
    Library(Error),
    Message(Exit, String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Library(error.into())
    }
}

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        let exit = match &error {
            RunError::Cancelled(_) => Exit::Interrupted,
            RunError::Blocked(blocker) if blocker.is_incomplete() => Exit::Incomplete,
            _ => Exit::Findings,
        };
        Self::Message(exit, error.to_string())
    }
}

impl Failure {
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::Message(Exit::Usage, message.into())
    }

    /// Prints the failure. The path of a diagnostic starts at `root`.
    pub(crate) fn report(&self, root: &Path) -> Exit {
        let error = match self {
            Self::Library(error) => error,
            Self::Message(exit, message) => {
                terminal::error(message);
                return *exit;
            }
        };
        losses::print(&error.diagnostics);
        match &error.kind {
            ErrorKind::Io(error) if error.kind() == io::ErrorKind::BrokenPipe => return Exit::Done,
            ErrorKind::Config(diagnostic) | ErrorKind::File(diagnostic) => {
                let has_colour = terminal::has_colour(&io::stderr());
                terminal::note(
                    source::render(root, std::slice::from_ref(diagnostic), has_colour).trim_end(),
                );
            }
            other => terminal::error(&other.to_string()),
        }
        exit_after(error)
    }
}

pub(crate) fn exit_after(error: &Error) -> Exit {
    match error.kind {
        ErrorKind::Usage(_) | ErrorKind::Config(_) => Exit::Usage,
        ErrorKind::Lookup(_) if !error.is_scan_complete() => Exit::Incomplete,
        ErrorKind::Lookup(_)
        | ErrorKind::NotACommand(_)
        | ErrorKind::NotWritable(NotWritable::DuplicateId) => Exit::Findings,
        ErrorKind::NotWritable(_) | ErrorKind::File(_) | ErrorKind::Watch(_) | ErrorKind::Io(_) => {
            Exit::Incomplete
        }
    }
}
