//! Evaluates expressions.

use std::collections::hash_map::Entry;

use super::ast::{Expr, ExprKind, Module, Property};
use super::value::Function;
use super::{Evaluator, Gap, Object, Site, Value};
use crate::limits;

/// A value, or the gap that makes the whole expression unknown.
pub(crate) type Known<'a, T = Value<'a>> = Result<T, &'a Gap<'a>>;

impl<'a> Evaluator<'a> {
    fn evaluate(&self, module: &'a Module, expr: &'a Expr) -> Value<'a> {
        let site = Site { module, span: expr.span };
        self.nested(site, || self.evaluate_kind(&expr.kind, site)).unwrap_or_else(Value::Unknown)
    }

    /// Runs `work` one level down, unless that passes a limit.
    pub(crate) fn nested<T>(
        &self,
        site: Site<'a>,
        work: impl FnOnce() -> Known<'a, T>,
    ) -> Known<'a, T> {
        let depth = self.depth.replace(self.depth.get() + 1);
        let result = if depth > limits::EXPRESSION_DEPTH {
            Err(self.too_deep(site))
        } else {
            self.spend(1, site).and_then(|()| work())
        };
        self.depth.set(depth);
        result
    }

    fn too_deep(&self, site: Site<'a>) -> &'a Gap<'a> {
        self.limit(site, "the nesting of expressions and constants", limits::EXPRESSION_DEPTH)
    }

    /// Evaluates an expression once, however many others refer to it.
    pub(super) fn constant(&self, module: &'a Module, expr: &'a Expr) -> Value<'a> {
        let known = match self.constants.borrow_mut().entry(expr) {
            Entry::Occupied(entry) => Some(*entry.get()),
            Entry::Vacant(entry) => entry.insert(None).map(Some),
        };
        if let Some(known) = known {
            let site = Site { module, span: expr.span };
            return known.unwrap_or_else(|| {
                Value::Unknown(self.gap(site, "this constant refers to itself"))
            });
        }
        let value = self.evaluate(module, expr);
        self.constants.borrow_mut().insert(expr, Some(value));
        value
    }

    /// What a function with no parameters returns.
    pub(crate) fn result_of(&self, function: Function<'a>) -> Value<'a> {
        match function.result {
            Some(result) => self.constant(function.site.module, result),
            None => Value::Unknown(self.unknown(function.site, "this function")),
        }
    }

    fn evaluate_kind(&self, kind: &'a ExprKind, site: Site<'a>) -> Known<'a> {
        let module = site.module;
        Ok(match kind {
            ExprKind::Undefined => Value::Undefined,
            ExprKind::Null => Value::Null,
            ExprKind::Bool(value) => Value::Bool(*value),
            ExprKind::Number(value) => Value::Number(*value),
            ExprKind::Text(text) => Value::Text(text),
            ExprKind::Regex(regex) => Value::Regex(regex),
            ExprKind::Template(pieces) => self.join(&self.each(module, pieces)?, "", site)?,
            ExprKind::List(items) => self.list(self.each(module, items)?),
            ExprKind::Object(properties) => self.object_literal(properties, site)?,
            ExprKind::Name(name) => match module.bindings.get(name) {
                Some(binding) => self.constant(module, binding),
                None => self.global(name, site)?,
            },
            ExprKind::Import { specifier, name } => {
                self.import(specifier, name.as_deref(), site)?
            }
            ExprKind::Member(parts) => {
                let object = self.evaluate(module, &parts[0]);
                self.member(object, self.key(module, &parts[1])?, site)?
            }
            ExprKind::Call(callee, arguments) => self.evaluate_call(callee, arguments, site)?,
            ExprKind::Operation(operator, operands) => {
                self.operate(operator, &self.each(module, operands)?, site)?
            }
            ExprKind::Identity => {
                Value::Function(Function { parameters: 1, is_identity: true, result: None, site })
            }
            ExprKind::Function { parameters, result } => Value::Function(Function {
                parameters: *parameters,
                is_identity: false,
                result: result.as_deref(),
                site,
            }),
            ExprKind::Spread(_) => return Err(self.unknown(site, "a spread")),
            ExprKind::Opaque(what) => return Err(self.unknown(site, what)),
            ExprKind::SyntaxError => return Err(self.syntax(site)),
            ExprKind::TooDeep => return Err(self.too_deep(site)),
        })
    }

    fn each(&self, module: &'a Module, items: &'a [Expr]) -> Known<'a, Vec<Value<'a>>> {
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            let ExprKind::Spread(inner) = &item.kind else {
                values.push(self.evaluate(module, item));
                continue;
            };
            let site = Site { module, span: item.span };
            match self.evaluate(module, inner) {
                Value::List(spread) => {
                    self.spend(spread.len(), site).map(|()| values.extend(spread))?
                }
                other => return Err(self.instead_of(other, "an array", site)),
            }
        }
        Ok(values)
    }

    fn key(&self, module: &'a Module, key: &'a Expr) -> Known<'a, &'a str> {
        if let ExprKind::Text(text) = &key.kind {
            return Ok(text);
        }
        let value = self.evaluate(module, key);
        let text = value.as_text().or_else(|| Some(self.text(value.to_js_text()?)));
        text.ok_or_else(|| self.instead_of(value, "a key", Site { module, span: key.span }))
    }

    fn object_literal(&self, properties: &'a [Property], site: Site<'a>) -> Known<'a> {
        let module = site.module;
        let mut object = Object::default();
        object.entries.reserve(properties.len());
        for property in properties {
            let unknown = match property {
                Property::Pair(key, value) | Property::Getter(key, value) => {
                    let value = match (property, self.evaluate(module, value)) {
                        (Property::Getter(..), Value::Function(function)) => {
                            Value::Getter(function)
                        }
                        (_, value) => value,
                    };
                    let site = Site { module, span: key.span };
                    self.key(module, key).map(|key| object.entries.insert(key, (value, site))).err()
                }
                Property::Spread(inner) => self.spread_into(&mut object, inner, site)?,
            };
            if let Some(gap) = unknown {
                self.spend(object.entries.len(), site)?;
                object.spread_unknown(gap);
            }
        }
        Ok(Value::Object(self.keep_object(object)))
    }

    /// Gives a gap if the keys that `source` adds are not known.
    fn spread_into(
        &self,
        object: &mut Object<'a>,
        source: &'a Expr,
        whole: Site<'a>,
    ) -> Known<'a, Option<&'a Gap<'a>>> {
        let site = Site { span: source.span, ..whole };
        match self.evaluate(site.module, source) {
            Value::Object(other) => {
                self.spend(other.entries.len() * 4 + object.entries.len(), whole)?;
                object.spread(other);
            }
            Value::Namespace(other) if other.stars.is_empty() => {
                self.spend(other.exports.len() * 4, site)?;
                let entry = |name: &'a str| Some((name, (self.export(other, name)?, site)));
                object.entries.extend(other.exports.keys().filter_map(|name| entry(name)));
            }
            Value::Namespace(_) => {
                return Ok(Some(self.unknown(site, "a spread of a module with `export *`")));
            }
            Value::Undefined | Value::Null | Value::Bool(_) => {}
            other => return Ok(Some(self.instead_of(other, "an object", site))),
        }
        Ok(None)
    }

    pub(super) fn member(&self, object: Value<'a>, key: &'a str, site: Site<'a>) -> Known<'a> {
        let value = match (object, key) {
            (Value::Unknown(gap), _) => return Err(gap),
            (Value::Object(object), _) => object.get(key),
            (Value::List(items), "length") => Value::Number(items.len() as f64),
            (Value::List(items), _) if let Ok(index) = key.parse::<usize>() => {
                items.get(index).copied().unwrap_or(Value::Undefined)
            }
            (Value::Namespace(module), _) => self.export_or_gap(module, key, site)?,
            (Value::Global(name), _) => self.global(self.text(format!("{name}.{key}")), site)?,
            (Value::Mandu(_), _) => Value::Mandu(key),
            (Value::ZodApi(version, ""), "z" | "default") => Value::ZodApi(version, ""),
            (Value::ZodApi(version, ""), _) => Value::ZodApi(version, key),
            (Value::ZodApi(version, above), _) => {
                Value::ZodApi(version, self.text(format!("{above}.{key}")))
            }
            (Value::Zod(zod), _) => self.zod_property(zod, key, site)?,
            _ => return Err(self.unknown(site, &format!("`.{key}`"))),
        };
        Ok(self.when_read(value))
    }

    /// A property's value, which for a getter is what that returns.
    pub(crate) fn when_read(&self, property: Value<'a>) -> Value<'a> {
        if let Value::Getter(function) = property { self.result_of(function) } else { property }
    }

    fn evaluate_call(&self, callee: &'a Expr, arguments: &'a [Expr], site: Site<'a>) -> Known<'a> {
        let module = site.module;
        let ExprKind::Member(parts) = &callee.kind else {
            let name = if let ExprKind::Name(name) = &callee.kind { &**name } else { "" };
            return self.call(
                self.evaluate(module, callee),
                name,
                &self.each(module, arguments)?,
                site,
            );
        };
        let (receiver, name) = (self.evaluate(module, &parts[0]), self.key(module, &parts[1])?);
        // A long chain spans lines, and the finding belongs at the one call.
        let site = Site { module, span: (parts[1].span.0, site.span.1) };
        self.call_method(receiver, name, &self.each(module, arguments)?, site)
    }
}
