//! Loads the skills of loose folders, with no project or config.

use std::path::{Path, PathBuf};

use skillmap_core::{AgentView, Index, Origin, Project, Request, SkillDir, Want};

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

/// Finds the skills under each folder, with their content, and merges them by origin and order.
///
/// A missing folder is skipped. A bad file gives a diagnostic and costs no other skill. For a whole
/// monorepo with its `skills.toml`, use [`Project::open`] with [`BUNDLED`](crate::BUNDLED).
pub fn load_skills(folders: impl Into<SkillDirs>) -> Index {
    let agent = AgentView { dirs: folders.into().0, ..AgentView::default() };
    Project::empty(crate::BUNDLED).scan(&Request {
        agent: Some(agent),
        want: Want::Content,
        ..Request::default()
    })
}
