//! Follows imports and exports from file to file.

use skillmap_abi::{HostError, path};

use super::ast::Module;
use super::expression::Known;
use super::resolve::Resolver;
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
        let resolver = Resolver { host: self.host, cache: self.cache };
        let folder = path::parent(&site.module.path);
        if let Some(version) = resolver.zod_version(specifier, folder) {
            return Ok(Value::ZodApi(version, ""));
        }
        let file = resolver.resolve(specifier, folder).ok_or_else(|| {
            self.gap(site, format!("`{specifier}` is not a source file that the scan can see"))
        })?;
        self.load(&file, site).map(Value::Namespace)
    }

    fn load(&self, file: &str, site: Site<'a>) -> Known<'a, &'a Module> {
        if file == self.entry.path {
            return Ok(self.entry);
        }
        let module = self.cache.module(self.host, file).map_err(|error| match error {
            HostError::TooLarge => {
                self.limit(site, "the bytes in a TypeScript file", limits::TYPESCRIPT_BYTES)
            }
            _ => self.gap(site, format!("`{file}` {error}")),
        })?;
        let module = self.heap.modules.alloc(module);
        self.parse_failure(module).map_or(Ok(module), Err)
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
        let (step, own) = ((module.path.as_str(), name), module.exports.get(name));
        if own.is_none() && (name == "default" || self.following.borrow().contains(&step)) {
            return None;
        }
        if self.following.borrow().len() > limits::IMPORT_DEPTH {
            let site = Site { module, span: (0, 0) };
            return Some(Value::Unknown(self.limit(
                site,
                "the depth of imports",
                limits::IMPORT_DEPTH,
            )));
        }
        self.following.borrow_mut().push(step);
        let value =
            own.map(|export| self.constant(module, export)).or_else(|| self.starred(module, name));
        self.following.borrow_mut().pop();
        value
    }

    /// Looks through each `export * from`. One that cannot be read counts only if no other has it.
    fn starred(&self, module: &'a Module, name: &'a str) -> Option<Value<'a>> {
        let mut otherwise = None;
        for (specifier, span) in &module.stars {
            let site = Site { module, span: *span };
            // Barrels that each name the next twice would otherwise take exponential time.
            if let Err(gap) = self.spend(16, site) {
                return Some(Value::Unknown(gap));
            }
            let found = match self.import(specifier, None, site).unwrap_or_else(Value::Unknown) {
                Value::Namespace(other) => self.export(other, name),
                other => {
                    otherwise = otherwise
                        .or(Some(self.member(other, name, site).unwrap_or_else(Value::Unknown)));
                    None
                }
            };
            match found {
                Some(Value::Unknown(_)) => otherwise = found,
                Some(_) => return found,
                None => {}
            }
        }
        otherwise
    }
}
