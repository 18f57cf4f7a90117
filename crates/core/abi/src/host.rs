//! What a scanner may ask of the host.

use std::fmt;

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{RArc, RResult, RStr, RString, RVec};
use abi_stable::{RRef, StableAbi, sabi_trait};

/// Why the host has no answer for a path.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, StableAbi)]
pub enum HostError {
    /// Nothing of the wanted kind is there.
    NotFound,
    /// The directory walk excludes this path, as it does an ignored one. It may or may not exist.
    Hidden,
    /// The file exceeds the size limit.
    TooLarge,
    /// Reading failed. The host reports that and marks the scan incomplete.
    Unreadable,
}

impl fmt::Display for HostError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotFound => "does not exist",
            Self::Hidden => "is ignored, excluded or outside the root",
            Self::TooLarge => "is too large",
            Self::Unreadable => "cannot be read",
        })
    }
}

impl std::error::Error for HostError {}

/// What a path names, after following links.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, StableAbi)]
pub enum EntryKind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
}

/// One child of a folder.
#[repr(C)]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, StableAbi)]
pub struct Entry {
    /// Its name, without the folder.
    pub name: RString,
    /// File or folder.
    pub kind: EntryKind,
}

/// The host's side of [`Host`]. Scanners do not implement it.
#[sabi_trait]
pub trait Services {
    /// See [`Host::read`].
    fn read(&self, path: RStr<'_>) -> RResult<RArc<RVec<u8>>, HostError>;
    /// See [`Host::kind`].
    fn kind(&self, path: RStr<'_>) -> RResult<EntryKind, HostError>;
    /// See [`Host::list`].
    fn list(&self, path: RStr<'_>) -> RResult<RArc<RVec<Entry>>, HostError>;
    /// See [`Host::packages`].
    #[sabi(last_prefix_field)]
    fn packages(&self) -> RArc<RVec<RString>>;
}

/// [`Services`] is frozen, so newer questions travel as absolute paths. A host that does not know
/// one answers [`HostError::Hidden`], as it does for any path outside the root.
pub mod question {
    /// Reading this, followed by a path, gives that path with its links resolved.
    pub const REAL_PATH: &str = "/real-path/";
    /// This exists if answers may be shared.
    pub const SHARES_ANSWERS: &str = "/shares-answers";
}

/// A scanner's access to the other files of the project. Paths are relative to the root, with `/`.
///
/// The host records each request, so that `watch` scans the file again when an answer changes.
/// Asking twice is cheap: a scanner that keeps a parse should still ask for the file each time.
#[repr(transparent)]
#[derive(StableAbi)]
pub struct Host<'a>(Services_TO<'a, RRef<'a, ()>>);

impl<'a> Host<'a> {
    /// Wraps a host's services. Hosts call this; scanners only receive the result.
    pub fn new(services: &'a impl Services) -> Self {
        Self(Services_TO::from_ptr(services, TD_Opaque))
    }

    /// A file's bytes. [`decode`](crate::decode) makes them text.
    pub fn read(&self, path: &str) -> Result<RArc<RVec<u8>>, HostError> {
        self.0.read(path.into()).into()
    }

    /// Whether a path is a file or a folder.
    pub fn kind(&self, path: &str) -> Result<EntryKind, HostError> {
        self.0.kind(path.into()).into()
    }

    /// Whether a path is a file that the walk would see.
    pub fn is_file(&self, path: &str) -> bool {
        self.kind(path) == Ok(EntryKind::File)
    }

    /// A path with its links resolved. Relative references in that file start there.
    pub fn real_path(&self, path: &str) -> Result<String, HostError> {
        let real = self.read(&[question::REAL_PATH, path].concat())?;
        Ok(String::from_utf8_lossy(&real).into_owned())
    }

    /// Whether the host records no request for this file, and answers as it does for every other
    /// file of which this is true. A scanner may then reuse what it has learnt without asking again.
    pub fn shares_answers(&self) -> bool {
        self.kind(question::SHARES_ANSWERS).is_ok()
    }

    /// A folder's children, sorted by name.
    pub fn list(&self, path: &str) -> Result<RArc<RVec<Entry>>, HostError> {
        self.0.list(path.into()).into()
    }

    /// Every folder that holds a `package.json`, sorted. This counts as reading all those files.
    pub fn packages(&self) -> RArc<RVec<RString>> {
        self.0.packages()
    }
}
