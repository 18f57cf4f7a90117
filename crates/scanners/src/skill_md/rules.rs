//! What can be wrong with a SKILL.md.

use skillmap_abi::{Code, Rule};

use crate::frontmatter;

pub(super) static ALL: &[&Rule] = &[
    &frontmatter::rules::NO_FRONTMATTER,
    &frontmatter::rules::INVALID_YAML,
    &NO_DESCRIPTION,
    &NO_ID,
    &frontmatter::rules::UNQUOTED,
    &frontmatter::rules::UNICODE_SPACE,
    &frontmatter::rules::TEXT_ABOVE,
    &frontmatter::rules::UNCLOSED,
    &FILE_NAME_CASE,
    &frontmatter::rules::DUPLICATE_KEY,
    &CONFLICTING_SWITCH,
    &OPENAI_YAML,
    &NAME,
    &TOO_LONG,
    &NO_NAME,
    &NAME_MISMATCH,
    &FIELD_TYPE,
    &FLOW_STYLE,
    &FIRST_BYTES,
    &NEAR_MISS,
    &DESCRIPTION_TAG,
    &LARGE_BODY,
];

const fn warning(name: &'static str) -> Rule {
    Rule::warning(name, Code::INVALID_METADATA)
}

pub(super) static NO_DESCRIPTION: Rule =
    Rule::error("no-description", Code::INVALID_METADATA).leaves_out().explained(
        "Agents choose a skill by its description alone, so a skill without one is left out.",
        "name: deploy",
        "name: deploy\ndescription: Ship a release. Use when asked to deploy.",
    );

pub(super) static NO_ID: Rule =
    Rule::error("no-id", Code::INVALID_METADATA).leaves_out().explained(
        "A skill at the root, or in a folder whose name has no letter or digit, takes its id from \
     `name`. With neither it is left out.",
        "description: Ship a release.",
        "name: deploy\ndescription: Ship a release.",
    );

pub(super) static FILE_NAME_CASE: Rule = warning("file-name-case").explained(
    "On a file system that tells cases apart, most loaders find only `SKILL.md`.",
    "skills/deploy/skill.md",
    "skills/deploy/SKILL.md",
);

pub(super) static CONFLICTING_SWITCH: Rule = warning("conflicting-switch").explained(
    "A switch is given twice with different values, and clients differ in which they read. \
     skillmap takes the value that holds the skill back.",
    "disable-model-invocation: true\ndisableModelInvocation: false",
    "disable-model-invocation: true",
);

pub(super) static OPENAI_YAML: Rule = warning("invalid-openai-yaml").explained(
    "A skill's `agents/openai.yaml`, which holds its settings for Codex, cannot be read. If the \
     file mentions `allow_implicit_invocation`, skillmap hides the skill from the model.",
    "policy:\n  allow_implicit_invocation:false",
    "policy:\n  allow_implicit_invocation: false",
);

pub(super) static NAME: Rule = warning("invalid-name").explained(
    "The standard and Ziva allow 1 to 64 lower-case letters, digits and single inner hyphens. \
     Some clients drop any other name without a word.",
    "name: State--Machine",
    "name: state-machine",
);

pub(super) static TOO_LONG: Rule = warning("field-too-long").explained(
    "The standard allows 1,024 characters in `description` and 500 in `compatibility`. Clients \
     cut or refuse more.",
    "description: (the whole manual)",
    "description: Ship a release. Use when asked to deploy.",
);

pub(super) static NO_NAME: Rule = warning("no-name").explained(
    "The standard requires `name`. Gemini CLI and OpenCode drop a skill without it.",
    "description: Ship a release.",
    "name: deploy\ndescription: Ship a release.",
);

pub(super) static NAME_MISMATCH: Rule = warning("name-mismatch").explained(
    "The standard requires `name` to be the folder's name. Cursor and VS Code drop the skill \
     otherwise, and other clients disagree on which to use.",
    "# skills/deploy/SKILL.md\nname: ship",
    "# skills/deploy/SKILL.md\nname: deploy",
);

pub(super) static FIELD_TYPE: Rule = warning("field-type").explained(
    "A key has a type that the standard or some clients do not take. pi and Logician, for \
     instance, hide a skill only for a bare `true`.",
    "disable-model-invocation: \"yes\"",
    "disable-model-invocation: true",
);

pub(super) static FLOW_STYLE: Rule = warning("flow-style").explained(
    "The standard's reference validator reads a subset of YAML without `[…]` and `{…}`.",
    "allowed-tools: [Read, Grep]",
    "allowed-tools: Read Grep",
);

pub(super) static FIRST_BYTES: Rule = warning("bytes-before-frontmatter").explained(
    "Several loaders, the standard's validator among them, find no frontmatter after a byte-order \
     mark or a blank line.",
    "A file saved as \"UTF-8 with BOM\".",
    "The same file saved as \"UTF-8\".",
);

pub(super) static NEAR_MISS: Rule = warning("near-miss-key").explained(
    "A key is a misspelling of a key that clients read, and so does nothing.",
    "alowed-tools: Read",
    "allowed-tools: Read",
);

pub(super) static DESCRIPTION_TAG: Rule = warning("description-tag").explained(
    "claude.ai refuses a skill whose description has an XML tag, and other clients put the \
     description into XML.",
    "description: Wrap a route in <Suspense>.",
    "description: Wrap a route in Suspense.",
);

pub(super) static LARGE_BODY: Rule = warning("large-body").explained(
    "An agent loads the whole body each time it uses the skill. This is reported past 500 lines \
     or an estimated 10,000 tokens.",
    "A SKILL.md that holds a whole API reference.",
    "A short SKILL.md that links to `references/api.md`.",
);
