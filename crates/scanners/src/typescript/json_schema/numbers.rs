//! Numbers, and what coercion turns into one.

use serde_json::{Value as Json, json};

use super::checks::{add, tighten};
use super::{Emitter, Keywords, Transport, Version, Zod};
use crate::typescript::eval::{MAX_SAFE_INTEGER, Value};

/// The strings that `Number()` reads.
const NUMERIC_TEXT: &str =
    r"^\s*(?:[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|Infinity)|0[xXoObB][\dA-Fa-f]+)?\s*$";

impl<'a> Emitter<'_, 'a> {
    pub(super) fn number(&mut self, zod: &Zod<'a>, is_coerced: bool) -> Keywords {
        let mut keywords = Keywords::from_iter([("type".into(), "number".into())]);
        for check in &zod.checks {
            let is_whole = matches!(check.name, "int" | "int32" | "uint32")
                || (check.name == "safe" && zod.version == Version::Four);
            if is_whole {
                keywords["type"] = "integer".into();
            }
            let range = |least, most| vec![("minimum", least), ("maximum", most)];
            let bounds = match (check.name, check.argument) {
                ("min" | "gte" | "minimum", Value::Number(bound)) => vec![("minimum", bound)],
                ("max" | "lte" | "maximum", Value::Number(bound)) => vec![("maximum", bound)],
                ("gt", Value::Number(bound)) => vec![("exclusiveMinimum", bound)],
                ("lt", Value::Number(bound)) => vec![("exclusiveMaximum", bound)],
                ("positive", _) => vec![("exclusiveMinimum", 0.0)],
                ("negative", _) => vec![("exclusiveMaximum", 0.0)],
                ("nonnegative", _) => vec![("minimum", 0.0)],
                ("nonpositive", _) => vec![("maximum", 0.0)],
                ("int", _) if zod.version != Version::Four => continue,
                ("int" | "safe", _) => range(-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER),
                ("int32", _) => range(i32::MIN.into(), i32::MAX.into()),
                ("uint32", _) => range(0.0, u32::MAX.into()),
                ("float32", _) => range(f32::MIN.into(), f32::MAX.into()),
                ("finite", _) => continue,
                // Validators divide in binary, and would reject 0.3 as a multiple of 0.1.
                ("multipleOf" | "step", Value::Number(step))
                    if step > 0.0 && (step * 1024.0).fract() == 0.0 =>
                {
                    add(&mut keywords, "multipleOf", check.argument.to_primitive());
                    continue;
                }
                _ => {
                    self.cannot_say(check);
                    continue;
                }
            };
            for (keyword, bound) in bounds {
                tighten(&mut keywords, keyword, bound);
            }
        }
        if is_coerced && self.transport != Transport::Response {
            self.allow_coercion(&mut keywords);
        }
        keywords
    }

    fn allow_coercion(&self, keywords: &mut Keywords) {
        let allows = |number: f64| {
            let bound = |keyword| keywords.get(keyword).and_then(Json::as_f64);
            bound("minimum").is_none_or(|bound| number >= bound)
                && bound("maximum").is_none_or(|bound| number <= bound)
                && bound("exclusiveMinimum").is_none_or(|bound| number > bound)
                && bound("exclusiveMaximum").is_none_or(|bound| number < bound)
        };
        let mut types = vec![keywords["type"].clone(), json!("string")];
        if matches!(self.transport, Transport::Body | Transport::Argument) {
            // `Number()` also reads `true`, `null` and `[5]`.
            types.extend((allows(0.0) || allows(1.0)).then(|| json!("boolean")));
            types.extend(allows(0.0).then(|| json!("null")));
            types.push(json!("array"));
            keywords.insert("maxItems".into(), 1.into());
        }
        keywords["type"] = types.into();
        keywords.insert("pattern".into(), NUMERIC_TEXT.into());
    }
}
