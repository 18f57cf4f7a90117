use skillmap_abi::json;
use skillmap_abi::testing::Fixture;

use super::Contracts;

const IMPORTS: &str = "import { z } from 'zod'; import { Mandu, createContract, defineContract } from '@mandujs/core';";
const GET: &str = "export default Mandu.contract({ request: { GET: {} }, response: {} });";

fn contract(name: &str, source: &str) -> Fixture {
    Fixture::new()
        .file(&format!("api/spec/contracts/{name}.contract.ts"), format!("{IMPORTS}\n{source}"))
}

#[test]
fn the_url_comes_from_the_most_reliable_source_and_is_never_guessed() {
    let url = |tree: Fixture| {
        tree.scan::<Contracts>().skills.pop_first().unwrap().1["http"]["url"].clone()
    };
    let commented = || contract("a-b-$id", &format!("// Pattern: /old/:id\n{GET}"));
    let routed = || commented().file("api/app/(shop)/A-b/[ID]/route.ts", "");
    assert_eq!(url(commented()), "/old/{id}");
    assert_eq!(url(routed()), "/A-b/{ID}");
    assert_eq!(
        url(contract("a", &format!("// Pattern: /:from-:to/:name.:ext/all:get\n{GET}"))),
        "/{from}-{to}/{name}.{ext}/all:get"
    );
    assert_eq!(
        url(routed().option("routes", json!({ "api:a-b-id": "/set/:rest*?" }))),
        "/set/{rest*}"
    );
    assert_eq!(url(routed().file("api/app/a/b/[id]/route.js", "")), "/old/{id}");
    assert_eq!(url(contract("index", GET).file("api/app/route.ts", "")), "/");
    let moved = contract("a", GET)
        .file("api/mandu.config.ts", "export default { fsRoutes: { routesDir: 'src/routes' } }");
    assert_eq!(url(moved.file("api/src/routes/a/route.ts", "")), "/a");

    let found = contract("a", GET).file("api/app/api/a/route.ts", "").scan::<Contracts>();
    assert_eq!(found.rules(), ["no-url"]);
    assert!(
        found.skill("api:call-a")["http"]["unresolved"].as_str().unwrap().contains("\"api:a\"")
    );
}

#[test]
fn an_endpoint_map_splits_by_operation_and_moves_path_keys_out_of_the_query() {
    let source = "export const users = Mandu.define({
        getUser: { method: 'GET', path: '/users/:id', input: z.object({ id: z.number(), full: z.boolean().optional() }), output: z.null() },
        add: { method: 'post', path: '/users', input: z.string(), output: z.undefined(), description: 'Add' },
    });";
    assert_eq!(contract("users", source).scan::<Contracts>().rules(), ["several-endpoints"]);
    let found = contract("users", source)
        .file("api/app/users/route.ts", "")
        .option("multi_endpoint", "split")
        .scan::<Contracts>();
    let get = found.skill("api:call-users-getuser");
    assert_eq!(get["http"]["url"], "/users/{id}");
    assert_eq!(get["input"]["required"], json!(["params"]));
    assert_eq!(
        get["input"]["properties"]["params"]["properties"],
        json!({ "id": { "type": "number" } })
    );
    assert_eq!(
        get["input"]["properties"]["query"]["properties"],
        json!({ "full": { "type": "boolean" } })
    );
    let add = found.skill("api:call-users-add");
    assert_eq!(
        (&add["input"]["required"], &add["output"], &add["description"]),
        (&json!(["body"]), &json!(null), &json!("Add"))
    );
}

#[test]
fn a_path_key_leaves_every_side_of_a_combined_input() {
    let input_of = |input: &str| {
        let source = format!(
            "export default defineContract({{ get: {{ method: 'GET', path: '/a/:id', input: {input} }} }});"
        );
        contract("a", &source).scan::<Contracts>().skill("api:call-a")["input"].clone()
    };
    for (input, id, required) in [
        (
            "z.object({ id: z.number() }).and(z.object({ q: z.string().optional() }))",
            json!({ "type": "number" }),
            json!(["params"]),
        ),
        (
            "z.object({ id: z.number() }).and(z.object({ q: z.string() }))",
            json!({ "type": "number" }),
            json!(["params", "query"]),
        ),
        (
            "z.union([z.object({ id: z.number() }), z.object({ id: z.number(), q: z.string() })])",
            json!({ "type": "number" }),
            json!(["params"]),
        ),
        (
            "z.discriminatedUnion('id', [z.object({ id: z.literal('a'), p: z.string() }), z.object({ id: z.literal('b'), q: z.string() })])",
            json!({ "anyOf": [{ "type": "string", "const": "a" }, { "type": "string", "const": "b" }] }),
            json!(["params", "query"]),
        ),
    ] {
        let found = input_of(input);
        assert_eq!(found["properties"]["params"]["properties"]["id"], id, "{input}");
        assert_eq!(found["required"], required, "{input}");
        assert!(!found["properties"]["query"].to_string().contains("\"id\""), "{found}");
    }
}

#[test]
fn the_other_forms_give_the_same_skill() {
    let request = "{ body: z.string() }";
    let sources = [
        format!("// Pattern: /a\nconst c = createContract({{ request: {{ POST: {request} }}, response: {{ 201: {{ schema: z.null() }}, 204: z.void(), 400: z.string() }} }}); export default c;"),
        format!("export default defineContract({{ route: '/a', method: 'POST', request: {request}, response: {{ 200: z.null() }} }});"),
        "export const c = defineContract({ route: '/a', method: 'POST', request: z.string(), response: z.null() });".into(),
        "export default defineContract({ add: { method: 'POST', path: '/a', input: z.string(), output: z.null() } });".into(),
    ];
    let found = sources.map(|source| contract("a", &source).scan::<Contracts>());
    assert_eq!(found[0].skill("api:call-a")["output"], json!({ "type": "null" }));
    assert!(found.iter().all(|one| *one == found[0] && one.diagnostics.is_empty()), "{found:#?}");
}

#[test]
fn a_file_that_gives_no_skill_says_why() {
    for (source, rule) in [
        ("export const Schema = z.string();", "not-a-skill"),
        ("export default build();", "not-a-skill"),
        (
            "export const a = Mandu.contract({ request: { GET: {} } }), b = Mandu.contract(build());",
            "not-a-skill",
        ),
        (
            "export default Mandu.contract({ request: { GET: {}, ...more }, response: {} });",
            "not-a-skill",
        ),
        (
            "export default Mandu.contract({ request: { GET: {} response: {} });",
            "typescript-syntax",
        ),
    ] {
        let found = contract("a", source).scan::<Contracts>();
        assert_eq!((found.ids().len(), found.rules()), (0, vec![rule]), "{source}");
    }
}
