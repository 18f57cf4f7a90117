//! Works out which files must change, and refuses to touch any that is not ours.

use std::collections::BTreeMap;
use std::io;

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::IgnoredAny;
use skillmap_abi::{decode, path};

use super::emit::{self, HEADER, MODULES_FOLDER, RUNTIME_FILE};
use super::{Error, manifest_path, refusal};
use crate::disk::{self, FileKind};
use crate::{Index, Project, atomic, manifest, text};

const MOVE_IT: &str = "move it, or set another `dir` under [output] in skills.toml";

pub(super) struct Plan {
    /// The manifest, if it changes, is last.
    pub(super) writes: Vec<Write>,
    pub(super) removals: Vec<String>,
    /// Half-written files of a run that was killed.
    pub(super) leftovers: Vec<String>,
    pub(super) old_manifest: Option<String>,
}

pub(super) struct Write {
    pub(super) path: String,
    pub(super) contents: Vec<u8>,
    pub(super) existed: bool,
}

impl Plan {
    pub(super) fn new(
        project: &Project,
        index: &Index,
        timestamp: Option<&str>,
    ) -> Result<Self, Error> {
        let config = &project.config;
        check_folder(project)?;
        let mut present = BTreeMap::new();
        list_files(project, &config.output_dir, &mut present)?;
        let folder = Folder { project, present };

        let runtime_path = path::child(&config.output_dir, RUNTIME_FILE);
        let runtime = emit::runtime(index, &config.output_dir);
        let has_runtime = runtime.is_some();
        let modules = index.skills.par_iter().filter_map(|skill| {
            Some((skill.module_path.as_deref()?, emit::module(skill, config)?))
        });
        let writes = modules
            .chain(runtime.map(|text| (runtime_path.as_str(), text)))
            .map(|(file, text)| folder.write_for(file, text));
        let mut writes: Vec<_> = writes
            .filter_map(Result::transpose)
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<_, _>>()?;

        let manifest_path = manifest_path(project);
        let old_manifest = folder.read(&manifest_path)?;
        let mut contents = Vec::with_capacity(old_manifest.as_ref().map_or(0, String::len));
        manifest::write(&mut contents, index, timestamp.unwrap_or(manifest::EPOCH))
            .expect("memory takes any write");
        let is_current = |old: &String| match timestamp {
            Some(_) => old.as_bytes() == contents,
            None => without_timestamp(old.as_bytes()) == without_timestamp(&contents),
        };
        if !old_manifest.as_ref().is_some_and(is_current) {
            old_manifest.as_ref().map_or(Ok(()), |old| check_is_manifest(&manifest_path, old))?;
            writes.push(Write {
                path: manifest_path.clone(),
                contents,
                existed: old_manifest.is_some(),
            });
        }

        let wanted: rustc_hash::FxHashSet<_> = index
            .skills
            .iter()
            .filter_map(|skill| skill.module_path.as_deref())
            .chain(index.kept.iter().map(|entry| entry.path()))
            .chain(has_runtime.then_some(runtime_path.as_str()))
            .collect();
        let (mut removals, mut leftovers) = (Vec::new(), Vec::new());
        for (file, _) in folder
            .present
            .iter()
            .filter(|&(file, &kind)| kind == FileKind::File && !wanted.contains(file.as_str()))
        {
            let could_be_ours = file.ends_with(".ts")
                && (*file == runtime_path || path::parent(file) != config.output_dir);
            if atomic::is_temporary(path::file_name(file)) {
                leftovers.push(file.clone());
            } else if could_be_ours
                && folder.read(file)?.is_some_and(|text| text.starts_with(HEADER))
            {
                removals.push(file.clone());
            }
        }
        Ok(Self { writes, removals, leftovers, old_manifest })
    }
}

/// The output folder as it is now.
struct Folder<'a> {
    project: &'a Project,
    /// Everything but folders.
    present: BTreeMap<String, FileKind>,
}

impl Folder<'_> {
    /// A file's text with LF line ends.
    fn read(&self, file: &str) -> Result<Option<String>, Error> {
        let blocked = path::ancestors(file).find(|step| {
            self.present.get(*step).is_some_and(|&kind| *step != file || kind != FileKind::File)
        });
        if let Some(step) = blocked {
            return Err(refusal(
                step,
                "a link or a file of another kind stands in the output's way",
                MOVE_IT,
            ));
        }
        // The file system is asked even so, since it may not tell letter cases apart.
        match std::fs::read(disk::under(&self.project.root, file)) {
            Ok(bytes) => Ok(Some(
                text::with_lf(&decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes)))
                    .into_owned(),
            )),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => {
                Err(refusal(file, format!("cannot read the old output: {error}"), MOVE_IT))
            }
        }
    }

    fn write_for(&self, file: &str, text: String) -> Result<Option<Write>, Error> {
        match self.read(file)? {
            Some(old) if old == text => Ok(None),
            // A power cut can leave an empty file, and a merge can put its markers first.
            Some(old) if !old.is_empty() && !old.lines().take(2).any(|line| line == HEADER) => {
                Err(refusal(
                    file,
                    "a generated file belongs here, but this one lacks the generated header",
                    MOVE_IT,
                ))
            }
            old => Ok(Some(Write {
                path: file.to_owned(),
                contents: text.into(),
                existed: old.is_some(),
            })),
        }
    }
}

fn list_files(
    project: &Project,
    folder: &str,
    files: &mut BTreeMap<String, FileKind>,
) -> Result<(), Error> {
    let mut folders = Vec::new();
    let listed =
        disk::list(&disk::under(&project.root, folder), |name, kind| match (name.to_str(), kind) {
            (Some(name), FileKind::Folder)
                if name != MODULES_FOLDER && folder == project.config.output_dir => {}
            (Some(name), FileKind::Folder) => folders.push(path::child(folder, name)),
            (Some(name), kind) => drop(files.insert(path::child(folder, name), kind)),
            (None, _) => {}
        });
    match listed {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(refusal(folder, format!("cannot list the output: {error}"), MOVE_IT))
        }
        _ => folders.iter().try_for_each(|folder| list_files(project, folder, files)),
    }
}

/// Refuses an output folder that lies outside the root, or outside a sparse checkout.
pub(super) fn check_folder(project: &Project) -> Result<(), Error> {
    let folder = &project.config.output_dir;
    if !project.root.is_dir() {
        return Err(refusal("", "the root no longer exists", "put it back"));
    }
    if super::absent::lacks_manifest(project) {
        let message = "the manifest is outside this checkout, so its other skills would be lost";
        return Err(refusal(folder, message, &format!("run `git sparse-checkout add {folder}`")));
    }
    for step in path::ancestors(folder) {
        let absolute = disk::under(&project.root, step);
        if absolute.is_symlink()
            && !dunce::canonicalize(absolute).is_ok_and(|real| real.starts_with(&project.root))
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

/// The lines before and after `generatedAt`.
fn without_timestamp(manifest: &[u8]) -> Vec<&[u8]> {
    let parts = manifest.splitn(4, |&byte| byte == b'\n').enumerate();
    parts
        .filter(|(line, part)| *line != 2 || !part.starts_with(b"  \"generatedAt\": \""))
        .map(|(_, part)| part)
        .collect()
}

/// Text that is not JSON at all, as after a merge conflict, is ours to mend.
fn check_is_manifest(file: &str, text: &str) -> Result<(), Error> {
    #[derive(Deserialize)]
    struct Outline {
        version: u64,
        skills: Option<Vec<IgnoredAny>>,
    }
    match serde_json::from_str(text) {
        Ok(Outline { version, .. }) if version > manifest::VERSION => {
            let message = format!(
                "this manifest has version {version}, and this skillmap writes version {}",
                manifest::VERSION
            );
            Err(refusal(file, message, "upgrade skillmap"))
        }
        Ok(Outline { skills: Some(_), .. }) => Ok(()),
        _ if serde_json::from_str::<IgnoredAny>(text).is_err() => Ok(()),
        _ => Err(refusal(file, "this file is some other JSON, not a skills manifest", MOVE_IT)),
    }
}
