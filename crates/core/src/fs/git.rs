//! Finds a git repository and its own files. Git itself is never started.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use skillmap_abi::path;

use super::git_index::{GitIndex, read_config};
use crate::fs::disk;
use crate::model::paths;

/// A repository with a working tree.
#[derive(Debug)]
pub(crate) struct Repository {
    /// The folder that holds `.git`.
    pub(crate) top: PathBuf,
    /// Holds what belongs to this working tree alone, such as the index.
    git_dir: PathBuf,
    /// Holds what linked worktrees share, such as `config` and `info/exclude`.
    pub(crate) common_dir: PathBuf,
    pub(crate) index: GitIndex,
    is_partial: OnceLock<bool>,
}

impl Repository {
    /// The repository whose `.git` lies in `top`.
    pub(crate) fn at(top: &Path) -> Self {
        let dot_git = top.join(".git");
        let (git_dir, common_dir) = match read_pointer(&dot_git, "gitdir:") {
            Some(git_dir) => {
                let common_dir = read_pointer(&git_dir.join("commondir"), "");
                (git_dir.clone(), common_dir.unwrap_or(git_dir))
            }
            None => (dot_git.clone(), dot_git),
        };
        let index = GitIndex::new(git_dir.join("index"), common_dir.join("config"));
        Self { top: top.to_owned(), git_dir, common_dir, index, is_partial: OnceLock::new() }
    }

    /// The innermost repository that `folder` is or lies in.
    pub(crate) fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find(|top| top.join(".git").exists()).map(Self::at)
    }

    /// The way from the shared git folder to this working tree's own: empty, or `worktrees/NAME`.
    pub(super) fn worktree(&self) -> String {
        paths::relative(&self.common_dir, &self.git_dir).unwrap_or_default()
    }

    pub(crate) fn exclude_file(&self) -> PathBuf {
        self.common_dir.join("info/exclude")
    }

    /// The files of which one exists in a sparse checkout, and in a repository with submodules.
    fn partial_checkout_markers(&self) -> [PathBuf; 2] {
        [self.git_dir.join("info/sparse-checkout"), self.top.join(".gitmodules")]
    }

    pub(crate) fn has_submodules(&self) -> bool {
        self.top.join(".gitmodules").exists()
    }

    /// Whether `core.ignoreCase` is set, as it usually is on macOS and Windows.
    pub(crate) fn ignores_case(&self) -> bool {
        let config = read_config(&self.common_dir.join("config"));
        config.is_some_and(|config| matches!(config.boolean("core.ignoreCase"), Ok(Some(true))))
    }

    /// False if every tracked file is meant to be on disk. This does not read the index.
    pub(crate) fn may_be_partial(&self) -> bool {
        self.partial_checkout_markers().iter().any(|file| file.exists())
    }

    /// Whether some tracked file or some submodule is not on disk. This reads the index.
    pub(crate) fn is_partial(&self) -> bool {
        let is_missing = |submodule: &Path| !self.top.join(submodule).join(".git").exists();
        *self
            .is_partial
            .get_or_init(|| self.index.skips_any() || self.index.submodules().any(is_missing))
    }

    /// Git's files on which an answer about this repository can depend.
    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let files = [self.git_dir.join("index"), self.exclude_file()];
        files.into_iter().chain(self.partial_checkout_markers())
    }

    /// Whether git has `absolute` and has left it out of this checkout, or a submodule around it.
    pub(crate) fn leaves_out(&self, absolute: &Path) -> bool {
        let Some(relative) = paths::relative(&self.top, absolute) else { return false };
        if absolute.symlink_metadata().is_ok() {
            return false;
        }
        let is_checked_out = |folder: &&str| self.top.join(folder).join(".git").exists();
        let folders = path::ancestors(path::parent(&relative));
        if let Some(submodule) = folders.filter(|folder| !folder.is_empty()).find(is_checked_out) {
            return Self::at(&self.top.join(submodule)).leaves_out(absolute);
        }
        self.index.is_sparse_or_in_submodule(&relative)
    }
}

/// The folder that a one-line file names, as `.git` does in a submodule or a linked worktree.
fn read_pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = String::from_utf8(disk::read(file).ok()?).ok()?;
    let folder = file.parent()?.join(text.strip_prefix(prefix)?.trim());
    Some(dunce::canonicalize(&folder).unwrap_or(folder))
}

/// Whether the `.git` file in `folder` belongs to a linked worktree, not to a submodule.
pub(crate) fn is_linked_worktree(folder: &Path) -> bool {
    let Some(git_dir) = read_pointer(&folder.join(".git"), "gitdir:") else { return false };
    // A submodule may lie in a folder called `worktrees` too, but it has objects of its own.
    git_dir.parent().is_some_and(|above| above.ends_with("worktrees"))
        && !git_dir.join("objects").is_dir()
}
