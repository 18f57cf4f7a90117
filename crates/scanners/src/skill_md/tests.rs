use skillmap_abi::testing::{Fixture, Found};
use skillmap_abi::{Want, json};

use super::SkillMd;

fn scan_as(want: Want, text: &str) -> Found {
    Fixture::new().want(want).file("skills/a/SKILL.md", text).scan::<SkillMd>()
}

fn scan(header: &str) -> Found {
    scan_as(Want::Index, &format!("---\n{header}\n---\nBody\n"))
}

fn lint(header: &str) -> Found {
    scan_as(Want::Lint, &format!("---\n{header}\n---\nBody\n"))
}

/// The file after each fix that is offered.
fn fixes(found: &Found) -> Vec<&str> {
    found.diagnostics.iter().filter_map(|finding| finding.fixed.as_deref()).collect()
}

/// What each skill says, without what it notes of the file's form, which a fix does change.
fn meaning(found: &Found) -> Vec<serde_json::Value> {
    let mut skills: Vec<_> = found.skills.values().cloned().collect();
    for skill in skills.iter_mut().filter_map(|skill| skill.as_object_mut()) {
        skill.retain(|key, _| key != "body" && key != "quirks");
    }
    skills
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
        let header = format!("description: {typed}\nname: a");
        let found = scan(&header);
        assert_eq!(found.skill("a")["description"], meant, "{typed}");
        assert_eq!(found.rules(), ["unquoted-value"], "{typed}");
        let fixed = scan_as(Want::Index, lint(&header).diagnostics[0].fixed.as_ref().unwrap());
        assert_eq!((meaning(&fixed), fixed.rules()), (meaning(&found), vec![]), "{typed}");
    }
}

#[test]
fn a_repair_grants_nothing_and_keeps_a_list_a_list() {
    let found = scan(
        "description: 'It''s Bob's'\nallowed-tools: Read Bash(gh view: #1) #never Write\n\
         disable-model-invocation: no #why\npaths: [*.ts, \"a, b\", @c]",
    );
    let metadata = json!({ "allowedTools": ["Read", "Bash(gh view: #1)"], "extra": { "paths": ["*.ts", "a, b", "@c"] } });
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
fn valid_yaml_outside_prose_is_read_as_yaml_even_beside_a_fault() {
    for (typed, meant) in [
        ("opus #sonnet", json!("opus")),
        ("30 #seconds", json!(30)),
        ("#ff0000", json!(null)),
        ("&b {a: 1}", json!({ "a": 1 })),
        ("&b\n  a: 1", json!({ "a": 1 })),
        ("&b word", json!("word")),
        ("!custom word", json!("word")),
        ("*shared #copy", json!(1)),
        ("[*shared, a: *shared, \"b #c\"] #d", json!([1, { "a": 1 }, "b #c"])),
        ("\n  - \"a\": *shared", json!([{ "a": 1 }])),
        ("\n  Stop:\n    - timeout: 30 #seconds", json!({ "Stop": [{ "timeout": 30 }] })),
        ("\n  description: a #b", json!({ "description": "a" })),
        ("| #note\n  a: b: c", json!("a: b: c\n")),
    ] {
        for (description, rules) in [("A", &[][..]), ("Use when: x", &["unquoted-value"])] {
            let header =
                format!("name: a #draft\ns: &shared 1\ndescription: {description}\nk: {typed}");
            let found = lint(&header);
            assert_eq!(found.skill("a")["name"], "a");
            assert_eq!(found.skill("a")["metadata"]["extra"]["k"], meant, "{header}");
            assert_eq!((&found.rules()[..], fixes(&found).len()), (rules, rules.len()), "{header}");
        }
    }
}

#[test]
fn prose_is_read_past_a_hash_but_its_lists_keep_their_anchors_and_comments() {
    let found = scan(
        "description: A\nwhenToUse: For issue #12\ntriggers: #first\n- close #12\n\
         anti_patterns: &unused [a, b]\naliases: b #c\n\"other\":\n  - d #e",
    );
    let expected = json!({
        "aliases": ["b"],
        "triggers": ["close #12"],
        "antiPatterns": ["a", "b"],
        "extra": { "whenToUse": "For issue #12", "other": ["d"] },
    });
    assert_eq!(found.skill("a")["metadata"], expected);
}

#[test]
fn a_faulty_item_leaves_its_list_or_map_standing() {
    for (typed, meant) in [
        ("[**/*.{ts,tsx}, docs/**]", json!(["**/*.{ts,tsx}", "docs/**"])),
        ("[src/*.{ts,tsx}] #web", json!(["src/*.{ts,tsx}"])),
        ("[httpx[http2], rich]", json!(["httpx[http2]", "rich"])),
        ("[{a,b}/*.md, [id].ts, 3]", json!(["{a,b}/*.md", "[id].ts", 3])),
        ("[uvicorn[a,b]>=1, 'c], d']", json!(["uvicorn[a,b]>=1", "c], d"])),
        ("[Bash(a, *), it's]", json!(["Bash(a, *)", "it's"])),
        ("[[*.a, b], {c: *.d}]", json!([["*.a", "b"], { "c": "*.d" }])),
        ("[#ops, #dev]", json!(["#ops", "#dev"])),
        ("&globs [*.a, b]", json!(["*.a", "b"])),
        ("[\n  *.a, #it's first\n  b,\n ]", json!(["*.a", "b"])),
        ("\n  [*.a,\n  b]", json!(["*.a", "b"])),
        ("{*.a,*.b}", json!("{*.a,*.b}")),
        ("&base #note\n  a: b: c #d\n  e: 1", json!({ "a": "b: c", "e": 1 })),
        ("\n  - - *.a\n    - b", json!([["*.a", "b"]])),
    ] {
        let found = lint(&format!("name: a\ndescription: A\nk: {typed}"));
        assert_eq!(found.skill("a")["metadata"]["extra"]["k"], meant, "{typed}");
        assert!(!found.diagnostics.is_empty(), "{typed}");
        assert_eq!(fixes(&found).len(), found.diagnostics.len(), "{typed}");
    }
}

#[test]
fn a_fix_that_would_change_another_key_is_not_offered() {
    for header in [
        "name: a\ndescription: &text 12\ncount: *text",
        "name: a\ndescription: A\ntriggers: &all\n  - close #12\ncopy: *all",
    ] {
        let found = lint(header);
        assert_eq!((found.rules(), fixes(&found)), (vec!["unquoted-value"], vec![]), "{header}");
        let with_another = lint(&format!("{header}\nwhen_to_use: For #13"));
        let expected = format!("---\n{header}\nwhen_to_use: \"For #13\"\n---\nBody\n");
        assert_eq!(fixes(&with_another), [expected]);
    }
}

#[test]
fn a_lint_knows_that_the_skill_has_resources() {
    assert_eq!(lint("description: A").skill("a")["links"], json!([]));
}

#[test]
fn a_unicode_space_beside_a_colon_loads_with_a_warning_and_a_fix() {
    for separator in [":\u{A0}", ":\u{A0} ", ":\u{202F}", ":\u{3000}", ":\u{200B}", "\u{A0}: "] {
        let found = lint(&format!("name: a\ndescription{separator}Tidy up"));
        assert_eq!(found.skill("a")["description"], "Tidy up");
        assert_eq!(found.rules(), ["unicode-space"]);
        assert_eq!(fixes(&found), ["---\nname: a\ndescription: Tidy up\n---\nBody\n"]);
    }
    let found = lint("name:\u{A0}a\ndescription:\u{A0}Use when: x\nk:\u{A0}\n  b:\u{A0}1");
    assert_eq!(found.skill("a")["description"], "Use when: x");
    assert_eq!(found.skill("a")["metadata"]["extra"], json!({ "k": { "b": 1 } }));
    assert_eq!(fixes(&found).len(), 5);
}

#[test]
fn a_unicode_space_inside_text_stays() {
    for typed in
        ["|-\n  Note:\u{A0}x", "\n  - Note:\u{A0}x", "'a\nNote:\u{A0}x'", "a\n  Note:\u{A0}x"]
    {
        let found = scan(&format!("description: A\nk: {typed}"));
        assert!(found.skill("a")["metadata"].to_string().contains("Note:\u{A0}x"), "{typed}");
        assert_eq!(found.rules(), [""; 0], "{typed}");
    }
}

#[test]
fn switches_that_disagree_take_the_safer_value() {
    let disabled = json!({ "disableModelInvocation": true });
    let no_command = json!({ "extra": { "user-invocable": false } });
    for (first, second, expected) in [
        ("disable-model-invocation: true", "disableModelInvocation: false", &disabled),
        ("disable-model-invocation: on", "disable-model-invocation: off", &disabled),
        ("user-invocable: true", "user_invocable: false", &no_command),
        ("user-invocable: 0", "user-invocable: 1", &no_command),
    ] {
        for header in [format!("{first}\n{second}"), format!("{second}\n{first}")] {
            let found = scan(&format!("description: A\n{header}"));
            assert_eq!(&found.skill("a")["metadata"], expected, "{header}");
            assert!(found.rules().contains(&"conflicting-switch"), "{header}");
        }
    }
}

#[test]
fn user_invocable_is_stored_as_a_boolean_under_one_key() {
    for (header, value, rules) in [
        ("user-invocable: false #menu", false, &[][..]),
        ("user_invocable: No", false, &[]),
        ("userInvocable: \"off\"", false, &[]),
        ("userInvocable: 1\nuser-invocable: yes", true, &[]),
        ("user-invocable: never", false, &["field-type"]),
    ] {
        let found = scan(&format!("description: A\n{header}"));
        assert_eq!(found.skill("a")["metadata"]["extra"], json!({ "user-invocable": value }));
        assert_eq!(found.rules(), rules, "{header}");
    }
}

#[test]
fn openai_yaml_hides_a_skill_from_the_model() {
    let side_file = "skills/a/agents/openai.yaml";
    for (text, is_hidden, is_broken) in [
        ("policy:\n  allow_implicit_invocation: false #why\n", true, false),
        ("\u{FEFF}policy: {allowImplicitInvocation: no}\r\n", true, false),
        ("policy:\n  allow_implicit_invocation: true\n", false, false),
        ("policy:\n  # allow_implicit_invocation: false\n", false, false),
        ("interface:\n  default_prompt: Set allow_implicit_invocation\n", false, false),
        ("", false, false),
        ("interface: [\n", false, true),
        ("interface: a: b\npolicy:\n  allow_implicit_invocation: false\n", true, true),
        ("policy:\n  allow_implicit_invocation:false\n", true, true),
        ("policy:\n  allow_implicit_invocation: never\n", true, true),
        ("policy:\nallow_implicit_invocation: false\n", true, true),
        ("policy: {allow_implicit_invocation: false, allow_implicit_invocation: true}", true, true),
    ] {
        let found = Fixture::new()
            .file("skills/a/SKILL.md", "---\ndescription: A\n---\n")
            .file(side_file, text)
            .scan::<SkillMd>();
        let disabled = &found.skill("a")["metadata"]["disableModelInvocation"];
        assert_eq!(disabled == true, is_hidden, "{text}");
        let reports: Vec<_> = found.diagnostics.iter().map(|one| (one.rule, &*one.path)).collect();
        let expected = if is_broken { vec![("invalid-openai-yaml", side_file)] } else { vec![] };
        assert_eq!(reports, expected, "{text}");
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
        ":\u{A0}",
        "(",
        ")",
        "\nk: ",
        "\ntriggers: ",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..20_000 {
        let header: String =
            (0..random.usize(..9)).map(|_| random.choice(pieces).unwrap()).collect();
        let found = scan(&format!("description: {header}"));
        assert!(!found.skills.is_empty() || !found.diagnostics.is_empty(), "{header:?}");
        // `--fix` applies a file's fixes together, and the harness shows each alone.
        if let [fixed] = fixes(&lint(&format!("description: {header}")))[..] {
            assert_eq!(meaning(&scan_as(Want::Index, fixed)), meaning(&found), "{header:?}");
        }
    }
}
