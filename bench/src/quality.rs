//! How often search puts the right skill first, or among the first five.

use std::fs;
use std::path::Path;

use serde_json::Value;
use skillmap_workspace::{Context, Options, SnapshotEvent};

use crate::timing::table;

/// Each query, and the name of the skill that it should find. They come from the folder's own
/// `queries.jsonl`, or else from the benchmark's `queries.tsv`.
fn queries(folder: &Path) -> Vec<(String, String)> {
    let Ok(lines) = fs::read_to_string(folder.join("queries.jsonl")) else {
        let rows = include_str!("../queries.tsv").lines().filter_map(|line| line.split_once('\t'));
        return rows.map(|(skill, query)| (query.into(), skill.into())).collect();
    };
    let row = |line: &str| {
        let row: Value = serde_json::from_str(line).expect("a line of JSON");
        let text = |key: &str| row[key].as_str().expect("`query` and `skill` as text").to_owned();
        (text("query"), text("skill"))
    };
    lines.lines().filter(|line| !line.trim().is_empty()).map(row).collect()
}

pub(crate) fn report(folder: &Path) {
    let options = Options { root: Some(folder.into()), project_only: true, ..Options::default() };
    let mut events = Context::new(options).unwrap().open().unwrap().snapshots(None).unwrap();
    let snapshot = events.find_map(|event| match event {
        SnapshotEvent::Changed(snapshot) => Some(snapshot),
        _ => None,
    });
    let (snapshot, all) = (snapshot.unwrap(), queries(folder));
    table("Search quality", &["Queries", "first", "within five", "first hit called weak"]);
    for (name, start, step) in [("for tuning", 0, 2), ("held out", 1, 2), ("in all", 0, 1)] {
        let queries: Vec<_> = all.iter().skip(start).step_by(step).collect();
        let mut counts = [0; 3];
        for (query, wanted) in &queries {
            let hits = snapshot.search(query, 5);
            let rank = hits.iter().position(|hit| {
                hit.skill.slash_name() == wanted || hit.skill.id().as_str() == wanted
            });
            let holds =
                [rank == Some(0), rank.is_some(), hits.first().is_none_or(|hit| hit.is_weak)];
            counts.iter_mut().zip(holds).for_each(|(count, holds)| *count += usize::from(holds));
        }
        let shares =
            counts.map(|count| format!("{:.1}%", 100.0 * count as f64 / queries.len() as f64));
        println!("| {} {name} | {} |", queries.len(), shares.join(" | "));
    }
}
