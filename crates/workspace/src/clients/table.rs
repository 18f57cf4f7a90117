//! How each client finds skills. `tests/examples/real_clients.rs` checks the tested rows against the
//! real programs.

use skillmap_abi::Quirk::{
    ByteOrderMark, InvalidYaml, NoOpeningFence, NotText, UnquotedBrackets, UnquotedColon, WrongType,
};

use super::flaws::Flaw::{
    self, LinkedFile, LongDescription, LongName, NameIsNotFolder, NoName, OddName, Quirk,
};

/// A program that runs agents.
#[derive(Debug)]
pub struct Client {
    /// The name that `skillmap clients` takes.
    pub id: &'static str,
    /// The name that its makers give it.
    pub title: &'static str,
    /// What the rest of this row stands on.
    pub evidence: Evidence,
    /// In rank order.
    pub(crate) project_folders: &'static [&'static str],
    /// Relative to the home folder.
    pub(super) user_folders: &'static [&'static str],
    /// Whether it also looks in each folder above the working one, up to the root.
    pub(super) reads_parents: bool,
    pub(super) depth: Depth,
    pub(super) reads_dot_folders: bool,
    pub(super) named_by: NamedBy,
    pub(super) namesakes: Namesakes,
    pub(super) rejects: &'static [Flaw],
    pub(super) budget: Option<Budget>,
}

/// How well a client's behaviour is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// This version was run on a tree of awkward cases.
    Tested(&'static str),
    /// This version was run on folders and links, and never on faulty frontmatter.
    LayoutTested(&'static str),
    /// Only its documentation or source was read.
    Untried,
}

/// How far below its folder a client looks. Each takes in the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    /// `deploy/SKILL.md`.
    Flat,
    /// `ops/deploy/SKILL.md`.
    Groups,
    /// The same, even where `ops` is itself a skill.
    InsideSkills,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum NamedBy {
    Folder,
    /// `name`, or else the folder.
    Name,
    /// The same, with `-` for each space or `/`.
    HyphenatedName,
    /// The path below the client's folder.
    Path,
}

/// What becomes of two skills with one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Namesakes {
    /// The project's folders come before the user's.
    FirstWins,
    UserWins,
    BothStay,
}

/// The room for names and descriptions, in characters, with a context of 200,000 tokens.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    pub(super) total: usize,
    /// A longer description is cut to this.
    pub(super) each: usize,
}

/// Every client that skillmap knows.
pub static CLIENTS: &[Client] = &[
    Client {
        id: "claude",
        title: "Claude Code",
        evidence: Evidence::Tested("2.1.358"),
        project_folders: &[".claude/skills"],
        user_folders: &[".claude/skills"],
        reads_parents: true,
        depth: Depth::Flat,
        reads_dot_folders: true,
        named_by: NamedBy::Folder,
        namesakes: Namesakes::UserWins,
        rejects: &[],
        budget: Some(Budget { total: 8000, each: 1536 }),
    },
    Client {
        id: "codex",
        title: "Codex",
        evidence: Evidence::Tested("0.177.4"),
        project_folders: &[".agents/skills", ".codex/skills"],
        user_folders: &[".agents/skills", ".codex/skills"],
        reads_parents: true,
        depth: Depth::InsideSkills,
        reads_dot_folders: false,
        named_by: NamedBy::Name,
        namesakes: Namesakes::BothStay,
        rejects: &[
            Quirk(ByteOrderMark),
            Quirk(NoOpeningFence),
            Quirk(InvalidYaml),
            LongName,
            LinkedFile,
        ],
        budget: Some(Budget { total: 8000, each: 1024 }),
    },
    Client {
        id: "copilot",
        title: "Copilot CLI",
        evidence: Evidence::Tested("1.0.102"),
        project_folders: &[".github/skills", ".agents/skills", ".claude/skills"],
        user_folders: &[".copilot/skills", ".agents/skills"],
        reads_parents: true,
        depth: Depth::Groups,
        reads_dot_folders: false,
        named_by: NamedBy::HyphenatedName,
        namesakes: Namesakes::FirstWins,
        rejects: &[
            Quirk(NotText),
            Quirk(NoOpeningFence),
            Quirk(InvalidYaml),
            Quirk(UnquotedBrackets),
            Quirk(UnquotedColon),
            Quirk(WrongType),
            LongName,
            OddName,
            LongDescription,
        ],
        budget: None,
    },
    Client {
        id: "cursor",
        title: "Cursor",
        evidence: Evidence::Untried,
        project_folders: &[".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills"],
        user_folders: &[".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills"],
        reads_parents: false,
        depth: Depth::InsideSkills,
        reads_dot_folders: false,
        named_by: NamedBy::Folder,
        namesakes: Namesakes::FirstWins,
        rejects: &[
            Quirk(NoOpeningFence),
            Quirk(InvalidYaml),
            Quirk(UnquotedBrackets),
            Quirk(UnquotedColon),
            NoName,
            NameIsNotFolder,
        ],
        budget: None,
    },
    Client {
        id: "gemini",
        title: "Gemini CLI",
        evidence: Evidence::LayoutTested("0.72.0"),
        project_folders: &[".agents/skills", ".gemini/skills"],
        user_folders: &[".agents/skills", ".gemini/skills"],
        reads_parents: false,
        depth: Depth::Flat,
        reads_dot_folders: false,
        named_by: NamedBy::HyphenatedName,
        namesakes: Namesakes::FirstWins,
        rejects: &[Quirk(ByteOrderMark), Quirk(NoOpeningFence), NoName],
        budget: None,
    },
    Client {
        id: "opencode",
        title: "OpenCode",
        evidence: Evidence::Tested("1.19.5"),
        project_folders: &[
            ".opencode/skill",
            ".opencode/skills",
            ".agents/skills",
            ".claude/skills",
        ],
        user_folders: &[".config/opencode/skills", ".agents/skills", ".claude/skills"],
        reads_parents: true,
        depth: Depth::InsideSkills,
        reads_dot_folders: true,
        named_by: NamedBy::Name,
        namesakes: Namesakes::FirstWins,
        rejects: &[
            Quirk(NotText),
            Quirk(NoOpeningFence),
            Quirk(InvalidYaml),
            Quirk(UnquotedBrackets),
            NoName,
        ],
        budget: None,
    },
    Client {
        id: "cline",
        title: "Cline",
        evidence: Evidence::LayoutTested("3.0.76"),
        project_folders: &[
            ".cline/skills",
            ".clinerules/skills",
            ".agents/skills",
            ".claude/skills",
        ],
        user_folders: &[],
        reads_parents: false,
        depth: Depth::Flat,
        reads_dot_folders: false,
        named_by: NamedBy::Name,
        namesakes: Namesakes::FirstWins,
        rejects: &[
            Quirk(NoOpeningFence),
            Quirk(InvalidYaml),
            Quirk(UnquotedBrackets),
            Quirk(UnquotedColon),
        ],
        budget: None,
    },
    Client {
        id: "pi",
        title: "pi",
        evidence: Evidence::Untried,
        project_folders: &[".pi/skills", ".agents/skills"],
        user_folders: &[".pi/agent/skills", ".agents/skills"],
        reads_parents: true,
        depth: Depth::Groups,
        reads_dot_folders: false,
        named_by: NamedBy::Name,
        namesakes: Namesakes::FirstWins,
        rejects: &[
            Quirk(NoOpeningFence),
            Quirk(InvalidYaml),
            Quirk(UnquotedBrackets),
            Quirk(UnquotedColon),
        ],
        budget: None,
    },
    Client {
        id: "ziva",
        title: "Ziva",
        evidence: Evidence::Untried,
        project_folders: &[".ziva/skills", ".agents/skills"],
        user_folders: &[".ziva/skills", ".agents/skills"],
        reads_parents: false,
        depth: Depth::Flat,
        reads_dot_folders: false,
        named_by: NamedBy::Name,
        namesakes: Namesakes::FirstWins,
        rejects: &[
            Quirk(NoOpeningFence),
            Quirk(InvalidYaml),
            Quirk(UnquotedBrackets),
            Quirk(UnquotedColon),
        ],
        budget: None,
    },
    Client {
        id: "logician",
        title: "Logician",
        evidence: Evidence::Untried,
        project_folders: &[".logician/skills", "skills"],
        user_folders: &[".agents/skills"],
        reads_parents: true,
        depth: Depth::InsideSkills,
        reads_dot_folders: false,
        named_by: NamedBy::Path,
        namesakes: Namesakes::UserWins,
        rejects: &[
            Quirk(NoOpeningFence),
            Quirk(InvalidYaml),
            Quirk(UnquotedBrackets),
            Quirk(UnquotedColon),
        ],
        budget: Some(Budget { total: 8000, each: 1024 }),
    },
];
