//! The library, through its public API alone.

use std::fs;
use std::path::Path;

use skillmap_workspace::{
    Audience, CheckOptions, CheckOutcome, Context, ErrorKind, NotWritable, Options, SnapshotEvent,
    Verdict, WatchEvent, Workspace,
};
use tempfile::TempDir;

fn write_skill(root: &Path, folder: &str, keys: &str) {
    let name = folder.rsplit('/').next().unwrap();
    fs::create_dir_all(root.join(folder)).unwrap();
    let text = format!("---\nname: {name}\n{keys}\n---\nBody of {name}: $ARGUMENTS\n");
    fs::write(root.join(folder).join("SKILL.md"), text).unwrap();
}

/// A project with two skills, opened without the real user's folders.
fn project() -> (TempDir, Workspace) {
    let folder = TempDir::new().unwrap();
    write_skill(folder.path(), "skills/release", "description: Cut a release");
    write_skill(folder.path(), "web/skills/deploy", "description: Deploy the site");
    let options = Options {
        working_folder: Some(folder.path().into()),
        root: Some(".".into()),
        project_only: true,
        ..Options::default()
    };
    (folder, Context::new(options).unwrap().open().unwrap())
}

#[test]
fn a_skill_is_listed_found_searched_and_explained() {
    let (_folder, workspace) = project();
    assert_eq!(workspace.list(None).unwrap().skills().len(), 2);
    assert_eq!(
        workspace.find("deploy").unwrap().value.skill.content(),
        "Body of deploy: $ARGUMENTS\n"
    );
    assert!(workspace.invoke("/deploy now", &[]).unwrap().value.contains("Body of deploy: now"));
    let results = workspace.search("deploying", 1, None).unwrap().value;
    assert_eq!(results[0].skill.id().as_str(), "web:deploy");
    assert_eq!(workspace.why("web/none.md").unwrap().value[0].verdict, Verdict::Missing);
    assert!(matches!(workspace.find("nothing").err().unwrap().kind, ErrorKind::Lookup(_)));
}

#[test]
fn check_fixes_and_sees_a_stale_output() {
    let (folder, workspace) = project();
    assert_eq!(workspace.generate(None).unwrap().value.changes.written, 1);
    write_skill(folder.path(), "skills/new", "description: Use when: asked");
    let fixing = CheckOptions { fix: true, ..CheckOptions::default() };
    assert_eq!(workspace.check(&fixing).unwrap().value.fixed, 1);
    write_skill(folder.path(), "skills/newer", "description: Newer");
    assert_eq!(
        workspace.check(&CheckOptions::default()).unwrap().value.outcome,
        CheckOutcome::Failed
    );
    assert!(!workspace.compare_output().unwrap().value.diagnostics.is_empty());
}

#[test]
fn only_a_complete_project_view_can_be_written() {
    let (folder, workspace) = project();
    let part = workspace.list(Some(Path::new("web"))).unwrap();
    assert_eq!(part.complete_view().err(), Some(NotWritable::OtherView));
    write_skill(folder.path(), "skills/Release", "description: A twin");
    let error = workspace.generate(None).err().unwrap();
    assert!(matches!(error.kind, ErrorKind::NotWritable(NotWritable::DuplicateId)));
    assert!(error.diagnostics.iter().any(|diagnostic| diagnostic.is_duplicate_id()));
    assert!(!folder.path().join(".mandu").exists());
}

#[test]
fn watch_writes_after_each_change() {
    let (folder, workspace) = project();
    let mut counts = workspace.watch(false).unwrap().filter_map(|event| match event.unwrap() {
        WatchEvent::Current(summary) => Some(summary.skills),
        _ => None,
    });
    assert_eq!(counts.next(), Some(2));
    fs::remove_dir_all(folder.path().join("web")).unwrap();
    assert_eq!(counts.next(), Some(1));
}

#[test]
fn a_snapshot_shows_each_audience_its_own_skills() {
    let (folder, workspace) = project();
    write_skill(folder.path(), "skills/wipe", "description: Wipe\ndisable-model-invocation: true");
    write_skill(folder.path(), "skills/lore", "description: Lore\nuser-invocable: false");
    let snapshot = workspace.snapshots(None).unwrap().find_map(|event| match event {
        SnapshotEvent::Changed(snapshot) => Some(snapshot),
        _ => None,
    });
    let snapshot = snapshot.unwrap();
    let sees = |audience| ["wipe", "lore"].map(|name| snapshot.find(audience, name).is_ok());
    assert_eq!((sees(Audience::Model), sees(Audience::Person)), ([false, true], [true, false]));
}
