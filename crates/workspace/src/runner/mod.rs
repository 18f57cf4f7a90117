//! Calls a skill in a JavaScript runtime. The generated `runtime.ts` validates and dispatches.

#[cfg(target_os = "linux")]
mod descendants;
mod error;
mod program;
mod worker;

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;
use serde_json::{Value, json};
use skillmap_core::Request;
use skillmap_core::model::Skill;
use skillmap_core::render::typescript::{self, RUNTIME_FILE};

pub use self::error::{RunError, SkillFailure};
pub use self::worker::{Cancellation, SkillLog};
use self::worker::{Ending, Worker};
use crate::{Result, Workspace, uri};

/// How to call a skill.
#[derive(Clone, Default)]
pub struct Call {
    /// What the skill's input schema asks for.
    pub input: Value,
    /// Where an `http` skill sends its request, in place of `[run] base_url`.
    pub base_url: Option<String>,
    /// Ends the skill and the processes that it started.
    pub cancellation: Cancellation,
    /// Where the skill's own output goes.
    pub log: SkillLog,
}

/// The launcher's answer to one request.
#[derive(Deserialize)]
struct Reply {
    #[serde(default)]
    result: Value,
    error: Option<Box<SkillFailure>>,
}

impl Workspace {
    /// Calls a skill, and gives its result. This runs the skill's code.
    pub fn run(&self, skill: &Skill, call: &Call) -> Result<Value, RunError> {
        if !skill.kind.is_callable() {
            return Err(RunError::NotCallable(skill.id().clone()));
        }
        let project = &*self.project;
        let scratch = tempfile::Builder::new().prefix("skillmap-").tempdir()?;
        let runtime = self.runtime_for(skill, scratch.path())?;
        let mut ctx = json!({ "root": project.root });
        let configured_url = project.config.run.base_url.as_ref();
        let configured_url = configured_url.filter(|_| program::belongs_to_project(project, skill));
        if let Some(base_url) = call.base_url.as_ref().or(configured_url) {
            ctx["baseUrl"] = base_url.as_str().into();
        }
        let request = json!({ "runtime": file_url(&runtime), "entry": skill.entry(), "input": call.input, "ctx": ctx });

        let launcher = scratch.path().join("launcher.mts");
        fs::write(&launcher, include_str!("launcher.mts"))?;
        let mut command = program::command(project, skill)?;
        command.arg(launcher);
        match Worker::start(command, call.log)?.call_once(request, &call.cancellation)? {
            Ending::Reply(reply) => {
                let Reply { result, error } =
                    serde_json::from_slice(&reply).map_err(io::Error::from)?;
                error.map_or(Ok(result), |failure| Err(RunError::Threw(failure)))
            }
            Ending::Cancelled => Err(RunError::Cancelled(skill.id().clone())),
            Ending::Exited(status) => Err(RunError::NoResult(status)),
        }
    }

    /// The project's own runtime if it is current, and one in `scratch` for any other skill.
    fn runtime_for(&self, skill: &Skill, scratch: &Path) -> Result<PathBuf, RunError> {
        let own_runtime = || {
            let runtime = scratch.join("runtime.mts");
            let modules = [(skill.id().as_str(), skill.file_path().to_string_lossy().into_owned())];
            fs::write(&runtime, typescript::runtime_for(&modules))?;
            Ok(runtime)
        };
        // A project that only syncs has no output, and its stubs must still run.
        let needs_no_output = !skill.kind.is_generated() && !self.project.output().has_manifest();
        if !skill.is_in_project_view() || needs_no_output {
            return own_runtime();
        }
        let index = self.project.scan(&Request::default());
        let blocker = match index.complete_view() {
            Ok(view) => {
                self.project.output().stale(view).map_err(RunError::Blocked)?.into_iter().next()
            }
            Err(_) => index
                .diagnostics()
                .iter()
                .find(|one| one.is_incomplete() || one.is_duplicate_id())
                .cloned(),
        };
        match blocker {
            Some(blocker) => Err(RunError::Blocked(blocker.into())),
            None => {
                Ok(self.root().join(self.project.config.output_dir.as_str()).join(RUNTIME_FILE))
            }
        }
    }
}

fn file_url(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", uri::encode_path(path.trim_start_matches('/')).replace("%3A", ":"))
}
