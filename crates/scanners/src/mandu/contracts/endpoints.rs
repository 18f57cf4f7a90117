//! Reads the three ways to write a contract as one list of endpoints.

use skillmap_abi::{Diagnostic, Report};

use crate::typescript::eval::{Evaluator, Known, Object, SKIPPED, Site, Value};

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const PARTS: [&str; 4] = ["params", "query", "body", "headers"];

#[derive(Clone)]
pub(super) struct Endpoint<'a> {
    /// What distinguishes it from the file's other endpoints: the method, or the operation's name.
    pub(super) key: String,
    pub(super) method: String,
    pub(super) path: Value<'a>,
    pub(super) description: Value<'a>,
    pub(super) shares_description: bool,
    /// An object with any of `params`, `query`, `body` and `headers`.
    pub(super) request: Value<'a>,
    /// The body, or for a method without one the query.
    pub(super) input: Value<'a>,
    /// A schema, or schemas by status code.
    pub(super) response: Value<'a>,
    pub(super) site: Site<'a>,
}

/// The endpoints of the default export, or else of the named ones. With none, says why.
pub(super) fn read<'a>(evaluator: &Evaluator<'a>, report: &mut Report) -> Vec<Endpoint<'a>> {
    let exports = evaluator
        .exported("default")
        .map(|export| vec![("default", export)])
        .unwrap_or_else(|| {
            evaluator
                .export_names()
                .filter_map(|name| Some((name, evaluator.exported(name)?)))
                .collect()
        });
    let contracts: Vec<_> = exports.iter().filter(|(_, (value, _))| is_contract(*value)).collect();
    let mut all = Vec::new();
    for &&(name, (contract, site)) in &contracts {
        match endpoints(evaluator, contract, site, report) {
            Ok(endpoints) if contracts.len() == 1 => all = endpoints,
            Ok(endpoints) => all.extend(
                endpoints
                    .into_iter()
                    .map(|one| Endpoint { key: format!("{name}-{}", one.key), ..one }),
            ),
            Err(gap) => {
                evaluator.skip(gap, "the contract's list of endpoints", report);
                return Vec::new();
            }
        }
    }
    if all.is_empty() {
        let unknown = exports.iter().find_map(|(_, (value, _))| match value {
            Value::Object(object) => object.first_gap(),
            _ => value.as_gap(),
        });
        match unknown.or_else(|| evaluator.syntax_error()) {
            Some(gap) => evaluator.skip(gap, "the contract", report),
            None => report.push(
                Diagnostic::new(&SKIPPED, "it exports no contract with an endpoint")
                    .help("write `export default Mandu.contract({ request: { GET: {} }, response: { … } })`"),
            ),
        }
    }
    all
}

fn has_key(value: Value<'_>, key: &str) -> bool {
    matches!(value, Value::Object(object) if object.entries.contains_key(key))
}

fn is_contract(value: Value<'_>) -> bool {
    has_key(value, "request")
        || has_key(value, "method")
        || matches!(value, Value::Object(object) if object.entries.values().any(|&(one, _)| has_key(one, "method")))
}

fn endpoints<'a>(
    evaluator: &Evaluator<'a>,
    contract: Value<'a>,
    site: Site<'a>,
    report: &mut Report,
) -> Known<'a, Vec<Endpoint<'a>>> {
    let closed = |value: Value<'a>| match value {
        Value::Object(Object { open: Some(gap), .. }) => Err(*gap),
        Value::Object(object) => Ok(&object.entries),
        _ => Err(evaluator.instead_of(value, "an object", site)),
    };
    let is_operation = |key| has_key(contract.get(key), "method");
    if has_key(contract, "method") && !is_operation("method") {
        return Ok(vec![operation(evaluator, "", contract, site)?]);
    }
    if !has_key(contract, "request") || is_operation("request") {
        return closed(contract)?
            .iter()
            .map(|(key, &(one, site))| operation(evaluator, key, one, site))
            .collect();
    }
    let mut endpoints = Vec::new();
    for (&key, &(request, site)) in closed(contract.get("request"))? {
        if request.is_undefined() {
            continue;
        }
        if !METHODS.contains(&key) {
            let found = Diagnostic::new(
                &SKIPPED,
                format!("`{key}` is not an HTTP method, and Mandu serves no nested route"),
            );
            report.push(evaluator.locate(found.help("move it to a contract of its own"), site));
            continue;
        }
        let description = contract.get("description");
        endpoints.push(Endpoint {
            key: key.to_owned(),
            method: key.to_owned(),
            path: path_of(contract),
            description: if description.is_undefined() {
                contract.get("name")
            } else {
                description
            },
            shares_description: true,
            request,
            input: Value::Undefined,
            response: contract.get("response"),
            site,
        });
    }
    Ok(endpoints)
}

fn path_of(value: Value<'_>) -> Value<'_> {
    value.get(if has_key(value, "route") { "route" } else { "path" })
}

/// `{method, path, params, input, output}` or `{route, method, request, response}`.
fn operation<'a>(
    evaluator: &Evaluator<'a>,
    key: &str,
    value: Value<'a>,
    site: Site<'a>,
) -> Known<'a, Endpoint<'a>> {
    let method = value
        .get("method")
        .as_text()
        .map(str::to_ascii_uppercase)
        .filter(|method| METHODS.contains(&method.as_str()));
    let method =
        method.ok_or_else(|| evaluator.instead_of(value.get("method"), "an HTTP method", site))?;
    let (request, input) = match value.get("request") {
        _ if !has_key(value, "request") => (value, value.get("input")),
        parts if PARTS.iter().any(|part| has_key(parts, part)) => (parts, Value::Undefined),
        Value::Object(Object { open: None, .. }) => (value, Value::Undefined),
        schema => (value, schema),
    };
    Ok(Endpoint {
        key: if key.is_empty() { method.clone() } else { key.to_owned() },
        method,
        path: path_of(value),
        description: value.get("description"),
        shares_description: false,
        request,
        input,
        response: value.get(if has_key(value, "response") { "response" } else { "output" }),
        site,
    })
}
