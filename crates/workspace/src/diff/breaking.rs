//! The changes to a skill's schemas that can break a caller.

use serde_json::Value;
use skillmap_core::model::{Json, Skill};

const LOWER_BOUNDS: [&str; 4] = ["minimum", "exclusiveMinimum", "minLength", "minItems"];
const UPPER_BOUNDS: [&str; 4] = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];
/// Whether one of these admits all that another does is not worked out, so any change is named.
const OPAQUE: [&str; 10] = [
    "pattern",
    "format",
    "multipleOf",
    "anyOf",
    "oneOf",
    "allOf",
    "not",
    "$ref",
    "$defs",
    "prefixItems",
];

/// One sentence for each change that a caller of `old` may not survive.
pub(super) fn between(old: &Skill, new: &Skill) -> Vec<String> {
    let mut found = Vec::new();
    if old.kind.is_callable() && !new.kind.is_callable() {
        found.push("it can no longer be called".to_owned());
    }
    let schemas = [
        (Side::Input, "input", &old.input, &new.input),
        (Side::Output, "output", &old.output, &new.output),
    ];
    for (side, name, old, new) in schemas {
        if old != new {
            let [old, new] =
                [old, new].map(|json| json.as_ref().map_or(Value::Null, Json::to_value));
            compare(side, name, &old, &new, &mut found);
        }
    }
    found
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Input,
    Output,
}

fn compare(side: Side, at: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
    if old == new {
        return;
    }
    // An input must accept all that it did, and an output may give only what it did.
    let (inner, outer) = if side == Side::Input { (old, new) } else { (new, old) };
    for key in ["type", "enum"] {
        let (had, allowed) = (list(keyword(inner, key)), list(keyword(outer, key)));
        let fits = |one: &Value| {
            allowed.contains(one)
                || (key == "type" && one == "integer" && allowed.contains(&"number".into()))
        };
        if !allowed.is_empty() && (had.is_empty() || !had.iter().all(fits)) {
            found.push(format!(
                "{at}: {key} was {}, and is {}",
                shown(keyword(old, key)),
                shown(keyword(new, key))
            ));
        }
    }
    for key in LOWER_BOUNDS.into_iter().chain(UPPER_BOUNDS) {
        let Some(limit) = outer[key].as_f64() else { continue };
        let fits = |had: f64| if LOWER_BOUNDS.contains(&key) { had >= limit } else { had <= limit };
        if !inner[key].as_f64().is_some_and(fits) {
            found.push(format!(
                "{at}: {key} was {}, and is {}",
                shown(&old[key]),
                shown(&new[key])
            ));
        }
    }
    for key in OPAQUE {
        if !outer[key].is_null() && inner[key] != outer[key] {
            found.push(format!("{at}: {key} changed, which may break callers"));
        }
    }
    for name in list(&outer["required"]) {
        if !list(&inner["required"]).contains(name)
            && let Some(name) = name.as_str()
        {
            let change =
                if side == Side::Input { "is now required" } else { "is no longer always given" };
            found.push(format!("{at}.{name} {change}"));
        }
    }
    let is_closed = |schema: &Value| schema["additionalProperties"] == false;
    if side == Side::Input && is_closed(new) && !is_closed(old) {
        found.push(format!("{at} now refuses unknown fields"));
    }
    for (name, before) in old["properties"].as_object().into_iter().flatten() {
        match new["properties"].get(name) {
            Some(after) => compare(side, &format!("{at}.{name}"), before, after, found),
            None => found.push(format!("{at}.{name} was removed")),
        }
    }
    for key in ["items", "additionalProperties"] {
        if old[key].is_object() || new[key].is_object() {
            compare(side, &format!("{at}[]"), &old[key], &new[key], found);
        }
    }
}

/// A `const` is an `enum` of one.
fn keyword<'a>(schema: &'a Value, key: &str) -> &'a Value {
    schema.get("const").filter(|_| key == "enum").unwrap_or(&schema[key])
}

fn list(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(values) => values,
        one => std::slice::from_ref(one),
    }
}

fn shown(value: &Value) -> String {
    if value.is_null() { "open".to_owned() } else { value.to_string() }
}
