//! `watch` ends up where a fresh `generate` would.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use fastrand::Rng;
use serde_json::json;
use skillmap_tests::{Repo, Server, eventually};

use crate::trees;

const MANIFEST: &str = ".mandu/skills/manifest.json";

struct Watching(Child);

impl Watching {
    fn start(repo: &Repo) -> Self {
        let log = fs::File::create(repo.home.join("log")).unwrap();
        let watching =
            Self(repo.command("watch").stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        eventually("the watch starts", || log_of(repo).contains("Watching"));
        watching
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn log_of(repo: &Repo) -> String {
    fs::read_to_string(repo.home.join("log")).unwrap()
}

/// Links that come and go, each with the places that it may lead to.
const LINKS: [(&str, [&str; 3]); 4] = [
    ("skills/linked", ["../guides/a", "../web/guides/b", "../hop/a"]),
    ("hop", ["guides", "web/guides", "api/guides"]),
    ("api/skills/one/SKILL.md", ["../../../guides/c/SKILL.md", "../../../hop/b/SKILL.md", "none"]),
    ("web/ui/lib", ["../lib", "../../lib", "../../api/lib"]),
];

/// Makes one random change. A path may not be there, and then the change does nothing.
fn change(repo: &Repo, random: &mut Rng, round: usize) {
    let (file, text) = trees::file(random);
    let depth = random.usize(1..=file.split('/').count());
    let above = file.split('/').take(depth).collect::<Vec<_>>().join("/");
    let (link, targets) = random.choice(LINKS).unwrap();
    let target = random.choice(targets).unwrap();
    let script = match random.u8(..16) {
        0 => format!("rm -r {above}"),
        1 => format!("mv {above} $(dirname {above})/moved{round}"),
        2 => "mv -T web api || mv -T api web".into(),
        3 => format!("echo \"{}\" > skills.toml", random.choice(["", "exclude = ['c']"]).unwrap()),
        4..=6 => format!("mkdir -p $(dirname {link}); ln -s {target} ../new; mv -T ../new {link}"),
        7 => format!("cp -a {above} ../copy; rm -r {above}; mv ../copy {above}"),
        8 => "cp -a . ../copy; mv ../project ../old; mv ../copy ../project; rm -r ../old".into(),
        9 => format!("git add -f {above}"),
        10 => format!("git rm -rqf --cached {above}"),
        11 => format!(
            "echo {} > .git/info/exclude",
            random.choice(["a", "ui", "skills", ""]).unwrap()
        ),
        12 => format!("rm -r {}", random.choice([".mandu", MANIFEST]).unwrap()),
        13 => format!("cp ~/first.json {MANIFEST}"),
        _ => {
            repo.file("../saved", text);
            let save = random.choice(["mv", "cp"]).unwrap();
            format!("mkdir -p $(dirname {file}); {save} ../saved {file}")
        }
    };
    repo.sh(&format!("({script}) || true"));
}

#[test]
fn after_any_edits_the_output_equals_a_fresh_generate() {
    let mut compared = 0;
    for seed in 60..66 {
        let (repo, mut random) = (Repo::default(), Rng::with_seed(seed));
        trees::tree(seed).iter().for_each(|(path, text)| _ = repo.file(path, text));
        repo.sh(&format!("git init -q; skillmap generate; cp {MANIFEST} ~/first.json"));
        let _watching = Watching::start(&repo);
        for round in 0..30 {
            for _ in 0..random.usize(1..4) {
                change(&repo, &mut random, round);
            }
            // Moved files can give two skills one id, which stops both commands until one goes.
            let clashes = repo.run("list --json --project-only").json()["diagnostics"].take();
            for clash in
                clashes.as_array().unwrap().iter().filter(|one| one["code"] == "SKILL_E001")
            {
                let _ = fs::remove_file(repo.root.join(clash["loserPath"].as_str().unwrap()));
            }
            let is_current = || repo.run("generate --check").exit == Some(0);
            eventually(&format!("seed {seed}, round {round}"), is_current);
            compared += repo.run("generate --stdout").each("skills", "id").len();
        }
    }
    assert!(compared > 1000, "the trees have worn down to {compared} skills in all");
}

#[test]
fn a_log_inside_the_root_does_not_feed_the_watch() {
    let repo = Repo::default();
    repo.link("skills/gone", "nowhere").file("skills.toml", "[scanners.p]\nlibrary = 'unbuilt'");
    let log = fs::File::create(repo.place("watch.log")).unwrap();
    let mut command = repo.command("watch");
    let _watching = Watching(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
    eventually("the watch starts", || repo.read("watch.log").contains("Watching"));
    repo.sh("mkdir ../bad; touch ../bad/SKILL.md; mv ../bad skills");
    eventually("the change is seen", || repo.read("watch.log").contains("skills/bad"));
    repo.sh("sleep 0.3; echo > ../config; mv ../config skills.toml");
    eventually("the output is written", || repo.read("watch.log").contains("Wrote"));
    assert_eq!(repo.read("watch.log").matches("nothing was written").count(), 2);
}

#[test]
fn serve_follows_a_user_folder_whose_link_gets_a_new_target() {
    let repo = Repo::default();
    repo.skill("~/one/skills/first").skill("~/two/skills/second").link("~/.claude", "one");
    let mut server = Server::start(&repo, "serve");
    let mut serves = |id: &str| server.tool("read_skill", json!({ "id": id })).contains("Body");
    assert!(serves("first"));
    repo.sh("cd ~; ln -s two new; mv -T new .claude");
    eventually("the new target is served", || serves("second"));
}

#[test]
fn one_save_is_one_run_and_an_error_does_not_end_the_watch() {
    let repo = Repo::default();
    let mut watching = Watching::start(repo.skill("skills/a"));
    let mut lines = BufReader::new(watching.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().ends_with("1 skill"));
    // Prepared outside the root, so that it arrives whole.
    fs::rename(repo.skill("../b").root.join("../b"), repo.place("skills/b")).unwrap();
    assert!(lines.next().unwrap().ends_with("2 skills"));
    repo.file("skills.toml", "exclud = []");
    eventually("the fault is shown", || log_of(&repo).contains("did you mean `exclude`"));
    fs::rename(
        repo.file("../good", "exclude = ['a', 'b']").root.join("../good"),
        repo.place("skills.toml"),
    )
    .unwrap();
    assert!(lines.next().unwrap().ends_with("0 skills"));
}
