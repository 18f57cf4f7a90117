//! Where an operation is served, and what its server wants for authentication.

use serde_json::Value;
use skillmap_abi::Credential;

use crate::documents::Documents;
use crate::operation::Operation;

/// The server of the operation or its path, if that is not the document's, for which the caller's
/// base URL stands. One at the document's own origin is given as a path, so that it moves with the
/// base URL.
pub(crate) fn own_server(operation: &Operation<'_>) -> Result<Option<String>, String> {
    let Some(own) = first_url(operation.own()).or_else(|| first_url(operation.item)) else {
        return Ok(None);
    };
    if own.contains('{') {
        return Err(format!("its server `{own}` has a variable with no default"));
    }
    let shared = first_url(operation.root).unwrap_or_default();
    if own == shared {
        return Ok(None);
    }
    let (origin, path) = split_origin(&own);
    if origin.is_empty() || origin == split_origin(&shared).0 {
        return Ok(Some(format!("/{}", path.trim_start_matches(['.', '/']))));
    }
    if !origin.starts_with("http://") && !origin.starts_with("https://") || origin.contains('@') {
        return Err("its server is not a plain HTTP address".into());
    }
    Ok(Some(own))
}

fn first_url(holder: &Value) -> Option<String> {
    let server = &holder["servers"][0];
    let mut url = server["url"].as_str()?.to_owned();
    for (name, variable) in server["variables"].as_object().into_iter().flatten() {
        let default = match &variable["default"] {
            Value::Null => continue,
            Value::String(text) => text.clone(),
            number => number.to_string(),
        };
        url = url.replace(&format!("{{{name}}}"), &default);
    }
    Some(url)
}

fn split_origin(url: &str) -> (&str, &str) {
    let Some(start) = url.find("//").map(|slashes| slashes + 2) else { return ("", url) };
    url.split_at(url[start..].find('/').map_or(url.len(), |slash| start + slash))
}

/// What the first of the operation's security requirements asks for. `security: []` asks for nothing.
pub(crate) fn credentials(
    operation: &Operation<'_>,
    documents: &mut Documents<'_, '_>,
) -> Vec<Credential> {
    let requirements = operation.own().get("security").unwrap_or(&operation.root["security"]);
    let requirements = requirements.as_array().into_iter().flatten().filter_map(Value::as_object);
    let names = requirements.into_iter().find(|names| !names.is_empty()).into_iter().flatten();
    let credential = |(name, _)| {
        let declared = &operation.root["components"]["securitySchemes"][name];
        let (_, scheme) = documents.follow(operation.root_file, declared).ok()?;
        let text = |key: &str| scheme[key].as_str().map(str::to_owned);
        let word = match scheme["type"].as_str()? {
            "apiKey" => {
                return Some(Credential { place: text("in")?, name: text("name")?, scheme: None });
            }
            "http" => capitalized(&text("scheme")?),
            "oauth2" | "openIdConnect" => "Bearer".into(),
            _ => return None,
        };
        Some(Credential {
            place: "header".into(),
            name: "Authorization".into(),
            scheme: Some(word),
        })
    };
    names.filter_map(credential).collect()
}

fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
