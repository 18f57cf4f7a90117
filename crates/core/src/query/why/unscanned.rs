//! Retraces the walk's steps towards a path from which no file was scanned.

use std::path::Path;

use skillmap_abi::path;

use super::{Explainer, Explanation, Verdict};
use crate::discover::{Probe, Unreached, WalkOptions, Walker, outer_trees};
use crate::fs::disk;
use crate::fs::disk::FileKind;
use crate::model::{Tree, paths};

const DEPENDENCY_RULES: [&str; 3] = [
    "a package's skills load once `include` under [dependencies] in skills.toml names it",
    "a glob finds them in the usual places, and an exact name anywhere but in a dot-folder",
    "only the nearest version counts, which `skillmap deps` shows, and one copy of each skill",
];

impl Explainer<'_> {
    pub(super) fn unscanned(&self, label: &str, absolute: &Path) -> Explanation {
        let Some(tree) = self.tree_of(absolute) else { return self.outside(label) };
        let inside = &paths::relative(&tree.base, absolute).unwrap_or_default();
        let walker = Walker::new(&self.settings, tree.into(), WalkOptions::default());
        let probe = Probe::new(&walker, None);

        let own_folder = if absolute.is_dir() { inside } else { path::parent(inside) };
        if let Some(skipped) =
            probe.folder(own_folder).ok().and_then(|folder| folder.skipped.clone())
            && absolute.exists()
        {
            let reason = format!("{} is {}, so it holds no skills", skipped.path, skipped.reason);
            return Explanation::new(label, Verdict::Skipped, [reason]);
        }
        let unreached = match self.reachable_files(&probe, inside) {
            Ok(files) => return self.unwanted(label, &files),
            Err(unreached) => unreached,
        };
        let verdict = match unreached {
            Unreached::OutsideRoot => return self.outside(label),
            Unreached::Absent | Unreached::LeftOut => Verdict::Missing,
            Unreached::Unreadable(_) => Verdict::Broken,
            Unreached::Barred { is_installed: true, .. } => Verdict::Ignored,
            Unreached::Barred { is_installed: false, .. } => Verdict::Excluded,
        };
        let mut reasons = vec![unreached.to_string()];
        if verdict == Verdict::Ignored && label.split('/').any(|name| name == "node_modules") {
            reasons.extend(DEPENDENCY_RULES.map(str::to_owned));
        }
        Explanation::new(label, verdict, reasons)
    }

    fn tree_of(&self, absolute: &Path) -> Option<Tree> {
        let root = self.settings.root;
        if absolute.starts_with(root) {
            return Some(Tree::project(root.to_owned()));
        }
        let trees = outer_trees(root, self.dirs, &mut Vec::new());
        trees.into_iter().find(|tree| absolute.starts_with(&tree.base))
    }

    fn outside(&self, label: &str) -> Explanation {
        let reason = format!("it is outside the root, {}", self.settings.root.display());
        Explanation::new(label, Verdict::Outside, [reason, "pass its folder with `--dir`".into()])
    }

    /// The file at `path`, or the files in that folder that match some scanner's globs.
    fn reachable_files(&self, probe: &Probe<'_>, path: &str) -> Result<Vec<String>, Unreached> {
        let reached = probe.reach(path)?;
        if reached.kind != FileKind::Folder {
            return Ok(vec![path.to_owned()]);
        }
        probe.folder(path)?;
        let mut files = Vec::new();
        disk::list(&reached.absolute, |name, _| {
            files.push(path::child(path, &name.to_string_lossy()))
        })?;
        files.retain(|file| self.scanners.iter().any(|scanner| scanner.globs().matches(file)));
        files.sort();
        for file in &files {
            probe.reach(file)?;
        }
        Ok(files)
    }

    /// Why no scanner was given any of `files`, which the walk's rules do not hide.
    fn unwanted(&self, label: &str, files: &[String]) -> Explanation {
        let is_link = |step: &&str| paths::under(self.settings.root, step).is_symlink();
        if let Some(link) = path::ancestors(label).filter(is_link).last() {
            let reason = format!("{link} is a link, and none is followed outside a location");
            return Explanation::new(label, Verdict::Unmatched, [reason]);
        }
        for file in files {
            for scanner in self.scanners.iter().filter(|scanner| scanner.globs().matches(file)) {
                let setting = match scanner.filter.exclude.hides_file(file) {
                    _ if !scanner.enabled => "`enabled = false`".to_owned(),
                    Some(pattern) => format!("`{pattern}` in `exclude`"),
                    None => continue,
                };
                let reason =
                    format!("by {setting} under [scanners.{}] in skills.toml", scanner.name);
                return Explanation::new(file, Verdict::Excluded, [reason]);
            }
        }
        let reason = if files == [label] {
            "no scanner's globs match it"
        } else {
            "no scanner finds a skill in this folder"
        };
        let help = "`skillmap scanners` lists the globs, and `include` in skills.toml changes them";
        let failures = self.scanners.iter().filter_map(|scanner| scanner.failure.as_ref());
        let reasons = [reason, help].into_iter().chain(failures.map(|failure| &*failure.message));
        Explanation::new(label, Verdict::Unmatched, reasons.map(str::to_owned))
    }
}
