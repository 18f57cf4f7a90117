//! What the walk keeps of a folder: only the entries that can matter.

use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::disk::{self, Anchor, FileKind};
use crate::ignore::{self, Rules};
use crate::{Project, config};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Listing {
    /// Folders, links, and files whose name some scanner may want.
    pub(super) entries: Vec<Entry>,
    pub(crate) rules: Option<Arc<Rules>>,
    pub(crate) is_worktree: bool,
    pub(super) has_package: bool,
    pub(super) has_config: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct Entry {
    pub(super) name: Box<str>,
    pub(super) kind: FileKind,
    pub(super) may_match: bool,
    pub(super) is_utf8: bool,
}

impl Listing {
    pub(crate) fn read(anchor: &mut Anchor, folder: &Path, project: &Project) -> io::Result<Self> {
        let mut listing = Self::default();
        let (mut has_git_file, mut has_rules) = (false, [false; ignore::FILES.len()]);
        anchor.list(folder, |name, kind| {
            let bytes = name.as_encoded_bytes();
            if kind == FileKind::File && bytes.starts_with(b".") {
                has_git_file |= name == ".git";
                has_rules
                    .iter_mut()
                    .zip(ignore::FILES)
                    .for_each(|(has, file)| *has |= name == file);
            }
            listing.has_package |= name == "package.json" && kind != FileKind::Folder;
            listing.has_config |= name == config::FILE_NAME;
            let may_match =
                project.scanners.iter().any(|scanner| scanner.globs.may_match_name(bytes));
            if may_match || matches!(kind, FileKind::Folder | FileKind::Link) {
                let (name, is_utf8) = name.to_str().map_or_else(
                    || (name.to_string_lossy().into(), false),
                    |name| (name.into(), true),
                );
                listing.entries.push(Entry { name, kind, may_match, is_utf8 });
            }
        })?;
        if has_rules.contains(&true) {
            let mut rules = Rules::default();
            for (_, file) in has_rules.into_iter().zip(ignore::FILES).filter(|&(has, _)| has) {
                let named =
                    |error: io::Error| io::Error::new(error.kind(), format!("{file}: {error}"));
                let mut bytes = Vec::with_capacity(4096);
                disk::read_into(anchor, &folder.join(file), &mut bytes).map_err(named)?;
                rules.add(file, &bytes);
            }
            listing.rules = Some(Arc::new(rules));
        }
        listing.is_worktree =
            has_git_file && is_worktree_pointer(&disk::read(&folder.join(".git"))?);
        Ok(listing)
    }
}

/// A submodule has a `.git` file too, which points into `modules`.
fn is_worktree_pointer(bytes: &[u8]) -> bool {
    bytes.trim_ascii().rsplit(|byte| b"/\\".contains(byte)).nth(1) == Some(b"worktrees")
}
