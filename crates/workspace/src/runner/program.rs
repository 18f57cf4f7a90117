//! Chooses the program that runs a skill, and where it starts.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use skillmap_core::Project;
use skillmap_core::model::Skill;

use super::RunError;
use super::environment::Environment;

/// All that is fixed when a worker starts. Skills with equal setups can share one.
#[derive(Clone, PartialEq)]
pub(super) struct Setup {
    pub(super) folder: PathBuf,
    /// A skill from outside the project must run none of the project's code. That rules out its
    /// `[run]`, its `node_modules/.bin`, and its folder, where Bun obeys a `bunfig.toml`.
    pub(super) is_projects: bool,
    /// Node strips types, but does not compile JSX.
    has_jsx: bool,
    pub(super) environment: Environment,
}

impl Setup {
    pub(super) fn of(project: &Project, skill: &Skill) -> Result<Self, RunError> {
        let is_projects = dunce::canonicalize(skill.base_dir())
            .is_ok_and(|folder| folder.starts_with(&project.root));
        let folder = if !is_projects {
            skill.base_dir()
        } else if skill.is_in_project_view() {
            project.root.join(skill.scope())
        } else {
            project.root.clone()
        };
        let mut folders = vec![if is_projects { &*project.root } else { &*folder }, &folder];
        folders.dedup();
        let environment = Environment::load(&folders)?;
        Ok(Self { folder, is_projects, has_jsx: skill.path().ends_with('x'), environment })
    }

    pub(super) fn is_same_place(&self, other: &Self) -> bool {
        self.folder == other.folder && self.has_jsx == other.has_jsx
    }

    /// The files by which runners decide what an import means.
    pub(super) fn config_files(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        let folders = self.folder.ancestors().filter(move |folder| folder.starts_with(root));
        folders.flat_map(|folder| {
            ["package.json", "tsconfig.json", "bunfig.toml"].map(|name| folder.join(name))
        })
    }

    /// The runner with its arguments, from the nearest `node_modules/.bin` and then the PATH.
    pub(super) fn command(&self, project: &Project) -> Result<Command, RunError> {
        let mut path: Vec<PathBuf> =
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        if !self.is_projects {
            // `npx` and package scripts put the project's own programs on the PATH.
            let clone = clone_around(&project.root, &self.folder);
            let is_bin_above = |entry: &Path| {
                clone.ancestors().any(|above| entry == above.join("node_modules/.bin"))
            };
            path.retain(|entry| {
                entry.is_absolute() && !lies_in(entry, clone) && !is_bin_above(entry)
            });
        }
        let bins = self.folder.ancestors().map(|above| above.join("node_modules/.bin"));
        let search_path: Option<OsString> =
            std::env::join_paths(bins.chain(path.iter().cloned())).ok();
        let find = |name: &str, arguments: &[String]| {
            let mut command =
                Command::new(which::which_in(name, search_path.as_ref(), &project.root).ok()?);
            command.args(arguments);
            Some(command)
        };

        let mut command = match project.config.run.command.as_ref().filter(|_| self.is_projects) {
            Some(words) => find(&words[0], &words[1..]).ok_or_else(|| RunError::NoRunner(format!(
                "`{}` is not in node_modules/.bin or on the PATH; install it, or correct `[run] command` in skills.toml",
                words[0]
            )))?,
            // Bun would otherwise download what it misses.
            None => find("bun", &["--no-install".into()])
                .or_else(|| find("node", &[]).filter(|node| !self.has_jsx && is_supported_node(node)))
                .or_else(|| find("tsx", &[]))
                .ok_or_else(|| self.no_runner())?,
        };
        command.current_dir(&self.folder).envs(&self.environment.0);
        if !self.is_projects {
            command.env("PATH", std::env::join_paths(path).unwrap_or_default());
        }
        Ok(command)
    }

    fn no_runner(&self) -> RunError {
        let node = if self.has_jsx { "" } else { "Node 26, " };
        let how = if self.is_projects {
            "as with `npm install --save-dev bun`, or set `[run] command` in skills.toml"
        } else {
            "outside the project, since the skill lies outside it too"
        };
        RunError::NoRunner(format!(
            "nothing here can run this file; install Bun, {node}or tsx, {how}"
        ))
    }
}

fn is_supported_node(node: &Command) -> bool {
    let asked = Command::new(node.get_program()).arg("--version").stdin(Stdio::null()).output();
    let version = asked.map(|output| String::from_utf8_lossy(&output.stdout).into_owned());
    let major = version
        .ok()
        .and_then(|version| version.trim_start_matches('v').split('.').next()?.parse::<u32>().ok());
    major.is_some_and(|major| major >= 26)
}

/// The outermost repository that holds `root` and not the skill, or else `root` itself.
fn clone_around<'a>(root: &'a Path, skill_folder: &Path) -> &'a Path {
    let above = root.ancestors().take_while(|folder| !skill_folder.starts_with(folder));
    above.filter(|folder| folder.join(".git").exists()).last().unwrap_or(root)
}

fn lies_in(folder: &Path, root: &Path) -> bool {
    folder.starts_with(root) || dunce::canonicalize(folder).is_ok_and(|real| real.starts_with(root))
}
