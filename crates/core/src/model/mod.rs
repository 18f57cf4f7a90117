//! The data that every other room passes along: skills, their files, diagnostics and the index.

mod body_words;
mod diagnostic;
mod id;
mod index;
mod json;
pub mod limits;
pub mod paths;
mod plain;
mod region;
pub mod rules;
mod skill;
mod source;
mod stored;
pub mod text;
pub(crate) mod words;

pub use self::body_words::WordFilter;
pub(crate) use self::body_words::{BodyWords, Stem, stem_of};
pub use self::diagnostic::{Diagnostic, Fix};
pub use self::id::SkillId;
pub(crate) use self::index::Clash;
pub use self::index::{CompleteView, Index, NotWritable, Usage};
pub use self::json::Json;
pub use self::paths::RelPath;
pub use self::plain::{PlainSkill, PlainSource};
pub(crate) use self::region::{Region, RegionFinder};
pub(crate) use self::skill::{Detail, FileHeader, LinkedName, Rank};
pub use self::skill::{FullSkill, Kind, Origin, Skill};
pub(crate) use self::source::{
    FollowedLink, LocationRank, Siblings, SourceFile, Tree, location_in_package,
};
pub(crate) use self::stored::{ManifestItem, StoredEntry};
