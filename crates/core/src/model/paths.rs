//! Paths inside a tree, and the ways between them and the system's own paths.

use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use skillmap_abi::path;

/// A path that stays inside its tree: relative, with `/`, and with no `.` or `..`. The empty path,
/// which is the default, stands for the tree's own folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelPath(String);

impl RelPath {
    /// Resolves `.` and `..` as text. `None` for a path that is absolute or leaves the tree.
    pub fn new(text: &str) -> Option<Self> {
        path::join("", text).map(Self)
    }

    /// The way from `base` to `path`, if `path` lies there and is UTF-8.
    pub fn between(base: &Path, path: &Path) -> Option<Self> {
        Self::new(&relative(base, path)?)
    }

    /// `name` comes from a listing, or is a path that has been checked already.
    pub(crate) fn child(&self, name: &str) -> Self {
        Self(path::child(&self.0, name))
    }

    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for RelPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<RelPath> for String {
    fn from(path: RelPath) -> Self {
        path.0
    }
}

/// `relative`, which uses `/` and may be empty, under `base`.
pub fn under(base: &Path, relative: &str) -> PathBuf {
    let mut path = PathBuf::with_capacity(base.as_os_str().len() + relative.len() + 1);
    path.push(base);
    if !relative.is_empty() {
        path.push(relative);
    }
    path
}

/// `path` relative to `base`, with `/`, if it lies there and is UTF-8.
pub fn relative(base: &Path, path: &Path) -> Option<String> {
    Some(path.strip_prefix(base).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// An absolute path as users see it: relative to `root` if it lies there, and always with `/`.
pub fn label(root: &Path, path: &Path) -> String {
    relative(root, path)
        .unwrap_or_else(|| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}
