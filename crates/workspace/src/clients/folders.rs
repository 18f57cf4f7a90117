//! Reads a client's folder as clients do: through links, and past every ignore rule.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use skillmap_abi::path;
use skillmap_core::fs::synced::CopyRecord;
use skillmap_core::model::{Index, Skill};

use super::SKILL_FILE;
use super::flaws::Flaw;
use super::table::Depth;
use crate::by_file::SkillsByFile;

/// Codex stops here, and it ends any circle of links.
const DEEPEST: usize = 6;

/// A skill in a client's folder.
pub(super) struct Entry<'a> {
    /// Below the client's folder.
    pub(super) path: String,
    /// Its folder, with links resolved.
    pub(super) real: PathBuf,
    /// The skill of the index that it is, or stands for.
    pub(super) skill: &'a Arc<Skill>,
    pub(super) name: Option<String>,
    pub(super) flaws: Vec<Flaw>,
    /// How deep a client must look to find it.
    pub(super) depth: Depth,
}

pub(super) struct Reader<'a> {
    pub(super) index: &'a Index,
    pub(super) by_file: SkillsByFile<'a>,
}

impl<'a> Reader<'a> {
    /// The skills under `folder`, sorted by path.
    pub(super) fn read(&self, folder: &Path) -> Vec<Entry<'a>> {
        let Ok(real) = dunce::canonicalize(folder) else { return Vec::new() };
        let mut entries = self.below(&real, "", Depth::Flat);
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries
    }

    fn below(&self, folder: &Path, path: &str, depth: Depth) -> Vec<Entry<'a>> {
        let children: Vec<_> = folder.read_dir().into_iter().flatten().flatten().collect();
        let visit = |child: std::fs::DirEntry| {
            let (name, kind) = (child.file_name().into_string().ok()?, child.file_type().ok()?);
            if kind.is_file() || name == "node_modules" || name == ".git" {
                return None;
            }
            let real = if kind.is_symlink() {
                dunce::canonicalize(child.path()).ok()?
            } else {
                child.path()
            };
            let path = path::child(path, &name);
            let entry = self.entry(&real, &path, depth);
            let inner =
                if entry.is_some() { Depth::InsideSkills } else { depth.max(Depth::Groups) };
            let goes_on = path.split('/').count() < DEEPEST && !folder.starts_with(&real);
            let mut entries = if goes_on { self.below(&real, &path, inner) } else { Vec::new() };
            entries.extend(entry);
            Some(entries)
        };
        children.into_par_iter().filter_map(visit).flatten().collect()
    }

    fn entry(&self, real: &Path, path: &str, depth: Depth) -> Option<Entry<'a>> {
        let is_linked_file = real.join(SKILL_FILE).symlink_metadata().ok()?.is_symlink();
        let folder_name = path::file_name(path);
        let (skill, name, mut flaws) = match self.by_file.in_folder(real) {
            Some(holder) => {
                let flaws = Flaw::all_of(holder.own).filter(|&flaw| flaw != Flaw::LinkedFile);
                (holder.winner, holder.own.declared_name(), flaws.collect())
            }
            None => (self.index.get(&CopyRecord::read(real)?.id)?, Some(folder_name), Vec::new()),
        };
        if is_linked_file {
            flaws.push(Flaw::LinkedFile);
        }
        if name.is_some_and(|name| name != folder_name) {
            flaws.push(Flaw::NameIsNotFolder);
        }
        Some(Entry {
            path: path.to_owned(),
            real: real.to_owned(),
            skill,
            name: name.map(Into::into),
            flaws,
            depth,
        })
    }
}
