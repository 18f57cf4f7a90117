//! What the evaluator could not know, and how users are told.

use skillmap_abi::limit::RULE as LIMIT;
use skillmap_abi::{Code, Diagnostic, Report, Rule};

use super::ast::{Module, ParseFailure, Span};
use super::{Evaluator, Value};
use crate::limits;

pub(crate) static RULES: [&Rule; 4] = [&SKIPPED, &UNRESOLVED, &SYNTAX, &DEADLINE];

pub(crate) static SKIPPED: Rule = Rule::warning("not-a-skill", Code::SKIPPED).leaves_out().explained(
    "The file looks like a skill, contract or seed, but lacks a part that one needs, or that part \
     is known only by running the code. skillmap never runs it, and never guesses.",
    "export const skill = { id: makeId(), description: \"Send mail.\", run };",
    "export const skill = { id: \"send-mail\", description: \"Send mail.\", run };",
);

pub(crate) static UNRESOLVED: Rule = Rule::warning("unresolved-part", Code::UNRESOLVED).explained(
    "A part of a schema is known only by running the code, or JSON Schema cannot say it. That \
     spot allows more than the code does, so an agent may build a call that is then refused.",
    "z.string().refine((text) => text.length > 2)",
    "z.string().min(3)",
);

static SYNTAX: Rule = Rule::error("typescript-syntax", Code::PARSE_FAILED).leaves_out().explained(
    "A syntax error lies in a part of the file that the skill needs. Errors in types and function \
     bodies do not count.",
    "export const skill = { id: \"a\" description: \"A\", run };",
    "export const skill = { id: \"a\", description: \"A\", run };",
);

static DEADLINE: Rule = Rule::error("parse-deadline", Code::TOO_LARGE).incomplete().explained(
    "Parsing one file took over 2 seconds. A faster machine might finish, and time must never \
     change a manifest, so nothing is written.",
    "A generated file with thousands of syntax errors.",
    "The same file fixed, or named in `exclude`.",
);

/// The skill that a diagnostic is about.
#[derive(Clone, Copy)]
pub(crate) struct SkillName<'a> {
    /// The folder that qualifies the id, such as `apps/web`.
    pub(crate) scope: &'a str,
    /// The id within that scope.
    pub(crate) id: &'a str,
}

/// A byte range in a parsed file.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(super) module: &'a Module,
    pub(super) span: Span,
}

impl<'a> Site<'a> {
    pub(crate) fn file(&self) -> &'a str {
        &self.module.path
    }

    /// The specifier, if it is an `export * from`.
    pub(crate) fn starred(&self) -> Option<&'a str> {
        self.module
            .stars
            .iter()
            .find(|(_, span)| *span == self.span)
            .map(|(specifier, _)| &**specifier)
    }

    /// Whether its file itself exports `name`.
    pub(crate) fn file_exports(&self, name: &str) -> bool {
        self.module.exports.contains_key(name)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cause {
    /// Only running the code would tell.
    Dynamic,
    Syntax,
    Limit,
    Deadline,
}

/// An expression whose value is not known.
pub(crate) struct Gap<'a> {
    pub(crate) cause: Cause,
    pub(crate) site: Site<'a>,
    pub(crate) message: String,
}

impl<'a> Evaluator<'a> {
    fn gap_of(&self, cause: Cause, site: Site<'a>, message: String) -> &'a Gap<'a> {
        self.heap.gaps.alloc(Gap { cause, site, message })
    }

    pub(crate) fn gap(&self, site: Site<'a>, message: impl Into<String>) -> &'a Gap<'a> {
        self.gap_of(Cause::Dynamic, site, message.into())
    }

    /// A gap for `what`, as in "a call".
    pub(crate) fn unknown(&self, site: Site<'a>, what: &str) -> &'a Gap<'a> {
        self.gap(site, format!("{what} cannot be read statically"))
    }

    /// The value's own gap if it is unknown, or else a new gap that says what was expected.
    pub(crate) fn instead_of(&self, value: Value<'a>, wanted: &str, site: Site<'a>) -> &'a Gap<'a> {
        match value {
            Value::Unknown(gap) => gap,
            Value::Global(name) | Value::Mandu(name) => self.unknown(site, &format!("`{name}`")),
            _ => self.gap(site, format!("this is not {wanted}")),
        }
    }

    pub(crate) fn limit(&self, site: Site<'a>, what: &str, limit: usize) -> &'a Gap<'a> {
        self.gap_of(Cause::Limit, site, limits::message(what, limit))
    }

    pub(super) fn syntax(&self, site: Site<'a>) -> &'a Gap<'a> {
        self.gap_of(Cause::Syntax, site, "there is a syntax error here".into())
    }

    pub(super) fn syntax_error_in(&self, module: &'a Module) -> Option<&'a Gap<'a>> {
        Some(self.syntax(Site { module, span: module.first_error? }))
    }

    /// Why a file has no syntax tree.
    pub(super) fn parse_failure(&self, module: &'a Module) -> Option<&'a Gap<'a>> {
        let site = Site { module, span: (0, 0) };
        Some(match module.parse_failure? {
            ParseFailure::TooLarge => {
                self.limit(site, "the bytes in a TypeScript file", limits::TYPESCRIPT_BYTES)
            }
            ParseFailure::TooDeep => {
                self.limit(site, "the nesting of a TypeScript file, in tokens", limits::OPEN_TOKENS)
            }
            ParseFailure::UnclosedComment(span) => self.gap_of(
                Cause::Syntax,
                Site { module, span },
                "this comment never closes".into(),
            ),
            ParseFailure::Deadline => {
                let seconds = limits::PARSE_DEADLINE.as_secs();
                self.gap_of(
                    Cause::Deadline,
                    site,
                    format!("parsing passed the deadline of {seconds} s"),
                )
            }
        })
    }

    /// Points a finding at a site, in whichever file that lies.
    pub(crate) fn locate(&self, found: Diagnostic, site: Site<'a>) -> Diagnostic {
        let found = found.at(site.span.0..site.span.1);
        if std::ptr::eq(site.module, self.entry) { found } else { found.in_file(&site.module.path) }
    }

    /// A site's bytes, if it lies in the scanned file.
    pub(crate) fn own_span(&self, site: Site<'a>) -> Option<std::ops::Range<usize>> {
        std::ptr::eq(site.module, self.entry).then_some(site.span.0..site.span.1)
    }

    /// Reports that a skill is left out because the part described by `needed` could not be
    /// evaluated.
    pub(crate) fn skip(&self, gap: &Gap<'a>, needed: &str, report: &mut Report) {
        let (rule, help) = match gap.cause {
            Cause::Dynamic => (&SKIPPED, "write it out, or take it from a constant"),
            Cause::Syntax => (&SYNTAX, "fix the syntax"),
            Cause::Limit => (&LIMIT, limits::HELP),
            Cause::Deadline => (&DEADLINE, "fix the file, or exclude it"),
        };
        let found =
            Diagnostic::new(rule, format!("{needed} is not known: {}", gap.message)).help(help);
        // `why` asks about the file that gave no skill, so the finding belongs there.
        report.push(match self.own_span(gap.site) {
            Some(span) => found.at(span),
            None => {
                let text = self.linker.host.read(&gap.site.module.path).unwrap_or_default();
                let (line, _) = skillmap_abi::position(
                    &skillmap_abi::decode(&text).unwrap_or_default(),
                    gap.site.span.0,
                );
                let message = format!("{} ({}:{line})", found.message, gap.site.module.path);
                Diagnostic { message: message.into(), ..found }
            }
        });
    }

    /// Reports the gaps in a skill's schemas. Returns false if the skill must be left out.
    pub(crate) fn report_gaps(
        &self,
        gaps: &[&'a Gap<'a>],
        skill: SkillName<'_>,
        report: &mut Report,
    ) -> bool {
        let SkillName { scope, id } = skill;
        let costs_skill = |gap: &&&Gap<'a>| gap.cause != Cause::Dynamic;
        if let Some(gap) =
            gaps.iter().filter(costs_skill).max_by_key(|gap| gap.cause == Cause::Deadline)
        {
            self.skip(gap, &format!("a schema of `{id}`"), report);
            return false;
        }
        let mut seen = rustc_hash::FxHashSet::default();
        for gap in gaps.iter().filter(|gap| seen.insert((&gap.site.module.path, gap.site.span))) {
            let found = Diagnostic::new(
                &UNRESOLVED,
                format!("{}, so the schema allows more here", gap.message),
            );
            let found =
                found.help("use constants and zod's own checks, or accept the wider schema");
            report.push(self.locate(found, gap.site).about(scope, id));
        }
        true
    }
}
