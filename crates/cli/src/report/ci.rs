//! Diagnostics for code hosts: SARIF and GitHub's workflow commands.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use skillmap_workspace::abi::path;
use skillmap_workspace::{Diagnostic, Severity, fingerprint, uri};

use crate::terminal::safe;

/// The root relative to its repository, at which code hosts start their paths.
fn prefix(root: &Path) -> String {
    let repository = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    root.strip_prefix(repository)
        .unwrap_or(root)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

fn full_message(diagnostic: &Diagnostic) -> String {
    let help = diagnostic.help.iter().map(|help| format!("\nhelp: {help}"));
    help.fold(diagnostic.message.clone(), |message, help| message + &help)
}

pub(crate) fn sarif(root: &Path, diagnostics: &[Diagnostic]) -> Value {
    let prefix = prefix(root);
    let rules: BTreeMap<_, _> =
        diagnostics.iter().map(|one| (one.rule.name.as_str(), one.rule)).collect();
    let rules = rules.iter().map(|(name, rule)| {
        json!({
            "id": name,
            "shortDescription": { "text": rule.reason.split_inclusive(". ").next().unwrap_or_default().trim_end() },
            "help": { "text": format!("{}\n\n`skillmap explain {name}` has examples.", rule.reason) },
            "fullDescription": { "text": rule.reason.as_str() },
            "defaultConfiguration": { "level": rule.severity },
            "properties": { "code": rule.code.as_str() },
        })
    });
    let mut repeats = BTreeMap::<String, usize>::new();
    let results = diagnostics.iter().map(|one| {
        let print = fingerprint(one);
        let repeat = repeats.entry(print.clone()).or_default();
        *repeat += 1;
        let uri = uri::encode_path(&path::child(&prefix, &one.path));
        // GitHub shows no result that lacks a line.
        let region = json!({ "startLine": one.line.unwrap_or(1), "startColumn": one.column.unwrap_or(1) });
        json!({
            "ruleId": one.rule.name.as_str(),
            "level": one.severity,
            // GitHub reads only the key of this name.
            "partialFingerprints": { "primaryLocationLineHash": format!("{print}:{repeat}") },
            "message": { "text": full_message(one) },
            "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } }],
        })
    });
    let driver = json!({ "name": "skillmap", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>() });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results.collect::<Value>() }],
    })
}

pub(crate) fn github(root: &Path, diagnostics: &[Diagnostic]) -> String {
    let prefix = prefix(root);
    let data = |text: &str| {
        safe(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |one: &Diagnostic| {
        let level = if one.severity == Severity::Note { "notice" } else { one.severity.as_str() };
        let place =
            one.line.zip(one.column).map(|(line, column)| format!(",line={line},col={column}"));
        format!(
            "::{level} file={}{},title={}::{}\n",
            property(&path::child(&prefix, &one.path)),
            place.unwrap_or_default(),
            property(&format!("{} ({})", one.rule.name, one.rule.code.as_str())),
            data(&full_message(one)),
        )
    };
    diagnostics.iter().map(command).collect()
}
