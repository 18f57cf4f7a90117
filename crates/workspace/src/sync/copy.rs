//! Makes, in memory, the files of an entry that is no link.

use std::path::Path;

use skillmap_core::discover::Resources;
use skillmap_core::fs::synced::{COPY_RECORD, CopyRecord};
use skillmap_core::model::{Diagnostic, limits};

use super::relink::Relinker;
use super::target::Target;
use super::wanted::{Form, Wanted};
use super::{blocked, edits, header, stub};
use crate::clients::SKILL_FILE;
use crate::{OpenSkill, Workspace};

pub(super) struct Copy {
    pub(super) record: CopyRecord,
    pub(super) files: Vec<File>,
}

pub(super) struct File {
    /// Relative to the entry.
    pub(super) path: String,
    pub(super) bytes: Vec<u8>,
}

pub(super) fn make(
    workspace: &Workspace,
    target: &Target,
    wanted: &Wanted<'_>,
) -> Result<Copy, Box<Diagnostic>> {
    let (skill, entry) = (wanted.skill, target.path_of(&wanted.name));
    let files = match wanted.form {
        Form::Stub => stub::files(skill, &wanted.name),
        _ => copied_files(workspace, &target.folder.join(&wanted.name), wanted).map_err(
            |reason| {
                let message = format!("cannot copy {}: {reason}", skill.from());
                blocked(&entry, message, "fix that, or add the skill to `exclude` under [sync]")
            },
        )?,
    };
    let paths = files.iter().map(|file| file.path.clone());
    let has_run_bit =
        |path: &String| path != SKILL_FILE && is_executable(&skill.base_dir().join(path));
    let record = CopyRecord {
        version: 1,
        entry,
        id: skill.id().to_string(),
        source: skill.from().into_owned(),
        files: files.iter().map(|file| (file.path.clone(), edits::digest(&file.bytes))).collect(),
        executable: paths.filter(has_run_bit).collect(),
    };
    Ok(Copy { record, files })
}

/// The skill's own file with a clean header, and whatever agents would be served beside it.
fn copied_files(
    workspace: &Workspace,
    entry: &Path,
    wanted: &Wanted<'_>,
) -> Result<Vec<File>, String> {
    let OpenSkill { skill, resources, .. } =
        OpenSkill::read(&workspace.project, wanted.skill).map_err(|error| error.to_string())?;
    let resources = resources.map(|all| all.withholding(wanted.nested.iter().map(AsRef::as_ref)));
    let mut files =
        resources.as_ref().map_or(Ok(Vec::new()), |all| read_all(all, workspace, wanted))?;

    let source = dunce::canonicalize(skill.base_dir()).map_err(|error| error.to_string())?;
    let copied = files.iter().map(|file| file.path.clone()).chain([SKILL_FILE.into()]).collect();
    let relinker = Relinker { source: &source, real_source: &wanted.folder, entry, copied };
    for file in files.iter_mut().filter(|file| file.path.ends_with(".md")) {
        if let Ok(text) = str::from_utf8(&file.bytes) {
            file.bytes = relinker.relink(&file.path, text).into();
        }
    }
    let header = header::write(&skill, &wanted.name, skill.repaired_frontmatter());
    let text = header + &relinker.relink(SKILL_FILE, skill.content());
    files.push(File { path: SKILL_FILE.into(), bytes: text.into() });
    Ok(files)
}

fn read_all(
    resources: &Resources,
    workspace: &Workspace,
    wanted: &Wanted<'_>,
) -> Result<Vec<File>, String> {
    let (paths, has_more) = resources.files(limits::RESOURCES);
    if has_more {
        return Err(format!("it has more than {} files", limits::RESOURCES));
    }
    // A skill may hold a target, and a copy must never take in the last one.
    let targets: Vec<_> = workspace
        .project
        .config
        .sync
        .targets
        .iter()
        .map(|target| workspace.root().join(target.as_str()))
        .collect();
    let is_in_target = |path: &str| {
        let holds = |target: &&_| wanted.folder.join(path).starts_with(target);
        targets.iter().filter(holds).any(|target| target.starts_with(&wanted.folder))
    };
    let mut files = Vec::new();
    for path in paths
        .into_iter()
        .filter(|path| path != COPY_RECORD && path != SKILL_FILE && !is_in_target(path))
    {
        let bytes = resources.read(&path).map_err(|reason| format!("{path}: {reason}"))?;
        files.push(File { path, bytes });
    }
    Ok(files)
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|found| found.permissions().mode() & 0o100 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    false
}
