//! `skillmap clients`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::{Value, json};
use skillmap_workspace::text::count;
use skillmap_workspace::{ClientView, Context, Evidence, Fit, Missed};

use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::table;
use crate::terminal::{self, BOLD, DIM, NAME, PLAIN, safe_line};

/// The overview names this many skills for each cause, and one client's page names all.
const IDS_SHOWN: usize = 4;

pub(crate) fn run(context: &Context, name: Option<&str>, as_json: bool) -> Outcome {
    let scanned = scanning(|| context.open()?.clients(name))?;
    let views = &scanned.value;
    losses::print(scanned.index.diagnostics());
    if as_json {
        terminal::print_json(&json!({ "clients": views.iter().map(to_json).collect::<Vec<_>>() }))?;
        return Ok(Exit::after(&scanned.index));
    }
    let columns = [
        ("CLIENT", NAME),
        ("SEES", PLAIN),
        ("MISSES", PLAIN),
        ("TWICE", PLAIN),
        ("DESCRIPTIONS", PLAIN),
        ("TRIED ON", DIM),
    ];
    let mut text = table::render(columns, &views.iter().map(row).collect::<Vec<_>>());
    let shown = if name.is_some() { usize::MAX } else { IDS_SHOWN };
    if let Some(view) = views.first().filter(|view| name.is_some() && !view.sees.is_empty()) {
        let rows =
            view.sees.iter().map(|seen| [&*seen.name, seen.id.as_str(), &seen.path].map(Cow::from));
        text += "\n";
        text += &table::render(
            [("NAME", NAME), ("ID", PLAIN), ("FOUND AT", DIM)],
            &rows.collect::<Vec<_>>(),
        );
    }
    text += &causes(views, |view| &view.misses, "Missed by", shown);
    text += &causes(views, |view| &view.twice, "Seen twice by", shown);
    terminal::print(&text)?;
    Ok(Exit::after(&scanned.index))
}

fn to_json(view: &ClientView) -> Value {
    let ClientView { client, sees, misses, twice, descriptions } = view;
    json!({
        "id": client.id,
        "title": client.title,
        "triedOn": tried_on(client.evidence),
        "sees": sees,
        "misses": misses,
        "twice": twice,
        "descriptions": descriptions,
    })
}

fn tried_on(evidence: Evidence) -> Option<String> {
    match evidence {
        Evidence::Tested(version) => Some(version.into()),
        Evidence::LayoutTested(version) => Some(format!("{version}, folders only")),
        Evidence::Untried => None,
    }
}

fn row(view: &ClientView) -> [Cow<'_, str>; 6] {
    let descriptions = match view.descriptions {
        Some(Fit { fit, of }) if fit < of => format!("about {fit} fit"),
        Some(_) => "all fit".into(),
        None => "no limit known".into(),
    };
    let [sees, misses, twice] =
        [view.sees.len(), view.misses.len(), view.twice.len()].map(|number| number.to_string());
    let tried = tried_on(view.client.evidence).unwrap_or_else(|| "never tried".into());
    [view.client.id.into(), sees, misses, twice, descriptions, tried].map(Cow::from)
}

/// One paragraph for each set of skills that some clients get wrong for one reason.
fn causes(
    views: &[ClientView],
    of: fn(&ClientView) -> &[Missed],
    title: &str,
    shown: usize,
) -> String {
    let mut paragraphs: Vec<(_, Vec<_>)> = Vec::new();
    for view in views {
        let mut by_cause = BTreeMap::<_, Vec<_>>::new();
        for missed in of(view) {
            by_cause.entry((&missed.reason, &missed.help)).or_default().push(missed.id.as_str());
        }
        for cause in by_cause {
            match paragraphs.iter_mut().find(|(other, _)| *other == cause) {
                Some((_, clients)) => clients.push(view.client.id),
                None => paragraphs.push((cause, vec![view.client.id])),
            }
        }
    }
    let mut text = String::new();
    for (((reason, help), ids), clients) in paragraphs {
        let mut names = ids[..ids.len().min(shown)].join(", ");
        if ids.len() > shown {
            names += &format!(" and {} more", ids.len() - shown);
        }
        text += &format!(
            "\n{BOLD}{title} {}:{BOLD:#} {}\n",
            clients.join(", "),
            count(ids.len(), "skill")
        );
        for line in [names, format!("why: {reason}"), format!("help: {help}")] {
            text += &(terminal::wrapped(&safe_line(&line), "  ") + "\n");
        }
    }
    text
}
