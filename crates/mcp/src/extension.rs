//! The Skills extension and its resources. A skill that the extension's rules exclude is left out
//! here, and stays reachable through the tools.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use rmcp::ErrorData;
use rmcp::model::{DIRECTORY_MIME_TYPE, SKILL_MD, SkillResource, SkillResources};
use serde_json::{Value, json};
use skillmap_workspace::abi::path;
use skillmap_workspace::uri::encode_path;
use skillmap_workspace::{Audience, Child, Kind, Resources, Skill};

use crate::served::Served;
use crate::{Reply, paging};

/// The extension's limits for one skill.
const MOST_FILES: usize = 512;
const MOST_BYTES: u64 = 16 << 20;

/// Listing a skill reads and hashes all its files.
const SKILLS_PAGE: usize = 100;
const RESOURCES_PAGE: usize = 1000;

/// Each skill whose folder holds `uri`, innermost first, with its resources and the path in them.
fn holders<'a>(
    snapshot: &'a Served,
    uri: &'a str,
) -> impl Iterator<Item = (&'a Arc<Skill>, Resources, String)> {
    let longest = snapshot.addresses().longest_uri;
    path::ancestors(uri).skip_while(move |folder| folder.len() > longest).filter_map(
        move |folder| {
            let skill = snapshot.addresses().by_uri.get(folder)?;
            let file = percent_decode_str(path::strip(uri, folder)?).decode_utf8().ok()?;
            Some((skill, snapshot.open(skill).ok()?.resources?, file.into_owned()))
        },
    )
}

fn entry(snapshot: &Served, listed: &Skill) -> Option<Value> {
    let uri = snapshot.uri_of(listed, SKILL_MD)?;
    let opened = snapshot.open(listed).ok()?;
    let (frontmatter, resources) = (opened.skill.frontmatter()?, opened.resources?);
    let (others, has_more) = resources.files(MOST_FILES - 1);
    if has_more || !meets_the_standard(frontmatter) {
        return None;
    }
    let (mut files, mut total) = (Vec::new(), 0);
    for file in [SKILL_MD].into_iter().chain(others.iter().map(String::as_str)) {
        let bytes = resources.read(file).ok()?;
        total += bytes.len() as u64;
        // Hosts parse these very bytes, and find no frontmatter after a byte-order mark.
        if total > MOST_BYTES || (file == SKILL_MD && !bytes.starts_with(b"---")) {
            return None;
        }
        files.push(SkillResource::from_bytes(snapshot.uri_of(listed, file)?, &bytes));
    }
    let entry = rmcp::model::Skill::new(
        uri,
        serde_json::from_value(frontmatter.clone()).ok()?,
        SkillResources::Files(files),
    );
    entry.validate().ok().map(|()| json!(entry))
}

/// The official client rejects a whole listing if one entry breaks the Agent Skills standard, and
/// rmcp checks only part of that standard.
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

pub(crate) fn list_skills(snapshot: &Served, cursor: Option<&str>) -> Reply {
    let rest = paging::after(snapshot.skills(Audience::Model), cursor, paging::id)?;
    snapshot.addresses();
    // A page counts only skills that may be listed, so that callable ones make no empty pages.
    let mut candidates =
        rest.iter().enumerate().filter(|(_, skill)| skill.kind == Kind::Instructions);
    let size = candidates.nth(SKILLS_PAGE).map_or(rest.len(), |(position, _)| position);
    Ok(paging::page("skills", rest, size, paging::id, |skills| {
        skills.par_iter().filter_map(|skill| entry(snapshot, skill)).collect()
    }))
}

pub(crate) fn get_skill(snapshot: &Served, uri: &str) -> Reply {
    let skill =
        path::above(uri, SKILL_MD).and_then(|folder| snapshot.addresses().by_uri.get(folder));
    let entry = skill.and_then(|skill| entry(snapshot, skill));
    entry
        .map(|entry| json!({ "skill": entry }))
        .ok_or_else(|| ErrorData::invalid_params(format!("no skill is served at {uri}"), None))
}

fn own_resource(uri: &str, skill: &Skill) -> Value {
    json!({ "uri": uri, "name": skill.display_name(), "description": skill.description, "mimeType": "text/markdown" })
}

pub(crate) fn list_resources(snapshot: &Served, cursor: Option<&str>) -> Reply {
    let rest = paging::after(snapshot.skills(Audience::Model), cursor, paging::id)?;
    let resource = |skill: &Arc<Skill>| {
        let uri = snapshot
            .uri_of(skill, SKILL_MD)
            .filter(|_| path::file_name(&skill.from()) == SKILL_MD)?;
        Some(own_resource(&uri, skill))
    };
    Ok(paging::page("resources", rest, RESOURCES_PAGE, paging::id, |skills| {
        skills.iter().filter_map(resource).collect()
    }))
}

pub(crate) fn read_resource(snapshot: &Served, uri: &str) -> Reply {
    let found = holders(snapshot, uri)
        .find_map(|(_, resources, file)| Some(contents(uri, &file, resources.read(&file).ok()?)));
    let missing = || ErrorData::resource_not_found(format!("no file is served at {uri}"), None);
    found.map(|contents| json!({ "contents": [contents] })).ok_or_else(missing)
}

/// A file's exact bytes: as text if they are UTF-8, and otherwise in base64.
pub(crate) fn contents(uri: &str, file: &str, bytes: Vec<u8>) -> Value {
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

pub(crate) fn read_directory(snapshot: &Served, uri: &str, cursor: Option<&str>) -> Reply {
    let found = holders(snapshot, uri)
        .find_map(|(skill, resources, folder)| Some((skill, resources.children(&folder)?)));
    let (skill, children) = found
        .filter(|_| !uri.ends_with('/'))
        .ok_or_else(|| ErrorData::invalid_params(format!("no folder is served at {uri}"), None))?;
    let resource = |child: &Child| {
        let name = path::file_name(&child.path);
        let uri = path::child(uri, &encode_path(name));
        if child.path == SKILL_MD {
            return own_resource(&uri, skill);
        }
        let mime_type = if child.is_folder {
            DIRECTORY_MIME_TYPE
        } else {
            mime_type(name, "application/octet-stream")
        };
        json!({ "uri": uri, "name": name, "mimeType": mime_type })
    };
    let rest = paging::after(&children, cursor, |child| &child.path)?;
    Ok(paging::page(
        "resources",
        rest,
        RESOURCES_PAGE,
        |child| &child.path,
        |children| children.iter().map(resource).collect(),
    ))
}
