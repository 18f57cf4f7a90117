//! Checks what a scanner returns, as any input would be checked, and makes it the engine's own.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::sync::Arc;

use abi_stable::std_types::RSome;
use serde::Deserialize;
use serde_json::Value;
use skillmap_abi::{
    self as abi, Command, Http, Location, Metadata, Report, Source, Want, decode, limit, path,
};

use super::ConfiguredScanner;
use super::dispatch::ScanOutput;
use crate::config::Config;
use crate::fs::disk::Extent;
use crate::model::{
    BodyWords, Detail, Diagnostic, FileHeader, Fix, Json, Kind, LocationRank, Rank, Region,
    RegionFinder, Skill, SkillId, SourceFile, WordFilter, limits, rules, text,
};

/// The keys of a skill's open JSON field that this version reads.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SkillDetails {
    module: bool,
    http: Option<Box<Http>>,
    command: Option<Box<Command>>,
    input: Option<Json>,
    output: Option<Json>,
    metadata: Option<Box<Metadata>>,
    links: Option<Vec<String>>,
    frontmatter: Option<Value>,
    repaired: Option<Value>,
    body: Option<usize>,
    partial: bool,
    #[serde(rename = "otherId")]
    other_id: Option<String>,
    keys: Vec<String>,
    quirks: Vec<abi::Quirk>,
    spans: Vec<(String, [usize; 2])>,
}

/// The scope and the local id of the skill that a diagnostic is about, if its scanner says.
fn about(diagnostic: &abi::Diagnostic) -> Option<[String; 2]> {
    #[derive(Deserialize)]
    struct Details {
        about: [String; 2],
    }
    if diagnostic.details.is_empty() {
        return None;
    }
    serde_json::from_str::<Details>(&diagnostic.details).ok().map(|details| details.about)
}

/// A lone CR is a line end too, as on old Macs.
fn lf_only(content: &str) -> String {
    match text::with_lf(content) {
        Cow::Borrowed(unchanged) => unchanged.to_owned(),
        Cow::Owned(changed) => changed.replace('\r', "\n"),
    }
}

/// Validates one scanner's report on one file.
pub(super) struct Validator<'a, 'h> {
    pub(super) config: &'a Config,
    pub(super) words: Option<&'a WordFilter>,
    pub(super) keeps_bodies: bool,
    pub(super) extent: Extent,
    pub(super) scanner: &'a ConfiguredScanner,
    pub(super) file: &'a Arc<SourceFile>,
    pub(super) location: Option<Location<'a>>,
    pub(super) source: &'a Source<'a>,
    pub(super) host: &'a abi::Host<'h>,
    /// The file's text and digest, each worked out on first use.
    pub(super) text: OnceCell<Cow<'a, str>>,
    pub(super) digest: OnceCell<u128>,
}

impl Validator<'_, '_> {
    /// Adds what is valid in `report` to `output`, and a diagnostic for whatever is not.
    pub(super) fn accept(&self, report: Report, output: &mut ScanOutput) {
        if report.skills.len() > limits::SKILLS_PER_FILE {
            let what = "the number of skills in one file";
            return output.diagnostics.push(*self.too_large(what, limits::SKILLS_PER_FILE));
        }
        let (mut has_kept, mut has_excluded) = (false, false);
        for skill in report.skills {
            match self.skill(skill) {
                Ok(skill) if self.scanner.excludes_id(skill.scope(), skill.local_id()) => {
                    has_excluded = true;
                    output.excluded.push(skill.into());
                }
                Ok(skill) => {
                    has_kept = true;
                    output.skills.push(skill.into());
                }
                Err(invalid) => output.diagnostics.push(*invalid),
            }
        }
        let mut regions = None;
        for found in report.diagnostics {
            // Excluding a skill silences what its scanner has to say about it.
            let about = about(&found);
            let is_excluded = (has_excluded && !has_kept)
                || about.as_ref().is_some_and(|[scope, id]| self.scanner.excludes_id(scope, id));
            if is_excluded && found.rule.effect != abi::Effect::Incomplete {
                output.silenced.extend(about);
                continue;
            }
            let mut diagnostic =
                self.diagnostic(found, &mut regions).unwrap_or_else(|invalid| *invalid);
            // Nobody here can act on a dependency's flaws, so only a lost skill is worth a warning.
            if self.file.tree.is_dependency() && diagnostic.rule.effect == abi::Effect::None {
                diagnostic.severity = abi::Severity::Note;
            }
            if diagnostic.rule.code == abi::Code::UNRESOLVED {
                diagnostic.affects =
                    about.as_ref().map(|[scope, id]| path::qualify(scope, id).into());
            }
            diagnostic.about = about.map(|[_, local_id]| local_id);
            output.diagnostics.push(diagnostic);
        }
    }

    fn skill(&self, skill: abi::Skill) -> Result<Skill, Box<Diagnostic>> {
        let scope = skill.scope.as_ref().map_or(self.source.scope(), |scope| scope.as_str());
        let id = SkillId::new(self.file.tree.scope.as_deref().unwrap_or(scope), &skill.id)
            .ok_or_else(|| self.malformed(format!("`{}`, which is not a valid id", skill.id)))?;
        self.check_basics(&skill, scope)?;
        let mut details: SkillDetails = match skill.details.as_str() {
            "" => SkillDetails::default(),
            json => serde_json::from_str(json)
                .map_err(|error| self.malformed(format!("unreadable details: {error}")))?,
        };
        let kind = self.kind(&mut details, &skill.id)?;
        if kind.is_callable() && self.file.tree.is_dependency() {
            let message = "a dependency may ship instructions, and nothing to run";
            return Err(Diagnostic::new(&rules::OUTSIDE_PROJECT, self.file.label(), message).into());
        }
        let header = details.body.and_then(|end| self.header(end));
        let body_words = self.words.map(|filter| match header {
            Some(header) => filter.count(&self.text_bytes()[header.end..]),
            None => {
                let content = skill.content.as_ref().map_or("", |content| content.as_str());
                let text = super::searchable::text(content, details.input.as_ref());
                BodyWords { text: Some(text.as_str().into()), ..filter.count(text.as_bytes()) }
            }
        });
        let content = match (header, &skill.content) {
            (Some(header), _) if self.keeps_bodies => self.text().get(header.end..).map(str::trim),
            (_, RSome(content)) if self.source.want() == Want::Content => Some(content.as_str()),
            _ => None,
        };
        let regions = details
            .spans
            .into_iter()
            .map(|(field, [start, end])| (field, Region::new(self.text(), start..end)));
        let other_id = details.other_id.filter(|other| other.len() <= limits::MODULE_NAME_BYTES);
        let if_ambiguous =
            other_id.and_then(|other| SkillId::new(id.scope(), &other)).map(|other| {
                let module_path = kind.is_generated().then(|| self.config.module_path(&other));
                (other, module_path)
            });
        let detail = Detail {
            is_input_partial: details.partial,
            if_ambiguous,
            content: content.map(lf_only),
            links: details.links,
            frontmatter: details.frontmatter,
            repaired: details.repaired,
            quirks: details.quirks,
            used_keys: details.keys,
            regions: regions.collect(),
        };
        let module_path = kind.is_generated().then(|| self.config.module_path(&id));
        let source_digest = (!kind.is_generated() && self.extent == Extent::Whole)
            .then(|| *self.digest.get_or_init(|| text::digest(self.source.bytes())));
        Ok(Skill {
            id,
            description: skill.description.into(),
            name: skill.name.into_option().map(Into::into),
            scanner: self.scanner.name.clone(),
            input: details.input,
            output: details.output,
            metadata: details.metadata,
            rank: Rank {
                origin: self.file.tree.origin,
                priority: Reverse(self.scanner.priority),
                tree: self.file.tree.order,
                location: LocationRank::of(self.location, &self.config.locations),
            },
            source: self.file.clone(),
            module_path,
            source_digest,
            header,
            body_words: body_words.map(Arc::new),
            linked: Vec::new(),
            detail: if detail == Detail::default() { None } else { Some(detail.into()) },
            kind,
        })
    }

    fn header(&self, end: usize) -> Option<FileHeader> {
        FileHeader::of(self.text_bytes(), end)
    }

    fn text_bytes(&self) -> &[u8] {
        // With no byte-order mark, offsets in the text are offsets in the bytes.
        let bytes = self.source.bytes();
        if bytes.first().is_some_and(u8::is_ascii) { bytes } else { self.text().as_bytes() }
    }

    fn check_basics(&self, skill: &abi::Skill, scope: &str) -> Result<(), Box<Diagnostic>> {
        if !path::is_within(path::parent(&self.file.path), scope) {
            return Err(self
                .malformed(format!("the scope `{scope}`, which is not a folder above the file")));
        }
        if skill.description.trim().is_empty() {
            return Err(self.malformed(format!("`{}` with no description", skill.id)));
        }
        let name_bytes = skill.name.as_ref().map_or(0, |name| name.len());
        let text_bytes = skill.description.len().max(skill.id.len()).max(name_bytes);
        let content_bytes = skill.content.as_ref().map_or(0, |content| content.len());
        for (bytes, limit, what) in [
            (text_bytes, limits::DESCRIPTION_BYTES, "the bytes in an id, name or description"),
            (
                skill.details.len(),
                limits::DETAILS_BYTES,
                "the bytes in a skill's schemas and metadata",
            ),
            (content_bytes, limits::FILE_BYTES, "the bytes in a skill's content"),
        ] {
            if bytes > limit {
                return Err(self.too_large(what, limit));
            }
        }
        Ok(())
    }

    fn kind(&self, details: &mut SkillDetails, id: &str) -> Result<Kind, Box<Diagnostic>> {
        let kind = match (details.http.take(), details.command.take()) {
            (Some(http), _) => {
                let is_method = !http.method.is_empty()
                    && http.method.bytes().all(|byte| byte.is_ascii_uppercase());
                if !is_method || http.url.as_ref().is_some_and(|url| !url.starts_with('/')) {
                    return Err(self.malformed(format!(
                        "`{id}` without a method and a path that starts with `/`"
                    )));
                }
                Kind::Http(http)
            }
            (_, Some(command))
                if path::join("", &command.program).is_none_or(|program| program.is_empty()) =>
            {
                return Err(self.malformed(format!(
                    "the program `{}`, which is outside its scope",
                    command.program
                )));
            }
            (_, Some(command)) => Kind::Command(command),
            _ => return Ok(if details.module { Kind::Module } else { Kind::Instructions }),
        };
        if id.split('/').any(|segment| segment.len() > limits::MODULE_NAME_BYTES) {
            return Err(
                self.too_large("the bytes in a generated skill's id", limits::MODULE_NAME_BYTES)
            );
        }
        if !self.file.is_in_project_view() {
            let message = "generated skills come from the project's own tree only";
            return Err(Diagnostic::new(&rules::OUTSIDE_PROJECT, self.file.label(), message).into());
        }
        Ok(kind)
    }

    fn diagnostic<'t>(
        &'t self,
        found: abi::Diagnostic,
        regions: &mut Option<RegionFinder<'t>>,
    ) -> Result<Diagnostic, Box<Diagnostic>> {
        let other =
            found.path.into_option().filter(|other| other.as_str() != self.file.path.as_str());
        if let Some(other) = other
            .as_ref()
            .filter(|other| path::join("", other).is_none_or(|clean| clean != other.as_str()))
        {
            return Err(self.malformed(format!(
                "a diagnostic for `{other}`, which is not a path inside the root"
            )));
        }
        let region = found.span.into_option().map(|[start, end]| match &other {
            Some(other) => Region::new(
                &decode(&self.host.read(other).unwrap_or_default()).unwrap_or_default(),
                start..end,
            ),
            None => regions.get_or_insert_with(|| RegionFinder::new(self.text())).of(start..end),
        });
        let bounded =
            |text: &str| text[..text.floor_char_boundary(limits::DESCRIPTION_BYTES)].to_owned();
        let message = match found.rule.code {
            code if code == abi::Code::PLUGIN_FAILED => {
                format!("{} {}", self.scanner.label(), bounded(&found.message))
            }
            _ => bounded(&found.message),
        };
        let path = self.file.tree.label(other.as_deref().unwrap_or(&self.file.path));
        let mut diagnostic = Diagnostic::new(found.rule, path, message).at(region.as_ref());
        diagnostic.help = found.help.into_option().map(|help| bounded(&help));
        if !found.fix.is_empty() && !self.file.tree.is_dependency() {
            let fix = Fix::new(self.text(), found.fix.into()).filter(|_| other.is_none());
            diagnostic.fix = Some(
                fix.ok_or_else(|| {
                    self.malformed("a fix that lies outside the scanned file".into())
                })?
                .into(),
            );
        }
        Ok(diagnostic)
    }

    fn text(&self) -> &str {
        self.text.get_or_init(|| decode(self.source.bytes()).unwrap_or_default())
    }

    fn malformed(&self, what: String) -> Box<Diagnostic> {
        let message = format!("{} returned {what}", self.scanner.label());
        Diagnostic::new(&rules::INVALID_RESULT, self.file.label(), message)
            .help("report this to its author")
            .into()
    }

    fn too_large(&self, what: &str, limit: usize) -> Box<Diagnostic> {
        let message = limit::message(what, limit);
        Diagnostic::new(&limit::RULE, self.file.label(), message).help(limit::HELP).into()
    }
}
