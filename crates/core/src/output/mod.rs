//! Compares the output folder with what a scan gives, and brings it up to date.

mod absent;
mod emit;
mod plan;
mod stale;

use std::fs;
use std::path::PathBuf;

use rayon::prelude::*;
use skillmap_abi::path;

pub(crate) use self::absent::keep_absent_skills;
pub(crate) use self::emit::{MODULES_FOLDER, module, module_path};
pub use self::emit::{RUNTIME_FILE, runtime_for};
use self::plan::Plan;
use crate::fs::ignores::{GITIGNORE, IgnoreFile, Ignores, Sources};
use crate::{Diagnostic, Index, Project, atomic, disk, manifest, rules};

/// Why the output cannot be written safely.
pub type Error = Box<Diagnostic>;

/// What a write changed.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The number of files made or replaced.
    pub written: usize,
    /// The number of files deleted.
    pub removed: usize,
}

/// The manifest's path, relative to the root.
pub fn manifest_path(project: &Project) -> String {
    path::child(&project.config.output_dir, manifest::FILE_NAME)
}

/// The output folder, whether or not it exists, and each folder below it.
pub fn folders(project: &Project) -> Vec<PathBuf> {
    let mut folders = vec![project.root.join(&project.config.output_dir)];
    let mut next = 0;
    while let Some(folder) = folders.get(next).cloned() {
        // What cannot be listed is reported when the output is written.
        let _ = disk::list(&folder, |name, kind| {
            if kind == disk::FileKind::Folder {
                folders.push(folder.join(name));
            }
        });
        next += 1;
    }
    folders
}

/// One `SKILL_E002` for each way in which the output differs from `index`.
pub fn stale(project: &Project, index: &Index) -> Result<Vec<Diagnostic>, Error> {
    Ok(stale::explain(project, index, &Plan::new(project, index, None)?))
}

/// Makes the output match `index`, touching only the files that differ.
pub fn write(project: &Project, index: &Index, timestamp: Option<&str>) -> Result<Changes, Error> {
    let output_dir = &project.config.output_dir;
    let on_disk = |file: &str| disk::under(&project.root, file);
    plan::check_folder(project)?;
    fs::create_dir_all(on_disk(output_dir)).map_err(failed(output_dir))?;
    let _lock = atomic::lock(&on_disk(output_dir));
    let plan = Plan::new(project, index, timestamp)?;

    // Everything is staged first, so a full disk or a read-only folder changes nothing.
    for folder in plan
        .writes
        .chunk_by(|a, b| path::parent(&a.path) == path::parent(&b.path))
        .map(|run| path::parent(&run[0].path))
    {
        fs::create_dir_all(on_disk(folder)).map_err(failed(folder))?;
    }
    let staged = plan.writes.par_iter().map(|file| {
        atomic::stage(&on_disk(&file.path), &file.contents).map_err(failed(&file.path))
    });
    let staged: Vec<_> = staged.collect::<Result<_, _>>()?;
    // Deleting comes before renaming, since a new name may differ from an old one only in case.
    for file in plan.removals.iter().chain(&plan.leftovers) {
        fs::remove_file(on_disk(file)).map_err(failed(file))?;
    }
    for (file, temporary) in plan.writes.iter().zip(staged) {
        temporary.persist(on_disk(&file.path)).map_err(|error| failed(&file.path)(error.error))?;
    }
    for file in &plan.removals {
        let folders = path::ancestors(path::parent(file)).take_while(|folder| folder != output_dir);
        let _ = folders.map(on_disk).try_for_each(fs::remove_dir);
    }
    Ok(Changes { written: plan.writes.len(), removed: plan.removals.len() })
}

fn failed(file: &str) -> impl Fn(std::io::Error) -> Error {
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

/// A note, with the lines that mend it, if git would not commit the manifest.
pub fn ignored_by_git(project: &Project) -> Option<Diagnostic> {
    let manifest = manifest_path(project);
    let mut steps: Vec<_> = path::ancestors(&manifest).collect();
    steps.reverse();
    let mut ignores = Ignores::above(&project.root, Sources::default()).ok()?;
    if ignores.disowns_base() {
        ignores = Ignores::default();
    }
    for (position, pair) in steps.windows(2).enumerate() {
        let file = disk::under(&project.root, pair[0]).join(GITIGNORE);
        ignores.add(pair[0], IgnoreFile::read_in_tree(&file).ok()?, None);
        let hit = match ignores.pass(pair[1], pair[1] != manifest) {
            Ok(inside) => {
                ignores = inside.unwrap_or(ignores);
                continue;
            }
            Err(hit) => hit.describe(&project.root),
        };
        let output_dir = &project.config.output_dir;
        // Git does not look inside an ignored folder, so each one on the way is opened in turn.
        let above = steps[position + 1..].iter().take_while(|step| step.len() < output_dir.len());
        let lines: String = above.map(|folder| format!("!/{folder}/\n/{folder}/*\n")).collect();
        let message =
            format!("git ignores the output, by {hit}, so a `git diff` gate always passes");
        let help = format!(
            "to commit it, add to the root's .gitignore:\n{lines}!/{output_dir}/\n!/{output_dir}/**"
        );
        return Some(Diagnostic::new(&rules::IGNORED_OUTPUT, output_dir, message).help(help));
    }
    None
}
