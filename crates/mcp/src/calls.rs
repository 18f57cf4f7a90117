//! Runs a skill for a tool, and puts what comes of it into a tool's result.

use serde_json::{Value, json};
use skillmap_workspace::{Call, Cancellation, Returned, Skill, SkillFailure, SkillLog};

use crate::served::Served;
use crate::tools::text_block;
use crate::{Settings, exact};

/// Claude Code refuses a result of over 25,000 tokens, and dense JSON has two bytes to a token.
pub(crate) const RESULT_BYTES: usize = 40_000;
/// Clients show an image or save a file, and do not count it as text.
const BASE64_BYTES: usize = 1 << 20;

/// `None` if no tool can call `skill`.
pub(crate) fn how_to_call(snapshot: &Served, settings: &Settings, skill: &Skill) -> Option<String> {
    match snapshot.tools.name_of(skill) {
        Some(name) => Some(format!("Call the `{name}` tool.")),
        None => settings.allows_run.then(|| {
            "Call the `run_skill` tool with this skill's id and an `input` that matches the schema.".into()
        }),
    }
}

pub(crate) fn run(
    snapshot: &Served,
    settings: &Settings,
    cancellation: Cancellation,
    skill: &Skill,
    input: &Value,
) -> Value {
    let call = Call {
        input: exact::to_text(input),
        settings: settings.call.clone(),
        is_for_model: true,
        is_pretty: false,
        cancellation,
        log: SkillLog::Stderr,
    };
    match snapshot.run(skill, &call) {
        Ok(Returned { json, is_bytes: true }) if json.len() <= BASE64_BYTES => as_file(&json),
        Ok(Returned { json, .. }) => as_result(json),
        Err(error) => {
            let mut failure = SkillFailure::from(error);
            // The message holds the start of the body.
            failure.body.take_if(|body| body.to_string().len() > RESULT_BYTES / 2);
            let mut result = as_result(json!(failure).to_string());
            result["isError"] = true.into();
            result
        }
    }
}

fn as_result(json: String) -> Value {
    if json.len() > RESULT_BYTES {
        let start = &json[..json.floor_char_boundary(RESULT_BYTES)];
        let (shown, all) = (start.len(), json.len());
        let notice = format!(
            "[The result was cut: these are the first {shown} of {all} bytes. Ask for less, if the input allows.]"
        );
        return json!({ "content": [text_block(format!("{start}\n{notice}"))] });
    }
    // Clients of the old era take only an object here.
    let structured = serde_json::from_str(&json).ok().filter(Value::is_object);
    let structured = structured.filter(|_| !exact::has_long_integer(&json));
    let mut result = json!({ "content": [text_block(json)] });
    if let Some(structured) = structured {
        result["structuredContent"] = structured;
    }
    result
}

fn as_file(json: &str) -> Value {
    let file: Value = serde_json::from_str(json).unwrap_or_default();
    let media_type = file["mediaType"].as_str().filter(|name| !name.is_empty());
    let media_type = media_type.unwrap_or("application/octet-stream");
    let block = image_block(file["base64"].as_str().unwrap_or_default(), media_type)
        .unwrap_or_else(|| {
            let resource =
                json!({ "uri": "result:bytes", "mimeType": media_type, "blob": file["base64"] });
            json!({ "type": "resource", "resource": resource })
        });
    json!({ "content": [block] })
}

/// `None` unless this is an image that models can be shown.
pub(crate) fn image_block(base64: &str, media_type: &str) -> Option<Value> {
    let is_image = matches!(media_type, "image/png" | "image/jpeg" | "image/gif" | "image/webp");
    (is_image && base64.len() <= BASE64_BYTES)
        .then(|| json!({ "type": "image", "data": base64, "mimeType": media_type }))
}
