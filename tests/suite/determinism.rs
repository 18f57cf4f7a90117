//! The same tree gives the same bytes.

use std::collections::BTreeMap;

use skillmap_tests::{Ran, Repo};

use crate::trees;

#[test]
fn the_manifest_depends_on_the_tree_alone() {
    for seed in 0..12 {
        let mut files = trees::tree(seed);
        let plain = Repo::default();
        files.iter().for_each(|(path, text)| _ = plain.file(path, text));
        let expected =
            Ran::of(plain.command("generate --stdout").env("RAYON_NUM_THREADS", "1")).exits(0);

        let other = Repo::named("another name");
        fastrand::Rng::with_seed(seed).shuffle(&mut files);
        files.iter().for_each(|(path, text)| _ = other.file(path, text.replace('\n', "\r\n")));
        other.skill("~/.agents/skills/mine").file("~/.config/git/ignore", "*\n");
        let got = Ran::of(
            other
                .command("generate --stdout")
                .env("RAYON_NUM_THREADS", "8")
                .current_dir(other.place("web/x/..")),
        );
        assert_eq!((got.stdout, got.stderr), (expected.stdout, expected.stderr), "seed {seed}");
    }
}

#[test]
fn the_merge_picks_the_highest_rank_and_names_every_loser() {
    const RANKED: [&str; 8] = [
        "given",
        ".ziva/skills",
        ".agents/skills",
        ".claude/skills",
        ".cursor/skills",
        "skills",
        "~/.ziva/skills",
        "~/.agents/skills",
    ];
    for seed in 0..25 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut placed: Vec<_> = (0..RANKED.len())
            .flat_map(|rank| ["a", "b", "c", "d"].map(|name| (rank, name)))
            .collect();
        random.shuffle(&mut placed);
        placed.truncate(random.usize(1..16));
        let (repo, mut winners) = (Repo::default(), BTreeMap::new());
        repo.file("given/.keep", "").file("skills.toml", "exclude = ['/given']");
        for &(rank, name) in &placed {
            repo.skill(&format!("{}/{name}", RANKED[rank]));
            winners
                .entry(name)
                .and_modify(|best: &mut usize| *best = rank.min(*best))
                .or_insert(rank);
        }
        let listed = repo.run("list --json --dir given").exits(0);
        let expected: Vec<_> =
            winners.iter().map(|(name, &rank)| format!("From {}/{name}", RANKED[rank])).collect();
        assert_eq!(listed.each("skills", "description"), expected, "seed {seed}");
        assert_eq!(
            listed.each("diagnostics", "code"),
            vec!["collision"; placed.len() - winners.len()],
            "seed {seed}"
        );
    }
}

#[test]
fn a_pruned_walk_finds_what_the_whole_walk_does() {
    for seed in 20..28 {
        let repo = Repo::default();
        trees::tree(seed).iter().for_each(|(path, text)| _ = repo.file(path, text));
        let all = repo.run("list --json").json();
        let mut expected = all["skills"].as_array().unwrap().clone();
        expected.retain(|skill| {
            let file = skill.get("from").unwrap_or(&skill["path"]).as_str().unwrap();
            file.starts_with("web/ui/")
                || (["", "web"].contains(&skill["scope"].as_str().unwrap())
                    && !file.contains("guides/"))
        });
        repo.place("web/ui/x");
        assert_eq!(
            repo.run("list --json --scope web/ui").json()["skills"].as_array().unwrap(),
            &expected,
            "seed {seed}"
        );
        for skill in expected.iter().filter(|skill| skill["scope"] != "") {
            assert_eq!(
                repo.run(&format!("show --json {}", skill["id"].as_str().unwrap())).json()["digest"],
                skill["digest"]
            );
        }
    }
}

#[test]
fn a_scope_holds_the_skills_that_it_links_to_under_their_own_ids() {
    let repo = Repo::default();
    repo.skill("shared/skills/a").skill("shared/skills/other").skill("lib/b");
    repo.link("web/skills/a", "../../shared/skills/a")
        .link("web/skills/b", "../../lib/b")
        .link("api/skills/b", "../../lib/b");
    assert_eq!(repo.run("list --json --scope web").each("skills", "id"), ["api:b", "shared:a"]);
    repo.run("show web:b").exits(1);
    assert_eq!(repo.run("list --json --scope lib").each("skills", "id"), ["api:b"]);
}

#[test]
fn a_bare_name_finds_the_skill_that_the_package_links_to() {
    let repo = Repo::default();
    repo.skill(".claude/skills/lint")
        .skill("lib/lint")
        .skill("tools/skills/eslint")
        .skill("own/skills/lint");
    for package in ["api", "web", "own"] {
        repo.link(
            &format!("{package}/.claude/skills/{}", if package == "own" { "x" } else { "lint" }),
            "../../../lib/lint",
        );
    }
    repo.link("ui/skills/lint", "../../tools/skills/eslint");
    for (folder, id) in [
        ("", "lint"),
        ("api", "api:lint"),
        ("web", "api:lint"),
        ("own", "own:lint"),
        ("ui", "tools:eslint"),
    ] {
        let shown = Ran::of(repo.command("show lint --json").current_dir(repo.place(folder)));
        assert_eq!(shown.exits(0).json()["id"], id, "{folder}");
    }
}

#[test]
fn a_link_that_climbs_out_of_another_link_leads_where_the_system_says() {
    let repo = Repo::default();
    repo.skill("skills/a").skill("lib/a").file("lib/inner/notes.txt", "");
    // Read as text, the second link would name `skills/a`.
    repo.link("skills/inner", "../lib/inner").link("skills/b", "inner/../a");
    assert_eq!(repo.run("list --json").each("skills", "id"), ["a", "b"]);
}

#[test]
fn a_timestamp_is_written_only_on_request_and_never_compared() {
    let repo = Repo::default();
    repo.skill("skills/a").run("generate --timestamp 2027-01-31T10:00:00+01:00").exits(0);
    assert!(repo.read(".mandu/skills/manifest.json").contains("\"2027-01-31T09:00:00.000Z\""));
    repo.run("generate --check").exits(0);
    repo.run("generate --timestamp yesterday").exits(2);
}

#[test]
fn a_skill_loads_alike_wherever_its_header_and_its_file_end() {
    let repo = Repo::default();
    let sizes = (4050..4100).chain([10, 9000]);
    for size in sizes.clone() {
        let header =
            format!("---\nname: s{size}\ndescription: Café.\n# {}\n---", "é".repeat(size / 2 - 5));
        let padding = "x".repeat(size % 2);
        let text = header.replace("# ", &format!("# {padding}")) + "\n" + &"Über\n".repeat(2000);
        repo.file(&format!(".agents/skills/s{size}/SKILL.md"), &text);
        repo.file(&format!(".claude/skills/s{size}/SKILL.md"), text + &padding);
    }
    repo.run("generate").exits(0);
    // A lint reads each file whole, and fails if the manifest then differs.
    let rules = |command| repo.run(command).exits(0).each("diagnostics", "rule");
    let count = |rules: Vec<String>| rules.iter().filter(|rule| *rule == "shadowed").count();
    assert_eq!(count(rules("list --json")), 25);
    assert_eq!(count(rules("check --format json")), 25);
    assert_eq!(repo.run("list --json").each("skills", "id").len(), sizes.count());
}
