//! Finds the settings that match nothing.

use skillmap_abi::Globs;

use crate::config::{self, Config, IdGlobs};
use crate::model::{Diagnostic, Index, rules};
use crate::scan::{ConfiguredScanner, Provider};

/// `resources` lists every skill's files, and is called only if it must be.
pub(super) fn check(
    index: &Index,
    config: &Config,
    scanners: &[ConfiguredScanner],
    resources: impl Fn() -> Vec<String>,
) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut warn = |keys: &[&str], message: String| {
        let warning = Diagnostic::new(&rules::UNUSED_SETTING, config::FILE_NAME, message);
        found.push(config.at(keys, warning.help("correct it, or delete it")));
    };
    for scanner in scanners.iter().filter(|scanner| scanner.is_active()) {
        let Some(table) = config.scanners.get(&*scanner.name) else { continue };
        let name = &*scanner.name;
        for pattern in &table.exclude_ids {
            let glob = IdGlobs::from(Globs::new([pattern.clone()]).unwrap_or_default());
            let mut excluded = index.excluded.iter().filter(|skill| skill.scanner == scanner.name);
            let is_used = excluded.any(|skill| glob.matches(skill.scope(), skill.local_id()))
                || index.silenced.iter().any(|[scope, local]| glob.matches(scope, local));
            if !is_used {
                warn(
                    &["scanners", name, "exclude_ids"],
                    format!("`{pattern}` in `exclude_ids` matches no skill"),
                );
            }
        }
        // An older plugin cannot say which keys it has used.
        let options = table.options.iter().filter(|_| scanner.provider == Provider::Bundled);
        for (option, keys) in
            options.filter_map(|(option, value)| Some((option, value.as_object()?)))
        {
            let losers = index.clashes.iter().map(|clash| &clash.loser);
            let details = index
                .skills
                .iter()
                .chain(&index.excluded)
                .chain(losers)
                .filter_map(|skill| skill.detail.as_ref());
            let used: rustc_hash::FxHashSet<_> =
                details.flat_map(|detail| &detail.used_keys).collect();
            for key in keys.keys().filter(|key| !used.contains(&format!("{option}.{key}"))) {
                warn(
                    &["scanners", name, option, key],
                    format!("`{key}` in `{option}` matches no skill"),
                );
            }
        }
    }
    let all_resources = std::cell::LazyCell::new(resources);
    for entry in &config.lint.paths {
        let is_used = index.files.iter().any(|file| entry.matches(&file.path))
            || index.diagnostics.iter().any(|diagnostic| entry.matches(&diagnostic.path))
            || all_resources.iter().any(|file| entry.matches(file));
        if !is_used {
            warn(
                &["lint", "paths", &entry.key],
                format!("`{}` in [lint.paths] matches no skill's file", entry.key),
            );
        }
    }
    found
}
