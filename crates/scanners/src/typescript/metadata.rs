//! Logician's fields on a module's skill, under the same keys as in a SKILL.md.

use skillmap_abi::{Code, Diagnostic, Metadata, Report, Rule};

use super::eval::{Evaluator, Object, Value};
use crate::skill_md::fields::{Field, add_tools, field, is_same_key};

pub(super) static UNREADABLE: Rule = Rule::warning("module-metadata", Code::INVALID_METADATA)
    .explained(
        "A field such as `aliases` has the wrong type, or is known only by running the code, so it \
         is left out. A switch then takes the value that holds the skill back.",
        "disableModelInvocation: process.env.CI !== undefined",
        "disableModelInvocation: true",
    );

/// The keys that are kept under `extra`.
const EXTRA_KEYS: [&str; 3] = ["when_to_use", "readOnly", "destructive"];

pub(super) fn read<'a>(
    evaluator: &Evaluator<'a>,
    skill: &Object<'a>,
    report: &mut Report,
) -> Metadata {
    let mut metadata = Metadata::default();
    for (&key, &(value, site)) in &skill.entries {
        let extra = EXTRA_KEYS.into_iter().find(|known| is_same_key(key, known));
        let known =
            field(key).filter(|(_, field)| !matches!(field, Field::Name | Field::Description));
        if extra.is_none() && known.is_none() {
            continue;
        }
        let value = evaluator.when_read(value);
        if value.is_undefined() {
            continue;
        }
        let expected = match (extra, known) {
            (_, Some((name, field))) => set(&mut metadata, name, field, value).err(),
            (Some(name), _) if let Some(json) = value.to_primitive() => {
                metadata.extra.insert(name.into(), json);
                None
            }
            _ => Some("text, `true` or `false`"),
        };
        if let Some(expected) = expected {
            let cause = &evaluator.instead_of(value, expected, site).message;
            let found = Diagnostic::new(&UNREADABLE, format!("`{key}` is not known: {cause}"));
            report.push(evaluator.locate(found.help(format!("write it out as {expected}")), site));
        }
    }
    metadata
}

/// The error says what the value should have been.
fn set(
    metadata: &mut Metadata,
    name: &str,
    field: Field,
    value: Value<'_>,
) -> Result<(), &'static str> {
    let text = || value.as_text().map(str::to_owned).ok_or("text");
    let switch = if let Value::Bool(is_on) = value { Ok(is_on) } else { Err("`true` or `false`") };
    match field {
        Field::Name | Field::Description => {}
        Field::ArgumentHint => metadata.argument_hint = Some(text()?),
        Field::Model => metadata.model = Some(text()?),
        Field::DisableModelInvocation => {
            metadata.disable_model_invocation |= switch.unwrap_or(true);
            switch?;
        }
        Field::UserInvocable => {
            metadata.extra.insert(name.into(), switch.unwrap_or(false).into());
            switch?;
        }
        // A comma may stand inside a tool's parentheses.
        Field::Tools if let Value::Text(text) = value => {
            add_tools(&mut metadata.allowed_tools, &[text.to_owned()])
        }
        Field::Tools => add_tools(&mut metadata.allowed_tools, &texts(value)?),
        Field::List(of) => of(metadata).extend(texts(value)?),
    }
    Ok(())
}

fn texts(value: Value<'_>) -> Result<Vec<String>, &'static str> {
    let texts = match value {
        Value::List(items) => items.iter().map(|item| item.as_text().map(str::to_owned)).collect(),
        Value::Text(text) => Some(
            text.split(',')
                .map(str::trim)
                .filter(|item| !item.is_empty())
                .map(str::to_owned)
                .collect(),
        ),
        _ => None,
    };
    texts.ok_or("a list of texts")
}
