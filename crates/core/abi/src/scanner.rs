//! The traits that a scanner implements.

use abi_stable::std_types::{RString, RVec};
use abi_stable::{StableAbi, sabi_trait};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Diagnostic, Host, Rule, Skill, Source};

/// Turns source files into skills and diagnostics.
///
/// One instance serves one run and is called from many threads. Its result must follow from the
/// file, the options and what it asks of the host: never the clock, environment or network.
#[sabi_trait]
pub trait Scanner: Send + Sync {
    /// Scans one file that matched the scanner's globs.
    #[sabi(last_prefix_field)]
    fn scan(&self, file: &Source<'_>, host: &Host<'_>, report: &mut Report);
}

/// How a scanner introduces itself and is built from its table in `skills.toml`.
pub trait Configure: Scanner + Sized + 'static {
    /// The scanner's name, default priority, globs, options and rules.
    fn describe() -> Descriptor;

    /// Builds the scanner. An error is shown as a fault in `skills.toml`.
    fn configure(options: &Options) -> Result<Self, String>;
}

/// What a scanner declares about itself.
#[repr(C)]
#[derive(Debug, StableAbi)]
pub struct Descriptor {
    /// The name of its table in `skills.toml`, unless the user picks another.
    pub name: RString,
    /// The higher priority wins a clash.
    pub priority: i32,
    /// Globs over paths relative to the root.
    pub globs: RVec<RString>,
    /// The keys that its table may hold besides the common ones.
    pub options: RVec<RString>,
    /// The rules that its diagnostics use.
    pub rules: RVec<&'static Rule>,
}

impl Descriptor {
    /// A scanner that wants no files yet. Bundled priorities run from 200 to 400.
    pub fn new(name: &str, priority: i32) -> Self {
        let (globs, options, rules) = Default::default();
        Self { name: name.into(), priority, globs, options, rules }
    }

    /// Sets the files to scan, such as `**/runbooks/*.md`.
    pub fn globs(self, globs: &[&str]) -> Self {
        Self { globs: globs.iter().map(|&glob| glob.into()).collect(), ..self }
    }

    /// Sets the option names.
    pub fn options(self, names: &[&str]) -> Self {
        Self { options: names.iter().map(|&name| name.into()).collect(), ..self }
    }

    /// Sets the rules that `[lint]` and `skillmap explain` know.
    pub fn rules(self, rules: &[&'static Rule]) -> Self {
        Self { rules: rules.into(), ..self }
    }
}

/// A scanner's own keys from `skills.toml`.
#[derive(Debug, Default)]
pub struct Options(pub(crate) Map<String, Value>);

impl Options {
    /// The value of `key`, or an error that names the key.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, String> {
        let parse = |value| T::deserialize(value).map_err(|error| format!("`{key}`: {error}"));
        self.0.get(key).map(parse).transpose()
    }
}

/// What a scanner found in one file.
#[repr(C)]
#[derive(Debug, Default, StableAbi)]
pub struct Report {
    /// The skills so far.
    pub skills: RVec<Skill>,
    /// The diagnostics so far.
    pub diagnostics: RVec<Diagnostic>,
}

impl Report {
    /// Adds a skill.
    pub fn add(&mut self, skill: Skill) {
        self.skills.push(skill);
    }

    /// Adds a diagnostic.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }
}
