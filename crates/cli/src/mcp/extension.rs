//! The Skills extension and its resources. A skill that the extension's rules exclude is left out
//! here, and stays reachable through the tools.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use rayon::prelude::*;
use rmcp::ErrorData;
use rmcp::model::{DIRECTORY_MIME_TYPE, SKILL_MD, SkillResource, SkillResources};
use serde_json::{Value, json};
use skillmap_core::abi::path;
use skillmap_core::{Child, Kind, Resources, Skill};

use super::snapshot::{Addresses, Snapshot};
use super::{Reply, paging};
use crate::report::ci::NOT_IN_PATH;

const SCHEME: &str = "skill://";
/// The extension's limits for one skill.
const MOST_FILES: usize = 512;
const MOST_BYTES: u64 = 16 << 20;

/// Listing a skill reads and hashes all its files.
const SKILLS_PAGE: usize = 100;
const RESOURCES_PAGE: usize = 1000;

/// `skill://<scope>/<id>`, which must end in the skill's declared name.
fn addresses(snapshot: &Snapshot) -> &Addresses {
    snapshot.addresses.get_or_init(|| {
        let mut addresses = Addresses::default();
        for skill in snapshot.visible.iter().filter(|skill| skill.kind == Kind::Instructions) {
            let name = skill.display_name();
            let own = path::child(skill.scope(), skill.local_id());
            let above = if name == skill.slash_name() { path::parent(&own) } else { &own };
            // `a:b` and `a/b` are two ids with one path.
            let spellings = (1..).map(|number| {
                if number == 1 {
                    above.to_owned()
                } else {
                    path::child(above, &format!("~{number}"))
                }
            });
            let mut uris = spellings.map(|above| {
                format!("{SCHEME}{}", encode(&path::child(&above, &name.replace(['/', '.'], "-"))))
            });
            let uri = uris
                .find(|uri| !addresses.by_uri.contains_key(uri))
                .expect("the numbers do not end");
            addresses.by_id.insert(skill.id().to_owned(), uri.clone());
            addresses.longest_uri = addresses.longest_uri.max(uri.len());
            addresses.by_uri.insert(uri, skill.clone());
        }
        addresses
    })
}

fn encode(path: &str) -> String {
    utf8_percent_encode(path, NOT_IN_PATH).to_string()
}

pub(super) fn uri_of(snapshot: &Snapshot, skill: &Skill, file: &str) -> Option<String> {
    Some(path::child(addresses(snapshot).by_id.get(skill.id())?, &encode(file)))
}

/// Each skill whose folder holds `uri`, innermost first, with its resources and the path in them.
fn holders<'a>(
    snapshot: &'a Snapshot,
    uri: &'a str,
) -> impl Iterator<Item = (&'a Arc<Skill>, Resources, String)> {
    let longest = addresses(snapshot).longest_uri;
    path::ancestors(uri).skip_while(move |folder| folder.len() > longest).filter_map(
        move |folder| {
            let skill = addresses(snapshot).by_uri.get(folder)?;
            let file = percent_decode_str(path::strip(uri, folder)?).decode_utf8().ok()?;
            Some((skill, snapshot.open(skill).ok()?.resources?, file.into_owned()))
        },
    )
}

fn entry(snapshot: &Snapshot, listed: &Skill) -> Option<Value> {
    let uri = uri_of(snapshot, listed, SKILL_MD)?;
    let opened = snapshot.open(listed).ok()?;
    let (frontmatter, resources) = (opened.skill.frontmatter()?, opened.resources?);
    let (others, has_more) = resources.files(MOST_FILES - 1);
    (!has_more && meets_the_standard(frontmatter)).then_some(())?;
    let (mut files, mut total) = (Vec::new(), 0);
    for file in [SKILL_MD].into_iter().chain(others.iter().map(String::as_str)) {
        let bytes = resources.read(file).ok()?;
        total += bytes.len() as u64;
        // Hosts parse these very bytes, and find no frontmatter after a byte-order mark.
        (total <= MOST_BYTES && (file != SKILL_MD || bytes.starts_with(b"---"))).then_some(())?;
        files.push(SkillResource::from_bytes(uri_of(snapshot, listed, file)?, &bytes));
    }
    let entry = rmcp::model::Skill::new(
        uri,
        serde_json::from_value(frontmatter.clone()).ok()?,
        SkillResources::Files(files),
    );
    entry.validate().ok().map(|()| json!(entry))
}

/// The official client rejects a whole listing over one entry that does not. rmcp checks less.
fn meets_the_standard(frontmatter: &Value) -> bool {
    let has_length = |value: &Value, most| {
        value.as_str().is_some_and(|text| (1..=most).contains(&text.chars().count()))
    };
    let is_map_of_text =
        |value: &Value| value.as_object().is_some_and(|map| map.values().all(Value::is_string));
    frontmatter["name"].as_str().is_some_and(str::is_ascii)
        && has_length(&frontmatter["description"], 1024)
        && frontmatter.get("compatibility").is_none_or(|text| has_length(text, 500))
        && frontmatter.get("metadata").is_none_or(is_map_of_text)
}

pub(super) fn list_skills(snapshot: &Snapshot, cursor: Option<&str>) -> Reply {
    let rest = paging::after(&snapshot.visible, cursor, paging::id)?;
    addresses(snapshot);
    // A page counts only skills that may be listed, so that callable ones make no empty pages.
    let mut candidates =
        rest.iter().enumerate().filter(|(_, skill)| skill.kind == Kind::Instructions);
    let size = candidates.nth(SKILLS_PAGE).map_or(rest.len(), |(position, _)| position);
    Ok(paging::page("skills", (rest, size), paging::id, |skills| {
        skills.par_iter().filter_map(|skill| entry(snapshot, skill)).collect()
    }))
}

pub(super) fn get_skill(snapshot: &Snapshot, uri: &str) -> Reply {
    let skill =
        path::above(uri, SKILL_MD).and_then(|folder| addresses(snapshot).by_uri.get(folder));
    let entry = skill.and_then(|skill| entry(snapshot, skill));
    entry
        .map(|entry| json!({ "skill": entry }))
        .ok_or_else(|| ErrorData::invalid_params(format!("no skill is served at {uri}"), None))
}

fn own_resource(uri: &str, skill: &Skill) -> Value {
    json!({ "uri": uri, "name": skill.display_name(), "description": skill.description, "mimeType": "text/markdown" })
}

pub(super) fn list_resources(snapshot: &Snapshot, cursor: Option<&str>) -> Reply {
    let rest = paging::after(&snapshot.visible, cursor, paging::id)?;
    let resource = |skill: &Arc<Skill>| {
        let uri = uri_of(snapshot, skill, SKILL_MD)
            .filter(|_| path::file_name(&skill.from()) == SKILL_MD)?;
        Some(own_resource(&uri, skill))
    };
    Ok(paging::page("resources", (rest, RESOURCES_PAGE), paging::id, |skills| {
        skills.iter().filter_map(resource).collect()
    }))
}

pub(super) fn read_resource(snapshot: &Snapshot, uri: &str) -> Reply {
    let found = holders(snapshot, uri)
        .find_map(|(_, resources, file)| Some(contents(uri, &file, resources.read(&file).ok()?)));
    let missing = || ErrorData::resource_not_found(format!("no file is served at {uri}"), None);
    found.map(|contents| json!({ "contents": [contents] })).ok_or_else(missing)
}

/// A file's exact bytes: as text if they are UTF-8, and otherwise in base64.
pub(super) fn contents(uri: &str, file: &str, bytes: Vec<u8>) -> Value {
    match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => {
            json!({ "uri": uri, "mimeType": mime_type(file, "text/plain"), "text": text })
        }
        other => {
            let blob = BASE64_STANDARD
                .encode(other.map_or_else(|error| error.into_bytes(), String::into_bytes));
            json!({ "uri": uri, "mimeType": mime_type(file, "application/octet-stream"), "blob": blob })
        }
    }
}

fn mime_type(file: &str, otherwise: &'static str) -> &'static str {
    // The registry gives `.ts` to MPEG streams.
    mime_guess::from_path(file).first_raw().filter(|_| !file.ends_with(".ts")).unwrap_or(otherwise)
}

pub(super) fn read_directory(snapshot: &Snapshot, uri: &str, cursor: Option<&str>) -> Reply {
    let found = holders(snapshot, uri)
        .find_map(|(skill, resources, folder)| Some((skill, resources.children(&folder)?)));
    let (skill, children) = found
        .filter(|_| !uri.ends_with('/'))
        .ok_or_else(|| ErrorData::invalid_params(format!("no folder is served at {uri}"), None))?;
    let resource = |child: &Child| {
        let name = path::file_name(&child.path);
        let uri = path::child(uri, &encode(name));
        match child.is_folder {
            _ if child.path == SKILL_MD => own_resource(&uri, skill),
            true => json!({ "uri": uri, "name": name, "mimeType": DIRECTORY_MIME_TYPE }),
            false => {
                json!({ "uri": uri, "name": name, "mimeType": mime_type(name, "application/octet-stream") })
            }
        }
    };
    let rest = paging::after(&children, cursor, |child| &child.path)?;
    Ok(paging::page(
        "resources",
        (rest, RESOURCES_PAGE),
        |child| &child.path,
        |children| children.iter().map(resource).collect(),
    ))
}
