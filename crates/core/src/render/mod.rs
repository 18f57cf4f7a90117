//! Turns skills into text: the manifest, generated TypeScript, a catalog and an invocation.

mod arguments;
mod catalog;
mod invocation;
pub mod manifest;
pub mod typescript;

pub use self::arguments::Arguments;
pub use self::catalog::{
    CatalogFormat, CatalogOptions, format_catalog_of_matches, format_skill_catalog,
};
pub use self::invocation::Invocation;
