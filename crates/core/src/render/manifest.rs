//! The public JSON formats. Skills have their own types here, so that a change to the engine cannot
//! alter them by accident. The serde attributes of `model::Diagnostic` are part of the format too.

use std::borrow::Cow;
use std::io;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter};
use skillmap_abi::Metadata;

use super::typescript;
use crate::model::{CompleteView, Diagnostic, Index, Json, ManifestItem, Origin, Skill, text};

/// The version of the manifest's format.
pub const VERSION: u64 = 1;
/// The manifest's file name, inside the output folder.
pub const FILE_NAME: &str = "manifest.json";
/// `generatedAt` when no timestamp is asked for.
pub const EPOCH: &str = "1970-01-01T00:00:00.000Z";

/// Every skill of a project.
#[derive(JsonSchema)]
#[schemars(title = "skillmap manifest", rename_all = "camelCase")]
#[expect(dead_code, reason = "it gives the schema; `write` emits the same fields in parallel")]
struct Manifest<'a> {
    /// The version of this format.
    #[schemars(extend("const" = VERSION))]
    version: u64,
    /// The epoch, unless `--timestamp` was given. No comparison looks at it.
    generated_at: String,
    /// Sorted by id.
    skills: Vec<ManifestEntry<'a>>,
}

/// One skill.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Entry")]
pub struct ManifestEntry<'a> {
    /// `scope:local`, or just the local id at the root.
    id: &'a str,
    /// Whether a person or skillmap wrote the file at `path`.
    #[schemars(extend("enum" = ["static", "generated"]))]
    source: &'static str,
    /// The skill's file, relative to the root.
    path: Cow<'a, str>,
    /// What it does and when to use it.
    description: &'a str,
    /// What an agent does with it.
    #[schemars(extend("enum" = ["instructions", "module", "http", "command"]))]
    kind: &'static str,
    /// The scanner that found it.
    scanner: &'a str,
    /// The file that a generated skill was made from.
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<Cow<'a, str>>,
    /// `algorithm:hex` of the file at `path`, whatever its encoding and line ends. Of a
    /// SKILL.md it covers only the frontmatter.
    digest: String,
    /// The JSON Schema of its input.
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<&'a Json>,
    /// The JSON Schema of its result.
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<&'a Json>,
    #[serde(flatten)]
    metadata: Option<&'a Metadata>,
}

impl Serialize for ManifestItem<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Scanned(skill) => skill.entry().serialize(serializer),
            Self::Kept(entry) => entry.serialize(serializer),
        }
    }
}

/// A skill as `list --json` prints it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed<'a> {
    #[serde(flatten)]
    entry: ManifestEntry<'a>,
    origin: Origin,
    scope: &'a str,
    display_name: &'a str,
    slash_name: &'a str,
    /// The entry has this key when it is true.
    #[serde(skip_serializing_if = "Clone::clone")]
    disable_model_invocation: bool,
}

impl Skill {
    /// `static` or `generated`.
    pub fn source(&self) -> &'static str {
        if self.kind.is_generated() { "generated" } else { "static" }
    }

    /// A hash of the file at [`path`](Self::path), or of its header if it has one.
    pub(crate) fn digest(&self) -> String {
        let of_module = || text::digest(typescript::module(self).unwrap_or_default().as_bytes());
        let of_source = self.header.map(|header| header.digest).or(self.source_digest);
        format!("xxh3:{:032x}", of_source.unwrap_or_else(of_module))
    }

    /// The skill as the manifest holds it.
    pub fn entry(&self) -> ManifestEntry<'_> {
        ManifestEntry {
            id: &self.id,
            source: self.source(),
            path: self.path(),
            description: &self.description,
            kind: self.kind.as_str(),
            scanner: &self.scanner,
            from: self.kind.is_generated().then(|| self.from()),
            digest: self.digest(),
            input: self.input.as_ref(),
            output: self.output.as_ref(),
            metadata: self.metadata.as_deref(),
        }
    }

    /// The skill as `list --json` prints it.
    pub fn listed(&self) -> Listed<'_> {
        Listed {
            entry: self.entry(),
            origin: self.origin(),
            scope: self.scope(),
            display_name: self.display_name(),
            slash_name: self.slash_name(),
            disable_model_invocation: !self.is_model_invocable(),
        }
    }
}

/// The manifest's JSON Schema.
pub fn schema() -> schemars::Schema {
    schemars::schema_for!(Manifest<'_>)
}

/// Writes the manifest.
pub fn write(
    out: &mut impl io::Write,
    view: CompleteView<'_>,
    generated_at: &str,
) -> io::Result<()> {
    write!(
        out,
        "{{\n  \"version\": {VERSION},\n  \"generatedAt\": {},\n",
        serde_json::to_string(generated_at)?
    )?;
    write_array(out, "skills", &view.items(), |item| item)?;
    out.write_all(b"\n}\n")
}

/// Writes what `list --json` prints.
pub fn write_list(out: &mut impl io::Write, index: &Index) -> io::Result<()> {
    out.write_all(b"{\n")?;
    write_array(out, "skills", &index.skills, |skill| skill.listed())?;
    out.write_all(b",\n")?;
    write_array(out, "diagnostics", &index.diagnostics, |diagnostic| diagnostic)?;
    out.write_all(b"\n}\n")
}

/// Writes what `check --format json` prints.
pub fn write_diagnostics(out: &mut impl io::Write, diagnostics: &[Diagnostic]) -> io::Result<()> {
    out.write_all(b"{\n")?;
    write_array(out, "diagnostics", diagnostics, |diagnostic| diagnostic)?;
    out.write_all(b"\n}\n")
}

/// Writes one key of an indented top-level object, rendering its items on all threads.
fn write_array<'a, T: Sync, S: Serialize>(
    out: &mut impl io::Write,
    key: &str,
    items: &'a [T],
    view: impl Fn(&'a T) -> S + Sync,
) -> io::Result<()> {
    let render = |chunk: &'a [T]| {
        // Opening two arrays that go nowhere gives the formatter the items' indentation.
        let mut indented = PrettyFormatter::new();
        indented.begin_array(&mut io::sink())?;
        indented.begin_array(&mut io::sink())?;
        let mut bytes = Vec::with_capacity(chunk.len() * 768);
        for item in chunk {
            bytes.extend_from_slice(b",\n    ");
            view(item).serialize(&mut serde_json::Serializer::with_formatter(
                &mut bytes,
                indented.clone(),
            ))?;
        }
        Ok(bytes)
    };
    write!(out, "  \"{key}\": [")?;
    let mut leading_comma = 1;
    // In batches, so that memory does not grow with the output.
    for batch in items.chunks(1024) {
        for bytes in batch.par_chunks(64).map(render).collect::<io::Result<Vec<_>>>()? {
            out.write_all(&bytes[std::mem::take(&mut leading_comma)..])?;
        }
    }
    out.write_all(if items.is_empty() { b"]" } else { b"\n  ]" })
}
