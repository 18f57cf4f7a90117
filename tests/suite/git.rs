//! The project view is what git would commit, with real git as the judge.

use std::collections::BTreeSet;

use fastrand::Rng;
use skillmap_tests::Repo;

const FOLDERS: [&str; 6] = ["a", "b", "build", "dist", "skills", ".claude"];
const PATTERNS: [&str; 14] = [
    "build/",
    "dist",
    "/a",
    "b/*",
    "!build",
    "!b/a",
    "**/a/b",
    "*.md",
    "!SKILL.md",
    ".claude/",
    "*",
    "!*/",
    "a/**/dist/",
    "skills/b*",
];

fn folder(random: &mut Rng) -> String {
    let mut names: Vec<_> =
        (0..random.usize(1..4)).map(|_| random.choice(FOLDERS).unwrap()).collect();
    // A dot-folder inside a client's folder is one of the documented skips.
    for name in names.iter_mut().skip(1).filter(|name| name.starts_with('.')) {
        *name = "c";
    }
    names.join("/")
}

fn patterns(random: &mut Rng) -> String {
    (0..random.usize(..3)).map(|_| format!("{}\n", random.choice(PATTERNS).unwrap())).collect()
}

/// Fills the repository at `top` with skills and ignore files, and adds some skills by force.
fn fill(repo: &Repo, top: &str, random: &mut Rng) {
    let format = random.choice(["sha1", "sha1", "sha256"]).unwrap();
    repo.sh(&format!("rm -rf {top}/.git; git init -q --object-format={format} {top}"));
    repo.file(&format!("{top}/.git/info/exclude"), patterns(random));
    repo.file(&format!("{top}/.gitignore"), patterns(random));
    let mut forced = String::new();
    for number in 0..30 {
        let skill = format!("{}/s{number}", folder(random));
        repo.skill(&format!("{top}/{skill}"));
        if random.u8(..5) == 0 {
            forced += &format!(" {skill}");
        }
        if random.u8(..5) == 0 {
            repo.file(&format!("{top}/{}/.gitignore", folder(random)), patterns(random));
        }
    }
    let intent = random.choice(["", "", "--intent-to-add"]).unwrap();
    let layout = ["--index-version 2", "--index-version 3", "--index-version 4", "--split-index"];
    let layout = random.choice(layout).unwrap();
    repo.sh(&format!(
        "cd {top}; git add -f {intent} .gitignore {forced}; git update-index {layout}"
    ));
}

fn listed_by_git(repo: &Repo, folder: &str) -> BTreeSet<String> {
    let listed = repo.sh(&format!("git -C {folder} ls-files -co --exclude-standard"));
    listed.lines().filter(|file| file.ends_with("SKILL.md")).map(str::to_owned).collect()
}

#[test]
fn the_project_view_holds_the_files_that_git_lists() {
    let mut forced_past_a_rule = 0;
    for seed in 0..60 {
        let (repo, mut random) = (Repo::default(), Rng::with_seed(seed));
        fill(&repo, ".", &mut random);
        forced_past_a_rule += repo.sh("git ls-files -ci --exclude-standard").lines().count();
        let mut expected = listed_by_git(&repo, ".");
        if seed % 3 == 0 {
            fill(&repo, "sub", &mut random);
            repo.sh(
                "git -C sub commit -qm first --allow-empty; git add -f sub 2>&1; touch .gitmodules",
            );
            expected.extend(listed_by_git(&repo, "sub").iter().map(|file| format!("sub/{file}")));
        }
        let found = |root: &str| -> BTreeSet<_> {
            let generated = repo.run(&format!("generate --stdout --root {root}")).exits(0);
            generated.each("skills", "path").into_iter().collect()
        };
        assert_eq!(found("."), expected, "seed {seed}");
        // A root that git ignores altogether is a plain tree, so only others can be compared.
        if repo.root.join("b").is_dir() && !listed_by_git(&repo, "b").is_empty() {
            assert_eq!(found("b"), listed_by_git(&repo, "b"), "seed {seed}, below the top");
        }
    }
    assert!(forced_past_a_rule > 60, "{forced_past_a_rule}");
}

fn monorepo() -> Repo {
    let repo = Repo::default();
    let next = "---\nname: a\ndescription: A\nnext_skills: b\n---\n[Docs](../../web/README.md)\n";
    repo.file("skills/a/SKILL.md", next).file("web/README.md", "").skill("web/skills/b");
    repo.file("web/spec/seeds/001_a.seed.ts", "export default {};").skill("web/lib/c");
    repo.link("skills/c", "../web/lib/c").file("web/words.ts", "export const text = 'Quote';");
    repo.file(
        "skills/quote/index.ts",
        "import { text } from '../../web/words';\n\
         export const skill = { id: 'quote', description: text, run() {} };",
    );
    repo
}

const STAYS_WHOLE: &str = "skillmap generate; git diff --exit-code; skillmap check --strict
    skillmap generate --stdout | cmp - .mandu/skills/manifest.json";

#[test]
fn a_sparse_checkout_keeps_entries_and_modules_and_still_takes_new_skills() {
    for mode in ["--sparse-index", "--no-sparse-index", "--no-cone"] {
        let repo = monorepo();
        repo.sh("git init -q; skillmap generate; git add -A; git commit -qm all");
        let folders = if mode == "--no-cone" { "/skills /.mandu" } else { "skills .mandu" };
        repo.sh(&format!("git sparse-checkout set {mode} {folders}; test ! -e web; {STAYS_WHOLE}"));
        repo.run("why web/skills/b").says("sparse checkout");
        repo.skill("skills/new").run("generate").exits(0).says("4 kept");
        repo.sh("git add -A; git commit -qm new; git sparse-checkout disable");
        repo.run("generate --check").exits(0);
        repo.sh("git sparse-checkout set --cone skills");
        repo.run("generate").exits(3).says("git sparse-checkout add .mandu/skills");
    }
}

#[test]
fn a_skill_keeps_the_id_that_an_absent_link_gives_it() {
    let repo = Repo::default();
    repo.skill("lib/review").link("api/skills/look", "../../lib/review");
    repo.sh("git init -q; skillmap generate; git add -A; git commit -qm all");
    repo.sh(&format!("git sparse-checkout set lib .mandu; {STAYS_WHOLE}"));
}

#[test]
fn what_other_clones_would_lack_changes_no_manifest() {
    let repo = Repo::default();
    repo.skill("skills/a")
        .skill("skills/cloned")
        .file(".ignore", "a")
        .file(".gitignore", ".ignore");
    repo.sh("git init -q; git init -q skills/cloned");
    assert_eq!(repo.run("generate --stdout").says("no submodule").each("skills", "id"), ["a"]);
    assert_eq!(repo.run("list --json").each("skills", "id"), ["a", "cloned"]);
}

#[test]
fn ignoring_case_withholds_and_warns_and_changes_no_manifest() {
    let repo = Repo::default();
    repo.skill("skills/Build").skill("skills/a").file("skills/a/DB.DUMP", "");
    repo.file(".gitignore", "build\n*.dump").sh("git init -q; git config core.ignoreCase true");
    assert_eq!(repo.run("generate --stdout").each("skills", "id"), ["a", "build"]);
    repo.run("check").says("uncommitted-skill");
    repo.run("why skills/a/DB.DUMP").says("withheld");
}

#[test]
fn a_clone_without_its_submodule_keeps_that_submodules_skills() {
    let repo = monorepo();
    repo.sh("mv web ../web; cd ../web; git init -q; git add -A; git commit -qm all; cd -
             git init -q; git -c protocol.file.allow=always submodule add -q $PWD/../web web
             skillmap generate; git add -A; git commit -qm all; git clone -q . ../clone");
    repo.sh(&format!("cd ../clone; test ! -e web/skills; {STAYS_WHOLE}"));
    repo.sh(
        "cd ../clone; git rm -q web skills/c; skillmap generate; ! grep web: .mandu/skills/*.*",
    );
}

#[test]
fn the_global_ignore_file_changes_no_manifest_and_check_warns() {
    let repo = Repo::default();
    repo.skill(".claude/skills/a")
        .skill(".claude/skills/b")
        .file("~/.config/git/ignore", ".claude/");
    repo.sh("git init -q; git add -f .claude/skills/b");
    assert_eq!(repo.run("generate --stdout").each("skills", "id"), ["a", "b"]);
    let checked = repo.run("check --format json").says("uncommitted-skill");
    assert_eq!(checked.each("diagnostics", "path"), [".claude/skills/a/SKILL.md"]);
}

#[test]
fn an_included_config_counts_and_git_itself_is_never_started() {
    let repo = Repo::default();
    repo.skill("skills/a")
        .file("~/work-ignore", "a/")
        .file("~/work", "[core]\nexcludesFile = ~/work-ignore");
    repo.file("~/.gitconfig", "[includeIf \"gitdir:project/\"]\npath = work\n");
    repo.file("bin/git", "#!/bin/sh\ntouch started\n");
    let checked = repo
        .sh("git init -q; chmod +x bin/git; PATH=$PWD/bin:$PATH skillmap check; test ! -e started");
    assert!(checked.contains("uncommitted-skill"), "{checked}");
}

#[test]
fn agents_still_see_a_personal_skill_that_the_manifest_lacks() {
    let repo = Repo::default();
    repo.skill(".claude/skills/mine")
        .skill(".agents/skills/team")
        .skill(".agents/skills/installed");
    repo.file(".gitignore", ".agents/\n");
    repo.sh("git init -q; echo mine > .git/info/exclude; git add -f .agents/skills/team");
    assert_eq!(repo.run("generate --stdout").each("skills", "id"), ["team"]);
    assert_eq!(repo.run("list --json").each("skills", "id"), ["installed", "mine", "team"]);
}

#[test]
fn a_dotfiles_repository_is_not_the_root_of_a_project_that_it_ignores() {
    let repo = Repo::default();
    repo.skill("~/code/app/skills/a").file("~/.gitignore", "*\n");
    repo.sh("cd ~; git init -q; git add -f .gitignore; cd code/app; skillmap generate
             grep -q '\"id\": \"a\"' .mandu/skills/manifest.json; test ! -e ~/.mandu");
}

#[test]
fn a_damaged_index_or_a_huge_ignore_file_stops_generate_with_its_name() {
    let repo = Repo::default();
    repo.skill("dist/a").file(".gitignore", "dist/").file(".git/index", "not an index");
    repo.run("generate").exits(3).says(".git/index");
    repo.file(".gitignore", "#".repeat(17 << 20));
    repo.run("generate").exits(3).says("too_large").says(".gitignore").says("smaller");
}

#[test]
fn folders_that_hold_no_skills_are_explained() {
    let repo = Repo::default();
    repo.skill("skills/.curated/kept").skill("guides/maker").skill("skills/templates");
    repo.file("env/pyvenv.cfg", "").file("out/CACHEDIR.TAG", "");
    for (folder, reason) in [
        ("env/skills/a", "virtual environment"),
        ("out/skills/a", "CACHEDIR.TAG"),
        (".claude/skills/.trash/a", "dot-folder"),
        ("../home/.claude/skills/.trash/a", "dot-folder"),
        ("guides/maker/references/a", "material"),
        ("skills/templates/templates/a", "material"),
    ] {
        repo.skill(folder).run(&format!("why {folder}/SKILL.md")).says(reason);
    }
    let listed = repo.run("list --json");
    assert_eq!(listed.each("skills", "id"), ["curated/kept", "guides/maker", "templates"]);
}

#[test]
fn a_submodule_in_a_folder_called_worktrees_is_scanned() {
    let repo = Repo::default();
    repo.skill("../other/skills/a")
        .sh("(cd ../other; git init -q; git add -A; git commit -qm A); git init -q
         git -c protocol.file.allow=always submodule add -q ../other worktrees/one");
    assert_eq!(repo.run("generate --stdout").each("skills", "id"), ["worktrees/one:a"]);
}
