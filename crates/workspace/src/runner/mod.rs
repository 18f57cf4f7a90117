//! Calls a skill in a JavaScript process, from its source as it is now.

mod cancellation;
#[cfg(target_os = "linux")]
mod descendants;
mod environment;
mod error;
mod pool;
mod program;
mod request;
mod stamps;
mod worker;

use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use serde::Deserialize;
use skillmap_core::config::RunConfig;
use skillmap_core::model::Skill;
use skillmap_core::render::typescript;
use tempfile::TempDir;

pub use self::cancellation::Cancellation;
pub use self::error::{RunError, SkillFailure};
pub(crate) use self::pool::Pool;
use self::pool::WarmWorker;
use self::program::Setup;
use self::request::RequestParts;
use self::stamps::Stamps;
pub(crate) use self::stamps::has_changed_within;
pub use self::worker::SkillLog;
use self::worker::{Ending, Worker};
use crate::Workspace;

const WORKER_PARTS: [&str; 3] =
    [include_str!("js/loaded.ts"), include_str!("js/values.ts"), include_str!("js/worker.ts")];

/// What outranks `[run]` in `skills.toml`. `${NAME}` stands for an environment variable.
#[derive(Clone, Default)]
pub struct CallSettings {
    /// Where an `http` skill sends its request.
    pub base_url: Option<String>,
    /// The names and values of headers for that request.
    pub headers: Vec<(String, String)>,
    /// How long the call may take.
    pub timeout: Option<Duration>,
}

/// How to call a skill.
#[derive(Clone, Default)]
pub struct Call {
    /// JSON, as text so that no number is rounded.
    pub input: String,
    /// What outranks the config.
    pub settings: CallSettings,
    /// Whether a model asks, which a skill for people only refuses.
    pub is_for_model: bool,
    /// Whether to indent the result.
    pub is_pretty: bool,
    /// Ends the skill and the processes that it started.
    pub cancellation: Cancellation,
    /// Where the skill's own output goes.
    pub log: SkillLog,
}

/// What a skill returned.
#[derive(Debug)]
pub struct Returned {
    /// JSON, as text so that no number is rounded.
    pub json: String,
    /// Whether the skill returned bytes, for which the JSON is `{base64, mediaType}`.
    pub is_bytes: bool,
}

/// A worker's answer to one request.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Reply {
    result: String,
    is_bytes: bool,
    error: Option<Box<SkillFailure>>,
    loaded: Vec<PathBuf>,
    is_spent: bool,
}

impl Workspace {
    /// Calls a skill, which runs its code. The worker stays warm while this workspace or a clone of
    /// it lives.
    pub fn run(&self, skill: &Skill, call: &Call) -> Result<Returned, RunError> {
        let (root, setup, no_config) =
            (self.root(), Setup::of(&self.project, skill)?, RunConfig::default());
        let config = if setup.is_projects { &self.project.config.run } else { &no_config };
        let parts = RequestParts { root, config, setup: &setup, skill, call };
        let (request, timeout) = (parts.to_json()?, parts.timeout());

        let cancelled = || RunError::Cancelled(skill.id().clone());
        let slot = self.pool.wait_for_slot(&call.cancellation).ok_or_else(cancelled)?;
        let started = SystemTime::now();
        // A new worker has read its script by the time that it replies.
        let (mut warm, script_folder) = match slot.take(&setup) {
            Some(warm) => (warm, None),
            None => {
                self.start_worker(&setup, call.log).map(|(warm, folder)| (warm, Some(folder)))?
            }
        };
        let reply: Reply = match warm.worker.call(request, timeout, &call.cancellation)? {
            Ending::Reply(reply) => serde_json::from_slice(&reply).map_err(io::Error::from)?,
            Ending::Cancelled => return Err(cancelled()),
            Ending::TimedOut => {
                return Err(RunError::TimedOut(skill.id().clone(), timeout.unwrap_or_default()));
            }
            Ending::Exited(status) => return Err(RunError::NoResult(status)),
        };
        drop(script_folder);
        if !reply.is_spent {
            // Names such as `node:fs` are no files. The script is gone by now, and so never changes.
            for file in reply.loaded.into_iter().filter(|file| file.is_absolute()) {
                warm.loaded.add(file, started);
            }
            slot.keep(warm);
        }
        match reply.error {
            Some(failure) => Err(RunError::Threw(failure)),
            None => Ok(Returned { json: reply.result, is_bytes: reply.is_bytes }),
        }
    }

    fn start_worker(
        &self,
        setup: &Setup,
        log: SkillLog,
    ) -> Result<(WarmWorker, TempDir), RunError> {
        let mut command = setup.command(&self.project)?;
        let folder = tempfile::Builder::new().prefix("skillmap-").tempdir()?;
        let script = folder.path().join("worker.mts");
        fs::write(&script, typescript::runtime_with(&WORKER_PARTS))?;
        command.arg(script);
        let mut loaded = Stamps::default();
        setup.config_files(self.root()).for_each(|file| loaded.add(file, SystemTime::now()));
        Ok((
            WarmWorker { worker: Worker::start(command, log)?, setup: setup.clone(), loaded },
            folder,
        ))
    }

    /// The names, in lower case, of the headers that an `http` skill sends without being given them.
    pub fn preset_headers(&self, skill: &Skill, settings: &CallSettings) -> Vec<String> {
        request::headers_for(skill, &self.project.config.run, settings).into_keys().collect()
    }
}
