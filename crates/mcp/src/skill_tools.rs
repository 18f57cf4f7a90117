//! `serve --tool`: a tool for each chosen skill, so that a client can approve each by itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};
use skillmap_workspace::abi::Globs;
use skillmap_workspace::{Audience, Cancellation, IdGlobs, Kind, Skill, Snapshot, text};

use crate::served::Served;
use crate::{Settings, calls, tool_schema, tools};

/// With the prefix that clients add, a longer name is hidden by Cursor and cut by Codex.
const NAME_BYTES: usize = 40;
/// The parameter that holds an input which is not an object.
const WRAPPER: &str = "input";

/// By name.
pub(crate) struct SkillTools(BTreeMap<String, SkillTool>);

pub(crate) struct SkillTool(Arc<Skill>);

impl SkillTools {
    pub(crate) fn new(snapshot: &Snapshot, settings: &Settings) -> Self {
        let mut by_plain_name = BTreeMap::<_, Vec<_>>::new();
        for skill in snapshot.skills(Audience::Model) {
            if skill.kind.is_callable() && settings.tools.matches(skill.scope(), skill.local_id()) {
                by_plain_name.entry(plain_name(skill.id())).or_default().push(skill.clone());
            }
        }
        let mut by_name = BTreeMap::new();
        for (plain, skills) in by_plain_name {
            // A client remembers its approval by name, so of two rivals neither keeps the plain one.
            let is_free = skills.len() == 1
                && plain.starts_with(|c: char| c.is_ascii_alphabetic())
                && plain.len() <= NAME_BYTES
                && !tools::is_built_in(&plain);
            for skill in skills {
                let name = if is_free { plain.clone() } else { hashed_name(&plain, skill.id()) };
                by_name.insert(name, SkillTool(skill));
            }
        }
        Self(by_name)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&SkillTool> {
        self.0.get(name)
    }

    pub(crate) fn name_of(&self, skill: &Skill) -> Option<&str> {
        self.0.iter().find(|(_, tool)| tool.0.id() == skill.id()).map(|(name, _)| name.as_str())
    }

    pub(crate) fn list(&self, snapshot: &Snapshot, settings: &Settings) -> Vec<Value> {
        self.0.iter().map(|(name, tool)| tool.describe(name, snapshot, settings)).collect()
    }

    /// The globs that choose no tool.
    pub(crate) fn unmatched(&self, settings: &Settings) -> impl Iterator<Item = String> {
        settings.tools.patterns().map(str::to_owned).filter(|glob| {
            let alone = IdGlobs::from(Globs::new([glob.clone()]).unwrap_or_default());
            !self.0.values().any(|tool| alone.matches(tool.0.scope(), tool.0.local_id()))
        })
    }
}

/// `apps_api_get_pet` for `apps/api:getPet`. Every client leaves these characters alone.
fn plain_name(id: &str) -> String {
    let spaced = text::split_camel_case(id).to_ascii_lowercase();
    let words = spaced.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

fn hashed_name(plain: &str, id: &str) -> String {
    let hash = text::digest(id.as_bytes()) as u32;
    // The end of an id says more than its scope.
    let end = &plain[plain.len().saturating_sub(NAME_BYTES - "skill__12345678".len())..];
    let end = end.trim_start_matches('_');
    let lead = if end.starts_with(|c: char| c.is_ascii_alphabetic()) { "" } else { "skill_" };
    format!("{lead}{end}_{hash:08x}")
}

impl SkillTool {
    fn input(&self) -> Value {
        self.0.input.as_ref().map_or(json!({}), |schema| schema.to_value())
    }

    /// Only a module is held to its `output`. A client would refuse every response of a server
    /// that strays from its own description.
    fn output(&self) -> Option<Value> {
        let schema = self.0.output.as_ref().filter(|_| self.0.kind == Kind::Module)?.to_value();
        (schema["type"] == "object").then_some(schema)
    }

    fn describe(&self, name: &str, snapshot: &Snapshot, settings: &Settings) -> Value {
        let skill = &*self.0;
        let mut input = self.input();
        if let Kind::Http(_) = skill.kind {
            tool_schema::drop_headers(
                &mut input,
                &snapshot.workspace().preset_headers(skill, &settings.call),
            );
        }
        if !tool_schema::is_plain_object(&input) {
            input = tool_schema::wrapped(input, WRAPPER);
        }
        input["type"] = "object".into();
        let description = [Some(skill.summary()), skill.input_caveat()].into_iter().flatten();
        let mut tool = json!({
            "name": name,
            "title": skill.id(),
            "description": description.collect::<Vec<_>>().join("\n\n"),
            "inputSchema": tool_schema::portable(input),
            "annotations": hints(skill),
        });
        if let Some(output) = self.output() {
            tool["outputSchema"] = tool_schema::portable(output);
        }
        tool
    }

    pub(crate) fn call(
        &self,
        snapshot: &Served,
        settings: &Settings,
        cancellation: Cancellation,
        mut arguments: Value,
    ) -> Value {
        let schema = self.input();
        // A model may pass the fields of a union of objects without the wrapper.
        let is_unwrapped = arguments
            .as_object()
            .is_some_and(|fields| !fields.is_empty() && !fields.contains_key(WRAPPER));
        if !tool_schema::is_plain_object(&schema) && !is_unwrapped {
            arguments = arguments[WRAPPER].take();
        }
        tool_schema::parse_texts(&mut arguments, &schema);
        let mut result = calls::run(snapshot, settings, cancellation, &self.0, &arguments);
        if self.output().is_some() {
            // A client holds all structured content to the output's schema, and wants some from
            // every call that is not an error.
            let fields = result.as_object_mut().expect("a result is an object");
            if fields.contains_key("isError") {
                fields.remove("structuredContent");
            } else if !fields.contains_key("structuredContent") {
                fields.insert("isError".into(), true.into());
                let notice = tools::text_block(
                    "The call itself succeeded, so do not repeat it for its effect.",
                );
                fields["content"].as_array_mut().expect("it has content").push(notice);
            }
        }
        result
    }
}

/// Whatever is not known to be harmless counts as destructive, as it does in MCP.
fn hints(skill: &Skill) -> Value {
    let says = |key: &str| skill.metadata().extra.get(key).and_then(Value::as_bool);
    let (is_read_only, is_idempotent) = match &skill.kind {
        Kind::Http(http) => (
            matches!(&*http.method, "GET" | "HEAD" | "OPTIONS"),
            matches!(&*http.method, "PUT" | "DELETE"),
        ),
        _ => (says("readOnly") == Some(true), false),
    };
    json!({
        "readOnlyHint": is_read_only,
        "destructiveHint": !is_read_only && says("destructive") != Some(false),
        "idempotentHint": is_read_only || is_idempotent,
    })
}
