//! Chooses the program that runs a skill, and where it starts.

use std::path::{Path, PathBuf};
use std::process::Command;

use skillmap_core::Project;
use skillmap_core::model::Skill;

use super::RunError;
use crate::Result;

/// Bun would otherwise download what it misses.
const DEFAULT_COMMAND: [&str; 2] = ["bun", "--no-install"];

/// A skill from outside the project must run none of the project's code. That rules out its
/// `[run] command`, its `node_modules/.bin`, and its folder, where Bun obeys a `bunfig.toml`.
pub(super) fn belongs_to_project(project: &Project, skill: &Skill) -> bool {
    dunce::canonicalize(skill.base_dir()).is_ok_and(|folder| folder.starts_with(&project.root))
}

/// The runner with its arguments, from the nearest `node_modules/.bin` and then the PATH.
pub(super) fn command(project: &Project, skill: &Skill) -> Result<Command, RunError> {
    let is_projects = belongs_to_project(project, skill);
    let configured = project.config.run.command.as_ref().filter(|_| is_projects);
    let words = configured.cloned().unwrap_or_else(|| DEFAULT_COMMAND.map(Into::into).into());
    let folder = if !is_projects {
        skill.base_dir()
    } else if skill.is_in_project_view() {
        project.root.join(skill.scope())
    } else {
        project.root.clone()
    };

    let mut path: Vec<PathBuf> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    if !is_projects {
        // `npx` and package scripts put the project's own programs on the PATH.
        let clone = clone_around(&project.root, &folder);
        let is_bin_above =
            |entry: &Path| clone.ancestors().any(|above| entry == above.join("node_modules/.bin"));
        path.retain(|entry| entry.is_absolute() && !lies_in(entry, clone) && !is_bin_above(entry));
    }
    let bins = folder.ancestors().map(|above| above.join("node_modules/.bin"));
    let search_path = std::env::join_paths(bins.chain(path.iter().cloned())).ok();
    let Ok(program) = which::which_in(&words[0], search_path, &project.root) else {
        let help = match (configured, is_projects) {
            (Some(_), _) => "install it, or correct `[run] command` in skills.toml",
            (None, true) => {
                "install Bun (`npm install --save-dev bun`), or set `[run] command` in skills.toml"
            }
            (None, false) => {
                "a skill from outside the project needs a Bun from outside it too (`npm install --global bun`)"
            }
        };
        return Err(RunError::NoRunner { program: words[0].clone(), help });
    };
    let mut command = Command::new(program);
    command.args(&words[1..]).current_dir(folder);
    if !is_projects {
        command.env("PATH", std::env::join_paths(path).unwrap_or_default());
    }
    Ok(command)
}

/// The outermost repository that holds `root` and not the skill, or else `root` itself.
fn clone_around<'a>(root: &'a Path, skill_folder: &Path) -> &'a Path {
    let above = root.ancestors().take_while(|folder| !skill_folder.starts_with(folder));
    above.filter(|folder| folder.join(".git").exists()).last().unwrap_or(root)
}

fn lies_in(folder: &Path, root: &Path) -> bool {
    folder.starts_with(root) || dunce::canonicalize(folder).is_ok_and(|real| real.starts_with(root))
}
