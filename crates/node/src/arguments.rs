//! Reads JavaScript values, with errors that name the argument.

use napi::bindgen_prelude::{FromNapiValue, JsObjectValue, Object, TypeName, Unknown};
use napi::{Error, JsValue, Result, Status, ValueType};
use serde_json::{Map, Value};
use skillmap_workspace::plain::{PlainSkill, SourceDir};

/// The fields of a skill that a call needs. Reading the content of thousands would take longer than
/// a lookup does.
#[derive(Clone, Copy)]
pub(crate) enum Fields {
    Names,
    Catalog,
    All,
}

const LISTS: [&str; 12] = [
    "aliases",
    "allowedTools",
    "triggers",
    "exampleQueries",
    "whenNotToUse",
    "nextSkills",
    "preferredSequence",
    "entryCriteria",
    "decisionRules",
    "failureRecovery",
    "exitCriteria",
    "antiPatterns",
];

impl Fields {
    /// Besides `name`.
    fn texts(self) -> &'static [&'static str] {
        match self {
            Self::Names => &["displayName", "slashName"],
            Self::Catalog => &["description", "filePath"],
            Self::All => &[
                "displayName",
                "description",
                "content",
                "filePath",
                "baseDir",
                "argumentHint",
                "model",
            ],
        }
    }

    fn lists(self) -> &'static [&'static str] {
        match self {
            Self::Names => &["aliases"],
            Self::Catalog => &[],
            Self::All => &LISTS,
        }
    }
}

fn must_be(name: &str, wanted: &str) -> Error {
    Error::new(Status::InvalidArg, format!("`{name}` must be {wanted}"))
}

/// `None` for `undefined` and `null`.
pub(crate) fn optional<T: FromNapiValue + TypeName>(
    value: Unknown<'_>,
    name: &str,
    wanted: &str,
) -> Result<Option<T>> {
    match value.get_type()? {
        ValueType::Undefined | ValueType::Null => Ok(None),
        kind if kind == T::value_type() => {
            T::from_unknown(value).map(Some).map_err(|_| must_be(name, wanted))
        }
        _ => Err(must_be(name, wanted)),
    }
}

pub(crate) fn required<T: FromNapiValue + TypeName>(
    value: Unknown<'_>,
    name: &str,
    wanted: &str,
) -> Result<T> {
    optional(value, name, wanted)?.ok_or_else(|| must_be(name, wanted))
}

fn field<T: FromNapiValue + TypeName>(
    object: &Object<'_>,
    name: &str,
    wanted: &str,
) -> Result<Option<T>> {
    optional(object.get_named_property_unchecked(name)?, name, wanted)
}

/// A number among the options, which may be `Infinity`.
pub(crate) fn count(options: Unknown<'_>, name: &str) -> Result<Option<usize>> {
    const WANTED: &str = "a number, 0 or more";
    let Some(options) = optional::<Object<'_>>(options, "options", "an object")? else {
        return Ok(None);
    };
    match field::<f64>(&options, name, WANTED)? {
        Some(number) if number >= 0.0 => Ok(Some((number as u32) as usize)),
        Some(_) => Err(must_be(name, WANTED)),
        None => Ok(None),
    }
}

pub(crate) fn dirs(dirs: Unknown<'_>) -> Result<Vec<SourceDir>> {
    const WANTED: &str = "a folder, or an array of folders and `{ dir, source }` objects";
    let entries = if dirs.is_array()? { required(dirs, "dirs", WANTED)? } else { vec![dirs] };
    let to_dir = |entry: Unknown<'_>| {
        if entry.get_type()? == ValueType::String {
            return Ok(SourceDir {
                dir: String::from_unknown(entry)?.into(),
                source: Default::default(),
            });
        }
        const SOURCES: &str = r#""user", "project" or "path""#;
        let entry: Object<'_> = required(entry, "dirs", WANTED)?;
        let dir: String = required(entry.get_named_property_unchecked("dir")?, "dirs", WANTED)?;
        let source = match field::<String>(&entry, "source", SOURCES)? {
            Some(source) => {
                serde_json::from_value(source.into()).map_err(|_| must_be("source", SOURCES))?
            }
            None => Default::default(),
        };
        Ok(SourceDir { dir: dir.into(), source })
    };
    entries.into_iter().map(to_dir).collect()
}

/// The caller's own objects, and what they hold.
pub(crate) fn skills(
    skills: Unknown<'_>,
    fields: Fields,
) -> Result<(Vec<Object<'_>>, Vec<PlainSkill>)> {
    const WANTED: &str = "an array of skills";
    let items: Vec<Unknown<'_>> = required(skills, "skills", WANTED)?;
    let objects = items.into_iter().map(|item| required(item, "skills", WANTED));
    let objects: Vec<Object<'_>> = objects.collect::<Result<_>>()?;
    let skills = objects.iter().map(|object| skill(object, fields)).collect::<Result<_>>()?;
    Ok((objects, skills))
}

pub(crate) fn skill(object: &Object<'_>, fields: Fields) -> Result<PlainSkill> {
    let name: String = required(object.get_named_property_unchecked("name")?, "name", "a string")?;
    let named =
        |error: Error| Error::new(error.status, format!("{}, in the skill {name:?}", error.reason));
    let skill = other_fields(object, fields).map_err(named)?;
    Ok(PlainSkill { name, ..skill })
}

fn other_fields(object: &Object<'_>, fields: Fields) -> Result<PlainSkill> {
    let mut values = Map::new();
    let mut keep =
        |key: &str, value: Option<Value>| values.extend(value.map(|value| (key.to_owned(), value)));
    for key in fields.texts() {
        keep(key, field::<String>(object, key, "a string")?.map(Value::from));
    }
    for key in fields.lists() {
        keep(key, field::<Vec<String>>(object, key, "an array of strings")?.map(Value::from));
    }
    let is_hidden = field(object, "disableModelInvocation", "true or false")?.unwrap_or_default();
    let skill = serde_json::from_value(values.into())?;
    Ok(PlainSkill { disable_model_invocation: is_hidden, ..skill })
}
