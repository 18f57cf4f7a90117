//! skillmap's bundled scanners. Each uses only the SDK, as a plugin does.
//!
//! Imports go one way: `mandu` uses `typescript`, which uses the keys of `skill_md`. The last two
//! use `frontmatter`, and any of them may use `limits`.

mod frontmatter;
mod limits;
mod mandu;
mod skill_md;
mod typescript;

use skillmap_abi::Factory;

pub use self::mandu::{Commands, Contracts, Seeds};
pub use self::skill_md::SkillMd;
pub use self::typescript::TypeScript;

/// Every bundled scanner.
pub const BUNDLED: &[Factory] = &[
    Factory::of::<TypeScript>(),
    Factory::of::<SkillMd>(),
    Factory::of::<Contracts>(),
    Factory::of::<Seeds>(),
    Factory::of::<Commands>(),
];
