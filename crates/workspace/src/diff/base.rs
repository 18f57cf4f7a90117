//! Writes the part of the base commit that a comparison needs into a private, temporary folder.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use skillmap_abi::path;
use skillmap_core::Project;
use skillmap_core::config::FILE_NAME;
use skillmap_core::scan::plugin::PluginAccess;
use skillmap_scanners::BUNDLED;
use tempfile::TempDir;

use super::git::{Entry, Git, Mode};
use super::imports::{Imports, is_script};
use crate::Result;

/// The files that the walk or a bundled scanner looks for beside a source file.
const SIDE_FILES: [&str; 10] = [
    ".ignore",
    "package.json",
    "Cargo.toml",
    "pyproject.toml",
    "go.mod",
    "pnpm-workspace.yaml",
    "openai.yaml",
    "route.ts",
    "route.js",
    FILE_NAME,
];

/// A partial copy of the base commit, which is deleted on drop.
pub(super) struct Base<'a> {
    git: &'a Git<'a>,
    entries: &'a [Entry],
    root: PathBuf,
    written: FxHashSet<&'a str>,
    _folder: TempDir,
}

impl<'a> Base<'a> {
    pub(super) fn new(git: &'a Git<'a>, entries: &'a [Entry]) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("skillmap-");
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.tempdir()?;
        let root = dunce::canonicalize(folder.path())?;
        // This keeps out the ignore rules of any repository around the temporary folder.
        fs::create_dir(root.join(".git"))?;
        Ok(Self { git, entries, root, written: FxHashSet::default(), _folder: folder })
    }

    /// Writes what a scan reads and the old form of each touched resource, and opens the result.
    /// The source files in `skipped` are left out.
    pub(super) fn open(
        &mut self,
        touched: &BTreeSet<String>,
        skipped: &FxHashSet<String>,
        notes: &mut Vec<String>,
    ) -> Result<Project> {
        let links = self.write(|entry| entry.mode == Mode::Link || entry.path == FILE_NAME)?;
        let mut targets = FxHashSet::default();
        for (entry, bytes) in links.iter().filter(|(entry, _)| entry.mode == Mode::Link) {
            targets.extend(path::join(path::parent(&entry.path), &String::from_utf8_lossy(bytes)));
        }
        self.write(|entry| targets.contains(&entry.path))?;
        let project = match Project::open(&self.root, BUNDLED, &PluginAccess::default()) {
            Ok(project) => project,
            Err(_) => {
                notes.push(format!(
                    "the base's {FILE_NAME} is invalid, so it was read with the defaults"
                ));
                fs::remove_file(self.root.join(FILE_NAME))?;
                Project::open(&self.root, BUNDLED, &PluginAccess::default())
                    .map_err(crate::ErrorKind::Config)?
            }
        };

        let mut sources = FxHashSet::default();
        let mut folders: FxHashSet<&str> = targets.iter().map(String::as_str).collect();
        for entry in self.entries {
            let name = path::file_name(&entry.path);
            let mut globs = project.scanners.iter().map(|scanner| scanner.globs());
            if globs
                .any(|globs| globs.may_match_name(name.as_bytes()) && globs.matches(&entry.path))
                && !skipped.contains(&entry.path)
            {
                sources.insert(entry.path.as_str());
                if name != "package.json" {
                    folders.insert(path::parent(&entry.path));
                }
            }
        }
        let mut files = self.write(|entry| {
            let mut above = path::ancestors(path::parent(&entry.path));
            sources.contains(entry.path.as_str())
                || is_side_file(path::file_name(&entry.path))
                || (touched.contains(&entry.path) && above.any(|folder| folders.contains(folder)))
        })?;
        // A package with an `app` folder has commands, whatever that folder holds.
        let apps = self.entries.iter().filter_map(|entry| {
            path::ancestors(path::parent(&entry.path))
                .find(|folder| path::file_name(folder) == "app")
        });
        for folder in apps.collect::<BTreeSet<_>>() {
            make_folder(&self.root, folder)?;
        }

        if sources.iter().any(|source| is_script(source)) {
            let imports = Imports::new(self.entries, &files);
            // What a route imports is the whole application, and no scanner follows it.
            files.retain(|(entry, _)| !path::file_name(&entry.path).starts_with("route."));
            while !files.is_empty() {
                let wanted = imports.of(&files);
                files = self.write(|entry| wanted.contains(entry.path.as_str()))?;
            }
        }
        Ok(project)
    }

    /// Writes the wanted entries that are not there yet, and gives them with their bytes.
    fn write(&mut self, is_wanted: impl Fn(&Entry) -> bool) -> Result<Vec<(&'a Entry, Vec<u8>)>> {
        let mut wanted = Vec::new();
        for entry in self.entries {
            if entry.mode != Mode::Submodule && is_wanted(entry) && self.written.insert(&entry.path)
            {
                wanted.push(entry);
            }
        }
        let blobs = self.git.read(&wanted)?;
        let files: Vec<_> = wanted.into_iter().zip(blobs).collect();
        // Links go one at a time, so that none appears between another entry's check and its write.
        for (entry, bytes) in files.iter().filter(|(entry, _)| entry.mode == Mode::Link) {
            write_entry(&self.root, entry, bytes)?;
        }
        let plain = files.par_iter().filter(|(entry, _)| entry.mode == Mode::File);
        plain.try_for_each(|(entry, bytes)| write_entry(&self.root, entry, bytes))?;
        Ok(files)
    }
}

pub(super) fn is_side_file(name: &str) -> bool {
    SIDE_FILES.contains(&name)
        || name.starts_with("mandu.config.")
        || name.starts_with("tsconfig")
        || name == "jsconfig.json"
}

fn make_folder(root: &Path, folder: &str) -> io::Result<()> {
    if path::ancestors(folder).any(|above| root.join(above).is_symlink()) {
        return Err(io::Error::other(format!("the base has `{folder}` inside a link")));
    }
    fs::create_dir_all(root.join(folder))
}

fn write_entry(root: &Path, entry: &Entry, bytes: &[u8]) -> io::Result<()> {
    make_folder(root, path::parent(&entry.path))?;
    let file = root.join(&entry.path);
    #[cfg(unix)]
    if entry.mode == Mode::Link {
        return std::os::unix::fs::symlink(&*String::from_utf8_lossy(bytes), file);
    }
    fs::File::create_new(file)?.write_all(bytes)
}
