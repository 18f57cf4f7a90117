//! The operators, globals and library functions whose results are known.

use super::expression::Known;
use super::{Cause, Evaluator, Object, Site, Value};

pub(crate) const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// Mandu's functions that only copy their first argument.
const MANDU_WRAPPERS: [&str; 6] =
    ["contract", "createContract", "define", "defineContract", "defineConfig", "defineSkill"];

impl<'a> Evaluator<'a> {
    pub(super) fn global(&self, name: &'a str, site: Site<'a>) -> Known<'a> {
        Ok(match name {
            "Infinity" | "Number.POSITIVE_INFINITY" => Value::Number(f64::INFINITY),
            "Number.MAX_SAFE_INTEGER" => Value::Number(MAX_SAFE_INTEGER),
            "Number.MIN_SAFE_INTEGER" => Value::Number(-MAX_SAFE_INTEGER),
            "Math" | "Math.pow" | "String" | "Object" | "Number" | "RegExp" | "Object.freeze"
            | "Object.keys" | "Object.values" => Value::Global(name),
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
            (Value::Function(function), &[first, ..]) if function.is_identity => first,
            (Value::Global("Math.pow"), _) => self.operate("**", arguments, site)?,
            // The result is known to be a contract, even if its contents are unknown.
            (
                Value::Mandu("contract" | "createContract" | "define" | "defineContract"),
                &[Value::Unknown(gap), ..],
            ) => {
                let entries = [("request", (Value::Unknown(gap), site))].into_iter().collect();
                Value::Object(self.keep_object(Object { entries, open: Some(gap) }))
            }
            (Value::Mandu(name), &[first, ..]) if MANDU_WRAPPERS.contains(&name) => first,
            (Value::Mandu("defineRpc"), _) => {
                return Err(self.gap(site, "`defineRpc` is not a contract"));
            }
            (Value::Global("Object.freeze"), &[frozen]) => frozen,
            (Value::Global(name @ ("Object.keys" | "Object.values")), &[Value::Object(object)]) => {
                object.open.map_or(Ok(()), Err)?;
                self.spend(object.entries.len(), site)?;
                let part = |(key, &(value, _)): (&&'a str, &(Value<'a>, _))| match name {
                    "Object.keys" => Value::Text(key),
                    _ => value,
                };
                self.list(object.entries.iter().map(part).collect())
            }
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
            (Value::List(items), "join", []) => self.join(items, ",", site),
            (Value::List(items), "join", &[Value::Text(separator)]) => {
                self.join(items, separator, site)
            }
            (Value::Text(text), "trim", []) => Ok(Value::Text(text.trim())),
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

    pub(super) fn operate(
        &self,
        operator: &str,
        operands: &[Value<'a>],
        site: Site<'a>,
    ) -> Known<'a> {
        use Value::{Null, Number, Text, Undefined};
        let is_truthy = |value: Value<'a>| {
            value.is_truthy().ok_or_else(|| self.instead_of(value, "a condition", site))
        };
        Ok(match (operator, operands) {
            ("-", &[Number(a)]) => Number(-a),
            ("+", &[Number(a)]) => Number(a),
            ("!", &[a]) => Value::Bool(!is_truthy(a)?),
            ("+", &[Number(a), Number(b)]) => Number(a + b),
            ("-", &[Number(a), Number(b)]) => Number(a - b),
            ("*", &[Number(a), Number(b)]) => Number(a * b),
            ("/", &[Number(a), Number(b)]) => Number(a / b),
            ("<<", &[Number(a), Number(b)]) => {
                Number((a as i64 as i32).wrapping_shl(b as i64 as u32).into())
            }
            ("**", &[Number(a), Number(b)]) => Number(a.powf(b)),
            ("+", [Text(_), _] | [_, Text(_)]) => self.join(operands, "", site)?,
            ("??", &[Undefined | Null, b]) => b,
            ("??", &[a, _]) => a,
            ("||", &[a, b]) => {
                if is_truthy(a)? {
                    a
                } else {
                    b
                }
            }
            ("&&", &[a, b]) => {
                if is_truthy(a)? {
                    b
                } else {
                    a
                }
            }
            ("?", &[condition, a, b]) => {
                if is_truthy(condition)? {
                    a
                } else {
                    b
                }
            }
            ("===" | "!==", &[a, b])
                if let Some((a, b)) = a.to_primitive().zip(b.to_primitive()) =>
            {
                Value::Bool((a == b) == (operator == "==="))
            }
            _ => {
                let gap = operands.iter().find_map(|operand| operand.as_gap());
                return Err(
                    gap.unwrap_or_else(|| self.unknown(site, &format!("this `{operator}`")))
                );
            }
        })
    }
}
