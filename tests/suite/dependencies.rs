//! Skills that installed packages ship. The installers are real, and read only local tarballs.

use serde_json::{Value, json};
use skillmap_tests::{Repo, Server, eventually};

const NPM: &str = "npm install --offline --no-audit --no-fund --no-update-notifier";
const PNPM: &str = "pnpm install --offline --config.update-notifier=false";

/// Packs a package with skills in `folders`, and gives the range that installs it.
fn pack(repo: &Repo, name: &str, version: &str, dependencies: Value, folders: &[&str]) -> String {
    let stem = format!("{}-{version}", name.replace(['@', '/'], ""));
    let manifest = json!({ "name": name, "version": version, "dependencies": dependencies });
    repo.file(&format!("~/{stem}/package/package.json"), manifest.to_string());
    for folder in folders {
        repo.skill(&format!("~/{stem}/package/{folder}"));
        repo.file(&format!("~/{stem}/package/{folder}/references/notes.md"), "Notes");
    }
    repo.sh(&format!("tar -czf ~/{stem}.tgz -C ~/{stem} package"));
    format!("file:{}/{stem}.tgz", repo.home.display())
}

/// The root needs `@acme/ui` 1. `apps/web` needs version 2, its sibling `lib`, and through `router`
/// also `@acme/core`.
fn monorepo(sibling_range: &str) -> Repo {
    let repo = Repo::default();
    let core = pack(&repo, "@acme/core", "3.0.0", json!({}), &["dist/skills/routing"]);
    let router = pack(&repo, "router", "1.0.0", json!({ "@acme/core": core }), &[]);
    let old = pack(&repo, "@acme/ui", "1.0.0", json!({}), &["skills/theming", ".claude/skills/a"]);
    let new = pack(&repo, "@acme/ui", "2.0.0", json!({}), &["skills/theming", "skills/forms"]);
    let other = pack(&repo, "other", "1.0.0", json!({}), &["skills/unasked"]);
    let root = json!({
        "name": "root",
        "workspaces": ["apps/*"],
        "devDependencies": { "@acme/ui": old, "other": other },
    });
    let web = json!({
        "name": "web",
        "dependencies": { "@acme/ui": new, "router": router, "@acme/lib": sibling_range },
    });
    repo.file("package.json", root.to_string())
        .file("pnpm-workspace.yaml", "packages: ['apps/*']\n")
        .file("apps/web/package.json", web.to_string())
        .file("apps/lib/package.json", r#"{"name": "@acme/lib", "version": "1.0.0"}"#)
        .skill("apps/lib/skills/own")
        .file(".gitignore", "node_modules\ndist\n");
    repo
}

fn include(repo: &Repo, pattern: &str) {
    repo.file("skills.toml", format!("[dependencies]\ninclude = [\"{pattern}\"]\n"));
}

fn ids(repo: &Repo, arguments: &str) -> Vec<String> {
    repo.run(arguments).exits(0).each("skills", "id")
}

fn check_installer(install: &str, sibling_range: &str) {
    let repo = monorepo(sibling_range);
    repo.sh(install);
    let listed = repo.run("deps --json").exits(0);
    assert_eq!(listed.each("packages", "name"), ["@acme/core", "@acme/ui", "other"]);
    assert_eq!(listed.each("packages", "version"), ["3.0.0", "1.0.0", "1.0.0"]);
    assert_eq!(ids(&repo, "list --json"), ["apps/lib:own"]);
    let manifest = repo.run("generate --stdout").exits(0).stdout;

    include(&repo, "@acme/*");
    let (routing, theming) = ("node_modules/@acme/core:routing", "node_modules/@acme/ui:theming");
    assert_eq!(ids(&repo, "list --json"), ["apps/lib:own", routing, theming]);
    assert_eq!(repo.run("generate --stdout").exits(0).stdout, manifest);
    repo.run("invoke routing").exits(0).says("references/notes.md");
    repo.run(&format!("invoke {theming}")).exits(0).says("acmeui-1.0.0");
    assert!(repo.sh("cd apps/web; skillmap invoke theming").contains("acmeui-2.0.0"));
    let in_web = ids(&repo, "list --json --scope apps/web");
    assert_eq!(in_web, [routing, "node_modules/@acme/ui:forms", theming]);
    assert_eq!(ids(&repo, "list --json --scope apps/lib"), ["apps/lib:own", theming]);
}

#[test]
fn what_npm_installs_is_found() {
    check_installer(NPM, "*");
}

#[test]
fn what_pnpm_installs_is_found() {
    check_installer(PNPM, "workspace:*");
}

#[test]
fn what_bun_hoists_is_found() {
    check_installer("bun install --linker hoisted", "workspace:*");
}

#[test]
fn what_bun_isolates_is_found() {
    check_installer("bun install --linker isolated", "workspace:*");
}

#[test]
fn a_running_server_notices_an_install() {
    for (install, sibling_range) in [(NPM, "*"), (PNPM, "workspace:*")] {
        let repo = monorepo(sibling_range);
        include(&repo, "@acme/*");
        let mut server = Server::start(&repo, "serve");
        let mut has_routing =
            || server.ask("prompts/list", json!({})).to_string().contains("routing");
        assert!(!has_routing());
        repo.sh(install);
        eventually("the skill arrives", &mut has_routing);
        repo.sh("rm -rf node_modules apps/web/node_modules");
        eventually("the skill leaves", || !has_routing());
    }
}

/// A project with the one dependency `kit`, which has the skill `theming`.
fn with_kit() -> Repo {
    let repo = Repo::default();
    repo.file("package.json", r#"{"dependencies": {"kit": "1"}}"#)
        .file("node_modules/kit/package.json", r#"{"version": "1.2.0"}"#)
        .skill("node_modules/kit/skills/theming");
    repo
}

#[test]
fn a_glob_looks_in_the_usual_places_and_an_exact_name_everywhere() {
    let repo = with_kit();
    let manifest =
        json!({ "agents": { "skills": [{ "path": "./ai/named" }, { "path": "../x" }] } });
    repo.file("node_modules/kit/package.json", manifest.to_string()).skill("node_modules/x");
    for folder in [
        "",
        "/ai/named",
        "/dist/skills/theming",
        "/skills/theming/dark",
        "/skills/theming/assets/sample",
        "/lib/tools/skills/deep",
        "/.claude/skills/release",
        "/node_modules/inner/skills/nested",
    ] {
        repo.skill(&format!("node_modules/kit{folder}"));
    }
    repo.skill("~/private").link("node_modules/kit/skills/linked", repo.home.join("private"));
    let local_ids = || ids(&repo, "list --json").join(" ").replace("node_modules/kit:", "");
    include(&repo, "k*");
    assert_eq!(local_ids(), "kit named theming theming/dark");
    include(&repo, "kit");
    assert_eq!(local_ids(), "deep kit named theming theming/dark");
}

#[test]
fn a_bare_name_means_the_projects_then_a_dependencys_then_the_users() {
    let repo = with_kit();
    include(&repo, "kit");
    repo.skill("~/.agents/skills/theming");
    repo.run("invoke theming").exits(0).says("Body of node_modules/kit");
    repo.skill("apps/far/skills/theming");
    repo.run("invoke theming").exits(0).says("Body of apps/far");
}

#[test]
fn a_link_to_a_dependencys_skill_adds_no_second_skill() {
    let repo = with_kit();
    include(&repo, "kit");
    repo.link(".claude/skills/theming", "../../node_modules/kit/skills/theming");
    assert_eq!(ids(&repo, "list --json"), ["node_modules/kit:theming"]);
}

#[test]
fn nothing_of_a_dependency_is_run_or_fixed() {
    let repo = with_kit();
    include(&repo, "kit");
    let module = "export default { id: 'go', description: 'Go.', execute() {} };";
    let broken = "---\nname: Odd Name\ndescription: Use when: always\n---\nBody\n";
    repo.file("node_modules/kit/skills/go/index.ts", module)
        .file("node_modules/kit/skills/theming/SKILL.md", broken);
    assert_eq!(ids(&repo, "list --json"), ["node_modules/kit:theming"]);
    assert_eq!(repo.run("list").stderr, "");
    repo.run("run node_modules/kit:go").exits(1);
    repo.run("check --fix").exits(0);
    assert_eq!(repo.read("node_modules/kit/skills/theming/SKILL.md"), broken);
}

#[test]
fn resources_pass_the_projects_ignore_rules_and_stay_inside_the_skill() {
    let repo = with_kit();
    include(&repo, "kit");
    let folder = "node_modules/kit/skills/theming";
    repo.file(".gitignore", "node_modules\ndist\n*.log\n")
        .file("plans.md", "Ours")
        .file(&format!("{folder}/dist/sample.log"), "Theirs")
        .file(&format!("{folder}/.env"), "TOKEN=1")
        .link(&format!("{folder}/plans.md"), repo.root.join("plans.md"));
    let text = repo.run("invoke theming").exits(0).says("dist/sample.log").stdout;
    assert!(!text.contains(".env") && !text.contains("plans.md"), "{text}");
}

#[test]
fn what_is_not_included_points_to_the_key() {
    let repo = with_kit();
    repo.run("deps").exits(0).says("1.2.0").says("include = [\"kit\"]");
    repo.run("show theming").exits(1).says("[dependencies]").says("`kit`");
    repo.run("why theming").says("[dependencies]");
    repo.run("why node_modules/kit/skills/theming").says("[dependencies]");
    repo.run("init").exits(0);
    assert!(repo.read("skills.toml").contains("# [dependencies]"));
}

#[test]
fn an_alias_goes_by_the_name_of_its_package() {
    let repo = with_kit();
    repo.file("package.json", r#"{"dependencies": {"kit": "npm:@acme/real@1"}}"#);
    assert_eq!(repo.run("deps --json").each("packages", "name"), ["@acme/real"]);
}

#[test]
fn what_cannot_be_searched_is_named() {
    let repo = with_kit();
    repo.file("node_modules/kit/package.json", "{").file(".pnp.cjs", "");
    repo.run("deps").says("node_modules/kit/package.json").says("nodeLinker: node-modules");
}
