//! The `[run]` table.

use std::collections::BTreeMap;
use std::time::Duration;

use super::file::{self, OneOrMany};
use super::{Config, Error, IdGlobs};
use crate::model::{RelPath, Skill};

/// The `[run]` table, checked.
#[derive(Debug, Default)]
pub struct RunConfig {
    /// A program that runs a TypeScript file, and its arguments.
    pub command: Option<Vec<String>>,
    /// The module that makes the services.
    pub context: Option<RelPath>,
    /// How long a call may take.
    pub timeout: Option<Duration>,
    /// The base URL of a skill for which no `[[run.http]]` gives one.
    pub base_url: Option<String>,
    http: Vec<HttpConfig>,
}

/// One `[[run.http]]` table. Its texts may hold `${NAME}`.
#[derive(Debug)]
pub struct HttpConfig {
    /// `None` matches every skill.
    skills: Option<IdGlobs>,
    /// Where requests go.
    pub base_url: Option<String>,
    /// What each request carries.
    pub headers: BTreeMap<String, String>,
}

impl RunConfig {
    /// The first `[[run.http]]` that matches `skill`.
    pub fn http_for(&self, skill: &Skill) -> Option<&HttpConfig> {
        let matches = |globs: &IdGlobs| globs.matches(skill.scope(), skill.local_id());
        self.http.iter().find(|table| table.skills.as_ref().is_none_or(matches))
    }
}

/// `None` unless `seconds` is above 0 and within the 24 days that a JavaScript timer can count.
pub fn timeout_of(seconds: f64) -> Option<Duration> {
    (seconds > 0.0 && seconds <= 2e6).then(|| Duration::from_secs_f64(seconds))
}

impl Config {
    pub(super) fn run_table(&self, table: file::Run) -> Result<RunConfig, Error> {
        if table.command.as_ref().is_some_and(Vec::is_empty) {
            let help = "name a program, as in `command = [\"tsx\"]`";
            return Err(self.error_at(&["run", "command"], "the command is empty", help));
        }
        let context = table.context.map(|file| {
            RelPath::new(&file.replace('\\', "/")).filter(|path| !path.is_empty()).ok_or_else(
                || {
                    let message = format!("`{file}` is not a file inside the root");
                    self.error_at(
                        &["run", "context"],
                        message,
                        "give a path such as `skills/context.ts`",
                    )
                },
            )
        });
        let timeout = table.timeout.map(|seconds| {
            let help = "give seconds, from above 0 to 2000000";
            timeout_of(seconds).ok_or_else(|| {
                self.error_at(&["run", "timeout"], "the timeout is out of range", help)
            })
        });
        let mut http = Vec::new();
        for file::Http { skills, base_url, headers } in table.http {
            let globs = skills.map(|skills| match skills {
                OneOrMany::One(glob) => self.globs(&["run", "http"], vec![glob]),
                OneOrMany::Many(globs) => self.globs(&["run", "http"], globs),
            });
            http.push(HttpConfig { skills: globs.transpose()?.map(Into::into), base_url, headers });
        }
        Ok(RunConfig {
            command: table.command,
            context: context.transpose()?,
            timeout: timeout.transpose()?,
            base_url: table.base_url,
            http,
        })
    }
}
