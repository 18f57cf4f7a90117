//! Starts a config, a skill or a plugin from a template. Nothing is ever overwritten.

mod plugin;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use skillmap_abi::path;
use skillmap_core::config;

use crate::{Context, Error, Result, Scanned, Workspace};

/// Which template a new skill starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkillTemplate {
    /// A SKILL.md.
    Instructions,
    /// A callable TypeScript module.
    TypeScript,
}

/// A skill that has just been written.
#[derive(Debug)]
pub struct NewSkill {
    /// Its file, relative to the root.
    pub file: String,
    /// False if it is ignored or excluded where it lies.
    pub is_in_manifest: bool,
}

impl Context {
    /// Writes a commented `skills.toml`, and gives its path and a first scan of the project view.
    pub fn init(&self) -> Result<Scanned<PathBuf>> {
        let file = self.root.join(config::FILE_NAME);
        create(&file, include_bytes!("skills.toml.in"))?;
        Ok(Scanned { value: file, index: self.open()?.project.scan(&self.project_view()?) })
    }
}

impl Workspace {
    /// Starts a skill in the package around the working folder, beside that package's other skills.
    pub fn new_skill(&self, name: &str, template: SkillTemplate) -> Result<NewSkill> {
        check_name(name)?;
        let request = self.context.project_view()?;
        let index = self.project.scan(&request);
        let has_skills = |scope: &str| index.skills().iter().any(|skill| skill.scope() == scope);
        let is_scope = |folder: &&str| {
            self.root().join(folder).join("package.json").exists() || has_skills(folder)
        };
        let here = self.context.here();
        let scope = path::ancestors(&here).find(is_scope).unwrap_or_default();
        let id = path::qualify(scope, name);
        if let Some(other) = index.get(&id) {
            return Err(Error::usage(format!("`{id}` exists already, in {}", other.from())));
        }

        let (file, text) = match template {
            SkillTemplate::TypeScript => {
                (format!("skills/{name}/index.ts"), include_str!("skill.ts"))
            }
            SkillTemplate::Instructions => {
                let mut neighbours = index
                    .skills()
                    .iter()
                    .filter(|skill| skill.scope() == scope && !skill.kind.is_callable());
                let in_use =
                    neighbours.find_map(|skill| skill.location(&self.project.config.locations));
                (
                    format!("{}/{name}/SKILL.md", in_use.unwrap_or(".agents/skills")),
                    include_str!("skill.md.in"),
                )
            }
        };
        let file = path::child(scope, &file);
        create(&self.root().join(&file), text.replace("{{name}}", name).as_bytes())?;
        Ok(NewSkill { file, is_in_manifest: self.project.scan(&request).get(&id).is_some() })
    }
}

/// The standard's rule for a skill's name, in ASCII.
fn check_name(name: &str) -> Result<()> {
    let is_word = |word: &str| {
        !word.is_empty()
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    if name.len() > crate::clients::LONGEST_NAME || !name.split('-').all(is_word) {
        return Err(Error::usage(format!(
            "`{name}` is not a name: use up to 64 lower-case letters, digits and single hyphens"
        )));
    }
    Ok(())
}

fn create(file: &Path, contents: &[u8]) -> Result<()> {
    let write = || {
        fs::create_dir_all(file.parent().unwrap_or(Path::new("")))?;
        File::create_new(file)?.write_all(contents)
    };
    write().map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            Error::usage(format!("{} exists already, and was left as it is", file.display()))
        }
        _ => Error::io(&error, format!("cannot write {}: {error}", file.display())),
    })
}
