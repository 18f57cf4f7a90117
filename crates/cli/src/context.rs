//! What every command starts from: the root, the working folder and the view.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use skillmap_core::plugin::Trust;
use skillmap_core::{
    AgentView, Diagnostic, Focus, Index, Origin, Project, Request, Skill, SkillDir, find_root,
    find_skill_by_name,
};
use skillmap_scanners::BUNDLED;

use crate::args::{Global, Scope};
use crate::failure::{Exit, Failure, Outcome};
use crate::{report, terminal, user};

#[derive(Clone)]
pub(crate) struct Context {
    pub(crate) root: PathBuf,
    pub(crate) working_folder: PathBuf,
    dirs: Vec<PathBuf>,
    is_project_only: bool,
    pub(crate) allows_plugins: bool,
}

impl Context {
    pub(crate) fn new(global: Global) -> Outcome<Self> {
        let working_folder = existing_folder("the working folder", Path::new("."))?;
        let root = match &global.root {
            Some(root) => existing_folder("--root", root)?,
            None => {
                let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
                find_root(&working_folder, home.as_deref(), Some(user::global_ignore_file))
                    .to_owned()
            }
        };
        let dirs =
            global.dir.iter().map(|dir| existing_folder("--dir", dir)).collect::<Outcome<_>>()?;
        Ok(Self {
            root,
            working_folder,
            dirs,
            is_project_only: global.project_only,
            allows_plugins: global.allow_plugins,
        })
    }

    pub(crate) fn open(&self) -> Outcome<Project> {
        let trust = match self.allows_plugins {
            true => Trust::Everything,
            false => user::trust_file().map_or(Trust::Nothing, Trust::Recorded),
        };
        let mut project = Project::open(&self.root, BUNDLED, &trust)
            .map_err(|fault| self.fail(Exit::Usage, fault))?;
        project.global_ignore = Some(user::global_ignore_file);
        Ok(project)
    }

    pub(crate) fn fail(&self, exit: Exit, diagnostic: Box<Diagnostic>) -> Failure {
        Failure::Diagnostic(exit, diagnostic, self.root.clone())
    }

    /// The working folder relative to the root, which stands in for one outside it.
    pub(crate) fn here(&self) -> String {
        self.inside_root(&self.working_folder).unwrap_or_default()
    }

    pub(crate) fn inside_root(&self, path: &Path) -> Option<String> {
        skillmap_core::relative(&self.root, path)
    }

    /// A typed path made absolute. Links are resolved only as far as it takes to get into the root.
    pub(crate) fn absolute(&self, typed: &Path) -> PathBuf {
        let mut path = PathBuf::new();
        for component in self.working_folder.join(typed).components() {
            match component {
                Component::ParentDir => drop(path.pop()),
                step => path.push(step),
            }
            if !path.starts_with(&self.root) {
                path = dunce::canonicalize(&path).unwrap_or(path);
            }
        }
        path
    }

    /// A typed path from the working folder, and from the root, where diagnostics start theirs.
    pub(crate) fn places(&self, typed: &Path) -> [PathBuf; 2] {
        [self.absolute(typed), self.absolute(&self.root.join(typed))]
    }

    /// The request of a command that writes or checks the manifest.
    pub(crate) fn project_view(&self) -> Outcome<Request> {
        match self.dirs.is_empty() {
            true => Ok(Request::default()),
            false => Err(Failure::usage(
                "--dir does not apply here: the manifest holds only what lies under the root",
            )),
        }
    }

    pub(crate) fn agent_view(&self) -> Request {
        let given =
            self.dirs.iter().map(|dir| SkillDir { path: dir.clone(), origin: Origin::Path });
        let user = user::skill_folders().map(|path| SkillDir { path, origin: Origin::User });
        let view = || AgentView { working_folder: self.here(), dirs: given.chain(user).collect() };
        Request { agent: (!self.is_project_only).then(view), ..Request::default() }
    }

    /// The agent view under `--scope`, which may start at the working folder or at the root.
    pub(crate) fn scoped_view(&self, Scope { scope }: &Scope) -> Outcome<Request> {
        let focus = scope.as_ref().map(|typed| {
            let places = self.places(typed);
            let folder = places
                .iter()
                .filter(|place| place.is_dir())
                .find_map(|place| self.inside_root(place));
            folder.ok_or_else(|| {
                Failure::usage(format!(
                    "--scope: `{}` is not a folder inside the root",
                    typed.display()
                ))
            })
        });
        Ok(Request { focus: focus.transpose()?.map(Focus::Folder), ..self.agent_view() })
    }

    /// Finds one skill, and reports what concerns it. A name with a scope walks only that package.
    pub(crate) fn find(
        &self,
        project: &Project,
        name: &str,
    ) -> Outcome<(&'static Arc<Skill>, Exit)> {
        let scope = name
            .trim_start_matches("/skill:")
            .trim_start_matches('/')
            .rsplit_once(':')
            .map(|(scope, _)| scope);
        let narrow =
            scope.filter(|scope| !scope.is_empty()).map(|scope| Focus::Scope(scope.to_owned()));
        let look = |focus| {
            let index: &Index = scan(project, &Request { focus, ..self.agent_view() });
            (find_skill_by_name(&index.skills, name, &self.here()), index)
        };
        let (found, index) = narrow
            .map(Some)
            .map(look)
            .filter(|(found, _)| found.is_ok())
            .unwrap_or_else(|| look(None));
        let is_relevant = |diagnostic: &&Diagnostic| match &found {
            Ok(skill) => diagnostic.is_incomplete() || diagnostic.concerns(&skill.from()),
            Err(_) => true,
        };
        report::losses::print(index.diagnostics.iter().filter(is_relevant));
        match found {
            Err(error) if !index.is_complete() => {
                Err(Failure::Message(Exit::Incomplete, error.to_string()))
            }
            found => Ok((found?, Exit::after(index))),
        }
    }

    pub(crate) fn with_content(&self, project: &Project, skill: &Skill) -> Outcome<Arc<Skill>> {
        project.with_content(skill).map_err(|fault| self.fail(Exit::Incomplete, fault))
    }
}

/// Scans for a command that ends soon after, and so need not spend time freeing the result.
pub(crate) fn scan(project: &Project, request: &Request) -> &'static mut Index {
    Box::leak(Box::new(terminal::with_progress(|| project.scan(request))))
}

fn existing_folder(what: &str, path: &Path) -> Outcome<PathBuf> {
    let folder = dunce::canonicalize(path).ok().filter(|folder| folder.is_dir());
    folder.ok_or_else(|| Failure::usage(format!("{what}: `{}` is not a folder", path.display())))
}
