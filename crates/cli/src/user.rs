//! What the environment says about the user's own files.

use std::path::{Path, PathBuf};

use skillmap_core::config::CLIENT_LOCATIONS;

/// The user's folders of skills, in rank order.
pub(crate) fn skill_folders() -> impl Iterator<Item = PathBuf> {
    let claude_folder =
        variable("CLAUDE_CONFIG_DIR").and_then(|path| std::path::absolute(path).ok());
    CLIENT_LOCATIONS.into_iter().filter_map(move |location| match &claude_folder {
        Some(folder) if location == ".claude/skills" => Some(folder.join("skills")),
        _ => Some(std::env::home_dir()?.join(location)),
    })
}

pub(crate) fn trust_file() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("skillmap").join("trust.json"))
}

/// Git's `core.excludesFile`, or its default. `git_dir` holds a repository's own config.
pub(crate) fn global_ignore_file(git_dir: Option<&Path>) -> Option<PathBuf> {
    let home = std::env::home_dir();
    let of_repository =
        git_dir.and_then(|dir| gix_config::File::from_git_dir(dir.into(), None).ok());
    let config = of_repository.or_else(|| gix_config::File::from_globals().ok());
    if let Some(path) = config.and_then(|config| config.path("core.excludesFile")) {
        let context = gix_config::path::interpolate::Context {
            home_dir: home.as_deref(),
            ..Default::default()
        };
        let path = path.interpolate(context).ok()?;
        // A relative path starts at the top of the working tree.
        return Some(git_dir.and_then(Path::parent).map_or(path.clone(), |top| top.join(path)));
    }
    Some(variable("XDG_CONFIG_HOME").or_else(|| Some(home?.join(".config")))?.join("git/ignore"))
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
