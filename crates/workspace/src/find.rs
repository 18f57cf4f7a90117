//! Finds one skill by name, and renders it for an agent.

use std::path::PathBuf;

use skillmap_core::discover::{Focus, Resources};
use skillmap_core::model::{Diagnostic, FullSkill, Index, RelPath, Skill};
use skillmap_core::query::find_skill_by_name;
use skillmap_core::render::{Arguments, Invocation};
use skillmap_core::{Project, Request};

use crate::{Call, Error, ErrorKind, Result, Returned, RunError, Workspace};

/// A skill with its instructions and its resources.
pub struct OpenSkill {
    /// The skill.
    pub skill: FullSkill,
    /// `None` for a skill with no folder of its own.
    pub resources: Option<Resources>,
    project_root: PathBuf,
}

impl OpenSkill {
    pub(crate) fn read(project: &Project, listed: &Skill) -> Result<Self> {
        let skill = project.read_in_full(listed).map_err(ErrorKind::File)?;
        let resources = Resources::of(&skill, Some(project.files()));
        Ok(Self { skill, resources, project_root: project.root.clone() })
    }

    /// The skill in full, for an agent. `how_to_call` replaces the `skillmap run` line of a
    /// callable skill.
    pub fn render(&self, arguments: Arguments, how_to_call: Option<&str>) -> String {
        let (resources, project_root) =
            (self.resources.as_ref(), Some(self.project_root.as_path()));
        self.skill.render(&Invocation { arguments, resources, how_to_call, project_root })
    }
}

/// What a name was found to mean.
pub struct Found<T> {
    /// The skill, or its text.
    pub value: T,
    /// Those that concern the skill, and any that make the scan incomplete.
    pub diagnostics: Vec<Diagnostic>,
    /// The scan, which may have covered only the skill's package.
    pub index: Index,
}

impl Found<OpenSkill> {
    /// Calls the skill, unless two files claim its id. No other skill's state matters.
    pub fn run(&self, workspace: &Workspace, call: &Call) -> Result<Returned, RunError> {
        let skill = &self.value.skill;
        match self.index.duplicate_ids().find(|(id, _)| id == skill.id()) {
            Some((_, duplicate)) => Err(RunError::Blocked(duplicate.into())),
            None => workspace.run(skill, call),
        }
    }
}

impl Workspace {
    /// The skill that an id, a name or an alias means from the working folder.
    pub fn find(&self, name: &str) -> Result<Found<OpenSkill>> {
        let mut index = self.scan_for(name);
        let skill = match find_skill_by_name(index.skills(), name, &self.context.here()) {
            Ok(skill) => skill.clone(),
            Err(error) => {
                let error = self.point_to_dependencies(error);
                return Err(Error::from(error).with(index.take_diagnostics()));
            }
        };
        let is_relevant =
            |found: &&Diagnostic| found.is_incomplete() || found.concerns(&skill.from());
        let diagnostics = index.diagnostics().iter().filter(is_relevant).cloned().collect();
        match OpenSkill::read(&self.project, &skill) {
            Ok(value) => Ok(Found { value, diagnostics, index }),
            Err(error) => Err(error.with(diagnostics)),
        }
    }

    /// A name with a scope needs a walk of only that package, unless it is not found there.
    fn scan_for(&self, name: &str) -> Index {
        let bare = name.trim_start_matches("/skill:").trim_start_matches('/');
        let scope = bare.rsplit_once(':').and_then(|(scope, _)| RelPath::new(scope));
        if let Some(scope) = scope.filter(|scope| !scope.is_empty()) {
            let request = Request { focus: Some(Focus::Scope(scope)), ..self.context.agent_view() };
            let index = self.project.scan(&request);
            if find_skill_by_name(index.skills(), name, &self.context.here()).is_ok() {
                return index;
            }
        }
        self.project.scan(&self.context.agent_view())
    }

    /// A skill's full instructions, with `words` as its arguments. `name` may be a whole slash
    /// command, such as `/skill:deploy staging`.
    pub fn invoke(&self, name: &str, words: &[String]) -> Result<Found<String>> {
        let is_command = name.starts_with('/');
        let (name, arguments) = match name.split_once(' ') {
            Some((name, typed)) if is_command => {
                (name, Arguments::from_text(format!("{typed} {}", words.join(" ")).trim()))
            }
            _ => (name, Arguments::from_words(words)),
        };
        let Found { value: opened, diagnostics, index } = self.find(name)?;
        if is_command && !opened.skill.is_user_invocable() {
            return Err(
                Error::from(ErrorKind::NotACommand(opened.skill.id().clone())).with(diagnostics)
            );
        }
        Ok(Found { value: opened.render(arguments, None), diagnostics, index })
    }
}
