//! A tree of awkward cases, on which the real clients and skillmap's table must agree.

use std::collections::BTreeMap;

use crate::Repo;

/// The clients that are run for real.
pub const REAL_CLIENTS: [&str; 4] = ["claude", "codex", "copilot", "opencode"];

/// The sorted names that each client lists.
pub type Listings = BTreeMap<String, Vec<String>>;

/// Each folder's name and its SKILL.md, in which `@` stands for that name.
const HEADERS: [(&str, &str); 17] = [
    ("colon", "---\nname: @\ndescription: Use when: asked\n---\nB\n"),
    ("brackets", "---\nname: @\ndescription: D.\nargument-hint: [a] [b]\n---\nB\n"),
    ("quotes", "---\nname: @\ndescription: \"a \"b\" c\"\n---\nB\n"),
    ("cut", "---\nname: @\ndescription: Fixes issue #12 --- or not\n---\nB\n"),
    ("bom", "\u{FEFF}---\nname: @\ndescription: D.\n---\nB\n"),
    ("comment", "<!-- c -->\n---\nname: @\ndescription: D.\n---\nB\n"),
    ("blank", "\n---\nname: @\ndescription: D.\n---\nB\n"),
    ("crlf", "---\r\nname: @\r\ndescription: D.\r\n---\r\nB\r\n"),
    ("nameless", "---\ndescription: D.\n---\nB\n"),
    ("repeat", "---\nname: @\ndescription: D.\ndescription: E.\n---\nB\n"),
    ("hint", "---\nname: @\ndescription: D.\nargument-hint: [a]\n---\nB\n"),
    ("switch", "---\nname: @\ndescription: D.\ndisable-model-invocation: \"true\"\n---\nB\n"),
    ("spaces", "---\nname: With @\ndescription: D.\n---\nB\n"),
    ("slash", "---\nname: a/@\ndescription: D.\n---\nB\n"),
    ("accent", "---\nname: café-@\ndescription: D.\n---\nB\n"),
    ("other", "---\nname: not-@\ndescription: D.\n---\nB\n"),
    ("long", "---\nname: @\ndescription: LONG\n---\nB\n"),
];

impl Repo {
    /// Writes every awkward header into `location`, with `prefix` before each name.
    fn awkward_headers(&self, location: &str, prefix: &str) {
        for (case, text) in HEADERS {
            let name = format!("{prefix}-{case}");
            let text = text.replace('@', &name).replace("LONG", &"word ".repeat(260));
            self.file(&format!("{location}/{name}/SKILL.md"), text);
        }
    }

    /// Awkward skills that only `sync` can bring to a client.
    pub fn awkward_packages() -> Self {
        let repo = Self::default();
        repo.awkward_headers("packages/a/skills", "a");
        for folder in [
            ".agents/skills/release",
            ".claude/skills/review",
            ".agents/skills/group/nested",
            "skills/deploy",
            "apps/web/skills/deploy",
            "packages/web/.claude/skills/deploy",
            "packages/a/skills/outer",
            "packages/a/skills/outer/inner",
            "packages/a/skills/123",
            "packages/a/skills/synced",
        ] {
            repo.skill(folder);
        }
        repo.file("docs/page.md", "---\nname: page\ndescription: D.\n---\nB\n")
            .link("packages/a/skills/page/SKILL.md", "../../../../docs/page.md")
            .file("skills/lower/skill.md", "---\nname: lower\ndescription: D.\n---\nB\n")
            .file(
                "skills/quote/index.ts",
                "export const skill = { id: 'quote', description: 'Quote: it.', run: () => 1 };",
            )
            .sh("git init -q");
        repo
    }

    /// Awkward skills inside the clients' own folders.
    pub fn awkward_client_folders() -> Self {
        let repo = Self::default();
        repo.awkward_headers(".agents/skills", "ag");
        repo.awkward_headers(".claude/skills", "cl");
        for folder in [
            ".agents/skills/group/nested",
            ".agents/skills/outer",
            ".agents/skills/outer/inner",
            ".agents/skills/123",
            ".claude/skills/456",
            ".agents/skills/both",
            ".claude/skills/both",
            ".codex/skills/both",
            ".github/skills/hub",
            ".opencode/skills/open",
            "skills/plain",
            "skills/linked",
        ] {
            repo.skill(folder);
        }
        let twin = "---\nname: twin\ndescription: D.\n---\nB\n";
        repo.file(".agents/skills/twin-a/SKILL.md", twin)
            .file(".agents/skills/twin-b/SKILL.md", twin)
            .link(".agents/skills/linked", "../../skills/linked")
            .link(".codex/skills/linked", "../../skills/linked")
            .link(".claude/skills/linked", "../../skills/linked")
            .link(".claude/skills/dangling", "nowhere")
            .file("docs/page.md", "---\nname: page\ndescription: D.\n---\nB\n")
            .link(".agents/skills/page/SKILL.md", "../../../docs/page.md")
            .sh("git init -q");
        repo
    }

    /// What `skillmap clients` says that the real clients list.
    pub fn predicted_listings(&self) -> Listings {
        let predict = |client: &str| {
            let json = self.run(&format!("clients {client} --json")).exits(0).json();
            let seen = json["clients"][0]["sees"].as_array().unwrap().iter();
            let mut names: Vec<_> =
                seen.map(|one| one["name"].as_str().unwrap().to_owned()).collect();
            names.sort();
            (client.to_owned(), names)
        };
        REAL_CLIENTS.into_iter().map(predict).collect()
    }
}

/// What `list` gives for each awkward tree, and for the packages after a sync.
pub fn on_awkward_trees(list: impl Fn(&Repo) -> Listings) -> BTreeMap<String, Listings> {
    let (folders, packages) = (Repo::awkward_client_folders(), Repo::awkward_packages());
    let before = [("client folders", list(&folders)), ("packages", list(&packages))];
    packages.run("sync").exits(0);
    let all = before.into_iter().chain([("packages after sync", list(&packages))]);
    all.map(|(stage, listings)| (stage.to_owned(), listings)).collect()
}
