//! Calls a skill in a JavaScript runtime. The generated `runtime.ts` validates and dispatches.

#[cfg(target_os = "linux")]
mod descendants;
mod program;
mod worker;

use std::path::Path;
use std::{fs, io};

use percent_encoding::utf8_percent_encode;
use serde_json::{Value, json};
use skillmap_core::output::{self, RUNTIME_FILE};
use skillmap_core::{Diagnostic, Index, Project, Skill};

pub(crate) use self::worker::Cancellation;
use self::worker::{Ending, Worker};
use crate::failure::{Exit, Failure};
use crate::report::ci::NOT_IN_PATH;

pub(crate) struct Call<'a> {
    pub(crate) skill: &'a Skill,
    pub(crate) input: Value,
    pub(crate) base_url: Option<&'a str>,
    pub(crate) cancellation: &'a Cancellation,
}

/// Why a call gave no result.
pub(crate) struct Error {
    exit: Exit,
    /// `message`, and any of `code`, `field`, `status` and `body`.
    pub(crate) details: Value,
}

impl Error {
    fn new(code: &str, message: String) -> Self {
        Self {
            exit: Exit::Findings,
            details: json!({ "message": format!("{code}: {message}"), "code": code }),
        }
    }

    fn from_diagnostic(diagnostic: &Diagnostic) -> Self {
        let exit = if diagnostic.is_incomplete() { Exit::Incomplete } else { Exit::Findings };
        Self { exit, ..Self::new(diagnostic.rule.code.as_str(), diagnostic.to_string()) }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new("run_failed", error.to_string())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Message(error.exit, error.details["message"].as_str().unwrap_or_default().to_owned())
    }
}

/// `project_view` is asked for only if the skill needs the generated output.
pub(crate) fn run<I: std::ops::Deref<Target = Index>>(
    project: &Project,
    call: &Call<'_>,
    project_view: impl FnOnce() -> I,
) -> Result<Value, Error> {
    let Call { skill, input, base_url, cancellation } = call;
    if !skill.kind.is_callable() {
        let message = format!(
            "`{0}` is instructions for an agent; read them with `skillmap invoke {0}`",
            skill.id()
        );
        return Err(Error::new("not_callable", message));
    }
    let scratch = tempfile::Builder::new().prefix("skillmap-").tempdir()?;
    let runtime = if skill.is_in_project_view() {
        refuse_if_stale(project, &project_view())?;
        project.root.join(&project.config.output_dir).join(RUNTIME_FILE)
    } else {
        // The project's runtime knows only the project's skills.
        let runtime = scratch.path().join("runtime.mts");
        let modules = [(skill.id(), skill.file_path().to_string_lossy().into_owned())];
        fs::write(&runtime, output::runtime_for(&modules))?;
        runtime
    };
    let mut ctx = json!({ "root": project.root });
    let configured_url = project.config.run.base_url.as_deref();
    let configured_url = configured_url.filter(|_| program::belongs_to_project(project, skill));
    if let Some(base_url) = base_url.or(configured_url) {
        ctx["baseUrl"] = base_url.into();
    }
    let request = json!({ "runtime": file_url(&runtime), "entry": skill.entry(), "input": input, "ctx": ctx });
    let launcher = scratch.path().join("launcher.mts");
    fs::write(&launcher, include_str!("launcher.mts"))?;

    let mut command = program::command(project, skill)?;
    command.arg(launcher);
    let mut outcome: Value = match Worker::start(command)?.call_once(request, cancellation)? {
        Ending::Reply(reply) => serde_json::from_slice(&reply).map_err(io::Error::from)?,
        Ending::Cancelled => {
            let error = Error::new("cancelled", format!("`{}` was stopped", skill.id()));
            return Err(Error { exit: Exit::Interrupted, ..error });
        }
        Ending::Exited(status) => {
            let message = format!("the runner ended without a result ({status})");
            return Err(Error::new("run_failed", message));
        }
    };
    match outcome["error"].take() {
        Value::Null => Ok(outcome["result"].take()),
        details => Err(Error { exit: Exit::Findings, details }),
    }
}

fn refuse_if_stale(project: &Project, index: &Index) -> Result<(), Error> {
    let blocker = index.diagnostics.iter().find(|one| one.is_incomplete() || one.is_duplicate_id());
    blocker.map_or(Ok(()), |blocker| Err(Error::from_diagnostic(blocker)))?;
    let stale = output::stale(project, index).map_err(|fault| Error::from_diagnostic(&fault))?;
    stale.first().map_or(Ok(()), |first| Err(Error::from_diagnostic(first)))
}

fn file_url(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = utf8_percent_encode(path.trim_start_matches('/'), NOT_IN_PATH).to_string();
    format!("file:///{}", encoded.replace("%3A", ":"))
}
