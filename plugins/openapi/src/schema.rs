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
    inlined: HashSet<Address>,
    names: HashMap<Address, String>,
    pending: Vec<(String, String, Value)>,
    gaps: Vec<String>,
}

impl<'d, 'a, 'h> Bundle<'d, 'a, 'h> {
    pub(crate) fn new(documents: &'d mut Documents<'a, 'h>, unsent: &'static str) -> Self {
        let (inlined, names, pending, gaps) = Default::default();
        Self { documents, unsent, inlined, names, pending, gaps }
    }

    /// `root` with its definitions, and the references that led nowhere.
    pub(crate) fn finish(mut self, mut root: Value) -> (Value, Vec<String>) {
        while let Some((name, file, schema)) = self.pending.pop() {
            root["$defs"][name] = self.convert(&file, &schema, DEEPEST_INLINE);
        }
        (root, self.gaps)
    }

    pub(crate) fn convert(&mut self, file: &str, schema: &Value, depth: usize) -> Value {
        let Some(keywords) = schema.as_object() else {
            return if *schema == false { json!({ "not": {} }) } else { json!({}) };
        };
        let mut converted = Map::new();
        for (keyword, value) in keywords {
            let mut inner = |schema| self.convert(file, schema, depth + 1);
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
        self.modernize(file, schema, &mut converted);
        let whole = match schema["$ref"].as_str() {
            Some(reference) => self.beside_reference(file, reference, converted, depth),
            None => converted.into(),
        };
        // The standard ignores `nullable` beside `allOf` or `enum`, but authors who write it there
        // mean to allow `null`.
        let is_plain = schema["type"].is_string()
            && ["enum", "allOf", "oneOf", "anyOf"].iter().all(|key| schema.get(key).is_none());
        if schema["nullable"] == true && !is_plain {
            json!({ "anyOf": [whole, { "type": "null" }] })
        } else {
            whole
        }
    }

    fn beside_reference(
        &mut self,
        file: &str,
        reference: &str,
        converted: Map<String, Value>,
        depth: usize,
    ) -> Value {
        let mut target = self.reference(file, reference, depth);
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
    fn modernize(&mut self, file: &str, original: &Value, schema: &mut Map<String, Value>) {
        if let (Some(true), Some(name)) =
            (original["nullable"].as_bool(), original["type"].as_str())
        {
            schema["type"] = json!([name, "null"]);
        }
        for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")]
        {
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
        let properties = original["properties"].as_object().into_iter().flatten();
        let mut is_unsent = |one: &Value| {
            one[self.unsent] == true
                || self
                    .documents
                    .follow(file, one)
                    .is_ok_and(|(_, target)| target[self.unsent] == true)
        };
        let unsent: Vec<_> =
            properties.filter(|(_, one)| is_unsent(one)).map(|(key, _)| json!(key)).collect();
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            required.retain(|key| !unsent.contains(key));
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
