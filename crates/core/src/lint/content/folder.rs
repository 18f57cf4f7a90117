//! The files of a skill that git would commit.
//!
//! These are more than its resources. A client reads the folder itself, so a skill must not escape
//! a rule by hiding a file from skillmap, as an `.ignore` file would.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use skillmap_abi::path;

use crate::discover::{ProjectFiles, Resources};
use crate::fs::disk::{FileKind, OpenFolders};
use crate::fs::servable::is_litter;
use crate::fs::{Withheld, disk};
use crate::model::{Skill, limits, paths};

/// Nobody ignores these, which spares most skills a reading of the ignore rules.
const USUAL_FOLDERS: [&str; 5] = ["assets", "examples", "references", "scripts", "templates"];

pub(in crate::lint) struct SkillFolder<'a> {
    pub(super) skill: &'a Skill,
    pub(super) base: PathBuf,
    project: ProjectFiles<'a>,
    /// The folders of all skills. One inside this skill answers for its own files.
    skill_folders: &'a FxHashSet<OsString>,
    resources: OnceCell<Option<Resources>>,
    files: OnceCell<Vec<String>>,
}

impl<'a> SkillFolder<'a> {
    pub(in crate::lint) fn new(
        skill: &'a Skill,
        project: ProjectFiles<'a>,
        skill_folders: &'a FxHashSet<OsString>,
    ) -> Self {
        Self {
            skill,
            base: skill.base_dir(),
            project,
            skill_folders,
            resources: OnceCell::new(),
            files: OnceCell::new(),
        }
    }

    pub(super) fn own_file(&self) -> &str {
        path::file_name(&self.skill.source.path)
    }

    /// The path of one of its files as diagnostics give it.
    pub(in crate::lint) fn label(&self, file: &str) -> String {
        path::child(path::parent(&self.skill.from()), file)
    }

    /// Why agents are not served `file`. This is slow, so ask only about a finding.
    pub(in crate::lint) fn withheld(&self, file: &str) -> Option<Withheld> {
        let resources =
            self.resources.get_or_init(|| Resources::of_linted(self.skill, Some(self.project)));
        resources.as_ref()?.check(file).err()
    }

    /// Whether `file` is no part of the project: git ignores it, or `exclude` names it.
    pub(in crate::lint) fn is_left_out(&self, file: &str) -> bool {
        match self.withheld(file) {
            Some(Withheld::Excluded(_) | Withheld::Litter(_) | Withheld::NotLinked) => true,
            // Git may still commit what its name, an `.ignore` file or the user's own rules withhold.
            Some(Withheld::Credential(_) | Withheld::Ignored(_)) => {
                self.is_ignored(&self.base.join(file))
            }
            _ => false,
        }
    }

    /// Whether git's rules or `exclude` cover an absolute path, which need not exist.
    pub(super) fn is_ignored(&self, file: &std::path::Path) -> bool {
        self.project.is_ignored(file)
    }

    /// All but its own file, sorted. Some may still be [left out](Self::is_left_out).
    pub(in crate::lint) fn files(&self) -> &[String] {
        self.files.get_or_init(|| self.list())
    }

    fn list(&self) -> Vec<String> {
        let (mut files, mut open_folders) = (Vec::new(), OpenFolders::default());
        let mut folders =
            if self.skill.source.siblings.has_anything { vec![String::new()] } else { Vec::new() };
        let is_at_root = self.base == self.project.root;
        while let Some(folder) = folders.pop().filter(|_| files.len() < limits::RESOURCES) {
            // The walk has already reported a folder that cannot be listed.
            let _ = open_folders.list(&paths::under(&self.base, &folder), |name, kind| {
                let Some(name) = name.to_str().filter(|name| !is_litter(name)) else { return };
                let entry = path::child(&folder, name);
                match kind {
                    _ if entry == self.own_file() || (is_at_root && self.is_left_out(&entry)) => {}
                    FileKind::Folder if self.holds_own_files(&entry) => folders.push(entry),
                    FileKind::File => files.push(entry),
                    FileKind::Link
                        if self.withheld(&entry).is_none() && self.base.join(&entry).is_file() =>
                    {
                        files.push(entry)
                    }
                    _ => {}
                }
            });
        }
        files.sort_unstable();
        files
    }

    fn holds_own_files(&self, folder: &str) -> bool {
        !self.skill_folders.contains(self.base.join(folder).as_os_str())
            && (USUAL_FOLDERS.contains(&folder) || !self.is_left_out(folder))
    }

    pub(in crate::lint) fn read(&self, file: &str) -> Option<Vec<u8>> {
        disk::read(&self.base.join(file)).ok()
    }
}
