//! Suggests the key or the choice that was meant, from the config's own JSON Schema.

use std::ops::Range;

use serde_json::Value;
use toml::de::{DeTable, DeValue};

use super::Config;
use crate::model::text;

/// A key or a choice that the config does not know.
pub(super) struct UnknownName {
    pub(super) message: String,
    pub(super) help: String,
}

/// The unknown name at `span`, if that is what stands there.
pub(super) fn name_at(source: &str, span: &Range<usize>) -> Option<UnknownName> {
    let schema = Config::schema().to_value();
    let document = DeTable::parse(source).ok()?;
    Search { root: &schema, span }.in_table(document.get_ref(), &schema)
}

struct Search<'a> {
    root: &'a Value,
    span: &'a Range<usize>,
}

impl<'a> Search<'a> {
    fn in_table(&self, table: &DeTable<'_>, schema: &'a Value) -> Option<UnknownName> {
        table.iter().find_map(|(key, value)| {
            let known = schema["properties"].as_object();
            let own = known.and_then(|known| known.get(key.get_ref().as_ref()));
            match own.unwrap_or(&schema["additionalProperties"]) {
                Value::Bool(false) if key.span() == *self.span => {
                    Some(unknown("key", key.get_ref(), known?.keys().map(String::as_str)))
                }
                inner => self.in_value(value, inner),
            }
        })
    }

    fn in_value(
        &self,
        value: &toml::Spanned<DeValue<'_>>,
        schema: &'a Value,
    ) -> Option<UnknownName> {
        let pointer = schema["$ref"].as_str().and_then(|target| target.strip_prefix('#'));
        let schema = pointer.and_then(|pointer| self.root.pointer(pointer)).unwrap_or(schema);
        match value.get_ref() {
            DeValue::Table(table) => self.in_table(table, schema),
            DeValue::Array(items) => {
                items.iter().find_map(|item| self.in_value(item, &schema["items"]))
            }
            DeValue::String(typed) if value.span() == *self.span => {
                let choices = schema["enum"].as_array()?.iter().filter_map(Value::as_str);
                Some(unknown("variant", typed, choices))
            }
            _ => None,
        }
    }
}

fn unknown<'a>(
    what: &str,
    typed: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> UnknownName {
    UnknownName { message: format!("unknown {what} `{typed}`"), help: text::suggest(typed, known) }
}
