//! Why a call of a skill gave no result.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skillmap_core::model::{Diagnostic, SkillId};

/// Why a call of a skill gave no result.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The skill is instructions.
    #[error(
        "not_callable: `{0}` is instructions for an agent; read them with `skillmap invoke {0}`"
    )]
    NotCallable(SkillId),
    /// Two files claim the id, or the skill's own file has become unreadable.
    #[error("{}: {}", .0.rule.code.as_str(), .0)]
    Blocked(Box<Diagnostic>),
    /// There is no program to run TypeScript with.
    #[error("no_runner: {0}")]
    NoRunner(String),
    /// `[run] context` names no file.
    #[error("context_failed: `[run] context` in skills.toml names {0}, which does not exist")]
    NoContext(String),
    /// A setting refers to a variable that is not set, or is empty.
    #[error(
        "missing_variable: {place} needs ${{{name}}}; set it in the environment or in a .env file"
    )]
    MissingVariable {
        /// The variable.
        name: String,
        /// The setting.
        place: String,
    },
    /// The call took longer than this.
    #[error("timeout: `{0}` timed out after {1:?}; `[run] timeout` and --timeout set the limit")]
    TimedOut(SkillId, Duration),
    /// The call was cancelled.
    #[error("cancelled: `{0}` was stopped")]
    Cancelled(SkillId),
    /// The runner's process ended before it replied.
    #[error("run_failed: the runner ended without a result ({0})")]
    NoResult(ExitStatus),
    /// The runner could not be started or heard.
    #[error("run_failed: {0}")]
    Io(#[from] io::Error),
    /// The skill threw, or its input was refused.
    #[error("{}{}", .0.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default(), .0.message)]
    Threw(Box<SkillFailure>),
}

/// What a failed call tells its caller. A skill may throw anything, so most fields are any JSON.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SkillFailure {
    /// The name of what the skill threw, such as `TypeError`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What went wrong.
    pub message: String,
    /// A word for the failure, such as `SKILL_E003`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Value>,
    /// For bad input, a JSON pointer to the fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<Value>,
    /// For bad input, the `field` and `message` of each fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub faults: Option<Value>,
    /// For a failed request, the response's status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Value>,
    /// For a failed request, the response's body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<Value>,
}

impl From<RunError> for SkillFailure {
    fn from(error: RunError) -> Self {
        let message = error.to_string();
        let code = match error {
            RunError::Threw(failure) => return *failure,
            RunError::NotCallable(_) => "not_callable",
            RunError::Blocked(diagnostic) => diagnostic.rule.code.as_str(),
            RunError::NoRunner(_) => "no_runner",
            RunError::NoContext(_) => "context_failed",
            RunError::MissingVariable { .. } => "missing_variable",
            RunError::TimedOut(..) => "timeout",
            RunError::Cancelled(_) => "cancelled",
            RunError::NoResult(_) | RunError::Io(_) => "run_failed",
        };
        Self { message, code: Some(code.into()), ..Self::default() }
    }
}
