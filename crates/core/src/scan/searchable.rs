//! The text by which search finds a skill that is not a Markdown file.

use serde_json::Value;

use crate::model::Json;
use crate::model::text::split_camel_case;

/// The instructions, and a line for each field of the input.
pub(super) fn text(content: &str, input: Option<&Json>) -> String {
    let mut text = content.to_owned();
    if let Some(input) = input {
        add_fields(&input.to_value(), &mut text);
    }
    text
}

fn add_fields(schema: &Value, text: &mut String) {
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        // Every request has these parts.
        if !["params", "query", "body", "headers"].contains(&name.as_str()) {
            let spaced = split_camel_case(name);
            let spaced = if spaced == *name { String::new() } else { format!(" ({spaced})") };
            let description = field["description"].as_str().map(|text| format!(": {text}"));
            text.extend(["\n", name, &spaced, description.as_deref().unwrap_or_default()]);
        }
        add_fields(field, text);
    }
    let listed =
        ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    let defined = schema["$defs"].as_object().into_iter().flat_map(|named| named.values());
    listed.chain(defined).chain(schema.get("items")).for_each(|part| add_fields(part, text));
}
