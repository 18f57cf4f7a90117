//! Finds a template's text that nobody replaced.

use super::{Checks, Document, Finding, span_of};
use crate::model::rules;

/// How the descriptions of well-known templates start, in lower case.
const DESCRIPTIONS: [&str; 9] = [
    "[todo",
    "todo:",
    "todo -",
    "replace with description",
    "replace with a description",
    "a brief description of what this skill does",
    "brief description of what this skill does",
    "description of what this skill does",
    "lorem ipsum",
];
const OWN_DESCRIPTION: &str = "say what this skill does and when to use it";
const BODY_LINES: [&str; 2] = ["[TODO:", "# Insert instructions below"];
const HELP: &str = "replace it with the skill's own words";

pub(super) fn check(document: &Document<'_>, _: &Checks<'_>) -> Vec<Finding> {
    let skill = document.folder.skill;
    let description = skill.description.to_lowercase();
    let is_own = description.starts_with(OWN_DESCRIPTION);
    if is_own
        || ["todo", "tbd"].contains(&&*description)
        || DESCRIPTIONS.iter().any(|start| description.starts_with(start))
    {
        let span = skill.region_of("description").map_or(0..0, |region| region.span.clone());
        let found =
            Finding::new(&rules::PLACEHOLDER, span, "the description is a template's text", HELP);
        return vec![if is_own { found.into_note() } else { found }];
    }
    if !BODY_LINES.iter().any(|start| document.body().contains(start)) {
        return Vec::new();
    }
    let mut is_in_fence = false;
    for line in document.body().lines() {
        is_in_fence ^= line.trim_start().starts_with("```");
        if !is_in_fence && BODY_LINES.iter().any(|start| line.starts_with(start)) {
            let span = span_of(line, document.text);
            return vec![Finding::new(
                &rules::PLACEHOLDER,
                span,
                "this line is a template's text",
                HELP,
            )];
        }
    }
    Vec::new()
}
