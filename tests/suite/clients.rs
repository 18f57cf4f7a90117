//! `skillmap clients` says what the real clients do.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use skillmap_tests::Repo;
use skillmap_tests::clients::on_awkward_trees;

#[test]
fn the_table_gives_what_the_real_clients_listed() {
    let recorded: Value = serde_json::from_str(include_str!("../clients/recorded.json")).unwrap();
    assert_eq!(json!(on_awkward_trees(Repo::predicted_listings)), recorded);
}

#[test]
fn after_a_sync_each_client_sees_every_skill_once() {
    let repo = Repo::awkward_packages();
    let ids = repo.run("list --json").each("skills", "id");
    repo.run("sync").exits(0);
    for client in repo.run("clients --json").json()["clients"].as_array().unwrap() {
        if client["id"] != "logician" {
            let seen = client["sees"].as_array().unwrap();
            let distinct: BTreeSet<_> =
                seen.iter().map(|one| one["id"].as_str().unwrap()).collect();
            assert_eq!((seen.len(), distinct.len()), (ids.len(), ids.len()), "{client}");
        }
    }
    repo.run("clients logician").says("add `.logician/skills` to `targets`");
}

#[test]
fn a_miss_has_its_reason() {
    let repo = Repo::awkward_client_folders();
    repo.skill("~/.claude/skills/both");
    repo.run("clients codex").says("Seen twice by codex").says("its SKILL.md is itself a link");
    repo.run("clients copilot").says("it loses the name `twin` to .agents/skills/twin-a");
    repo.run("why plain").says("seen by logician").says("missed by claude, codex");
    repo.run("clients cluade").exits(2).says("did you mean `claude`?");
    let seen = repo.run("clients claude").stdout;
    assert!(seen.contains("home/.claude/skills/both"), "{seen}");
}

#[test]
fn too_many_descriptions_are_over_budget() {
    let repo = Repo::default();
    for number in 0..40 {
        let text = format!("---\nname: s{number}\ndescription: {}\n---\nB\n", "x".repeat(400));
        repo.file(&format!("skills/s{number}/SKILL.md"), text);
    }
    repo.run("sync").says("Claude Code has room for about 19 of 40 descriptions");
    repo.run("clients claude").says("about 19 fit");
}
