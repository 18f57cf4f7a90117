//! Where a project is and who looks at it from where. None of this needs a valid `skills.toml`.

use std::path::{Component, Path, PathBuf};

use skillmap_core::discover::{Focus, SkillDir, find_root};
use skillmap_core::model::{Origin, RelPath};
use skillmap_core::scan::plugin::{PluginAccess, Trust};
use skillmap_core::{AgentView, Project, Request};
use skillmap_scanners::BUNDLED;

use crate::{Error, ErrorKind, Result, Workspace, user};

/// How to open a project. The default is the one around the process's working folder.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Relative paths and bare names start here.
    pub working_folder: Option<PathBuf>,
    /// The default is the nearest folder upward with a `skills.toml` or a `.git`.
    pub root: Option<PathBuf>,
    /// More folders of skills, which outrank the project's.
    pub dirs: Vec<PathBuf>,
    /// Leaves out user folders and git-ignored client folders, as the manifest does.
    pub project_only: bool,
    /// Loads the plugins in `skills.toml` even if the user has not trusted them.
    pub allow_plugins: bool,
    /// The folder of plugins such as `skillmap:openapi`. The default is that of the running program.
    pub shipped_plugins: Option<PathBuf>,
}

/// [`Options`] with every folder found.
#[derive(Clone, Debug)]
pub struct Context {
    pub(crate) root: PathBuf,
    pub(crate) working_folder: PathBuf,
    dirs: Vec<PathBuf>,
    is_project_only: bool,
    pub(crate) allows_plugins: bool,
    shipped_plugins: Option<PathBuf>,
}

impl Context {
    /// Finds the root.
    pub fn new(options: Options) -> Result<Self> {
        let working_folder = options.working_folder.as_deref().unwrap_or(Path::new("."));
        let working_folder = existing_folder("the working folder", Path::new(""), working_folder)?;
        let root = match &options.root {
            Some(root) => existing_folder("--root", &working_folder, root)?,
            None => {
                let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
                find_root(&working_folder, home.as_deref(), Some(user::global_ignore_file))
                    .to_owned()
            }
        };
        let dirs = options.dirs.iter().map(|dir| existing_folder("--dir", &working_folder, dir));
        Ok(Self {
            root,
            dirs: dirs.collect::<Result<_>>()?,
            working_folder,
            is_project_only: options.project_only,
            allows_plugins: options.allow_plugins,
            shipped_plugins: options.shipped_plugins,
        })
    }

    /// The project's root, at which the paths of diagnostics start.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The working folder, with links resolved.
    pub fn working_folder(&self) -> &Path {
        &self.working_folder
    }

    /// Reads `skills.toml`, and builds the scanners.
    pub fn open(&self) -> Result<Workspace> {
        let trust = if self.allows_plugins {
            Trust::Everything
        } else {
            user::trust_file().map_or(Trust::Nothing, Trust::Recorded)
        };
        let beside_program = || Some(std::env::current_exe().ok()?.parent()?.to_owned());
        let shipped_folder = self.shipped_plugins.clone().or_else(beside_program);
        let access = PluginAccess { trust, shipped_folder };
        let mut project = Project::open(&self.root, BUNDLED, &access).map_err(ErrorKind::Config)?;
        project.global_ignore = Some(user::global_ignore_file);
        Ok(Workspace { context: self.clone(), project: project.into(), pool: Default::default() })
    }

    /// The working folder relative to the root. One outside the root counts as the root.
    pub(crate) fn here(&self) -> RelPath {
        self.inside_root(&self.working_folder).unwrap_or_default()
    }

    pub(crate) fn inside_root(&self, path: &Path) -> Option<RelPath> {
        RelPath::between(&self.root, path)
    }

    /// A typed path made absolute. Links are resolved only as far as it takes to get into the root.
    pub(crate) fn absolute(&self, typed: &Path) -> PathBuf {
        let mut path = PathBuf::new();
        for component in self.working_folder.join(typed).components() {
            if component == Component::ParentDir {
                path.pop();
            } else {
                path.push(component);
            }
            if !path.starts_with(&self.root) {
                path = dunce::canonicalize(&path).unwrap_or(path);
            }
        }
        path
    }

    /// What a typed path could mean. It may start at the working folder, or at the root as the
    /// paths in diagnostics do.
    pub(crate) fn meanings(&self, typed: &Path) -> [PathBuf; 2] {
        [self.absolute(typed), self.absolute(&self.root.join(typed))]
    }

    /// The request of a call that writes or checks the manifest.
    pub(crate) fn project_view(&self) -> Result<Request> {
        if !self.dirs.is_empty() {
            return Err(Error::usage(
                "--dir does not apply here: the manifest holds only what lies under the root",
            ));
        }
        Ok(Request::default())
    }

    pub(crate) fn agent_view(&self) -> Request {
        if self.is_project_only {
            return Request::default();
        }
        let given =
            self.dirs.iter().map(|dir| SkillDir { path: dir.clone(), origin: Origin::Path });
        let user = user::skill_folders().map(|path| SkillDir { path, origin: Origin::User });
        let view = AgentView {
            working_folder: self.here(),
            dirs: given.chain(user).collect(),
            has_literal_ids: false,
        };
        Request { agent: Some(view), ..Request::default() }
    }

    /// The agent view, narrowed to the folder `scope` if there is one.
    pub(crate) fn scoped_view(&self, scope: Option<&Path>) -> Result<Request> {
        let Some(typed) = scope else { return Ok(self.agent_view()) };
        let mut folders = self.meanings(typed).into_iter().filter(|path| path.is_dir());
        let Some(folder) = folders.find_map(|folder| self.inside_root(&folder)) else {
            let message = format!("--scope: `{}` is not a folder inside the root", typed.display());
            return Err(Error::usage(message));
        };
        Ok(Request { focus: Some(Focus::Folder(folder)), ..self.agent_view() })
    }
}

fn existing_folder(what: &str, start: &Path, path: &Path) -> Result<PathBuf> {
    let folder = dunce::canonicalize(start.join(path)).ok().filter(|folder| folder.is_dir());
    folder.ok_or_else(|| Error::usage(format!("{what}: `{}` is not a folder", path.display())))
}
