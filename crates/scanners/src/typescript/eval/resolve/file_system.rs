//! The project as `oxc_resolver` sees it.
//!
//! It differs from the disk in three ways. Each `node_modules` holds just the links to the
//! project's own packages, so that nothing depends on what is installed. Declaration files are
//! absent, since they hold no values. And for a second attempt, `src/a.ts` stands in for a
//! `dist/a.js` that has not been built.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use rustc_hash::FxHashMap;
use skillmap_abi::{EntryKind, decode, path};

use super::packages::split_package;
use crate::typescript::eval::links::Linker;

/// The resolver takes only absolute paths.
const ROOT: &str = if cfg!(windows) { "C:\\project" } else { "/project" };
/// A segment that stands for the folder that holds it, and after which no extension finds a file.
pub(super) const SAME_FOLDER: &str = "(folder)";
const BUILD_FOLDERS: [&str; 4] = ["dist", "build", "lib", "out"];
/// The folders inside those by which builds sort their output.
const BUILD_FORMATS: [&str; 4] = ["esm", "cjs", "types", "src"];

// The resolver outlives the host, which is lent for the scan of one file.
scoped_tls_hkt::scoped_thread_local!(static LINKER: for<'a> Linker<'a>);

/// Lets the file system ask the host of `linker` while `work` runs.
pub(super) fn with_linker<T>(linker: &Linker<'_>, work: impl FnOnce() -> T) -> T {
    LINKER.set(*linker, work)
}

pub(super) fn virtual_path(file: &str) -> PathBuf {
    Path::new(ROOT).join(file)
}

/// The folder of each package, by its name.
type PackageFolders = FxHashMap<String, String>;

#[derive(Clone, Default)]
pub(super) struct ProjectFiles {
    shows_sources_as_built: bool,
    /// For each folder, the packages in its `node_modules`.
    linked: Arc<Mutex<FxHashMap<String, Arc<PackageFolders>>>>,
}

/// What a path of the resolver stands for.
enum Target {
    /// A path of the project, and the package's folder if a link led there.
    Project { path: String, package: Option<String> },
    /// A `node_modules`, or a scope such as `@acme` inside it.
    Links,
}

impl ProjectFiles {
    pub(super) fn with_sources_as_built(shows_sources_as_built: bool) -> Self {
        Self { shows_sources_as_built, ..Self::default() }
    }

    /// The path of the project that holds what the resolver found at `path`.
    pub(super) fn source_file(&self, path: &Path) -> Option<String> {
        self.find(path).map(|(file, _)| file)
    }

    /// Whether the `package.json` in `folder` says what the package's subpaths mean.
    pub(super) fn maps_subpaths(&self, folder: &Path) -> bool {
        let package =
            self.source_file(folder).and_then(|real| LINKER.with(|linker| linker.package(&real)));
        package
            .is_some_and(|package| !package.exports.is_null() || !package.types_versions.is_null())
    }

    fn linked_packages(&self, folder: &str) -> Arc<PackageFolders> {
        let linked = || self.linked.lock().expect("no panic under the lock");
        if let Some(known) = linked().get(folder) {
            return known.clone();
        }
        let packages = LINKER.with(|linker| linker.linked_packages(folder));
        linked().entry(folder.to_owned()).or_insert(packages.into()).clone()
    }

    fn target(&self, path: &Path) -> Option<Target> {
        let inside =
            path.strip_prefix(ROOT).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        let segments: Vec<_> = inside.split('/').filter(|&name| name != SAME_FOLDER).collect();
        let (mut path, mut package) = (path::join("", &segments.join("/"))?, None);
        while let Some(modules) =
            path::ancestors(&path).filter(|above| path::file_name(above) == "node_modules").last()
        {
            let linked = self.linked_packages(path::parent(modules));
            let below = path::strip(&path, modules)?;
            let (name, rest) = split_package(below);
            let Some(folder) = linked.get(name).filter(|folder| !folder.contains("node_modules"))
            else {
                let holds_links = linked.keys().any(|name| path::is_within(name, below));
                return holds_links.then_some(Target::Links);
            };
            (path, package) = (path::child(folder, rest), Some(folder.clone()));
        }
        Some(Target::Project { path, package })
    }

    fn find(&self, path: &Path) -> Option<(String, EntryKind)> {
        let Target::Project { path, package } = self.target(path)? else {
            return Some((String::new(), EntryKind::Folder));
        };
        let is_declaration = [".d.ts", ".d.mts", ".d.cts"].iter().any(|end| path.ends_with(end));
        LINKER.with(|linker| {
            let existing = |path: String| linker.host.kind(&path).map(|kind| (path, kind));
            let found = if is_declaration { None } else { existing(path.clone()) };
            if found.is_some() || !self.shows_sources_as_built {
                return found;
            }
            sources_of(linker, &path, package.as_deref()).into_iter().find_map(existing)
        })
    }

    /// The folder that `path` leads to, if it is the link to a package.
    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        match self.target(path)? {
            Target::Project { path, package: Some(package) } if path == package => {
                Some(virtual_path(&package))
            }
            _ => None,
        }
    }
}

/// Where the source of a package's built file may lie.
fn sources_of(linker: Linker<'_>, built: &str, linked_package: Option<&str>) -> Vec<String> {
    let own_package = || {
        let builds =
            path::ancestors(built).filter(|one| BUILD_FOLDERS.contains(&path::file_name(one)));
        builds.map(path::parent).find(|folder| linker.package(folder).is_some())
    };
    let Some(package) = linked_package.or_else(own_package) else { return Vec::new() };
    let inside = path::strip(built, package).unwrap_or_default();
    let unbuilt =
        BUILD_FOLDERS.iter().find_map(|folder| path::strip(inside, folder)).unwrap_or(inside);
    let unsorted = BUILD_FORMATS.iter().find_map(|folder| path::strip(unbuilt, folder));

    let mut sources = Vec::new();
    for rest in unsorted.into_iter().chain([unbuilt]) {
        let source = path::child(&path::child(package, "src"), rest);
        let endings = [".d.ts", ".d.mts", ".d.cts", ".mjs", ".cjs"];
        let Some(stem) = endings.iter().find_map(|ending| source.strip_suffix(ending)) else {
            sources.push(source);
            continue;
        };
        sources
            .extend([".ts", ".tsx", ".mts", ".js"].map(|extension| format!("{stem}{extension}")));
    }
    if inside == "index.ts" {
        let named =
            linker.package(package).and_then(|own| path::join(package, own.source.as_str()?));
        sources.extend(named);
    }
    sources
}

impl FileSystem for ProjectFiles {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let Some(Target::Project { path, .. }) = self.target(path) else {
            return Err(io::ErrorKind::NotFound.into());
        };
        let bytes =
            LINKER.with(|linker| linker.host.read(&path)).or(Err(io::ErrorKind::NotFound))?;
        let text = decode(&bytes).unwrap_or_default();
        // tsc reads a `package.json` that does not parse as an empty one.
        let is_broken = path::file_name(&path) == "package.json"
            && serde_json::from_str::<serde::de::IgnoredAny>(&text).is_err();
        Ok(if is_broken { "{}".into() } else { text.into_owned() })
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_above_root = Path::new(ROOT).starts_with(path);
        let kind = if is_above_root {
            Some(EntryKind::Folder)
        } else {
            self.find(path).map(|(_, kind)| kind)
        };
        let kind = kind.ok_or(io::ErrorKind::NotFound)?;
        Ok(FileMetadata::new(kind == EntryKind::File, kind == EntryKind::Folder, false))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        match self.link_target(path) {
            Some(_) => Ok(FileMetadata::new(false, false, true)),
            None => self.metadata(path),
        }
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(self.link_target(path).ok_or(io::Error::from(io::ErrorKind::InvalidInput))?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(virtual_path(&self.source_file(path).ok_or(io::ErrorKind::NotFound)?))
    }
}
