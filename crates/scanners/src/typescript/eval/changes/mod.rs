//! Finds the objects that code changes while modules load, so that none is read at its first value.
//!
//! The analysis walks that code once, through every branch and into every call. It knows an object
//! by the expression that made it, and so sees through aliases, parameters and imports. In
//! `add(input)`, where `add` sets `schema.properties.page`, it finds the literal after `properties:`.

mod calls;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{Expr, ExprKind, Module, Property};
use super::effects::may_have_effect;
use super::{Evaluator, Site, Value};
use crate::limits;

/// One change to an object.
#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    /// `None` if any key may have changed.
    key: Option<&'a str>,
    site: Site<'a>,
}

/// What an expression may refer to. Primitives have no origin.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin<'a> {
    /// The object that this expression makes.
    Made(Address<'a, Expr>),
    Function(Address<'a, Expr>, Place<'a>),
    Module(Address<'a, Module>),
    /// Something from a package that cannot be read.
    Foreign,
}

type Origins<'a> = Vec<Origin<'a>>;

/// A reference that compares by address.
struct Address<'a, T>(&'a T);

impl<T> Clone for Address<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Address<'_, T> {}

impl<T> PartialEq for Address<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for Address<'_, T> {}

impl<T> std::hash::Hash for Address<'_, T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

/// Where code runs: its module, and the index of its scope unless that is the top level.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place<'a> {
    module: Address<'a, Module>,
    scope: Option<usize>,
}

#[derive(Default)]
struct Scope<'a> {
    parent: Option<usize>,
    variables: FxHashMap<&'a str, Origins<'a>>,
}

/// What the analysis has found so far.
#[derive(Default)]
pub(super) struct Changes<'a> {
    changed: FxHashMap<Address<'a, Expr>, Vec<Change<'a>>>,
    /// What each object holds, by key. A value with no key may be under any.
    contents: FxHashMap<Address<'a, Expr>, Vec<(Option<&'a str>, Origin<'a>)>>,
    bindings: FxHashMap<Address<'a, Expr>, Origins<'a>>,
    scopes: Vec<Scope<'a>>,
    /// The result of each call, by the function and its arguments.
    results: FxHashMap<(Origin<'a>, Vec<Origins<'a>>), Origins<'a>>,
    called: FxHashSet<Address<'a, Expr>>,
    /// What the function being walked has returned.
    returned: Origins<'a>,
    steps: usize,
    depth: usize,
}

struct Analysis<'e, 'a> {
    evaluator: &'e Evaluator<'a>,
    state: &'e mut Changes<'a>,
}

impl<'a> Evaluator<'a> {
    /// Walks the top-level code of a module that has just been loaded.
    pub(super) fn find_changes(&self, module: &'a Module) {
        if module.effects.is_empty() {
            return;
        }
        self.unanalysed.borrow_mut().push(module);
        // The analysis loads modules itself, and then takes them from the list afterwards.
        let Ok(mut state) = self.changes.try_borrow_mut() else { return };
        let mut analysis = Analysis { evaluator: self, state: &mut state };
        while let Some(module) = { self.unanalysed.borrow_mut().pop() } {
            let top = Place { module: Address(module), scope: None };
            module.effects.iter().for_each(|effect| analysis.statement(effect, top));
        }
    }

    /// `value`, which `maker` has just made, with whatever is changed later made unknown.
    pub(super) fn after_changes(
        &self,
        maker: &'a Expr,
        value: Value<'a>,
        site: Site<'a>,
    ) -> Value<'a> {
        let state = self.changes.borrow();
        let changes = match state.changed.get(&Address(maker)) {
            Some(changes) => &changes[..],
            None if state.is_exhausted() && !std::ptr::eq(site.module, self.entry) => {
                &[Change { key: None, site }]
            }
            None => return value,
        };
        let gap = |change: &Change<'a>| self.unknown(change.site, "a value that is changed later");
        let Value::Object(object) = value else {
            return changes.first().map_or(value, |change| Value::Unknown(gap(change)));
        };
        let mut object = object.clone();
        for change in changes {
            let gap = gap(change);
            let Some(key) = change.key else { return Value::Unknown(gap) };
            object.entries.insert(key, (Value::Unknown(gap), change.site));
            // The change may not happen, or may delete the key.
            object.doubt_an_entry(gap);
        }
        Value::Object(self.keep_object(object))
    }

    /// Whether the evaluator may pass over the statements of a function that change objects.
    pub(super) fn knows_changes_of(&self, function: &'a Expr, module: &Module) -> bool {
        let ExprKind::Function(code) = &function.kind else { return false };
        let state = self.changes.borrow();
        (state.called.contains(&Address(function)) && !state.is_exhausted())
            || !code.body.iter().any(|statement| may_have_effect(module, statement))
    }
}

impl Changes<'_> {
    fn is_exhausted(&self) -> bool {
        self.steps > limits::EXPANSION
    }
}

fn without_repeats(mut origins: Origins<'_>) -> Origins<'_> {
    if origins.len() > 1 {
        let mut seen = FxHashSet::default();
        origins.retain(|&origin| seen.insert(origin));
    }
    origins
}

impl<'a> Analysis<'_, 'a> {
    fn statement(&mut self, code: &'a Expr, place: Place<'a>) {
        if let ExprKind::Call(callee, arguments) = &code.kind
            && !self.state.is_exhausted()
        {
            self.call(calls::Call { whole: code, callee, arguments, is_statement: true }, place);
        } else {
            self.visit(code, place);
        }
    }

    /// Notes the changes that `code` makes, and gives what its value may refer to.
    fn visit(&mut self, code: &'a Expr, place: Place<'a>) -> Origins<'a> {
        if self.state.is_exhausted() || self.state.depth > limits::EXPRESSION_DEPTH {
            return Vec::new();
        }
        self.state.depth += 1;
        let origins = without_repeats(self.visit_kind(code, place));
        self.state.depth -= 1;
        self.state.steps += 1 + origins.len();
        origins
    }

    fn visit_kind(&mut self, code: &'a Expr, place: Place<'a>) -> Origins<'a> {
        let mut origins = Vec::new();
        match &code.kind {
            ExprKind::Name(name) => return self.variable(name, place),
            ExprKind::Import { specifier, name } => {
                let site = Site { module: place.module.0, span: code.span };
                origins.extend(match self.evaluator.import(specifier, None, site) {
                    Ok(Value::Namespace(module)) => Some(Origin::Module(Address(module))),
                    Ok(Value::Mandu(_) | Value::ZodApi(..)) => None,
                    _ => Some(Origin::Foreign),
                });
                if name.is_some() {
                    return self.inside(&origins, name.as_deref());
                }
            }
            ExprKind::List(items) => {
                for item in items {
                    origins.extend(self.visit(item, place));
                }
                return self.made(code, origins);
            }
            ExprKind::Object(properties) => return self.object(code, properties, place),
            ExprKind::Function(_) => origins.push(Origin::Function(Address(code), place)),
            ExprKind::Spread(source) => {
                let sources = self.visit(source, place);
                return self.inside(&sources, None);
            }
            ExprKind::Member { parts, .. } => {
                let objects = self.visit(&parts[0], place);
                self.visit(&parts[1], place);
                return self.inside(&objects, parts[1].as_text());
            }
            ExprKind::Call(callee, arguments) => {
                let call = calls::Call { whole: code, callee, arguments, is_statement: false };
                return self.call(call, place);
            }
            ExprKind::Block(statements) => {
                let inner = self.enter(place);
                self.run(statements, inner);
            }
            ExprKind::If(parts) => parts.iter().for_each(|part| self.statement(part, place)),
            ExprKind::Declare(name, value) => {
                let value = self.visit(value, place);
                if let Some(scope) = place.scope {
                    self.state.scopes[scope].variables.insert(name, value);
                }
            }
            ExprKind::Assign(parts) => {
                origins = self.visit(&parts[1], place);
                self.assign(&parts[0], &origins, place);
            }
            ExprKind::Unread(names) => {
                let mentioned: Origins<'a> =
                    names.iter().flat_map(|name| self.visit(name, place)).collect();
                self.invoke(&mentioned, &[], &[]);
                let site = Site { module: place.module.0, span: code.span };
                self.change_deeply(mentioned, Change { key: None, site });
            }
            ExprKind::Return(value) => {
                let value = self.visit(value, place);
                self.state.returned.extend(value);
            }
            _ => code.each_part(|part| origins.extend(self.visit(part, place))),
        }
        origins
    }

    fn enter(&mut self, outer: Place<'a>) -> Place<'a> {
        self.state.scopes.push(Scope { parent: outer.scope, ..Scope::default() });
        Place { scope: Some(self.state.scopes.len() - 1), ..outer }
    }

    fn run(&mut self, statements: &'a [Expr], place: Place<'a>) {
        // A function can be called before its declaration.
        let is_function = |statement: &&Expr| matches!(&statement.kind, ExprKind::Declare(_, value) if matches!(value.kind, ExprKind::Function(_)));
        for statement in statements.iter().filter(is_function).chain(statements) {
            self.statement(statement, place);
        }
    }

    fn local(&mut self, name: &str, place: Place<'a>) -> Option<&mut Origins<'a>> {
        let scopes = &mut self.state.scopes;
        let mut chain = std::iter::successors(place.scope, |&scope| scopes[scope].parent);
        let scope = chain.find(|&scope| scopes[scope].variables.contains_key(name))?;
        scopes[scope].variables.get_mut(name)
    }

    fn variable(&mut self, name: &str, place: Place<'a>) -> Origins<'a> {
        if let Some(origins) = self.local(name, place) {
            return origins.clone();
        }
        let module = place.module.0;
        module.bindings.get(name).map(|value| self.binding(module, value)).unwrap_or_default()
    }

    fn binding(&mut self, module: &'a Module, value: &'a Expr) -> Origins<'a> {
        if let Some(known) = self.state.bindings.get(&Address(value)) {
            return known.clone();
        }
        self.state.bindings.insert(Address(value), Vec::new());
        let origins = self.visit(value, Place { module: Address(module), scope: None });
        self.state.bindings.insert(Address(value), origins.clone());
        origins
    }

    fn made(&mut self, maker: &'a Expr, contents: Origins<'a>) -> Origins<'a> {
        let made = vec![Origin::Made(Address(maker))];
        self.store(&made, None, &contents);
        made
    }

    fn object(
        &mut self,
        maker: &'a Expr,
        properties: &'a [Property],
        place: Place<'a>,
    ) -> Origins<'a> {
        let made = vec![Origin::Made(Address(maker))];
        for property in properties {
            match property {
                Property::Pair(key, value) | Property::Getter(key, value) => {
                    self.visit(key, place);
                    let mut values = self.visit(value, place);
                    if let Property::Getter(..) = property {
                        values = self.invoke(&values, &made, &[]);
                    }
                    self.store(&made, key.as_text(), &values);
                }
                Property::Spread(source) => {
                    let sources = self.visit(source, place);
                    self.copy_contents(&sources, &made);
                }
            }
        }
        made
    }

    fn copy_contents(&mut self, sources: &[Origin<'a>], targets: &[Origin<'a>]) {
        for &source in sources {
            let Origin::Made(maker) = source else { continue };
            for (key, value) in self.state.contents.get(&maker).cloned().unwrap_or_default() {
                self.store(targets, key, &[value]);
            }
        }
    }

    fn store(&mut self, objects: &[Origin<'a>], key: Option<&'a str>, values: &[Origin<'a>]) {
        for &object in objects {
            self.state.steps += values.len();
            if let (Origin::Made(maker), [_, ..], false) =
                (object, values, self.state.is_exhausted())
            {
                let contents = self.state.contents.entry(maker).or_default();
                contents.extend(values.iter().map(|&value| (key, value)));
            }
        }
    }

    /// What `objects` may hold under `key`, or under any key.
    fn inside(&mut self, objects: &[Origin<'a>], key: Option<&'a str>) -> Origins<'a> {
        let mut found = Vec::new();
        for &object in objects {
            match object {
                Origin::Made(maker) => {
                    let contents = self.state.contents.get(&maker).map_or(&[][..], Vec::as_slice);
                    let fits = |own: Option<&str>| key.is_none() || own.is_none() || own == key;
                    found
                        .extend(contents.iter().filter(|(own, _)| fits(*own)).map(|&(_, one)| one));
                    self.state.steps += contents.len() / 16;
                }
                Origin::Module(Address(module)) => {
                    let all = module.exports.keys().map(|name| &**name);
                    for name in key.map_or_else(|| all.collect(), |key| vec![key]) {
                        if let Some((home, value)) = self.evaluator.find_export(module, name) {
                            found.extend(self.binding(home, value));
                        }
                    }
                }
                Origin::Foreign => found.push(object),
                Origin::Function(..) => {}
            }
        }
        without_repeats(found)
    }

    fn assign(&mut self, target: &'a Expr, values: &[Origin<'a>], place: Place<'a>) {
        match &target.kind {
            ExprKind::Name(name) => {
                if let Some(origins) = self.local(name, place) {
                    origins.extend(values);
                } else if let Some(value) = place.module.0.bindings.get(name) {
                    let all = [&self.binding(place.module.0, value), values].concat();
                    self.state.bindings.insert(Address(value), all);
                }
            }
            ExprKind::Member { parts, .. } => {
                let objects = self.visit(&parts[0], place);
                let site = Site { module: place.module.0, span: target.span };
                self.change(&objects, Change { key: parts[1].as_text(), site });
                self.store(&objects, parts[1].as_text(), values);
            }
            _ => {
                let parts = self.inside(values, None);
                target.each_part(|part| self.assign(part, &parts, place));
            }
        }
    }

    fn change(&mut self, objects: &[Origin<'a>], change: Change<'a>) {
        for object in objects {
            if let Origin::Made(maker) = object {
                let changes = self.state.changed.entry(*maker).or_default();
                self.state.steps += changes.len() / 16;
                if !changes.iter().any(|known| known.key.is_none() || known.key == change.key) {
                    changes.push(change);
                }
            }
        }
    }
}
