//! Checks what a scanner returns, as any input would be checked, and makes it the engine's own.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use skillmap_abi::{
    self as abi, Command, Http, Location, Metadata, Report, Source, Want, decode, path,
};

use crate::config::Config;
use crate::diagnostic::{Place, Places};
use crate::dispatch::Scanned;
use crate::fix::Fix;
use crate::skill::{Detail, Rank};
use crate::walk::{LocationRank, SourceFile};
use crate::{Diagnostic, Json, Kind, Registered, Skill, limits, output, rules, schema_lint, text};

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
    spans: Vec<(String, [usize; 2])>,
}

#[derive(Deserialize)]
struct DiagnosticDetails {
    about: [String; 2],
}

type Refusal = Box<Diagnostic>;

/// One scanner's report on one file.
pub(crate) struct Intake<'a, 'h> {
    config: &'a Config,
    scanner: &'a Registered,
    file: &'a Arc<SourceFile>,
    location: Option<Location<'a>>,
    source: &'a Source<'a>,
    host: &'a abi::Host<'h>,
    text: OnceCell<Cow<'a, str>>,
    digest: OnceCell<u128>,
}

impl<'a, 'h> Intake<'a, 'h> {
    pub(crate) fn new(
        config: &'a Config,
        scanner: &'a Registered,
        (file, location): (&'a Arc<SourceFile>, Option<Location<'a>>),
        source: &'a Source<'a>,
        host: &'a abi::Host<'h>,
    ) -> Self {
        Self {
            config,
            scanner,
            file,
            location,
            source,
            host,
            text: OnceCell::new(),
            digest: OnceCell::new(),
        }
    }

    pub(crate) fn accept(&self, report: Report, scanned: &mut Scanned) {
        if report.skills.len() > limits::SKILLS_PER_FILE {
            return scanned.diagnostics.push(
                *self.too_large("the number of skills in one file", limits::SKILLS_PER_FILE),
            );
        }
        let (kept, excluded) = (scanned.skills.len(), scanned.excluded.len());
        for skill in report.skills {
            match self.skill(skill) {
                Ok(skill) if self.scanner.excludes_id(skill.scope(), skill.local_id()) => {
                    scanned.excluded.push(skill.into())
                }
                Ok(skill) => {
                    if self.source.want() == Want::Lint {
                        scanned.diagnostics.extend(schema_lint::check(&skill));
                    }
                    scanned.skills.push(skill.into());
                }
                Err(refusal) => scanned.diagnostics.push(*refusal),
            }
        }
        let is_all_excluded = scanned.skills.len() == kept && scanned.excluded.len() > excluded;
        let mut places = None;
        for diagnostic in report.diagnostics {
            let details = (!diagnostic.details.is_empty())
                .then(|| serde_json::from_str(&diagnostic.details).ok())
                .flatten();
            let is_excluded = details.is_some_and(|DiagnosticDetails { about: [scope, id] }| {
                self.scanner.excludes_id(&scope, &id)
            });
            if !(is_excluded || is_all_excluded)
                || diagnostic.rule.effect == abi::Effect::Incomplete
            {
                scanned.diagnostics.push(
                    self.diagnostic(diagnostic, &mut places).unwrap_or_else(|refusal| *refusal),
                );
            }
        }
    }

    fn skill(&self, skill: abi::Skill) -> Result<Skill, Refusal> {
        let scope = skill.scope.as_ref().map_or(self.source.scope(), |scope| scope.as_str());
        self.check_basics(&skill, scope)?;
        let mut details: SkillDetails = match skill.details.as_str() {
            "" => SkillDetails::default(),
            json => serde_json::from_str(json)
                .map_err(|error| self.malformed(format!("unreadable details: {error}")))?,
        };
        let kind = self.kind(&mut details, &skill.id)?;
        let has_content = self.source.want() == Want::Content;
        let places = details
            .spans
            .into_iter()
            .map(|(field, [start, end])| (field, Place::new(self.text(), start..end)));
        let detail = Detail {
            content: skill
                .content
                .into_option()
                .filter(|_| has_content)
                .map(|content| text::with_lf(&content).into_owned()),
            links: details.links,
            frontmatter: details.frontmatter,
            places: places.collect(),
        };
        let id = path::qualify(scope, &skill.id);
        let mut accepted = Skill {
            local_start: id.len() - skill.id.len(),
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
                location: LocationRank::of(self.location, self.config),
            },
            source: self.file.clone(),
            module_path: kind
                .is_generated()
                .then(|| output::module_path(self.config, scope, &skill.id)),
            digest: 0,
            linked: Vec::new(),
            detail: (detail != Detail::default()).then(|| detail.into()),
            kind,
        };
        accepted.digest = match output::module(&accepted, self.config) {
            Some(module) => text::digest(module.as_bytes()),
            None => *self.digest.get_or_init(|| text::digest(self.source.bytes())),
        };
        Ok(accepted)
    }

    fn check_basics(&self, skill: &abi::Skill, scope: &str) -> Result<(), Refusal> {
        if !path::is_local_id(&skill.id) {
            Err(self.malformed(format!("`{}`, which is not a valid id", skill.id)))
        } else if !path::is_within(path::parent(&self.file.path), scope) {
            Err(self
                .malformed(format!("the scope `{scope}`, which is not a folder above the file")))
        } else if skill.description.trim().is_empty() {
            Err(self.malformed(format!("`{}` with no description", skill.id)))
        } else if skill
            .description
            .len()
            .max(skill.id.len())
            .max(skill.name.as_ref().map_or(0, |name| name.len()))
            > limits::DESCRIPTION_BYTES
        {
            Err(self
                .too_large("the bytes in an id, name or description", limits::DESCRIPTION_BYTES))
        } else if skill.details.len() > limits::DETAILS_BYTES {
            Err(self
                .too_large("the bytes in a skill's schemas and metadata", limits::DETAILS_BYTES))
        } else if skill.content.as_ref().map_or(0, |content| content.len()) > limits::FILE_BYTES {
            Err(self.too_large("the bytes in a skill's content", limits::FILE_BYTES))
        } else {
            Ok(())
        }
    }

    fn kind(&self, details: &mut SkillDetails, id: &str) -> Result<Kind, Refusal> {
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
        places: &mut Option<Places<'t>>,
    ) -> Result<Diagnostic, Refusal> {
        let other = found.path.into_option().filter(|other| *other != self.file.path);
        if let Some(other) = other
            .as_ref()
            .filter(|other| path::join("", other).is_none_or(|clean| clean != other.as_str()))
        {
            return Err(self.malformed(format!(
                "a diagnostic for `{other}`, which is not a path inside the root"
            )));
        }
        let place = found.span.into_option().map(|[start, end]| match &other {
            Some(other) => Place::new(
                &decode(&self.host.read(other).unwrap_or_default()).unwrap_or_default(),
                start..end,
            ),
            None => places.get_or_insert_with(|| Places::new(self.text())).of(start..end),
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
        let mut diagnostic = Diagnostic::new(found.rule, path, message).at(place.as_ref());
        diagnostic.help = found.help.into_option().map(|help| bounded(&help));
        if !found.fix.is_empty() {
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

    fn malformed(&self, what: String) -> Refusal {
        let message = format!("{} returned {what}", self.scanner.label());
        Diagnostic::new(&rules::INVALID_RESULT, self.file.label(), message)
            .help("report this to its author")
            .into()
    }

    fn too_large(&self, what: &str, limit: usize) -> Refusal {
        let message = limits::message(what, limit);
        Diagnostic::new(&rules::LIMIT, self.file.label(), message).help(limits::HELP).into()
    }
}
