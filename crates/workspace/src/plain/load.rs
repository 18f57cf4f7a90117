//! Loads plain skills from loose folders, by Logician's rules, or from a whole project.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use skillmap_abi::{Code, Factory};
use skillmap_core::discover::SkillDir;
use skillmap_core::model::{Diagnostic, FullSkill, Origin, Skill};
use skillmap_core::{AgentView, FullIndex, Project, Request};
use skillmap_scanners::SkillMd;

use super::{PlainDiagnostic, PlainSkill, PlainSource};
use crate::Workspace;

/// Logician also takes a Markdown file that lies directly in the folder.
const GLOBS: [&str; 2] = ["**/SKILL.md", "skills/*.md"];

/// A folder to load, and the source that its skills get.
pub struct SourceDir {
    /// The paths of the result start with this, so they are relative if it is.
    pub dir: PathBuf,
    /// A label. Only the order of the folders decides a collision.
    pub source: PlainSource,
}

/// What a load found.
#[derive(Debug, Serialize)]
pub struct Loaded {
    /// By folder, and then by name.
    pub skills: Vec<PlainSkill>,
    /// What left out or shadowed a skill.
    pub diagnostics: Vec<PlainDiagnostic>,
}

/// Finds the skills under each folder. A skill's name is its path there, and the first folder wins
/// a collision. A missing folder is skipped, and a relative one starts at `working_folder`.
pub fn load(dirs: &[SourceDir], working_folder: &Path) -> Loaded {
    let to_scan = |given: &SourceDir| SkillDir {
        path: working_folder.join(&given.dir),
        origin: Origin::Path,
    };
    let view = AgentView {
        dirs: dirs.iter().map(to_scan).collect(),
        has_literal_ids: true,
        ..AgentView::default()
    };
    let request = Request { agent: Some(view), keeps_bodies: true, ..Request::default() };
    let mut index = Project::with_one_scanner(Factory::of::<SkillMd>(), &GLOBS).scan(&request);

    let folders: Vec<_> = dirs.iter().map(|given| normalized(&given.dir)).collect();
    let to_plain = |skill: Arc<Skill>| {
        let (position, inside) = skill.place_in_dirs()?;
        let mut file = folders[position].clone();
        file.extend(inside.split('/'));
        Some((position, PlainSkill::of(Arc::unwrap_or_clone(skill), &file, dirs[position].source)))
    };
    let mut skills: Vec<_> = index.take_skills().into_par_iter().filter_map(to_plain).collect();
    skills.sort_by_key(|&(position, _)| position);

    let mut diagnostics = not_folders(dirs, working_folder);
    let real: Vec<_> = dirs
        .iter()
        .map(|given| dunce::canonicalize(working_folder.join(&given.dir)).ok())
        .collect();
    let as_given = |path: &str| {
        let mut pairs = real.iter().zip(&folders);
        let given = pairs.find_map(|(real, folder)| {
            Some(folder.join(Path::new(path).strip_prefix(real.as_ref()?).ok()?))
        });
        given.map_or(path.to_owned(), |given| normalized(&given).to_string_lossy().into_owned())
    };
    let found = index.take_diagnostics().into_iter().filter(|found| !is_about_a_readme(found));
    diagnostics.extend(found.filter_map(|found| PlainDiagnostic::of(found, as_given)));
    Loaded { skills: skills.into_iter().map(|(_, skill)| skill).collect(), diagnostics }
}

fn not_folders(dirs: &[SourceDir], working_folder: &Path) -> Vec<PlainDiagnostic> {
    let files = dirs.iter().filter(|given| working_folder.join(&given.dir).is_file());
    let report = |given: &SourceDir| {
        let path = given.dir.to_string_lossy().into_owned();
        PlainDiagnostic::warning(Code::FILE_INFO_FAILED, path, "this is not a folder".into())
    };
    files.map(report).collect()
}

/// A loose Markdown file with no frontmatter was never meant as a skill.
fn is_about_a_readme(found: &Diagnostic) -> bool {
    found.rule.name == "no-frontmatter" && !found.path.ends_with("SKILL.md")
}

/// Without `.` and `..` where text alone can drop them, as Node's `path.join` gives it.
fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    plain
}

impl Workspace {
    /// The skills of the project and of its chosen dependencies, by their ids. The content of a
    /// callable skill says how to call it.
    pub fn load_plain(&self) -> Loaded {
        let view = AgentView { working_folder: self.context.here(), ..AgentView::default() };
        let request = Request { agent: Some(view), ..Request::default() };
        let FullIndex { skills, mut index } = self.project.scan_in_full(&request);
        let absolute = |path: &str| normalized(&self.root().join(path));
        let to_plain = |skill: &FullSkill| {
            let mut plain =
                PlainSkill::of(Skill::clone(skill), &absolute(&skill.from()), PlainSource::Project);
            if skill.kind.is_callable() {
                let text = format!("{}\n{}", plain.content, skill.call_sections(None));
                plain.content = text.trim().to_owned();
                plain.base_dir = skill.base_dir().to_string_lossy().into_owned();
            }
            plain
        };
        let to_path = |path: &str| absolute(path).to_string_lossy().into_owned();
        let found = index.take_diagnostics().into_iter();
        Loaded {
            skills: skills.par_iter().map(to_plain).collect(),
            diagnostics: found.filter_map(|found| PlainDiagnostic::of(found, to_path)).collect(),
        }
    }
}
