//! Objects, records, arrays and tuples.

use serde_json::{Value as Json, json};

use super::checks::tighten;
use super::emit::keywords;
use super::{Emitter, Keywords, Shape, Version, Zod, ZodKind};
use crate::typescript::eval::Value;

impl<'a> Emitter<'_, 'a> {
    pub(super) fn container(&mut self, zod: &'a Zod<'a>) -> Keywords {
        self.containers += 1;
        let schema = match zod.kind {
            ZodKind::Array(element) => self.array(zod, element),
            ZodKind::Tuple(items, rest) => self.tuple(zod, items, rest),
            ZodKind::Record { key, value, is_partial } => {
                self.record(key, value, !is_partial && zod.version == Version::Four)
            }
            ZodKind::Object(shape) => self.object(shape),
            _ => Keywords::new(),
        };
        self.containers -= 1;
        schema
    }

    fn array(&mut self, zod: &'a Zod<'a>, element: &'a Zod<'a>) -> Keywords {
        let mut schema =
            keywords([("type", "array".into()), ("items", self.schema(element).into())]);
        for check in &zod.checks {
            match Self::lengths(check) {
                Some((least, most)) => {
                    if let Some(least) = least {
                        tighten(&mut schema, "minItems", least);
                    }
                    if let Some(most) = most {
                        tighten(&mut schema, "maxItems", most);
                    }
                }
                None => self.cannot_say(check),
            }
        }
        schema
    }

    fn tuple(
        &mut self,
        zod: &'a Zod<'a>,
        items: &'a [Value<'a>],
        rest: Option<&'a Zod<'a>>,
    ) -> Keywords {
        let items: Vec<_> =
            items.iter().map(|&item| self.evaluator.as_zod(item, zod.site)).collect();
        let least = match zod.version {
            Version::Three => items.len(),
            _ => {
                let allows =
                    if rest.is_some() { Self::takes_undefined } else { Self::may_be_absent };
                items.iter().rposition(|item| !allows(self, item)).map_or(0, |last| last + 1)
            }
        };
        let mut schema = keywords([("type", "array".into())]);
        if !items.is_empty() {
            schema.insert(
                "prefixItems".into(),
                items.iter().map(|item| Json::from(self.schema(item))).collect(),
            );
        }
        schema.insert("minItems".into(), least.into());
        match rest {
            Some(rest) => schema.insert("items".into(), self.schema(rest).into()),
            None => schema.insert("maxItems".into(), items.len().into()),
        };
        schema
    }

    fn record(
        &mut self,
        key: Option<&'a Zod<'a>>,
        value: &'a Zod<'a>,
        is_exhaustive: bool,
    ) -> Keywords {
        let mut schema = keywords([("type", "object".into())]);
        let gaps_before = self.gaps.len();
        let names = key.map(|key| self.schema(key)).unwrap_or_default();
        let listed = listed_texts(&names.clone().into());
        if listed.is_some() || names.get("type") == Some(&json!("string")) {
            // Each key goes through the value's schema, even one that is absent.

            if is_exhaustive && !self.takes_undefined(value) && self.gaps.len() == gaps_before {
                schema.extend(listed.map(|keys| ("required".into(), keys.into())));
            }
            if names.len() > 1 || names.contains_key("anyOf") {
                schema.insert("propertyNames".into(), names.into());
            }
        } else if let Some(key) = key
            && !names.is_empty()
        {
            self.gaps
                .push(self.evaluator.gap(key.site, "JSON Schema cannot say keys of this type"));
        }
        schema.insert("additionalProperties".into(), self.schema(value).into());
        schema
    }

    fn object(&mut self, shape: Shape<'a>) -> Keywords {
        let (mut properties, mut required) =
            (Keywords::with_capacity(shape.keys.entries.len()), Vec::new());
        for (&key, &(value, site)) in &shape.keys.entries {
            let zod = self.evaluator.as_zod(value, site);
            properties.insert(key.to_owned(), self.schema(zod).into());
            if !self.may_be_absent(zod) {
                required.push(key);
            }
        }
        let mut schema = keywords([("type", "object".into()), ("properties", properties.into())]);
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        let others = match (shape.keys.open, shape.catchall) {
            (Some(gap), _) => {
                self.gaps.push(gap);
                None
            }
            (_, Some(catchall)) if !matches!(catchall.kind, ZodKind::Never) => {
                Some(self.schema(catchall).into())
            }
            (_, catchall) => (shape.is_strict
                || (catchall.is_some_and(|never| never.version == Version::Four)))
            .then_some(false.into()),
        };
        schema.extend(others.map(|others| ("additionalProperties".into(), others)));
        schema
    }
}

/// The texts that a schema allows, if it lists them.
fn listed_texts(schema: &Json) -> Option<Vec<String>> {
    let text = |value: &Json| value.as_str().map(str::to_owned);
    let mut texts: Vec<_> = match (schema["enum"].as_array(), schema["anyOf"].as_array()) {
        (Some(choices), _) => choices.iter().map(text).collect::<Option<_>>()?,
        (_, Some(options)) => {
            options.iter().map(listed_texts).collect::<Option<Vec<_>>>()?.concat()
        }
        _ => vec![text(&schema["const"])?],
    };
    texts.sort();
    texts.dedup();
    Some(texts)
}
