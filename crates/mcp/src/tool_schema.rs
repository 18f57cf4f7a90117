//! A skill's schema in the form that every client takes. The form may allow more than the schema,
//! and never less, since the skill checks its input itself.

use serde_json::{Map, Value, json};

use crate::exact;

/// The keywords that draft 7 has, by the types to which they apply.
const TYPED_KEYWORDS: [(&[&str], &[&str]); 4] = [
    (&["string"], &["minLength", "maxLength", "pattern", "format"]),
    (
        &["number", "integer"],
        &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
    ),
    (&["array"], &["items", "minItems", "maxItems", "uniqueItems"]),
    (
        &["object"],
        &[
            "properties",
            "required",
            "additionalProperties",
            "propertyNames",
            "minProperties",
            "maxProperties",
        ],
    ),
];
const GENERAL_KEYWORDS: [&str; 11] = [
    "title",
    "description",
    "default",
    "examples",
    "enum",
    "const",
    "$ref",
    "$defs",
    "definitions",
    "anyOf",
    "allOf",
];
/// A strict validator refuses a format that it does not know.
const FORMATS: [&str; 6] = ["date", "date-time", "email", "uuid", "ipv4", "ipv6"];

/// Whether the schema can stand as a tool's parameters. Claude Code skips a tool with a choice at
/// the root.
pub(crate) fn is_plain_object(schema: &Value) -> bool {
    let has_other_shape = ["anyOf", "oneOf", "allOf", "$ref", "enum", "const"]
        .iter()
        .any(|key| schema.get(key).is_some());
    schema.is_object()
        && !has_other_shape
        && (schema["type"] == "object" || schema["type"].is_null())
}

/// An object whose one parameter, `key`, has this schema.
pub(crate) fn wrapped(schema: Value, key: &str) -> Value {
    let moved =
        schema.to_string().replace(r##""$ref":"#"##, &format!(r##""$ref":"#/properties/{key}"##));
    let inner: Value = serde_json::from_str(&moved).unwrap_or(schema);
    json!({ "type": "object", "properties": { key: inner }, "required": [key] })
}

/// Leaves out the headers that the settings supply, so that a model does not invent a credential.
pub(crate) fn drop_headers(input: &mut Value, preset: &[String]) {
    let is_preset = |name: &str| preset.contains(&name.to_lowercase());
    let Some(headers) = input.pointer_mut("/properties/headers") else { return };
    if let Some(Value::Object(named)) = headers.get_mut("properties") {
        named.retain(|name, _| !is_preset(name));
    }
    let Some(Value::Array(required)) = headers.get_mut("required") else { return };
    required.retain(|name| !name.as_str().is_some_and(is_preset));
    if required.is_empty()
        && let Some(Value::Array(parts)) = input.get_mut("required")
    {
        parts.retain(|part| part != "headers");
    }
}

/// Valid as draft 7, with one plain `type` wherever there is any.
pub(crate) fn portable(schema: Value) -> Value {
    let Value::Object(mut keywords) = schema else { return schema };
    if let Some(choices) = keywords.shift_remove("oneOf") {
        keywords.entry("anyOf").or_insert(choices);
    }
    if keywords.contains_key("prefixItems") || keywords.get("items").is_some_and(Value::is_array) {
        let rest = if keywords.contains_key("prefixItems") { "items" } else { "additionalItems" };
        let takes_any_more = !keywords.contains_key(rest) && !keywords.contains_key("maxItems");
        let mut choices = if takes_any_more { vec![json!({})] } else { Vec::new() };
        for part in ["prefixItems", "items", "additionalItems"]
            .into_iter()
            .filter_map(|key| keywords.shift_remove(key))
        {
            choices.extend(part.as_array().cloned().unwrap_or(vec![part]));
        }
        keywords.insert("items".into(), json!({ "anyOf": choices }));
    }
    if keywords.contains_key("patternProperties") {
        keywords.shift_remove("additionalProperties");
    }
    for (keyword, value) in &mut keywords {
        let parts: Vec<_> = match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                named.values_mut().collect()
            }
            ("anyOf" | "allOf", Value::Array(listed)) => listed.iter_mut().collect(),
            ("items" | "additionalProperties" | "propertyNames", one) => vec![one],
            _ => Vec::new(),
        };
        parts.into_iter().for_each(|part| *part = portable(part.take()));
    }

    let mut types = types_of(&Value::Object(keywords.clone()));
    if keywords.get("nullable") == Some(&Value::Bool(true)) && !types.is_empty() {
        types.push("null".into());
    }
    let mut general: Map<_, _> = keywords
        .iter()
        .filter(|(key, _)| GENERAL_KEYWORDS.contains(&key.as_str()))
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect();
    let mut choices: Vec<_> = types.iter().map(|name| of_type(name, &keywords)).collect();
    match choices.len() {
        0 => {}
        1 => general = choices.remove(0).into_iter().chain(general).collect(),
        _ => drop(general.insert("anyOf".into(), choices.into())),
    }
    general.into()
}

fn types_of(schema: &Value) -> Vec<String> {
    let implied = schema.get("properties").map(|_| json!("object"));
    let named = schema.get("type").cloned().or(implied).unwrap_or_default();
    let names = named.as_array().cloned().unwrap_or(vec![named]);
    names.iter().filter_map(|name| name.as_str().map(str::to_owned)).collect()
}

/// The type `name`, with those of `keywords` that apply to it.
fn of_type(name: &str, keywords: &Map<String, Value>) -> Map<String, Value> {
    let mut schema = Map::from_iter([("type".to_owned(), name.into())]);
    let applying = TYPED_KEYWORDS.iter().filter(|(types, _)| types.contains(&name));
    for &keyword in applying.flat_map(|(_, keywords)| *keywords) {
        let is_known =
            |value: &&Value| keyword != "format" || FORMATS.iter().any(|known| *value == known);
        schema.extend(
            keywords.get(keyword).filter(is_known).map(|value| (keyword.to_owned(), value.clone())),
        );
    }
    // VS Code and Gemini refuse an array with no `items`, and strict Ajv a required key that is not listed.
    if name == "array" {
        schema.entry("items").or_insert(json!({}));
    }
    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    for key in required.iter().filter_map(Value::as_str) {
        if let Value::Object(named) = schema.entry("properties").or_insert(json!({})) {
            named.entry(key).or_insert(json!({}));
        }
    }
    schema
}

/// Some clients send JSON text for an object, and `"3"` for 3. Such text is read wherever the
/// schema of the value, or of one of its keys, takes no text.
pub(crate) fn parse_texts(value: &mut Value, schema: &Value) {
    parse_text(value, schema);
    for (key, part) in value.as_object_mut().into_iter().flatten() {
        parse_text(part, &schema["properties"][key]);
    }
}

fn parse_text(value: &mut Value, schema: &Value) {
    if let Value::String(text) = value
        && !takes_text(schema)
        && let Ok(parsed) = serde_json::from_slice(&exact::mark_long_integers(text.as_bytes()))
    {
        *value = parsed;
    }
}

fn takes_text(schema: &Value) -> bool {
    let types = types_of(schema);
    match schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        Some(choices) if types.is_empty() => choices.iter().any(takes_text),
        _ => types.is_empty() || types.iter().any(|name| name == "string"),
    }
}
