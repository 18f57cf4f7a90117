//! What each agent client sees when it starts in the working folder.

mod budget;
mod flaws;
mod folders;
mod table;
mod view;

use std::collections::BTreeMap;
use std::path::PathBuf;

use skillmap_abi::path;
use skillmap_core::discover::SkillDir;
use skillmap_core::model::{Index, Origin, RelPath, text};

pub(crate) use self::budget::over_budget;
pub use self::budget::{Fit, OverBudget};
pub(crate) use self::flaws::{Flaw, LONGEST_DESCRIPTION, LONGEST_NAME};
use self::folders::Reader;
use self::table::Namesakes;
pub use self::table::{CLIENTS, Client, Evidence};
pub use self::view::{ClientView, Missed, Seen};
use crate::by_file::SkillsByFile;
use crate::{Error, Result, Scanned, Workspace, user};
pub(crate) use skillmap_core::discover::SKILL_FILE;

impl Client {
    fn reads_any(&self, targets: &[RelPath]) -> bool {
        targets.iter().any(|target| self.project_folders.contains(&target.as_str()))
    }

    fn folders_at_home(&self) -> impl Iterator<Item = PathBuf> {
        self.user_folders.iter().filter_map(|folder| user::client_folder(folder))
    }
}

impl Workspace {
    /// What the client with this id sees, or else what each one does.
    pub fn clients(&self, id: Option<&str>) -> Result<Scanned<Vec<ClientView>>> {
        let clients: Vec<_> =
            CLIENTS.iter().filter(|client| id.is_none_or(|id| id == client.id)).collect();
        if let Some(id) = id.filter(|_| clients.is_empty()) {
            let help = text::suggest(id, CLIENTS.iter().map(|client| client.id));
            return Err(Error::usage(format!("no client is called `{id}`; {help}")));
        }
        let mut request = self.context.agent_view();
        if let Some(agent) = &mut request.agent {
            for path in CLIENTS.iter().flat_map(Client::folders_at_home) {
                if agent.dirs.iter().all(|dir| dir.path != path) {
                    agent.dirs.push(SkillDir { path, origin: Origin::User });
                }
            }
        }
        let index = self.project.scan(&request);
        Ok(Scanned { value: self.client_views(&clients, &index), index })
    }

    pub(crate) fn client_views(
        &self,
        clients: &[&'static Client],
        index: &Index,
    ) -> Vec<ClientView> {
        self.views_of_folders(clients, index, |client| self.folders_of(client))
    }

    /// What each client sees when it starts at the root, for a user with no skills of their own.
    pub(crate) fn client_views_at_root(&self, index: &Index) -> Vec<ClientView> {
        self.views_of_folders(&CLIENTS.iter().collect::<Vec<_>>(), index, |client| {
            client.project_folders.iter().map(|folder| self.root().join(folder)).collect()
        })
    }

    fn views_of_folders(
        &self,
        clients: &[&'static Client],
        index: &Index,
        folders_of: impl Fn(&Client) -> Vec<PathBuf>,
    ) -> Vec<ClientView> {
        let reader = Reader { index, by_file: SkillsByFile::new(index) };
        let mut read = BTreeMap::new();
        for folder in clients.iter().flat_map(|client| folders_of(client)) {
            read.entry(folder).or_insert_with_key(|folder| reader.read(folder));
        }
        let view = |&client: &&'static Client| {
            let folders = folders_of(client);
            let entries = folders
                .iter()
                .flat_map(|folder| read[folder].iter().map(|entry| (folder.as_path(), entry)));
            ClientView::new(self, client, entries, index)
        };
        clients.iter().map(view).collect()
    }

    /// The folders that `client` reads, the highest rank first.
    fn folders_of(&self, client: &Client) -> Vec<PathBuf> {
        let here = self.context.here();
        let levels = if client.reads_parents { usize::MAX } else { 1 };
        let mut project = Vec::new();
        for scope in path::ancestors(&here).take(levels) {
            project.extend(
                client.project_folders.iter().map(|folder| self.root().join(scope).join(folder)),
            );
        }
        let user = client.folders_at_home().collect();
        if client.namesakes == Namesakes::UserWins {
            [user, project].concat()
        } else {
            [project, user].concat()
        }
    }
}
