use skillmap_abi::json;
use skillmap_abi::testing::Fixture;

use super::OpenApi;

const DOCUMENT: &str = r#"
openapi: 3.0.3
paths:
  /pets/{id}:
    parameters:
      - $ref: "./shared.json#/Id"
    get:
      operationId: getPet
      summary: Get a pet
      parameters:
        - { name: filter, in: query, style: deepObject, schema: { type: object, properties: { tame: { enum: [yes, no] } } } }
      responses:
        200: { content: { application/json: { schema: { $ref: '#/components/schemas/Pet' } } } }
    put:
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/components/schemas/Pet' } } }
    post:
      requestBody: { required: true, content: { multipart/form-data: {} } }
components:
  schemas:
    Pet:
      type: object
      required: [id, age]
      properties:
        id: { type: integer, readOnly: true }
        age: { type: number, nullable: true, minimum: 0, exclusiveMinimum: true }
        mother: { $ref: '#/components/schemas/Pet' }
"#;

fn tree() -> Fixture {
    let shared = r#"{"Id": {"name": "id", "in": "path", "schema": {"type": "integer"}}}"#;
    Fixture::new()
        .file("api/package.json", "{}")
        .file("api/openapi.yaml", DOCUMENT)
        .file("api/shared.json", shared)
}

#[test]
fn only_get_is_offered_unasked() {
    let found = tree().scan::<OpenApi>();
    assert_eq!((found.ids(), found.rules()), (vec!["api:getPet"], vec![]));
    let skill = found.skill("api:getPet");
    let styles = json!({ "/query/filter": { "style": "deepObject", "explode": true } });
    assert_eq!(skill["http"], json!({ "method": "GET", "url": "/pets/{id}", "styles": styles }));
    assert_eq!(
        skill["input"]["properties"]["params"]["properties"]["id"],
        json!({ "type": "integer" })
    );
    assert_eq!(
        skill["input"]["properties"]["query"]["properties"]["filter"]["properties"]["tame"]["enum"],
        json!(["yes", "no"])
    );
    assert_eq!(skill["output"]["required"], json!(["id", "age"]));
}

#[test]
fn a_request_schema_is_json_schema_with_its_cycles_kept() {
    let found = tree().option("methods", ["put", "POST"]).scan::<OpenApi>();
    assert_eq!((found.ids(), found.rules()), (vec!["api:put-pets-id"], vec!["openapi-operation"]));
    let input = &found.skill("api:put-pets-id")["input"];
    let body = &input["properties"]["body"];
    assert_eq!(body["required"], json!(["age"]));
    assert_eq!(
        body["properties"]["age"],
        json!({ "type": ["number", "null"], "exclusiveMinimum": 0 })
    );
    assert_eq!(body["properties"]["mother"], json!({ "$ref": "#/$defs/Pet_1" }));
    assert_eq!(input["$defs"]["Pet_1"], *body);
}

#[test]
fn bad_documents_and_references_are_named() {
    for (from, to, rule) in [
        ("openapi: 3.0.3", "swagger: '2.0'", "openapi-invalid"),
        ("paths:", "paths: [", "openapi-invalid"),
        ("./shared.json", "../../shared.json", "openapi-operation"),
        ("    Pet:", "    Pet: { $ref: '#/components/schemas/Pet' }\n    Old:", "openapi-ref"),
    ] {
        assert_eq!(
            tree().file("api/openapi.yaml", DOCUMENT.replace(from, to)).scan::<OpenApi>().rules(),
            [rule],
            "{to}"
        );
    }
}

fn operation(rest: &str) -> skillmap_abi::Value {
    let document = format!(
        "openapi: 3.0.3\nservers: [{{ url: 'https://a.test/v1' }}]\nsecurity: [{{ key: [] }}]\n\
         paths: {{ /a: {{ post: {{ operationId: a, {rest} }} }} }}\n\
         components:\n  securitySchemes: {{ key: {{ type: apiKey, in: header, name: X-Key }} }}\n  \
         schemas: {{ Base: {{ required: [id, name] }}, Id: {{ type: integer }} }}\n"
    );
    let found = Fixture::new()
        .file("v3-openapi.yaml", document)
        .option("methods", ["POST"])
        .scan::<OpenApi>();
    found.skill("a").clone()
}

#[test]
fn credentials_and_ignored_headers_are_not_asked_of_an_agent() {
    let skill = operation(
        "parameters: [{ name: x-key, in: header }, { name: Accept, in: header, required: true }]",
    );
    assert_eq!(skill["input"]["properties"], json!({}));
    assert_eq!(skill["http"]["credentials"], json!([{ "in": "header", "name": "X-Key" }]));
    assert!(operation("security: []")["http"]["credentials"].is_null());
}

#[test]
fn an_own_server_moves_with_the_base_url_only_at_the_documents_origin() {
    let server = |url: &str| {
        operation(&format!("servers: [{{ url: '{url}', variables: {{ v: {{ default: v2 }} }} }}]"))
            ["http"]["server"]
            .clone()
    };
    assert_eq!(server("https://a.test/{v}"), "/v2");
    assert_eq!(server("https://files.test/{v}"), "https://files.test/v2");
    assert!(server("https://a.test/v1").is_null());
}

#[test]
fn read_only_counts_across_all_of_and_siblings_of_a_ref_do_not() {
    let skill = operation(
        "requestBody: { content: { application/json: { schema: { allOf: [{ $ref: '#/components/schemas/Base' }, \
         { properties: { id: { readOnly: true }, n: { $ref: '#/components/schemas/Id', maximum: 1 } } }] } } } }",
    );
    let sides = &skill["input"]["properties"]["body"]["allOf"];
    assert_eq!(sides[0]["required"], json!(["name"]));
    assert_eq!(sides[1]["properties"]["n"], json!({ "type": "integer" }));
}
