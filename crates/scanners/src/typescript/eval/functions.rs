//! Works out what a function of the project returns. Statements that only change objects are passed
//! over, since [`changes`](super::changes) has already made those objects unknown.

use std::cell::RefCell;

use super::ast::{Expr, ExprKind, FunctionCode, Module};
use super::{Evaluator, Function, Known, Site, Value};
use crate::limits;

/// Where an expression is evaluated.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub(super) module: &'a Module,
    /// `None` at the top level.
    scope: Option<&'a Scope<'a>>,
}

/// The variables of one block, in one call.
pub(super) struct Scope<'a> {
    parent: Option<&'a Self>,
    function: &'a FunctionCode,
    /// A variable has no value before its declaration.
    variables: RefCell<Vec<(&'a str, Option<Value<'a>>)>>,
}

/// The addresses of a function, its scope and its arguments.
pub(super) type CallKey = Vec<usize>;

impl<'a> Frame<'a> {
    pub(super) fn top(module: &'a Module) -> Self {
        Self { module, scope: None }
    }

    pub(super) fn site(self, expr: &Expr) -> Site<'a> {
        Site { module: self.module, span: expr.span }
    }

    fn find(self, name: &str) -> Option<(&'a Scope<'a>, usize)> {
        std::iter::successors(self.scope, |scope| scope.parent).find_map(|scope| {
            Some((scope, scope.variables.borrow().iter().rposition(|&(own, _)| own == name)?))
        })
    }

    fn set(self, name: &str, value: Value<'a>) {
        if let Some((scope, position)) = self.find(name) {
            scope.variables.borrow_mut()[position].1 = Some(value);
        }
    }
}

impl<'a> Evaluator<'a> {
    /// The value of a parameter or of a function's own variable, if `name` is one.
    pub(super) fn local(&self, name: &str, frame: Frame<'a>, site: Site<'a>) -> Option<Value<'a>> {
        let (scope, position) = frame.find(name)?;
        let is_stable = !scope.function.unstable.iter().any(|unstable| **unstable == *name);
        let value = scope.variables.borrow()[position].1.filter(|_| is_stable);
        Some(value.unwrap_or_else(|| Value::Unknown(self.unknown(site, &format!("`{name}`")))))
    }

    /// What a getter returns, or the function given to `z.lazy`.
    pub(crate) fn result_of(&self, function: Function<'a>) -> Value<'a> {
        self.invoke(function, &[], function.site()).unwrap_or_else(Value::Unknown)
    }

    /// Equal calls share one result, which is how a recursive schema comes to refer to itself.
    pub(super) fn invoke(
        &self,
        function: Function<'a>,
        arguments: &[Value<'a>],
        site: Site<'a>,
    ) -> Known<'a> {
        let key = call_key(function, arguments);
        if let Some(known) = key.as_ref().and_then(|key| self.results.borrow().get(key).copied()) {
            return Ok(known);
        }
        let Function { definition, code, frame } = function;
        let depth = self.call_depth.get();
        if !code.is_callable
            || depth >= limits::CALL_DEPTH
            || !self.knows_changes_of(definition, frame.module)
        {
            return Err(self.unknown(site, "this call"));
        }
        let given = arguments.iter().copied().chain(std::iter::repeat(Value::Undefined));
        let mut parameters: Vec<_> =
            code.parameters.iter().map(|name| &**name).zip(given.map(Some)).collect();
        if let Some(rest) = &code.rest {
            let others = arguments.get(code.parameters.len()..).unwrap_or_default();
            let others = self.after_changes(definition, self.list(others.to_vec()), site);
            parameters.push((rest, Some(others)));
        }
        let scope = Scope { parent: frame.scope, function: code, variables: parameters.into() };

        self.call_depth.set(depth + 1);
        let returned = self.block(&code.body, scope, frame.module);
        self.call_depth.set(depth);
        let result = returned?.unwrap_or(Value::Undefined);
        self.results.borrow_mut().extend(key.map(|key| (key, result)));
        Ok(result)
    }

    /// Gives the returned value, if a statement returns.
    fn block(
        &self,
        statements: &'a [Expr],
        scope: Scope<'a>,
        module: &'a Module,
    ) -> Known<'a, Option<Value<'a>>> {
        let scope = &*self.heap.scopes.alloc(scope);
        let frame = Frame { module, scope: Some(scope) };
        for statement in statements {
            if let ExprKind::Declare(name, value) = &statement.kind {
                // A function can be called before its declaration.
                let is_function = matches!(value.kind, ExprKind::Function(_));
                let early = is_function.then(|| self.evaluate(value, frame));
                scope.variables.borrow_mut().push((name, early));
            }
        }
        for statement in statements {
            if let Some(returned) = self.statement(statement, scope, frame)? {
                return Ok(Some(returned));
            }
        }
        Ok(None)
    }

    fn statement(
        &self,
        statement: &'a Expr,
        scope: &'a Scope<'a>,
        frame: Frame<'a>,
    ) -> Known<'a, Option<Value<'a>>> {
        let site = frame.site(statement);
        self.spend(1 + scope.variables.borrow().len() / 16, site)?;
        match &statement.kind {
            ExprKind::Declare(name, value) => frame.set(name, self.evaluate(value, frame)),
            ExprKind::Assign(parts) if let Some(name) = parts[0].as_name() => {
                frame.set(name, self.evaluate(&parts[1], frame));
            }
            ExprKind::Return(value) => return Ok(Some(self.evaluate(value, frame))),
            ExprKind::Throw => return Err(self.gap(site, "the function throws here")),
            ExprKind::Block(statements) => {
                let inner = Scope {
                    parent: Some(scope),
                    function: scope.function,
                    variables: RefCell::default(),
                };
                return self.nested(site, || self.block(statements, inner, frame.module));
            }
            ExprKind::If(parts) if let [condition, branches @ ..] = &parts[..] => {
                let value = self.evaluate(condition, frame);
                match value.is_truthy() {
                    Some(is_true) => {
                        if let Some(branch) = branches.get(usize::from(!is_true)) {
                            return self.nested(site, || self.statement(branch, scope, frame));
                        }
                    }
                    None => {
                        let gap = self.instead_of(value, "a condition", frame.site(condition));
                        if returns(statement) {
                            return Err(gap);
                        }
                        forget_assigned(statement, frame, Value::Unknown(gap));
                    }
                }
            }
            ExprKind::Opaque(what, _) if returns(statement) => return Err(self.unknown(site, what)),
            ExprKind::TooDeep => return Err(self.too_deep(site)),
            _ => {}
        }
        Ok(None)
    }
}

fn returns(statement: &Expr) -> bool {
    matches!(statement.kind, ExprKind::Return(_)) || statement.any_part(returns)
}

fn forget_assigned<'a>(statement: &Expr, frame: Frame<'a>, unknown: Value<'a>) {
    if let ExprKind::Assign(parts) = &statement.kind
        && let Some(name) = parts[0].as_name()
    {
        frame.set(name, unknown);
    }
    statement.each_part(|part| forget_assigned(part, frame, unknown));
}

/// `None` if an argument has no address, or if the function may read a variable that has been
/// assigned since its last call.
fn call_key(function: Function<'_>, arguments: &[Value<'_>]) -> Option<CallKey> {
    let scope = function.frame.scope;
    if std::iter::successors(scope, |scope| scope.parent).any(|scope| scope.function.assigns) {
        return None;
    }
    let mut key = vec![
        std::ptr::from_ref(function.definition).addr(),
        scope.map_or(0, |scope| std::ptr::from_ref(scope).addr()),
    ];
    for argument in arguments {
        key.push(match *argument {
            Value::Zod(zod) => std::ptr::from_ref(zod).addr(),
            Value::Object(object) => std::ptr::from_ref(object).addr(),
            _ => return None,
        });
    }
    Some(key)
}
