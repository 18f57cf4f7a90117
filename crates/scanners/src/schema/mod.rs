//! Reads zod 3 and 4 as JSON Schema.
//!
//! Calls build a [`Zod`] as zod itself would, and the [`Emitter`] then says which JSON it accepts.
//! Wherever that cannot be said exactly, the schema allows more and never less.

mod absence;
mod checks;
mod choices;
mod containers;
mod emit;
mod formats;
mod functions;
mod methods;
mod numbers;
mod regex;
mod strings;
#[cfg(test)]
mod tests;
mod written;

pub(crate) use self::emit::{Emitter, Place};
use crate::eval::{Function, Gap, Object, Site, Value};

type Keywords = serde_json::Map<String, serde_json::Value>;

/// zod's major version, which decides a few edge cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    Three,
    Four,
    /// Nothing says which, so what either accepts is allowed.
    Either,
}

/// A zod schema.
#[derive(Clone)]
pub(crate) struct Zod<'a> {
    kind: Kind<'a>,
    version: Version,
    site: Site<'a>,
    /// In order, since a check after `trim` sees other text than one before it.
    checks: Vec<Check<'a>>,
    /// `description` and the like.
    annotations: Vec<(&'a str, Value<'a>)>,
    /// Why it may accept less than its kind and checks say.
    gaps: Vec<&'a Gap<'a>>,
}

/// A call such as `min(3)`.
#[derive(Clone, Copy)]
struct Check<'a> {
    name: &'a str,
    /// No check needs a second argument, besides a message.
    argument: Value<'a>,
    options: Value<'a>,
    site: Site<'a>,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    /// Nothing is known of it, not even whether it may be absent.
    Opaque,
    Any,
    Never,
    Undefined,
    Text {
        is_coerced: bool,
    },
    Number {
        is_coerced: bool,
    },
    Boolean {
        is_coerced: bool,
    },
    Date {
        is_coerced: bool,
    },
    Literal(&'a [Value<'a>]),
    /// The members by name, as `.enum` gives them.
    Enum(&'a Object<'a>),
    Array(&'a Zod<'a>),
    Tuple(&'a [Value<'a>], Option<&'a Zod<'a>>),
    Record {
        key: Option<&'a Zod<'a>>,
        value: &'a Zod<'a>,
        is_partial: bool,
    },
    Object(Shape<'a>),
    Union {
        options: &'a [Value<'a>],
        is_exclusive: bool,
    },
    Intersection(&'a Zod<'a>, &'a Zod<'a>),
    Optional(&'a Zod<'a>),
    NonOptional(&'a Zod<'a>),
    Nullable(&'a Zod<'a>),
    Default(&'a Zod<'a>, Value<'a>),
    Catch(&'a Zod<'a>),
    Lazy(Function<'a>),
    Transform(&'a Zod<'a>),
    Pipe(&'a Zod<'a>, &'a Zod<'a>),
    /// An argument of `.check()`, such as `z.minLength(3)`.
    LooseCheck(Check<'a>),
}

#[derive(Clone, Copy)]
struct Shape<'a> {
    keys: &'a Object<'a>,
    is_strict: bool,
    catchall: Option<&'a Zod<'a>>,
}

impl<'a> Zod<'a> {
    fn new(kind: Kind<'a>, version: Version, site: Site<'a>) -> Self {
        Self { kind, version, site, checks: Vec::new(), annotations: Vec::new(), gaps: Vec::new() }
    }

    fn with_gap(mut self, gap: &'a Gap<'a>) -> Self {
        self.gaps.push(gap);
        self
    }
}

impl<'a> Check<'a> {
    fn new(name: &'a str, arguments: &[Value<'a>], site: Site<'a>) -> Self {
        Self { name, argument: nth(arguments, 0), options: nth(arguments, 1), site }
    }
}

fn nth<'a>(arguments: &[Value<'a>], index: usize) -> Value<'a> {
    arguments.get(index).copied().unwrap_or(Value::Undefined)
}
