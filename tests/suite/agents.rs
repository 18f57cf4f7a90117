//! What agents and people are shown.

use std::process::Stdio;

use serde_json::json;
use skillmap_tests::{Ran, Repo, Server};

fn described(repo: &Repo, name: &str, header: &str) {
    repo.file(&format!("skills/{name}/SKILL.md"), format!("---\n{header}\n---\nBody\n"));
}

#[test]
fn the_catalog_never_passes_its_budget_and_says_what_it_cut() {
    let repo = Repo::default();
    (0..150).for_each(|number| {
        described(
            &repo,
            &format!("s{number}"),
            &format!("description: {}", "<é> & ".repeat(number + 1)),
        )
    });
    for (format, budget) in ["xml", "markdown", "json"]
        .into_iter()
        .flat_map(|format| [0, 40, 400, 3000, 8000, 40_000].map(|budget| (format, budget)))
    {
        let ran = repo.run(&format!("catalog --format {format} --max-chars {budget}")).exits(0);
        assert!(ran.stdout.chars().count() <= budget, "{format} {budget}");
        assert!(
            budget < 400 || ran.stdout.contains("skillmap"),
            "{format} {budget}: {}",
            ran.stdout
        );
        if format == "json" && budget >= 400 {
            assert_eq!(
                ran.each("skills", "name").len() as u64 + ran.json()["omitted"].as_u64().unwrap(),
                150
            );
        }
    }
}

#[test]
fn search_weighs_fields_stems_and_reads_unspaced_scripts() {
    let repo = Repo::default();
    described(&repo, "images", "description: Resize pictures\nwhen_not_to_use: resizing videos");
    described(&repo, "movies", "description: Resize videos and clips for the web or a phone");
    described(&repo, "ship", "description: Publish\ntriggers: [cut a release]");
    described(&repo, "data", "description: 分析销售数据并生成报告");
    for (query, best) in [
        ("resizing a video", "movies"),
        ("releases", "ship"),
        ("pictuers", "images"),
        ("销售报告", "data"),
    ] {
        let ran = repo.run(&format!("search --json {query}")).exits(0);
        assert_eq!(ran.each("skills", "id")[0], best, "{query}");
        assert!(!ran.each("skills", "reason")[0].is_empty());
    }
}

#[test]
fn arguments_replace_the_placeholder_once() {
    let repo = Repo::default();
    repo.file("skills/a/SKILL.md", "---\ndescription: A\n---\nFix $ARGUMENTS now\n");
    assert!(
        !repo
            .run("invoke a --hard $ARGUMENTS")
            .exits(0)
            .says("Fix --hard $ARGUMENTS now")
            .stdout
            .contains("User:")
    );
}

#[test]
fn bare_indexes_need_declared_arguments_and_spare_prices() {
    let repo = Repo::default();
    let body = "awk $1 costs $0.25, $0. $who $whole $ARGUMENTS[5] in ${CLAUDE_PROJECT_DIR}";
    repo.file("skills/plain/SKILL.md", format!("---\ndescription: A\n---\n{body}"));
    repo.file("skills/named/SKILL.md", format!("---\ndescription: A\narguments: who\n---\n{body}"));
    let invoke = |name: &str| Ran::of(repo.command("invoke").args([name, "a b", "$0"]));
    let end = format!("$whole $ARGUMENTS[5] in {}", repo.root.display());
    invoke("plain").says(&format!("awk $1 costs $0.25, $0. $who {end}")).says("User: a b $0");
    invoke("named").says(&format!("awk $0 costs $0.25, a b. a b {end}"));
}

#[test]
fn a_skill_that_is_not_user_invocable_is_no_command() {
    let repo = Repo::default();
    described(&repo, "lore", "description: Background\nuser-invocable: false");
    repo.run("invoke /lore").exits(1).says("user-invocable");
    repo.run("invoke lore").exits(0).says("Body");
    repo.run("catalog").says("lore");
    let mut server = Server::start(&repo, "serve");
    assert_eq!(server.ask("prompts/list", json!({}))["result"]["prompts"], json!([]));
}

#[test]
fn a_huge_request_is_refused_by_its_id_and_the_next_is_served() {
    let repo = Repo::default();
    let mut server = Server::start(repo.skill("skills/a"), "serve");
    let refused = server.ask("tools/call", json!({ "arguments": vec![0; 1 << 20] }));
    assert!(refused["error"]["message"].as_str().unwrap().starts_with("too_large"), "{refused}");
    let uri = format!("skill://a{}", "/x".repeat(400_000));
    assert!(server.ask("resources/read", json!({ "uri": uri }))["error"].is_object());
    assert!(server.tool("read_skill", json!({ "id": "a" })).contains("Body"));
}

#[test]
fn no_command_lets_a_skill_drive_the_terminal() {
    let repo = Repo::default();
    repo.file("skills/a/SKILL.md", "---\nname: \"A\\e[2J\"\ndescription: \"wipe \\e]0;x\\a \\x9b2J\"\n---\n\u{1b}[2J [x](\u{9b}.md)\n");
    repo.file("skills/\u{1b}[2J/SKILL.md", "\u{1b}[2J");
    for command in [
        "list",
        "show a",
        "invoke a",
        "search wipe",
        "check",
        "why skills",
        "stats",
        "catalog",
        "catalog --format markdown",
        "generate",
    ] {
        let ran = Ran::of(repo.command(command).env("CLICOLOR_FORCE", "1"));
        let printed = ran.stdout + &ran.stderr;
        assert!(
            !["\u{1b}[2J", "\u{1b}]", "\u{9b}", "\u{7}"]
                .iter()
                .any(|control| printed.contains(control)),
            "{command}: {printed:?}"
        );
    }
}

#[test]
fn the_table_fits_the_terminal_and_a_closed_pipe_ends_quietly() {
    let repo = Repo::default();
    (0..400).for_each(|number| {
        described(&repo, &format!("s{number}"), &format!("description: {}", "word ".repeat(100)))
    });
    let listed = Ran::of(repo.command("list").env("COLUMNS", "80")).exits(0);
    assert!(
        listed.stdout.lines().all(|line| line.chars().count() <= 80 && !line.contains('\u{1b}'))
    );
    for command in ["list", "list --json", "generate --stdout"] {
        let mut child =
            repo.command(command).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn a_tight_catalog_keeps_whole_descriptions_for_the_nearest_or_for_the_task() {
    let repo = Repo::default();
    for number in 0..20 {
        described(
            &repo,
            &format!("s{number}"),
            &format!("description: {} topic{number}.", "Does a job. ".repeat(20)),
        );
    }
    let catalog = repo.run("catalog --max-chars 1500").says("topic0.").says("s19").stdout;
    assert!(!catalog.contains('…') && !catalog.contains("topic19"), "{catalog}");
    repo.run("catalog --max-chars 1500 --for topic19")
        .says("topic19.")
        .says(" other skills left out");
}

#[test]
fn a_hit_has_its_line_its_copies_and_its_strength() {
    let repo = Repo::default();
    for scope in ["a", "b", "c"] {
        repo.file(
            &format!("{scope}/skills/x/SKILL.md"),
            "---\ndescription: X\n---\nFirst.\nRotate the signing keys.\n",
        );
    }
    repo.file("skills/m/index.ts", "export const skill = { id: 'm', description: 'M', input: { properties: { invoiceNumber: {} } }, run() {} };");
    let hits = &repo.run("search --json rotating keys").json()["skills"];
    assert_eq!(
        (&hits[0]["line"], &hits[0]["copies"]),
        (&json!("Rotate the signing keys."), &json!(["b:x", "c:x"]))
    );
    assert!(hits[1].is_null() && hits[0]["weak"] == false);
    repo.run("search lost car keys").says("weak match");
    repo.run("search zebra").says("Try fewer words");
    assert_eq!(repo.run("search --json invoice").each("skills", "id"), ["m"]);
}

#[test]
fn a_server_takes_a_scope_and_names_prompts_without_spaces() {
    let repo = Repo::default();
    repo.skill("apps/my app/skills/a").skill("other/skills/b");
    let mut server = Server::start(&repo, "serve --scope apps");
    let prompts = server.ask("prompts/list", json!({}))["result"]["prompts"].take();
    assert_eq!((&prompts[0]["name"], prompts[1].is_null()), (&json!("apps/my%20app:a"), true));
    assert!(server.ask("prompts/get", json!({ "name": prompts[0]["name"] }))["result"].is_object());
}

#[test]
fn the_version_with_batches_is_not_negotiated() {
    let hello = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}"#;
    assert!(Repo::default().sh(&format!("echo '{hello}' | skillmap serve")).contains("2024-11-05"));
}

#[test]
fn tables_keep_their_columns_in_a_narrow_terminal() {
    let repo = Repo::default();
    let long = "packages/a-rather-long-package-name/and-a-folder/skills/a-rather-long-skill-name";
    repo.skill("skills/a").skill(long);
    let narrow = |command| Ran::of(repo.command(command).env("COLUMNS", "80")).exits(0).stdout;
    let list = narrow("list");
    let starts: Vec<_> = list.lines().filter_map(|line| line.find("From ")).collect();
    assert_eq!(starts, [list.find("DESCRIPTION").unwrap(); 2], "{list}");
    let stats = narrow("stats");
    assert_eq!(
        stats
            .lines()
            .filter(
                |line| line.split('█').filter(|part| part.contains(char::is_numeric)).count() == 2
            )
            .count(),
        4,
        "{stats}"
    );
    assert!((list + &stats).lines().all(|line| line.chars().count() <= 80));
    assert_eq!(repo.run("stats --json").json()["total"]["skills"], 2);
}

#[test]
fn a_name_outranks_mentions_and_a_corrected_word_is_weak() {
    let repo = Repo::default();
    described(&repo, "postgres", "description: Design tables.");
    described(&repo, "postgres-move", "description: Move postgres to postgres, and read postgres.");
    assert_eq!(repo.run("search postgres --json").each("skills", "id")[0], "postgres");
    repo.run("search bread").says("weak match");
}
