//! Calls a skill in a JavaScript runtime. The generated `runtime.ts` validates and dispatches.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use percent_encoding::utf8_percent_encode;
use serde_json::{Value, json};
use skillmap_core::output::{self, RUNTIME_FILE};
use skillmap_core::{Diagnostic, Index, Project, Skill};

use crate::failure::{Exit, Failure};
use crate::report::ci::NOT_IN_PATH;

pub(crate) struct Call<'a> {
    pub(crate) skill: &'a Skill,
    pub(crate) input: Value,
    pub(crate) base_url: Option<&'a str>,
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
    let Call { skill, input, base_url } = call;
    if !skill.kind.is_callable() {
        let message = format!(
            "`{0}` is instructions for an agent; read them with `skillmap invoke {0}`",
            skill.id()
        );
        return Err(Error::new("not_callable", message));
    }
    let scratch = tempfile::Builder::new().prefix("skillmap-").tempdir()?;
    let (runtime, folder) = if skill.is_in_project_view() {
        refuse_if_stale(project, &project_view())?;
        (
            project.root.join(&project.config.output_dir).join(RUNTIME_FILE),
            project.root.join(skill.scope()),
        )
    } else {
        // The project's runtime knows only the project's skills.
        let runtime = scratch.path().join("runtime.mts");
        let modules = [(skill.id(), skill.file_path().to_string_lossy().into_owned())];
        fs::write(&runtime, output::runtime_for(&modules))?;
        (runtime, project.root.clone())
    };
    let mut ctx = json!({ "root": project.root });
    if let Some(base_url) = base_url.or(project.config.run.base_url.as_deref()) {
        ctx["baseUrl"] = base_url.into();
    }
    let request = json!({ "runtime": file_url(&runtime), "entry": skill.entry(), "input": input, "ctx": ctx });
    fs::write(scratch.path().join("call.json"), request.to_string())?;
    let launcher = scratch.path().join("launcher.mts");
    fs::write(&launcher, include_str!("templates/launcher.mts"))?;

    let status = runner(project, &folder)?
        .arg(launcher)
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(io::stderr())
        .status()?;
    let outcome = fs::read(scratch.path().join("outcome.json"))
        .ok()
        .and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    let mut outcome = outcome.ok_or_else(|| {
        Error::new("run_failed", format!("the runner ended without a result ({status})"))
    })?;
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

/// Bun or `[run] command`, from the nearest `node_modules/.bin` and then the PATH.
fn runner(project: &Project, folder: &Path) -> Result<Command, Error> {
    let default = ["bun".to_owned(), "--no-install".to_owned()];
    let words = project.config.run.command.as_deref().unwrap_or(&default);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders: Vec<PathBuf> = folder
        .ancestors()
        .map(|above| above.join("node_modules/.bin"))
        .chain(std::env::split_paths(&path))
        .collect();
    let program = which::which_in(&words[0], std::env::join_paths(folders).ok(), &project.root).map_err(|_| {
        let mend = match project.config.run.command {
            Some(_) => "install it, or correct `[run] command` in skills.toml",
            None => "install Bun (`npm install --save-dev bun`), or set `[run] command` in skills.toml",
        };
        Error::new("no_runner", format!("`{}` is not in node_modules/.bin or on the PATH; {mend}", words[0]))
    })?;
    let mut command = Command::new(program);
    command.args(&words[1..]);
    Ok(command)
}

fn file_url(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = utf8_percent_encode(path.trim_start_matches('/'), NOT_IN_PATH).to_string();
    format!("file:///{}", encoded.replace("%3A", ":"))
}
