//! The globals and library functions whose results are known.

use super::expression::Known;
use super::operators::type_of;
use super::{Cause, Evaluator, Object, Site, Value};

pub(crate) const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

const GLOBALS: [&str; 18] = [
    "Array",
    "Array.isArray",
    "Boolean",
    "Math",
    "Math.max",
    "Math.min",
    "Math.pow",
    "Number",
    "Object",
    "Object.assign",
    "Object.entries",
    "Object.freeze",
    "Object.fromEntries",
    "Object.keys",
    "Object.seal",
    "Object.values",
    "RegExp",
    "String",
];

/// Whether `name` is one of Mandu's functions that only copy their first argument.
pub(super) fn is_mandu_wrapper(name: &str) -> bool {
    matches!(
        name,
        "contract"
            | "createContract"
            | "define"
            | "defineContract"
            | "defineConfig"
            | "defineSkill"
    )
}

impl<'a> Evaluator<'a> {
    pub(super) fn global(&self, name: &'a str, site: Site<'a>) -> Known<'a> {
        Ok(match name {
            "Infinity" | "Number.POSITIVE_INFINITY" => Value::Number(f64::INFINITY),
            "Number.MAX_SAFE_INTEGER" => Value::Number(MAX_SAFE_INTEGER),
            "Number.MIN_SAFE_INTEGER" => Value::Number(-MAX_SAFE_INTEGER),
            _ if GLOBALS.contains(&name) => Value::Global(name),
            _ => {
                // A syntax error may have hidden the declaration of this name.
                if let Some(error) = self.syntax_error_in(site.module)
                    && !name.contains('.')
                    && name != "process"
                {
                    return Err(error);
                }
                return Err(self.unknown(site, &format!("`{name}`")));
            }
        })
    }

    pub(super) fn call(
        &self,
        callee: Value<'a>,
        name: &str,
        arguments: &[Value<'a>],
        site: Site<'a>,
    ) -> Known<'a> {
        Ok(match (callee, arguments) {
            (Value::Unknown(gap), _) => return Err(gap),
            (Value::ZodApi(version, name), _) => self.zod_function(version, name, arguments, site),
            (Value::Function(function), _) => self.invoke(function, arguments, site)?,
            (Value::Global("Math.pow"), _) => self.operate("**", arguments, site)?,
            // The result is known to be a contract, even if its contents are unknown.
            (
                Value::Mandu("contract" | "createContract" | "define" | "defineContract"),
                &[Value::Unknown(gap), ..],
            ) => {
                let entries = [("request", (Value::Unknown(gap), site))].into_iter().collect();
                Value::Object(self.keep_object(Object {
                    entries,
                    open: Some(gap),
                    ..Object::default()
                }))
            }
            (Value::Mandu(name), &[first, ..]) if is_mandu_wrapper(name) => first,
            (Value::Mandu("defineRpc"), _) => {
                return Err(self.gap(site, "`defineRpc` is not a contract"));
            }
            (Value::Global("Object.freeze" | "Object.seal"), &[frozen, ..]) => frozen,
            (
                Value::Global(name @ ("Object.keys" | "Object.values" | "Object.entries")),
                &[source, ..],
            ) => self.enumerate(name, source, site)?,
            (Value::Global("Object.fromEntries"), &[Value::List(pairs)]) => {
                self.object_of_pairs(pairs, site)?
            }
            (Value::Global("Object.assign"), _) => self.merged(arguments, site)?,
            (Value::Global("String"), &[value, ..]) => self.join(&[value], "", site)?,
            (Value::Global("Boolean"), &[value, ..]) if let Some(is_truthy) = value.is_truthy() => {
                Value::Bool(is_truthy)
            }
            (Value::Global("Array.isArray"), &[value, ..]) if type_of(value).is_some() => {
                Value::Bool(matches!(value, Value::List(_)))
            }
            (
                Value::Global(name @ ("Math.min" | "Math.max")),
                &[Value::Number(a), Value::Number(b)],
            ) if !a.is_nan() && !b.is_nan() => {
                Value::Number(if name == "Math.min" { a.min(b) } else { a.max(b) })
            }
            (Value::Global(_), &[Value::Unknown(gap), ..]) => return Err(gap),
            (Value::Global("RegExp"), &[Value::Text(source)]) => {
                Value::Regex(self.text(format!("/{source}/")))
            }
            (Value::Global("RegExp"), &[Value::Text(source), Value::Text(flags)]) => {
                Value::Regex(self.text(format!("/{source}/{flags}")))
            }
            _ if name.is_empty() => return Err(self.unknown(site, "this call")),
            _ => return Err(self.unknown(site, &format!("the call of `{name}`"))),
        })
    }

    pub(super) fn call_method(
        &self,
        receiver: Value<'a>,
        name: &'a str,
        arguments: &[Value<'a>],
        site: Site<'a>,
    ) -> Known<'a> {
        match (receiver, name, arguments) {
            (Value::Zod(zod), ..) => Ok(Value::Zod(self.zod_method(zod, name, arguments, site))),
            // What these add is known even if the schema that they add it to is not.
            (Value::Unknown(gap), "extend" | "array" | "describe" | "default", _)
                if gap.cause == Cause::Dynamic =>
            {
                Ok(Value::Zod(self.zod_method(self.as_zod(receiver, site), name, arguments, site)))
            }
            (Value::List(items), ..) => self.list_method(items, name, arguments, site),
            (Value::Text(text), ..) => self.text_method(text, name, arguments, site),
            _ => self.call(self.member(receiver, name, site)?, name, arguments, site),
        }
    }

    pub(super) fn join(&self, pieces: &[Value<'a>], separator: &str, site: Site<'a>) -> Known<'a> {
        let mut texts = Vec::with_capacity(pieces.len());
        for &piece in pieces {
            self.spend(piece.as_text().map_or(1, str::len) + separator.len(), site)?;
            texts.push(piece.to_js_text().ok_or_else(|| self.instead_of(piece, "text", site))?);
        }
        Ok(Value::Text(self.text(texts.join(separator))))
    }

    /// `Object.keys`, `Object.values` or `Object.entries`.
    fn enumerate(&self, name: &str, source: Value<'a>, site: Site<'a>) -> Known<'a> {
        let mut object = Object::default();
        let unknown = self.spread_into(&mut object, source, site)?;
        unknown.or(object.open).map_or(Ok(()), Err)?;
        // JavaScript lists integer keys first, and a module's exports by name.
        let index = |key: &str| key.parse::<u32>().ok().filter(|index| index.to_string() == key);
        if let Value::Namespace(_) = source {
            object.entries.sort_keys();
        }
        object.entries.sort_by_cached_key(|key, _| index(key).unwrap_or(u32::MAX));
        let part = |(key, (value, _))| match name {
            "Object.keys" => Value::Text(key),
            "Object.values" => self.when_read(value),
            _ => self.list(vec![Value::Text(key), self.when_read(value)]),
        };
        Ok(self.list(object.entries.into_iter().map(part).collect()))
    }

    fn object_of_pairs(&self, pairs: &[Value<'a>], site: Site<'a>) -> Known<'a> {
        let mut object = Object::default();
        for &pair in pairs {
            self.spend(4, site)?;
            let Value::List(&[key, value, ..]) = pair else {
                return Err(self.instead_of(pair, "a key and a value", site));
            };
            let text = key.to_js_text().ok_or_else(|| self.instead_of(key, "a key", site))?;
            object.entries.insert(self.text(text), (value, site));
        }
        Ok(Value::Object(self.keep_object(object)))
    }

    fn merged(&self, sources: &[Value<'a>], site: Site<'a>) -> Known<'a> {
        let mut object = Object::default();
        for &source in sources {
            if let Some(gap) = self.spread_into(&mut object, source, site)? {
                object.spread_unknown(gap);
            }
        }
        Ok(Value::Object(self.keep_object(object)))
    }
}
