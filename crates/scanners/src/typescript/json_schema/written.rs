//! JSON Schema and plain data that are written out as object literals.

use serde_json::Value as Json;

use super::{Emitter, Keywords, Transport};
use crate::typescript::eval::{Object, Site, Value};

impl<'a> Emitter<'_, 'a> {
    /// A module's `input` or `output`: JSON Schema, a zod schema, or a zod schema for each key.
    pub(crate) fn written(
        &mut self,
        value: Value<'a>,
        site: Site<'a>,
        transport: Transport,
    ) -> Json {
        self.transport = transport;
        let value = self.object_of_shape(value, site).unwrap_or(value);
        match self.subschema(value, site) {
            Json::Object(keywords) => self.finish(keywords),
            other => other,
        }
    }

    /// `z.object(value)`, if `value` is like `{ to: z.string() }`, which MCP's SDK taught people.
    fn object_of_shape(&self, value: Value<'a>, site: Site<'a>) -> Option<Value<'a>> {
        let Value::Object(object) = value else { return None };
        let mut known = object.entries.values().filter(|(field, _)| field.as_gap().is_none());
        let &(Value::Zod(first), _) = known.next()? else { return None };
        let is_shape = known.all(|(field, _)| matches!(field, Value::Zod(_)));
        is_shape.then(|| self.evaluator.zod_function(first.version, "object", &[value], site))
    }

    /// Plain data. `None` if it is absent, or a gap if any of it is unknown.
    pub(super) fn data(&mut self, value: Value<'a>, site: Site<'a>) -> Option<Json> {
        let data = |this: &mut Self| match value {
            Value::Undefined => None,
            Value::List(items) => items.iter().map(|&item| this.data(item, site)).collect(),
            Value::Object(Object { open: None, entries, .. }) => {
                let present = entries.iter().filter(|(_, (value, _))| !value.is_undefined());
                present.map(|(&key, &(value, site))| Some((key, this.data(value, site)?))).collect()
            }
            _ => {
                // One long text, used many times, must not grow without bound.
                let length = value.as_text().map_or(0, str::len);
                let open = if let Value::Object(object) = value { object.open } else { None };
                let unknown =
                    || open.unwrap_or_else(|| this.evaluator.instead_of(value, "JSON", site));
                let json = this
                    .evaluator
                    .spend(length, site)
                    .and_then(|()| value.to_primitive().ok_or_else(unknown));
                json.map_err(|gap| this.gaps.push(gap)).ok()
            }
        };
        self.descend(site, data).flatten()
    }

    fn subschema(&mut self, value: Value<'a>, site: Site<'a>) -> Json {
        match value {
            Value::Zod(zod) => self.schema(zod).into(),
            Value::Object(object) => {
                self.descend(site, |this| this.keywords_of(object)).unwrap_or_default().into()
            }
            Value::List(items) => {
                let each = |this: &mut Self| {
                    items.iter().map(|&item| this.subschema(item, site)).collect()
                };
                self.descend(site, each).unwrap_or_default()
            }
            _ => self.data(value, site).unwrap_or_else(|| Keywords::new().into()),
        }
    }

    /// Leaves out each keyword that is unknown, and any that would then reject more.
    fn keywords_of(&mut self, object: &'a Object<'a>) -> Keywords {
        self.gaps.extend(object.open);
        let mut keywords = Keywords::new();
        let mut lacks_some = object.open.is_some();
        for (&keyword, &(value, site)) in
            object.entries.iter().filter(|(_, (value, _))| !value.is_undefined())
        {
            let gaps_before = self.gaps.len();
            let json = match (keyword, value) {
                (
                    "properties" | "patternProperties" | "$defs" | "definitions"
                    | "dependentSchemas",
                    Value::Object(named),
                ) => {
                    self.gaps.extend(named.open);
                    lacks_some |= named.open.is_some();
                    Some(
                        named
                            .entries
                            .iter()
                            .map(|(&name, &(one, site))| (name, self.subschema(one, site)))
                            .collect(),
                    )
                }
                ("required", Value::List(keys)) => {
                    Some(keys.iter().filter_map(|&key| self.data(key, site)).collect())
                }
                (
                    "items"
                    | "prefixItems"
                    | "additionalItems"
                    | "additionalProperties"
                    | "propertyNames"
                    | "anyOf"
                    | "allOf"
                    | "oneOf"
                    | "then"
                    | "else",
                    Value::Object(_) | Value::List(_) | Value::Zod(_),
                ) => Some(self.subschema(value, site)),
                _ => self.data(value, site),
            };
            lacks_some |= json.is_none()
                && ["properties", "patternProperties", "prefixItems"].contains(&keyword);
            // Widened choices may overlap where the real ones do not.
            let keyword =
                if keyword == "oneOf" && self.gaps.len() > gaps_before { "anyOf" } else { keyword };
            keywords.extend(json.map(|json| (keyword.to_owned(), json)));
        }
        if lacks_some {
            keywords.retain(|keyword, _| {
                !["additionalProperties", "unevaluatedProperties", "items"]
                    .contains(&keyword.as_str())
            });
        }
        keywords
    }
}
