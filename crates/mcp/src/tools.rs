//! The tools: descriptions first, instructions on demand, resources last.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skillmap_workspace::{
    Arguments, Audience, Cancellation, OpenSkill, ProjectInfo, Skill, search_advice, text,
};

use crate::served::Served;
use crate::{Settings, calls, exact, files, paging, tool_schema};

pub(crate) const RUN: &str = "run_skill";
const MOST_HITS: usize = 50;

/// A tool's result, or what the model is told instead.
type Outcome<T = Value> = Result<T, String>;

#[derive(Deserialize, JsonSchema)]
struct Brief {
    /// The `nextCursor` of the page before.
    #[serde(default)]
    cursor: String,
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// The task, in your own words.
    query: String,
    /// The most skills to return.
    #[serde(default = "default_limit")]
    limit: usize,
}

fn default_limit() -> usize {
    10
}

#[derive(Deserialize, JsonSchema)]
struct Read {
    /// A skill's id, name or alias.
    #[serde(alias = "name")]
    id: String,
    /// What to apply the skill to.
    #[serde(default)]
    arguments: String,
    /// For a long skill, the cursor that the page before ends with.
    #[serde(default)]
    cursor: String,
}

#[derive(Deserialize, JsonSchema)]
struct ReadFile {
    /// A skill's id, name or alias.
    #[serde(alias = "name")]
    id: String,
    /// Relative to the skill's folder, as `read_skill` lists it.
    path: String,
    /// For a long file, the cursor that the page before ends with.
    #[serde(default)]
    cursor: String,
}

#[derive(Deserialize, JsonSchema)]
struct Run {
    /// A skill's id, name or alias.
    #[serde(alias = "name")]
    id: String,
    /// What the input schema from `read_skill` asks for.
    #[serde(default = "no_input")]
    #[schemars(extend("type" = "object"))]
    input: Value,
}

fn no_input() -> Value {
    json!({})
}

fn tool<Input: JsonSchema>(name: &str, description: &str) -> Value {
    // VS Code leaves out a tool whose schema is not valid draft 7.
    let generator =
        SchemaSettings::draft07().with(|settings| settings.meta_schema = None).into_generator();
    let mut schema = generator.into_root_schema_for::<Input>();
    schema.remove("title");
    let schema = tool_schema::portable(schema.to_value());
    let annotations = json!({ "readOnlyHint": name != RUN, "openWorldHint": name == RUN });
    json!({ "name": name, "description": description, "inputSchema": schema, "annotations": annotations })
}

pub(crate) fn list(snapshot: &Served, allows_run: bool) -> Vec<Value> {
    let mut tools = vec![
        tool::<Brief>(
            "mandu_ai_brief",
            "Describe this project and list its skills, a page at a time.",
        ),
        tool::<Search>(
            "search_skills",
            &snapshot.with_catalog(
                "Find the skills that suit a task, best first. Use it before starting a task.",
            ),
        ),
        tool::<Read>(
            "read_skill",
            "Load a skill's full instructions, or a callable skill's schemas, and list its files.",
        ),
        tool::<ReadFile>("read_skill_file", "Read one of the files that `read_skill` listed."),
    ];
    tools.extend(allows_run.then(|| {
        tool::<Run>(RUN, "Call a skill of kind module, http or command, and return its result.")
    }));
    tools
}

pub(crate) fn is_built_in(name: &str) -> bool {
    ["mandu_ai_brief", "search_skills", "read_skill", "read_skill_file", RUN].contains(&name)
}

/// `None` for a tool that is not offered.
pub(crate) fn call(
    snapshot: &Served,
    settings: &Settings,
    cancellation: Cancellation,
    name: &str,
    arguments: Value,
) -> Option<Value> {
    let outcome = match name {
        // Mandu's own name is not listed, since several clients refuse a name with a dot.
        "mandu_ai_brief" | "mandu.ai.brief" => {
            parse(arguments).and_then(|input| brief(snapshot, &input))
        }
        "search_skills" => parse(arguments).map(|input| search(snapshot, &input)),
        "read_skill" => parse(arguments).and_then(|input| read(snapshot, &input, settings)),
        "read_skill_file" => parse(arguments).and_then(|input| read_file(snapshot, &input)),
        RUN if settings.allows_run => {
            parse(arguments).and_then(|input| run(snapshot, input, settings, cancellation))
        }
        _ => Ok(snapshot.tools.get(name)?.call(snapshot, settings, cancellation, arguments)),
    };
    Some(
        outcome
            .unwrap_or_else(|message| json!({ "content": [text_block(message)], "isError": true })),
    )
}

/// Models send `null` for what they leave out, `"3"` for 3, and 3 for `"3"`.
fn parse<T: DeserializeOwned>(mut arguments: Value) -> Outcome<T> {
    if let Some(named) = arguments.as_object_mut() {
        named.retain(|name, value| !value.is_null() && (name != "limit" || *value != ""));
        for (name, value) in named {
            match (name.as_str(), &*value) {
                ("limit", Value::String(text)) => {
                    *value = serde_json::from_str(text).unwrap_or(value.clone())
                }
                ("limit", Value::Number(number)) => {
                    *value = (number.as_f64().unwrap_or_default() as u64).into()
                }
                ("limit" | "input", _) => {}
                // Such text is the mark of a long integer.
                (_, Value::String(text)) if !text.starts_with('\0') => {}
                (_, other) => *value = exact::to_text(other).into(),
            }
        }
    }
    serde_json::from_value(arguments).map_err(|error| format!("bad arguments: {error}"))
}

pub(crate) fn text_block(text: impl Into<Value>) -> Value {
    json!({ "type": "text", "text": text.into() })
}

fn structured(value: Value) -> Value {
    json!({ "content": [text_block(value.to_string())], "structuredContent": value })
}

fn summary(skill: &Skill) -> Value {
    json!({ "id": skill.id(), "source": skill.source(), "path": skill.path(), "description": skill.summary(), "kind": skill.kind.as_str() })
}

fn brief(snapshot: &Served, input: &Brief) -> Outcome {
    let rest = paging::after(snapshot.skills(Audience::Model), Some(&input.cursor), paging::id)
        .map_err(|error| error.message)?;
    let mut bytes = 0;
    let fitting = rest.iter().take_while(|skill| {
        bytes += summary(skill).to_string().len();
        bytes < paging::PAGE_BYTES
    });
    let mut brief = paging::page("skills", rest, fitting.count().max(1), paging::id, |skills| {
        skills.iter().map(|skill| summary(skill)).collect()
    });

    let ProjectInfo { name, version, description } = snapshot.project_info();
    let total = snapshot.skills(Audience::Model).len();
    brief["title"] = match version {
        Some(version) => format!("{name} @ {version}").into(),
        None => name.into(),
    };
    brief["summary"] = description
        .unwrap_or_else(|| format!("A project with {}.", text::count(total, "skill")))
        .into();
    brief["total"] = total.into();
    Ok(structured(brief))
}

fn search(snapshot: &Served, input: &Search) -> Value {
    let hits = snapshot.search(&input.query, input.limit.clamp(1, MOST_HITS));
    let mut bytes = 0;
    let skills = hits.iter().map(|hit| {
        let mut skill = summary(&hit.skill);
        hit.explain_in(&mut skill);
        skill
    });
    let fitting = skills.take_while(|skill| {
        let has_room = bytes < paging::PAGE_BYTES;
        bytes += skill.to_string().len();
        has_room
    });
    let mut found = json!({ "skills": fitting.collect::<Value>() });
    if let Some(advice) = search_advice(&hits) {
        found["note"] = format!("{advice} mandu_ai_brief lists every skill.").into();
    }
    structured(found)
}

fn open(snapshot: &Served, name: &str) -> Outcome<OpenSkill> {
    let opened = snapshot.find(Audience::Model, name).and_then(|skill| snapshot.open(skill));
    opened.map_err(|error| error.to_string())
}

fn read(snapshot: &Served, input: &Read, settings: &Settings) -> Outcome {
    let arguments = Arguments::from_text(&input.arguments);
    let opened = open(snapshot, &input.id)?;
    let how_to_call = calls::how_to_call(snapshot, settings, &opened.skill);
    let page = paging::text_page(&opened.render(arguments, how_to_call.as_deref()), &input.cursor)?;
    Ok(json!({ "content": [text_block(page)] }))
}

fn read_file(snapshot: &Served, input: &ReadFile) -> Outcome {
    let block = files::read(snapshot, &open(snapshot, &input.id)?, &input.path, &input.cursor)?;
    Ok(json!({ "content": [block] }))
}

fn run(snapshot: &Served, input: Run, settings: &Settings, cancellation: Cancellation) -> Outcome {
    let skill = snapshot.find(Audience::Model, &input.id).map_err(|error| error.to_string())?;
    let mut input = input.input;
    let schema = skill.input.as_ref().map(|schema| schema.to_value()).unwrap_or_default();
    // With no type to go by, text that holds an object is taken for that object.
    let is_object_text = input.as_str().is_some_and(|text| text.trim_start().starts_with('{'));
    let assumed = json!({ "type": "object" });
    tool_schema::parse_texts(
        &mut input,
        if is_object_text && schema["type"].is_null() { &assumed } else { &schema },
    );
    Ok(calls::run(snapshot, settings, cancellation, skill, &input))
}
