//! How often search puts the right skill first, or among the first five, beside plain BM25.

use std::path::Path;
use std::sync::Arc;

use skillmap_workspace::{Context, Options, Skill};

use crate::timing::table;

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Over names and descriptions, with no stems, weights or stop words.
fn plain_bm25<'a>(skills: &'a [Arc<Skill>], query: &str) -> Vec<&'a str> {
    let documents: Vec<_> = skills
        .iter()
        .map(|skill| words(&format!("{} {}", skill.slash_name(), skill.description)))
        .collect();
    let (total, all_words) =
        (documents.len() as f64, documents.iter().map(Vec::len).sum::<usize>() as f64);
    let mut scores: Vec<_> = skills.iter().map(|skill| (0.0, skill.slash_name())).collect();
    for term in words(query) {
        let holders = documents.iter().filter(|document| document.contains(&term)).count() as f64;
        let rarity = (1.0 + (total - holders + 0.5) / (holders + 0.5)).ln();
        for (document, (score, _)) in documents.iter().zip(&mut scores) {
            let count = document.iter().filter(|word| **word == term).count() as f64;
            *score += rarity * count * 2.2
                / (count + 1.2 * (0.25 + 0.75 * document.len() as f64 * total / all_words));
        }
    }
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));
    scores.into_iter().take(5).map(|(_, name)| name).collect()
}

pub(crate) fn report(corpus: &Path) {
    let options = Options { root: Some(corpus.into()), project_only: true, ..Options::default() };
    let searched = Context::new(options).unwrap().open().unwrap().search("", 0, None).unwrap();
    let skills = searched.index.skills();
    let rows = include_str!("../queries.tsv").lines().filter_map(|line| line.split_once('\t'));
    table(
        &format!("Search over {} skills", skills.len()),
        &["Queries", "top-1", "top-5", "BM25 top-1", "BM25 top-5"],
    );
    for (half, name) in ["for tuning", "held out"].into_iter().enumerate() {
        let queries: Vec<_> = rows.clone().skip(half).step_by(2).collect();
        let mut hits = [0; 4];
        for &(wanted, query) in &queries {
            let best = searched.value.search_again(query, 5);
            let own: Vec<_> = best.iter().map(|hit| hit.skill.slash_name()).collect();
            let plain = plain_bm25(skills, query);
            let found = [
                own.first() == Some(&wanted),
                own.contains(&wanted),
                plain[0] == wanted,
                plain.contains(&wanted),
            ];
            hits.iter_mut().zip(found).for_each(|(count, found)| *count += usize::from(found));
        }
        println!(
            "| {} {name} | {} |",
            queries.len(),
            hits.map(|count| format!("{:.0}%", 100.0 * count as f64 / queries.len() as f64))
                .join(" | ")
        );
    }
}
