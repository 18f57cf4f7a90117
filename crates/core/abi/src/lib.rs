//! Write a skillmap scanner.
//!
//! A scanner names the files it wants and turns each into skills and diagnostics. The host walks,
//! reads, validates and merges. Bundled scanners and plugins implement the same traits.
//!
//! ```
//! use skillmap_abi::testing::Fixture;
//! use skillmap_abi::{
//!     Code, Configure, Descriptor, Diagnostic, Host, Options, Report, Rule, Scanner, Skill, Source,
//!     path,
//! };
//!
//! static NO_TITLE: Rule = Rule::error("runbook-title", Code::PARSE_FAILED).leaves_out();
//!
//! struct Runbooks {
//!     prefix: String,
//! }
//!
//! impl Configure for Runbooks {
//!     fn describe() -> Descriptor {
//!         Descriptor::new("runbooks", 250)
//!             .globs(&["**/runbooks/*.md"])
//!             .options(&["prefix"])
//!             .rules(&[&NO_TITLE])
//!     }
//!
//!     fn configure(options: &Options) -> Result<Self, String> {
//!         Ok(Self { prefix: options.get("prefix")?.unwrap_or_default() })
//!     }
//! }
//!
//! impl Scanner for Runbooks {
//!     fn scan(&self, file: &Source<'_>, _host: &Host<'_>, report: &mut Report) {
//!         let Some(text) = file.text(report) else { return };
//!         let Some(title) = text.lines().find_map(|line| line.strip_prefix("# ")) else {
//!             return report.push(Diagnostic::new(&NO_TITLE, "no title").help("add `# Title`"));
//!         };
//!         let name = path::slug(path::file_name(file.path()).trim_end_matches(".md"));
//!         report.add(Skill::instructions(format!("{}{name}", self.prefix), title).content(&*text));
//!     }
//! }
//!
//! skillmap_abi::export_scanner!(Runbooks);
//!
//! let found = Fixture::new()
//!     .option("prefix", "run-")
//!     .file("runbooks/Failover.md", "# Fail over the database\n")
//!     .scan::<Runbooks>();
//! assert_eq!(found.ids(), ["run-failover"]);
//! ```
//!
//! # Compatibility
//!
//! Every `#[repr(C)]` type here is frozen for all of 1.x, because abi_stable rejects a library
//! whose layout differs at all. New features travel in the open JSON field of [`Source`],
//! [`Skill`] and [`Diagnostic`], and both sides ignore the keys that they do not know.

mod call;
mod details;
mod diagnostic;
#[doc(hidden)]
pub mod export;
mod glob;
mod host;
pub mod limit;
mod location;
#[cfg(feature = "markdown")]
pub mod markdown;
mod metadata;
pub mod path;
mod quirk;
mod scanner;
mod skill;
mod source;
pub mod testing;
pub mod text;

pub use call::{Argument, Command, Credential, Http, Protocol, Style};
pub use diagnostic::{Code, Diagnostic, Edit, Effect, Rule, Severity};
pub use export::Factory;
pub use glob::Globs;
pub use host::{Entry, EntryKind, Host, HostError, Services, question};
pub use location::Location;
pub use metadata::Metadata;
pub use quirk::Quirk;
pub use scanner::{Configure, Descriptor, Options, Report, Scanner};
pub use serde_json::{Value, json};
pub use skill::Skill;
pub use source::{NOT_TEXT, Source, SourceParts, Want, decode, position};

/// This crate's manifest and source files, as paths and contents.
#[cfg(feature = "sources")]
pub fn sources() -> impl Iterator<Item = (std::path::PathBuf, &'static [u8])> {
    static SRC: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
    SRC.files()
        .map(|file| (std::path::Path::new("src").join(file.path()), file.contents()))
        .chain([("Cargo.toml".into(), include_bytes!("../Cargo.toml").as_slice())])
}
