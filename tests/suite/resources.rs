//! No command and no tool hands out a credential, or quotes one.

use serde_json::json;
use skillmap_tests::{Repo, Server};

const SECRET: &str = "sample-value-123";

fn private_key() -> String {
    format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\n", "Ab3+".repeat(16))
}

#[track_caller]
fn assert_resources(repo: &Repo, arguments: &str, expected: &[&str]) {
    assert_eq!(repo.run(&format!("show --json {arguments}")).json()["resources"], json!(expected));
}

#[test]
fn every_caller_withholds_the_same_files_and_why_says_why() {
    let repo = Repo::default();
    repo.skill("skills/a").file("skills/a/guide.md", "").file("~/outside", SECRET);
    repo.file(".gitignore", "*.dump\n").file("skills/a/.ignore", "!*.dump\n").file(".env", SECRET);
    repo.file("skills/a/notes.txt", "A line of a log\n".repeat(9000) + &private_key())
        .file("skills/a/tools/pyvenv.cfg", "");
    repo.link("skills/a/away", repo.place("~/outside")).link("skills/a/settings", "../../.env");
    repo.link("skills/a/up", "../..");
    for file in [".npmrc", ".ssh/config", "db.dump", "__pycache__/a.pyc", "tools/pip"] {
        repo.file(&format!("skills/a/{file}"), SECRET);
    }
    assert_resources(&repo, "a", &[".ignore", "guide.md"]);
    let mut server = Server::start(&repo, "serve");
    for (file, reason) in [
        (".npmrc", "credentials"),
        (".ssh/config", "`.ssh`"),
        ("db.dump", "`*.dump` at .gitignore:1"),
        ("notes.txt", "private key"),
        ("__pycache__/a.pyc", "tool's own"),
        ("tools/pip", "tool's own"),
        ("away", "out of the skill and the project"),
        ("settings", "`.env`"),
    ] {
        repo.run(&format!("why skills/a/{file}")).says("withheld").says(reason);
        assert!(
            server.tool("read_skill_file", json!({ "id": "a", "path": file })).contains(reason)
        );
        let read = server.ask("resources/read", json!({ "uri": format!("skill://a/{file}") }));
        assert!(read["error"].is_object(), "{read}");
    }
    repo.run("why skills/a/guide.md").says("resource");
}

#[test]
fn a_link_may_lead_to_any_servable_file_or_folder_of_the_project() {
    let repo = Repo::default();
    repo.skill("skills/a").file("docs/rules.md", "").file("docs/.netrc", "");
    repo.link("skills/a/references", "../../docs").link("docs/again", "../skills/a/references");
    repo.file("SKILL.md", "---\nname: top\ndescription: T\n---\n[x](linked.md)");
    repo.file("linked.md", "").file("other.md", "").file("scripts/s.sh", "");
    assert_resources(&repo, "a", &["references/rules.md"]);
    assert_resources(&repo, "top", &["linked.md", "scripts/s.sh"]);
}

#[test]
fn the_repository_that_a_skill_really_lives_in_decides() {
    let repo = Repo::default();
    repo.skill("~/code/kit/skills/a").link("~/.claude/skills/a", "../../code/kit/skills/a");
    repo.file("~/code/kit/.gitignore", "*.dump\n").file("~/my-ignore", "*.mine\n");
    repo.sh("git config --global core.excludesFile '~/my-ignore'; cd ~/code/kit; git init -q
             cd skills/a; touch guide.md db.dump sample.dump notes.mine; git add -f sample.dump");
    assert_resources(&repo, "a", &["guide.md", "sample.dump"]);
    assert_resources(&repo, "a --dir ../home/code/kit/skills", &["guide.md", "sample.dump"]);
}

#[test]
fn an_installed_skill_keeps_its_files_and_a_tracked_one_only_those_tracked() {
    let repo = Repo::default();
    repo.skill(".claude/skills/installed").skill(".claude/skills/team");
    repo.file(".gitignore", ".claude/**\n*.dump\n");
    repo.sh("git init -q; cd .claude/skills; touch {installed,team}/{guide.md,db.dump,local.txt}
             git add -f team/SKILL.md team/guide.md");
    assert_resources(&repo, "installed", &["guide.md", "local.txt"]);
    assert_resources(&repo, "team", &["guide.md"]);
}

#[test]
fn check_warns_of_a_withheld_file_that_the_body_names() {
    let repo = Repo::default();
    let body = "Load `config/prod.env`, then read [the guide](guide.md). Keep credentials safe.";
    repo.file("skills/a/SKILL.md", format!("---\nname: a\ndescription: A\n---\n{body}\n"));
    for file in ["config/prod.env", "guide.md", "credentials", "id_rsa"] {
        repo.file(&format!("skills/a/{file}"), SECRET);
    }
    let checked = repo.run("check --format json").says("`config/prod.env` is withheld");
    assert_eq!(checked.each("diagnostics", "rule"), ["withheld-resource"]);
}

#[test]
fn no_link_and_no_import_gets_a_secret_quoted() {
    let repo = Repo::default();
    let as_json = json!({ "name": SECRET, "description": SECRET }).to_string();
    repo.file(".env", SECRET).file("private/notes.txt", SECRET).file("~/outside.json", &as_json);
    repo.link("skills/a/SKILL.md", "../../.env")
        .link("skills/b/SKILL.md", "../../private/notes.txt");
    repo.link("package.json", repo.place("~/outside.json")).file("credentials.json", &as_json);
    repo.file(
        "skills/c/index.ts",
        "import { name } from '../../credentials.json';\n\
         export const skill = { id: 'c', description: name, run() {} };",
    );
    let assert_silent = |command: &str| {
        let ran = repo.run(command);
        assert!(!ran.stdout.contains(SECRET) && !ran.stderr.contains(SECRET), "{ran:?}");
    };
    ["check", "list --json", "why skills/a"].into_iter().for_each(assert_silent);
    assert!(!Server::start(&repo, "serve").tool("mandu.ai.brief", json!({})).contains(SECRET));
    repo.link("skills.toml", repo.place("~/outside.toml"));
    for config in [format!("exclude = '{SECRET}'"), format!("[scanners.{SECRET}]")] {
        repo.file("~/outside.toml", config).run("list").exits(2);
        assert_silent("list");
    }
}
