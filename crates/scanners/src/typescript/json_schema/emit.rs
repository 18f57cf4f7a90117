//! Says which JSON a zod schema accepts.

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::choices::or_null;
use super::{Keywords, Zod, ZodKind};
use crate::limits;
use crate::typescript::eval::{Evaluator, Gap, Site, Value};

/// Where the value travels, which decides what coercion and transforms mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Transport {
    Body,
    /// The input of a module, in which the runtime makes a `Date` of text where one is wanted.
    Argument,
    /// In a path, a query or a header, where everything becomes text.
    Url,
    Response,
}

/// Writes one skill's schemas, and collects the gaps that they touch.
pub(crate) struct Emitter<'e, 'a> {
    pub(super) evaluator: &'e Evaluator<'a>,
    pub(crate) gaps: Vec<&'a Gap<'a>>,
    pub(super) transport: Transport,
    /// How many objects and arrays lie around the value.
    pub(super) containers: usize,
    pub(super) depth: usize,
    nodes: usize,
    /// The schemas being written.
    open: Vec<OpenSchema<'a>>,
    /// The lazy schemas being looked into to see whether they may be absent.
    pub(super) probed: Vec<&'a Zod<'a>>,
    /// The recursive schemas, each once it is finished.
    definitions: Vec<Json>,
    /// The index in `definitions` for each schema and transport.
    defined: FxHashMap<(*const Zod<'a>, Transport), usize>,
    /// Definitions that were put off to keep the nesting shallow.
    pending: Vec<(&'a Zod<'a>, Transport, usize)>,
}

struct OpenSchema<'a> {
    zod: &'a Zod<'a>,
    containers: usize,
    definition: Option<usize>,
}

pub(super) fn keywords<const N: usize>(pairs: [(&str, Json); N]) -> Keywords {
    let mut keywords = Keywords::with_capacity(N);
    keywords.extend(pairs.map(|(keyword, value)| (keyword.to_owned(), value)));
    keywords
}

fn reference(definition: usize) -> Keywords {
    keywords([("$ref", format!("#/$defs/node{}", definition + 1).into())])
}

impl<'e, 'a> Emitter<'e, 'a> {
    pub(crate) fn new(evaluator: &'e Evaluator<'a>) -> Self {
        let (gaps, open, probed, definitions, defined, pending) = Default::default();
        Self {
            evaluator,
            gaps,
            transport: Transport::Body,
            containers: 0,
            depth: 0,
            nodes: 0,
            open,
            probed,
            definitions,
            defined,
            pending,
        }
    }

    /// The schema of a value that should be a zod schema.
    pub(crate) fn zod(
        &mut self,
        value: Value<'a>,
        site: Site<'a>,
        transport: Transport,
    ) -> Keywords {
        self.transport = transport;
        self.schema(self.evaluator.as_zod(value, site))
    }

    /// Whether a key with this schema may be left out.
    pub(crate) fn is_optional(&mut self, value: Value<'a>, site: Site<'a>) -> bool {
        self.may_be_absent(self.evaluator.as_zod(value, site))
    }

    /// Whether it accepts nothing but absence, as a 204's `z.undefined()` does.
    pub(crate) fn is_nothing(value: Value<'a>) -> bool {
        matches!(value, Value::Zod(Zod { kind: ZodKind::Undefined | ZodKind::Never, .. }))
    }

    /// Makes `root` a whole schema, with the definitions that its parts refer to.
    pub(crate) fn finish(&mut self, mut root: Keywords) -> Json {
        while let Some((zod, transport, definition)) = self.pending.pop() {
            self.transport = transport;
            self.write(zod, Some(definition));
        }
        self.defined.clear();
        if !self.definitions.is_empty() {
            let named = self
                .definitions
                .drain(..)
                .enumerate()
                .map(|(index, one)| (format!("node{}", index + 1), one));
            let all = root.entry("$defs").or_insert(json!({}));
            if let Some(all) = all.as_object_mut() {
                all.extend(named);
            }
        }
        root.into()
    }

    /// Runs `work` one level down, unless that passes a limit.
    pub(super) fn descend<T>(
        &mut self,
        site: Site<'a>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        self.nodes += 1;
        let (what, limit) = if self.nodes > limits::SCHEMA_NODES {
            ("the parts of a schema", limits::SCHEMA_NODES)
        } else if self.depth >= limits::SCHEMA_DEPTH {
            ("the nesting of a schema", limits::SCHEMA_DEPTH)
        } else {
            self.depth += 1;
            let result = work(self);
            self.depth -= 1;
            return Some(result);
        };
        if self.nodes <= limits::SCHEMA_NODES + 1 {
            self.gaps.push(self.evaluator.limit(site, what, limit));
        }
        None
    }

    pub(super) fn schema(&mut self, zod: &'a Zod<'a>) -> Keywords {
        if let Some(open) = self.open.iter_mut().find(|open| std::ptr::eq(open.zod, zod)) {
            // A validator would follow such a reference for ever.
            if open.containers == self.containers {
                self.gaps.push(self.evaluator.gap(zod.site, "this schema is nothing but itself"));
                return Keywords::new();
            }
            return reference(*open.definition.get_or_insert_with(|| {
                self.definitions.push(Json::Null);
                self.definitions.len() - 1
            }));
        }
        match self.defined.get(&(zod, self.transport)) {
            Some(&definition) => reference(definition),
            None => self.write(zod, None),
        }
    }

    /// Writes the target of a `z.lazy()`. Deep targets are deferred to `$defs`, because models that
    /// all refer to each other would otherwise nest as deep as there are models.
    fn lazy(&mut self, target: &'a Zod<'a>) -> Keywords {
        let is_known = self.defined.contains_key(&(target, self.transport))
            || self.open.iter().any(|open| std::ptr::eq(open.zod, target));
        if self.depth > limits::SCHEMA_DEPTH / 3 && !is_known {
            self.defined.insert((target, self.transport), self.definitions.len());
            self.pending.push((target, self.transport, self.definitions.len()));
            self.definitions.push(Json::Null);
        }
        self.schema(target)
    }

    fn write(&mut self, zod: &'a Zod<'a>, definition: Option<usize>) -> Keywords {
        self.open.push(OpenSchema { zod, containers: self.containers, definition });
        self.gaps.extend(&zod.gaps);
        let mut keywords = self.descend(zod.site, |this| this.of_kind(zod)).unwrap_or_default();
        for &(keyword, value) in &zod.annotations {
            let fits = |json: &Json| match keyword {
                "examples" => json.is_array(),
                "deprecated" => json.is_boolean(),
                _ => json.is_string(),
            };
            keywords
                .extend(self.data(value, zod.site).filter(fits).map(|json| (keyword.into(), json)));
        }
        match self.open.pop().and_then(|open| open.definition) {
            Some(definition) => {
                self.definitions[definition] = keywords.into();
                self.defined.insert((zod, self.transport), definition);
                reference(definition)
            }
            None => keywords,
        }
    }

    fn of_kind(&mut self, zod: &'a Zod<'a>) -> Keywords {
        let is_response = self.transport == Transport::Response;
        let typed = |name: Json| keywords([("type", name)]);
        match zod.kind {
            ZodKind::Opaque | ZodKind::Any | ZodKind::LooseCheck(_) => Keywords::new(),
            ZodKind::Never | ZodKind::Undefined => keywords([("not", json!({}))]),
            // Whatever is not text has no length or pattern, so those keywords let it through.
            ZodKind::Text { is_coerced } => {
                let mut text = self.text(zod);
                if is_coerced && !is_response {
                    text.shift_remove("type");
                }
                text
            }
            ZodKind::Number { is_coerced } => self.number(zod, is_coerced),
            ZodKind::Boolean { is_coerced } if is_coerced && !is_response => Keywords::new(),
            ZodKind::Boolean { .. } => typed("boolean".into()),
            ZodKind::Date { is_coerced } => self.date(zod, is_coerced),
            ZodKind::Literal(values) => self.choices(values.iter().copied(), zod.site),
            ZodKind::Enum(members) => {
                self.choices(members.entries.values().map(|&(value, _)| value), zod.site)
            }
            ZodKind::Array(_)
            | ZodKind::Tuple(..)
            | ZodKind::Record { .. }
            | ZodKind::Object(_) => self.container(zod),
            ZodKind::Union { options, is_exclusive } => self.union(options, is_exclusive, zod.site),
            ZodKind::Intersection(left, right) => self.intersection([left, right], zod),
            ZodKind::Optional(inner) | ZodKind::NonOptional(inner) => self.schema(inner),
            ZodKind::Nullable(inner) => or_null(self.schema(inner)),
            ZodKind::Default(inner, default) => {
                let mut keywords = self.schema(inner);
                // A function's default differs from call to call, and changes nothing about validity.
                let default =
                    Some(default).filter(|default| !matches!(default, Value::Function(_)));
                keywords.extend(
                    default
                        .and_then(|default| self.data(default, zod.site))
                        .map(|json| ("default".into(), json)),
                );
                keywords
            }
            ZodKind::Catch(inner) if is_response => self.schema(inner),
            ZodKind::Catch(inner) => keywords([("anyOf", json!([self.schema(inner), {}]))]),
            ZodKind::Lazy(function) => {
                self.lazy(self.evaluator.as_zod(self.evaluator.result_of(function), zod.site))
            }
            ZodKind::Transform(_) if is_response => {
                self.gaps.push(self.evaluator.unknown(zod.site, "the result of `.transform()`"));
                Keywords::new()
            }
            ZodKind::Transform(inner) => self.schema(inner),
            ZodKind::Pipe(_, second) if is_response => self.schema(second),
            ZodKind::Pipe(first, second) if passes_on_unchanged(first) => {
                keywords([("allOf", json!([self.schema(first), self.schema(second)]))])
            }
            ZodKind::Pipe(first, _) => {
                self.gaps
                    .push(self.evaluator.unknown(zod.site, "the value that `.pipe()` passes on"));
                self.schema(first)
            }
        }
    }

    fn date(&mut self, zod: &'a Zod<'a>, is_coerced: bool) -> Keywords {
        for check in &zod.checks {
            self.cannot_say(check);
        }
        let coerced = |types: Json| {
            keywords([("title", "A date, as in 2027-01-31T09:00:00Z".into()), ("type", types)])
        };
        match self.transport {
            Transport::Url if is_coerced => return coerced(json!(["string", "number"])),
            Transport::Body | Transport::Argument if is_coerced => {
                return coerced(json!(["string", "number", "boolean", "null", "array"]));
            }
            Transport::Response | Transport::Argument => {}
            _ => {
                self.gaps.push(self.evaluator.gap(
                    zod.site,
                    "JSON has no dates, and only `z.coerce.date()` takes one as text",
                ))
            }
        }
        keywords([("type", "string".into()), ("format", "date-time".into())])
    }
}

fn passes_on_unchanged(zod: &Zod<'_>) -> bool {
    let changes_text = [
        "trim",
        "toLowerCase",
        "toUpperCase",
        "normalize",
        "overwrite",
        "slugify",
        "stringbool",
        "url",
    ];
    let is_plain = matches!(
        zod.kind,
        ZodKind::Any
            | ZodKind::Text { is_coerced: false }
            | ZodKind::Number { is_coerced: false }
            | ZodKind::Enum(_)
            | ZodKind::Literal(_)
    );
    is_plain && !zod.checks.iter().any(|check| changes_text.contains(&check.name))
}
