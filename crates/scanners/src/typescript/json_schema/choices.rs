//! Schemas that offer or combine alternatives: enums, unions, intersections and `null`.

use serde_json::{Value as Json, json};

use super::emit::keywords;
use super::{Emitter, Keywords, Version, Zod};
use crate::typescript::eval::{Site, Value};

impl<'a> Emitter<'_, 'a> {
    pub(super) fn choices(
        &mut self,
        values: impl Iterator<Item = Value<'a>>,
        site: Site<'a>,
    ) -> Keywords {
        let (mut choices, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        for value in values.filter(|value| !value.is_undefined()) {
            let Some(choice) = self.data(value, site) else { return Keywords::new() };
            if seen.insert(choice.clone()) {
                choices.push(choice);
            }
        }
        let type_of = |choice: &Json| match choice {
            Json::String(_) => "string",
            Json::Bool(_) => "boolean",
            Json::Null => "null",
            _ => "number",
        };
        match &choices[..] {
            [] => keywords([("not", json!({}))]),
            [Json::Null] => keywords([("type", "null".into())]),
            [only] => keywords([("type", type_of(only).into()), ("const", only.clone())]),
            [first, rest @ ..] if rest.iter().all(|other| type_of(other) == type_of(first)) => {
                keywords([("type", type_of(first).into()), ("enum", choices.into())])
            }
            _ => keywords([("enum", choices.into())]),
        }
    }

    pub(super) fn union(
        &mut self,
        options: &'a [Value<'a>],
        is_exclusive: bool,
        site: Site<'a>,
    ) -> Keywords {
        let gaps_before = self.gaps.len();
        let options = options.iter().filter(|option| !Self::is_nothing(**option));
        let options: Vec<Json> = options
            .map(|&option| self.schema(self.evaluator.as_zod(option, site)).into())
            .collect();
        // Widened options may overlap where the real ones do not.
        let is_exclusive = is_exclusive && self.gaps.len() == gaps_before;
        if options.is_empty() {
            keywords([("not", json!({}))])
        } else {
            keywords([(if is_exclusive { "oneOf" } else { "anyOf" }, options.into())])
        }
    }

    pub(super) fn intersection(&mut self, sides: [&'a Zod<'a>; 2], zod: &Zod<'a>) -> Keywords {
        let mut sides = sides.map(|side| self.schema(side));
        let is_strict =
            |side: &Keywords| side.get("additionalProperties") == Some(&Json::Bool(false));
        let mut all = Keywords::new();
        // zod 4 rejects a key only if both sides do.
        if zod.version != Version::Three {
            if sides.iter().all(is_strict) {
                let properties =
                    sides.iter().filter_map(|side| side.get("properties")?.as_object());
                let keys = properties
                    .flat_map(|properties| properties.keys().map(|key| (key.clone(), true.into())));
                all = keywords([
                    ("properties", keys.collect::<Keywords>().into()),
                    ("additionalProperties", false.into()),
                ]);
            }
            for side in sides.iter_mut().filter(|side| is_strict(side)) {
                side.shift_remove("additionalProperties");
            }
            if sides.iter_mut().map(allow_other_keys).filter(|&was_closed| was_closed).count() > 0 {
                self.gaps.push(
                    self.evaluator
                        .gap(zod.site, "JSON Schema cannot say which keys this intersection takes"),
                );
            }
        }
        all.insert("allOf".into(), sides.into_iter().map(Json::from).collect());
        all
    }
}

/// Lifts every rule on which keys an object may have, and says whether there was one.
fn allow_other_keys(schema: &mut Keywords) -> bool {
    let mut was_closed = schema.contains_key("propertyNames")
        || schema.get("additionalProperties") == Some(&Json::Bool(false));
    if was_closed {
        schema.retain(|keyword, _| keyword != "propertyNames" && keyword != "additionalProperties");
    }
    let combined = schema.iter_mut().filter(|(keyword, _)| keyword.ends_with("Of"));
    for part in combined
        .filter_map(|(_, parts)| parts.as_array_mut())
        .flatten()
        .filter_map(Json::as_object_mut)
    {
        was_closed |= allow_other_keys(part);
    }
    was_closed
}

pub(super) fn or_null(mut schema: Keywords) -> Keywords {
    let is_combined = ["const", "anyOf", "oneOf", "allOf", "not", "$ref"]
        .iter()
        .any(|key| schema.contains_key(*key));
    match schema.get("type").and_then(Json::as_str) {
        Some("null") => {}
        Some(name) if !is_combined => {
            schema["type"] = json!([name, "null"]);
            if let Some(choices) = schema.get_mut("enum").and_then(Json::as_array_mut) {
                choices.push(Json::Null);
            }
        }
        _ => return keywords([("anyOf", json!([schema, { "type": "null" }]))]),
    }
    schema
}
