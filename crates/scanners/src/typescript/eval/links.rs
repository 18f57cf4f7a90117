//! How modules lead to each other. None of this depends on the scanned file, so it is worked out
//! once for all of them wherever the host allows.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Cache;
use super::ast::Module;
use super::files::Files;
use super::resolve::Resolvers;
use crate::limits;

/// What has been looked up so far.
#[derive(Default)]
pub(super) struct Links {
    pub(super) resolvers: Resolvers,
    barrels: ByPath<Barrel>,
    with_effects: ByPath<Vec<Arc<Module>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Linker<'a> {
    pub(super) host: &'a dyn Files,
    pub(super) cache: &'a Cache,
    pub(super) links: &'a Links,
}

/// What a module's `export * from` statements add to it, at any depth.
#[derive(Default)]
pub(super) struct Barrel {
    /// The module that exports each name.
    pub(super) homes: FxHashMap<Box<str>, Arc<Module>>,
    /// The stars that lead to no readable file, each as its module and its position there. `None`
    /// stands for the barrel's own module.
    pub(super) dead_ends: Vec<(Option<Arc<Module>>, usize)>,
    pub(super) is_too_deep: bool,
}

struct ByPath<T>(Mutex<FxHashMap<String, Arc<OnceLock<Arc<T>>>>>);

impl<T> Default for ByPath<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> ByPath<T> {
    fn get_or_make(&self, path: &str, make: impl FnOnce() -> T) -> Arc<T> {
        let slot =
            self.0.lock().expect("no panic under the lock").entry(path.into()).or_default().clone();
        slot.get_or_init(|| make().into()).clone()
    }
}

impl Linker<'_> {
    fn imported(&self, importer: &Module, specifier: &str) -> Option<Arc<Module>> {
        if self.is_built_in(specifier, &importer.path) {
            return None;
        }
        let module =
            self.cache.module(self.host, &self.resolve(specifier, &importer.path)?).ok()?;
        module.parse_failure.is_none().then_some(module)
    }

    pub(super) fn barrel(&self, top: &Module) -> Arc<Barrel> {
        self.links.barrels.get_or_make(&top.path, || {
            let (mut barrel, mut seen) =
                (Barrel::default(), FxHashSet::from_iter([top.path.clone()]));
            // Level by level, since a module's own export hides one that it passes on.
            let mut level: Vec<Option<Arc<Module>>> = vec![None];
            for _ in 0..limits::IMPORT_DEPTH {
                for holder in std::mem::take(&mut level) {
                    let module = holder.as_deref().unwrap_or(top);
                    for (position, (specifier, _)) in module.stars.iter().enumerate() {
                        let Some(next) = self.imported(module, specifier) else {
                            barrel.dead_ends.push((holder.clone(), position));
                            continue;
                        };
                        if seen.insert(next.path.clone()) {
                            for name in next.exports.keys() {
                                barrel.homes.entry(name.clone()).or_insert_with(|| next.clone());
                            }
                            level.push(Some(next));
                        }
                    }
                }
            }
            barrel.is_too_deep = level.iter().flatten().any(|module| !module.stars.is_empty());
            barrel
        })
    }

    /// The modules that load with `top`, at any depth, and that may change an object.
    pub(super) fn with_effects(&self, top: &Module) -> Vec<Arc<Module>> {
        let mut all = Vec::new();
        for first in top.imports.iter().filter_map(|specifier| self.imported(top, specifier)) {
            let found = self.links.with_effects.get_or_make(&first.path, || {
                let mut seen = FxHashSet::from_iter([first.path.clone()]);
                let (mut found, mut pending) = (Vec::new(), vec![first.clone()]);
                while let Some(module) = pending.pop() {
                    let next = module.imports.iter().filter_map(|one| self.imported(&module, one));
                    pending.extend(next.filter(|next| seen.insert(next.path.clone())));
                    if !module.effects.is_empty() {
                        found.push(module);
                    }
                }
                found
            });
            all.extend(found.iter().cloned());
        }
        all
    }
}
