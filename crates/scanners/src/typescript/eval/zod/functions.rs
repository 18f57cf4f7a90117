//! The functions under `z`.

use super::{Check, Shape, Version, Zod, ZodKind, names, nth};
use crate::typescript::eval::{Evaluator, Gap, Known, Object, Site, Value};

/// Functions whose first argument is what the method of the same name is called on.
const METHODS_AS_FUNCTIONS: [&str; 21] = [
    "array",
    "optional",
    "exactOptional",
    "nullable",
    "nullish",
    "nonoptional",
    "_default",
    "prefault",
    "catch",
    "readonly",
    "pipe",
    "extend",
    "safeExtend",
    "merge",
    "pick",
    "omit",
    "partial",
    "required",
    "catchall",
    "keyof",
    "promise",
];

impl<'a> Evaluator<'a> {
    pub(super) fn keep(&self, zod: Zod<'a>) -> &'a Zod<'a> {
        self.heap.zods.alloc(zod)
    }

    pub(super) fn opaque(gap: &'a Gap<'a>, site: Site<'a>) -> Zod<'a> {
        Zod::new(ZodKind::Opaque, Version::Either, site).with_gap(gap)
    }

    /// A value that stands where a schema should.
    pub(crate) fn as_zod(&self, value: Value<'a>, site: Site<'a>) -> &'a Zod<'a> {
        match value {
            Value::Zod(zod) => zod,
            Value::Getter(function) => {
                self.keep(Zod::new(ZodKind::Lazy(function), Version::Four, site))
            }
            _ => self.keep(Self::opaque(self.instead_of(value, "a zod schema", site), site)),
        }
    }

    pub(super) fn as_list(&self, value: Value<'a>, site: Site<'a>) -> Known<'a, &'a [Value<'a>]> {
        match value {
            Value::List(items) => self.spend(items.len(), site).map(|()| items),
            _ => Err(self.instead_of(value, "an array", site)),
        }
    }

    /// The keys of an object, which are all unknown if the value is.
    pub(super) fn as_keys(&self, value: Value<'a>, site: Site<'a>) -> &'a Object<'a> {
        let open = match value {
            Value::Object(object) => return object,
            Value::Undefined => None,
            _ => Some(self.instead_of(value, "an object", site)),
        };
        self.keep_object(Object { open, ..Object::default() })
    }

    pub(crate) fn zod_function(
        &self,
        version: Version,
        name: &'a str,
        arguments: &[Value<'a>],
        site: Site<'a>,
    ) -> Value<'a> {
        let first = nth(arguments, 0);
        if name == "toJSONSchema" {
            return first;
        }
        if METHODS_AS_FUNCTIONS.contains(&name) {
            let rest = arguments.get(1..).unwrap_or_default();
            return Value::Zod(self.zod_method(
                self.as_zod(first, site),
                name.trim_start_matches('_'),
                rest,
                site,
            ));
        }
        let built = self.build(version, name, arguments, site);
        let mut zod = built.unwrap_or_else(|gap| Self::opaque(gap, site));
        let takes_options_first = matches!(
            zod.kind,
            ZodKind::Text { .. }
                | ZodKind::Number { .. }
                | ZodKind::Boolean { .. }
                | ZodKind::Date { .. }
        );
        if let Value::Object(options) = nth(arguments, usize::from(!takes_options_first)) {
            let description = options.get("description").as_text();
            zod.annotations.extend(description.map(|text| ("description", Value::Text(text))));
            if let ZodKind::Text { is_coerced }
            | ZodKind::Number { is_coerced }
            | ZodKind::Boolean { is_coerced }
            | ZodKind::Date { is_coerced } = &mut zod.kind
            {
                *is_coerced |= matches!(options.get("coerce"), Value::Bool(true));
            }
        }
        Value::Zod(self.keep(zod))
    }

    fn build(
        &self,
        version: Version,
        name: &'a str,
        arguments: &[Value<'a>],
        site: Site<'a>,
    ) -> Known<'a, Zod<'a>> {
        let new = |kind| Zod::new(kind, version, site);
        let checked =
            |kind, name| Zod { checks: vec![Check::new(name, arguments, site)], ..new(kind) };
        let schema = |index| self.as_zod(nth(arguments, index), site);
        let (first, is_coerced) = (nth(arguments, 0), name.starts_with("coerce."));
        let unsaid =
            |kind| new(kind).with_gap(self.gap(site, format!("JSON Schema cannot say `z.{name}`")));
        Ok(new(match name.trim_start_matches("coerce.") {
            "string" => ZodKind::Text { is_coerced },
            "number" | "float64" => ZodKind::Number { is_coerced },
            "boolean" => ZodKind::Boolean { is_coerced },
            "date" => ZodKind::Date { is_coerced },
            "int" | "int32" | "uint32" | "float32" => {
                return Ok(checked(ZodKind::Number { is_coerced }, name));
            }
            "any" | "unknown" => ZodKind::Any,
            "json" => ZodKind::NonOptional(self.keep(new(ZodKind::Any))),
            "never" => ZodKind::Never,
            "undefined" | "void" => ZodKind::Undefined,
            "null" => ZodKind::Literal(&[Value::Null]),
            "literal" => {
                let values =
                    if let Value::List(_) = first { first } else { self.list(vec![first]) };
                ZodKind::Literal(self.as_list(values, site)?)
            }
            "enum" | "nativeEnum" => ZodKind::Enum(self.members(first, site)?),
            "object" | "looseObject" | "strictObject" => ZodKind::Object(Shape {
                keys: self.as_keys(first, site),
                is_strict: name == "strictObject",
                catchall: None,
            }),
            "tuple" => {
                let has_rest = matches!(nth(arguments, 1), Value::Zod(_) | Value::Unknown(_));
                ZodKind::Tuple(self.as_list(first, site)?, has_rest.then(|| schema(1)))
            }
            "record" | "partialRecord" | "looseRecord" => {
                let has_key = matches!(nth(arguments, 1), Value::Zod(_) | Value::Unknown(_));
                if name == "looseRecord"
                    || (has_key
                        && !matches!(
                            (first, arguments[1]),
                            (_, Value::Zod(_))
                                | (
                                    Value::Zod(Zod {
                                        kind: ZodKind::Text { .. } | ZodKind::Enum(_),
                                        ..
                                    }),
                                    _
                                )
                        ))
                {
                    // An unknown second argument is a schema in zod 4, and may be options in zod 3.
                    return Ok(unsaid(ZodKind::Record {
                        key: None,
                        value: self.keep(new(ZodKind::Any)),
                        is_partial: true,
                    }));
                }
                ZodKind::Record {
                    key: has_key.then(|| schema(0)),
                    value: schema(usize::from(has_key)),
                    is_partial: name != "record",
                }
            }
            "union" | "xor" => {
                ZodKind::Union { options: self.as_list(first, site)?, is_exclusive: name == "xor" }
            }
            "discriminatedUnion" => ZodKind::Union {
                options: self.as_list(nth(arguments, 1), site)?,
                is_exclusive: false,
            },
            "intersection" => ZodKind::Intersection(schema(0), schema(1)),
            "lazy" => match first {
                Value::Function(function) => ZodKind::Lazy(function),
                _ => return Err(self.instead_of(first, "a function", site)),
            },
            "codec" => return Ok(unsaid(ZodKind::Transform(schema(0)))),
            "stringbool" | "templateLiteral" | "stringFormat" | "hash" => {
                return Ok(match name {
                    "stringFormat" => unsaid(ZodKind::Text { is_coerced }),
                    _ => checked(ZodKind::Text { is_coerced }, name),
                });
            }
            "bigint" | "int64" | "uint64" | "symbol" | "nan" | "map" | "set" | "file"
            | "function" | "instanceof" => {
                return Ok(unsaid(ZodKind::Opaque));
            }
            _ if names::is_format(name.trim_start_matches("iso.")) => {
                return Ok(checked(ZodKind::Text { is_coerced }, name.trim_start_matches("iso.")));
            }
            _ if names::is_check(name) || ["describe", "meta", "refine"].contains(&name) => {
                ZodKind::LooseCheck(Check::new(name, arguments, site))
            }
            _ => return Err(self.unknown(site, &format!("`z.{name}`"))),
        }))
    }

    /// An enum's members by name, from a list of texts or from an object.
    pub(super) fn members(&self, value: Value<'a>, site: Site<'a>) -> Known<'a, &'a Object<'a>> {
        if let Value::Object(members) = value {
            return members.open.map_or(Ok(members), Err);
        }
        let mut members = Object::default();
        for &member in self.as_list(value, site)? {
            let name = member.as_text().ok_or_else(|| self.instead_of(member, "text", site))?;
            members.entries.insert(name, (member, site));
        }
        Ok(self.keep_object(members))
    }
}
