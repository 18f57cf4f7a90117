//! `export const skill`, or a default export, in `skills/**/index.ts`.

pub(crate) mod eval;
pub(crate) mod json_schema;
mod metadata;

use skillmap_abi::{
    Code, Configure, Descriptor, Diagnostic, Host, Options, Report, Rule, Scanner, Skill, Source,
    Want, path,
};

use self::eval::{Cache, Cause, Evaluator, Heap, SKIPPED, Site, SkillName, Value};
use self::json_schema::{Emitter, Transport};

/// Where a folder has several of these, the first is the source and the others are built from it.
const INDEX_FILES: [&str; 6] =
    ["index.ts", "index.tsx", "index.mts", "index.js", "index.jsx", "index.mjs"];

static UNDECLARED_INPUT: Rule = Rule::warning("undeclared-input", Code::INVALID_METADATA).explained(
    "The skill's `run` reads its input, but the skill has no `input`. An agent cannot tell what to \
     pass, and nothing checks what it does pass.",
    "{ id, description, inputSchema: z.object({ to: z.string() }), run: ({ to }) => send(to) }",
    "{ id, description, input: z.object({ to: z.string() }), run: ({ to }) => send(to) }",
);

/// The `typescript` scanner.
pub struct TypeScript(Cache);

impl Configure for TypeScript {
    fn describe() -> Descriptor {
        Descriptor::new("typescript", 400)
            .globs(&["**/skills/**/index.{ts,tsx,mts,js,jsx,mjs}"])
            .rules(&[&eval::RULES[..], &[&UNDECLARED_INPUT, &metadata::UNREADABLE]].concat())
    }

    fn configure(_: &Options) -> Result<Self, String> {
        Ok(Self(Cache::default()))
    }
}

impl Scanner for TypeScript {
    fn scan(&self, file: &Source<'_>, host: &Host<'_>, report: &mut Report) {
        if !may_export_skill(file) || is_built_from_a_sibling(file, host) {
            return;
        }
        let heap = Heap::default();
        let Some(evaluator) = Evaluator::of(file, host, &self.0, &heap, report) else { return };
        let own = evaluator.export_names().any(|name| name == "skill");
        match evaluator.exported("skill") {
            // A barrel that passes on a neighbour's skill would otherwise declare it twice.
            Some((Value::Object(skill), _)) if is_scanned_elsewhere(skill, file) => {}
            Some((Value::Unknown(gap), _)) if !own && hides_a_skill(gap, &evaluator) => {
                evaluator.skip(gap, "whether it exports `skill`", report)
            }
            Some((Value::Unknown(gap), _))
                if !own
                    && gap.cause == Cause::Dynamic
                    && (!gap.site.file_exports("skill") || is_another_skill(gap.site, file)) => {}
            Some((skill, site)) => read(&evaluator, skill, site, file, report),
            None => match evaluator.exported("default") {
                Some((Value::Object(skill), _)) if is_scanned_elsewhere(skill, file) => {}
                Some((skill @ Value::Object(object), site)) if looks_like_a_skill(object) => {
                    read(&evaluator, skill, site, file, report)
                }
                _ => report_near_miss(&evaluator, file, report),
            },
        }
    }
}

fn is_built_from_a_sibling(file: &Source<'_>, host: &Host<'_>) -> bool {
    let (folder, name) = path::split(file.path());
    let position = INDEX_FILES.iter().position(|&known| known == name).unwrap_or(0);
    INDEX_FILES[..position].iter().any(|source| host.is_file(&path::child(folder, source)))
}

/// A default export can be anything, so it needs two of a skill's three keys.
fn looks_like_a_skill(object: &eval::Object<'_>) -> bool {
    ["id", "description", "run"].into_iter().filter(|key| object.entries.contains_key(key)).count()
        >= 2
}

/// Parsing costs fifty times as much as this search.
fn may_export_skill(file: &Source<'_>) -> bool {
    let Some(text) = skillmap_abi::decode(file.bytes()) else { return true };
    let is_in_name = |c: char| c.is_alphanumeric() || "_$-/".contains(c);
    let is_word =
        |at: usize| !text[..at].ends_with(is_in_name) && !text[at + 5..].starts_with(is_in_name);
    text.contains("export")
        && (memchr::memmem::find_iter(text.as_bytes(), "skill").any(is_word)
            || text.contains("export *")
            || (text.contains("default") && !file.path().ends_with('x'))
            || (text.contains("description") && text.contains("run")))
}

/// Whether an `export *` that cannot be followed may be meant to supply the skill.
fn hides_a_skill<'a>(gap: &eval::Gap<'a>, evaluator: &Evaluator<'a>) -> bool {
    let is_all = evaluator.export_names().next().is_none();
    evaluator
        .own_span(gap.site)
        .and(gap.site.starred())
        .is_some_and(|specifier| is_all || specifier.starts_with('.'))
}

fn is_scanned_elsewhere(skill: &eval::Object<'_>, file: &Source<'_>) -> bool {
    skill.entries.get("id").is_some_and(|&(_, site)| is_another_skill(site, file))
}

fn is_another_skill(site: Site<'_>, file: &Source<'_>) -> bool {
    site.file() != file.real_path()
        && (site.file_exports("skill") || site.file_exports("default"))
        && INDEX_FILES.contains(&path::file_name(site.file()))
        && site.file().split('/').any(|folder| folder == "skills")
}

fn read<'a>(
    evaluator: &Evaluator<'a>,
    skill: Value<'a>,
    site: Site<'a>,
    file: &Source<'_>,
    report: &mut Report,
) {
    let Value::Object(object) = skill else {
        return evaluator.skip(evaluator.instead_of(skill, "an object", site), "`skill`", report);
    };
    let field = |key: &str| evaluator.when_read(skill.get(key));
    let site_of = |key: &str| object.entries.get(key).map_or(site, |&(_, site)| site);
    let mut refuse = |key: &str, fault: &str, help: &str| match field(key) {
        Value::Unknown(gap) => evaluator.skip(gap, &format!("the skill's `{key}`"), report),
        value => {
            let fault = if value.is_undefined() { "is missing" } else { fault };
            let found =
                Diagnostic::new(&SKIPPED, format!("the skill's `{key}` {fault}")).help(help);
            report.push(found.at(
                evaluator.own_span(site_of(key)).or(evaluator.own_span(site)).unwrap_or_default(),
            ));
        }
    };
    let Some(id) = field("id").as_text().filter(|id| path::is_local_id(id)) else {
        return refuse(
            "id",
            "is not valid",
            "give it letters, digits, `-` and `_`, as in `id: \"send-mail\"`",
        );
    };
    let Some(description) =
        field("description").as_text().map(str::trim).filter(|text| !text.is_empty())
    else {
        return refuse(
            "description",
            "is empty or not text",
            "say what the skill does and when to use it",
        );
    };
    // A `run` that comes from a helper or another package is there, though it cannot be read.
    let has_run = object.entries.contains_key("run")
        && matches!(field("run"), Value::Function(_) | Value::Unknown(_));
    if !has_run {
        return refuse("run", "is not a function", "add `async run(input, ctx) { … }`");
    }

    let mut own = Report::default();
    let mut found = Skill::module(id, description);
    let metadata = metadata::read(evaluator, object, &mut own);
    if metadata != Default::default() {
        found = found.metadata(&metadata);
    }
    own.diagnostics.extend(undeclared_input(evaluator, object));
    report.diagnostics.extend(own.diagnostics.into_iter().map(|one| one.about(file.scope(), id)));

    let (mut emitter, mut spans) = (Emitter::new(evaluator), Vec::new());
    for (key, place) in [("input", Transport::Argument), ("output", Transport::Response)] {
        if !field(key).is_undefined() {
            found = found.detail(key, &emitter.written(field(key), site_of(key), place));
            spans.extend(evaluator.own_span(site_of(key)).map(|span| (key, span)));
        }
        if key == "input" && !emitter.gaps.is_empty() {
            found = found.input_is_partial();
        }
    }
    if evaluator.report_gaps(&emitter.gaps, SkillName { scope: file.scope(), id }, report) {
        report.add(if file.want() == Want::Lint { found.spans(spans) } else { found });
    }
}

fn undeclared_input<'a>(evaluator: &Evaluator<'a>, skill: &eval::Object<'a>) -> Option<Diagnostic> {
    if !skill.get("input").is_undefined() {
        return None;
    }
    let other_spellings = ["inputSchema", "input_schema", "parameters", "inputs", "schema"];
    let misspelt = other_spellings.iter().find_map(|&key| Some((key, skill.entries.get(key)?.1)));
    let (message, help, site) = match (misspelt, *skill.entries.get("run")?) {
        (Some((key, site)), _) => (
            format!("`{key}` is not read, so the input has no schema"),
            "rename it to `input`",
            site,
        ),
        (None, (Value::Function(run), site)) if run.uses_first_parameter() => {
            let help = "add `input`, as a JSON Schema or a zod schema";
            ("`run` takes input, but the skill declares none".into(), help, site)
        }
        _ => return None,
    };
    Some(evaluator.locate(Diagnostic::new(&UNDECLARED_INPUT, message).help(help), site))
}

/// Says why a file that seems to hold a skill gives none.
fn report_near_miss(evaluator: &Evaluator<'_>, file: &Source<'_>, report: &mut Report) {
    let text = skillmap_abi::decode(file.bytes()).unwrap_or_default();
    let names_export = text.lines().any(|line| {
        let mut words =
            line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        !line.trim_start().starts_with(['/', '*'])
            && words.any(|word| word == "export")
            && words.take(2).any(|word| word == "skill")
    });
    if let Some(error) = evaluator.syntax_error()
        && names_export
    {
        return evaluator.skip(error, "`skill`", report);
    }
    let has_keys = |has: &dyn Fn(&str) -> bool| ["id", "description", "run"].into_iter().all(has);
    let is_mentioned =
        |key: &str| text.split(|c: char| !c.is_alphanumeric()).any(|word| word == key);
    // In `skills/mail/index.ts`, a default export is meant as the skill, unless it is a component.
    let is_skills_own = !file.path().ends_with('x')
        && path::file_name(path::parent(path::parent(file.path()))) == "skills"
        && evaluator.export_names().all(|name| name == "default");
    if let Some((Value::Unknown(gap), _)) = evaluator.exported("default")
        && (is_skills_own || has_keys(&is_mentioned))
    {
        return evaluator.skip(gap, "the default export", report);
    }
    let is_common_js = text.contains("module.exports") || text.contains("exports.skill");
    if is_common_js && evaluator.export_names().next().is_none() && has_keys(&is_mentioned) {
        let found = Diagnostic::new(&SKIPPED, "this looks like a skill, but CommonJS is not read");
        return report.push(found.help("write `export const skill = { id, description, run }`"));
    }
    let near_miss = evaluator.export_names().find_map(|name| {
        let (value, site) = evaluator.exported(name)?;
        let is_skill = |value: &Value<'_>| {
            matches!(value, Value::Object(object)
                if has_keys(&|key| object.entries.contains_key(key)) && !is_scanned_elsewhere(object, file))
        };
        let looks_like_one = match value {
            Value::Object(_) => is_skill(&value),
            Value::List(items) => items.iter().any(is_skill),
            _ => name == "id" && has_keys(&|key| site.file_exports(key)),
        };
        looks_like_one.then_some(site)
    });
    if let Some(site) = near_miss {
        let found = Diagnostic::new(
            &SKIPPED,
            "this looks like a skill, but nothing is exported as `skill`",
        );
        report.push(
            evaluator
                .locate(found.help("write `export const skill = { id, description, run }`"), site),
        );
    }
}

#[cfg(test)]
mod tests;
