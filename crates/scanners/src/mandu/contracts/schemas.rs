//! An endpoint's input as `{params, query, body, headers}`, and its 2xx body.

use serde_json::{Map, Value as Json, json};

use super::endpoints::Endpoint;
use super::pattern::Pattern;
use crate::typescript::eval::Value;
use crate::typescript::json_schema::{Emitter, Transport};

type Keywords = Map<String, Json>;

pub(super) fn input<'a>(
    emitter: &mut Emitter<'_, 'a>,
    endpoint: &Endpoint<'a>,
    pattern: Option<&Pattern>,
) -> Json {
    let input_part = if ["GET", "HEAD", "DELETE"].contains(&endpoint.method.as_str()) {
        "query"
    } else {
        "body"
    };
    let declared = |part: &str| match endpoint.request.get(part) {
        Value::Undefined if part == input_part => endpoint.input,
        value => value,
    };
    let mut schema_of = |part, transport| {
        let value = declared(part);
        (!value.is_undefined() && !Emitter::is_nothing(value))
            .then(|| emitter.zod(value, endpoint.site, transport))
    };
    let (mut params, mut query) =
        (schema_of("params", Transport::Url), schema_of("query", Transport::Url));
    let (body, headers) =
        (schema_of("body", Transport::Body), schema_of("headers", Transport::Url));
    for (name, is_required) in pattern.iter().flat_map(|pattern| &pattern.parameters) {
        // An operation's one `input` holds its path parameters too.
        let moved = match &mut query {
            Some(query) if !endpoint.input.is_undefined() => take_property(query, name),
            _ => None,
        };
        add_parameter(params.get_or_insert_default(), name, moved, *is_required);
    }

    let (mut properties, mut required) = (Keywords::new(), Vec::new());
    for (part, schema) in
        [("params", params), ("query", query), ("body", body), ("headers", headers)]
    {
        let Some(schema) = schema else { continue };
        let is_required = match part {
            "params" => requires_a_key(&schema),
            "body" => !emitter.is_optional(declared(part), endpoint.site),
            _ => requires_a_key(&schema) && !emitter.is_optional(declared(part), endpoint.site),
        };
        if is_required {
            required.push(part);
        }
        properties.insert(part.into(), schema.into());
    }
    let mut root = Keywords::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties.into()),
    ]);
    if !required.is_empty() {
        root.insert("required".into(), required.into());
    }
    // Reject other keys, which the runtime would silently leave out of the request.
    root.insert("additionalProperties".into(), false.into());
    emitter.finish(root)
}

/// Removes a key from an object's schema, and from each side of an intersection or union.
fn take_property(object: &mut Keywords, name: &str) -> Option<Json> {
    let own = object.get_mut("properties").and_then(|all| all.as_object_mut()?.shift_remove(name));
    if let Some(required) = object.get_mut("required").and_then(Json::as_array_mut) {
        required.retain(|key| key != name);
        if required.is_empty() {
            object.shift_remove("required");
        }
    }
    let mut from_sides = |keyword: &str| -> Vec<_> {
        let sides = object.get_mut(keyword).and_then(Json::as_array_mut).into_iter().flatten();
        sides.filter_map(|side| take_property(side.as_object_mut()?, name)).collect()
    };
    let (all, mut any, one) = (from_sides("allOf"), from_sides("anyOf"), from_sides("oneOf"));
    // The removed key may have been the only difference between the alternatives.
    if !one.is_empty()
        && let Some(sides) = object.shift_remove("oneOf")
    {
        object.insert("anyOf".into(), sides);
    }
    any.extend(one);
    combined("allOf", own.into_iter().chain(all).chain(combined("anyOf", any)))
}

fn combined(keyword: &str, schemas: impl IntoIterator<Item = Json>) -> Option<Json> {
    let mut distinct = Vec::new();
    for schema in schemas {
        if !distinct.contains(&schema) {
            distinct.push(schema);
        }
    }
    if distinct.len() > 1 { Some(json!({ keyword: distinct })) } else { distinct.pop() }
}

/// Whether the schema rejects an empty object.
fn requires_a_key(schema: &Keywords) -> bool {
    let sides = |keyword| {
        let sides = schema.get(keyword).and_then(Json::as_array)?.iter();
        Some(sides.map(|side| side.as_object().is_some_and(requires_a_key)))
    };
    schema.contains_key("required")
        || sides("allOf").is_some_and(|mut sides| sides.any(|requires| requires))
        || sides("anyOf").or(sides("oneOf")).is_some_and(|mut sides| sides.all(|requires| requires))
}

fn add_parameter(params: &mut Keywords, name: &str, schema: Option<Json>, is_required: bool) {
    params.entry("type").or_insert("object".into());
    if let Some(properties) = params.entry("properties").or_insert(json!({})).as_object_mut() {
        properties.entry(name).or_insert(schema.unwrap_or(json!({ "type": "string" })));
    }
    if is_required
        && let Some(required) = params.entry("required").or_insert(json!([])).as_array_mut()
        && !required.iter().any(|key| key == name)
    {
        required.push(name.into());
    }
}

pub(super) fn output<'a>(emitter: &mut Emitter<'_, 'a>, endpoint: &Endpoint<'a>) -> Option<Json> {
    let bodies =
        match endpoint.response {
            Value::Object(by_status) => {
                let successes = by_status
                    .entries
                    .iter()
                    .filter(|(status, _)| status.len() == 3 && status.starts_with('2'));
                let bodies = successes.map(|(_, &(body, _))| {
                    if let Value::Object(_) = body { body.get("schema") } else { body }
                });
                bodies.chain(by_status.open.map(Value::Unknown)).collect()
            }
            body => vec![body],
        };
    let schemas = bodies
        .into_iter()
        .filter(|&body| !body.is_undefined() && !Emitter::is_nothing(body))
        .map(|body| emitter.zod(body, endpoint.site, Transport::Response).into());
    let Json::Object(root) = combined("anyOf", schemas)? else { return None };
    Some(emitter.finish(root))
}
