//! One operation as a skill.

use serde_json::{Value, json};
use skillmap_abi::{Http, Skill, path};

use crate::documents::Documents;
use crate::schema::Bundle;

pub(crate) struct Operation<'a> {
    pub(crate) url: &'a str,
    pub(crate) method: &'a str,
    /// The path item that holds it, and that item's file.
    pub(crate) item: &'a Value,
    pub(crate) file: &'a str,
}

impl Operation<'_> {
    fn own(&self) -> &Value {
        &self.item[self.method]
    }

    pub(crate) fn id(&self) -> String {
        match self.own()["operationId"].as_str() {
            Some(id) if path::is_local_id(id) => id.to_owned(),
            Some(id) if !path::slug(id).is_empty() => path::slug(id),
            _ => path::slug(&format!("{} {}", self.method, self.url)),
        }
    }

    /// The skill and the gaps in its schemas, or why it cannot be called.
    pub(crate) fn skill(
        &self,
        documents: &mut Documents<'_, '_>,
    ) -> Result<(Skill, Vec<String>), String> {
        let texts = [&self.own()["summary"], &self.own()["description"], &self.item["summary"]];
        let description = texts
            .into_iter()
            .filter_map(Value::as_str)
            .map(str::trim)
            .find(|text| !text.is_empty());
        let description = description.map_or_else(
            || format!("Call {} {}.", self.method.to_uppercase(), self.url),
            str::to_owned,
        );
        let (input, mut gaps) = self.input(Bundle::new(documents, "readOnly"))?;
        let mut skill =
            Skill::http(self.id(), description, &Http::new(self.method, self.url)).input(&input);
        if let Some((output, more_gaps)) = self.output(Bundle::new(documents, "writeOnly")) {
            skill = skill.output(&output);
            gaps.extend(more_gaps);
        }
        Ok((skill, gaps))
    }

    fn input(&self, mut bundle: Bundle<'_, '_, '_>) -> Result<(Value, Vec<String>), String> {
        let mut input =
            json!({ "type": "object", "properties": {}, "additionalProperties": false });
        // The operation's own parameters come first, since they override the path's.
        let declared = [self.own(), self.item]
            .into_iter()
            .filter_map(|holder| holder["parameters"].as_array())
            .flatten();
        for parameter in declared {
            let (file, parameter) = bundle.documents.follow(self.file, parameter)?;
            // The schema's type decides how the parameter is sent, so follow any `$ref` first.
            let (file, schema) = bundle.documents.follow(&file, &parameter["schema"])?;
            add_parameter(&mut input, &parameter, bundle.convert(&file, &schema, 0))?;
        }
        for name in self.url.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)) {
            add_key(&mut input, "params", name, json!({ "type": "string" }), true);
        }
        let (file, body) = bundle.documents.follow(self.file, &self.own()["requestBody"])?;
        let takes_body = !["get", "head"].contains(&self.method);
        match json_schema(&body) {
            Some(schema) if takes_body => {
                set(&mut input, "body", bundle.convert(&file, schema, 0), body["required"] == true)
            }
            _ if body["required"] == true || (body.is_object() && self.method != "get") => {
                return Err("it needs a body that cannot be sent as JSON".into());
            }
            _ => {}
        }
        Ok(bundle.finish(input))
    }

    fn output(&self, mut bundle: Bundle<'_, '_, '_>) -> Option<(Value, Vec<String>)> {
        let mut schemas = Vec::new();
        for (_, response) in self.own()["responses"]
            .as_object()?
            .iter()
            .filter(|(status, _)| status.starts_with('2'))
        {
            let (file, response) = bundle.documents.follow(self.file, response).ok()?;
            schemas.extend(json_schema(&response).map(|schema| bundle.convert(&file, schema, 0)));
        }
        let root = if schemas.len() > 1 { json!({ "anyOf": schemas }) } else { schemas.pop()? };
        Some(bundle.finish(root))
    }
}

fn json_schema(holder: &Value) -> Option<&Value> {
    let is_json = |media: &str| {
        media == "*/*" || media.split(';').next().is_some_and(|name| name.trim().ends_with("json"))
    };
    holder["content"]
        .as_object()?
        .iter()
        .find(|(media, _)| is_json(media))
        .map(|(_, media)| &media["schema"])
}

/// Adds a parameter to the input schema. The runtime can only send text, or repeat a query key for
/// an array, so other OpenAPI styles become separate keys or a string that the caller formats.
fn add_parameter(input: &mut Value, parameter: &Value, mut schema: Value) -> Result<(), String> {
    let name = parameter["name"].as_str().ok_or("a parameter has no name")?;
    let is_required = parameter["required"] == true || parameter["in"] == "path";
    let style = parameter["style"].as_str();
    let part = match parameter["in"].as_str() {
        Some("path") if style.is_none_or(|style| style == "simple") => "params",
        Some("query") => "query",
        Some("header") => "headers",
        _ if is_required => {
            return Err(format!("it needs `{name}` in a place or style that a skill cannot send"));
        }
        _ => return Ok(()),
    };
    let is_exploded = parameter["explode"]
        .as_bool()
        .unwrap_or(matches!(style, None | Some("form" | "deepObject")));
    let as_text = |how: String| json!({ "type": "string", "$comment": how });
    if parameter["content"].is_object() {
        schema = as_text("JSON, as text".into());
    } else if part == "query" && schema["type"] == "object" && is_exploded {
        if is_required && !schema["properties"].is_object() {
            return Err(format!("it needs `{name}`, an object with no named keys"));
        }
        for (key, one) in schema["properties"].as_object().into_iter().flatten() {
            let key =
                if style == Some("deepObject") { format!("{name}[{key}]") } else { key.clone() };
            add_key(input, part, &key, one.clone(), false);
        }
        return Ok(());
    } else if schema["type"] == "object"
        || (part == "query" && schema["type"] == "array" && !is_exploded)
    {
        let separator = match style {
            Some("spaceDelimited") => "spaces",
            Some("pipeDelimited") => "`|`",
            _ => "commas",
        };
        schema = as_text(format!("items separated by {separator}"));
    }
    if parameter["description"].is_string() {
        schema["description"] = parameter["description"].clone();
    }
    add_key(input, part, name, schema, is_required);
    Ok(())
}

/// Adds a key to `params`, `query` or `headers`, unless it is there.
fn add_key(input: &mut Value, part: &str, key: &str, schema: Value, is_required: bool) {
    let mut object = Some(input["properties"][part].take())
        .filter(Value::is_object)
        .unwrap_or(json!({ "type": "object" }));
    if object.get("properties").is_none_or(|properties| properties.get(key).is_none()) {
        set(&mut object, key, schema, is_required);
    }
    let has_required = object.get("required").is_some();
    set(input, part, object, has_required);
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
