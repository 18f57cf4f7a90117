//! What users stored with 0.1.0 still opens. `plugins.rs` loads a plugin on its ABI.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use serde_json::{Value, json};
use skillmap_tests::{BUILT, Repo, checkout};

/// `project-0.1.0.tar.gz` has every key that the config then had, and the output of that release.
/// It must never change.
#[test]
fn its_config_and_its_output_open_whole() {
    let repo = Repo::default();
    repo.sh(&format!("tar -xzf '{}'", checkout().join("tests/project-0.1.0.tar.gz").display()));
    let entries = || {
        let mut manifest: Value =
            serde_json::from_str(&repo.read(".mandu/skills/manifest.json")).unwrap();
        for skill in manifest["skills"].as_array_mut().unwrap() {
            skill["digest"].take();
        }
        manifest
    };
    let before = entries();
    assert_eq!(before["skills"].as_array().unwrap().len(), 3);
    assert_eq!(repo.sh("skillmap run greet").trim(), "\"hello\"");
    repo.run("generate --check").exits(1).says("skillmap generate");
    repo.run("generate").exits(0);
    assert_eq!(entries(), before);
    repo.run("generate --check").exits(0);
}

#[test]
fn its_trust_record_lets_a_plugin_load() {
    let repo = Repo::default();
    let library = BUILT.join(format!("{DLL_PREFIX}skillmap_package_scripts{DLL_SUFFIX}"));
    let library = library.canonicalize().unwrap().display().to_string();
    repo.file("package.json", r#"{"scripts": {"test": "true"}}"#);
    repo.file("skills.toml", format!("[scanners.scripts]\nlibrary = '{library}'\n"));
    assert!(!repo.run("list").exits(3).stderr.contains("Start one"));

    let hash = &repo.sh(&format!("sha256sum '{library}'"))[..64];
    let record = json!({ "version": 1, "libraries": { &library: hash } });
    repo.file("~/.config/skillmap/trust.json", record.to_string());
    repo.run("list").exits(0).says("script-test");
}
