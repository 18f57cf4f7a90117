//! OpenAPI's schemas as self-contained JSON Schema 2020-12.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use crate::documents::{Address, Documents};

/// Below this depth, a `$ref` is kept as a reference and not inlined.
const DEEPEST_INLINE: usize = 12;
const OPENAPI_ONLY: [&str; 8] =
    ["$ref", "$id", "$schema", "nullable", "discriminator", "xml", "externalDocs", "example"];

/// Builds one whole schema. The first use of a reference is written in place, and any other goes
/// through `$defs`, so that neither cycles nor sharing make it grow.
pub(crate) struct Bundle<'d, 'a, 'h> {
    pub(crate) documents: &'d mut Documents<'a, 'h>,
    /// The keyword that marks a property as not sent: `readOnly` in a request, `writeOnly` in a
    /// response.
    unsent: &'static str,
    /// OpenAPI 3.0 ignores the keywords beside a `$ref`, and 3.1 applies them.
    has_ref_siblings: bool,
    inlined: HashSet<Address>,
    names: HashMap<Address, String>,
    pending: Vec<(String, String, Value)>,
    gaps: Vec<String>,
}

impl<'d, 'a, 'h> Bundle<'d, 'a, 'h> {
    pub(crate) fn new(
        documents: &'d mut Documents<'a, 'h>,
        unsent: &'static str,
        has_ref_siblings: bool,
    ) -> Self {
        let (inlined, names, pending, gaps) = Default::default();
        Self { documents, unsent, has_ref_siblings, inlined, names, pending, gaps }
    }

    /// `root` with its definitions, and the references that led nowhere.
    pub(crate) fn finish(mut self, mut root: Value) -> (Value, Vec<String>) {
        while let Some((name, file, schema)) = self.pending.pop() {
            root["$defs"][name] = self.convert(&file, &schema, DEEPEST_INLINE);
        }
        (root, self.gaps)
    }

    pub(crate) fn convert(&mut self, file: &str, schema: &Value, depth: usize) -> Value {
        let mut unsent = Vec::new();
        for (file, part) in self.parts_of(file, schema) {
            for (key, property) in part["properties"].as_object().into_iter().flatten() {
                if self.parts_of(&file, property).iter().any(|(_, one)| one[self.unsent] == true) {
                    unsent.push(json!(key));
                }
            }
        }
        self.convert_without(file, schema, depth, &unsent)
    }

    /// `schema` and all that it takes in through `$ref` and `allOf`, each with its file.
    fn parts_of(&mut self, file: &str, schema: &Value) -> Vec<(String, Value)> {
        let (mut parts, mut seen) = (Vec::new(), HashSet::new());
        let mut pending = vec![(file.to_owned(), schema.clone())];
        while let Some((file, part)) = pending.pop() {
            pending.extend(
                part["allOf"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|one| (file.clone(), one.clone())),
            );
            if let Some(reference) = part["$ref"].as_str()
                && let Ok((address, target)) = self.documents.resolve(&file, reference)
                && seen.insert(address.clone())
            {
                pending.push((address.0, target.clone()));
            }
            parts.push((file, part));
        }
        parts
    }

    /// One side of an `allOf` may require a key that another marks as not sent, so all get `unsent`.
    fn convert_without(
        &mut self,
        file: &str,
        schema: &Value,
        depth: usize,
        unsent: &[Value],
    ) -> Value {
        let Some(keywords) = schema.as_object() else {
            return if *schema == false { json!({ "not": {} }) } else { json!({}) };
        };
        let gaps_before = self.gaps.len();
        let mut converted = Map::new();
        for (keyword, value) in keywords {
            if schema["$ref"].is_string() && !self.has_ref_siblings && keyword != "description" {
                continue;
            }
            let mut inner = |schema| match keyword.as_str() {
                "allOf" => self.convert_without(file, schema, depth + 1, unsent),
                _ => self.convert(file, schema, depth + 1),
            };
            let value = match (keyword.as_str(), value) {
                (keyword, _)
                    if OPENAPI_ONLY.contains(&keyword)
                        || keyword.starts_with("x-")
                        || keyword == "$defs" =>
                {
                    continue;
                }
                ("properties" | "patternProperties" | "dependentSchemas", Value::Object(named)) => {
                    named.iter().map(|(name, one)| (name, inner(one))).collect()
                }
                ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(list)) => {
                    list.iter().map(inner).collect()
                }
                (
                    "items"
                    | "additionalProperties"
                    | "unevaluatedProperties"
                    | "propertyNames"
                    | "contains"
                    | "not"
                    | "if"
                    | "then"
                    | "else",
                    Value::Object(_),
                ) => inner(value),
                _ => value.clone(),
            };
            converted.insert(keyword.clone(), value);
        }
        // Widened choices may overlap where the real ones do not.
        if self.gaps.len() > gaps_before
            && let Some(choices) = converted.shift_remove("oneOf")
        {
            converted.entry("anyOf").or_insert(choices);
        }
        modernize(schema, &mut converted);
        if let Some(Value::Array(required)) = converted.get_mut("required") {
            required.retain(|key| !unsent.contains(key));
        }
        let whole = match schema["$ref"].as_str() {
            Some(reference) => beside(self.target(file, reference, depth, unsent), converted),
            None => converted.into(),
        };
        // The standard ignores `nullable` beside `allOf` or `enum`, but authors who write it there
        // mean to allow `null`.
        let is_plain = schema["type"].is_string()
            && schema.get("$ref").is_none()
            && ["enum", "allOf", "oneOf", "anyOf"].iter().all(|key| schema.get(key).is_none());
        if schema["nullable"] == true && !is_plain {
            json!({ "anyOf": [whole, { "type": "null" }] })
        } else {
            whole
        }
    }

    /// A shared definition cannot serve where a sibling has made one of its required keys unsent.
    fn target(&mut self, file: &str, reference: &str, depth: usize, unsent: &[Value]) -> Value {
        let link = json!({ "$ref": reference });
        let parts = if unsent.is_empty() { Vec::new() } else { self.parts_of(file, &link) };
        let needs_own_copy = unsent.iter().any(|key| {
            let is_marked = |part: &Value| {
                part["properties"][key.as_str().unwrap_or_default()][self.unsent] == true
            };
            let requires =
                |part: &Value| part["required"].as_array().is_some_and(|all| all.contains(key));
            parts.iter().any(|(_, part)| requires(part))
                && !parts.iter().any(|(_, part)| is_marked(part))
        });
        match self.documents.follow(file, &link) {
            Ok((file, target)) if needs_own_copy && depth < DEEPEST_INLINE => {
                self.convert_without(&file, &target, depth + 1, unsent)
            }
            _ => self.reference(file, reference, depth),
        }
    }

    fn reference(&mut self, file: &str, reference: &str, depth: usize) -> Value {
        let (address, target) = match self.documents.resolve(file, reference) {
            Ok((address, _)) if self.names.contains_key(&address) => (address, Value::Null),
            Ok((address, target)) => (address, target.clone()),
            Err(fault) => {
                self.gaps.push(fault);
                return json!({});
            }
        };
        if !self.names.contains_key(&address) {
            if let Err(fault) = self.documents.follow(&address.0, &target) {
                self.gaps.push(fault);
                return json!({});
            }
            if depth < DEEPEST_INLINE && self.inlined.insert(address.clone()) {
                return self.convert(&address.0, &target, depth + 1);
            }
            let last: String = address
                .1
                .rsplit('/')
                .next()
                .unwrap_or_default()
                .chars()
                .filter(char::is_ascii_alphanumeric)
                .collect();
            let name = format!("{last}_{}", self.names.len() + 1);
            self.pending.push((name.clone(), address.0.clone(), target));
            self.names.insert(address.clone(), name);
        }
        json!({ "$ref": format!("#/$defs/{}", self.names[&address]) })
    }
}

/// What a `$ref` leads to, with the keywords that stand beside it.
fn beside(mut target: Value, converted: Map<String, Value>) -> Value {
    if converted.keys().any(|key| {
        !["description", "title", "default", "deprecated", "readOnly", "writeOnly"]
            .contains(&key.as_str())
    }) {
        return json!({ "allOf": [target, converted] });
    }
    for (keyword, value) in converted {
        target[keyword] = value;
    }
    target
}

/// Rewrites OpenAPI 3.0's own keywords as standard JSON Schema.
fn modernize(original: &Value, schema: &mut Map<String, Value>) {
    if let (Some(true), Some(name)) =
        (original["nullable"].as_bool(), schema.get("type").and_then(Value::as_str))
    {
        schema["type"] = json!([name, "null"]);
    }
    for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if let Some(is_exclusive) = original[exclusive].as_bool() {
            schema.shift_remove(exclusive);
            let bound = is_exclusive.then(|| schema.shift_remove(bound)).flatten();
            schema.extend(bound.map(|bound| (exclusive.to_owned(), bound)));
        }
    }
    // A discriminator picks the choice, so the choices themselves may overlap.
    if original["discriminator"].is_object()
        && let Some(choices) = schema.shift_remove("oneOf")
    {
        schema.insert("anyOf".into(), choices);
    }
}
