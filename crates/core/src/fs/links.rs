//! Follows symlinks one step at a time, for callers that need more than where they end.

use std::path::{Component, Path, PathBuf};

/// Linux gives up after as many.
const MOST_LINKS: usize = 40;

/// The way that the system takes to a path.
pub(crate) struct Route {
    /// Each link on the way.
    pub(crate) links: Vec<PathBuf>,
    /// Where the way ends. Nothing need be there.
    pub(crate) end: PathBuf,
}

/// Resolves an absolute path, even one that leads nowhere.
pub(crate) fn route(absolute: &Path) -> Route {
    let mut route = Route { links: Vec::new(), end: PathBuf::new() };
    route.follow(absolute);
    route
}

/// Where an absolute path leads once every link is followed. Nothing need be there.
pub fn resolve(absolute: &Path) -> PathBuf {
    route(absolute).end
}

impl Route {
    fn follow(&mut self, path: &Path) {
        for component in path.components() {
            if component == Component::ParentDir {
                self.end.pop();
            } else if component != Component::CurDir {
                self.end.push(component);
                if self.links.len() < MOST_LINKS
                    && let Ok(target) = self.end.read_link()
                {
                    self.links.push(self.end.clone());
                    self.end.pop();
                    self.follow(&target);
                }
            }
        }
    }

    /// Every path at or above which a change could lead the way elsewhere.
    pub(crate) fn into_paths(self) -> impl Iterator<Item = PathBuf> {
        self.links.into_iter().chain([self.end])
    }
}

/// Whether a message may show what `file` holds. A link can give any file on the machine the name
/// of a source file, so the real one must lie under `root` and have that same name.
pub fn may_quote(root: &Path, file: &Path) -> bool {
    dunce::canonicalize(file)
        .is_ok_and(|real| real.starts_with(root) && real.file_name() == file.file_name())
}
