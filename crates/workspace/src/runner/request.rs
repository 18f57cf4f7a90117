//! What a worker is told about one call.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use skillmap_core::config::RunConfig;
use skillmap_core::model::{Kind, Skill};

use super::program::Setup;
use super::{Call, CallSettings, RunError};
use crate::uri;

pub(super) struct RequestParts<'a> {
    pub(super) root: &'a Path,
    pub(super) config: &'a RunConfig,
    pub(super) setup: &'a Setup,
    pub(super) skill: &'a Skill,
    pub(super) call: &'a Call,
}

impl RequestParts<'_> {
    pub(super) fn timeout(&self) -> Option<Duration> {
        self.call.settings.timeout.or(self.config.timeout)
    }

    /// The `WorkerRequest` of `js/worker.ts`.
    pub(super) fn to_json(&self) -> Result<Value, RunError> {
        let Self { root, config, skill, call, .. } = *self;
        let mut request = json!({
            "id": skill.id(),
            "kind": skill.kind.as_str(),
            "input": call.input,
            "ctx": self.ctx()?,
            "isForModel": call.is_for_model,
            "indent": if call.is_pretty { 2 } else { 0 },
        });
        let how = match &skill.kind {
            Kind::Instructions => return Err(RunError::NotCallable(skill.id().clone())),
            Kind::Http(http) => json!(http),
            Kind::Command(command) => json!(command),
            Kind::Module => {
                request["file"] = file_url(&skill.real_file()).into();
                if let Some(context) = &config.context {
                    let file = root.join(context.as_str());
                    if !file.is_file() {
                        return Err(RunError::NoContext(context.to_string()));
                    }
                    request["context"] = file_url(&file).into();
                }
                return Ok(request);
            }
        };
        request["definition"] =
            json!({ "id": skill.id(), "input": skill.input, "folder": skill.scope(), "call": how });
        Ok(request)
    }

    /// Only an `http` skill gets credentials, and only it is stopped by a variable that is not set.
    fn ctx(&self) -> Result<Value, RunError> {
        let Self { root, config, setup, skill, call } = *self;
        let mut ctx = json!({ "root": root });
        if let Some(timeout) = self.timeout() {
            ctx["timeout"] = json!(timeout.as_millis());
        }
        let mut secrets = Vec::new();
        let mut expand = |setting: &str, place: String, encode: fn(&str, &str) -> String| {
            let missing = |name| RunError::MissingVariable { name, place };
            setup.environment.expand(setting, &mut secrets, encode).map_err(missing)
        };
        let configured = config.http_for(skill).and_then(|table| table.base_url.as_ref());
        let base_url = call.settings.base_url.as_ref().or(configured).or(config.base_url.as_ref());
        let base_url = base_url.map(|url| expand(url, "the base URL".into(), for_url));
        if !matches!(skill.kind, Kind::Http(_)) {
            if let Some(Ok(base_url)) = base_url {
                ctx["baseUrl"] = base_url.into();
            }
            return Ok(ctx);
        }
        ctx["baseUrl"] = base_url.transpose()?.into();
        for (name, value) in headers_for(skill, config, &call.settings).into_values() {
            let as_it_is = |_: &str, value: &str| value.to_owned();
            ctx["headers"][name] = expand(value, format!("the header {name}"), as_it_is)?.into();
        }
        // A variable that holds a whole address is what a message must show.
        secrets.retain(|value| !value.contains("://") && value.parse::<u16>().is_err());
        ctx["redact"] = secrets.into();
        Ok(ctx)
    }
}

/// The name and the unexpanded value of each header that `skill` always sends, by its name in lower case.
pub(super) fn headers_for<'a>(
    skill: &Skill,
    config: &'a RunConfig,
    settings: &'a CallSettings,
) -> BTreeMap<String, (&'a str, &'a str)> {
    let configured = config.http_for(skill).into_iter().flat_map(|table| &table.headers);
    let all = configured.chain(settings.headers.iter().map(|(name, value)| (name, value)));
    all.map(|(name, value)| (name.to_lowercase(), (name.as_str(), value.as_str()))).collect()
}

/// A variable may be a whole address, but in the query it is one value: a key often holds `+`.
fn for_url(before: &str, value: &str) -> String {
    if before.contains('?') { uri::encode_path(value) } else { value.to_owned() }
}

fn file_url(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", uri::encode_path(path.trim_start_matches('/')).replace("%3A", ":"))
}
