//! What the file system and git say about a path.

pub mod atomic;
pub(crate) mod credentials;
pub(crate) mod disk;
pub(crate) mod git;
pub mod git_exclude;
mod git_index;
pub(crate) mod ignores;
pub(crate) mod links;
pub(crate) mod patterns;
pub(crate) mod servable;
pub mod synced;

pub use self::ignores::FindGlobalIgnore;
pub use self::links::{may_quote, resolve};
pub use self::servable::Withheld;
