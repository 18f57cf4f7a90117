//! The operators whose results are known.

use std::cmp::Ordering;

use super::ast::{OTHER_ITEMS, OTHER_KEYS};
use super::{Evaluator, Known, Site, Value};

impl<'a> Evaluator<'a> {
    pub(super) fn operate(
        &self,
        operator: &str,
        operands: &[Value<'a>],
        site: Site<'a>,
    ) -> Known<'a> {
        use Value::{Bool, List, Null, Number, Object, Text, Undefined};
        Ok(match (operator, operands) {
            ("-", &[Number(a)]) => Number(-a),
            ("+", &[Number(a)]) => Number(a),
            ("void", _) => Undefined,
            ("!", &[a]) if let Some(is_truthy) = a.is_truthy() => Bool(!is_truthy),
            ("typeof", &[a]) if let Some(name) = type_of(a) => Text(name),
            ("+", &[Number(a), Number(b)]) => Number(a + b),
            ("-", &[Number(a), Number(b)]) => Number(a - b),
            ("*", &[Number(a), Number(b)]) => Number(a * b),
            ("/", &[Number(a), Number(b)]) => Number(a / b),
            ("%", &[Number(a), Number(b)]) => Number(a % b),
            ("<<", &[Number(a), Number(b)]) => {
                Number((a as i64 as i32).wrapping_shl(b as i64 as u32).into())
            }
            ("**", &[Number(a), Number(b)]) => Number(a.powf(b)),
            ("+", [Text(_), _] | [_, Text(_)]) => self.join(operands, "", site)?,
            ("<" | "<=" | ">" | ">=", &[Number(a), Number(b)]) => Bool(match a.partial_cmp(&b) {
                Some(Ordering::Less) => operator.starts_with('<'),
                Some(Ordering::Greater) => operator.starts_with('>'),
                Some(Ordering::Equal) => operator.ends_with('='),
                None => false,
            }),
            ("==" | "!=", &[Undefined | Null, other] | &[other, Undefined | Null])
                if type_of(other).is_some() =>
            {
                Bool(matches!(other, Undefined | Null) == (operator == "=="))
            }
            ("===" | "!==" | "==" | "!=", &[a, b])
                if (operator.len() == 3 || type_of(a) == type_of(b))
                    && let Some(is_same) = strictly_equal(a, b) =>
            {
                Bool(is_same == operator.starts_with('='))
            }
            ("in", &[Text(key), Object(object)]) if object.open.is_none() => {
                Bool(object.entries.contains_key(key))
            }
            (OTHER_ITEMS, &[List(items), Number(start)]) => {
                List(items.get(start as usize..).unwrap_or_default())
            }
            (OTHER_KEYS, &[Object(object), ref keys @ ..]) => {
                self.spend(4 * object.entries.len(), site)?;
                let mut others = object.clone();
                for &key in keys {
                    let text =
                        key.to_js_text().ok_or_else(|| self.instead_of(key, "a key", site))?;
                    others.entries.shift_remove(text.as_str());
                }
                Object(self.keep_object(others))
            }
            _ => {
                let gap = operands.iter().find_map(|operand| operand.as_gap());
                return Err(gap.unwrap_or_else(|| self.unknown(site, "this operator")));
            }
        })
    }
}

pub(super) fn type_of(value: Value<'_>) -> Option<&'static str> {
    Some(match value {
        Value::Undefined => "undefined",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::Text(_) => "string",
        Value::Function(_) => "function",
        Value::Null | Value::Regex(_) | Value::List(_) | Value::Object(_) => "object",
        // A schema about which nothing is known may not be one at all.
        Value::Zod(zod) if zod.gaps.is_empty() => "object",
        _ => return None,
    })
}

/// `None` if either is unknown, or if both are objects, whose identity is not tracked.
pub(super) fn strictly_equal<'a>(a: Value<'a>, b: Value<'a>) -> Option<bool> {
    match (a, b) {
        (Value::Undefined, Value::Undefined) | (Value::Null, Value::Null) => Some(true),
        (Value::Bool(a), Value::Bool(b)) => Some(a == b),
        (Value::Number(a), Value::Number(b)) => Some(a == b),
        (Value::Text(a), Value::Text(b)) => Some(a == b),
        (Value::Null, other) | (other, Value::Null) => type_of(other).map(|_| false),
        _ => (type_of(a)? != type_of(b)?).then_some(false),
    }
}
