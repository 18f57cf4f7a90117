//! An operation's parameters and body as one input, and how each is sent.

use std::collections::HashSet;

use serde_json::{Value, json};
use skillmap_abi::{Http, Style};

use crate::operation::Operation;
use crate::schema::Bundle;

const QUERY_STYLES: [&str; 4] = ["form", "spaceDelimited", "pipeDelimited", "deepObject"];

const FORM: &str = "application/x-www-form-urlencoded";
/// The specification says to ignore a header parameter with one of these names.
const IGNORED_HEADERS: [&str; 3] = ["accept", "content-type", "authorization"];

pub(crate) struct Input<'i, 'd, 'a, 'h> {
    schema: Value,
    call: &'i mut Http,
    bundle: Bundle<'d, 'a, 'h>,
}

pub(crate) fn is_json(media_type: &str) -> bool {
    let name = media_type.split(';').next().unwrap_or_default().trim();
    matches!(name, "*/*" | "application/*") || name.ends_with("/json") || name.ends_with("+json")
}

impl<'i, 'd, 'a, 'h> Input<'i, 'd, 'a, 'h> {
    /// The input's schema and its gaps. `call` learns how the values are sent.
    pub(crate) fn read(
        operation: &Operation<'_>,
        call: &'i mut Http,
        bundle: Bundle<'d, 'a, 'h>,
    ) -> Result<(Value, Vec<String>), String> {
        let schema = json!({ "type": "object", "properties": {}, "additionalProperties": false });
        let mut input = Self { schema, call, bundle };
        // The operation's own parameters come first, since they override the path's.
        let holders = [operation.own(), operation.item].into_iter();
        let mut seen = HashSet::new();
        for parameter in holders.filter_map(|holder| holder["parameters"].as_array()).flatten() {
            let (file, parameter) = input.bundle.documents.follow(operation.file, parameter)?;
            if seen.insert((parameter["in"].clone(), parameter["name"].clone())) {
                input.add_parameter(&file, &parameter)?;
            }
        }
        for name in
            operation.url.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
        {
            if !seen.contains(&("path".into(), name.into())) {
                input.add_key("params", name, json!({ "type": "string" }), true);
            }
        }
        let (file, body) =
            input.bundle.documents.follow(operation.file, &operation.own()["requestBody"])?;
        if !["get", "head"].contains(&operation.method) {
            input.add_body(&file, &body)?;
        } else if body["required"] == true {
            return Err("it needs a body, which this method cannot send".into());
        }
        Ok(input.bundle.finish(input.schema))
    }

    fn add_parameter(&mut self, file: &str, parameter: &Value) -> Result<(), String> {
        let name = parameter["name"].as_str().ok_or("a parameter has no name")?;
        let place = parameter["in"].as_str().unwrap_or_default();
        let (part, styles): (_, &[_]) = match place {
            "path" => ("params", &["simple", "label", "matrix"]),
            "query" => ("query", &QUERY_STYLES),
            "header" => ("headers", &["simple"]),
            "cookie" => ("cookies", &["form"]),
            _ => {
                return Err(format!(
                    "its parameter `{name}` goes in `{place}`, which a skill cannot send"
                ));
            }
        };
        // A credential comes from the settings, and must not be asked of an agent.
        let is_credential = self
            .call
            .credentials
            .iter()
            .any(|one| one.place == place && one.name.eq_ignore_ascii_case(name));
        if is_credential || (place == "header" && IGNORED_HEADERS.contains(&&*name.to_lowercase()))
        {
            return Ok(());
        }

        let (style, declared) =
            match parameter["content"].as_object().and_then(|all| all.iter().next()) {
                Some((media_type, media)) if is_json(media_type) => {
                    (Style { style: "json".into(), explode: false }, &media["schema"])
                }
                Some(_) => (style_of(&Value::Null, styles)?, &json!({ "type": "string" })),
                None => (style_of(parameter, styles)?, &parameter["schema"]),
            };
        let mut schema = self.bundle.convert(file, declared, 0);
        let is_scalar = |schema: &Value| {
            matches!(schema["type"].as_str(), Some("string" | "number" | "integer" | "boolean"))
        };
        // The runtime's default is right for a scalar, and for a query's array of them.
        let is_default = (is_scalar(&schema) && style.style == styles[0])
            || (style.style == "form" && style.explode && is_scalar(&schema["items"]));
        if !is_default {
            self.call.styles.insert(pointer(part, name), style);
        }
        if parameter["description"].is_string() {
            schema["description"] = parameter["description"].clone();
        }
        self.add_key(part, name, schema, parameter["required"] == true || place == "path");
        Ok(())
    }

    fn add_body(&mut self, file: &str, body: &Value) -> Result<(), String> {
        let Some(content) = body["content"].as_object().filter(|all| !all.is_empty()) else {
            return Ok(());
        };
        let offered = |fits: fn(&str) -> bool| content.iter().find(|(name, _)| fits(name));
        let is_text = |name: &str| {
            !name.contains('*') && (name.starts_with("text/") || name.ends_with("xml"))
        };
        let chosen = offered(|name| name == "application/json")
            .or(offered(is_json))
            .or(offered(|name| name.starts_with(FORM)))
            .or(offered(is_text));
        let Some((media_type, media)) = chosen else {
            let names: Vec<_> = content.keys().map(String::as_str).collect();
            return Err(format!("its body is {}, which a skill cannot send", names.join(" or ")));
        };
        let mut schema = self.bundle.convert(file, &media["schema"], 0);
        if media_type.starts_with(FORM) {
            for (key, encoding) in media["encoding"].as_object().into_iter().flatten() {
                if encoding.get("style").or(encoding.get("explode")).is_some() {
                    self.call
                        .styles
                        .insert(pointer("body", key), style_of(encoding, &QUERY_STYLES)?);
                }
            }
        } else if !is_json(media_type) && schema["type"] != "string" {
            if schema != json!({}) {
                return Err(format!(
                    "its body is {media_type} with a structure, which a skill cannot write"
                ));
            }
            schema = json!({ "type": "string" });
        }
        if media_type != "application/json" && !media_type.contains('*') {
            self.call.media_type = Some(media_type.clone());
        }
        set(&mut self.schema, "body", schema, body["required"] == true);
        Ok(())
    }

    /// Adds a key to `params`, `query`, `headers` or `cookies`.
    fn add_key(&mut self, part: &str, key: &str, schema: Value, is_required: bool) {
        let known = Some(self.schema["properties"][part].take()).filter(Value::is_object);
        let mut object = known.unwrap_or(json!({ "type": "object" }));
        set(&mut object, key, schema, is_required);
        let has_required = object.get("required").is_some();
        set(&mut self.schema, part, object, has_required);
    }
}

/// The first of `allowed` is the default.
fn style_of(holder: &Value, allowed: &[&str]) -> Result<Style, String> {
    let style = holder["style"].as_str().unwrap_or(allowed[0]);
    if !allowed.contains(&style) {
        return Err(format!("a parameter has the style `{style}`, which does not apply there"));
    }
    // `deepObject` has no form that is not exploded.
    let explode = style == "deepObject" || holder["explode"].as_bool().unwrap_or(style == "form");
    Ok(Style { style: style.into(), explode })
}

fn pointer(part: &str, key: &str) -> String {
    format!("/{part}/{}", key.replace('~', "~0").replace('/', "~1"))
}

fn set(object: &mut Value, key: &str, schema: Value, is_required: bool) {
    object["properties"][key] = schema;
    let mut required =
        object.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    if is_required && !required.contains(&json!(key)) {
        required.push(key.into());
        object["required"] = required.into();
    }
}
