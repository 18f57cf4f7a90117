//! The scanners of a project, and what each of them found.

use serde::Serialize;
use skillmap_abi::Rule;
use skillmap_core::model::{paths, rules};
use skillmap_core::scan::{ConfiguredScanner, Provider};
use skillmap_core::{Project, Request};
use skillmap_scanners::BUNDLED;

use crate::{Result, Scanned, Workspace};

/// Whether a scanner may run, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrustState {
    /// `skills.toml` turns it off.
    Off,
    /// It is bundled, or a plugin that comes with skillmap.
    BuiltIn,
    /// It is a plugin that the user has not trusted as it is.
    Untrusted,
    /// It is a plugin that did not load.
    Failed,
    /// It is a plugin, and all plugins are allowed.
    Allowed,
    /// It is a plugin that the user has trusted.
    Trusted,
}

impl TrustState {
    /// The word that users see.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::BuiltIn => "built-in",
            Self::Untrusted => "untrusted",
            Self::Failed => "failed",
            Self::Allowed => "allowed",
            Self::Trusted => "trusted",
        }
    }
}

impl Serialize for TrustState {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// One scanner, as `scanners --json` prints it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ScannerStatus {
    /// The name of its table in `skills.toml`.
    pub name: String,
    /// Whether `skills.toml` leaves it on.
    pub enabled: bool,
    /// The higher priority wins a clash.
    pub priority: i32,
    /// The files that it wants.
    pub globs: Vec<String>,
    /// `bundled`, or the library's path.
    pub origin: String,
    /// Whether it may run.
    pub trust: TrustState,
    /// How many files it was given.
    pub files: usize,
    /// How many of its skills are in the index.
    pub skills: usize,
    /// Its time on those files, summed over threads.
    pub time_ms: f64,
}

/// Every rule that a project with no plugin can report, sorted by name.
pub fn bundled_rules() -> Vec<&'static Rule> {
    Project::empty(BUNDLED).rules()
}

impl Workspace {
    /// Scans, and says what each scanner did.
    pub fn scanners(&self) -> Scanned<Vec<ScannerStatus>> {
        let index = self.project.scan(&Request { measure: true, ..self.context.agent_view() });
        let scanners = self.project.scanners.iter().zip(index.usage());
        let statuses = scanners.map(|(scanner, usage)| ScannerStatus {
            name: scanner.name.to_string(),
            enabled: scanner.enabled,
            priority: scanner.priority,
            globs: scanner.globs().patterns().map(str::to_owned).collect(),
            origin: match &scanner.provider {
                Provider::Library(file) => paths::label(self.root(), file),
                Provider::Bundled => "bundled".into(),
            },
            trust: self.trust_state(scanner),
            files: usage.files,
            skills: index.skills().iter().filter(|skill| skill.scanner == scanner.name).count(),
            time_ms: usage.time.as_micros() as f64 / 1000.0,
        });
        Scanned { value: statuses.collect(), index }
    }

    fn trust_state(&self, scanner: &ConfiguredScanner) -> TrustState {
        if !scanner.enabled {
            return TrustState::Off;
        }
        if scanner.provider == Provider::Bundled {
            return TrustState::BuiltIn;
        }
        match &scanner.failure {
            Some(failure) if failure.rule.name == rules::UNTRUSTED_PLUGIN.name => {
                TrustState::Untrusted
            }
            Some(_) => TrustState::Failed,
            None if scanner.is_shipped => TrustState::BuiltIn,
            None if self.context.allows_plugins => TrustState::Allowed,
            None => TrustState::Trusted,
        }
    }
}
