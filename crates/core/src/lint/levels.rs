//! The last step for all diagnostics: the levels of `[lint]` apply, secrets are masked, and repeats go.

use std::borrow::Cow;

use rayon::slice::ParallelSliceMut;
use skillmap_abi::{Effect, Rule, Severity};

use crate::config::{Config, Level, Levels};
use crate::model::{Diagnostic, rules, text};
use crate::scan::{ConfiguredScanner, Provider};
use crate::{config, scan};

/// Applies `[lint]` and masks any secret that a message quotes, then sorts the diagnostics and drops repeats.
pub(crate) fn apply_levels(levels: &Levels, diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.retain_mut(|diagnostic| {
        for text in std::iter::once(&mut diagnostic.message).chain(&mut diagnostic.help) {
            if let Cow::Owned(masked) = super::mask_secrets(text) {
                *text = masked;
            }
        }
        match levels
            .of(diagnostic.rule, &diagnostic.path)
            .filter(|_| !stops_generate(diagnostic.rule))
        {
            Some(Level::Off) => return false,
            Some(Level::Warn) => diagnostic.severity = Severity::Warning,
            Some(Level::Error) => diagnostic.severity = Severity::Error,
            None => {}
        }
        true
    });
    diagnostics.par_sort_unstable_by(Diagnostic::order);
    for repeats in diagnostics.chunk_by_mut(|a, b| a.order(b).is_eq()) {
        name_affected_skills(repeats);
    }
    diagnostics.dedup_by(|a, b| a.order(b).is_eq());
}

/// One unknown part of a shared schema is reported once, for all the skills that use it.
fn name_affected_skills(repeats: &mut [Diagnostic]) {
    const MOST_NAMES: usize = 8;
    let mut ids: Vec<_> = repeats.iter_mut().filter_map(|one| one.affects.take()).collect();
    ids.sort_unstable();
    ids.dedup();
    let (Some(help), [_, ..]) = (&repeats[0].help, &ids[..]) else { return };
    let help = format!("this affects {}; {help}", text::some_of(&ids, MOST_NAMES));
    repeats.iter_mut().for_each(|one| one.help = Some(help.clone()));
}

fn stops_generate(rule: &Rule) -> bool {
    rule.effect == Effect::Incomplete || rule.name == rules::DUPLICATE_ID.name
}

/// Checks that each key of `[lint]` names a rule whose level may be changed.
pub(crate) fn check_levels(
    config: &Config,
    scanners: &[ConfiguredScanner],
) -> Result<(), config::Error> {
    let mut tables = vec![(vec!["lint"], &config.lint.everywhere)];
    tables.extend(
        config.lint.paths.iter().map(|entry| (vec!["lint", "paths", &entry.key], &entry.levels)),
    );
    if tables.iter().all(|(_, levels)| levels.is_empty()) {
        return Ok(());
    }
    let all = scan::all_rules(scanners);
    // A plugin that did not load has not told us its rules.
    let knows_all =
        scanners.iter().all(|scanner| scanner.is_active() || scanner.provider == Provider::Bundled);
    for (table, key) in
        tables.iter().flat_map(|(table, levels)| levels.keys().map(move |key| (table, key)))
    {
        let place = [table.as_slice(), &[key]].concat();
        let is_named = |rule: &&&Rule| rule.name == **key || rule.code.as_str() == key;
        let named: Vec<_> = all.iter().filter(is_named).collect();
        if named.is_empty() && knows_all {
            let help = match text::near(key, all.iter().map(|rule| rule.name.as_str())).first() {
                Some(name) => format!("did you mean `{name}`?"),
                None => "`skillmap explain` lists the rules".into(),
            };
            return Err(config.error_at(&place, format!("unknown rule `{key}`"), help));
        }
        if !named.is_empty() && named.iter().all(|rule| stops_generate(rule)) {
            let message = format!("`{key}` stops `generate`, so its level cannot be changed");
            return Err(config.error_at(&place, message, "remove the line"));
        }
    }
    Ok(())
}
