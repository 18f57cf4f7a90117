//! The Node library. Each function converts its arguments, makes one call, and converts the result.
//! `npm/index.d.cts` has the types.

#![allow(unsafe_code, missing_docs, reason = "napi's macros generate such code")]

mod arguments;
mod loading;
mod results;

use std::path::PathBuf;
use std::sync::LazyLock;

use napi::bindgen_prelude::{AsyncTask, Either, Object, Unknown};
use napi::{Env, Result};
use napi_derive::napi;
use rayon::{ThreadPool, ThreadPoolBuilder};
use skillmap_workspace::plain;

use self::arguments::Fields;
use self::loading::{Job, Loading};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DEFAULT_HITS: usize = 10;

/// A pool of the library's own, since parsing needs more stack than a host's threads may have.
static THREADS: LazyLock<ThreadPool> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().stack_size(skillmap_workspace::STACK_BYTES);
    builder.num_threads(skillmap_workspace::thread_count()).build().expect("threads can be started")
});

#[napi(catch_unwind)]
pub fn load_skills(dirs: Unknown<'_>) -> AsyncTask<Loading> {
    Loading::start(arguments::dirs(dirs).map(Job::Folders))
}

#[napi(catch_unwind)]
pub fn load_project(root: Unknown<'_>, shipped_plugins: String) -> AsyncTask<Loading> {
    let root = arguments::optional::<String>(root, "root", "a string");
    let shipped_plugins = PathBuf::from(shipped_plugins);
    Loading::start(root.map(|root| Job::Project { root: root.map(PathBuf::from), shipped_plugins }))
}

#[napi(catch_unwind)]
pub fn find_skill_by_name<'js>(
    skills: Unknown<'js>,
    query: Unknown<'js>,
) -> Result<Either<Object<'js>, ()>> {
    let (objects, skills) = arguments::skills(skills, Fields::Names)?;
    Ok(match plain::find(&skills, &arguments::required::<String>(query, "query", "a string")?) {
        Some(position) => Either::A(objects[position]),
        None => Either::B(()),
    })
}

#[napi(catch_unwind)]
pub fn format_skill_catalog(skills: Unknown<'_>, options: Unknown<'_>) -> Result<String> {
    let (_, skills) = arguments::skills(skills, Fields::Catalog)?;
    Ok(plain::catalog(skills, arguments::count(options, "maxChars")?))
}

#[napi(catch_unwind)]
pub fn format_skill_invocation(
    skill: Unknown<'_>,
    additional_instructions: Unknown<'_>,
) -> Result<String> {
    let object = arguments::required(skill, "skill", "an object")?;
    let skill = arguments::skill(&object, Fields::All)?;
    let added = arguments::optional::<String>(
        additional_instructions,
        "additionalInstructions",
        "a string",
    )?;
    Ok(plain::invocation(skill, &added.unwrap_or_default()))
}

#[napi(catch_unwind)]
pub fn search_skills<'js>(
    env: &'js Env,
    skills: Unknown<'js>,
    query: Unknown<'js>,
    options: Unknown<'js>,
) -> Result<Vec<Object<'js>>> {
    let (objects, skills) = arguments::skills(skills, Fields::All)?;
    let query = arguments::required::<String>(query, "query", "a string")?;
    let limit = arguments::count(options, "limit")?.unwrap_or(DEFAULT_HITS);
    let mut results = Vec::new();
    for (position, hit) in THREADS.install(|| plain::search(skills, &query, limit)) {
        let mut result = Object::new(env)?;
        result.set("skill", objects[position])?;
        result.set("score", f64::from(hit.score))?;
        result.set("reason", hit.reason)?;
        if let Some(line) = hit.line {
            result.set("line", line)?;
        }
        result.set("weak", hit.is_weak)?;
        results.push(result);
    }
    Ok(results)
}
