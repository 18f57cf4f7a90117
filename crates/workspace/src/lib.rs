//! The library under every front end of skillmap. It neither prints nor exits.
//!
//! Open a [`Workspace`] to work with a whole monorepo and its `skills.toml`:
//!
//! ```no_run
#![doc = include_str!("../examples/tour.rs")]
//! ```
//!
//! To build an agent on loose folders of skills, four functions are enough:
//!
//! ```
//! use skillmap_workspace::{Origin, find_skill_by_name, format_skill_catalog, format_skill_invocation, load_skills};
//!
//! # let home = tempfile::tempdir()?;
//! # let (project, user) = (home.path().join("skills"), home.path().join("missing"));
//! # std::fs::create_dir_all(project.join("deploy"))?;
//! # std::fs::write(project.join("deploy/SKILL.md"), "---\ndescription: Ship it.\n---\nTag $ARGUMENTS.")?;
//! let loaded = load_skills([(project, Origin::Project), (user, Origin::User)]);
//! for diagnostic in &loaded.diagnostics {
//!     eprintln!("{diagnostic}");
//! }
//! let system_prompt = format_skill_catalog(&loaded.skills, &Default::default());
//! let skill = find_skill_by_name(&loaded.skills, "/skill:deploy", "")?;
//! let message = format_skill_invocation(skill, "v2");
//! assert!(system_prompt.contains("Ship it.") && message.contains("Tag v2."));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baseline;
mod by_file;
mod check;
mod clients;
mod context;
mod dependencies;
mod diff;
mod error;
mod find;
mod generate;
mod live;
mod loose;
pub mod plain;
mod report;
mod runner;
pub mod scaffold;
mod scanners;
mod snapshot;
mod snapshots;
mod stats;
mod sync;
mod threads;
mod trust;
pub mod uri;
mod user;
mod watch;
mod why;
mod workspace;

pub use skillmap_abi as abi;
pub use skillmap_abi::Severity;
pub use skillmap_core::config::{Config, IdGlobs, timeout_of};
pub use skillmap_core::discover::{Child, Dependencies, Dependency, Resources};
pub use skillmap_core::fs::{Withheld, may_quote};
pub use skillmap_core::lint::{FixPreview, Powers, mask_secrets};
pub use skillmap_core::model::{
    Diagnostic, FullSkill, Index, Json, Kind, NotWritable, Origin, RelPath, Skill, SkillId, limits,
    text,
};
pub use skillmap_core::output::Changes;
pub use skillmap_core::query::{Explanation, Hit, LookupError, Verdict, find_skill_by_name};
pub use skillmap_core::render::{
    Arguments, CatalogFormat, CatalogOptions, format_skill_catalog, manifest,
};

pub use self::baseline::{BASELINE_FILE, BaselineCounts, fingerprint};
pub use self::check::{BaselineUse, CheckOptions, CheckOutcome, CheckReport};
pub use self::clients::{CLIENTS, Client, ClientView, Evidence, Fit, Missed, OverBudget, Seen};
pub use self::context::{Context, Options};
pub use self::diff::{CatalogTokens, Changed, Diff, Listed, Renamed, StalePath};
pub use self::error::{Error, ErrorKind, Result};
pub use self::find::{Found, OpenSkill};
pub use self::generate::OutputSummary;
pub use self::loose::{LoadedSkills, SkillDirs, format_skill_invocation, load_skills};
pub use self::report::{Report, ReportFormat};
pub use self::runner::{
    Call, CallSettings, Cancellation, Returned, RunError, SkillFailure, SkillLog,
};
pub use self::scanners::{ScannerStatus, TrustState, bundled_rules};
pub use self::snapshot::{Audience, ProjectInfo, Snapshot};
pub use self::snapshots::{SnapshotEvent, Snapshots};
pub use self::stats::{Stats, Weight};
pub use self::sync::{SyncAction, SyncChange, SyncOptions, SyncReport};
pub use self::threads::{STACK_BYTES, thread_count};
pub use self::trust::PluginFile;
pub use self::watch::{Watch, WatchEvent};
pub use self::workspace::{Scanned, Workspace, search_advice};
