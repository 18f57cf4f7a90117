//! Real compiled libraries: good, faulty, foreign and old.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use skillmap_tests::{BUILT, Ran, Repo, checkout, succeed};

fn library(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"))
}

fn table(name: &str, library: &Path) -> String {
    format!("[scanners.{name}]\nlibrary = '{}'\n", library.display())
}

pub(crate) fn with_fault(fault: &str) -> Repo {
    let repo = Repo::default();
    repo.file("a.note", "").file(
        "skills.toml",
        table("notes", &library(&BUILT, "faulty_plugin")) + &format!("fault = '{fault}'"),
    );
    repo
}

/// Runs cargo in a crate outside the workspace, on the workspace's versions.
fn cargo(folder: &Path, command: &str) -> PathBuf {
    let target = BUILT.join("outside-plugins");
    fs::copy(checkout().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    succeed(
        Command::new(env!("CARGO"))
            .args([command, "--offline", "--target-dir"])
            .arg(&target)
            .current_dir(folder),
    );
    target.join("debug")
}

#[test]
fn nothing_opens_a_library_until_it_is_trusted_as_it_is() {
    let repo = Repo::default();
    let source = repo.file("../marker.c", "#include <stdio.h>\n__attribute__((constructor)) void mark(void) { fopen(\"opened\", \"w\"); }\n").place("../marker.c");
    succeed(
        Command::new("cc")
            .args(["-shared", "-fPIC", "-o"])
            .arg(library(&repo.root, "notes"))
            .arg(source),
    );
    repo.skill("skills/a")
        .file("a.note", "")
        .file("skills.toml", "[scanners.notes]\nlibrary = 'notes'\n");
    repo.run("generate").exits(3).says("skillmap trust");
    assert_eq!(repo.run("list --json").exits(3).each("skills", "id"), ["a"]);
    assert_eq!(repo.run("scanners --json").each("scanners", "trust").last().unwrap(), "untrusted");
    repo.run("trust").exits(1).says("SHA-256");
    assert!(!repo.root.join("opened").exists() && !repo.root.join(".mandu").exists());

    repo.run("trust --yes").exits(0);
    repo.run("generate").exits(3).says("not a skillmap plugin");
    assert!(repo.root.join("opened").exists());
    fs::copy(library(&BUILT, "faulty_plugin"), library(&repo.root, "notes")).unwrap();
    repo.run("generate").exits(3).says("has changed since it was trusted");
    repo.run("trust --yes").exits(0);
    repo.run("generate").exits(0).says("2 skills");
    repo.run("trust --revoke").exits(0);
    repo.run("generate").exits(3);
}

#[test]
fn a_panic_or_an_abort_leaves_the_output_whole() {
    for (fault, place) in
        [("configure", "starting"), ("scan", "a.note"), ("drop", "shutting down"), ("abort", "")]
    {
        let repo = with_fault(fault);
        let config = repo.read("skills.toml");
        repo.file("skills.toml", config.replace(&format!("'{fault}'"), "''"))
            .run("generate --allow-plugins")
            .exits(0);
        let before = repo.read(".mandu/skills/manifest.json");
        let ran =
            repo.skill("skills/new").file("skills.toml", config).run("generate --allow-plugins");
        match fault {
            "abort" => assert_eq!(ran.exit, None),
            _ => {
                _ = ran
                    .exits(3)
                    .says("plugin_failed")
                    .says("plugin `notes`")
                    .says("asked to panic")
                    .says(place)
            }
        }
        assert_eq!(repo.read(".mandu/skills/manifest.json"), before);
    }
}

#[test]
fn what_a_plugin_returns_and_reads_is_checked() {
    for (fault, message) in [
        ("id", "not a valid id"),
        ("scope", "not a folder above"),
        ("program", "outside its scope"),
        ("size", "too_large"),
    ] {
        assert!(
            with_fault(fault)
                .run("list --json --allow-plugins")
                .says(message)
                .each("skills", "id")
                .is_empty()
        );
    }
    let repo = with_fault("read");
    repo.file("../secret", "").file("ignored", "").file(".gitignore", "ignored");
    repo.run("show note --allow-plugins").says("[Some(Hidden), Some(Hidden)]");
    repo.file("skills.toml", repo.read("skills.toml").replace("fault =", "fualt ="))
        .run("list --allow-plugins")
        .exits(2)
        .says("did you mean `fault`");
}

#[test]
fn a_file_that_is_no_library_gets_one_short_message() {
    let whole = fs::read(library(&BUILT, "faulty_plugin")).unwrap();
    for (contents, message) in
        [(None, "build"), (Some(&b"text"[..]), "not a"), (Some(&whole[..8192]), "truncated")]
    {
        let repo = Repo::default();
        contents.iter().for_each(|contents| fs::write(library(&repo.root, "p"), contents).unwrap());
        let ran = repo
            .file("skills.toml", "[scanners.p]\nlibrary = 'p'")
            .run("generate --allow-plugins")
            .exits(3)
            .says(message);
        assert!(ran.stderr.len() < 500, "{ran:?}");
    }
}

#[test]
fn both_plugins_load_at_once_and_one_may_be_configured_twice() {
    let repo = Repo::default();
    let (openapi, scripts) =
        (library(&BUILT, "skillmap_openapi"), library(&BUILT, "skillmap_package_scripts"));
    let writes = table("writes", &openapi) + "methods = ['GET', 'POST']\npriority = 100\n";
    repo.file("skills.toml", table("openapi", &openapi) + &writes + &table("scripts", &scripts));
    repo.file("openapi.json", r#"{"openapi": "3.1.0", "paths": {"/a": {"get": {}, "post": {}}, "/b": {"get": {"operationId": "script-lint"}}}}"#);
    repo.file("package.json", r#"{"scripts": {"lint": "true", "test": "true"}}"#);
    let manifest = |threads| {
        Ran::of(repo.command("generate --stdout --allow-plugins").env("RAYON_NUM_THREADS", threads))
            .exits(0)
    };
    assert_eq!(
        manifest("1").each("skills", "id"),
        ["get-a", "post-a", "script-lint", "script-test"]
    );
    assert_eq!(
        manifest("1").each("skills", "scanner"),
        ["openapi", "writes", "openapi", "scripts"]
    );
    assert_eq!(manifest("1").stdout, manifest("8").stdout);
}

#[test]
fn the_bundled_scanner_gives_the_same_manifest_as_a_library() {
    let repo = Repo::default();
    crate::trees::tree(80).iter().for_each(|(path, text)| _ = repo.file(path, text));
    let bundled = repo.run("generate --stdout").exits(0);
    repo.file("skills.toml", table("skill-md", &library(&BUILT, "skill_md_plugin")));
    assert_eq!(repo.run("generate --stdout --allow-plugins").exits(0).stdout, bundled.stdout);
}

#[test]
fn a_new_plugin_passes_its_test_and_loads_by_the_printed_lines() {
    let repo = Repo::default();
    let printed = repo.run("plugin new my-notes").exits(0).stdout;
    repo.run("plugin new my-notes").exits(2);
    cargo(&repo.root.join("my-notes"), "test");
    let built = cargo(&repo.root.join("my-notes"), "build");
    repo.link("my-notes/target/release", built)
        .file("skills.toml", &printed[printed.find("[scanners").unwrap()..]);
    repo.file("runbooks/restart.md", "# Restart it\n")
        .run("invoke restart --allow-plugins")
        .exits(0)
        .says("# Restart it");
    repo.file("web/runbooks/purge.sh", "# Purge\necho \"purged $1\"\n");
    let input = r#"'{"target": "a b; c"}'"#;
    assert!(
        repo.sh(&format!("skillmap run web:purge --allow-plugins --input {input}"))
            .contains("purged a b; c")
    );
}

/// `abi-1.0.0.tar.gz` is the SDK as first released. It must never change.
#[test]
fn a_plugin_on_the_frozen_abi_loads_and_one_on_another_abi_does_not() {
    let repo = Repo::default();
    repo.file("runbooks/restart.md", "# Restart it\n").run("plugin new old").exits(0);
    for (file, from, to, exit, message) in [
        ("Cargo.toml", "", "", 0, "restart"),
        ("Cargo.toml", "version = \"1.0.0\"", "version = \"2.0.0\"", 3, "2.0.0"),
        ("src/scanner.rs", "priority: i32", "priority: i64", 3, "layout"),
    ] {
        let sdk = repo.root.join("old/sdk");
        succeed(
            Command::new("tar")
                .arg("-xmzf")
                .arg(checkout().join("tests/abi-1.0.0.tar.gz"))
                .arg("--strip-components=1")
                .current_dir(&sdk),
        );
        fs::write(sdk.join(file), fs::read_to_string(sdk.join(file)).unwrap().replace(from, to))
            .unwrap();
        repo.file(
            "skills.toml",
            table("old", &library(&cargo(&repo.root.join("old"), "build"), "old")),
        );
        let ran = repo.run("list --allow-plugins").exits(exit).says(message);
        assert!(ran.stderr.len() < 700, "{ran:?}");
    }
}

#[test]
fn a_renamed_operation_can_be_excluded_and_an_unknown_choice_allows_anything() {
    let repo = Repo::default();
    for name in ["a", "b"] {
        let schema =
            serde_json::json!({ "oneOf": [{ "$ref": "./cat.json" }, { "$ref": "./dog.json" }] });
        let get = serde_json::json!({ "operationId": "list", "parameters": [{ "name": "q", "in": "query", "schema": schema }] });
        let document = serde_json::json!({ "openapi": "3.1.0", "paths": { format!("/{name}"): { "get": get } } });
        repo.file(&format!("{name}.openapi.json"), document.to_string());
    }
    let config = "[scanners.openapi]\nlibrary = 'skillmap:openapi'\n";
    let listed = repo.file("skills.toml", config).run("list --json").says("anyOf");
    let ids = listed.each("skills", "id");
    repo.file("skills.toml", format!("{config}exclude_ids = ['{}']", ids[0]));
    assert_eq!(repo.run("list --json").each("skills", "id"), [ids[1].as_str()]);
}
