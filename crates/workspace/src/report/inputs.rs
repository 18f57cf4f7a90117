//! A skill's inputs as the rows of a table.

use serde_json::Value;
use skillmap_core::model::FullSkill;

use super::model::Input;

/// The fields of the skill's input schema, or else the hint for its arguments.
pub(super) fn of(skill: &FullSkill) -> Vec<Input> {
    let mut inputs = Vec::new();
    if let Some(schema) = &skill.input {
        let schema = schema.to_value();
        add_fields(&schema, "", &mut inputs);
        if inputs.is_empty() && schema["type"] != "object" {
            inputs.push(row("input".into(), &schema, true));
        }
    } else if let Some(frontmatter) = skill.repaired_frontmatter() {
        let description = match &frontmatter["argument-hint"] {
            Value::Null => return inputs,
            Value::String(hint) => hint.clone(),
            // YAML reads `argument-hint: [file]` as a list.
            other => other.to_string(),
        };
        let (name, type_name) = ("arguments".into(), "text".into());
        inputs.push(Input { name, type_name, is_required: false, description });
    }
    inputs
}

/// A nested field gets a dotted name, such as `body.title`.
fn add_fields(schema: &Value, prefix: &str, inputs: &mut Vec<Input>) {
    let Some(fields) = schema["properties"].as_object() else { return };
    for (name, field) in fields {
        let required = schema["required"].as_array();
        let is_required = required.is_some_and(|names| names.iter().any(|one| one == name));
        inputs.push(row(format!("{prefix}{name}"), field, is_required));
        add_fields(field, &format!("{prefix}{name}."), inputs);
    }
}

fn row(name: String, schema: &Value, is_required: bool) -> Input {
    let description = schema["description"].as_str().unwrap_or_default().to_owned();
    Input { name, type_name: type_name(schema), is_required, description }
}

fn type_name(schema: &Value) -> String {
    if let Some(value) = schema.get("const") {
        return value.to_string();
    }
    if let Some(values) = schema["enum"].as_array() {
        return values.iter().map(Value::to_string).collect::<Vec<_>>().join(" | ");
    }
    if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        return choices.iter().map(type_name).collect::<Vec<_>>().join(" | ");
    }
    match &schema["type"] {
        Value::String(name) if name == "array" => format!("array<{}>", type_name(&schema["items"])),
        Value::String(name) => name.clone(),
        Value::Array(names) => {
            names.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" | ")
        }
        _ => "unspecified".into(),
    }
}
