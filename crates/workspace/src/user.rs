//! What the environment says about the user's own files.

use std::path::{Path, PathBuf};

use gix_config::Source;
use gix_config::file::{Metadata, includes};
use gix_config::path::interpolate;
use skillmap_core::config::CLIENT_LOCATIONS;

/// The user's folders of skills, in rank order.
pub(crate) fn skill_folders() -> impl Iterator<Item = PathBuf> {
    CLIENT_LOCATIONS.into_iter().filter_map(client_folder)
}

/// Where this user has a client's folder such as `.claude/skills`.
pub(crate) fn client_folder(location: &str) -> Option<PathBuf> {
    let moved = match location {
        ".claude/skills" => variable("CLAUDE_CONFIG_DIR"),
        ".codex/skills" => variable("CODEX_HOME"),
        _ => None,
    };
    match moved {
        Some(folder) => std::path::absolute(folder.join("skills")).ok(),
        None => Some(std::env::home_dir()?.join(location)),
    }
}

pub(crate) fn trust_file() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("skillmap").join("trust.json"))
}

/// Git's `core.excludesFile`, or its default. `git_dir` holds a repository's own config.
pub(crate) fn global_ignore_file(git_dir: Option<&Path>) -> Option<PathBuf> {
    let home = std::env::home_dir();
    let context = interpolate::Context { home_dir: home.as_deref(), ..Default::default() };
    if let Some(path) =
        git_config(git_dir, context).and_then(|config| config.path("core.excludesFile"))
    {
        let path = path.interpolate(context).ok()?;
        // A relative path starts at the top of the working tree.
        return Some(git_dir.and_then(Path::parent).map_or(path.clone(), |top| top.join(path)));
    }
    Some(variable("XDG_CONFIG_HOME").or_else(|| Some(home?.join(".config")))?.join("git/ignore"))
}

/// gix-config's own list of sources starts `git`, which the PATH could take from a clone.
fn git_config(
    git_dir: Option<&Path>,
    context: interpolate::Context<'_>,
) -> Option<gix_config::File> {
    let mut files = Vec::new();
    for source in [Source::System, Source::Git, Source::User, Source::Local] {
        let path = match source {
            Source::Local => git_dir.map(|dir| dir.join("config")),
            _ => source.storage_location(&mut |name| std::env::var_os(name)),
        };
        files
            .extend(path.filter(|path| path.is_file()).map(|path| Metadata::from(source).at(path)));
    }
    let conditional = includes::conditional::Context { git_dir, ..Default::default() };
    let mut includes = includes::Options::follow(context, conditional);
    includes.err_on_missing_config_path = false;
    let options = gix_config::file::init::Options { includes, ..Default::default() };
    gix_config::File::from_paths_metadata(files, options).ok()?
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
