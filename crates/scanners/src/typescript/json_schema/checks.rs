//! What the checks on strings, numbers and arrays have in common.

use serde_json::{Value as Json, json};

use super::{Check, Emitter, Keywords};
use crate::typescript::eval::Value;

/// Sets a bound, unless there is a tighter one.
pub(super) fn tighten(keywords: &mut Keywords, keyword: &str, bound: f64) {
    let is_lower = keyword.starts_with("min") || keyword.ends_with("Minimum");
    let old = keywords.get(keyword).and_then(Json::as_f64);
    if old.is_none_or(|old| if is_lower { bound > old } else { bound < old })
        && let Some(bound) = Value::Number(bound).to_primitive()
    {
        keywords.insert(keyword.into(), bound);
    }
}

/// Sets a keyword that may be needed more than once.
pub(super) fn add(keywords: &mut Keywords, keyword: &str, value: impl Into<Json>) {
    let value = value.into();
    match keywords.get(keyword) {
        None => drop(keywords.insert(keyword.into(), value)),
        Some(old) if *old == value => {}
        Some(_) => {
            let all = keywords.entry("allOf").or_insert(json!([])).as_array_mut();
            all.expect("`allOf` is a list").push(json!({ keyword: value }));
        }
    }
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn cannot_say(&mut self, check: &Check<'a>) {
        let said = || {
            self.evaluator.gap(check.site, format!("JSON Schema cannot say this `{}`", check.name))
        };
        self.gaps.push(check.argument.as_gap().unwrap_or_else(said));
    }

    /// The least and the most that a check on length allows. `None` for any other check.
    pub(super) fn lengths(check: &Check<'a>) -> Option<(Option<f64>, Option<f64>)> {
        let number = match check.argument {
            _ if check.name == "nonempty" => 1.0,
            Value::Number(number) if number >= 0.0 => number,
            _ => return None,
        };
        let (least, most) =
            (Some(number.ceil()), Some(number.floor()).filter(|most| most.is_finite()));
        match check.name {
            "min" | "minLength" | "nonempty" => Some((least, None)),
            "max" | "maxLength" => Some((None, most)),
            "length" => Some((least, most)),
            _ => None,
        }
    }
}
