//! `why` has an answer for every path, and the same one as `list`.

use skillmap_tests::Repo;

use crate::trees;

#[test]
fn why_agrees_with_list_on_every_skill_md() {
    for seed in 40..46 {
        let (repo, files) = (Repo::default(), trees::tree(seed));
        files.iter().for_each(|(path, text)| _ = repo.file(path, text));
        let listed = repo.run("list --json").each("skills", "path");
        for (path, _) in files.iter().filter(|(path, _)| path.ends_with("SKILL.md")) {
            let verdicts =
                repo.run(&format!("why --json {path}")).exits(0).each("answers", "verdict");
            let lost = ["shadowed", "ignored", "broken"].map(|verdict| [verdict]);
            assert!(
                if listed.contains(path) {
                    verdicts == ["loaded"]
                } else {
                    lost.iter().any(|one| verdicts == one)
                },
                "{seed} {path} {verdicts:?}"
            );
        }
    }
}

#[test]
fn an_ignored_skill_is_named_in_a_category_too_but_not_a_build_of_one() {
    let repo = Repo::default();
    repo.file(".gitignore", "build/").skill("skills/build/docker").skill("skills/ops/build");
    repo.skill("skills/a").skill("skills/a/scripts/build");
    repo.file("packages/skills/package.json", "{}").skill("packages/skills/build/a");
    let listed = repo.run("list --json");
    assert_eq!(listed.each("diagnostics", "path"), ["skills/build", "skills/ops/build"]);
}

#[test]
fn each_way_to_miss_has_its_own_answer() {
    let repo = Repo::default();
    repo.file("skills.toml", "exclude = ['old/']\n[scanners.skill-md]\nexclude_ids = ['off']\n[lint]\nno-frontmatter = 'off'");
    repo.skill("old/skills/a")
        .skill("skills/off")
        .skill("node_modules/p/skills/a")
        .skill("../elsewhere/a");
    repo.file("notes.md", "")
        .file("skills/x/index.ts", "export const skill = make();")
        .file("skills/bad/SKILL.md", "");
    for (subject, answer) in [
        ("old/skills/a", "excluded by `old/` in skills.toml"),
        ("off", "exclude_ids"),
        ("node_modules/p/skills/a/SKILL.md", "never scanned"),
        ("../elsewhere/a", "outside the root"),
        ("notes.md", "no scanner's globs match"),
        ("skills/x", "`make`"),
        ("bad", "the file is empty"),
        ("skills/none", "missing"),
    ] {
        repo.run(&format!("why {subject}")).exits(0).says(answer);
    }
    repo.run("why apps/web:nothing").exits(1).says("no skill is called");
}
