//! The engine's own rules. `skillmap explain` and the diagnostics page print this text.
#![expect(missing_docs, reason = "each rule carries its own explanation")]

mod content;

use skillmap_abi::{Code, Rule};

pub use self::content::*;

/// Every rule here, and those that the SDK reports for any scanner.
pub static ALL: &[&Rule] = &[
    &INVALID_CONFIG,
    &NESTED_CONFIG,
    &MISSING_RESOURCE,
    &DUPLICATE_SKILL,
    &OVERLAPPING_SKILLS,
    &PLACEHOLDER,
    &LOOSE_SKILL,
    &SECRET,
    &HIDDEN_TEXT,
    &HIDDEN_INSTRUCTIONS,
    &BROAD_TOOLS,
    &RISKY_COMMAND,
    &UNUSED_SETTING,
    &UNREADABLE_FOLDER,
    &UNREACHABLE_FOLDER,
    &UNREADABLE_FILE,
    &LARGE_IGNORE_FILE,
    &UNCOMMITTED_SKILL,
    &PARTIAL_CHECKOUT,
    &WITHHELD_RESOURCE,
    &NOT_A_FILE,
    &skillmap_abi::NOT_TEXT,
    &NON_UTF8_PATH,
    &DANGLING_LINK,
    &UNFOLLOWED_LINK,
    &IGNORED_SKILL,
    &OUTSIDE_PROJECT,
    &skillmap_abi::limit::RULE,
    &SHADOWED,
    &SHADOWED_COPY,
    &DUPLICATE_ID,
    &STALE_OUTPUT,
    &IGNORED_OUTPUT,
    &UNSAFE_WRITE,
    &STALE_SYNC,
    &BLOCKED_SYNC,
    &LINK_AS_TEXT,
    &INVALID_INPUT,
    &UNKNOWN_NEXT_SKILL,
    &AMBIGUOUS_ALIAS,
    &INVALID_SCHEMA,
    &UNTRUSTED_PLUGIN,
    &BROKEN_PLUGIN,
    &INVALID_RESULT,
    &skillmap_abi::export::PANICKED,
];

pub static INVALID_CONFIG: Rule =
    Rule::error("invalid-config", Code::PARSE_FAILED).incomplete().explained(
        "`skills.toml` is not valid TOML, or holds a key or value that nothing reads. No scan \
     starts, and the exit status is 2.",
        "[scanners.contracts]\nprioirty = 5",
        "[scanners.contracts]\npriority = 5",
    );

pub static NESTED_CONFIG: Rule = Rule::warning("nested-config", Code::IGNORED).explained(
    "Only the root's `skills.toml` applies. One further down does nothing from here, yet makes \
     its folder a separate root for commands run inside it.",
    "skills.toml\napps/web/skills.toml",
    "skills.toml",
);

pub static UNUSED_SETTING: Rule = Rule::warning("unused-setting", Code::IGNORED).explained(
    "A glob or a key in `skills.toml` matches nothing. It is misspelt, or what it was for is gone.",
    "[sync]\ninclude = [\"apps/wbe:*\"]",
    "[sync]\ninclude = [\"apps/web:*\"]",
);

pub static UNREADABLE_FOLDER: Rule =
    Rule::error("unreadable-folder", Code::LIST_FAILED).incomplete().explained(
        "A folder could not be listed, so skills may be missing. Fix its permissions, or keep the \
     walk out of it.",
        "drwx------ postgres data/",
        "exclude = [\"/data/\"]",
    );

pub static UNREADABLE_FILE: Rule =
    Rule::error("unreadable-file", Code::READ_FAILED).incomplete().explained(
        "A file could not be read, or vanished during the scan, so skills may be missing.",
        "-rw------- root skills/deploy/SKILL.md",
        "-rw-r--r-- root skills/deploy/SKILL.md",
    );

pub static UNREACHABLE_FOLDER: Rule =
    Rule::warning("unreachable-folder", Code::FILE_INFO_FAILED).leaves_out().explained(
        "A folder above a user folder cannot be entered, or an installed package cannot be read, as \
     none can under Yarn Plug'n'Play. Any skills there are missing.",
        "drwx------ root ~/.claude/",
        "drwx------ you ~/.claude/",
    );

pub static LARGE_IGNORE_FILE: Rule =
    Rule::error("large-ignore-file", Code::TOO_LARGE).incomplete().explained(
        "An ignore file passes the file size limit, so nothing in its folder is scanned.",
        "A .gitignore that names a million files.",
        "A .gitignore that names their folder.",
    );

pub static UNCOMMITTED_SKILL: Rule = Rule::warning("uncommitted-skill", Code::IGNORED).explained(
    "Your global ignore file or `core.ignoreCase` hides a skill from git. Those are yours alone, so \
     `generate` does not read them: the manifest holds the skill, and is stale in every other clone.",
    "git add .claude/skills/review",
    "git add -f .claude/skills/review",
);

pub static PARTIAL_CHECKOUT: Rule = Rule::note("partial-checkout", Code::SKIPPED).leaves_out().explained(
    "A source file needs something that a sparse checkout or a missing submodule leaves out. Its \
     entries in the manifest stay as they are, even if you edit the file.",
    "git sparse-checkout set apps/api .mandu",
    "git sparse-checkout set apps/api packages/schemas .mandu",
);

pub static WITHHELD_RESOURCE: Rule = Rule::warning("withheld-resource", Code::INVALID_METADATA)
    .explained(
        "The instructions name a file of the skill that is never handed to an agent, because it \
         looks like a credential, is ignored, or is a link that leads away.",
        "Copy the settings from `config/prod.env`.",
        "Copy the settings from `config/example.env`.",
    );

pub static NOT_A_FILE: Rule = Rule::error("not-a-file", Code::READ_FAILED).leaves_out().explained(
    "A folder, pipe, socket or device has the name of a source file. It is not opened.",
    "skills/deploy/SKILL.md/notes.txt",
    "skills/deploy/SKILL.md",
);

pub static NON_UTF8_PATH: Rule =
    Rule::warning("non-utf8-path", Code::FILE_INFO_FAILED).leaves_out().explained(
        "A manifest cannot hold a path that is not UTF-8, so such a file or folder is not read.",
        "skills/caf\\xE9/SKILL.md",
        "skills/café/SKILL.md",
    );

pub static DANGLING_LINK: Rule = Rule::warning("dangling-link", Code::FILE_INFO_FAILED).leaves_out().explained(
    "A symlink where a skill could be leads nowhere. A relative target starts at the link's own \
     folder.",
    ".claude/skills -> .agents/skills",
    ".claude/skills -> ../.agents/skills",
);

pub static UNFOLLOWED_LINK: Rule = Rule::warning("unfollowed-link", Code::IGNORED).leaves_out().explained(
    "The manifest depends on the checkout alone. A link that leaves the root is never followed, \
     and one into `node_modules` or an ignored folder is followed for agents only.",
    "skills/shared -> /opt/team/skills",
    "skillmap list --dir /opt/team/skills",
);

pub static IGNORED_SKILL: Rule = Rule::note("ignored-skill", Code::IGNORED).leaves_out().explained(
    "An ignore rule hides a skill that sits in a location. Broad rules often catch one by its \
     name. If that is meant, add the folder to `exclude`, which is silent.",
    "build/",
    "build/\n!skills/build/",
);

pub static OUTSIDE_PROJECT: Rule =
    Rule::note("outside-project", Code::SKIPPED).leaves_out().explained(
        "A generated skill needs a module in the project's output, so one in a `--dir`, user or \
     git-ignored folder is left out. So is any callable skill of a dependency.",
        "skillmap list --dir ../api",
        "skillmap list --root ../api",
    );

pub static SHADOWED: Rule = Rule::warning("shadowed", Code::COLLISION).leaves_out().explained(
    "Two different skills share an id, or a `name` within a scope, and the lower-ranking one is \
     left out. Rank is origin, then scanner priority, then location.",
    ".ziva/skills/review/SKILL.md\n.agents/skills/review/SKILL.md",
    ".ziva/skills/quick-review/SKILL.md\n.agents/skills/review/SKILL.md",
);

pub static SHADOWED_COPY: Rule = Rule::note("shadowed-copy", Code::COLLISION).explained(
    "A skill is shadowed by an identical copy. Nothing is lost until the copies drift apart; a \
     symlink cannot.",
    ".agents/skills/review/SKILL.md\n.claude/skills/review/SKILL.md",
    ".agents/skills/review/SKILL.md\n.claude/skills -> ../.agents/skills",
);

pub static DUPLICATE_ID: Rule =
    Rule::error("duplicate-id", Code::DUPLICATE_ID).leaves_out().explained(
        "Two skills of equal rank share an id, or a static and a generated one do, or two modules \
     would differ only in letter case. `generate` writes nothing. Rename one, or exclude it.",
        "skills/users/index.ts has id: \"call-users\"\nshared/contracts/users.contract.ts",
        "[scanners.contracts]\nexclude_ids = [\"call-users\"]",
    );

pub static STALE_OUTPUT: Rule = Rule::error("stale-output", Code::STALE).leaves_out().explained(
    "The manifest or a generated file is not what the tree gives now.",
    "git commit skills/",
    "skillmap generate && git commit skills/ .mandu/skills/",
);

pub static IGNORED_OUTPUT: Rule = Rule::note("ignored-output", Code::IGNORED).explained(
    "Git ignores the output folder, so the manifest is never committed and a `git diff` gate \
     passes whatever happens.",
    ".mandu/",
    ".mandu/*\n!.mandu/skills/",
);

pub static UNSAFE_WRITE: Rule =
    Rule::error("unsafe-write", Code::FILE_INFO_FAILED).incomplete().explained(
        "A write failed, would leave the root, or would replace a file that skillmap did not make. \
     Every file stays whole.",
        "[output]\ndir = \"public\"  # holds a web app's manifest.json",
        "[output]\ndir = \"public/skills\"",
    );

pub static STALE_SYNC: Rule = Rule::error("stale-sync", Code::STALE).explained(
    "Under `[sync] commit = true`, an entry of a client's folder is not what `sync` would make now.",
    "git commit packages/db/skills/",
    "skillmap sync && git add .agents .claude && git commit",
);

pub static BLOCKED_SYNC: Rule = Rule::error("blocked-sync", Code::COLLISION).explained(
    "`sync` replaces or removes only what it made and nobody has changed. An edited copy, or \
     anything else in the way, is kept. The other skills are synced.",
    "vim .claude/skills/web-deploy/SKILL.md",
    "vim apps/web/skills/deploy/SKILL.md && skillmap sync",
);

pub static LINK_AS_TEXT: Rule = Rule::warning("link-as-text", Code::IGNORED).explained(
    "Where links are off, as they are by default on Windows, git checks one out as a text file \
     that holds its target. The client then sees no skill there.",
    "ln -s ../.agents/skills .claude/skills && git add .claude/skills",
    "git rm .claude/skills && skillmap sync",
);

pub static INVALID_INPUT: Rule =
    Rule::error("invalid-input", Code::INVALID_INPUT).leaves_out().explained(
        "A call's input does not match the skill's schema, so the skill did not run. `field` is a \
     JSON pointer to the fault, and `skillmap show` prints the schema.",
        "skillmap run invite-user --input '{\"email\": 7}'",
        "skillmap run invite-user --input '{\"email\": \"ada@example.com\"}'",
    );

pub static UNKNOWN_NEXT_SKILL: Rule = Rule::warning("unknown-next-skill", Code::INVALID_METADATA)
    .explained(
        "An entry of `next_skills` does not name exactly one skill, so an agent cannot follow it.",
        "next_skills: [deplyo]",
        "next_skills: [deploy]",
    );

pub static AMBIGUOUS_ALIAS: Rule = Rule::warning("ambiguous-alias", Code::INVALID_METADATA)
    .explained(
        "Another skill of the same scope answers to this alias, so it does not find this skill.",
        "# in both skills/deploy and skills/release\naliases: [ship]",
        "# in skills/release only\naliases: [ship]",
    );

pub static INVALID_SCHEMA: Rule = Rule::error("invalid-schema", Code::INVALID_METADATA).explained(
    "A skill's `input` or `output` is not a JSON Schema, so agents cannot build a call from it \
     and validation cannot be relied on.",
    "input: { type: \"object\", required: \"email\" }",
    "input: { type: \"object\", required: [\"email\"] }",
);

pub static UNTRUSTED_PLUGIN: Rule = Rule::error("untrusted-plugin", Code::PLUGIN_FAILED).incomplete().explained(
    "A plugin is native code with your rights, so it loads only once you have trusted these very \
     bytes. In CI, pass `--allow-plugins`.",
    "skillmap generate",
    "skillmap trust && skillmap generate",
);

pub static BROKEN_PLUGIN: Rule = Rule::error("broken-plugin", Code::PLUGIN_FAILED).incomplete().explained(
    "A plugin's library is missing, damaged, not a plugin, or built for another major version of \
     the SDK.",
    "skillmap generate",
    "cargo build --release && skillmap trust && skillmap generate",
);

pub static INVALID_RESULT: Rule =
    Rule::error("invalid-result", Code::PLUGIN_FAILED).incomplete().explained(
        "A scanner returned something malformed, such as an id that is no id or a path outside the \
     root. That is a fault in the scanner.",
        "Skill::instructions(\"../My Skill\", description)",
        "Skill::instructions(path::slug(\"../My Skill\"), description)",
    );
