//! Evaluates expressions.

use std::collections::hash_map::Entry;

use super::ast::{DEFAULT, Expr, ExprKind, Module, Property};
use super::functions::Frame;
use super::value::Function;
use super::{Evaluator, Gap, Object, Site, Value};
use crate::limits;

/// A value, or the gap that makes the whole expression unknown.
pub(crate) type Known<'a, T = Value<'a>> = Result<T, &'a Gap<'a>>;

impl<'a> Evaluator<'a> {
    pub(super) fn evaluate(&self, expr: &'a Expr, frame: Frame<'a>) -> Value<'a> {
        let site = frame.site(expr);
        match (self.nested(site, || self.evaluate_kind(expr, frame)), &expr.kind) {
            (
                Ok(made @ (Value::Object(_) | Value::List(_))),
                ExprKind::Object(_) | ExprKind::List(_) | ExprKind::Call(..),
            ) => self.after_changes(expr, made, site),
            (value, _) => value.unwrap_or_else(Value::Unknown),
        }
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

    pub(super) fn too_deep(&self, site: Site<'a>) -> &'a Gap<'a> {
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
        let mut value = self.evaluate(expr, Frame::top(module));
        // Any module that loads with the scanned one can import this object and change it.
        let is_shared_object =
            matches!(value, Value::Object(_) | Value::List(_)) && !std::ptr::eq(module, self.entry);
        if is_shared_object && !self.has_loaded_all.replace(true) && self.load_all_with_effects() {
            self.results.borrow_mut().clear();
            value = self.evaluate(expr, Frame::top(module));
        }
        self.constants.borrow_mut().insert(expr, Some(value));
        value
    }

    fn evaluate_kind(&self, expr: &'a Expr, frame: Frame<'a>) -> Known<'a> {
        let site = frame.site(expr);
        Ok(match &expr.kind {
            ExprKind::Undefined => Value::Undefined,
            ExprKind::Null => Value::Null,
            ExprKind::Bool(value) => Value::Bool(*value),
            ExprKind::Number(value) => Value::Number(*value),
            ExprKind::Text(text) => Value::Text(text),
            ExprKind::Regex(regex) => Value::Regex(regex),
            ExprKind::Template(pieces) => self.join(&self.each(frame, pieces)?, "", site)?,
            ExprKind::List(items) => self.list(self.each(frame, items)?),
            ExprKind::Object(properties) => self.object_literal(properties, frame, site)?,
            ExprKind::Name(name) if let Some(value) = self.local(name, frame, site) => value,
            ExprKind::Name(name) => match frame.module.bindings.get(name) {
                Some(binding) => self.constant(frame.module, binding),
                None => self.global(name, site)?,
            },
            ExprKind::Import { specifier, name } => {
                self.import(specifier, name.as_deref(), site)?
            }
            ExprKind::Member { parts, is_optional } => match self.evaluate(&parts[0], frame) {
                Value::Undefined | Value::Null if *is_optional => Value::Undefined,
                object => self.member(object, self.key(frame, &parts[1])?, site)?,
            },
            ExprKind::Call(callee, arguments) => {
                self.evaluate_call(callee, arguments, frame, site)?
            }
            ExprKind::Operation(operator, operands)
                if matches!(*operator, "?" | "&&" | "||" | "??" | DEFAULT)
                    && !operands.is_empty() =>
            {
                self.choose(operator, operands, frame)?
            }
            ExprKind::Operation(operator, operands) => {
                self.operate(operator, &self.each(frame, operands)?, site)?
            }
            ExprKind::Function(code) => Value::Function(Function { definition: expr, code, frame }),
            ExprKind::Spread(_) => return Err(self.unknown(site, "a spread")),
            ExprKind::Opaque(what, _) => return Err(self.unknown(site, what)),
            ExprKind::SyntaxError => return Err(self.syntax(site)),
            ExprKind::TooDeep => return Err(self.too_deep(site)),
            _ => return Err(self.unknown(site, "this expression")),
        })
    }

    /// Evaluates only the operand that the first one chooses, so that a recursion can end.
    fn choose(&self, operator: &str, operands: &'a [Expr], frame: Frame<'a>) -> Known<'a> {
        let first = self.evaluate(&operands[0], frame);
        let is_truthy = || {
            let unknown = || self.instead_of(first, "a condition", frame.site(&operands[0]));
            first.is_truthy().ok_or_else(unknown)
        };
        let chosen = match (operator, first) {
            ("?", _) => 1 + usize::from(!is_truthy()?),
            ("&&", _) => usize::from(is_truthy()?),
            ("||", _) => usize::from(!is_truthy()?),
            (_, Value::Undefined) | ("??", Value::Null) => 1,
            _ => 0,
        };
        Ok(operands
            .get(chosen)
            .filter(|_| chosen > 0)
            .map_or(first, |one| self.evaluate(one, frame)))
    }

    fn each(&self, frame: Frame<'a>, items: &'a [Expr]) -> Known<'a, Vec<Value<'a>>> {
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            let ExprKind::Spread(inner) = &item.kind else {
                values.push(self.evaluate(item, frame));
                continue;
            };
            let site = frame.site(item);
            match self.evaluate(inner, frame) {
                Value::List(spread) => {
                    self.spend(spread.len(), site).map(|()| values.extend(spread))?
                }
                other => return Err(self.instead_of(other, "an array", site)),
            }
        }
        Ok(values)
    }

    fn key(&self, frame: Frame<'a>, key: &'a Expr) -> Known<'a, &'a str> {
        if let ExprKind::Text(text) = &key.kind {
            return Ok(text);
        }
        let value = self.evaluate(key, frame);
        let text = value.as_text().or_else(|| Some(self.text(value.to_js_text()?)));
        text.ok_or_else(|| self.instead_of(value, "a key", frame.site(key)))
    }

    fn object_literal(
        &self,
        properties: &'a [Property],
        frame: Frame<'a>,
        site: Site<'a>,
    ) -> Known<'a> {
        let mut object = Object::default();
        object.entries.reserve(properties.len());
        for property in properties {
            let unknown = match property {
                Property::Pair(key, value) | Property::Getter(key, value) => {
                    let value = match (property, self.evaluate(value, frame)) {
                        (Property::Getter(..), Value::Function(function)) => {
                            Value::Getter(function)
                        }
                        (_, value) => value,
                    };
                    let site = frame.site(key);
                    self.key(frame, key).map(|key| object.entries.insert(key, (value, site))).err()
                }
                Property::Spread(inner) => {
                    self.spread_into(&mut object, self.evaluate(inner, frame), frame.site(inner))?
                }
            };
            if let Some(gap) = unknown {
                self.spend(object.entries.len(), site)?;
                object.spread_unknown(gap);
            }
        }
        Ok(Value::Object(self.keep_object(object)))
    }

    /// Gives a gap if the keys that `source` adds are not known.
    pub(super) fn spread_into(
        &self,
        object: &mut Object<'a>,
        source: Value<'a>,
        site: Site<'a>,
    ) -> Known<'a, Option<&'a Gap<'a>>> {
        match source {
            Value::Object(other) => {
                self.spend(other.entries.len() * 4 + object.entries.len(), site)?;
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
            Value::Undefined
            | Value::Null
            | Value::Bool(_)
            | Value::Number(_)
            | Value::Text("") => {}
            other => return Ok(Some(self.instead_of(other, "an object", site))),
        }
        Ok(None)
    }

    pub(super) fn member(&self, object: Value<'a>, key: &'a str, site: Site<'a>) -> Known<'a> {
        let value = match (object, key) {
            (Value::Unknown(gap), _) => return Err(gap),
            (Value::Object(object), _) => object.get(key),
            (Value::List(items), "length") => Value::Number(items.len() as f64),
            (Value::Text(text), "length") => Value::Number(text.encode_utf16().count() as f64),
            (Value::Text(text), _)
                if text.is_ascii()
                    && let Ok(index) = key.parse::<usize>() =>
            {
                text.get(index..)
                    .and_then(|rest| rest.get(..1))
                    .map_or(Value::Undefined, Value::Text)
            }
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

    fn evaluate_call(
        &self,
        callee: &'a Expr,
        arguments: &'a [Expr],
        frame: Frame<'a>,
        site: Site<'a>,
    ) -> Known<'a> {
        let ExprKind::Member { parts, .. } = &callee.kind else {
            let name = if let ExprKind::Name(name) = &callee.kind { &**name } else { "" };
            return self.call(
                self.evaluate(callee, frame),
                name,
                &self.each(frame, arguments)?,
                site,
            );
        };
        let (receiver, name) = (self.evaluate(&parts[0], frame), self.key(frame, &parts[1])?);
        // A long chain spans lines, and the finding belongs at the one call.
        let site = Site { span: (parts[1].span.0, site.span.1), ..site };
        self.call_method(receiver, name, &self.each(frame, arguments)?, site)
    }
}
