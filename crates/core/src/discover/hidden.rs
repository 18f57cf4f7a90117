//! Looks behind what the walk does not enter, so that no skill there goes unmentioned.

use skillmap_abi::{Location, path};

use super::Walker;
use super::folder::{Folder, STRAY_CLONE, is_never_entered};
use super::listing::ListedEntry;
use crate::config::MODULES_FOLDER;
use crate::fs::disk;
use crate::fs::disk::{FileKind, OpenFolders};
use crate::fs::ignores::IgnoreMatch;
use crate::model::{Diagnostic, RelPath, paths, rules};

impl Walker<'_> {
    /// Whether an ignored path is something that installers or people put in a client's folder
    /// for themselves: the folder, the dot-folder above it, or a skill that is ignored along with
    /// all others or by a personal rule.
    pub(super) fn is_installed(&self, parent: &Folder, path: &str, hit: &IgnoreMatch) -> bool {
        let own_location = path::child(path, "skills");
        let location = if !parent.in_location {
            let is_dot_folder = path::file_name(path).starts_with('.');
            self.location_at(if is_dot_folder { &own_location } else { path })
        } else if hit.is_inherited || (hit.is_personal() && !parent.in_skill) {
            Location::around(&parent.path, self.locations())
        } else if hit.pattern.is_blanket() {
            self.location_at(&parent.path)
        } else {
            None
        };
        let client = location.filter(|location| location.name.starts_with('.'));
        client.is_some_and(|client| {
            path::is_within(
                self.options.agent_folder.map_or(client.scope, RelPath::as_str),
                client.scope,
            )
        })
    }

    /// A note for a clone in a location, where it is most likely a skill or a set of them.
    pub(super) fn stray_clone(&self, folder: &Folder) -> Option<Diagnostic> {
        if !folder.in_location {
            return None;
        }
        let note = self.report(&rules::IGNORED_SKILL, &folder.path, format!("it is {STRAY_CLONE}"));
        Some(note.help("to have it in the manifest, use `git submodule add`, or delete its `.git`"))
    }

    /// `generate` makes one folder in the output, so any other may be somebody's skill.
    pub(super) fn strays_in_output(&self, output: &str) -> Vec<Diagnostic> {
        let mut strays = Vec::new();
        let _ = disk::list(&paths::under(&self.tree.base, output), |name, kind| {
            if kind == FileKind::Folder && name != MODULES_FOLDER {
                let path = path::child(output, &name.to_string_lossy());
                let note = self.report(
                    &rules::IGNORED_SKILL,
                    &path,
                    "it lies in the output folder, which is never scanned",
                );
                strays
                    .push(note.help("move it, or set another `dir` under [output] in skills.toml"));
            }
        });
        strays
    }

    /// Whether an ignored folder in a location is a skill, or a category of them. A folder that
    /// a skill ignores inside itself, such as its build output, does not count.
    pub(super) fn holds_skill(&self, parent: &Folder, path: &RelPath) -> bool {
        if parent.in_skill {
            return self.location_at(&parent.path).is_some() && self.holds_source(parent, path, 0);
        }
        self.holds_source(parent, path, 1)
    }

    fn holds_source(&self, parent: &Folder, path: &RelPath, levels_down: usize) -> bool {
        let folder = self.child(parent, path.clone(), None);
        let is_or_holds_one = |entry: &ListedEntry| {
            let below = path.child(&entry.name);
            match entry.kind {
                FileKind::Folder if levels_down > 0 && !is_never_entered(&entry.name) => {
                    self.holds_source(&folder, &below, levels_down - 1)
                }
                _ => entry.may_match && self.wants(&below),
            }
        };
        self.list(&mut OpenFolders::default(), &folder.disk_path(&self.tree)).is_ok_and(|listing| {
            listing.foreign.is_none() && listing.entries.iter().any(is_or_holds_one)
        })
    }
}
