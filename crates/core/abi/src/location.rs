//! Locations: the folders that hold skills.

use crate::path;

/// A location and what lies on each side of it, as in `apps/web` / `.agents/skills` / `deploy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The path above the location.
    pub scope: &'a str,
    /// The location itself.
    pub name: &'a str,
    /// The path below it.
    pub inside: &'a str,
}

impl<'a> Location<'a> {
    /// The location that `folder` itself is: one of `named`, or a folder called `skills`.
    pub fn at(folder: &'a str, named: &[String]) -> Option<Self> {
        let configured = named.iter().filter_map(|name| path::above(folder, name));
        let scope = configured.min_by_key(|scope| scope.len()).or_else(|| {
            let holder = path::above(folder, "skills")?;
            let (above_holder, holder_name) = path::split(holder);
            Some(if holder_name.starts_with('.') { above_holder } else { holder })
        })?;
        Some(Self { scope, name: path::strip(folder, scope)?, inside: "" })
    }

    /// The innermost location above the folder that holds `file`.
    pub fn of(file: &'a str, named: &[String]) -> Option<Self> {
        let own = path::parent(file);
        Self::first_of(path::ancestors(own).skip(1), own, named)
    }

    /// The innermost location that `folder` is or lies in.
    pub fn around(folder: &'a str, named: &[String]) -> Option<Self> {
        Self::first_of(path::ancestors(folder), folder, named)
    }

    fn first_of(
        mut folders: impl Iterator<Item = &'a str>,
        own: &'a str,
        named: &[String],
    ) -> Option<Self> {
        folders.find_map(|folder| {
            let location = Self::at(folder, named)?;
            Some(Self { inside: path::strip(own, folder)?, ..location })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_location_above_the_skill_counts() {
        let named = ["docs/prompts".to_owned()];
        let parts = |file| Location::of(file, &named).map(|at| [at.scope, at.name, at.inside]);
        assert_eq!(
            parts("web/.claude/skills/a/b/SKILL.md"),
            Some(["web", ".claude/skills", "a/b"])
        );
        assert_eq!(parts("skills/a/skills/b/SKILL.md"), Some(["skills/a", "skills", "b"]));
        assert_eq!(parts("skills/skills/SKILL.md"), Some(["", "skills", "skills"]));
        assert_eq!(parts("api/docs/prompts/a/SKILL.md"), Some(["api", "docs/prompts", "a"]));
        assert_eq!(parts("skills/SKILL.md"), None);
        assert_eq!(parts("myskills/a/SKILL.md"), None);
    }
}
