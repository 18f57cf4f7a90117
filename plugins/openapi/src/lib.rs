//! Makes a callable `http` skill of each operation in an OpenAPI 3.0 or 3.1 document.

mod documents;
mod input;
mod operation;
mod schema;
mod server;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use skillmap_abi::{
    Code, Configure, Descriptor, Diagnostic, Host, Options, Report, Rule, Scanner, Source, path,
};

use self::documents::Documents;
use self::operation::Operation;

const METHODS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];

static INVALID: Rule = Rule::error("openapi-invalid", Code::PARSE_FAILED).leaves_out().explained(
    "The file is not an OpenAPI 3.0 or 3.1 document in JSON or YAML.",
    "swagger: \"2.0\"",
    "openapi: 3.1.0",
);

static UNSUPPORTED: Rule = Rule::warning("openapi-operation", Code::SKIPPED).leaves_out().explained(
    "An http skill sends path parameters, a query, headers, cookies, and a body that is JSON, a \
     URL-encoded form or text. An operation that needs anything else is left out.",
    "content: { multipart/form-data: {} }",
    "content: { application/json: {} }",
);

static UNRESOLVED: Rule = Rule::warning("openapi-ref", Code::UNRESOLVED).explained(
    "A schema's `$ref` leads nowhere inside the root, so that spot allows any value. URLs are never \
     fetched.",
    "$ref: https://example.com/user.json",
    "$ref: ./user.json",
);

struct OpenApi {
    methods: Vec<String>,
}

impl Configure for OpenApi {
    fn describe() -> Descriptor {
        Descriptor::new("openapi", 250)
            .globs(&["**/*openapi*.{json,yaml,yml}"])
            .options(&["methods"])
            .rules(&[&INVALID, &UNSUPPORTED, &UNRESOLVED])
    }

    fn configure(options: &Options) -> Result<Self, String> {
        // Anything but GET changes something, so an agent gets it only by choice.
        let methods: Vec<String> = options.get("methods")?.unwrap_or(vec!["GET".into()]);
        let methods: Vec<_> = methods.iter().map(|method| method.to_lowercase()).collect();
        match methods.iter().find(|method| !METHODS.contains(&method.as_str())) {
            Some(other) => Err(format!("`methods`: `{other}` is not an HTTP method")),
            None => Ok(Self { methods }),
        }
    }
}

impl Scanner for OpenApi {
    fn scan(&self, file: &Source<'_>, host: &Host<'_>, report: &mut Report) {
        let Some(text) = file.text(report) else { return };
        if !is_meant_as_document(file.path(), &text) {
            return;
        }
        let mut root = match documents::parse(file.real_path(), &text) {
            Ok(root) => root,
            Err(error) => {
                return report.push(Diagnostic::new(&INVALID, error).help("fix the syntax"));
            }
        };
        if !root["openapi"].to_string().trim_start_matches('"').starts_with("3.") {
            let found = Diagnostic::new(&INVALID, "this is not an OpenAPI 3 document");
            return report.push(found.help("it needs `openapi: 3.0.3` or `openapi: 3.1.0`"));
        }
        let paths = root["paths"].as_object().cloned().unwrap_or_default();
        let mut documents = Documents::new(host, file.real_path(), root.clone());
        root["paths"].take();
        let mut ids = HashSet::new();
        for (url, item) in paths.into_iter().filter(|(url, _)| url.starts_with('/')) {
            // `/pets` is also the start of `/pets/{id}`.
            let is_key = |start: &usize| {
                text[start + url.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':')
            };
            let start = text.match_indices(&url).map(|(start, _)| start).find(is_key);
            let span = start.map_or(0..0, |start| start..start + url.len());
            let (home, item) = match documents.follow(file.real_path(), &item) {
                Ok(found) => found,
                Err(fault) => {
                    report.push(
                        Diagnostic::new(&UNSUPPORTED, format!("{url}: {fault}"))
                            .at(span)
                            .help("fix the `$ref`"),
                    );
                    continue;
                }
            };
            let is_wanted = |method: &&str| {
                item[method].is_object() && self.methods.iter().any(|wanted| wanted == method)
            };
            for method in METHODS.into_iter().filter(is_wanted) {
                let operation = Operation {
                    url: &url,
                    method,
                    item: &item,
                    file: &home,
                    root: &root,
                    root_file: file.real_path(),
                };
                // The specification forbids a repeated `operationId`, but generators write them.
                let own_id = Some(operation.id()).filter(|id| ids.insert(id.to_lowercase()));
                let id = own_id.unwrap_or_else(|| operation.id_from_request());
                let mut say = |rule, fault: String, help: &str| {
                    let found =
                        Diagnostic::new(rule, format!("{} {url}: {fault}", method.to_uppercase()));
                    report
                        .diagnostics
                        .push(found.at(span.clone()).help(help).about(file.scope(), &id));
                };
                match operation.skill(&id, &mut documents) {
                    Ok((skill, gaps)) => {
                        for gap in gaps {
                            say(&UNRESOLVED, gap, "fix the `$ref`");
                        }
                        report
                            .skills
                            .push(skill.id_if_ambiguous(&format!("{}-{id}", document_name(file))));
                    }
                    Err(fault) => say(
                        &UNSUPPORTED,
                        fault,
                        "write a TypeScript skill for it, or name it in `exclude_ids`",
                    ),
                }
            }
        }
    }
}

/// `openapi-generator.yaml` and the like are passed over, unless they say that they are documents.
fn is_meant_as_document(file: &str, text: &str) -> bool {
    let stem = path::file_name(file).rsplit_once('.').map_or("", |(stem, _)| stem);
    let names_version = |key: &str| {
        let mut values =
            text.split(key).skip(1).map(|after| after.trim_start_matches([' ', ':', '"', '\'']));
        values.any(|value| value.starts_with("3.") || value.starts_with("2.0"))
    };
    stem == "openapi"
        || stem.ends_with(".openapi")
        || ["openapi:", "\"openapi\"", "swagger:", "\"swagger\""].into_iter().any(names_version)
}

/// `v1-openapi-yaml` for `v1/openapi.yaml`, which no other file of the scope shares.
fn document_name(file: &Source<'_>) -> String {
    path::slug(path::strip(file.path(), file.scope()).unwrap_or(file.path()))
}

skillmap_abi::export_scanner!(OpenApi);
