//! What can be wrong with frontmatter. A scanner that reads it lists these among its own rules.

use skillmap_abi::{Code, Rule};

const fn warning(name: &'static str) -> Rule {
    Rule::warning(name, Code::INVALID_METADATA)
}

pub(crate) static NO_FRONTMATTER: Rule =
    Rule::error("no-frontmatter", Code::PARSE_FAILED).leaves_out().explained(
        "A SKILL.md starts with YAML between two `---` lines. Without it there is no description, \
         so the skill is left out.",
        "# Deploy",
        "---\nname: deploy\ndescription: Ship a release.\n---\n# Deploy",
    );

pub(crate) static INVALID_YAML: Rule =
    Rule::error("invalid-yaml", Code::PARSE_FAILED).leaves_out().explained(
        "The frontmatter is not YAML, and quoting a value would not fix it. The skill is left out.",
        "description: \"Ship a release.",
        "description: \"Ship a release.\"",
    );

pub(crate) static UNQUOTED: Rule = warning("unquoted-value").explained(
    "Strict YAML rejects a plain value that holds `: ` or starts with punctuation, and cuts prose \
     at ` #`. skillmap reads it whole; other loaders drop the skill or part of the value. \
     `check --fix` adds the quotes, if every other key then reads as before.",
    "description: Use when: closing issue #12",
    "description: \"Use when: closing issue #12\"",
);

pub(crate) static UNICODE_SPACE: Rule = warning("unicode-space").explained(
    "YAML takes a no-break space, or any other Unicode space, for part of a word. Beside a colon \
     it hides the key from other loaders. `check --fix` writes a plain space.",
    "description:<U+00A0>Ship a release.",
    "description: Ship a release.",
);

pub(crate) static TEXT_ABOVE: Rule = warning("comment-above-frontmatter").explained(
    "Other loaders want `---` on the first line, and drop a skill with a comment above it.",
    "<!-- generated -->\n---\nname: deploy\n---",
    "---\nname: deploy\n---\n<!-- generated -->",
);

pub(crate) static UNCLOSED: Rule = warning("unclosed-frontmatter").explained(
    "The whole file reads as metadata, so skillmap loads it. Other loaders need the closing \
     `---`, which `check --fix` adds.",
    "---\ndescription: Ship a release.",
    "---\ndescription: Ship a release.\n---",
);

pub(crate) static DUPLICATE_KEY: Rule = warning("duplicate-key").explained(
    "Strict YAML rejects a repeated key. skillmap takes the last text, and joins lists.",
    "description: Ship.\ndescription: Ship a release.",
    "description: Ship a release.",
);
