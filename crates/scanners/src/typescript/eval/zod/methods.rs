//! The methods and properties of a schema.

use super::{Check, Shape, Version, Zod, ZodKind, names, nth};
use crate::typescript::eval::{Evaluator, Known, Object, Site, Value};

/// What `.meta()` may say without changing what is accepted.
const ANNOTATIONS: [&str; 4] = ["title", "description", "examples", "deprecated"];

impl<'a> Evaluator<'a> {
    pub(crate) fn zod_property(&self, zod: &'a Zod<'a>, name: &str, site: Site<'a>) -> Known<'a> {
        Ok(match (zod.kind, name) {
            (ZodKind::Object(shape), "shape") => Value::Object(shape.keys),
            (ZodKind::Enum(members), "enum" | "Enum" | "Values") => Value::Object(members),
            (ZodKind::Enum(members), "options") => {
                self.spend(members.entries.len(), site)?;
                self.list(members.entries.values().map(|&(value, _)| value).collect())
            }
            (ZodKind::Union { options, .. }, "options") => Value::List(options),
            (ZodKind::Array(element), "element") => Value::Zod(element),
            (ZodKind::Literal(&[value]), "value") => value,
            _ => {
                return Err(zod
                    .gaps
                    .first()
                    .copied()
                    .unwrap_or_else(|| self.unknown(site, &format!("`.{name}`"))));
            }
        })
    }

    pub(crate) fn zod_method(
        &self,
        zod: &'a Zod<'a>,
        name: &'a str,
        arguments: &[Value<'a>],
        site: Site<'a>,
    ) -> &'a Zod<'a> {
        let result = match (zod.kind, name) {
            (_, "brand" | "readonly" | "register" | "clone") => return zod,
            (
                ZodKind::Optional(inner)
                | ZodKind::Nullable(inner)
                | ZodKind::NonOptional(inner)
                | ZodKind::Array(inner),
                "unwrap",
            )
            | (ZodKind::Default(inner, _), "unwrap" | "removeDefault")
            | (ZodKind::Catch(inner), "unwrap" | "removeCatch") => return inner,
            _ => self
                .spend(4 * (zod.checks.len() + zod.annotations.len() + zod.gaps.len()), site)
                .and_then(|()| self.derive(zod, name, arguments, site)),
        };
        self.keep(result.unwrap_or_else(|gap| Self::opaque(gap, site)))
    }

    fn derive(
        &self,
        zod: &'a Zod<'a>,
        name: &'a str,
        arguments: &[Value<'a>],
        site: Site<'a>,
    ) -> Known<'a, Zod<'a>> {
        let first = nth(arguments, 0);
        let new = |kind| Zod::new(kind, zod.version, site);
        let changed = |kind| Zod { kind, ..zod.clone() };
        let hidden_logic = || self.unknown(site, &format!("`.{name}()`"));
        Ok(match (zod.kind, name) {
            (_, "optional" | "exactOptional") => new(ZodKind::Optional(zod)),
            (_, "nonoptional") => new(ZodKind::NonOptional(zod)),
            (_, "nullable") => new(ZodKind::Nullable(zod)),
            (_, "nullish") => new(ZodKind::Optional(self.keep(new(ZodKind::Nullable(zod))))),
            (_, "default" | "prefault") => new(ZodKind::Default(zod, first)),
            (_, "catch") => new(ZodKind::Catch(zod)),
            (_, "array") => new(ZodKind::Array(zod)),
            (_, "or") => {
                let options = self.as_list(self.list(vec![Value::Zod(zod), first]), site)?;
                new(ZodKind::Union { options, is_exclusive: false })
            }
            (_, "and") => new(ZodKind::Intersection(zod, self.as_zod(first, site))),
            (_, "pipe") => new(ZodKind::Pipe(zod, self.as_zod(first, site))),
            // With a second parameter, the function can reject the value.
            (_, "transform")
                if matches!(first, Value::Function(function) if function.parameters() < 2)
                    || matches!(first, Value::Global(_)) =>
            {
                new(ZodKind::Transform(zod))
            }
            (_, "transform") => new(ZodKind::Transform(zod)).with_gap(hidden_logic()),
            (_, "refine" | "superRefine" | "refinement") => zod.clone().with_gap(hidden_logic()),
            (_, "describe" | "meta" | "openapi") => self.annotated(zod, name, arguments, site),
            (_, "check" | "with") => self.checked(zod, arguments, site).clone(),
            (ZodKind::Tuple(items, _), "rest") => {
                changed(ZodKind::Tuple(items, Some(self.as_zod(first, site))))
            }
            (ZodKind::Enum(members), "extract" | "exclude") => {
                let named = self.members(first, site)?;
                let mut kept = self.copy(members, site)?;
                kept.entries
                    .retain(|member, _| named.entries.contains_key(member) == (name == "extract"));
                changed(ZodKind::Enum(self.keep_object(kept)))
            }
            (ZodKind::Object(shape), "keyof") => {
                shape.keys.open.map_or(Ok(()), Err)?;
                let names =
                    self.list(shape.keys.entries.keys().map(|key| Value::Text(key)).collect());
                new(ZodKind::Enum(self.members(names, site)?))
            }
            (ZodKind::Object(shape), _) => changed(ZodKind::Object(self.reshape(
                shape,
                zod.version,
                Check::new(name, arguments, site),
            )?)),
            (ZodKind::Opaque, "extend") => {
                let keys = self
                    .keep_object(Object { open: zod.gaps.first().copied(), ..Object::default() });
                let shape = Shape { keys, is_strict: false, catchall: None };
                new(ZodKind::Object(self.reshape(
                    shape,
                    zod.version,
                    Check::new(name, arguments, site),
                )?))
            }
            (ZodKind::Opaque, _) => zod.clone(),
            (
                ZodKind::Text { .. }
                | ZodKind::Number { .. }
                | ZodKind::Array(_)
                | ZodKind::Date { .. },
                _,
            ) if names::is_check(name) || names::is_format(name) => {
                let mut checked = zod.clone();
                checked.checks.push(Check::new(name, arguments, site));
                checked
            }
            _ => return Err(hidden_logic()),
        })
    }

    fn annotated(
        &self,
        zod: &Zod<'a>,
        name: &str,
        arguments: &[Value<'a>],
        site: Site<'a>,
    ) -> Zod<'a> {
        let mut annotated = zod.clone();
        match (name, arguments.last().copied().unwrap_or(Value::Undefined)) {
            ("describe", description) => annotated.annotations.push(("description", description)),
            ("meta", Value::Unknown(gap)) => annotated.gaps.push(gap),
            (_, said @ Value::Object(_)) => {
                let keys = &self.as_keys(said, site).entries;
                annotated
                    .annotations
                    .extend(ANNOTATIONS.iter().filter_map(|&key| Some((key, keys.get(key)?.0))));
            }
            _ => {}
        }
        annotated
    }

    /// `.check(z.minLength(3), …)`.
    fn checked(&self, zod: &'a Zod<'a>, checks: &[Value<'a>], site: Site<'a>) -> &'a Zod<'a> {
        checks.iter().fold(zod, |zod, check| {
            let loose = match check {
                Value::Zod(Zod { kind: ZodKind::LooseCheck(check), .. }) => Some(check),
                Value::Zod(Zod { checks, .. }) if checks.len() == 1 => checks.first(),
                _ => None,
            };
            match loose {
                Some(check) => self.zod_method(
                    zod,
                    check.name,
                    &[check.argument, check.options]
                        [..1 + usize::from(!check.options.is_undefined())],
                    check.site,
                ),
                None => self.zod_method(zod, "refine", &[], site),
            }
        })
    }

    fn copy(&self, object: &Object<'a>, site: Site<'a>) -> Known<'a, Object<'a>> {
        self.spend(4 * object.entries.len(), site).map(|()| object.clone())
    }

    fn reshape(&self, shape: Shape<'a>, version: Version, call: Check<'a>) -> Known<'a, Shape<'a>> {
        let Check { name, argument, site, .. } = call;
        let (mut shape, mut keys) = (shape, self.copy(shape.keys, site)?);
        let mask = match argument {
            Value::Unknown(gap) if ["pick", "omit", "partial", "required"].contains(&name) => {
                return Err(gap);
            }
            _ => argument,
        };
        let is_named = |key: &str| {
            mask.is_undefined() || !matches!(mask.get(key), Value::Undefined | Value::Bool(false))
        };
        let first_unknown_in_mask = || match mask {
            Value::Object(mask) => mask.first_gap(),
            _ => None,
        };
        match name {
            "strict" | "strip" | "passthrough" | "loose" | "nonstrict" => {
                shape.is_strict = name == "strict";
                // Only zod 3 keeps an earlier `.catchall()` after these methods.
                let keeps_catchall =
                    version == Version::Three || (version == Version::Either && shape.is_strict);
                if !keeps_catchall {
                    shape.catchall = None;
                }
            }
            "catchall" => shape.catchall = Some(self.as_zod(argument, site)),
            "extend" | "safeExtend" | "augment" => {
                keys.spread(&self.copy(self.as_keys(argument, site), site)?)
            }
            "merge" => match self.as_zod(argument, site) {
                Zod { kind: ZodKind::Object(other), .. } => {
                    keys.spread(&self.copy(other.keys, site)?);
                    shape = *other;
                }
                other => {
                    return Err(other
                        .gaps
                        .first()
                        .copied()
                        .unwrap_or_else(|| self.unknown(site, "`.merge()`")));
                }
            },
            "pick" | "omit" | "partial" | "required" if let Some(gap) = first_unknown_in_mask() => {
                return Err(gap);
            }
            "pick" | "omit" => keys.entries.retain(|key, _| is_named(key) == (name == "pick")),
            "partial" | "required" | "deepPartial" => {
                for (_, (value, at)) in keys.entries.iter_mut().filter(|(key, _)| is_named(key)) {
                    let old = self.as_zod(*value, *at);
                    *value = Value::Zod(match name {
                        "required" => self.required(old, version),
                        "partial" => self.zod_method(old, "optional", &[], *at),
                        _ => self.zod_method(self.deeply_partial(old, *at), "optional", &[], *at),
                    });
                }
            }
            _ => return Err(self.unknown(site, &format!("`.{name}()`"))),
        }
        Ok(Shape { keys: self.keep_object(keys), ..shape })
    }

    /// zod 4 forbids absence. zod 3 only takes off an outermost `.optional()`.
    fn required(&self, mut zod: &'a Zod<'a>, version: Version) -> &'a Zod<'a> {
        if version == Version::Four {
            return self.zod_method(zod, "nonoptional", &[], zod.site);
        }
        let annotations = zod.annotations.clone();
        while let (ZodKind::Optional(inner), []) = (zod.kind, &zod.gaps[..]) {
            zod = inner;
        }
        self.keep(Zod { annotations: [&zod.annotations[..], &annotations].concat(), ..zod.clone() })
    }

    fn deeply_partial(&self, zod: &'a Zod<'a>, site: Site<'a>) -> &'a Zod<'a> {
        let inside = |inner| self.deeply_partial(inner, site);
        let deeper = self.nested(site, || {
            Ok(match zod.kind {
                ZodKind::Object(_) => {
                    return Ok(self.zod_method(zod, "deepPartial", &[], site).kind);
                }
                ZodKind::Array(inner) => ZodKind::Array(inside(inner)),
                ZodKind::Optional(inner) => ZodKind::Optional(inside(inner)),
                ZodKind::Nullable(inner) => ZodKind::Nullable(inside(inner)),
                ZodKind::Tuple(items, _) => {
                    let items =
                        items.iter().map(|&item| Value::Zod(inside(self.as_zod(item, site))));
                    ZodKind::Tuple(self.as_list(self.list(items.collect()), site)?, None)
                }
                other => other,
            })
        });
        self.keep(
            deeper.map_or_else(|gap| Self::opaque(gap, site), |kind| Zod { kind, ..zod.clone() }),
        )
    }
}
