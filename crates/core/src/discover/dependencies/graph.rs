//! Follows dependencies from the project's packages as Node resolves them.
//!
//! Every installer must satisfy Node, so one rule covers npm's hoisting, pnpm's and Bun's stores of
//! links, and whatever else. It also passes over what an earlier install left behind.

use std::io;
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use skillmap_abi::path;

use super::DependencySearch;
use super::manifest::{self, Manifest, Requirement};
use crate::fs::disk;
use crate::model::{Diagnostic, RelPath, paths};

const MODULES: &str = "node_modules";

/// A package on disk.
pub(super) struct Package {
    pub(super) name: String,
    /// Absolute, with links resolved.
    pub(super) folder: PathBuf,
    pub(super) manifest: Manifest,
    /// Whether it is part of the project, and so no dependency.
    is_own: bool,
}

/// An entry of a `node_modules` folder, or one of the project's packages.
struct Entry {
    name: String,
    path: PathBuf,
    /// Where it seems to lead. Many links share one, and so need only one to be resolved in full.
    destination: PathBuf,
    is_own: bool,
}

/// A breadth-first search, in which the first version of a package is the nearest.
struct Traversal<'a> {
    search: &'a DependencySearch<'a>,
    destinations: FxHashSet<PathBuf>,
    folders: FxHashSet<PathBuf>,
    packages: Vec<Package>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

/// One version of each direct or transitive dependency.
pub(super) fn nearest_versions(
    search: &DependencySearch<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Package> {
    let mut own: Vec<_> = search.own_packages.iter().collect();
    own.sort_by_key(|folder| (path::ancestors(folder).count(), *folder));
    let (around, others): (Vec<_>, Vec<_>) = own
        .into_iter()
        .partition(|folder| !folder.is_empty() && path::is_within(search.working_folder, folder));

    let mut traversal = Traversal {
        search,
        destinations: FxHashSet::default(),
        folders: FxHashSet::default(),
        packages: Vec::new(),
        diagnostics,
    };
    // In `apps/web`, even a transitive dependency of that package is nearer than another's own.
    for folder in around.into_iter().rev() {
        traversal.follow(&[folder]);
    }
    traversal.follow(&others);

    let mut names = FxHashSet::default();
    traversal.packages.retain(|package| !package.is_own && names.insert(package.name.clone()));
    traversal.packages
}

impl Traversal<'_> {
    fn follow(&mut self, own_packages: &[&RelPath]) {
        let search = self.search;
        let mut entries = Vec::new();
        for folder in own_packages {
            let path = paths::under(search.root, folder);
            if let Some(cache) = search.cache {
                // Installers end by writing a file such as `node_modules/.package-lock.json`.
                cache.depend_on_contents(&path.join(MODULES));
                cache.depend_on(&path.join(manifest::FILE_NAME));
            }
            let destination = path.clone();
            entries.push(Entry { name: String::new(), path, destination, is_own: true });
        }
        while !entries.is_empty() {
            let level = self.open_new(entries);
            entries = level.par_iter().flat_map_iter(|one| required_by(search, one)).collect();
            self.packages.extend(level);
        }
    }

    /// Reads the packages that have not been seen yet, and keeps their order.
    fn open_new(&mut self, mut entries: Vec<Entry>) -> Vec<Package> {
        let root = self.search.root;
        entries.retain(|entry| self.destinations.insert(entry.destination.clone()));
        let opened: Vec<_> = entries.par_iter().map(|entry| open(root, entry)).collect();
        let mut packages = Vec::new();
        for (entry, result) in entries.iter().zip(opened) {
            match result {
                Ok(package) if self.folders.insert(package.folder.clone()) => {
                    packages.push(package);
                }
                // A project's broken `package.json` is most likely the fixture of a test.
                Err(error) if !entry.is_own && !disk::is_absent(&error) => {
                    let file = entry.path.join(manifest::FILE_NAME);
                    let message = format!("cannot read it, so the package is left out: {error}");
                    self.diagnostics.push(self.search.unreadable(&file, message));
                }
                Ok(_) | Err(_) => {}
            }
        }
        packages
    }
}

fn open(root: &Path, entry: &Entry) -> io::Result<Package> {
    let folder = dunce::canonicalize(&entry.path)?;
    let is_in_project =
        folder.strip_prefix(root).is_ok_and(|inside| inside.iter().all(|name| name != MODULES));
    Ok(Package {
        name: entry.name.clone(),
        manifest: Manifest::read(&folder)?,
        is_own: entry.is_own || is_in_project,
        folder,
    })
}

fn required_by(search: &DependencySearch<'_>, package: &Package) -> Vec<Entry> {
    let requirements = package.manifest.requirements(package.is_own);
    if requirements.is_empty() {
        return Vec::new();
    }
    let holders = package.folder.ancestors().filter(|above| !above.ends_with(MODULES));
    // Few packages have a `node_modules` of their own, and one check spares a miss for each name.
    let mut places: Vec<_> = holders.map(|above| above.join(MODULES)).collect();
    if search.cache.is_none() && !places[0].is_dir() {
        places.remove(0);
    }
    requirements.iter().filter_map(|requirement| locate(search, &places, requirement)).collect()
}

/// The first of `places` that has the package.
fn locate(
    search: &DependencySearch<'_>,
    places: &[PathBuf],
    requirement: &Requirement<'_>,
) -> Option<Entry> {
    let cache = search.cache.filter(|_| search.include.matches(requirement.name));
    for place in places {
        let path = place.join(requirement.key);
        if let Some(cache) = cache {
            cache.depend_on(&path.join(manifest::FILE_NAME));
        }
        let destination = match path.read_link() {
            Ok(text) => destination_of(&path, &text),
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            Err(_) => path.clone(),
        };
        let name = requirement.name.to_owned();
        return Some(Entry { name, path, destination, is_own: requirement.is_workspace });
    }
    None
}

/// Joins the text of a link to its folder without asking the file system.
fn destination_of(link: &Path, text: &Path) -> PathBuf {
    let mut destination = link.to_owned();
    destination.pop();
    for component in text.components() {
        if component == Component::ParentDir {
            destination.pop();
        } else {
            destination.push(component);
        }
    }
    destination
}
