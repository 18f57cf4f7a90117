//! What an expression evaluates to.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde_json::Value as Json;

use super::ast::{Expr, FunctionCode, Module};
use super::functions::Frame;
use super::zod::{Version, Zod};
use super::{Gap, Site};

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Unknown(&'a Gap<'a>),
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    Text(&'a str),
    /// With its slashes and flags.
    Regex(&'a str),
    List(&'a [Value<'a>]),
    Object(&'a Object<'a>),
    Function(Function<'a>),
    /// A property that is worked out when it is read.
    Getter(Function<'a>),
    Namespace(&'a Module),
    /// A global, by its dotted name.
    Global(&'a str),
    /// Something from one of Mandu's packages, by its last name.
    Mandu(&'a str),
    /// Something from zod, by its dotted name under `z`.
    ZodApi(Version, &'a str),
    Zod(&'a Zod<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Function<'a> {
    pub(super) definition: &'a Expr,
    pub(super) code: &'a FunctionCode,
    /// The variables that it has closed over.
    pub(super) frame: Frame<'a>,
}

impl<'a> Function<'a> {
    pub(crate) fn parameters(&self) -> usize {
        self.code.parameters.len()
    }

    pub(crate) fn uses_first_parameter(&self) -> bool {
        self.code.uses_first_parameter
    }

    pub(super) fn site(&self) -> Site<'a> {
        self.frame.site(self.definition)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Object<'a> {
    /// Each value, and where its key stands.
    pub(crate) entries: IndexMap<&'a str, (Value<'a>, Site<'a>), FxBuildHasher>,
    /// The reason why the object may have more keys, such as a spread of an unknown value.
    pub(crate) open: Option<&'a Gap<'a>>,
    /// Whether `open` only doubts that each entry is present, as after `skill.run = …`. No other
    /// key can then exist.
    pub(crate) has_no_other_keys: bool,
}

impl<'a> Object<'a> {
    pub(crate) fn get(&self, key: &str) -> Value<'a> {
        let absent = self.unknown_keys().map_or(Value::Undefined, Value::Unknown);
        self.entries.get(key).map_or(absent, |&(value, _)| value)
    }

    /// The reason why a key that is not among the entries may exist.
    fn unknown_keys(&self) -> Option<&'a Gap<'a>> {
        self.open.filter(|_| !self.has_no_other_keys)
    }

    /// Notes that an entry may be absent, so that the list of keys is not known.
    pub(crate) fn doubt_an_entry(&mut self, gap: &'a Gap<'a>) {
        if self.open.is_none() {
            self.open = Some(gap);
            self.has_no_other_keys = true;
        }
    }

    /// The first reason why a key or a value is not known.
    pub(crate) fn first_gap(&self) -> Option<&'a Gap<'a>> {
        self.open.or(self.entries.values().find_map(|(value, _)| value.as_gap()))
    }

    /// Spreads an unknown object into this one. It may overwrite any key, so every value so far
    /// becomes unknown.
    pub(crate) fn spread_unknown(&mut self, gap: &'a Gap<'a>) {
        for (value, _) in self.entries.values_mut() {
            *value = Value::Unknown(gap);
        }
        self.open = Some(gap);
        self.has_no_other_keys = false;
    }

    pub(crate) fn spread(&mut self, other: &Self) {
        if let Some(gap) = other.unknown_keys() {
            self.spread_unknown(gap);
        } else if let Some(gap) = other.open {
            self.doubt_an_entry(gap);
        }
        self.entries.extend(&other.entries);
    }
}

impl<'a> Value<'a> {
    /// A key of an object. Anything else that is known has none.
    pub(crate) fn get(self, key: &str) -> Self {
        match self {
            Self::Object(object) => object.get(key),
            Self::Unknown(_) => self,
            _ => Self::Undefined,
        }
    }

    pub(crate) fn as_text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn as_gap(self) -> Option<&'a Gap<'a>> {
        if let Self::Unknown(gap) = self { Some(gap) } else { None }
    }

    pub(crate) fn is_undefined(self) -> bool {
        matches!(self, Self::Undefined)
    }

    /// A primitive that JSON has.
    pub(crate) fn to_primitive(self) -> Option<Json> {
        Some(match self {
            Self::Null => Json::Null,
            Self::Bool(value) => value.into(),
            Self::Text(text) => text.into(),
            Self::Number(whole) if whole.fract() == 0.0 && whole.abs() < 1e18 => {
                (whole as i64).into()
            }
            Self::Number(number) => serde_json::Number::from_f64(number)?.into(),
            _ => return None,
        })
    }

    /// A primitive as `String(value)` gives it.
    pub(super) fn to_js_text(self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.to_owned()),
            Self::Undefined => Some("undefined".into()),
            // Outside this range JavaScript writes an exponent.
            Self::Number(number) if number != 0.0 && !(1e-5..1e15).contains(&number.abs()) => None,
            _ => self.to_primitive().map(|json| json.to_string()),
        }
    }

    pub(crate) fn is_truthy(self) -> Option<bool> {
        Some(match self {
            Self::Unknown(_) | Self::Global(_) | Self::Mandu(_) | Self::Getter(_) => return None,
            Self::Undefined | Self::Null => false,
            Self::Bool(value) => value,
            Self::Number(number) => number != 0.0 && !number.is_nan(),
            Self::Text(text) => !text.is_empty(),
            _ => true,
        })
    }
}
