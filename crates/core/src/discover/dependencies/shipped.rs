//! Finds the SKILL.md files of one installed package.

use std::path::Path;

use rustc_hash::FxHashSet;
use skillmap_abi::path;

use super::DependencySearch;
use super::graph::Package;
use crate::discover::folder::{MATERIAL_FOLDERS, SKILL_FILE, is_never_entered};
use crate::fs::disk::{self, FileKind};
use crate::model::{Diagnostic, RelPath, Siblings, location_in_package, paths};

const USUAL_FOLDERS: [&str; 2] = ["skills", "dist/skills"];

/// What one package holds.
#[derive(Default)]
pub(super) struct Shipped {
    pub(super) files: Vec<RelPath>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

pub(super) fn find(search: &DependencySearch<'_>, package: &Package) -> Shipped {
    let top = RelPath::default();
    let mut places: Vec<_> = package.manifest.declared_skills().collect();
    places.extend(USUAL_FOLDERS.map(|folder| top.child(folder)));
    places.push(top.child(SKILL_FILE));
    if search.include.patterns().any(|pattern| pattern == package.name) {
        places.push(top);
    }

    let mut shipped = Shipped::default();
    for place in places {
        let absolute = paths::under(&package.folder, &place);
        if let Some(cache) = search.cache {
            cache.depend_on(&absolute);
        }
        let Ok(metadata) = absolute.symlink_metadata() else { continue };
        // No link is followed, since one could lead to any file of the user's.
        if !dunce::canonicalize(&absolute).is_ok_and(|real| real == absolute) {
            continue;
        }
        if metadata.is_dir() {
            shipped.add_folder(search, package, place);
        } else if metadata.is_file() && path::file_name(&place) == SKILL_FILE {
            shipped.files.push(place);
        }
    }
    // A build often copies `skills/a` to `dist/skills/a`, and the first place stands for both.
    let mut seen = FxHashSet::default();
    shipped.files.retain(|file| {
        seen.insert(location_in_package(file).map(|location| location.inside.to_owned()))
    });
    shipped
}

impl Shipped {
    fn add_folder(&mut self, search: &DependencySearch<'_>, package: &Package, top: RelPath) {
        let mut stack = vec![top];
        while let Some(folder) = stack.pop() {
            let absolute = paths::under(&package.folder, &folder);
            if let Some(cache) = search.cache {
                cache.depend_on_contents(&absolute);
            }
            let (mut is_skill, mut subfolders) = (false, Vec::new());
            let listed = disk::list(&absolute, |name, kind| match kind {
                FileKind::File => is_skill |= name == SKILL_FILE,
                FileKind::Folder => subfolders.extend(name.to_str().map(str::to_owned)),
                FileKind::Link | FileKind::Special => {}
            });
            if let Err(error) = listed {
                let message = format!("cannot list the folder: {error}");
                self.diagnostics.push(search.unreadable(&absolute, message));
            }
            if is_skill {
                self.files.push(folder.child(SKILL_FILE));
            }
            subfolders.sort_unstable();
            for name in subfolders.iter().rev() {
                let is_material = is_skill && MATERIAL_FOLDERS.contains(&name.as_str());
                // A dot-folder such as `.claude` is for the package's maintainers.
                if !is_material && !name.starts_with('.') && !is_never_entered(name) {
                    stack.push(folder.child(name));
                }
            }
        }
    }
}

/// What lies beside the SKILL.md in `folder`.
pub(super) fn siblings(folder: &Path) -> Siblings {
    let (mut count, mut subfolders) = (0, Vec::new());
    // If the folder has vanished, reading its SKILL.md will say so.
    let _ = disk::list(folder, |name, kind| {
        count += 1;
        if kind == FileKind::Folder {
            subfolders.push(name.to_string_lossy().into());
        }
    });
    subfolders.sort_unstable();
    Siblings { has_anything: count > 1, subfolders: subfolders.into() }
}
