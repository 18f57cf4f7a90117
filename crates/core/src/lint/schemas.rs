//! Checks that a skill's schemas use JSON Schema's keywords as the runtime reads them.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::model::{Diagnostic, Skill, rules};

const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "object", "array", "null"];

pub(super) fn check(skill: &Skill) -> impl Iterator<Item = Diagnostic> {
    [("input", &skill.input), ("output", &skill.output)].into_iter().filter_map(
        |(field, schema)| {
            let schema = schema.as_ref()?.to_value();
            let (pointer, expected) = first_error(&schema, &schema).err()?;
            let message = format!("`{field}{pointer}` of `{}` must be {expected}", skill.id());
            Some(
                Diagnostic::new(&rules::INVALID_SCHEMA, skill.from(), message)
                    .at(skill.region_of(field))
                    .help("write it as JSON Schema"),
            )
        },
    )
}

/// Where the error is, and what belongs there.
type SchemaError = (String, &'static str);

fn first_error(schema: &Value, root: &Value) -> Result<(), SchemaError> {
    match schema {
        Value::Bool(_) => Ok(()),
        Value::Object(keywords) => {
            keywords.iter().try_for_each(|(key, value)| inside(key, keyword(key, value, root)))
        }
        _ => Err((String::new(), "a schema: an object or a boolean")),
    }
}

fn keyword(key: &str, value: &Value, root: &Value) -> Result<(), SchemaError> {
    let expect =
        |holds: bool, expected| if holds { Ok(()) } else { Err((String::new(), expected)) };
    let all =
        |test: fn(&Value) -> bool| value.as_array().is_some_and(|items| items.iter().all(test));
    let is_type = |name: &Value| name.as_str().is_some_and(|name| TYPES.contains(&name));
    let is_filled = value.as_array().is_some_and(|items| !items.is_empty());
    match (key, value) {
        ("type", _) => expect(
            is_type(value) || (is_filled && all(is_type)),
            "string, number, integer, boolean, object, array or null",
        ),
        ("required", _) => expect(all(Value::is_string), "an array of property names"),
        ("enum", _) => expect(is_filled, "an array of values"),
        ("properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions", _) => {
            expect(value.is_object(), "an object of schemas")?;
            value
                .as_object()
                .into_iter()
                .flatten()
                .try_for_each(|(name, schema)| inside(name, first_error(schema, root)))
        }
        ("anyOf" | "allOf" | "oneOf" | "prefixItems", _) | ("items", Value::Array(_)) => {
            expect(is_filled, "an array of schemas")?;
            let mut schemas = value.as_array().into_iter().flatten().enumerate();
            schemas.try_for_each(|(position, schema)| {
                inside(&position.to_string(), first_error(schema, root))
            })
        }
        (
            "items"
            | "additionalItems"
            | "additionalProperties"
            | "propertyNames"
            | "contains"
            | "not"
            | "if"
            | "then"
            | "else",
            _,
        ) => first_error(value, root),
        (
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties",
            _,
        ) => expect(
            value.as_f64().is_some_and(|number| number >= 0.0 && number.fract() == 0.0),
            "a whole number, 0 or more",
        ),
        ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", _) => {
            expect(value.is_number(), "a number")
        }
        ("multipleOf", _) => {
            expect(value.as_f64().is_some_and(|number| number > 0.0), "a number above 0")
        }
        ("uniqueItems", _) => expect(value.is_boolean(), "true or false"),
        ("pattern" | "format" | "title" | "description", _) => {
            expect(value.is_string(), "a string")
        }
        ("$ref", _) => {
            let pointer = value.as_str().and_then(|target| target.strip_prefix('#'));
            let pointer = pointer.map(|pointer| percent_decode_str(pointer).decode_utf8_lossy());
            expect(
                pointer.is_some_and(|pointer| root.pointer(&pointer).is_some()),
                "a `#/…` pointer to a part of the same schema",
            )
        }
        _ => Ok(()),
    }
}

fn inside(key: &str, result: Result<(), SchemaError>) -> Result<(), SchemaError> {
    result.map_err(|(pointer, expected)| (format!(".{key}{pointer}"), expected))
}
