//! Globs that choose skills by id.

use skillmap_abi::{Globs, path};

/// Globs over full or local ids. `:deploy` means only the root's skill of that name.
#[derive(Debug, Default)]
pub struct IdGlobs(Globs);

impl From<Globs> for IdGlobs {
    fn from(globs: Globs) -> Self {
        Self(globs)
    }
}

impl IdGlobs {
    /// The globs as they were written.
    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.0.patterns()
    }

    /// Whether there is no glob, so that nothing matches.
    pub fn is_empty(&self) -> bool {
        self.0.patterns().next().is_none()
    }

    /// Whether some glob names the skill with this scope and local id.
    pub fn matches(&self, scope: &str, local: &str) -> bool {
        !self.is_empty()
            && (self.0.matches(local)
                || self.0.matches(&format!("{scope}:{local}"))
                || self.0.matches(&path::qualify(scope, local)))
    }
}
