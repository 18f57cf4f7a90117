//! `spec/seeds/*.seed.ts`. Each becomes a skill that has `mandu db seed` apply that one file.

use serde_json::{Value as Json, json};
use skillmap_abi::{
    Code, Command, Configure, Descriptor, Diagnostic, Host, Options, Protocol, Report, Rule,
    Scanner, Skill, Source, path,
};

use crate::typescript::eval::{
    self, Cache, Cause, Evaluator, Heap, Known, SKIPPED, UNRESOLVED, Value,
};

const ENVIRONMENTS: [&str; 3] = ["dev", "staging", "prod"];

static PASSED_OVER: Rule = Rule::warning("seed-name", Code::INVALID_METADATA).explained(
    "`mandu db seed` runs only files named with three or more digits, `_` and some text. It passes \
     over any other, so the skill can only ever report that nothing ran.",
    "spec/seeds/users.seed.ts",
    "spec/seeds/001_users.seed.ts",
);

static BAD_ENVIRONMENT: Rule = Rule::warning("seed-environment", Code::INVALID_METADATA).explained(
    "Mandu knows `dev`, `staging` and `prod`. It passes over a whole list with any other value in \
     it, and falls back on `dev` and `staging`.",
    "export const env = [\"production\"];",
    "export const env = [\"prod\"];",
);

/// The `seeds` scanner.
pub struct Seeds(Cache);

impl Configure for Seeds {
    fn describe() -> Descriptor {
        Descriptor::new("seeds", 200)
            .globs(&["**/spec/seeds/*.seed.ts"])
            .rules(&[&eval::RULES[..], &[&PASSED_OVER, &BAD_ENVIRONMENT]].concat())
    }

    fn configure(_: &Options) -> Result<Self, String> {
        Ok(Self(Cache::default()))
    }
}

impl Scanner for Seeds {
    fn scan(&self, file: &Source<'_>, host: &Host<'_>, report: &mut Report) {
        let (scope, _) = crate::mandu::scope_of(file, &["spec/seeds"]);
        let name = path::file_name(file.path());
        let stem = name.strip_suffix(".seed.ts").unwrap_or(name);
        let id = path::slug(&format!("seed-{stem}"));
        let mut own = Report::default();
        let heap = Heap::default();
        let seed = Evaluator::of(file, host, &self.0, &heap, &mut own)
            .and_then(|evaluator| read(&evaluator, &mut own));
        if let Some((allowed, resource)) = seed {
            let is_numbered = |(number, text): (&str, &str)| {
                number.len() >= 3
                    && number.bytes().all(|byte| byte.is_ascii_digit())
                    && !text.is_empty()
            };
            if !stem.split_once('_').is_some_and(is_numbered) {
                let found = Diagnostic::new(
                    &PASSED_OVER,
                    "`mandu db seed` passes over a file of this name",
                );
                own.push(found.help(format!("rename it to `{}.seed.ts`", numbered(stem))));
            }
            let target = resource.map(|resource| format!(" to `{resource}`")).unwrap_or_default();
            let description = format!(
                "Apply the database seed {name}{target}. Allowed in: {}.",
                allowed.join(", ")
            );
            // Mandu matches `--file` as a prefix, so pass the whole name to select only this file.
            let call = Command::new("mandu")
                .args(["db", "seed"])
                .flag("--env", "env")
                .args([format!("--file={name}").as_str(), "--json"])
                .flag("--dry-run", "dryRun")
                .protocol(Protocol::ManduSeed);
            report.add(
                Skill::command(&id, description, &call)
                    .scope(scope)
                    .input(&input(&allowed))
                    .output(&output()),
            );
        }
        report.diagnostics.extend(own.diagnostics.into_iter().map(|one| one.about(scope, &id)));
    }
}

/// A similar file name that Mandu would accept, to suggest as a fix.
fn numbered(stem: &str) -> String {
    let text = stem.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = Some(&stem[..stem.len() - text.len()]).filter(|number| !number.is_empty());
    let text = Some(text.trim_start_matches(['_', '-', '.', ' '])).filter(|text| !text.is_empty());
    format!("{:0>3}_{}", number.unwrap_or("1"), text.unwrap_or("data"))
}

/// The allowed environments, and the resource if the seed names one.
fn read<'a>(
    evaluator: &Evaluator<'a>,
    report: &mut Report,
) -> Option<(Vec<&'a str>, Option<&'a str>)> {
    let Some((seed, _)) = evaluator.exported("default") else {
        match evaluator.syntax_error() {
            Some(error) => evaluator.skip(error, "the seed", report),
            None => report.push(
                Diagnostic::new(&SKIPPED, "it has no default export")
                    .help("export a function, or `{ resource, data }`"),
            ),
        }
        return None;
    };
    let allowed = match environments(evaluator, seed, report) {
        Ok(allowed) => allowed,
        Err(gap) if gap.cause != Cause::Dynamic => {
            evaluator.skip(gap, "the seed's `env`", report);
            return None;
        }
        // Mandu applies the real list, and reports a mismatch as nothing run.
        Err(gap) => {
            let found = Diagnostic::new(
                &UNRESOLVED,
                format!("{}, so `env` allows every environment", gap.message),
            );
            report.push(
                evaluator
                    .locate(found.help("write `export const env = [\"dev\"] as const`"), gap.site),
            );
            ENVIRONMENTS.into()
        }
    };
    if allowed.is_empty() {
        report.push(
            Diagnostic::new(&SKIPPED, "its `env` allows no environment")
                .help("list one, such as `dev`"),
        );
        return None;
    }
    Some((allowed, seed.get("resource").as_text()))
}

fn environments<'a>(
    evaluator: &Evaluator<'a>,
    seed: Value<'a>,
    report: &mut Report,
) -> Known<'a, Vec<&'a str>> {
    let site_in_seed = if let Value::Object(seed) = seed {
        seed.entries.get("env").map(|&(_, site)| site)
    } else {
        None
    };
    let in_seed = (seed.get("env"), site_in_seed.unwrap_or(evaluator.start()));
    for (list, site) in evaluator.exported("env").into_iter().chain([in_seed]) {
        let Value::List(items) = list else {
            list.as_gap().map_or(Ok(()), Err)?;
            continue;
        };
        items.iter().find_map(|item| item.as_gap()).map_or(Ok(()), Err)?;
        if items.iter().all(|item| item.as_text().is_some_and(|name| ENVIRONMENTS.contains(&name)))
        {
            let mut seen = Vec::new();
            for name in items.iter().filter_map(|item| item.as_text()) {
                if !seen.contains(&name) {
                    seen.push(name);
                }
            }
            return Ok(seen);
        }
        let found = Diagnostic::new(
            &BAD_ENVIRONMENT,
            "Mandu passes over this list, which names an unknown environment",
        );
        report.push(evaluator.locate(found.help("use `dev`, `staging` and `prod`"), site));
    }
    Ok(ENVIRONMENTS[..2].into())
}

fn input(allowed: &[&str]) -> Json {
    let mut schema = json!({
        "type": "object",
        "properties": {
            "env": {
                "type": "string",
                "enum": allowed,
                "description": "Does not choose the database; DATABASE_URL does. prod also needs MANDU_DB_SEED_PROD_CONFIRM=yes in the environment.",
            },
            "dryRun": { "type": "boolean", "description": "Connect and load the seed, but write no rows." },
        },
        "additionalProperties": false,
    });
    // With no `--env`, Mandu takes `dev`.
    if allowed.contains(&"dev") {
        schema["properties"]["env"]["default"] = "dev".into();
    } else {
        schema["required"] = json!(["env"]);
    }
    schema
}

fn output() -> Json {
    let text = json!({ "type": "string" });
    json!({
        "type": "object",
        "properties": {
            "status": { "enum": ["applied", "dry-run", "nothing-ran"] },
            "env": text,
            "applied": { "type": "array", "items": text },
            "skipped": { "type": "array", "items": { "type": "object", "properties": { "filename": text, "reason": text } } },
        },
        "required": ["status", "applied", "skipped"],
    })
}

#[cfg(test)]
mod tests {
    use skillmap_abi::testing::Fixture;

    use super::*;

    #[test]
    fn the_allowed_environments_follow_mandu() {
        for (source, allowed, rules) in [
            (
                "export const env = ['prod']; export default { env: ['dev'] }",
                &["prod"][..],
                &[][..],
            ),
            (
                "export const env = ['production']; export default { env: ['dev'] }",
                &["dev"],
                &["seed-environment"],
            ),
            ("export default async () => {}", &["dev", "staging"], &[]),
            ("export default { env: pick(), data: load() }", &ENVIRONMENTS, &["unresolved-part"]),
        ] {
            let found = Fixture::new().file("api/spec/seeds/001_a.seed.ts", source).scan::<Seeds>();
            let input = &found.skill("api:seed-001_a")["input"];
            assert_eq!(
                (&input["properties"]["env"]["enum"], &found.rules()[..]),
                (&json!(allowed), rules),
                "{source}"
            );
            assert_eq!(input["required"].is_null(), allowed.contains(&"dev"));
        }
    }

    #[test]
    fn the_advised_name_keeps_the_number() {
        let advised = ["users", "001-users", "2_users", "0004"].map(numbered);
        assert_eq!(advised, ["001_users", "001_users", "002_users", "0004_data"]);
    }

    #[test]
    fn a_seed_that_cannot_run_is_named() {
        let found = Fixture::new()
            .file("spec/seeds/001_none.seed.ts", "export const rows = [];")
            .file("spec/seeds/01_short.seed.ts", "export default {};")
            .scan::<Seeds>();
        assert_eq!(
            (found.ids(), found.rules()),
            (vec!["seed-01_short"], vec!["not-a-skill", "seed-name"])
        );
    }
}
