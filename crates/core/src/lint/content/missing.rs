//! Finds the files that a skill refers to and lacks.

use std::ops::Range;

use pulldown_cmark::{Event, Parser};
use skillmap_abi::{Edit, markdown, path};

use super::{Checks, Document, Finding, line_around};
use crate::fs::{disk, resolve};
use crate::model::{rules, text};

/// What authors write for the skill's own folder.
const OWN_FOLDER: [&str; 4] =
    ["${CLAUDE_SKILL_DIR}/", "$CLAUDE_SKILL_DIR/", "{baseDir}/", "${SKILL_DIR}/"];
/// A project may have folders of these names too, so they count only if the skill has one.
const SHARED_FOLDERS: [&str; 5] = ["assets", "examples", "resources", "scripts", "templates"];
/// In a sentence with one of these, a path is a sample or something to make.
const NOT_A_REFERENCE: [&str; 11] = [
    "example",
    "e.g.",
    "such as",
    "creat",
    "write ",
    "writes ",
    "save",
    "generat",
    "output",
    "if present",
    "exist",
];
/// Comparing every missing path with every file would take quadratic time.
const MOST_SUGGESTIONS: usize = 50;

pub(super) fn check(document: &Document<'_>, checks: &Checks<'_>) -> Vec<Finding> {
    if !document.is_markdown() || is_template(document.file) {
        return Vec::new();
    }
    // The folder is listed anyway, and that answers for most links.
    let is_listed = |link: &str| {
        let file = path::join(path::parent(document.file), link);
        file.is_some_and(|file| document.folder.files().binary_search(&file).is_ok())
    };
    let is_missing = |link: &str| !is_listed(link) && is_missing(document, checks, link);
    let mut missing: Vec<_> = markdown::links(document.body(), is_missing).collect();
    if document.is_own_file() {
        let is_link_text = |span: &Range<usize>| {
            let next = missing.partition_point(|(_, link)| link.end < span.end);
            missing.get(next).is_some_and(|(_, link)| link.start <= span.start)
        };
        let spans: Vec<_> = code_spans(document, checks)
            .into_iter()
            .filter(|(_, span)| !is_link_text(span))
            .collect();
        missing.extend(spans);
    }
    let start = document.body_start();
    let finding = |(number, (link, span)): (usize, (String, Range<usize>))| {
        finding(document, &link, start + span.start..start + span.end, number < MOST_SUGGESTIONS)
    };
    missing.into_iter().enumerate().map(finding).collect()
}

/// A template's links start where it will be copied to.
fn is_template(file: &str) -> bool {
    let file = file.to_ascii_lowercase();
    file.starts_with("assets/")
        || ["template", "example", "sample"].iter().any(|word| file.contains(word))
}

/// A link may start at its file or, as agents take it, at the skill's folder.
fn is_missing(document: &Document<'_>, checks: &Checks<'_>, link: &str) -> bool {
    let folder = document.folder;
    let mut real = folder.skill.real_file();
    real.pop();
    let is_absent = |start: &std::path::Path| {
        let file = start.join(link);
        file.symlink_metadata().is_err_and(|error| disk::is_absent(&error)) && {
            let file = resolve(&file);
            file.starts_with(checks.project.root)
                && !checks.partial_repository.is_some_and(|repository| repository.leaves_out(&file))
                && !folder.is_ignored(&file)
        }
    };
    is_absent(&folder.base.join(path::parent(document.file)))
        && (document.is_own_file() || !folder.base.join(link).exists())
        && (real == folder.base || is_absent(&real))
}

/// The code spans that clearly name one of the skill's own files, which is missing.
fn code_spans(document: &Document<'_>, checks: &Checks<'_>) -> Vec<(String, Range<usize>)> {
    // A skill about writing skills is full of sample paths.
    if document.folder.skill.slash_name().contains("skill") {
        return Vec::new();
    }
    let body = document.body();
    let missing_file = |code: &str| {
        let file = own_file(document, code)?;
        // The path may also start at the package or the root.
        let mut above = document
            .folder
            .base
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(checks.project.root));
        let is_missing =
            is_missing(document, checks, file) && !above.any(|folder| folder.join(file).exists());
        is_missing.then(|| file.to_owned())
    };
    // Parsing Markdown costs more than all else here.
    if !body.split('`').any(|piece| missing_file(piece).is_some()) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for (event, span) in Parser::new(body).into_offset_iter() {
        if let Event::Code(code) = event
            && let Some(file) = missing_file(&code)
        {
            let line = body[line_around(body, span.start, 200)].replace("e.g. ", "example ");
            let sentence =
                line.split(". ").find(|sentence| sentence.contains(&file)).unwrap_or(&line);
            let sentence = sentence.replace(&file, "").to_lowercase();
            if !NOT_A_REFERENCE.iter().any(|word| sentence.contains(word)) {
                found.push((file, span));
            }
        }
    }
    found
}

fn own_file<'a>(document: &Document<'_>, code: &'a str) -> Option<&'a str> {
    let marked = OWN_FOLDER.iter().find_map(|prefix| code.strip_prefix(prefix));
    let file = marked.unwrap_or(code.trim_start_matches("./"));
    let first = &file[..file.bytes().take(16).position(|byte| byte == b'/').unwrap_or(0)];
    let has_folder =
        || document.folder.skill.source.siblings.subfolders.iter().any(|name| **name == *first);
    let is_own = marked.is_some()
        || first == "references"
        || (SHARED_FOLDERS.contains(&first) && has_folder());
    let is_plain =
        || file.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c)) && !file.contains("..");
    (is_own && is_plain() && path::file_name(file).contains('.')).then_some(file)
}

fn finding(document: &Document<'_>, link: &str, whole: Range<usize>, suggests: bool) -> Finding {
    // In `[guide.md][g]` the path stands in a definition elsewhere, and this is only the link's text.
    let is_reference = document.text[whole.clone()].ends_with(']');
    let written = document.text[whole.clone()]
        .rfind(link)
        .filter(|_| !is_reference)
        .map(|at| whole.start + at..whole.start + at + link.len());
    let span = written.clone().unwrap_or(whole);
    let new = |help: String| {
        Finding::new(
            &rules::MISSING_RESOURCE,
            span.clone(),
            format!("`{link}` does not exist"),
            help,
        )
    };
    let here = path::parent(document.file);
    let wanted = path::join(here, link).filter(|_| suggests);
    let files = if wanted.is_some() { document.folder.files() } else { &[] };
    let from_here = |file: &str| match path::strip(file, here) {
        Some(inside) => inside.to_owned(),
        None => "../".repeat(here.split('/').count()) + file,
    };

    let has_name = |file: &&String| {
        path::file_name(file).eq_ignore_ascii_case(path::file_name(link)) && *file != document.file
    };
    let namesakes: Vec<_> =
        files.iter().filter(has_name).filter(|file| !document.folder.is_left_out(file)).collect();
    let near = || text::near(wanted.as_deref()?, files.iter().map(String::as_str)).first().copied();
    let Some(meant) = namesakes.first().map(|file| file.as_str()).or_else(near).map(from_here)
    else {
        return new("add the file, or correct the path".into());
    };
    let found = new(format!("did you mean `{meant}`?"));
    let needs_no_escape = meant.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
    // Many folders have a README.md or an index.md, so such a name says nothing.
    let is_telling = !["readme.md", "index.md", "skill.md"]
        .contains(&path::file_name(link).to_lowercase().as_str());
    match written.filter(|_| namesakes.len() == 1 && needs_no_escape && is_telling) {
        Some(Range { start, end }) => {
            found.fixed_by(document.text, Edit { start, end, text: meant.into() })
        }
        None => found,
    }
}
