//! What can keep a client from loading a skill that lies in its folder.

use skillmap_abi::Quirk;
use skillmap_core::model::Skill;

/// The standard's limits, in characters.
pub(crate) const LONGEST_NAME: usize = 64;
pub(crate) const LONGEST_DESCRIPTION: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    Quirk(Quirk),
    NoName,
    LongName,
    /// It has a character besides ASCII letters, digits, spaces and `-_.:`.
    OddName,
    LongDescription,
    LinkedFile,
    /// This one depends on the folder in which a client finds the skill.
    NameIsNotFolder,
}

impl Flaw {
    pub(crate) fn all_of(skill: &Skill) -> impl Iterator<Item = Self> {
        let name = skill.declared_name();
        let is_plain = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || " -_.:".contains(c))
        };
        let description = &skill.description;
        let checks = [
            (Self::NoName, name.is_none()),
            (Self::LongName, name.is_some_and(|name| name.chars().count() > LONGEST_NAME)),
            (Self::OddName, name.is_some_and(|name| !is_plain(name))),
            (
                Self::LongDescription,
                description.len() > LONGEST_DESCRIPTION
                    && description.encode_utf16().count() > LONGEST_DESCRIPTION,
            ),
            (Self::LinkedFile, skill.is_linked_file()),
        ];
        let found = checks.into_iter().filter(|&(_, applies)| applies).map(|(flaw, _)| flaw);
        skill.quirks().iter().copied().map(Self::Quirk).chain(found)
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Quirk(Quirk::ByteOrderMark) => "its file starts with a byte-order mark",
            Self::Quirk(Quirk::NoOpeningFence) => "its file does not start with `---` in UTF-8",
            Self::Quirk(Quirk::CutValue) => "YAML reads only part of a value in its frontmatter",
            Self::Quirk(Quirk::WrongType) => "its `argument-hint` or a switch has the wrong type",
            Self::Quirk(Quirk::NotText) => {
                "YAML reads its name or description as a number or a boolean"
            }
            Self::Quirk(_) => "its frontmatter is not valid YAML",
            Self::NoName => "it has no `name`",
            Self::LongName => "its name has over 64 characters",
            Self::OddName => "its name has a character such as `/`",
            Self::LongDescription => "its description has over 1,024 characters",
            Self::LinkedFile => "its SKILL.md is itself a link",
            Self::NameIsNotFolder => "its `name` differs from its folder's",
        }
    }
}
