//! What the file system and git say about a path.

pub(crate) mod atomic;
pub(crate) mod credentials;
pub(crate) mod disk;
pub(crate) mod git;
mod git_index;
pub(crate) mod ignores;
pub(crate) mod links;
pub(crate) mod patterns;
pub(crate) mod servable;

pub use self::ignores::FindGlobalIgnore;
pub use self::links::may_quote;
pub use self::servable::Withheld;
