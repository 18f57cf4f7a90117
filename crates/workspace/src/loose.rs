//! Loads the skills of loose folders, with no project or config.

use std::path::{Path, PathBuf};

use skillmap_core::discover::{Resources, SkillDir};
use skillmap_core::model::{Diagnostic, FullSkill, Origin};
use skillmap_core::render::{Arguments, Invocation};
use skillmap_core::{AgentView, FullIndex, Project, Request};
use skillmap_scanners::BUNDLED;

/// One folder, or several with their origins.
pub struct SkillDirs(Vec<SkillDir>);

impl From<&Path> for SkillDirs {
    fn from(folder: &Path) -> Self {
        [(folder, Origin::Path)].into()
    }
}

impl From<&str> for SkillDirs {
    fn from(folder: &str) -> Self {
        Path::new(folder).into()
    }
}

impl<P: Into<PathBuf>> From<Vec<(P, Origin)>> for SkillDirs {
    fn from(folders: Vec<(P, Origin)>) -> Self {
        Self(
            folders
                .into_iter()
                .map(|(path, origin)| SkillDir { path: path.into(), origin })
                .collect(),
        )
    }
}

impl<P: Into<PathBuf>, const N: usize> From<[(P, Origin); N]> for SkillDirs {
    fn from(folders: [(P, Origin); N]) -> Self {
        Vec::from(folders).into()
    }
}

/// What [`load_skills`] found.
#[derive(Debug)]
pub struct LoadedSkills {
    /// Sorted by id.
    pub skills: Vec<FullSkill>,
    /// Sorted by path and line.
    pub diagnostics: Vec<Diagnostic>,
}

/// Finds the skills under each folder, with their content, and merges them by origin and order.
///
/// A missing folder is skipped. A bad file gives a diagnostic and costs no other skill. For a whole
/// monorepo with its `skills.toml`, use [`Workspace`](crate::Workspace).
pub fn load_skills(folders: impl Into<SkillDirs>) -> LoadedSkills {
    let agent = AgentView { dirs: folders.into().0, ..AgentView::default() };
    let request = Request { agent: Some(agent), ..Request::default() };
    let FullIndex { skills, mut index } = Project::empty(BUNDLED).scan_in_full(&request);
    LoadedSkills { skills, diagnostics: index.take_diagnostics() }
}

/// A skill's instructions, base folder, metadata and resources, and a callable skill's schemas.
///
/// `arguments` fill placeholders such as `$ARGUMENTS`, or else are appended as `User: <arguments>`.
pub fn format_skill_invocation(skill: &FullSkill, arguments: &str) -> String {
    let resources = Resources::of(skill, None);
    skill.render(&Invocation {
        arguments: Arguments::from_text(arguments),
        resources: resources.as_ref(),
        ..Invocation::default()
    })
}
