//! What the differential test against real zod cannot show: gaps and their lines.

use skillmap_abi::testing::Fixture;
use skillmap_abi::{Value, json};

use crate::TypeScript;

/// The schema of `input`, and the line of each gap.
fn read(specifier: &str, declarations: &str) -> (Value, Vec<u32>) {
    let source = format!(
        "import {{ z }} from '{specifier}'; {declarations};\nexport const skill = {{ id: 'a', description: 'A', input, run() {{}} }};"
    );
    let package = r#"{"dependencies": {"zod": "^3.23.8", "next-zod": "npm:zod@4"}}"#;
    let found = Fixture::new()
        .file("package.json", package)
        .file("skills/a/index.ts", source)
        .scan::<TypeScript>();
    assert!(found.rules().iter().all(|&rule| rule == "unresolved-part"), "{found:?}");
    (
        found.skill("a")["input"].clone(),
        found.diagnostics.iter().filter_map(|one| one.line).collect(),
    )
}

#[test]
fn what_cannot_be_known_widens_only_its_own_spot() {
    let (schema, lines) = read(
        "zod",
        "const input = z.object({\n a: helper().describe('A'),\n b: z.string()\n.min(limit())\n.max(3)\n.refine(f),\n c: z.null() }).strict()",
    );
    let properties = json!({ "a": { "description": "A" }, "b": { "type": "string", "maxLength": 3 }, "c": { "type": "null" } });
    assert_eq!(
        schema,
        json!({ "type": "object", "properties": properties, "required": ["b", "c"], "additionalProperties": false })
    );
    assert_eq!(lines, [2, 6, 4]);
}

#[test]
fn unknown_keys_may_replace_earlier_ones_and_lift_strictness() {
    let (schema, _) =
        read("zod", "const input = z.object({ a: z.null(), ...more, b: z.null() }).strict()");
    assert_eq!(
        schema,
        json!({ "type": "object", "properties": { "a": {}, "b": { "type": "null" } }, "required": ["b"] })
    );
}

#[test]
fn the_version_comes_from_the_specifier_or_the_package() {
    for (specifier, is_required) in [("zod", false), ("zod/v4", true), ("next-zod", true)] {
        let (schema, _) = read(specifier, "const input = z.object({ a: z.unknown() })");
        assert_eq!(schema["required"].is_array(), is_required, "{specifier}");
    }
}

#[test]
fn models_that_all_refer_to_each_other_are_each_written_once() {
    let links: String =
        (0..30).map(|other| format!("m{other}: z.lazy(() => M{other}).optional(),")).collect();
    let models: String =
        (0..30).map(|model| format!("const M{model} = z.object({{ {links} }});")).collect();
    let (schema, lines) = read("zod", &format!("{models} const input = M0"));
    assert_eq!((schema["$defs"].as_object().unwrap().len(), lines.len()), (30, 0));
}

#[test]
fn recursion_becomes_a_reference_unless_it_goes_nowhere() {
    let (schema, lines) = read("zod", "const input = z.lazy(() => z.array(input))");
    let reference = json!({ "$ref": "#/$defs/node1" });
    assert_eq!((&schema["$defs"]["node1"]["items"], lines.len()), (&reference, 0));
    assert_eq!(
        read("zod", "const input = z.object({ a: loop }), loop = z.lazy(() => loop)").1,
        [1]
    );
}
