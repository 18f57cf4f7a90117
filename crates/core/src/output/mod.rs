//! Compares the output folder with what a scan gives, and brings it up to date.
//!
//! [`plan`] works out which files differ. A write carries that plan out, and [`stale`] puts it
//! into words.

mod absent;
mod existing;
mod ignored;
mod plan;
mod stale;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillmap_abi::path;

use self::plan::Plan;
use crate::fs::disk::FileKind;
use crate::fs::{atomic, disk};
use crate::model::{CompleteView, Diagnostic, RelPath, paths, rules};
use crate::render::manifest;

/// Why the output cannot be written safely.
pub type Error = Box<Diagnostic>;

/// The folder that holds the manifest, the runtime and the modules of generated skills.
#[derive(Clone, Copy)]
pub struct OutputFolder<'a> {
    pub(crate) root: &'a Path,
    pub(crate) dir: &'a RelPath,
}

/// What a write changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The number of files made or replaced.
    pub written: usize,
    /// The number of files deleted.
    pub removed: usize,
}

impl OutputFolder<'_> {
    /// The manifest's path, relative to the root.
    pub fn manifest_path(&self) -> RelPath {
        self.dir.child(manifest::FILE_NAME)
    }

    /// Whether a manifest has been written.
    pub fn has_manifest(&self) -> bool {
        self.absolute(&self.manifest_path()).exists()
    }

    fn absolute(&self, path: &str) -> PathBuf {
        paths::under(self.root, path)
    }

    /// The folder itself, whether or not it exists, and each folder below it.
    pub fn folders(&self) -> Vec<PathBuf> {
        let mut folders = vec![self.absolute(self.dir)];
        let mut next = 0;
        while let Some(folder) = folders.get(next).cloned() {
            // What cannot be listed is reported when the output is written.
            let _ = disk::list(&folder, |name, kind| {
                if kind == FileKind::Folder {
                    folders.push(folder.join(name));
                }
            });
            next += 1;
        }
        folders
    }

    /// One `SKILL_E002` for each way in which the output differs from `view`.
    pub fn stale(&self, view: CompleteView<'_>) -> Result<Vec<Diagnostic>, Error> {
        self.check_is_writable()?;
        Ok(stale::explain(&self.manifest_path(), view, &Plan::new(*self, view, None)?))
    }

    /// Makes the output match `view`, touching only the files that differ.
    pub fn write(&self, view: CompleteView<'_>, timestamp: Option<&str>) -> Result<Changes, Error> {
        self.check_is_writable()?;
        fs::create_dir_all(self.absolute(self.dir)).map_err(failed(self.dir))?;
        let _lock = atomic::lock(&self.absolute(self.dir));
        let plan = Plan::new(*self, view, timestamp)?;

        // Every file is first written under a temporary name, so a full disk or a read-only folder
        // changes nothing.
        let mut folders: Vec<_> = plan.writes.iter().map(|file| path::parent(&file.path)).collect();
        folders.dedup();
        for folder in folders {
            fs::create_dir_all(self.absolute(folder)).map_err(failed(folder))?;
        }
        let staged = plan.writes.par_iter().map(|file| {
            atomic::stage(&self.absolute(&file.path), &file.contents).map_err(failed(&file.path))
        });
        let staged: Vec<_> = staged.collect::<Result<_, _>>()?;

        // Deleting comes before renaming, since a new name may differ from an old one only in case.
        for file in plan.removals.iter().chain(&plan.leftovers) {
            fs::remove_file(self.absolute(file)).map_err(failed(file))?;
        }
        for (file, temporary) in plan.writes.iter().zip(staged) {
            let renamed = temporary.persist(self.absolute(&file.path));
            renamed.map_err(|error| failed(&file.path)(error.error))?;
        }
        for file in &plan.removals {
            self.remove_empty_folders_above(file);
        }
        Ok(Changes { written: plan.writes.len(), removed: plan.removals.len() })
    }

    fn remove_empty_folders_above(&self, file: &str) {
        for folder in path::ancestors(path::parent(file)) {
            if folder == self.dir.as_str() || fs::remove_dir(self.absolute(folder)).is_err() {
                return;
            }
        }
    }

    /// Refuses an output folder that lies outside the root, or outside a sparse checkout.
    fn check_is_writable(&self) -> Result<(), Error> {
        if !self.root.is_dir() {
            return Err(refusal("", "the root no longer exists", "put it back"));
        }
        if self.lacks_manifest() {
            let message =
                "the manifest is outside this checkout, so its other skills would be lost";
            let help = format!("run `git sparse-checkout add {}`", self.dir);
            return Err(refusal(self.dir, message, &help));
        }
        for step in path::ancestors(self.dir) {
            let absolute = self.absolute(step);
            if absolute.is_symlink()
                && !dunce::canonicalize(absolute).is_ok_and(|real| real.starts_with(self.root))
            {
                return Err(refusal(
                    step,
                    "the output folder is behind a link that leaves the root",
                    MOVE_IT,
                ));
            }
        }
        Ok(())
    }
}

const MOVE_IT: &str = "move it, or set another `dir` under [output] in skills.toml";

fn failed(file: &str) -> impl Fn(io::Error) -> Error {
    move |error| {
        refusal(
            file,
            format!("cannot write here: {error}"),
            "check the permissions and the free space",
        )
    }
}

fn refusal(file: &str, message: impl Into<String>, help: &str) -> Error {
    Diagnostic::new(&rules::UNSAFE_WRITE, file, message).help(help).into()
}
