//! One operation as a skill.

use serde_json::{Value, json};
use skillmap_abi::{Http, Skill, path};

use crate::documents::Documents;
use crate::input::{Input, is_json};
use crate::schema::Bundle;
use crate::server;

pub(crate) struct Operation<'a> {
    pub(crate) url: &'a str,
    pub(crate) method: &'a str,
    /// The path item that holds it, and that item's file.
    pub(crate) item: &'a Value,
    pub(crate) file: &'a str,
    /// The document without its paths, and the document's file.
    pub(crate) root: &'a Value,
    pub(crate) root_file: &'a str,
}

impl Operation<'_> {
    pub(crate) fn own(&self) -> &Value {
        &self.item[self.method]
    }

    pub(crate) fn id(&self) -> String {
        match self.own()["operationId"].as_str() {
            Some(id) if path::is_local_id(id) => id.to_owned(),
            Some(id) if !path::slug(id).is_empty() => path::slug(id),
            _ => self.id_from_request(),
        }
    }

    pub(crate) fn id_from_request(&self) -> String {
        path::slug(&format!("{} {}", self.method, self.url))
    }

    /// The skill and the gaps in its schemas, or why it cannot be called.
    pub(crate) fn skill(
        &self,
        id: &str,
        documents: &mut Documents<'_, '_>,
    ) -> Result<(Skill, Vec<String>), String> {
        let text_of = |value: &Value| {
            value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
        };
        let (own, item) = (self.own(), self.item);
        let texts = [&own["summary"], &own["description"], &item["summary"], &item["description"]];
        let description = texts.into_iter().find_map(text_of);
        let description = description
            .unwrap_or_else(|| format!("Call {} {}.", self.method.to_uppercase(), self.url));
        let details = [&own["description"], &item["description"]].into_iter().filter_map(text_of);
        let details: Vec<_> = details.filter(|text| *text != description).collect();

        let mut call = Http::new(self.method, self.url);
        call.server = server::own_server(self)?;
        call.credentials = server::credentials(self, documents);
        let has_ref_siblings =
            !self.root["openapi"].to_string().trim_start_matches('"').starts_with("3.0");
        let (input, mut gaps) =
            Input::read(self, &mut call, Bundle::new(documents, "readOnly", has_ref_siblings))?;
        let is_partial = !gaps.is_empty();
        let output = self.output(&mut call, Bundle::new(documents, "writeOnly", has_ref_siblings));

        let mut skill =
            Skill::http(id, description, &call).input(&input).content(details.join("\n\n"));
        if is_partial {
            skill = skill.input_is_partial();
        }
        if let Some((output, more_gaps)) = output {
            skill = skill.output(&output);
            gaps.extend(more_gaps);
        }
        Ok((skill, gaps))
    }

    fn output(
        &self,
        call: &mut Http,
        mut bundle: Bundle<'_, '_, '_>,
    ) -> Option<(Value, Vec<String>)> {
        let mut schemas = Vec::new();
        let responses = self.own()["responses"].as_object()?;
        for (_, response) in responses.iter().filter(|(status, _)| status.starts_with('2')) {
            let (file, response) = bundle.documents.follow(self.file, response).ok()?;
            let Some(content) = response["content"].as_object() else { continue };
            let Some((name, media)) = content.iter().find(|(name, _)| is_json(name)) else {
                continue;
            };
            // The schema is that of the JSON form, so ask for it where the server has a choice.
            if content.len() > 1 && !name.contains('*') {
                call.accept.get_or_insert(name.clone());
            }
            schemas.push(bundle.convert(&file, &media["schema"], 0));
        }
        let root = if schemas.len() > 1 { json!({ "anyOf": schemas }) } else { schemas.pop()? };
        Some(bundle.finish(root))
    }
}
