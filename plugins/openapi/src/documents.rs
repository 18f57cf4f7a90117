//! Parses documents and follows `$ref` between them.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use skillmap_abi::{Host, decode, path};

/// The longest chain of `$ref` to `$ref` that is followed, since a chain can be a cycle.
const LONGEST_CHAIN: usize = 32;

pub(crate) fn parse(file: &str, text: &str) -> Result<Value, String> {
    if file.ends_with(".json") {
        return serde_json::from_str(text).map_err(|error| format!("invalid JSON: {error}"));
    }
    // In YAML 1.2, which OpenAPI names, `no` and `on` are text.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options)
        .map_err(|error| format!("invalid YAML: {error}"))
}

/// A file, and a JSON pointer into it.
pub(crate) type Address = (String, String);

pub(crate) struct Documents<'a, 'h> {
    host: &'a Host<'h>,
    parsed: HashMap<String, Result<Value, String>>,
}

impl<'a, 'h> Documents<'a, 'h> {
    pub(crate) fn new(host: &'a Host<'h>, file: &str, root: Value) -> Self {
        Self { host, parsed: HashMap::from([(file.to_owned(), Ok(root))]) }
    }

    /// What a `$ref` in `file` points at.
    pub(crate) fn resolve(
        &mut self,
        file: &str,
        reference: &str,
    ) -> Result<(Address, &Value), String> {
        let (target, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let target = match target {
            "" => Some(file.to_owned()),
            _ if target.contains("://") => None,
            _ => path::join(path::parent(file), &percent_decode_str(target).decode_utf8_lossy()),
        };
        let target = target.ok_or_else(|| format!("`{reference}` is outside the root"))?;
        let document = self.parsed.entry(target.clone()).or_insert_with(|| {
            let bytes = self.host.read(&target).map_err(|error| error.to_string())?;
            parse(&target, &decode(&bytes).ok_or("is not UTF-8 text")?)
                .map_err(|error| format!("holds {error}"))
        });
        let pointer = percent_decode_str(pointer).decode_utf8_lossy().into_owned();
        let value =
            document.as_ref().map_err(|fault| format!("`{target}` {fault}"))?.pointer(&pointer);
        Ok(((target, pointer), value.ok_or_else(|| format!("`{reference}` points at nothing"))?))
    }

    /// An object that may be a reference, and the file in which it really lies.
    pub(crate) fn follow(&mut self, file: &str, value: &Value) -> Result<(String, Value), String> {
        let (mut file, mut value) = (file.to_owned(), value.clone());
        for _ in 0..LONGEST_CHAIN {
            let Some(reference) = value["$ref"].as_str() else { return Ok((file, value)) };
            let ((target, _), found) = self.resolve(&file, reference)?;
            (file, value) = (target, found.clone());
        }
        Err("its references form a cycle".into())
    }
}
