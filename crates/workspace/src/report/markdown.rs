//! The report as a table for a README.

use skillmap_core::model::text::{count, one_line};

use super::Report;
use super::model::Entry;

const HEADER: &str = "\
| Skill | Kind | Description | Inputs | Catalog tokens | Body tokens | Findings |
|---|---|---|---|--:|--:|--:|
";

pub(super) fn render(report: &Report) -> String {
    let skills = &report.skills;
    let mut out = String::new();
    if !report.is_complete {
        out += "**The scan was incomplete, so skills may be missing.**\n\n";
    }
    if !skills.is_empty() {
        out += HEADER;
        out.extend(skills.iter().map(row));
        out += "\n";
    }
    let catalog: usize = skills.iter().map(|skill| skill.catalog).sum();
    let body: usize = skills.iter().map(|skill| skill.body).sum();
    let total = count(skills.len(), "skill");
    out +=
        &format!("{total}: about {catalog} tokens in the catalog, and {body} loaded on demand.\n");
    if !report.findings.is_empty() {
        let others = count(report.findings.len(), "other finding");
        out += &format!("`skillmap check` has {others}.\n");
    }
    out
}

fn row(skill: &Entry) -> String {
    let Entry { kind, catalog, body, .. } = skill;
    let names: Vec<_> = skill.inputs.iter().map(|input| cell(&input.name)).collect();
    let (id, description) = (cell(&skill.id), cell(&skill.description));
    let (inputs, findings) = (names.join(", "), skill.findings.len());
    format!("| {id} | {kind} | {description} | {inputs} | {catalog} | {body} | {findings} |\n")
}

/// `text` on one line, with nothing that Markdown, GitHub's extensions or a terminal would act on.
fn cell(text: &str) -> String {
    let mut cell = String::new();
    for c in one_line(text).chars() {
        if c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}') {
            cell.extend(c.escape_unicode());
            continue;
        }
        let starts_link = (c == '.' && cell.ends_with("www")) || (c == '/' && cell.ends_with(':'));
        if starts_link || "\\`*_[]<>|&~$@#".contains(c) {
            cell.push('\\');
        }
        cell.push(c);
    }
    cell
}
