use skillmap_abi::json;
use skillmap_abi::testing::{Fixture, Found};

use super::TypeScript;

const FILE: &str = "web/skills/a/index.ts";

fn scan(source: &str) -> Found {
    Fixture::new().file(FILE, source).scan::<TypeScript>()
}

/// A skill whose description is the imported `text`.
fn importing(import: &str) -> Fixture {
    Fixture::new().file(
        FILE,
        format!("{import}\nexport const skill = {{ id: 'a', description: text, run() {{}} }};"),
    )
}

#[test]
fn constants_spreads_and_casts_are_followed() {
    for source in [
        "const n = 'a'; const base = { id: n, run() {} } as const; const s = { ...base, description: `It ${n + 1}` } satisfies S; export { s as skill };",
        "enum Id { A = 'a' } const { text } = { text: ['It', 'a1'].join(' ') }; async function run() {}\nexport const skill = Object.freeze({ id: Id.A, ['description']: text, run });",
        "const define = <T>(skill: T): T => skill; export const skill = define({ id: 'a', description: 'It a' + (1 << 0), run() {} });",
        "export const skill = { id: 'a', description: 'It a1', run() {} }; skill.run = async () => 1;",
        "export type * from './t';\nexport const skill = <S>{ id: 'a', /* c */ description: 'It\\x20a1', run: wrap(async () => { sql<{ a: 1 }>`x` }) };",
    ] {
        let found = scan(source);
        assert_eq!(
            (&found.skill("web:a")["description"], found.rules()),
            (&json!("It a1"), vec![]),
            "{source}"
        );
    }
}

#[test]
fn what_only_might_be_a_skill_is_skipped_aloud() {
    for (source, rule, reason) in [
        ("export const skill = make();", "not-a-skill", "`make`"),
        ("import { make } from 'kit'; export default make();", "not-a-skill", "default export"),
        ("export default { id: 'a', description: 'A', execute() {} };", "not-a-skill", "`run`"),
        (
            "export default [{ id: 'a', description: 'A', run() {} }];",
            "not-a-skill",
            "exported as `skill`",
        ),
        ("export const skill = { id: 'a', description: 'A' };", "not-a-skill", "`run` is missing"),
        (
            "export const skill = { id: '../a', description: 'A', run() {} };",
            "not-a-skill",
            "`id` is not valid",
        ),
        (
            "export const skill = { id: 'a', description: 'A', run() {}, ...more() };",
            "not-a-skill",
            "`more`",
        ),
        (
            "export let skill = { id: 'a', description: 'A', run() {} };",
            "not-a-skill",
            "not `const`",
        ),
        (
            "export const skill = { id: 'a', description: 'A', run() {} }; skill.id = 'b';",
            "not-a-skill",
            "changed later",
        ),
        (
            "export const mail = { id: 'a', description: 'A', run() {} };",
            "not-a-skill",
            "nothing is exported as",
        ),
        ("exports.skill = { id: 'a', description: 'A', run() {} };", "not-a-skill", "CommonJS"),
        (
            "export const skill = { id: 'a', description: 'A', run() {} }; /* to do",
            "typescript-syntax",
            "never closes",
        ),
        ("export default make({ id: 'a', description: 'A', run() {} });", "not-a-skill", "`make`"),
        (
            "export const id = 'a', description = 'A'; export function run() {}",
            "not-a-skill",
            "nothing is exported as",
        ),
        (
            "const a = b, b = a; export const skill = { id: a, description: 'A', run() {} };",
            "not-a-skill",
            "itself",
        ),
        (
            "export const skill = { id: 'a' description: 'A', run() {} };",
            "typescript-syntax",
            "syntax",
        ),
        (
            "export const skill = { id: 'a', description: 'A', run() {",
            "typescript-syntax",
            "syntax",
        ),
    ] {
        let found = scan(source);
        assert_eq!((found.ids().len(), found.rules()), (0, vec![rule]), "{source}");
        assert!(found.diagnostics[0].message.contains(reason), "{found:?}");
    }
}

#[test]
fn other_files_and_barrels_are_silent() {
    assert_eq!(
        scan("const skill = { id: 'a' }; export const helper = 1; export * from 'pkg';"),
        Found::default()
    );
    let found = importing("const text = 'A';")
        .file("web/skills/index.ts", "export * from './a'; export { skill as a } from './a';")
        .scan::<TypeScript>();
    assert_eq!((found.ids(), found.rules()), (vec!["web:a"], vec![]));
}

#[test]
fn an_unreadable_skill_behind_a_barrel_is_named() {
    let tree = Fixture::new()
        .file(FILE, "export * from './impl';")
        .file("web/skills/a/impl.ts", "export const skill = make();");
    assert_eq!(tree.scan::<TypeScript>().rules(), ["not-a-skill"]);
}

#[test]
fn a_barrel_that_leads_out_of_sight_is_named() {
    for source in ["export const b = 1; export * from './gone';", "export * from 'package';"] {
        assert_eq!(scan(source).rules(), ["not-a-skill"], "{source}");
    }
}

#[test]
fn a_module_can_be_spread_and_a_getter_read() {
    let found = Fixture::new()
        .file(FILE, "import * as meta from './meta'; export const skill = { ...meta, get description() { return 'A' } };")
        .file("web/skills/a/meta.ts", "export const id = 'a'; export function run() {}")
        .scan::<TypeScript>();
    assert_eq!((&found.skill("web:a")["description"], found.rules()), (&json!("A"), vec![]));
}

#[test]
fn a_constant_is_unknown_only_if_loading_the_file_changes_it() {
    let is_changed = |code: &str| {
        let found = scan(&format!(
            "const all = {{ modes: ['r'] }}, modes = ['r']; {code}\n\
             export const skill = {{ id: 'a', description: 'A', input: {{ enum: [...modes, ...all.modes] }}, run() {{ modes.pop() }} }};"
        ));
        assert_eq!(
            found.skill("web:a")["input"]["enum"].is_null(),
            found.rules() == ["unresolved-part"]
        );
        !found.diagnostics.is_empty()
    };
    for code in [
        "function add(mode) { modes.push(mode) } add('w');",
        "const a = () => b(), b = () => { modes[1] = 'w'; a() }; const done = a();",
        "const length = modes.push('w');",
        "['w'].forEach((mode) => modes.push(mode));",
        "function add(mode) { modes.push(mode) } ['w'].forEach(add);",
        "(() => { all.modes = [] })();",
        "try { (modes as any).push('w') } catch {}",
        "while (more()) modes\n  .push('w');",
        "const same = all.modes; same.push('w');",
        "export default Object.assign(all, more);",
        "function add(list) { list.push('w') } add(modes);",
        "const add = ({ modes: own }) => { own[1] = 'w' }; const done = add(all);",
        "for (const list of [modes]) list.push('w');",
        "function add() { modes.push('w'); sql<{ a: 1 }>`x` } add();",
        "const get = () => modes; get().push('w');",
        "const box = {}; box.list = modes; box.list.push('w');",
        "Object.values(all).forEach((list) => list.push('w'));",
        "const kit = { list: modes, add() { this.list.push('w') } }; kit.add();",
        "import { merge } from 'lodash'; merge(all, { modes: ['w'] });",
    ] {
        assert!(is_changed(code), "{code}");
    }
    for code in [
        "function add(mode) { modes.push(mode) }",
        "export default function () { modes.push('w') }",
        "const sorted = modes.slice().sort(), copy = [...modes].reverse();",
        "function add(modes) { modes.push('w') } add([]);",
        "[[]].forEach(modes => modes.push('w'));",
        "const later = wrap(() => modes.push('w')); function add() { modes.pop() } const alias = add;",
        "{ const modes = []; modes.push('w') }",
        "import { register } from 'agents'; register(skill); console.log(all);",
        "function count(list) { return list.length } count(modes);",
        "register({ later() { modes.push('w') } }); class A { b() { modes.pop() } }",
    ] {
        assert!(!is_changed(code), "{code}");
    }
}

#[test]
fn a_change_from_another_module_widens_the_value() {
    let changing =
        "import { input } from './schema'; input.properties.page = {}; export const x = 1;";
    for import in
        ["import './patch';", "import { x } from './patch';", "import { x } from './far';"]
    {
        let found = Fixture::new()
            .file(FILE, format!("import {{ input }} from './schema'; {import} export const skill = {{ id: 'a', description: 'A', input, run() {{}} }};"))
            .file("web/skills/a/schema.ts", "export const input = { type: 'object', properties: {}, additionalProperties: false };")
            .file("web/skills/a/far.ts", "export * from './patch';")
            .file("web/skills/a/patch.ts", changing)
            .scan::<TypeScript>();
        assert_eq!(
            found.skill("web:a")["input"],
            json!({ "type": "object", "properties": { "page": {} } })
        );
        assert_eq!(found.rules(), ["unresolved-part"], "{import}");
    }
}

#[test]
fn a_helper_that_checks_and_registers_keeps_the_skill() {
    let found = scan(
        "const all = [];\n\
         function define(skill, { tags = [] } = {}) {\n\
           if (!skill.id || process.env.BROKEN) throw new Error('no');\n\
           all.push(skill);\n\
           return { triggers: tags.map((tag) => `about ${tag}`), ...skill };\n\
         }\n\
         export default define({ id: 'a', description: 'A', run() {} }, { tags: ['x'] });",
    );
    assert_eq!(
        (&found.skill("web:a")["metadata"], found.rules()),
        (&json!({ "triggers": ["about x"] }), vec![])
    );
}

#[test]
fn a_switch_that_cannot_be_read_holds_the_skill_back() {
    let found = scan(
        "export const skill = { id: 'a', description: 'A', disableModelInvocation: isLive(), run() {} };",
    );
    assert_eq!(found.skill("web:a")["metadata"]["disableModelInvocation"], true);
    assert_eq!(found.rules(), ["module-metadata"]);
}

#[test]
fn every_way_to_import_is_followed() {
    let value = "export const text = 'Found'; export default text;";
    let trees = [
        importing("import { text } from './t.js';").file("web/skills/a/t.ts", value),
        importing("import text from '../../lib';").file("web/lib/index.ts", value),
        importing("import * as all from './b'; const text = all.inner.renamed;")
            .file(
                "web/skills/a/b.ts",
                "export * from 'npm-only'; export * from './b'; export * from './c';",
            )
            .file("web/skills/a/c.ts", "export * as inner from './d';")
            .file("web/skills/a/d.ts", "export { text as renamed } from './t';")
            .file("web/skills/a/t.ts", value),
        importing("import data from './t.json'; const text = data.a[0];")
            .file("web/skills/a/t.json", r#"{"a": ["Found"]}"#),
        importing("import { text } from '@/t';")
            .file("web/tsconfig.json", "{ \"extends\": \"../base\", // remark\n }")
            .file(
                "base.json",
                r#"{"compilerOptions": {"paths": {"*": ["no"], "@/*": ["gone/*", "./lib/*"]}}}"#,
            )
            .file("lib/t.ts", value),
        importing("import { text } from 'lib/t';")
            .file("tsconfig.json", r#"{"compilerOptions": {"baseUrl": "."}}"#)
            .file("lib/t.ts", value),
        importing("import { text } from '@acme/t';")
            .file("package.json", r#"{"workspaces": ["packages/*"]}"#)
            .file("packages/t/package.json", r#"{"name": "@acme/t", "main": "dist/index.js"}"#)
            .file("packages/t/src/index.ts", value),
        importing("import { text } from 't/deep';")
            .file("web/package.json", r#"{"dependencies": {"t": "file:../t"}}"#)
            .file(
                "t/package.json",
                r#"{"name": "t", "exports": {"./*": {"import": "./code/*.js"}}}"#,
            )
            .file("t/code/deep.ts", value),
        importing("import { text } from '#t';")
            .file("package.json", r##"{"imports": {"#t": "./t.ts"}}"##)
            .file("t.ts", value),
    ];
    for tree in trees {
        assert_eq!(tree.scan::<TypeScript>().skill("web:a")["description"], "Found");
    }
}

#[test]
fn cycles_growth_and_nesting_end_with_a_diagnostic() {
    let doubling = |step: &str| {
        let steps =
            (1..80).map(|n| format!("const k{n} = {};", step.replace('K', &format!("k{}", n - 1))));
        format!("const k0 = ['x']; const t0 = 1; {} const input = k79;", steps.collect::<String>())
    };
    let chain: String = (1..5000).map(|n| format!("const k{n} = k{};", n - 1)).collect();
    for declarations in [
        doubling("[...K, ...K]"),
        doubling("({ anyOf: [K, K] })"),
        doubling("`${K}${K}`").replace("['x']", "'x'"),
        format!("const input = {}{};", "[".repeat(50_000), "]".repeat(50_000)),
        format!("const k0 = 1; {chain} const input = k4999;"),
    ] {
        let found = scan(&format!(
            "{declarations} export const skill = {{ id: 'a', description: 'A', input, run() {{}} }};"
        ));
        assert_eq!((found.ids().len(), found.rules()), (0, vec!["limit"]));
    }
    let cycle = importing("import { text } from './b';")
        .file("web/skills/a/b.ts", "export { text } from './c';")
        .file("web/skills/a/c.ts", "export { text } from './b';");
    assert_eq!(cycle.scan::<TypeScript>().rules(), ["not-a-skill"]);
    let deep = (0..100).fold(importing("import { text } from './0';"), |tree, n| {
        tree.file(&format!("web/skills/a/{n}.ts"), format!("export * from './{}';", n + 1))
    });
    assert_eq!(deep.scan::<TypeScript>().rules(), ["limit"]);
}

#[test]
fn an_unknown_part_of_a_written_schema_widens_only_that_spot() {
    let found = scan(
        "export const skill = { id: 'a', description: 'A', run() {}, input: {\n\
         type: 'object', additionalProperties: false, required: ['a'],\n\
         properties: { ...more(),\n a: { type: 'string', enum: ['x', other] } } } };",
    );
    let expected =
        json!({ "type": "object", "required": ["a"], "properties": { "a": { "type": "string" } } });
    assert_eq!(found.skill("web:a")["input"], expected);
    assert_eq!(found.diagnostics.iter().map(|one| one.line.unwrap()).collect::<Vec<_>>(), [3, 4]);
}

#[test]
fn any_source_gives_a_result_without_a_panic() {
    let pieces = [
        "z.",
        "object(",
        "string()",
        "array(",
        "lazy(() => ",
        "enum(",
        "union(",
        ".min(",
        ".regex(",
        ".extend(",
        ".pick(",
        ".shape",
        ".deepPartial()",
        ".check(",
        "record(",
        "tuple(",
        "a",
        "b",
        "{",
        "}",
        "[",
        "]",
        ")",
        ",",
        "a: ",
        "...",
        "'é'",
        "/[\\",
        "é-/i",
        "`${",
        "1",
        "-",
        "+",
        "get a() { return ",
        "\n",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    let mut expression =
        || (0..random.usize(..10)).map(|_| random.choice(pieces).unwrap()).collect::<String>();
    for _ in 0..5000 {
        let (a, b) = (expression(), expression());
        let found = scan(&format!(
            "import {{ z }} from 'zod';\nexport const skill = {{ id: 'a', description: 'A', input: a, run() {{}} }};\nconst a = {a};\nconst b = {b};"
        ));
        assert!(!found.skills.is_empty() || !found.diagnostics.is_empty(), "{a} {b}");
    }
}
