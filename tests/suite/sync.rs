//! `skillmap sync` reaches every client, and loses nothing.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use skillmap_tests::{Repo, eventually};

const COPY_MODE: &str = "[sync]\nmode = 'copy'\n";

/// Each file's bytes and each link's target, outside `.git`.
fn files_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if let Ok(target) = path.read_link() {
            files.insert(path, target.into_os_string().into_encoded_bytes());
        } else if path.is_file() {
            files.insert(path.clone(), fs::read(path).unwrap());
        } else if !path.ends_with(".git") {
            files.extend(files_under(&path));
        }
    }
    files
}

#[test]
fn a_sync_changes_no_result_and_clean_restores_the_tree() {
    for config in ["", COPY_MODE, "[sync]\ntargets = ['skills', 'a b[1]/x']"] {
        let repo = Repo::awkward_packages();
        repo.file("skills.toml", config).sh("git add -A; git commit -qm all");
        let results = || {
            ["generate --stdout", "list --json", "check --format json"]
                .map(|line| repo.run(line).stdout)
        };
        let state =
            || repo.sh("find . -path ./.git -prune -o -print | sort; cat .git/info/exclude");
        let (before, tree) = (results(), state());
        repo.run("sync --dry-run").exits(0).says("Would sync");
        assert_eq!(state(), tree);

        repo.run("sync").exits(0);
        assert_eq!(results(), before, "{config}");
        assert_eq!(repo.sh("git status --porcelain"), "");
        repo.run("sync").exits(0).says("Up to date");
        repo.run("sync --clean").exits(0);
        assert_eq!(state(), tree);
    }
}

#[test]
fn namesakes_take_as_much_of_their_scope_as_they_need() {
    let repo = Repo::default();
    for scope in ["", "apps/web/", "packages/web/", "apps/api/"] {
        repo.skill(&format!("{scope}skills/deploy"));
    }
    repo.skill("skills/a/test").skill("skills/b/test").run("sync").exits(0);
    let names = "api-deploy apps-web-deploy b-test deploy packages-web-deploy test";
    assert_eq!(repo.sh("echo -n $(ls .claude/skills)"), names);
    assert_eq!(repo.sh("readlink .claude/skills/deploy"), "../../skills/deploy\n");
    repo.run("why .claude/skills/api-deploy").says("loaded as apps/api:deploy");
    repo.run("why .agents/skills/deploy/SKILL.md").says("loaded as deploy");
    repo.run("sync --scope apps/api").exits(0);
    assert_eq!(repo.sh("echo -n $(ls .claude/skills)"), "api-deploy b-test deploy test");
}

#[test]
fn a_copy_keeps_its_links_and_run_bits_and_takes_no_secret() {
    let repo = Repo::default();
    let body = "[a](../../my%20docs/a.md#top) [b](references/b.md) [c][c] `../../package.json`\n\n[c]: inner/SKILL.md\n";
    repo.file(
        "pkg/skills/x/SKILL.md",
        format!("---\nname: p/x\ndescription: Use when: asked\nlicense: MIT\n---\n{body}"),
    )
    .skill("pkg/skills/x/inner")
    .file("pkg/my docs/a.md", "")
    .file("pkg/package.json", "{}")
    .file("pkg/skills/x/references/b.md", "[up](../SKILL.md) [out](../../../package.json)")
    .file("pkg/skills/x/.env", "TOKEN=1")
    .file("pkg/skills/x/run.sh", "echo ran")
    .sh("chmod +x pkg/skills/x/run.sh; skillmap sync");
    let copy = repo.read(".claude/skills/p-x/SKILL.md");
    assert!(
        copy.starts_with("---\nname: p-x\ndescription: \"Use when: asked\"\nlicense: \"MIT\"\n"),
        "{copy}"
    );
    let body = "[a](../../../pkg/my%20docs/a.md#top) [b](references/b.md) [c][c] `../../../pkg/package.json`\n\n[c]: ../../../pkg/skills/x/inner/SKILL.md\n";
    assert!(copy.ends_with(body), "{copy}");
    assert_eq!(
        repo.read(".claude/skills/p-x/references/b.md"),
        "[up](../SKILL.md) [out](../../../../pkg/package.json)"
    );
    assert_eq!(
        repo.sh("cd .claude/skills/p-x; ./run.sh; ls -A"),
        "ran\n.skillmap-copy\nSKILL.md\nreferences\nrun.sh\n"
    );

    // Moved elsewhere, a copy is somebody's new skill.
    repo.sh("cp -r .claude/skills/p-x skills-new; mkdir skills; mv skills-new skills/mine");
    assert!(repo.run("list --json").each("skills", "id").contains(&"mine".into()));
}

#[test]
fn a_stub_runs_before_any_generate_and_holds_no_command_for_the_client() {
    let repo = Repo::default();
    let schema = "{ type: 'object', description: '!`touch x` $ARGUMENTS' }";
    let module = format!(
        "export const skill = {{ id: 'one', description: 'D.', input: {schema}, run: () => 1 }};"
    );
    repo.file("a!`b`/skills/one/index.ts", module).run("sync").exits(0);
    let stub = repo.read(".claude/skills/one/SKILL.md");
    let body = stub.rsplit("\n---\n").next().unwrap();
    assert!(!body.contains("!`") && !body.contains("$ARGUMENTS"), "{body}");
    let line = body.lines().find(|line| line.contains("skillmap run")).unwrap();
    assert_eq!(repo.sh(&line.replace("<JSON>", "{}")), "1\n");
}

#[test]
fn what_is_in_the_way_is_kept_and_the_rest_is_synced() {
    let repo = Repo::default();
    repo.skill("skills/a").skill("skills/b").file(".claude/skills/a/notes.txt", "mine");
    repo.run("sync").exits(1).says(".claude/skills/a: sync did not make this");
    repo.sh("test -f .claude/skills/b/SKILL.md; test -f .agents/skills/a/SKILL.md");
    // A link that somebody has led elsewhere is theirs.
    repo.sh("ln -sfn a .claude/skills/b; skillmap sync --clean; test -L .claude/skills/b");
    assert_eq!(repo.read(".claude/skills/a/notes.txt"), "mine");
}

#[test]
fn a_linked_client_folder_is_filled_once_and_never_outside_the_root() {
    let repo = Repo::default();
    repo.skill("skills/a").link(".claude/skills", "../.agents/skills");
    repo.run("sync").exits(0).says("1 added");
    repo.sh("test -f .claude/skills/a/SKILL.md; skillmap sync --check; rm -r .claude");
    repo.link(".claude", &repo.home).run("sync").exits(1).says("leads this folder out");
    assert_eq!(repo.home.read_dir().unwrap().count(), 0);
}

#[test]
fn committed_entries_are_gated_and_change_no_id_in_a_clone() {
    let repo = Repo::default();
    repo.skill("a/skills/x")
        .skill("b/skills/x")
        .skill("b/skills/y")
        .sh("git init -q; skillmap sync");
    repo.file("skills.toml", "[sync]\ncommit = true\n");
    repo.sh("skillmap sync; git add -A; git commit -qm all; git clone -q . ../clone");
    repo.sh("cd ../clone; test -f .claude/skills/y/SKILL.md; skillmap check --strict");
    assert_eq!(repo.run("list --json --root ../clone").each("skills", "id"), ["a:x", "b:x", "b:y"]);
    repo.sh("echo more >> a/skills/x/SKILL.md");
    repo.run("check").exits(1).says("this entry is out of date");
}

#[test]
fn working_trees_keep_their_own_exclusions() {
    let repo = Repo::default();
    repo.skill("skills/a")
        .sh("git init -q; git add -A; git commit -qm all; git worktree add -q ../other");
    repo.sh("printf mine > .git/info/exclude; skillmap sync; cd ../other; skillmap sync; skillmap sync --clean");
    assert_eq!(repo.sh("touch mine; git status --porcelain"), "");
}

#[test]
fn git_sees_a_hand_written_skill_in_the_place_of_an_entry() {
    let repo = Repo::default();
    repo.skill("skills/a").skill("x/skills/b").skill("y/skills/b");
    repo.sh("git init -q; git add -A; git commit -qm all; git worktree add -q ../other");
    repo.sh("cd ../other; skillmap sync; cd -; skillmap sync; rm .claude/skills/a");
    assert_eq!(repo.skill(".claude/skills/a").sh("git status --porcelain"), "?? .claude/\n");

    repo.sh("rm -r ../other/.claude/skills/x-b");
    repo.skill("../other/.claude/skills/x-b").sh("cd ../other; skillmap sync; cd -; skillmap sync");
    assert_eq!(
        repo.sh("cd ../other; git status --porcelain -uall"),
        "?? .claude/skills/x-b/SKILL.md\n"
    );
}

#[test]
fn a_half_edited_skill_keeps_its_entries() {
    for config in ["", COPY_MODE] {
        let repo = Repo::default();
        repo.file("skills.toml", config).skill("skills/a").run("sync").exits(0);
        repo.file("skills/a/SKILL.md", "---\nname: [a\n").run("sync").says("Up to date");
        repo.sh("test -f .claude/skills/a/SKILL.md");
    }
}

#[test]
fn a_clone_with_no_install_keeps_the_committed_skills_of_dependencies() {
    let repo = Repo::default();
    repo.skill("node_modules/@a/b/skills/c")
        .file("node_modules/@a/b/package.json", "{}")
        .file("package.json", r#"{"dependencies": {"@a/b": "1"}}"#)
        .file("skills.toml", "sync.commit = true\ndependencies.include = ['*', '@a/typo']");
    repo.run("sync").exits(0).says("`@a/typo` under [dependencies] matches no skill");
    repo.sh("rm -r node_modules; skillmap check; skillmap sync; test -f .claude/skills/c/SKILL.md");
}

#[test]
fn a_glob_over_a_scope_takes_its_groups_too() {
    let repo = Repo::default();
    repo.skill("web/skills/data/a").skill("web/skills/old/b").skill("api/skills/c");
    repo.file("skills.toml", "[sync]\ninclude = ['web:*']\nexclude = ['old']").run("sync").exits(0);
    assert_eq!(repo.sh("ls .claude/skills"), "a\n");
}

#[test]
fn a_folder_that_is_no_target_any_more_is_emptied() {
    let repo = Repo::default();
    repo.skill("skills/a").run("sync").exits(0);
    repo.file("skills.toml", "[sync]\ntargets = ['.claude/skills']").run("sync").exits(0);
    assert!(!repo.root.join(".agents").exists());
}

#[test]
fn watch_follows_new_skills_and_the_resources_of_copies() {
    let repo = Repo::default();
    repo.file("skills.toml", COPY_MODE).skill("skills/a").file("skills/a/references/r.md", "old");
    let mut watch =
        repo.command("watch --sync").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let holds = |file: &str, text: &str| {
        let file = repo.root.join(".claude/skills").join(file);
        eventually(text, || fs::read_to_string(&file).is_ok_and(|found| found.contains(text)));
    };
    holds("a/references/r.md", "old");
    repo.file("skills/a/references/r.md", "new");
    holds("a/references/r.md", "new");
    repo.skill("skills/b");
    holds("b/SKILL.md", "Body of skills/b");
    repo.sh("rm -r .claude/skills/b");
    holds("b/SKILL.md", "Body of skills/b");
    watch.kill().unwrap();
    watch.wait().unwrap();
}

#[test]
fn no_edit_kill_or_race_loses_a_byte_that_sync_did_not_write() {
    let (mut kills_during_work, mut kept_edits) = (0, 0);
    for seed in 0..12 {
        let (repo, mut random) = (Repo::default(), fastrand::Rng::with_seed(seed));
        // All that the user has written and not deleted.
        let mut own = BTreeMap::new();
        let write = |own: &mut BTreeMap<_, _>, file: &str, text: String| {
            repo.file(file, &text);
            own.insert(repo.root.join(file), text.into_bytes());
        };
        let skill_text =
            |name: &str, turn| format!("---\nname: {name}\ndescription: D.\n---\nTurn {turn}\n");
        for number in 0..30 {
            let name = format!("s{number}");
            write(&mut own, &format!("p0/skills/{name}/SKILL.md"), skill_text(&name, 0));
        }
        for turn in 1..40 {
            let name = format!("s{}", random.u8(..6));
            let source = format!("p{}/skills/{name}", random.u8(..3));
            let entry = format!("{}/skills/{name}", [".agents", ".claude"][random.usize(..2)]);
            let start = |line: &str| {
                repo.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
            };
            match random.u8(..9) {
                0 | 1 => write(&mut own, &format!("{source}/SKILL.md"), skill_text(&name, turn)),
                2 => {
                    let _ = fs::remove_dir_all(repo.root.join(&source));
                    own.retain(|file, _| !file.starts_with(repo.root.join(&source)));
                }
                3 if !repo.root.join(&entry).is_symlink() => {
                    write(&mut own, &format!("{entry}/notes-{turn}.txt"), turn.to_string());
                    kept_edits +=
                        usize::from(repo.root.join(&entry).join(".skillmap-copy").exists());
                }
                4 => write(&mut own, "skills.toml", ["", COPY_MODE][random.usize(..2)].into()),
                5 => [start("sync"), start("sync"), start("sync --clean")]
                    .into_iter()
                    .for_each(|mut run| _ = run.wait()),
                6 | 7 => {
                    let client_folder = || {
                        repo.root
                            .join(".claude/skills")
                            .metadata()
                            .and_then(|found| found.modified())
                            .ok()
                    };
                    let before = client_folder();
                    let mut run = start(["sync", "sync", "sync --clean"][random.usize(..3)]);
                    while client_folder() == before && run.try_wait().unwrap().is_none() {}
                    std::thread::sleep(Duration::from_micros(random.u64(..3000)));
                    run.kill().unwrap();
                    kills_during_work += usize::from(run.wait().unwrap().code().is_none());
                }
                _ => _ = repo.run("sync"),
            }
            for (file, bytes) in &own {
                assert_eq!(
                    fs::read(file).ok().as_ref(),
                    Some(bytes),
                    "seed {seed}, turn {turn}: {file:?}"
                );
            }
        }
        repo.run("sync --clean");
        // A copy stays whole if the user has put something into it.
        let is_in_edited_copy = |file: &Path| own.keys().any(|own| own.parent() == file.parent());
        let has_edited_copy =
            |file: &Path| own.keys().any(|own| own.starts_with(file.parent().unwrap()));
        for file in files_under(&repo.root).into_keys().filter(|file| !own.contains_key(file)) {
            let is_record = file.ends_with(".skillmap-sync") && has_edited_copy(&file);
            assert!(is_in_edited_copy(&file) || is_record, "seed {seed}: {file:?} is left");
        }
    }
    assert!(
        kills_during_work >= 5 && kept_edits >= 3,
        "{kills_during_work} kills, {kept_edits} edits"
    );
}

#[test]
fn clean_removes_what_a_run_left_before_it_had_a_record() {
    let repo = Repo::default();
    repo.file(".claude/skills/.skillmap-tmp-abc", "").run("sync --clean").exits(0);
    assert!(!repo.root.join(".claude/skills/.skillmap-tmp-abc").exists());
}
