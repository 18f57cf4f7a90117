//! `SKILL.md` folders. The scanner accepts imperfect files, and reports what other loaders reject.

mod body;
pub(crate) mod fields;
mod lint;
mod openai;
mod quirks;
mod rules;
mod switch;
#[cfg(test)]
mod tests;

use skillmap_abi::{
    Configure, Descriptor, Diagnostic, Host, Options, Report, Scanner, Skill, Source, Want, path,
};

use self::fields::Fields;
use crate::frontmatter::{self, Header};
use crate::limits;

const FILE_NAME: &str = "SKILL.md";

/// The `skill-md` scanner.
pub struct SkillMd;

impl Configure for SkillMd {
    fn describe() -> Descriptor {
        Descriptor::new("skill-md", 300)
            .globs(&["**/[sS][kK][iI][lL][lL].[mM][dD]"])
            .rules(rules::ALL)
    }

    fn configure(_: &Options) -> Result<Self, String> {
        Ok(Self)
    }
}

impl Scanner for SkillMd {
    fn scan(&self, file: &Source<'_>, host: &Host<'_>, report: &mut Report) {
        if !check_file_name(file, host, report) {
            return;
        }
        if file.bytes().len() > limits::SKILL_MD_BYTES {
            return report
                .push(limits::exceeded("the bytes in a SKILL.md", limits::SKILL_MD_BYTES));
        }
        let Some(text) = file.text(report).map(frontmatter::without_lone_returns) else { return };
        let Some(header) = Header::read(&text, &fields::KEY_HINTS, report) else { return };
        read_skill(file, host, &header, report);
        // Fixes are applied only after a lint, so other scans skip the cost of verifying them.
        if file.want() == Want::Lint {
            frontmatter::keep_safe_fixes(&header, &mut report.diagnostics);
        }
    }
}

fn read_skill(file: &Source<'_>, host: &Host<'_>, header: &Header<'_>, report: &mut Report) {
    let Some(mut fields) = Fields::read(header, report) else { return };
    let name = fields.name.as_ref().map(|name| name.text.as_str());
    let Some(id) = local_id(file, name) else {
        return report.push(
            Diagnostic::new(&rules::NO_ID, "its folder gives no id, and neither does `name`")
                .help("add a `name` with a letter or digit in it"),
        );
    };
    lint::on_load(&fields, report);
    if openai::hides_skill(file, host, report) {
        fields.metadata.disable_model_invocation = true;
    }

    let mut skill = Skill::instructions(id, fields.description.text.as_str())
        .body_starts_at(header.body_start());
    let quirks = quirks::find(file.bytes(), header);
    if !quirks.is_empty() {
        skill = skill.quirks(&quirks);
    }
    if file.folder_in_location().is_none() {
        skill = skill.scope("");
    }
    if let Some(name) = name {
        skill = skill.name(name);
    }
    if fields.metadata != Default::default() {
        skill = skill.metadata(&fields.metadata);
    }
    match file.want() {
        Want::Index => {}
        Want::Content => skill = with_content(skill, header, &fields, !quirks.is_empty()),
        Want::Lint => {
            lint::description(&fields.description, report);
            lint::header(file, header, fields.name.as_ref(), report);
            let oversized = body::oversized(header.body());
            report.diagnostics.extend(oversized.map(|found| found.at(header.opening_fence())));
            // Only a skill at the root needs its links, which say what its resources are.
            let is_at_root = path::parent(file.path()).is_empty();
            skill = skill.owns_folder(&if is_at_root { links(header) } else { Vec::new() });
            if !fields.spans.is_empty() {
                skill = skill.spans(fields.spans);
            }
        }
    }
    report.add(skill);
}

/// Whether to read the file as a skill. A name in the wrong case, such as `skill.md`, is accepted
/// with a warning, but only inside a skill location and with no `SKILL.md` beside it.
fn check_file_name(file: &Source<'_>, host: &Host<'_>, report: &mut Report) -> bool {
    let (folder, name) = path::split(file.path());
    if name == FILE_NAME || !name.eq_ignore_ascii_case(FILE_NAME) {
        return true;
    }
    // Elsewhere, `skill.md` is most likely a page of documentation.
    let has_proper_file =
        || host.list(folder).is_ok_and(|entries| entries.iter().any(|one| one.name == FILE_NAME));
    let counts = file.folder_in_location().is_some() && !has_proper_file();
    if counts {
        let message = format!("most loaders look for `{FILE_NAME}`, not `{name}`");
        report.push(Diagnostic::new(&rules::FILE_NAME_CASE, message).help("rename the file"));
    }
    counts
}

fn local_id(file: &Source<'_>, name: Option<&str>) -> Option<String> {
    let folder = file.folder_in_location().unwrap_or(path::parent(file.path()));
    let (above, own) = path::split(folder);
    let own =
        [own, name.unwrap_or_default()].into_iter().map(path::slug).find(|s| !s.is_empty())?;
    if above.is_empty() {
        return Some(own);
    }
    let above = above.split('/').map(path::slug).filter(|segment| !segment.is_empty());
    Some(above.chain([own]).collect::<Vec<_>>().join("/"))
}

fn with_content(skill: Skill, header: &Header<'_>, fields: &Fields, has_quirks: bool) -> Skill {
    let mut skill = skill.content(header.body()).owns_folder(&links(header));
    let frontmatter = header.as_any_parser_reads_it();
    if has_quirks || frontmatter.is_none() {
        skill = skill.detail("repaired", &quirks::repaired_frontmatter(header, fields));
    }
    match frontmatter {
        Some(frontmatter) => skill.detail("frontmatter", &frontmatter),
        None => skill,
    }
}

fn links(header: &Header<'_>) -> Vec<String> {
    skillmap_abi::markdown::links(header.body(), |_| true).map(|(link, _)| link).collect()
}
