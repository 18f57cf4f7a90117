//! What a call does to the objects that it is given.

use rustc_hash::FxHashSet;

use super::{Address, Analysis, Change, Origin, Origins, Place, without_repeats};
use crate::typescript::eval::Site;
use crate::typescript::eval::ast::{Expr, ExprKind};
use crate::typescript::eval::builtins::is_mandu_wrapper;

const MUTATING_METHODS: [&str; 9] =
    ["push", "pop", "shift", "unshift", "splice", "sort", "reverse", "fill", "copyWithin"];

/// The functions of `Object` and `Reflect` that change their first argument.
const MUTATING_FUNCTIONS: [&str; 6] =
    ["assign", "defineProperty", "defineProperties", "setPrototypeOf", "set", "deleteProperty"];

/// The methods whose callback runs before the value is read. Any other function may store its
/// callback for later, as a wrapper around `run` does.
const CALLING_METHODS: [&str; 10] =
    ["forEach", "map", "flatMap", "filter", "reduce", "some", "every", "find", "from", "lazy"];

/// An object with one of these keys declares a skill, a contract or a seed. Such an object is
/// handed to a package to be registered, and not to be changed.
const DECLARING_KEYS: [&str; 4] = ["run", "request", "response", "data"];

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) whole: &'a Expr,
    pub(super) callee: &'a Expr,
    pub(super) arguments: &'a [Expr],
    /// Whether the result is dropped, so that the call is made for its effect.
    pub(super) is_statement: bool,
}

impl<'a> Analysis<'_, 'a> {
    pub(super) fn call(&mut self, call: Call<'a>, place: Place<'a>) -> Origins<'a> {
        let (receivers, callees) = match &call.callee.kind {
            ExprKind::Member { parts, .. } => {
                let receivers = self.visit(&parts[0], place);
                let callees = self.inside(&receivers, parts[1].as_text());
                (receivers, callees)
            }
            _ => (Vec::new(), self.visit(call.callee, place)),
        };
        let arguments = self.arguments(call.arguments, place);
        let method = call.callee.as_method().map_or("", |(_, method)| method);
        if matches!(method, "call" | "apply") && receivers.iter().any(is_function) {
            let mut given = arguments.get(1..).unwrap_or_default().to_vec();
            if method == "apply" {
                given = vec![self.inside(&given.concat(), None); 4];
            }
            return self.invoke(&receivers, &[], &given);
        }
        // A list of functions holds them under no key, so they would pass for its methods.
        let is_of_lists = MUTATING_METHODS.contains(&method) || CALLING_METHODS.contains(&method);
        if callees.iter().any(is_function) && !is_of_lists {
            return self.invoke(&callees, &receivers, &arguments);
        }
        let change =
            Change { key: None, site: Site { module: place.module.0, span: call.whole.span } };
        if call.is_statement && callees.contains(&Origin::Foreign) {
            self.change_deeply(arguments.concat(), change);
        }
        self.built_in(call, &receivers, &arguments, change)
    }

    /// After a spread, any of the remaining values may be in any position.
    fn arguments(&mut self, written: &'a [Expr], place: Place<'a>) -> Vec<Origins<'a>> {
        let mut arguments: Vec<_> = written.iter().map(|one| self.visit(one, place)).collect();
        if let Some(spread) = written.iter().position(|one| matches!(one.kind, ExprKind::Spread(_)))
        {
            let rest = arguments.split_off(spread).concat();
            arguments.extend(std::iter::repeat_n(rest, 4));
        }
        arguments
    }

    /// Walks the body of each function among `callees`, and gives what they return.
    pub(super) fn invoke(
        &mut self,
        callees: &[Origin<'a>],
        receivers: &[Origin<'a>],
        arguments: &[Origins<'a>],
    ) -> Origins<'a> {
        let mut results = Vec::new();
        for &callee in callees {
            let Origin::Function(function, home) = callee else { continue };
            let ExprKind::Function(code) = &function.0.kind else { continue };
            let key = (callee, [arguments, &[receivers.to_vec()]].concat());
            if let Some(known) = self.state.results.get(&key) {
                results.extend(known);
                continue;
            }
            if self.state.depth > crate::limits::EXPRESSION_DEPTH {
                continue;
            }
            // A recursive call with the same arguments does nothing new.
            self.state.results.insert(key.clone(), Vec::new());
            self.state.called.insert(function);

            let place = self.enter(home);
            let given = arguments.iter().cloned().chain(std::iter::repeat(Vec::new()));
            let mut variables: Vec<_> =
                code.parameters.iter().map(|name| &**name).zip(given).collect();
            if let Some(rest) = &code.rest {
                let others = arguments.get(code.parameters.len()..).unwrap_or_default().concat();
                variables.push((rest, self.made(function.0, others)));
            }
            if !receivers.is_empty() {
                variables.push(("this", receivers.to_vec()));
            }
            self.state.scopes.last_mut().expect("it was just entered").variables.extend(variables);

            let outer = std::mem::take(&mut self.state.returned);
            self.state.depth += 1;
            self.run(&code.body, place);
            self.state.depth -= 1;
            let returned = std::mem::replace(&mut self.state.returned, outer);
            results.extend(&returned);
            self.state.results.insert(key, returned);
        }
        without_repeats(results)
    }

    /// A call of something that the project does not define.
    fn built_in(
        &mut self,
        call: Call<'a>,
        receivers: &[Origin<'a>],
        arguments: &[Origins<'a>],
        change: Change<'a>,
    ) -> Origins<'a> {
        let (owner, method) = match call.callee.as_method() {
            Some((receiver, method)) => (receiver.as_name().unwrap_or_default(), method),
            None => ("", call.callee.as_name().unwrap_or_default()),
        };
        let (first, all) = (arguments.first().cloned().unwrap_or_default(), arguments.concat());
        if matches!(owner, "Object" | "Reflect") && MUTATING_FUNCTIONS.contains(&method) {
            // `Object.assign({}, a)` makes an object, as a spread does.
            let is_new = matches!(call.arguments, [Expr { kind: ExprKind::Object(_), .. }, ..]);
            if is_new && method == "assign" {
                let made = self.made(call.whole, Vec::new());
                self.copy_contents(&all, &made);
                return made;
            }
            self.change(&first, change);
            self.copy_contents(&all[first.len()..], &first);
            return first;
        }
        if matches!(method, "freeze" | "seal") || (receivers.is_empty() && is_mandu_wrapper(method))
        {
            return first;
        }
        if method == "structuredClone" {
            return self.made(call.whole, vec![Origin::Made(Address(call.whole))]);
        }

        let mut items = self.inside(&[receivers, &all].concat(), None);
        let mut results = Vec::new();
        if MUTATING_METHODS.contains(&method) {
            self.change(receivers, change);
            self.store(receivers, None, &all);
        }
        if CALLING_METHODS.contains(&method) {
            let mut given = vec![items.clone(); 2];
            if method == "reduce" {
                given[0].extend(arguments.get(1).into_iter().flatten());
            }
            results = self.invoke(&all, &[], &given);
        }
        match method {
            "map" => items = std::mem::take(&mut results),
            "flatMap" => {
                items = [self.inside(&results, None), std::mem::take(&mut results)].concat()
            }
            "find" | "at" | "pop" | "shift" | "get" => results.clone_from(&items),
            "reduce" => results.extend(arguments.get(1).into_iter().flatten()),
            "concat" => items.extend(&all),
            "set" | "add" => self.store(receivers, None, &all),
            // The list stands for its pairs too.
            "entries" => items.push(Origin::Made(Address(call.whole))),
            "fromEntries" | "Map" | "flat" => items.extend(self.inside(&items.clone(), None)),
            _ => {}
        }
        results.extend(self.made(call.whole, items));
        results
    }

    /// A function that cannot be read may change anything that it can reach.
    pub(super) fn change_deeply(&mut self, mut pending: Origins<'a>, change: Change<'a>) {
        let mut seen = FxHashSet::default();
        while let Some(origin) = pending.pop() {
            let Origin::Made(maker) = origin else { continue };
            let is_literal = matches!(maker.0.kind, ExprKind::Object(_) | ExprKind::List(_));
            if !seen.insert(maker) || !is_literal || self.is_declaration(maker) {
                continue;
            }
            self.change(&[origin], change);
            pending.extend(self.inside(&[origin], None));
        }
    }

    fn is_declaration(&self, maker: Address<'a, Expr>) -> bool {
        let mut contents = self.state.contents.get(&maker).into_iter().flatten();
        contents.any(|(key, _)| key.is_some_and(|key| DECLARING_KEYS.contains(&key)))
    }
}

fn is_function(origin: &Origin<'_>) -> bool {
    matches!(origin, Origin::Function(..))
}
