use skillmap_abi::testing::{Fixture, Found};
use skillmap_abi::{Want, json};

use super::SkillMd;

fn scan_as(want: Want, text: &str) -> Found {
    Fixture::new().want(want).file("skills/a/SKILL.md", text).scan::<SkillMd>()
}

fn scan(header: &str) -> Found {
    scan_as(Want::Index, &format!("---\n{header}\n---\nBody\n"))
}

#[test]
fn a_value_that_strict_yaml_rejects_or_cuts_is_read_whole_and_the_fix_keeps_it() {
    for (typed, meant) in [
        ("Use when: x", "Use when: x"),
        ("Ends in a colon:", "Ends in a colon:"),
        ("[a] [b]", "[a] [b]"),
        ("[TODO]", "[TODO]"),
        ("Close #12 now # a remark", "Close #12 now"),
        ("#1 tool", "#1 tool"),
        ("`ls` it", "`ls` it"),
        ("@team only", "@team only"),
        ("*Bold* claim", "*Bold* claim"),
        ("!important thing", "!important thing"),
        ("&more text", "&more text"),
        ("> one line", "> one line"),
        ("'It's é'", "It's é"),
        ("\"Say \"hi\" now\"", "Say \"hi\" now"),
        ("\"a\" or \"b\"", "\"a\" or \"b\""),
        ("\"In C:\\dir\"", "In C:\\dir"),
        ("First\n  Then: second\n\n  third", "First Then: second\nthird"),
        ("\n  First\n  then: second", "First then: second"),
        ("\n  Use when: x", "Use when: x"),
    ] {
        let found = scan(&format!("description: {typed}\nname: a"));
        assert_eq!(found.skill("a")["description"], meant, "{typed}");
        assert_eq!(found.rules(), ["unquoted-value"], "{typed}");
        let fixed = scan_as(Want::Index, found.diagnostics[0].fixed.as_ref().unwrap());
        assert_eq!((&fixed.skills, fixed.rules()), (&found.skills, vec![]), "{typed}");
    }
}

#[test]
fn a_repair_grants_nothing_and_keeps_a_list_a_list() {
    let found = scan(
        "description: 'It''s Bob's'\nallowed-tools: Read Bash(gh view #1) #never Write\n\
         disable-model-invocation: no #why\npaths: [*.ts, \"a, b\", @c]",
    );
    let metadata = json!({ "allowedTools": ["Read", "Bash(gh view #1)"], "extra": { "paths": ["*.ts", "a, b", "@c"] } });
    assert_eq!(
        (&found.skill("a")["description"], &found.skill("a")["metadata"]),
        (&json!("It's Bob's"), &metadata)
    );
    assert_eq!(
        scan("description: Wipe\n  disable-model-invocation: true").rules(),
        ["invalid-yaml"]
    );
}

#[test]
fn valid_yaml_is_left_alone() {
    for (header, description) in [
        ("description: |\n  a: b #c\n  - d: e: f", "a: b #c\n- d: e: f"),
        ("description: 'a: b #c' #d", "a: b #c"),
        ("description: 'One\nkey: two #3\n  end'", "One key: two #3 end"),
        ("description: C# and a!b & c", "C# and a!b & c"),
        ("x: &text Shared\ndescription: *text", "Shared"),
        ("description: A\nmetadata: #remark\n  k: v\ndisable-model-invocation: true #why", "A"),
    ] {
        let found = scan(header);
        assert_eq!(found.skill("a")["description"], description);
        assert_eq!(found.rules(), [""; 0], "{header}");
    }
}

#[test]
fn what_cannot_be_repaired_is_named() {
    for (text, rule, line) in [
        ("", "no-frontmatter", 1),
        ("# Title\n\n---\n\nProse\n\n---\n", "no-frontmatter", 1),
        ("---\nname: a\ndescription: [open\n---\n", "invalid-yaml", 3),
        ("---\ndescription: A\n\nProse here.\n", "invalid-yaml", 1),
        ("---\n- a\n---\n", "invalid-yaml", 2),
        ("---\n---\n", "no-description", 1),
        ("---\nname: a\ndescripton: A\n---\n", "no-description", 3),
        ("---\nname: a\ndescription: ' '\n---\n", "no-description", 3),
    ] {
        let found = scan_as(Want::Index, text);
        assert_eq!((found.ids().len(), found.rules()), (0, vec![rule]), "{text}");
        assert_eq!(found.diagnostics[0].line, Some(line), "{text}");
    }
}

#[test]
fn limits_end_bombs() {
    let doubling = (1..40).map(|n| format!("k{n}: &k{n} [*k{m}, *k{m}]\n", m = n - 1));
    let bomb = format!("k0: &k0 x\n{}", doubling.collect::<String>());
    let deep = format!("k: {}{}", "[".repeat(200), "]".repeat(200));
    for header in [bomb, deep, format!("k: {}", "x".repeat(70_000))] {
        assert_eq!(scan(&format!("description: A\n{header}")).rules(), ["limit"]);
    }
}

#[test]
fn lists_and_other_keys_keep_what_was_typed() {
    let found = scan(
        "description: A\nallowed-tools: [Read, Bash(git add *, git log)]\npreferredTools: Read Grep\n\
         triggers:\n  - if: broken\n  - 007\nversion: 1.10\nstars: 5",
    );
    let expected = json!({
        "allowedTools": ["Read", "Bash(git add *, git log)", "Grep"],
        "triggers": ["if: broken", "007"],
        "extra": { "version": "1.10", "stars": 5 },
    });
    assert_eq!(found.skill("a")["metadata"], expected);
}

#[test]
fn lints_fire_on_their_fault_alone() {
    let named = |rest: &str| format!("---\nname: a\ndescription: A\n{rest}");
    for (text, rules) in [
        (
            named(
                "when_to_use: x\nmode: y\ntags: [z]\n---\n[t](url) `[a](b.md)` [w](https://x.y) 🏴\u{E0067}\u{E007F}",
            ),
            &[][..],
        ),
        ("---\ndescription: A\n---\n".into(), &["no-name"]),
        ("---\nname: b\ndescription: A\n---\n".into(), &["name-mismatch"]),
        (format!("\u{FEFF}{}", named("---\n")), &["bytes-before-frontmatter"]),
        (named("alowed-tools: Read\n---\n"), &["near-miss-key"]),
        (named("allowed-tools: [Read]\n---\n"), &["flow-style"]),
        (named("metadata: text\n---\n"), &["field-type"]),
        (named("description: B\n---\n"), &["duplicate-key"]),
        (named("---\n[guide][g]\n\n[g]: docs/my%20guide.md#top\n"), &["missing-resource"]),
        (named("---\nRun\u{202E} it\n"), &["hidden-characters"]),
        (named(&format!("---\n{}", "line\n".repeat(501))), &["large-body"]),
        (named(""), &["unclosed-frontmatter"]),
    ] {
        assert_eq!(scan_as(Want::Lint, &text).rules(), rules, "{text}");
    }
}

#[test]
fn another_case_counts_only_in_a_location_and_without_the_proper_file() {
    let text = "---\ndescription: A\n---\n";
    let files = ["docs/skill.md", "skills/a/Skill.md", "skills/b/skill.md", "skills/b/SKILL.md"];
    let found =
        files.iter().fold(Fixture::new(), |tree, file| tree.file(file, text)).scan::<SkillMd>();
    assert_eq!((found.ids(), found.rules()), (vec!["a", "b"], vec!["file-name-case"]));
}

#[test]
fn any_header_gives_a_skill_or_a_reason_and_no_fix_changes_the_skill() {
    let pieces = [
        "description: ",
        "name: ",
        "k:",
        "\n",
        "\r\n",
        "\r",
        "  ",
        "- ",
        "é",
        "a b",
        ": ",
        " #",
        "# ",
        "\"",
        "'",
        "[",
        "]",
        "{",
        "}",
        "&x ",
        "*x",
        "|",
        ">",
        "!",
        ",",
        "\t",
        "---",
        "\\",
        "?",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..20_000 {
        let header: String =
            (0..random.usize(..9)).map(|_| random.choice(pieces).unwrap()).collect();
        let found = scan(&format!("description: {header}"));
        assert!(!found.skills.is_empty() || !found.diagnostics.is_empty(), "{header:?}");
        for fixed in found.diagnostics.iter().filter_map(|finding| finding.fixed.as_ref()) {
            assert_eq!(scan_as(Want::Index, fixed).skills, found.skills, "{header:?}");
        }
    }
}
