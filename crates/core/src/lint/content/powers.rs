//! What a skill may do: the tools that it is granted, and what runs without being asked for.

use serde::Serialize;
use serde_json::Value;

use super::{Checks, Document, Finding, mask_secrets};
use crate::model::{FullSkill, Skill, rules};

const SCRIPT_EXTENSIONS: [&str; 12] =
    ["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "bat"];
/// A grant for any arguments to one of these is a grant for any command.
const SHELLS: [&str; 7] = ["", "sh", "bash", "zsh", "sudo", "env", "eval"];

/// Facts about what a skill may do. They are no verdict on it.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Powers {
    /// The tools that an agent may use without asking.
    pub tools: Vec<String>,
    /// The shell commands that Claude Code runs when it loads the skill.
    pub on_load: Vec<String>,
    /// The commands of its hooks.
    pub hooks: Vec<String>,
    /// Its resources that are programs.
    pub scripts: Vec<String>,
}

impl Powers {
    /// `resources` are the paths of the skill's files.
    pub fn of(skill: &FullSkill, resources: &[String]) -> Self {
        let masked = |command: &str| mask_secrets(command.trim()).into_owned();
        let is_script = |file: &&String| {
            let extension = file.rsplit_once('.').map(|(_, extension)| extension);
            extension.map_or(file.starts_with("scripts/"), |extension| {
                SCRIPT_EXTENSIONS.contains(&extension)
            })
        };
        Self {
            tools: skill.metadata().allowed_tools.clone(),
            on_load: commands_on_load(skill.content()).map(masked).collect(),
            hooks: hook_commands(skill).into_iter().map(masked).collect(),
            scripts: resources.iter().filter(is_script).cloned().collect(),
        }
    }
}

/// Claude Code looks for `` !`command` `` and for a fence with the info string `!` in the raw text,
/// so these count even inside another code block.
pub(super) fn commands_on_load(body: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'!', body.as_bytes()).filter_map(|at| {
        let (before, after) = (&body[..at], &body[at + 1..]);
        if before.ends_with("```") {
            return after.split("```").next();
        }
        let is_word_start = before.is_empty() || before.ends_with(char::is_whitespace);
        let (command, _) = after.strip_prefix('`').filter(|_| is_word_start)?.split_once('`')?;
        Some(command).filter(|command| !command.is_empty())
    })
}

pub(super) fn hook_commands(skill: &Skill) -> Vec<&str> {
    let mut pending: Vec<_> = skill.metadata().extra.get("hooks").into_iter().collect();
    let mut commands = Vec::new();
    while let Some(value) = pending.pop() {
        commands.extend(value.get("command").and_then(Value::as_str));
        match value {
            Value::Array(items) => pending.extend(items.iter().rev()),
            Value::Object(fields) => pending.extend(fields.values().rev()),
            _ => {}
        }
    }
    commands
}

pub(super) fn broad_tools(document: &Document<'_>, _: &Checks<'_>) -> Vec<Finding> {
    let skill = document.folder.skill;
    let is_wildcard = |tool: &&String| {
        let pattern = tool.strip_prefix("Bash(").and_then(|rest| rest.strip_suffix("*)"));
        *tool == "*"
            || pattern
                .is_some_and(|program| SHELLS.contains(&program.trim_matches([':', ' ', '*'])))
    };
    let tools = &skill.metadata().allowed_tools;
    let wildcard = tools.iter().find(is_wildcard);
    let Some(tool) = wildcard.or_else(|| tools.iter().find(|tool| *tool == "Bash")) else {
        return Vec::new();
    };

    let field = skill.region_of("allowedTools").map_or(0..0, |region| region.span.clone());
    let offset = document.text.get(field.clone()).and_then(|written| written.find(tool));
    let span = offset.map_or(field.clone(), |at| field.start + at..field.start + at + tool.len());
    let message = format!("`{tool}` lets the agent run any command without asking");
    let found = Finding::new(
        &rules::BROAD_TOOLS,
        span,
        message,
        "name the commands, as in `Bash(git status:*)`",
    );
    vec![if wildcard.is_some() { found } else { found.into_note() }]
}
