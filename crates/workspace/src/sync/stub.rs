//! The SKILL.md that tells an agent how to call a skill that is code.

use serde_json::{Map, Value};
use skillmap_core::model::Skill;

use super::copy::File;
use super::header;
use crate::clients::SKILL_FILE;

pub(super) fn files(skill: &Skill, name: &str) -> Vec<File> {
    let (mut files, mut switches) = (Vec::new(), Map::new());
    if !skill.is_model_invocable() {
        switches.insert("disable-model-invocation".into(), true.into());
        // Codex reads that switch from a file of its own.
        let bytes = "policy:\n  allow_implicit_invocation: false\n".into();
        files.push(File { path: "agents/openai.yaml".into(), bytes });
    }
    if !skill.is_user_invocable() {
        switches.insert("user-invocable".into(), false.into());
    }
    let text = header::write(skill, name, Some(&Value::Object(switches))) + &body(skill);
    files.push(File { path: SKILL_FILE.into(), bytes: text.into() });
    files
}

/// Claude Code runs `` !`command` `` in a body and fills in `$ARGUMENTS`, so the id and the schemas
/// are spelled in ways that mean the same to a shell and to JSON, and nothing to a client.
fn body(skill: &Skill) -> String {
    let command =
        skill.run_command().replace('!', "''!''").replace('$', "$''").replace('\n', "\n    ");
    let mut text = format!(
        "\nThis skill is code. Run it in the project, and read the JSON that it prints:\n\n    {command}\n\n\
         If `skillmap` is not on the PATH, put `npx --no` before it.\n"
    );
    for (title, schema) in [("input", &skill.input), ("result", &skill.output)] {
        if let Some(schema) = schema {
            let json =
                schema.as_str().replace('`', "\\u0060").replace("$ARGUMENTS", "\\u0024ARGUMENTS");
            text += &format!("\nThe {title} has this JSON Schema:\n\n```json\n{}\n```\n", json);
        }
    }
    if skill.input.is_none() {
        text += "\nIt declares no input, so pass `{}`.\n";
    }
    text
}
