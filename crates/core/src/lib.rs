//! The skillmap engine.
//!
//! Data goes one way: config, one walk, scanners, merge, and then an [`Index`] from which the
//! manifest and everything that agents see is rendered. The engine knows no skill format, prints
//! nothing, and reads neither the environment nor the date.

mod accept;
mod arguments;
mod atomic;
mod catalog;
pub mod config;
mod diagnostic;
mod disk;
mod dispatch;
pub mod fix;
mod fs;
mod host;
mod index;
mod invocation;
mod json;
pub mod limits;
mod linked;
mod lint;
mod lint_files;
mod lookup;
pub mod manifest;
mod memory;
mod merge;
pub mod output;
pub mod plugin;
mod project;
mod registry;
mod resources;
pub mod rules;
mod schema_lint;
pub mod search;
mod skill;
pub mod text;
mod walk;
pub mod why;

pub use arguments::Arguments;
pub use catalog::{CatalogFormat, CatalogOptions, estimate_tokens, format_skill_catalog};
pub use diagnostic::Diagnostic;
pub use disk::relative;
pub use fs::ignores::FindGlobalIgnore;
pub use fs::links::may_quote;
pub use fs::servable::Withheld;
pub use index::{Index, Usage};
pub use invocation::format_skill_invocation;
pub use json::Json;
pub use lookup::{LookupError, find_skill_by_name};
pub use memory::Memory;
pub use project::{AgentView, Project, Request, SkillDir, find_root};
pub use registry::{Provider, Registered};
pub use resources::{Child, Resources};
pub use skill::{Kind, Origin, Skill};
pub use skillmap_abi as abi;
pub use skillmap_abi::{Scanner, Severity, Want};
pub use walk::Focus;
