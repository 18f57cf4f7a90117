//! A skill as plain data, in Logician's shape. A caller may have filtered, copied or built it.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skillmap_abi::Metadata;

use super::{
    BodyWords, Detail, FullSkill, Kind, LocationRank, Origin, Rank, RelPath, Skill, SkillId,
    SourceFile, Tree, WordFilter,
};

/// Where a [`PlainSkill`] comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PlainSource {
    /// The user's home folder.
    User,
    /// The project, or a package that it has installed.
    Project,
    /// A folder given by its path.
    #[default]
    Path,
}

/// A skill that stands alone, with no scan behind it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PlainSkill {
    /// Its id.
    pub name: String,
    /// The name that it declares, or else its folder's.
    pub display_name: String,
    /// What it does and when to use it.
    pub description: String,
    /// Its instructions.
    pub content: String,
    /// The file that it was found in.
    pub file_path: String,
    /// The folder at which its relative paths start.
    pub base_dir: String,
    /// The last segment of the id.
    pub slash_name: String,
    /// Whether only a person may invoke it.
    pub disable_model_invocation: bool,
    /// Logician's optional fields.
    #[serde(flatten)]
    pub metadata: Metadata,
    /// Where it comes from.
    pub source: PlainSource,
}

impl PlainSkill {
    /// `skill` as it lies at `file`. Its content is empty unless the scan has kept that.
    pub fn of(mut skill: Skill, file: &Path, source: PlainSource) -> Self {
        let mut metadata = *skill.metadata.take().unwrap_or_default();
        metadata.extra.clear();
        let mut content = skill.detail.take().and_then(|detail| detail.content).unwrap_or_default();
        // A scan that keeps bodies has trimmed them, which spares a copy.
        if content.trim().len() < content.len() {
            content = content.trim().to_owned();
        }
        Self {
            name: skill.id().to_string(),
            display_name: skill.display_name().to_owned(),
            description: std::mem::take(&mut skill.description),
            content,
            file_path: file.to_string_lossy().into_owned(),
            base_dir: file.parent().unwrap_or(file).to_string_lossy().into_owned(),
            slash_name: skill.slash_name().to_owned(),
            disable_model_invocation: std::mem::take(&mut metadata.disable_model_invocation),
            metadata,
            source,
        }
    }

    /// The engine's form of it, for lookup and rendering.
    pub fn into_skill(self) -> FullSkill {
        FullSkill::new(self.into_model().into())
    }

    /// The engine's form of it, with the words of its instructions counted for a search.
    pub fn into_searchable(mut self, filter: &WordFilter) -> Arc<Skill> {
        let content = std::mem::take(&mut self.content);
        let counted = filter.count(content.as_bytes());
        let words = BodyWords { text: Some(content.into()), ..counted };
        Skill { body_words: Some(words.into()), ..self.into_model() }.into()
    }

    fn into_model(mut self) -> Skill {
        let file = Path::new(&self.file_path);
        let file_name = file.file_name().unwrap_or_default().to_string_lossy();
        let folder = match self.base_dir.as_str() {
            "" => file.parent().unwrap_or(file),
            given => Path::new(given),
        };
        let source = SourceFile {
            tree: Tree::outer(String::new(), folder.into(), Origin::Path, 0).into(),
            path: RelPath::new(&file_name).unwrap_or_default(),
            target: None,
            package: 0,
            agents_only: false,
            siblings: Default::default(),
        };
        // The folder of any other file is not the skill's own, so it holds no resources.
        let links = file_name.eq_ignore_ascii_case("SKILL.md").then(Vec::new);
        self.metadata.disable_model_invocation |= self.disable_model_invocation;
        Skill {
            id: SkillId::verbatim(self.name),
            name: Some(self.display_name).filter(|name| !name.is_empty()),
            description: self.description,
            kind: Kind::Instructions,
            scanner: Arc::default(),
            input: None,
            output: None,
            metadata: Some(self.metadata.into()),
            rank: Rank {
                origin: Origin::Path,
                priority: Reverse(0),
                tree: 0,
                location: LocationRank::None,
            },
            source: source.into(),
            module_path: None,
            source_digest: None,
            header: None,
            body_words: None,
            linked: Vec::new(),
            detail: Some(Detail { content: Some(self.content), links, ..Detail::default() }.into()),
        }
    }
}
