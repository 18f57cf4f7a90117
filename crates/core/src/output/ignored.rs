//! Tells whether git would commit the output.

use skillmap_abi::path;

use super::OutputFolder;
use crate::fs::ignores::{GITIGNORE, IgnoreFile, Ignores, Sources};
use crate::model::{Diagnostic, paths, rules};

impl OutputFolder<'_> {
    /// A note, with the lines that fix it, if git would not commit the manifest.
    pub fn ignored_by_git(&self) -> Option<Diagnostic> {
        let manifest = self.manifest_path();
        let mut steps: Vec<_> = path::ancestors(&manifest).collect();
        steps.reverse();
        let mut ignores = Ignores::above(self.root, Sources::default()).ok()?;
        if ignores.disowns_base() {
            ignores = Ignores::default();
        }
        for (position, pair) in steps.windows(2).enumerate() {
            let file = paths::under(self.root, pair[0]).join(GITIGNORE);
            ignores.add(pair[0], IgnoreFile::read_in_tree(&file).ok()?, None);
            let hit = match ignores.pass(pair[1], pair[1] != manifest.as_str()) {
                Ok(inside) => {
                    ignores = inside.unwrap_or(ignores);
                    continue;
                }
                Err(hit) => hit.describe(self.root),
            };
            let output_dir = self.dir;
            // Git does not look inside an ignored folder, so each one on the way is opened in turn.
            let above =
                steps[position + 1..].iter().take_while(|step| step.len() < output_dir.len());
            let lines: String = above.map(|folder| format!("!/{folder}/\n/{folder}/*\n")).collect();
            let message =
                format!("git ignores the output, by {hit}, so a `git diff` gate always passes");
            let help = format!(
                "to commit it, add to the root's .gitignore:\n{lines}!/{output_dir}/\n!/{output_dir}/**"
            );
            return Some(
                Diagnostic::new(&rules::IGNORED_OUTPUT, output_dir.as_str(), message).help(help),
            );
        }
        None
    }
}
