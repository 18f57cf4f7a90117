//! The generators of Mandu's CLI, as skills of each Mandu app.

use serde_json::{Value, json};
use skillmap_abi::{
    Code, Command, Configure, Descriptor, Diagnostic, EntryKind, Host, Options, Report, Rule,
    Scanner, Skill, Source, decode, path,
};

use crate::typescript::eval::Package;

const CORE_PACKAGE: &str = "@mandujs/core";
const FIELD: &str =
    r"[A-Za-z_]\w*:(?:string|number|boolean|date|uuid|email|url|json|array|object)[?!]?";
const METHOD: &str = "(?:GET|POST|PUT|PATCH|DELETE)";

static INVALID_PACKAGE: Rule = Rule::error("invalid-package-json", Code::PARSE_FAILED).leaves_out().explained(
    "A `package.json` that names `@mandujs/core` is not valid JSON, so the app's generators are \
     left out.",
    "{ \"dependencies\": { \"@mandujs/core\": \"*\", } }",
    "{ \"dependencies\": { \"@mandujs/core\": \"*\" } }",
);

/// The `commands` scanner.
pub struct Commands;

impl Configure for Commands {
    fn describe() -> Descriptor {
        Descriptor::new("commands", 200).globs(&["**/package.json"]).rules(&[&INVALID_PACKAGE])
    }

    fn configure(_: &Options) -> Result<Self, String> {
        Ok(Self)
    }
}

impl Scanner for Commands {
    fn scan(&self, file: &Source<'_>, host: &Host<'_>, report: &mut Report) {
        let Some(text) = decode(file.bytes()).filter(|text| text.contains(CORE_PACKAGE)) else {
            return;
        };
        let folder = path::parent(file.path());
        // Depending on Mandu's core does not make a package an app: Mandu's libraries do so too.
        let is_app = host.kind(&path::child(folder, "app")) == Ok(EntryKind::Folder)
            || crate::mandu::MANDU_CONFIGS
                .iter()
                .any(|name| host.is_file(&path::child(folder, name)));
        match serde_json::from_str::<Package>(&text) {
            _ if !is_app => {}
            Ok(package) if package.dependency(CORE_PACKAGE).is_none() => {}
            Ok(_) => report.skills.extend(generators().map(|skill| skill.scope(folder))),
            Err(error) => {
                let line = text
                    .split_inclusive('\n')
                    .take(error.line().saturating_sub(1))
                    .map(str::len)
                    .sum::<usize>();
                let offset = line + error.column().saturating_sub(1);
                let found = Diagnostic::new(&INVALID_PACKAGE, format!("invalid JSON: {error}"));
                report.push(found.at(offset..offset + 1).help("fix the syntax"));
            }
        }
    }
}

/// One key of a generator's input.
#[derive(Clone)]
struct Input {
    key: &'static str,
    /// The command-line flag. `None` for the name, which Mandu reads by position.
    flag: Option<&'static str>,
    is_required: bool,
    schema: Value,
}

fn name(key: &'static str, pattern: &str, description: &str) -> Input {
    let schema = json!({ "type": "string", "pattern": pattern, "description": description });
    Input { key, flag: None, is_required: true, schema }
}

fn option(key: &'static str, flag: &'static str, schema: Value) -> Input {
    Input { key, flag: Some(flag), is_required: false, schema }
}

fn switch(key: &'static str, flag: &'static str, description: &str) -> Input {
    option(key, flag, json!({ "type": "boolean", "description": description }))
}

/// A list, or the same as comma-separated text.
fn list_of(item: &str, description: &str) -> Value {
    json!({
        "type": ["array", "string"],
        "items": { "type": "string", "pattern": format!("^{item}$") },
        "minItems": 1,
        "pattern": format!("^{item}(?:,{item})*$"),
        "description": description,
    })
}

fn generators() -> [Skill; 9] {
    // Mandu appends these values to a folder without checking them, so reject `..` here.
    let inside_app = r"^(?!-)(?!.*(?:^|[/\\])\.\.(?:[/\\]|$)).+$";
    let route = name("path", inside_app, "The route's path, such as `blog/[slug]`.");
    let force = switch("force", "--force", "Overwrite files that exist.");
    let methods = |default| {
        option(
            "methods",
            "--methods",
            list_of(METHOD, &format!("HTTP methods. The default is {default}.")),
        )
    };
    let page = [
        route,
        force.clone(),
        switch("dryRun", "--dry-run", "Show the files without writing them."),
        switch("diff", "--diff", "Show the changes as a diff, and write nothing."),
    ];
    let api = [&page[..], &[methods("GET")]].concat();
    // Without `--fields` this generator prompts, and it writes even under `--dry-run`.
    let fields =
        list_of(FIELD, "Each `name:type`, with `?` after an optional one, such as `title:string`.");
    let resource = [
        name("name", r"^[A-Za-z]\w*$", "The resource's name, such as `post`."),
        Input { is_required: true, ..option("fields", "--fields", fields) },
        methods("all five"),
        switch("timestamps", "--timestamps", "Add fields for the times of creation and change."),
        force,
    ];
    let preset =
        option("preset", "--preset", json!({ "enum": ["default", "basic", "jwt", "all"] }));
    let collection = [
        name("name", r"^\w[\w-]*$", "The collection's name."),
        option("schema", "--schema", json!({ "enum": ["markdown", "md"] })),
    ];
    [
        generator(
            "generate-resource",
            "Generate a resource: its definition, slot, contract and client.",
            &resource,
        ),
        generator("generate-page", "Generate a page at app/<path>/page.tsx.", &page),
        generator("generate-api", "Generate an API route at app/api/<path>/route.ts.", &api),
        generator("generate-feature", "Generate a page and its API route together.", &api),
        generator("scaffold-middleware", "Scaffold middleware.ts.", &[preset]),
        generator(
            "scaffold-ws",
            "Scaffold a WebSocket route at app/api/<name>/route.ts.",
            &[name("name", inside_app, "The route's name.")],
        ),
        generator("scaffold-session", "Scaffold session storage in src/server/session.ts.", &[]),
        generator(
            "scaffold-auth",
            "Scaffold JWT authentication with login, register and logout routes.",
            &[],
        ),
        generator(
            "scaffold-collection",
            "Scaffold a Markdown content collection in content/<name>/.",
            &collection,
        ),
    ]
}

fn generator(id: &str, description: &str, inputs: &[Input]) -> Skill {
    let call = inputs.iter().fold(Command::new("mandu").args(id.split('-')), |call, input| {
        match input.flag {
            // Alone, `--diff` writes the files and shows nothing.
            Some(flag @ "--diff") => call.flag(flag, input.key).flag("--dry-run", input.key),
            Some(flag) => call.flag(flag, input.key),
            None => call.positional(input.key),
        }
    });
    let properties: Value = inputs.iter().map(|input| (input.key, input.schema.clone())).collect();
    let required: Vec<_> =
        inputs.iter().filter(|input| input.is_required).map(|input| input.key).collect();
    let schema = json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
    Skill::command(id, description, &call).input(&schema)
}

#[cfg(test)]
mod tests {
    use skillmap_abi::testing::Fixture;

    use super::*;

    #[test]
    fn only_an_app_that_depends_on_the_core_has_generators() {
        let depends = r#"{"devDependencies": {"@mandujs/core": "*"}}"#;
        let found = Fixture::new()
            .file("app/package.json", depends)
            .file("app/mandu.config.ts", "")
            .file("broken/package.json", "{\n\"@mandujs/core\",}")
            .file("broken/app/page.tsx", "")
            .file("library/package.json", depends)
            .file("next/package.json", r#"{"description": "not on @mandujs/core"}"#)
            .file("next/app/page.tsx", "")
            .scan::<Commands>();
        assert_eq!(found.ids().len(), 9);
        assert!(found.ids().iter().all(|id| id.starts_with("app:")));
        assert_eq!(
            (found.rules(), found.diagnostics[0].line),
            (vec!["invalid-package-json"], Some(2))
        );
        assert_eq!(
            found.skill("app:generate-resource")["input"]["required"],
            json!(["name", "fields"])
        );
    }
}
