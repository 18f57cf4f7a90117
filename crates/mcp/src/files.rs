//! `read_skill_file`: one resource, in a reply that a client will take.

use serde_json::{Value, json};
use skillmap_workspace::OpenSkill;

use crate::served::Served;
use crate::tools::text_block;
use crate::{calls, extension, paging};

pub(crate) fn read(
    snapshot: &Served,
    opened: &OpenSkill,
    path: &str,
    cursor: &str,
) -> Result<Value, String> {
    let OpenSkill { skill, resources, .. } = opened;
    // `read_skill` gives the base folder, so a model may start a path with it.
    let base = format!("{}/", skill.base_dir().display());
    let file = path.strip_prefix(&base).unwrap_or(path).trim_start_matches("./");
    let resources = resources.as_ref().ok_or_else(|| format!("`{}` has no files", skill.id()))?;
    let bytes = resources.read(file).map_err(|error| match snapshot.owner_of(skill, file) {
        Some((owner, inside)) if owner.id() != skill.id() => {
            let id = owner.id();
            if inside.is_empty() || owner.file_path().ends_with(&inside) {
                return format!("`{file}` is the skill `{id}`; call read_skill with that id");
            }
            format!("`{file}` belongs to the skill `{id}`; call read_skill_file with that id and the path `{inside}`")
        }
        _ => format!("cannot read `{file}`: {error}"),
    })?;
    let (size, uri) = (bytes.len(), snapshot.uri_of(skill, file).unwrap_or_default());
    let contents = extension::contents(&uri, file, bytes);
    if let Some(text) = contents["text"].as_str() {
        return paging::text_page(text, cursor).map(text_block);
    }
    let (blob, media_type) =
        (contents["blob"].as_str().unwrap_or_default(), contents["mimeType"].as_str());
    if let Some(image) = calls::image_block(blob, media_type.unwrap_or_default()) {
        return Ok(image);
    }
    if blob.len() > paging::PAGE_BYTES {
        let place = skill.base_dir().join(file);
        return Err(format!(
            "`{file}` is binary and has {size} bytes, too many for a reply; it lies at {}, and is the resource {uri}",
            place.display()
        ));
    }
    Ok(json!({ "type": "resource", "resource": contents }))
}
