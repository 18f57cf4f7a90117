//! Joins each scanner, bundled or loaded, with its table in `skills.toml`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use skillmap_abi::export::{Failure, PANICKED, ScannerBox};
use skillmap_abi::{Descriptor, Factory, Globs, Rule};

use super::plugin::{Library, PluginAccess, Trust};
use crate::config;
use crate::config::{Config, ScannerTable};
use crate::discover::FileFilter;
use crate::fs::patterns::Patterns;
use crate::model::{Diagnostic, rules, text};

/// Where a scanner's code comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Provider {
    /// Linked into the program.
    Bundled,
    /// A plugin's library.
    Library(PathBuf),
}

/// A scanner as configured, whether or not it can run.
pub struct ConfiguredScanner {
    /// The name of its table.
    pub name: Arc<str>,
    /// Where its code comes from.
    pub provider: Provider,
    /// Whether it is a plugin that comes with skillmap.
    pub is_shipped: bool,
    /// Whether `skills.toml` leaves it on.
    pub enabled: bool,
    /// The higher priority wins a clash.
    pub priority: i32,
    /// The rules that it declares.
    pub rules: Vec<&'static Rule>,
    /// Why it cannot run.
    pub failure: Option<Diagnostic>,
    pub(crate) filter: FileFilter,
    exclude_ids: config::IdGlobs,
    options: String,
    factory: Option<Factory>,
    /// Built to check the options, and kept for the first run.
    spare: Mutex<Option<ScannerBox>>,
}

/// The bundled scanners in their given order, then the plugins by name.
pub(crate) fn configure_scanners(
    root: &Path,
    config: &Config,
    bundled: &[Factory],
    access: &PluginAccess,
) -> Result<Vec<ConfiguredScanner>, config::Error> {
    let mut scanners = Vec::new();
    for &factory in bundled {
        let descriptor = (factory.describe)().expect("bundled scanners describe themselves");
        let table = config.scanners.get(descriptor.name.as_str()).cloned().unwrap_or_default();
        if table.library.is_none() {
            let mut scanner =
                ConfiguredScanner::new(&descriptor.name, Provider::Bundled, config, &table)?;
            scanner.configure(factory, descriptor, config, &table)?;
            scanners.push(scanner);
        }
    }
    let bundled_names: Vec<_> = scanners.iter().map(|scanner| scanner.name.clone()).collect();
    for (name, table) in &config.scanners {
        if let Some(written) = &table.library {
            scanners.push(ConfiguredScanner::plugin(
                Library::new(root, access, name, written),
                config,
                table,
                &access.trust,
            )?);
        } else if !bundled_names.iter().any(|bundled| **bundled == **name) {
            let suggestion = text::suggest(name, bundled_names.iter().map(|name| &**name));
            let help = format!("{suggestion} (a plugin needs `library`)");
            return Err(config.error_at(
                &["scanners", name],
                format!("unknown scanner `{name}`"),
                help,
            ));
        }
    }
    Ok(scanners)
}

/// Every rule that the engine or one of `scanners` can report, once each and sorted by name.
pub(crate) fn all_rules(scanners: &[ConfiguredScanner]) -> Vec<&'static Rule> {
    let declared = scanners.iter().flat_map(|scanner| &scanner.rules);
    let mut all: Vec<_> = rules::ALL.iter().chain(declared).copied().collect();
    all.sort_by_key(|rule| rule.name);
    all.dedup_by_key(|rule| rule.name);
    all
}

impl ConfiguredScanner {
    fn new(
        name: &str,
        provider: Provider,
        config: &Config,
        table: &ScannerTable,
    ) -> Result<Self, config::Error> {
        Ok(Self {
            name: name.into(),
            filter: FileFilter {
                exclude: Patterns::from_lines(&table.exclude),
                is_stock: provider == Provider::Bundled && table.include.is_none(),
                ..FileFilter::default()
            },
            provider,
            is_shipped: false,
            enabled: table.enabled != Some(false),
            priority: table.priority.unwrap_or_default(),
            rules: Vec::new(),
            failure: None,
            exclude_ids: config
                .globs(&["scanners", name, "exclude_ids"], table.exclude_ids.clone())?
                .into(),
            options: serde_json::Value::from(table.options.clone()).to_string(),
            factory: None,
            spare: Mutex::default(),
        })
    }

    fn plugin(
        library: Library,
        config: &Config,
        table: &ScannerTable,
        trust: &Trust,
    ) -> Result<Self, config::Error> {
        let provider = Provider::Library(library.path.clone());
        let mut scanner = Self::new(&library.scanner, provider, config, table)?;
        scanner.is_shipped = library.is_shipped;
        if !scanner.enabled {
            return Ok(scanner);
        }
        match library.load(trust).map(|factory| (factory, (factory.describe)().into_result())) {
            Ok((factory, Ok(descriptor))) => {
                scanner.configure(factory, descriptor, config, table)?
            }
            Ok((_, Err(message))) => {
                scanner.failure = Some(scanner.panicked("describing itself", &message))
            }
            Err(error) => {
                let failure = Diagnostic::new(error.rule, config::FILE_NAME, error.message);
                let keys = ["scanners", &library.scanner, "library"];
                scanner.failure = Some(config.at(&keys, failure.help(error.help)));
            }
        }
        Ok(scanner)
    }

    fn configure(
        &mut self,
        factory: Factory,
        descriptor: Descriptor,
        config: &Config,
        table: &ScannerTable,
    ) -> Result<(), config::Error> {
        let name = &*self.name;
        let declared = descriptor.options.iter().map(|option| option.as_str());
        if let Some(key) =
            table.options.keys().find(|key| !declared.clone().any(|known| known == *key))
        {
            let help = text::suggest(key, declared.chain(ScannerTable::KEYS));
            return Err(config.error_at(
                &["scanners", name, key],
                format!("unknown key `{key}`"),
                help,
            ));
        }
        let globs = match &table.include {
            Some(include) => Globs::for_paths(include.iter().map(String::as_str)),
            None => Globs::for_paths(descriptor.globs.iter().map(|glob| glob.as_str())),
        };
        self.filter.globs =
            globs.map_err(|error| config.glob_error(&["scanners", name, "include"], error))?;
        self.priority = table.priority.unwrap_or(descriptor.priority);
        self.rules = descriptor.rules.into();
        if !self.enabled {
            return Ok(());
        }
        match (factory.build)(self.options.as_str().into()).into_result() {
            Ok(instance) => {
                self.filter.is_active = true;
                self.factory = Some(factory);
                self.spare = Mutex::new(Some(instance));
            }
            Err(Failure::Panic(message)) => {
                self.failure = Some(self.panicked("starting", &message))
            }
            Err(Failure::Options(message)) => {
                let key = offending_option(factory, table, &message).unwrap_or_default();
                let help = format!("correct the options of `[scanners.{name}]`");
                return Err(config.error_at(&["scanners", name, key], message.as_str(), help));
            }
        }
        Ok(())
    }

    /// Whether it is on and in working order.
    pub(crate) fn is_active(&self) -> bool {
        self.filter.is_active
    }

    /// The globs of the files that it wants.
    pub fn globs(&self) -> &Globs {
        &self.filter.globs
    }

    pub(crate) fn excludes_any_id(&self) -> bool {
        self.exclude_ids.patterns().next().is_some()
    }

    pub(crate) fn excludes_id(&self, scope: &str, local: &str) -> bool {
        self.exclude_ids.matches(scope, local)
    }

    /// An instance for one run, so that nothing that a scanner keeps outlives the files it read.
    pub(crate) fn start(&self) -> Result<Option<ScannerBox>, Box<Diagnostic>> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone().into());
        }
        let Some(factory) = self.factory else { return Ok(None) };
        let spare = self.spare.lock().expect("no panic under the lock").take();
        match spare.map_or_else(|| (factory.build)(self.options.as_str().into()).into_result(), Ok)
        {
            Ok(instance) => Ok(Some(instance)),
            Err(Failure::Options(message) | Failure::Panic(message)) => {
                Err(self.panicked("starting", &message).into())
            }
        }
    }

    pub(crate) fn finish(&self, instance: ScannerBox) -> Option<Diagnostic> {
        let message = (self.factory?.destroy)(instance).into_option()?;
        Some(self.panicked("shutting down", &message))
    }

    fn panicked(&self, doing: &str, message: &str) -> Diagnostic {
        let message = format!("{} panicked while {doing}: {message}", self.label());
        Diagnostic::new(&PANICKED, config::FILE_NAME, message).help("report this to its author")
    }

    /// How messages name it.
    pub(crate) fn label(&self) -> String {
        match &self.provider {
            Provider::Bundled => format!("scanner `{}`", self.name),
            Provider::Library(file) => {
                format!(
                    "plugin `{}` ({})",
                    self.name,
                    file.file_name().unwrap_or_default().display()
                )
            }
        }
    }
}

/// Finds the option that caused `message`, by building the scanner without each option in turn until
/// the message changes.
fn offending_option<'a>(
    factory: Factory,
    table: &'a ScannerTable,
    message: &str,
) -> Option<&'a str> {
    let is_offending = |key: &&String| {
        let mut others = table.options.clone();
        others.shift_remove(*key);
        let others = serde_json::Value::from(others).to_string();
        match (factory.build)(others.as_str().into()).into_result() {
            Ok(instance) => (factory.destroy)(instance).is_none(),
            Err(Failure::Options(other) | Failure::Panic(other)) => other != message,
        }
    };
    table.options.keys().find(is_offending).map(String::as_str)
}
