//! The tools: descriptions first, instructions on demand, resources last.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skillmap_workspace::{Arguments, Audience, Cancellation, OpenSkill, ProjectInfo, Skill, text};

use crate::addresses::Served;
use crate::{Settings, calls, extension, paging, tool_schema};

pub(crate) const RUN: &str = "run_skill";
/// Clients warn about a result of over 10,000 tokens.
const BRIEF_BYTES: usize = 30_000;
const MOST_HITS: usize = 50;

/// A tool's result, or what the model is told instead.
type Outcome<T = Value> = Result<T, String>;

#[derive(Deserialize, JsonSchema)]
struct Brief {
    /// The `nextCursor` of the page before.
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// The task, in your own words.
    query: String,
    /// The most skills to return. The default is 10.
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct Read {
    /// A skill's id, name or alias.
    #[serde(alias = "name")]
    id: String,
    /// What to apply the skill to.
    arguments: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct ReadFile {
    /// A skill's id, name or alias.
    #[serde(alias = "name")]
    id: String,
    /// Relative to the skill's folder, as `read_skill` lists it.
    path: String,
}

#[derive(Deserialize, JsonSchema)]
struct Run {
    /// A skill's id, name or alias.
    #[serde(alias = "name")]
    id: String,
    /// What the input schema from `read_skill` asks for.
    input: Option<Value>,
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

pub(crate) fn list(allows_run: bool) -> Vec<Value> {
    let mut tools = vec![
        tool::<Brief>(
            "mandu.ai.brief",
            "Describe this project and list its skills, a page at a time.",
        ),
        tool::<Search>(
            "search_skills",
            "Find the skills that suit a task, best first. Use it before starting a task.",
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
        "mandu.ai.brief" => parse(arguments).and_then(|input| brief(snapshot, &input)),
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

fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T, String> {
    serde_json::from_value(arguments).map_err(|error| format!("bad arguments: {error}"))
}

pub(crate) fn text_block(text: impl Into<Value>) -> Value {
    json!({ "type": "text", "text": text.into() })
}

fn structured(value: Value) -> Value {
    let mut result = json!({ "content": [text_block(value.to_string())] });
    // Clients of the old era take only an object here.
    if value.is_object() {
        result["structuredContent"] = value;
    }
    result
}

fn summary(skill: &Skill) -> Value {
    json!({ "id": skill.id(), "source": skill.source(), "path": skill.path(), "description": skill.description, "kind": skill.kind.as_str() })
}

fn brief(snapshot: &Served, input: &Brief) -> Outcome {
    let rest = paging::after(snapshot.skills(Audience::Model), input.cursor.as_deref(), paging::id)
        .map_err(|error| error.message)?;
    let mut bytes = 0;
    let fitting = rest.iter().take_while(|skill| {
        bytes += summary(skill).to_string().len();
        bytes < BRIEF_BYTES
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
    let hits = snapshot.search(&input.query, input.limit.unwrap_or(10).min(MOST_HITS));
    let skills = hits.into_iter().map(|hit| {
        let mut skill = summary(&hit.skill);
        skill["reason"] = hit.reason.into();
        skill
    });
    structured(json!({ "skills": skills.collect::<Value>() }))
}

fn open(snapshot: &Served, name: &str) -> Outcome<OpenSkill> {
    let opened = snapshot.find(Audience::Model, name).and_then(|skill| snapshot.open(skill));
    opened.map_err(|error| error.to_string())
}

fn read(snapshot: &Served, input: &Read, settings: &Settings) -> Outcome {
    let arguments = Arguments::from_text(input.arguments.as_deref().unwrap_or_default());
    let opened = open(snapshot, &input.id)?;
    let how_to_call = calls::how_to_call(snapshot, settings, &opened.skill);
    Ok(json!({ "content": [text_block(opened.render(arguments, how_to_call.as_deref()))] }))
}

fn read_file(snapshot: &Served, input: &ReadFile) -> Outcome {
    let OpenSkill { skill, resources, .. } = open(snapshot, &input.id)?;
    let file = input.path.trim_start_matches("./");
    let resources = resources.ok_or_else(|| format!("`{}` has no files", skill.id()))?;
    let bytes = resources.read(file).map_err(|error| format!("cannot read `{file}`: {error}"))?;
    let mut contents =
        extension::contents(&snapshot.uri_of(&skill, file).unwrap_or_default(), file, bytes);
    let block = match contents.get_mut("text") {
        Some(text) => text_block(text.take()),
        None => json!({ "type": "resource", "resource": contents }),
    };
    Ok(json!({ "content": [block] }))
}

fn run(snapshot: &Served, input: Run, settings: &Settings, cancellation: Cancellation) -> Outcome {
    let skill = snapshot.find(Audience::Model, &input.id).map_err(|error| error.to_string())?;
    let input = input.input.unwrap_or(json!({}));
    Ok(calls::run(snapshot, settings, cancellation, skill, &input))
}
