//! Strings, whose checks may see the text only after it was trimmed or changed.

use serde_json::Value as Json;

use super::checks::{add, tighten};
use super::formats::{self, Format};
use super::{Check, Emitter, Keywords, Version, Zod, ZodKind, regex};
use crate::typescript::eval::Value;

/// What has been done to the text by the time a check sees it.
#[derive(Clone, Copy, Default)]
struct Changes {
    is_trimmed: bool,
    is_recased: bool,
    is_rewritten: bool,
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn text(&mut self, zod: &Zod<'a>) -> Keywords {
        let mut keywords = Keywords::from_iter([("type".into(), "string".into())]);
        let mut changes = Changes::default();
        for check in &zod.checks {
            match check.name {
                "trim" => changes.is_trimmed = true,
                "toLowerCase" | "toUpperCase" => changes.is_recased = true,
                "normalize" | "overwrite" | "slugify" => changes.is_rewritten = true,
                _ => {
                    if changes.is_rewritten
                        || constrain(&mut keywords, check, zod.version, changes).is_none()
                    {
                        self.cannot_say(check);
                    }
                    // zod 4 trims a URL, so later checks see the trimmed text.
                    changes.is_trimmed |= check.name == "url" && zod.version == Version::Four;
                }
            }
        }
        keywords
    }
}

/// Adds the keywords for one check. Returns `None` if they do not express all of the check.
fn constrain(
    keywords: &mut Keywords,
    check: &Check<'_>,
    version: Version,
    changes: Changes,
) -> Option<()> {
    if let Some((least, most)) = Emitter::lengths(check) {
        if let Some(least) = least {
            tighten(keywords, "minLength", least);
        }
        if !changes.is_trimmed {
            if let Some(most) = most {
                tighten(keywords, "maxLength", most);
            }
            return Some(());
        }
        match least {
            Some(1.0) => add(keywords, "pattern", r"\S"),
            Some(least) if least > 1.0 => {
                add(keywords, "pattern", format!(r"\S[\s\S]{{{},}}\S", least - 2.0))
            }
            _ => {}
        }
        if let Some(most) = most {
            add(keywords, "pattern", format!(r"^\s*[\s\S]{{0,{most}}}\s*$"));
        }
        return Some(());
    }
    let padding = if changes.is_trimmed { r"\s*" } else { "" };
    let pattern = match (check.name, check.argument) {
        ("regex" | "startsWith" | "endsWith" | "includes", _) if changes.is_recased => return None,
        ("regex", Value::Regex(literal)) => regex::translate(literal, changes.is_trimmed)?,
        ("startsWith", Value::Text(start)) => format!("^{padding}{}", regex::escape(start)),
        ("endsWith", Value::Text(end)) => format!("{}{padding}$", regex::escape(end)),
        ("includes", Value::Text(part)) => match check.options.get("position") {
            Value::Number(position) if position >= 0.0 => {
                format!(r"^[\s\S]{{{},}}{}", position.floor(), regex::escape(part))
            }
            _ => regex::escape(part),
        },
        ("templateLiteral", Value::List(parts)) => {
            format!("^{}$", parts.iter().map(template_part).collect::<Option<String>>()?)
        }
        _ => {
            let Format { name, pattern, is_exact, has_case } = formats::of(check, version)?;
            if changes.is_recased && has_case {
                return None;
            }
            if let Some(name) = name
                && !changes.is_trimmed
            {
                add(keywords, "format", name);
            }
            if let Some(pattern) = &pattern {
                add(keywords, "pattern", format!("^{padding}{pattern}{padding}$"));
            }
            if !is_exact || (pattern.is_none() && changes.is_trimmed) {
                return None;
            }
            return Some(());
        }
    };
    add(keywords, "pattern", pattern);
    Some(())
}

fn template_part(part: &Value<'_>) -> Option<String> {
    let literal = |value: &Value<'_>| match value.to_primitive()? {
        Json::String(text) => Some(regex::escape(&text)),
        other => Some(regex::escape(&other.to_string())),
    };
    let any_of = |choices: Option<Vec<String>>| Some(format!("(?:{})", choices?.join("|")));
    let Value::Zod(zod) = part else { return literal(part) };
    if !zod.checks.is_empty() || !zod.gaps.is_empty() {
        return None;
    }
    match zod.kind {
        ZodKind::Text { .. } => Some(r"[\s\S]*".into()),
        ZodKind::Number { .. } => Some(r"-?\d+(?:\.\d+)?".into()),
        ZodKind::Literal(values) => any_of(values.iter().map(literal).collect()),
        ZodKind::Enum(members) => {
            any_of(members.entries.values().map(|(value, _)| literal(value)).collect())
        }
        _ => None,
    }
}
