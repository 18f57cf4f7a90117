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
    assert_eq!(skill["http"], json!({ "method": "GET", "url": "/pets/{id}" }));
    assert_eq!(
        skill["input"]["properties"]["params"]["properties"]["id"],
        json!({ "type": "integer" })
    );
    assert_eq!(
        skill["input"]["properties"]["query"]["properties"]["filter[tame]"]["enum"],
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
