//! Follows imports and exports from file to file.

use std::sync::Arc;

use skillmap_abi::HostError;

use super::ast::{Expr, Module};
use super::expression::Known;
use super::{Evaluator, Site, Value};
use crate::limits;

impl<'a> Evaluator<'a> {
    pub(super) fn import(
        &self,
        specifier: &'a str,
        name: Option<&'a str>,
        site: Site<'a>,
    ) -> Known<'a> {
        let key = (site.module.path.as_str(), specifier);
        let known = self.imports.borrow().get(&key).copied();
        let namespace = known.unwrap_or_else(|| {
            let namespace = self.namespace(specifier, site).unwrap_or_else(Value::Unknown);
            self.imports.borrow_mut().insert(key, namespace);
            namespace
        });
        name.map_or(Ok(namespace), |name| self.member(namespace, name, site))
    }

    fn namespace(&self, specifier: &'a str, site: Site<'a>) -> Known<'a> {
        if specifier.starts_with("@mandujs/") {
            return Ok(Value::Mandu(specifier));
        }
        if let Some(version) = self.linker.zod_version(specifier, &site.module.path) {
            return Ok(Value::ZodApi(version, ""));
        }
        let file = self.linker.resolve(specifier, &site.module.path).ok_or_else(|| {
            self.gap(site, format!("`{specifier}` is not a source file that the scan can see"))
        })?;
        self.load(&file, site).map(Value::Namespace)
    }

    fn load(&self, file: &str, site: Site<'a>) -> Known<'a, &'a Module> {
        if file == self.entry.path {
            return Ok(self.entry);
        }
        let module =
            self.linker.cache.module(self.linker.host, file).map_err(|error| match error {
                HostError::TooLarge => {
                    self.limit(site, "the bytes in a TypeScript file", limits::TYPESCRIPT_BYTES)
                }
                _ => self.gap(site, format!("`{file}` {error}")),
            })?;
        let module = self.adopt(module);
        self.parse_failure(module).map_or(Ok(module), Err)
    }

    /// Keeps a module for as long as the values, and finds what it changes before any is read.
    fn adopt(&self, module: Arc<Module>) -> &'a Module {
        if let Some(known) = self.loaded.borrow().get(module.path.as_str()) {
            return known;
        }
        let module: &'a Module = self.heap.modules.alloc(module);
        self.loaded.borrow_mut().insert(&module.path, module);
        self.find_changes(module);
        module
    }

    /// Loads the modules that may change an object, and says whether there were any.
    pub(super) fn load_all_with_effects(&self) -> bool {
        let modules = self.linker.with_effects(self.entry);
        for module in &modules {
            self.adopt(module.clone());
        }
        !modules.is_empty()
    }

    /// The default export of another file.
    pub(crate) fn default_export_of(&self, file: &str) -> Value<'a> {
        let module = self.load(file, self.start());
        module
            .and_then(|module| self.export_or_gap(module, "default", self.start()))
            .unwrap_or_else(Value::Unknown)
    }

    pub(super) fn export_or_gap(
        &self,
        module: &'a Module,
        name: &'a str,
        site: Site<'a>,
    ) -> Known<'a> {
        let missing = || self.gap(site, format!("`{}` does not export `{name}`", module.path));
        self.export(module, name)
            .ok_or_else(|| self.syntax_error_in(module).unwrap_or_else(missing))
    }

    pub(super) fn export(&self, module: &'a Module, name: &'a str) -> Option<Value<'a>> {
        let Some((home, export)) = self.find_export(module, name) else {
            return self.behind_dead_ends(module, name);
        };
        if self.import_depth.get() > limits::IMPORT_DEPTH {
            return Some(self.too_many_imports(module));
        }
        self.import_depth.update(|depth| depth + 1);
        let value = self.constant(home, export);
        self.import_depth.update(|depth| depth - 1);
        Some(value)
    }

    /// An export and the module that declares it, which `export *` may lead to.
    pub(super) fn find_export(
        &self,
        module: &'a Module,
        name: &str,
    ) -> Option<(&'a Module, &'a Expr)> {
        let mut home = module;
        if !module.exports.contains_key(name) && !module.stars.is_empty() && name != "default" {
            home = self.adopt(self.linker.barrel(module).homes.get(name)?.clone());
        }
        Some((home, home.exports.get(name)?))
    }

    /// What an `export *` from zod, or from a module that cannot be read, may supply.
    fn behind_dead_ends(&self, module: &'a Module, name: &'a str) -> Option<Value<'a>> {
        if module.stars.is_empty() || name == "default" {
            return None;
        }
        let barrel = self.linker.barrel(module);
        if barrel.is_too_deep {
            return Some(self.too_many_imports(module));
        }
        let (holder, position) = barrel.dead_ends.first()?;
        let holder = holder.clone().map_or(module, |holder| self.adopt(holder));
        let (specifier, span) = &holder.stars[*position];
        let site = Site { module: holder, span: *span };
        Some(self.import(specifier, Some(name), site).unwrap_or_else(Value::Unknown))
    }

    fn too_many_imports(&self, module: &'a Module) -> Value<'a> {
        let site = Site { module, span: (0, 0) };
        Value::Unknown(self.limit(site, "the depth of imports", limits::IMPORT_DEPTH))
    }
}
