//! Makes a `command` skill of each chosen script in a `package.json`.

use serde_json::{Value, json};
use skillmap_abi::{
    Code, Command, Configure, Descriptor, Diagnostic, Globs, Host, Options, Report, Rule, Scanner,
    Skill, Source, decode, path,
};

/// Scripts that end by themselves and change nothing outside the checkout.
const DEFAULT_SCRIPTS: [&str; 4] = ["build", "test", "lint", "typecheck"];
const LOCKFILES: [(&str, &str); 5] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
];

static INVALID: Rule =
    Rule::error("scripts-invalid-json", Code::PARSE_FAILED).leaves_out().explained(
        "A `package.json` is not valid JSON, so its scripts are left out.",
        "{ \"scripts\": { \"test\": \"vitest\", } }",
        "{ \"scripts\": { \"test\": \"vitest\" } }",
    );

struct PackageScripts {
    scripts: Globs,
    manager: Option<&'static str>,
}

fn known_manager(name: &str) -> Option<&'static str> {
    LOCKFILES.into_iter().map(|(_, manager)| manager).find(|&manager| manager == name)
}

impl Configure for PackageScripts {
    fn describe() -> Descriptor {
        Descriptor::new("package-scripts", 150)
            .globs(&["**/package.json"])
            .options(&["scripts", "manager"])
            .rules(&[&INVALID])
    }

    fn configure(options: &Options) -> Result<Self, String> {
        let scripts: Vec<String> =
            options.get("scripts")?.unwrap_or_else(|| DEFAULT_SCRIPTS.map(Into::into).into());
        let manager = options.get::<String>("manager")?;
        let manager = manager
            .map(|name| known_manager(&name).ok_or("`manager`: choose npm, pnpm, yarn or bun"));
        Ok(Self {
            scripts: Globs::new(scripts).map_err(|error| format!("`scripts`: {error}"))?,
            manager: manager.transpose()?,
        })
    }
}

impl Scanner for PackageScripts {
    fn scan(&self, file: &Source<'_>, host: &Host<'_>, report: &mut Report) {
        let Some(text) = file.text(report) else { return };
        let package: Value = match serde_json::from_str(&text) {
            Ok(package) => package,
            Err(error) => {
                return report.push(
                    Diagnostic::new(&INVALID, format!("invalid JSON: {error}"))
                        .help("fix the syntax"),
                );
            }
        };
        let folder = path::parent(file.path());
        let of_package =
            package["name"].as_str().map(|name| format!(" of {name}")).unwrap_or_default();
        let scripts = package["scripts"].as_object().into_iter().flatten();
        // The package manager would take a name that starts with `-` for a flag.
        for (name, line) in
            scripts.filter(|(name, _)| self.scripts.matches(name) && !name.starts_with('-'))
        {
            let manager = self.manager.or_else(|| manager_of(folder, host)).unwrap_or("npm");
            let description = format!(
                "Run the `{name}` script{of_package}: {}",
                line.as_str().unwrap_or_default()
            );
            let arguments = json!({ "type": "array", "items": { "type": "string" }, "description": "Passed on to the script, such as file names. No flags." });
            let skill = Skill::command(
                path::slug(&format!("script-{name}")),
                description,
                &Command::new(manager).args(["run", name]).positional("args"),
            );
            report.add(skill.scope(folder).input(&json!({ "type": "object", "properties": { "args": arguments }, "additionalProperties": false })));
        }
    }
}

/// The nearest `packageManager` field or lockfile.
fn manager_of(folder: &str, host: &Host<'_>) -> Option<&'static str> {
    path::ancestors(folder).find_map(|folder| {
        let declared = || {
            let bytes = host.read(&path::child(folder, "package.json")).ok()?;
            let package: Value = serde_json::from_str(&decode(&bytes)?).ok()?;
            known_manager(package["packageManager"].as_str()?.split('@').next()?)
        };
        declared().or_else(|| {
            Some(
                LOCKFILES
                    .into_iter()
                    .find(|(lockfile, _)| host.is_file(&path::child(folder, lockfile)))?
                    .1,
            )
        })
    })
}

skillmap_abi::export_scanner!(PackageScripts);

#[cfg(test)]
mod tests {
    use skillmap_abi::testing::Fixture;

    use super::*;

    #[test]
    fn chosen_scripts_run_under_the_nearest_package_manager() {
        let scripts =
            r#"{"scripts": {"test": "vitest", "test:e2e": "playwright test", "deploy": "ship"}}"#;
        let tree = Fixture::new()
            .file("package.json", r#"{"packageManager": "pnpm@9.0.0"}"#)
            .file("web/package.json", scripts)
            .file("old/package.json", scripts)
            .file("old/yarn.lock", "");
        assert_eq!(tree.scan::<PackageScripts>().ids(), ["old:script-test", "web:script-test"]);
        let found = tree.option("scripts", ["test:*"]).scan::<PackageScripts>();
        assert_eq!(found.skill("old:script-test-e2e")["command"]["program"], "yarn");
        assert_eq!(
            found.skill("web:script-test-e2e")["command"],
            json!({ "program": "pnpm", "args": ["run", "test:e2e", { "input": "args" }] })
        );
    }
}
