//! The rules that read a skill's instructions and its text resources. Each file is read once.

mod commands;
mod folder;
mod hidden;
mod missing;
mod placeholder;
mod powers;
mod secrets;
mod withheld;

use std::ops::Range;
use std::sync::OnceLock;

use skillmap_abi::{Rule, decode, path};

pub(super) use self::folder::SkillFolder;
pub use self::powers::Powers;
pub use self::secrets::mask_secrets;
use super::similar::Sketch;
use crate::config::Levels;
use crate::discover::ProjectFiles;
use crate::fs::disk::{self, FileKind, OpenFolders};
use crate::fs::git::Repository;
use crate::fs::servable::Servable;
use crate::model::{Diagnostic, Fix, RegionFinder, rules};

/// Reading these would only show that they are not text.
const BINARY_EXTENSIONS: [&str; 17] = [
    "docx", "gif", "gz", "ico", "jpeg", "jpg", "mp3", "mp4", "otf", "pdf", "png", "pptx", "ttf",
    "webp", "woff2", "xlsx", "zip",
];

/// One text file of a skill.
struct Document<'a> {
    folder: &'a SkillFolder<'a>,
    /// Relative to the skill's folder.
    file: &'a str,
    text: &'a str,
}

impl Document<'_> {
    fn is_own_file(&self) -> bool {
        self.file == self.folder.own_file()
    }

    fn is_markdown(&self) -> bool {
        self.is_own_file() || self.file.ends_with(".md") || self.file.ends_with(".mdx")
    }

    /// The offset at which the instructions start, below any header.
    fn body_start(&self) -> usize {
        let header = self.folder.skill.header.filter(|_| self.is_own_file());
        self.text.floor_char_boundary(header.map_or(0, |header| header.end))
    }

    fn body(&self) -> &str {
        &self.text[self.body_start()..]
    }
}

/// A finding in a [`Document`], before its line is known.
struct Finding {
    diagnostic: Diagnostic,
    span: Range<usize>,
}

impl Finding {
    fn new(
        rule: &'static Rule,
        span: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self { diagnostic: Diagnostic::new(rule, "", message).help(help), span }
    }

    fn add_evidence(&mut self, found: &str) {
        let hash = crate::model::text::digest(mask_secrets(found).as_bytes()) as u32;
        self.diagnostic.evidence = self.diagnostic.evidence.wrapping_add(hash);
    }

    fn into_note(mut self) -> Self {
        self.diagnostic.severity = skillmap_abi::Severity::Note;
        self
    }

    fn fixed_by(mut self, text: &str, edit: skillmap_abi::Edit) -> Self {
        self.diagnostic.fix = Fix::new(text, vec![edit]).map(Box::new);
        self
    }
}

type Check = fn(&Document<'_>, &Checks<'_>) -> Vec<Finding>;

/// The rules that are on somewhere. With none on for resources, no resource is read.
pub(super) struct Checks<'a> {
    of_any_file: Vec<Check>,
    of_own_file: Vec<Check>,
    compares_bodies: bool,
    /// The project's repository, if its checkout may lack some files.
    partial_repository: Option<&'a Repository>,
    project: ProjectFiles<'a>,
    servable: OnceLock<Servable>,
}

/// What the rules found in one skill.
#[derive(Default)]
pub(super) struct Checked {
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) body: Option<Sketch>,
}

impl<'a> Checks<'a> {
    pub(super) fn new(
        levels: &Levels,
        project: ProjectFiles<'a>,
        partial_repository: Option<&'a Repository>,
    ) -> Self {
        let those_on = |all: &[(&Rule, Check)]| {
            all.iter()
                .filter(|(rule, _)| levels.is_on_anywhere(rule))
                .map(|&(_, check)| check)
                .collect()
        };
        Self {
            of_any_file: those_on(&[
                (&rules::MISSING_RESOURCE, missing::check),
                (&rules::SECRET, secrets::check),
                (&rules::HIDDEN_TEXT, hidden::characters),
                (&rules::HIDDEN_INSTRUCTIONS, hidden::instructions),
                (&rules::RISKY_COMMAND, commands::check),
            ]),
            of_own_file: those_on(&[
                (&rules::PLACEHOLDER, placeholder::check),
                (&rules::BROAD_TOOLS, powers::broad_tools),
                (&rules::WITHHELD_RESOURCE, withheld::check),
            ]),
            compares_bodies: levels.is_on_anywhere(&rules::DUPLICATE_SKILL),
            partial_repository,
            project,
            servable: OnceLock::new(),
        }
    }

    /// Whether a path from the root is a regular file that no rule withholds. All skills share
    /// this reading of the ignore rules, so it is the quick answer for nearly every file.
    fn is_plainly_served(&self, path: &str) -> bool {
        self.servable.get_or_init(|| self.project.servable()).kind(path) == Ok(FileKind::File)
    }

    pub(super) fn run(&self, folder: &SkillFolder<'_>) -> Checked {
        let mut checked = Checked::default();
        if self.of_any_file.is_empty() && self.of_own_file.is_empty() && !self.compares_bodies {
            return checked;
        }
        let (open_folder, mut bytes) =
            (OpenFolders::at(&folder.base), Vec::with_capacity(32 << 10));
        let read = |file: &str, bytes: &mut Vec<u8>| {
            bytes.clear();
            disk::read_into(&open_folder, &folder.base.join(file), bytes).is_ok()
        };
        if read(folder.own_file(), &mut bytes)
            && let Some(text) = decode(&bytes)
        {
            let document = Document { folder, file: folder.own_file(), text: &text };
            checked.diagnostics =
                self.check(&document, self.of_any_file.iter().chain(&self.of_own_file));
            if self.compares_bodies {
                checked.body = Sketch::of_body(document.body());
            }
        }
        if self.of_any_file.is_empty() {
            return checked;
        }
        for file in folder.files().iter().filter(|file| !has_binary_name(file)) {
            if !read(file, &mut bytes) {
                continue;
            }
            // One stray byte must not hide a script from the rules.
            let text = decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes));
            let is_binary = memchr::memchr(0, &text.as_bytes()[..text.len().min(512)]).is_some();
            if !is_binary {
                checked.diagnostics.extend(
                    self.check(&Document { folder, file, text: &text }, self.of_any_file.iter()),
                );
            }
        }
        checked
    }

    fn check<'c>(
        &self,
        document: &Document<'_>,
        checks: impl Iterator<Item = &'c Check>,
    ) -> Vec<Diagnostic> {
        let mut findings: Vec<_> = checks.flat_map(|check| check(document, self)).collect();
        let Document { folder, file, text } = *document;
        if findings.is_empty() || (!document.is_own_file() && folder.is_left_out(file)) {
            return Vec::new();
        }
        // With no span, nothing quotes a line of a credential file or of a key.
        let may_quote = !secrets::holds_key(text)
            && (document.is_own_file()
                || !crate::fs::credentials::has_credential_name(file, false));
        findings.sort_by_key(|finding| finding.span.start);
        let mut regions = RegionFinder::new(text);
        let place = |Finding { diagnostic, span }| {
            let placed =
                Diagnostic { path: folder.label(file), ..diagnostic }.at(Some(&regions.of(span)));
            if may_quote { placed } else { Diagnostic { span: None, ..placed } }
        };
        findings.into_iter().map(place).collect()
    }
}

fn has_binary_name(file: &str) -> bool {
    path::file_name(file)
        .rsplit_once('.')
        .is_some_and(|(_, extension)| BINARY_EXTENSIONS.contains(&extension))
}

/// The line around `offset`, as far as `reach` bytes on each side.
fn line_around(text: &str, offset: usize, reach: usize) -> Range<usize> {
    let (first, last) = (
        text.ceil_char_boundary(offset.saturating_sub(reach)),
        text.floor_char_boundary(offset + reach),
    );
    let start = text[first..offset].rfind('\n').map_or(first, |newline| first + newline + 1);
    start..text[offset..last].find('\n').map_or(last, |newline| offset + newline)
}

/// Where `part`, which is a slice of `text`, lies in it.
fn span_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
