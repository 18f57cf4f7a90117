//! A prompt for each skill, which clients show as a slash command.

use rmcp::ErrorData;
use serde_json::{Map, Value, json};
use skillmap_core::Arguments;

use super::snapshot::{Opened, Snapshot};
use super::{Reply, paging};

const PAGE: usize = 1000;

pub(super) fn list(snapshot: &Snapshot, cursor: Option<&str>) -> Reply {
    let rest = paging::after(&snapshot.commands, cursor, paging::id)?;
    Ok(paging::page("prompts", (rest, PAGE), paging::id, |skills| {
        let prompts = skills.iter().map(|skill| {
            let hint = skill.metadata().argument_hint.as_deref().unwrap_or("What to apply the skill to");
            let arguments = json!([{ "name": "arguments", "description": hint, "required": false }]);
            json!({ "name": skill.id(), "title": skill.display_name(), "description": skill.description, "arguments": arguments })
        });
        prompts.collect()
    }))
}

pub(super) fn get(
    snapshot: &Snapshot,
    name: &str,
    arguments: Option<&Map<String, Value>>,
    how_to_call: Option<&str>,
) -> Reply {
    let opened = snapshot.find(&snapshot.commands, name).and_then(|skill| snapshot.open(skill));
    let Opened { skill, resources } =
        opened.map_err(|message| ErrorData::invalid_params(message, None))?;
    let arguments =
        arguments.and_then(|arguments| arguments.get("arguments")?.as_str()).unwrap_or_default();
    let text = skill.invocation(
        &Arguments::from_text(arguments),
        resources.as_ref(),
        how_to_call,
        Some(&snapshot.project.root),
    );
    Ok(
        json!({ "description": skill.description, "messages": [{ "role": "user", "content": { "type": "text", "text": text } }] }),
    )
}
