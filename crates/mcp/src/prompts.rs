//! A prompt for each skill, which clients show as a slash command.

use rmcp::ErrorData;
use serde_json::{Map, Value, json};
use skillmap_workspace::{Arguments, Audience, uri};

use crate::served::Served;
use crate::{Reply, Settings, calls, paging};

const PAGE: usize = 1000;

pub(crate) fn list(snapshot: &Served, cursor: Option<&str>) -> Reply {
    let rest = paging::after(snapshot.skills(Audience::Person), cursor, paging::id)?;
    Ok(paging::page("prompts", rest, PAGE, paging::id, |skills| {
        let prompts = skills.iter().map(|skill| {
            let hint = skill.metadata().argument_hint.as_deref().unwrap_or("What to apply the skill to");
            let arguments = json!([{ "name": "arguments", "description": hint, "required": false }]);
            json!({ "name": prompt_name(skill.id()), "title": skill.display_name(), "description": skill.description, "arguments": arguments })
        });
        prompts.collect()
    }))
}

pub(crate) fn get(
    snapshot: &Served,
    settings: &Settings,
    name: &str,
    arguments: Option<&Map<String, Value>>,
) -> Reply {
    let spaced =
        || snapshot.skills(Audience::Person).iter().find(|skill| prompt_name(skill.id()) == name);
    let name = if name.contains('%') { spaced().map_or(name, |skill| skill.id()) } else { name };
    let opened = snapshot.find(Audience::Person, name).and_then(|skill| snapshot.open(skill));
    let opened = opened.map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
    let arguments =
        arguments.and_then(|arguments| arguments.get("arguments")?.as_str()).unwrap_or_default();
    let how_to_call = calls::how_to_call(snapshot, settings, &opened.skill);
    let text = opened.render(Arguments::from_text(arguments), how_to_call.as_deref());
    Ok(
        json!({ "description": opened.skill.description, "messages": [{ "role": "user", "content": { "type": "text", "text": text } }] }),
    )
}

/// A client ends a command at the first space, and a scope is any folder's name.
fn prompt_name(id: &str) -> String {
    let escape =
        |c: char| if c.is_whitespace() { uri::encode_path(&c.to_string()) } else { c.to_string() };
    if id.contains(char::is_whitespace) { id.chars().map(escape).collect() } else { id.to_owned() }
}
