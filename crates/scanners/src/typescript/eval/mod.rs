//! The static TypeScript evaluator under every scanner that reads TypeScript. It runs nothing.
//!
//! What cannot be known becomes a [`Gap`] in that one spot, and is reported only if a skill needs
//! it.

mod ast;
mod builtins;
mod cache;
mod changes;
mod effects;
mod expression;
mod files;
mod functions;
mod gap;
mod imports;
mod links;
mod methods;
mod operators;
mod resolve;
mod syntax;
mod value;
pub(super) mod zod;

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use skillmap_abi::{Host, Report, Source};
use typed_arena::Arena;

use self::ast::{Expr, Module};
pub(crate) use self::builtins::MAX_SAFE_INTEGER;
pub(crate) use self::cache::Cache;
use self::changes::Changes;
pub(crate) use self::expression::Known;
use self::functions::{CallKey, Scope};
pub(crate) use self::gap::{Cause, Gap, RULES, SKIPPED, Site, SkillName, UNRESOLVED};
use self::links::{Linker, Links};
pub(crate) use self::resolve::Package;
pub(crate) use self::value::{Function, Object, Value};
use self::zod::Zod;
use crate::limits;

/// Owns all that one file's evaluation makes, so that values are `Copy` and none is dropped
/// recursively.
#[derive(Default)]
pub(crate) struct Heap<'a> {
    modules: Arena<Arc<Module>>,
    texts: Arena<String>,
    lists: Arena<Vec<Value<'a>>>,
    objects: Arena<Object<'a>>,
    gaps: Arena<Gap<'a>>,
    scopes: Arena<Scope<'a>>,
    /// For a file that may not share what other files have looked up.
    own_links: Links,
    pub(crate) zods: Arena<Zod<'a>>,
}

/// Evaluates the exports of one scanned file.
pub(crate) struct Evaluator<'a> {
    pub(crate) heap: &'a Heap<'a>,
    linker: Linker<'a>,
    entry: &'a Module,
    /// The value of each import, keyed by the importing file and the specifier.
    imports: RefCell<FxHashMap<(&'a str, &'a str), Value<'a>>>,
    /// The value of each constant, keyed by its expression. `None` while it is being evaluated.
    constants: RefCell<FxHashMap<*const Expr, Option<Value<'a>>>>,
    import_depth: Cell<usize>,
    /// The result of each call whose arguments have addresses.
    results: RefCell<FxHashMap<CallKey, Value<'a>>>,
    /// Every module that has been loaded, by its path.
    loaded: RefCell<FxHashMap<&'a str, &'a Module>>,
    /// Whether every imported module that may change an object has been loaded.
    has_loaded_all: Cell<bool>,
    changes: RefCell<Changes<'a>>,
    /// The loaded modules whose changes have yet to be found.
    unanalysed: RefCell<Vec<&'a Module>>,
    call_depth: Cell<usize>,
    depth: Cell<usize>,
    expansion: Cell<usize>,
}

impl<'a> Evaluator<'a> {
    /// Parses the scanned file, or reports why not.
    pub(crate) fn of(
        file: &Source<'a>,
        host: &'a Host<'_>,
        cache: &'a Cache,
        heap: &'a Heap<'a>,
        report: &mut Report,
    ) -> Option<Self> {
        let module = Module::parse(file.real_path(), &file.text(report)?);
        let links = if host.shares_answers() { &cache.links } else { &heap.own_links };
        let evaluator = Self {
            heap,
            linker: Linker { host, cache, links },
            entry: heap.modules.alloc(Arc::new(module)),
            imports: RefCell::default(),
            constants: RefCell::default(),
            import_depth: Cell::new(0),
            results: RefCell::default(),
            loaded: RefCell::default(),
            has_loaded_all: Cell::new(false),
            changes: RefCell::default(),
            unanalysed: RefCell::default(),
            call_depth: Cell::new(0),
            depth: Cell::new(0),
            expansion: Cell::new(0),
        };
        if let Some(gap) = evaluator.parse_failure(evaluator.entry) {
            evaluator.skip(gap, "the file", report);
            return None;
        }
        evaluator.loaded.borrow_mut().insert(&evaluator.entry.path, evaluator.entry);
        evaluator.find_changes(evaluator.entry);
        Some(evaluator)
    }

    /// An export of the scanned file, and where it stands.
    pub(crate) fn exported(&self, name: &'a str) -> Option<(Value<'a>, Site<'a>)> {
        let span = self.entry.exports.get(name).map(|export| export.span).unwrap_or_default();
        Some((self.export(self.entry, name)?, Site { module: self.entry, span }))
    }

    /// The names that the scanned file exports itself.
    pub(crate) fn export_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.entry.exports.keys().map(|name| &**name)
    }

    /// The scanned file's first syntax error, which may be why an export is missing.
    pub(crate) fn syntax_error(&self) -> Option<&'a Gap<'a>> {
        self.syntax_error_in(self.entry)
    }

    /// The start of the scanned file.
    pub(crate) fn start(&self) -> Site<'a> {
        Site { module: self.entry, span: Default::default() }
    }

    pub(crate) fn text(&self, text: String) -> &'a str {
        self.heap.texts.alloc(text)
    }

    pub(crate) fn list(&self, items: Vec<Value<'a>>) -> Value<'a> {
        Value::List(self.heap.lists.alloc(items))
    }

    pub(crate) fn keep_object(&self, object: Object<'a>) -> &'a Object<'a> {
        self.heap.objects.alloc(object)
    }

    /// Counts towards the limit on expansion, and gives a gap once that is passed.
    pub(crate) fn spend(&self, amount: usize, site: Site<'a>) -> Result<(), &'a Gap<'a>> {
        self.expansion.set(self.expansion.get().saturating_add(amount));
        if self.expansion.get() > limits::EXPANSION {
            Err(self.limit(site, "what constants expand to", limits::EXPANSION))
        } else {
            Ok(())
        }
    }
}
