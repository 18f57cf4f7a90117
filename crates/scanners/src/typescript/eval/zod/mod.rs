//! zod 3 and 4 schemas as values of the evaluator.
//!
//! A call such as `z.string().min(3)` builds a [`Zod`] as zod itself would. Nothing here knows
//! JSON Schema: `typescript::json_schema` translates the finished value.

mod functions;
mod methods;
mod names;

use super::{Function, Gap, Object, Site, Value};

/// zod's major version, which decides a few edge cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    Three,
    Four,
    /// The version is unknown, so whatever either version accepts is allowed.
    Either,
}

/// A zod schema.
#[derive(Clone)]
pub(crate) struct Zod<'a> {
    pub(crate) kind: ZodKind<'a>,
    pub(crate) version: Version,
    pub(crate) site: Site<'a>,
    /// The checks in call order, which matters because `trim` changes the text for later checks.
    pub(crate) checks: Vec<Check<'a>>,
    /// `description` and the like.
    pub(crate) annotations: Vec<(&'a str, Value<'a>)>,
    /// Why it may accept less than its kind and checks say.
    pub(crate) gaps: Vec<&'a Gap<'a>>,
}

/// A call such as `min(3)`.
#[derive(Clone, Copy)]
pub(crate) struct Check<'a> {
    pub(crate) name: &'a str,
    pub(crate) argument: Value<'a>,
    /// The second argument, such as `{ position: 2 }` for `includes`.
    pub(crate) options: Value<'a>,
    pub(crate) site: Site<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum ZodKind<'a> {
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
pub(crate) struct Shape<'a> {
    pub(crate) keys: &'a Object<'a>,
    pub(crate) is_strict: bool,
    pub(crate) catchall: Option<&'a Zod<'a>>,
}

impl<'a> Zod<'a> {
    fn new(kind: ZodKind<'a>, version: Version, site: Site<'a>) -> Self {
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
