//! Explains what became of a path or a name, from the scan's own results and the walk's own rules.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use skillmap_abi::{Code, Effect, path};

use crate::disk::{self, FileKind};
use crate::walk::{Miss, Probe, SourceFile, Tree, Walker};
use crate::{Diagnostic, Index, Project, Request, Resources, Skill, Withheld, lookup};

/// What became of one path.
#[derive(Debug, Serialize)]
pub struct Answer {
    /// Relative to the root, or absolute outside it.
    pub path: String,
    /// One of `loaded`, `shadowed`, `excluded`, `ignored`, `skipped`, `broken`, `unmatched`,
    /// `outside` and `missing`; or, for a file in a skill's folder, `resource` or `withheld`.
    pub verdict: &'static str,
    /// The skill's id, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The reasons and next steps, a line each.
    pub reasons: Vec<String>,
}

impl Answer {
    fn new(path: &str, verdict: &'static str, reasons: impl IntoIterator<Item = String>) -> Self {
        Self { path: path.to_owned(), verdict, id: None, reasons: reasons.into_iter().collect() }
    }
}

/// What became of every skill, loaded or not, that answers to `name`.
pub fn explain_name(project: &Project, index: &Index, name: &str) -> Vec<Answer> {
    let name = lookup::bare(name);
    let mut answers =
        skill_answers(project, index, |skill| !lookup::best_matches([skill], name, "").is_empty());
    // A skill that never got an id is known by its folder or its file.
    let wanted = path::slug(name.rsplit([':', '/']).next().unwrap_or(name));
    let is_named = |file: &str| {
        file.rsplit('/').take(2).any(|part| {
            let stem = path::slug(part.split('.').next().unwrap_or(part));
            !stem.is_empty()
                && (wanted == stem
                    || wanted.split_once('-').is_some_and(|(kind, rest)| {
                        rest == stem && ["call", "seed"].contains(&kind)
                    }))
        })
    };
    add_losses(&mut answers, index, |diagnostic| is_named(&diagnostic.path));
    answers
}

/// What became of a file, or of everything in a folder. `index` must be the whole scan that
/// `request` asks for.
pub fn explain_path(
    project: &Project,
    request: &Request,
    index: &Index,
    absolute: &Path,
) -> Vec<Answer> {
    let label = project.label(absolute);
    let real = dunce::canonicalize(absolute).ok();
    let holds = |file: &SourceFile| {
        path::is_within(&file.label(), &label)
            || real.as_ref().is_some_and(|real| file.real_path().starts_with(real))
    };
    let mut answers = skill_answers(project, index, |skill| holds(&skill.source));
    let scanned: Vec<_> =
        index.files.iter().filter(|file| holds(file)).map(|file| file.label()).collect();
    let known: rustc_hash::FxHashSet<_> = scanned.iter().map(|file| &**file).collect();
    add_losses(&mut answers, index, |diagnostic| {
        let at = diagnostic.path.as_str();
        known.contains(at) || path::is_within(at, &label) || path::is_within(&label, at)
    });
    if answers.is_empty() {
        answers.push(match &scanned[..] {
            [file] if !absolute.is_dir() => {
                let scanners = project.scanners.iter().filter(|scanner| scanner.wants(file));
                Answer::new(
                    file,
                    "skipped",
                    scanners
                        .map(|scanner| format!("{} read it and found no skill", scanner.label())),
                )
            }
            _ => unreached(project, request, &label, absolute),
        });
    }
    let is_source = project.scanners.iter().any(|scanner| scanner.globs.matches(&label));
    if scanned.is_empty()
        && !is_source
        && let Some(resource) = as_resource(project, index, &label, absolute)
    {
        // That a folder holds no skill is still worth saying.
        answers.retain(|answer| absolute.is_dir() && answer.verdict != "unmatched");
        if answers.is_empty() {
            answers.push(resource);
        }
    }
    answers
}

/// Whether the innermost skill whose folder holds `absolute` serves it.
fn as_resource(project: &Project, index: &Index, label: &str, absolute: &Path) -> Option<Answer> {
    let in_real_folder = dunce::canonicalize(absolute.parent()?).ok()?.join(absolute.file_name()?);
    let holders =
        index.skills.iter().filter(|skill| !skill.kind.is_callable()).filter_map(|skill| {
            let folder = skill.base_dir();
            let path = disk::relative(&folder, absolute).or_else(|| {
                let real = skill.source.target.as_ref()?.parent()?;
                disk::relative(real, &in_real_folder)
            });
            Some((path.filter(|path| !path.is_empty())?, skill))
        });
    let (path, skill) = holders.min_by_key(|(path, _)| path.len())?;
    let resources = Resources::of(&*project.with_content(skill).ok()?, Some(project))?;
    let (verdict, reason) = match resources.check(&path) {
        Ok(()) => ("resource", format!("agents get it with `{}`", skill.id())),
        Err(Withheld::Absent | Withheld::NotLinked) => return None,
        Err(reason) => {
            ("withheld", format!("agents do not get it with `{}`: {reason}", skill.id()))
        }
    };
    Some(Answer::new(label, verdict, [reason]))
}

fn skill_answers(
    project: &Project,
    index: &Index,
    is_asked: impl Fn(&Arc<Skill>) -> bool,
) -> Vec<Answer> {
    let answer = |skill: &Skill, verdict, reasons: Vec<String>| Answer {
        id: Some(skill.id().to_owned()),
        ..Answer::new(&skill.from(), verdict, reasons)
    };
    let mut answers = Vec::new();
    for skill in index.skills.iter().filter(|skill| is_asked(skill)) {
        let elsewhere = if skill.source.tree.is_project() {
            "none"
        } else {
            &skill.source.tree.base.to_string_lossy()
        };
        let rank = format!(
            "scanner {}; rank: origin {}, priority {}, location {}",
            skill.scanner,
            skill.origin().as_str(),
            skill.rank.priority.0,
            skill.location(&project.config).unwrap_or(elsewhere),
        );
        let losers = index.shadowed.iter().filter(|(_, winner)| Arc::ptr_eq(winner, skill));
        let shadows = losers.map(|(loser, _)| format!("shadows {}", loser.from()));
        let link = skill
            .source
            .target
            .as_ref()
            .map(|target| format!("reached by a link to {}", project.label(target)));
        let view = (!skill.is_in_project_view())
            .then(|| "agents see it, and the manifest does not hold it".to_owned());
        answers.push(answer(
            skill,
            "loaded",
            [rank].into_iter().chain(link).chain(view).chain(shadows).collect(),
        ));
    }
    for (loser, winner) in index.shadowed.iter().filter(|(loser, _)| is_asked(loser)) {
        answers.push(answer(
            loser,
            "shadowed",
            reasons(&crate::merge::clash(winner, loser)).collect(),
        ));
    }
    for skill in index.excluded.iter().filter(|skill| is_asked(skill)) {
        answers.push(answer(
            skill,
            "excluded",
            vec![format!("by `exclude_ids` under [scanners.{}] in skills.toml", skill.scanner)],
        ));
    }
    answers
}

/// Adds the diagnostics that cost a skill, besides clashes.
fn add_losses(answers: &mut Vec<Answer>, index: &Index, is_asked: impl Fn(&Diagnostic) -> bool) {
    let losses = index.diagnostics.iter().filter(|diagnostic| {
        diagnostic.rule.effect != Effect::None && diagnostic.winner_path.is_none()
    });
    for diagnostic in losses.filter(|diagnostic| is_asked(diagnostic)) {
        let verdict = match diagnostic.rule.code {
            code if code == Code::IGNORED => "ignored",
            code if code == Code::SKIPPED => "skipped",
            _ => "broken",
        };
        answers.push(Answer::new(&diagnostic.path, verdict, reasons(diagnostic)));
    }
    answers.sort_by(|a, b| (&a.path, &a.id).cmp(&(&b.path, &b.id)));
}

fn reasons(diagnostic: &Diagnostic) -> impl Iterator<Item = String> + use<> {
    let line = diagnostic.line.map(|line| format!("line {line}: ")).unwrap_or_default();
    [format!("{line}{}", diagnostic.message)].into_iter().chain(diagnostic.help.clone())
}

/// Retraces the walk's steps towards a path from which nothing came.
fn unreached(project: &Project, request: &Request, label: &str, absolute: &Path) -> Answer {
    let outside = || {
        Answer::new(
            label,
            "outside",
            [
                format!("it is outside the root, {}", project.root.display()),
                "pass its folder with `--dir`".into(),
            ],
        )
    };
    // The walk's rules hold in a user folder too.
    let trees = request.agent.iter().flat_map(|agent| &agent.dirs).enumerate();
    let mut trees = trees.filter_map(|(order, dir)| {
        let base = dunce::canonicalize(&dir.path).ok()?;
        Some(Tree::outer(project.label(&base), base, dir.origin, order))
    });
    let tree = if absolute.starts_with(&project.root) {
        Tree::project(project.root.clone())
    } else if let Some(tree) = trees.find(|tree| absolute.starts_with(&tree.base)) {
        tree
    } else {
        return outside();
    };
    let inside = &disk::relative(&tree.base, absolute).unwrap_or_default();
    let walker = Walker::new(project, tree.into(), request, None);
    let probe = Probe::new(&walker);
    let own_folder = if absolute.is_dir() { inside } else { path::parent(inside) };
    if let Some(skipped) = probe.folder(own_folder).ok().and_then(|folder| folder.skipped.clone())
        && absolute.exists()
    {
        let reason = format!("{} is {}, so it holds no skills", skipped.path, skipped.reason);
        return Answer::new(label, "skipped", [reason]);
    }
    let stop = probe.reach(inside).and_then(|reached| {
        if reached.kind != FileKind::Folder {
            return Ok(vec![label.to_owned()]);
        }
        probe.folder(inside)?;
        let mut files = Vec::new();
        disk::list(&reached.absolute, |name, _| {
            files.push(path::child(inside, &name.to_string_lossy()))
        })?;
        files.retain(|file| project.scanners.iter().any(|scanner| scanner.globs.matches(file)));
        files.sort();
        files.iter().try_for_each(|file| probe.reach(file).map(drop))?;
        Ok(files)
    });
    let link =
        path::ancestors(label).filter(|step| disk::under(&project.root, step).is_symlink()).last();
    match (stop, link) {
        (Err(miss @ (Miss::Absent | Miss::LeftOut)), _) => {
            Answer::new(label, "missing", [miss.to_string()])
        }
        (Err(Miss::OutsideRoot), _) => outside(),
        (Err(miss @ Miss::Unreadable(_)), _) => Answer::new(label, "broken", [miss.to_string()]),
        (Err(miss @ Miss::Barred { is_installed, .. }), _) => Answer::new(
            label,
            if is_installed { "ignored" } else { "excluded" },
            [miss.to_string()],
        ),
        (Ok(_), Some(link)) => Answer::new(
            label,
            "unmatched",
            [format!("{link} is a link, and none is followed outside a location")],
        ),
        (Ok(files), None) => unwanted(project, label, &files),
    }
}

fn unwanted(project: &Project, label: &str, files: &[String]) -> Answer {
    for (file, scanner) in
        files.iter().flat_map(|file| project.scanners.iter().map(move |scanner| (file, scanner)))
    {
        let table = format!("under [scanners.{}] in skills.toml", scanner.name);
        match scanner.exclude.hides_file(file) {
            _ if !scanner.globs.matches(file) => {}
            _ if !scanner.enabled => {
                return Answer::new(file, "excluded", [format!("by `enabled = false` {table}")]);
            }
            Some(rule) => {
                return Answer::new(
                    file,
                    "excluded",
                    [format!("by `{rule}` in `exclude` {table}")],
                );
            }
            None => {}
        }
    }
    let failures = project
        .scanners
        .iter()
        .filter_map(|scanner| Some(scanner.failure.as_ref()?.message.clone()));
    let reason = if files == [label] {
        "no scanner's globs match it"
    } else {
        "no scanner finds a skill in this folder"
    };
    let help = "`skillmap scanners` lists the globs, and `include` in skills.toml changes them";
    Answer::new(
        label,
        "unmatched",
        [reason.to_owned(), help.to_owned()].into_iter().chain(failures),
    )
}
