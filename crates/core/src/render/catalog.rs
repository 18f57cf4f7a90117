//! Renders skills' names and descriptions for a system prompt, within a hard budget.

use std::cell::OnceCell;
use std::fmt::Write;

use serde_json::json;
use skillmap_abi::path;

use crate::model::{Origin, RelPath, Skill, limits, text};
use crate::query::lookup;

/// A description cut shorter than this says too little to be worth its room.
const SHORTEST_DESCRIPTION: usize = 24;
/// Locations give way before descriptions are cut shorter than this.
const SHORTEST_BESIDE_LOCATION: usize = 200;

/// The syntax of a catalog.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CatalogFormat {
    /// The `<available_skills>` block of the Agent Skills standard.
    #[default]
    Xml,
    /// A list.
    Markdown,
    /// `{"skills": [...], "omitted": 0}`.
    Json,
}

/// How to render a catalog.
#[derive(Clone, Debug)]
pub struct CatalogOptions {
    /// The most characters that it may take. The default is 8,000.
    pub max_chars: usize,
    /// Its syntax.
    pub format: CatalogFormat,
    /// Relative to the root. The skills farthest from here are the first to be left out.
    pub working_folder: RelPath,
}

impl Default for CatalogOptions {
    fn default() -> Self {
        Self {
            max_chars: 8000,
            format: CatalogFormat::default(),
            working_folder: RelPath::default(),
        }
    }
}

/// The skills that a model may invoke, nearest first, in at most `max_chars` characters.
///
/// To fit, it shortens the longest descriptions first, then drops locations, then descriptions,
/// then the farthest skills, and says what it cut. With no skills, or no room even to say that,
/// it is empty.
pub fn format_skill_catalog(skills: &[impl AsRef<Skill>], options: &CatalogOptions) -> String {
    let mut shown: Vec<_> =
        skills.iter().map(AsRef::as_ref).filter(|skill| skill.is_model_invocable()).collect();
    shown.sort_by_cached_key(|skill| distance(skill, &options.working_folder));
    let total = shown.len();
    // No entry is shorter than four characters, so the rest could never fit.
    shown.truncate(options.max_chars / 4 + 1);
    let nearer: Vec<_> = skills
        .iter()
        .map(AsRef::as_ref)
        .filter(|skill| {
            !skill.scope().is_empty() && path::is_within(&options.working_folder, skill.scope())
        })
        .collect();
    let entries: Vec<_> = shown
        .into_iter()
        .map(|skill| CatalogEntry { skill, description: OnceCell::new(), name: OnceCell::new() })
        .collect();
    let catalog = Catalog { options, entries, total, nearer };

    if total == 0 {
        return String::new();
    }
    let count = catalog.entries.len();
    let described = |with_location, shortest| {
        if count < total {
            return None;
        }
        largest(shortest, limits::DESCRIPTION_BYTES, |cap| {
            catalog.render(count, Some(cap), with_location)
        })
    };
    described(true, SHORTEST_BESIDE_LOCATION)
        .or_else(|| described(false, SHORTEST_DESCRIPTION))
        .or_else(|| largest(0, count, |count| catalog.render(count, None, false)))
        .unwrap_or_default()
}

/// The result for the largest value in a range that gives one.
fn largest(
    mut low: usize,
    mut high: usize,
    attempt: impl Fn(usize) -> Option<String>,
) -> Option<String> {
    attempt(high).or_else(|| {
        let mut best = attempt(low)?;
        while high - low > 1 {
            let middle = low.midpoint(high);
            match attempt(middle) {
                Some(text) => (best, low) = (text, middle),
                None => high = middle,
            }
        }
        Some(best)
    })
}

/// The scopes around the working folder come first, then others by the steps to reach them.
fn distance(skill: &Skill, working_folder: &str) -> (bool, usize, bool) {
    if skill.origin() == Origin::Dependency {
        return (true, usize::MAX, false);
    }
    let steps = path::ancestors(working_folder).enumerate().find_map(|(up, above)| {
        let down = path::ancestors(path::strip(skill.scope(), above)?).count() - 1;
        Some((down > 0, up + down))
    });
    let (is_aside, steps) = steps.unwrap_or_default();
    (is_aside, steps, skill.origin() == Origin::User)
}

struct Catalog<'a> {
    options: &'a CatalogOptions,
    entries: Vec<CatalogEntry<'a>>,
    total: usize,
    /// The skills that a bare name finds before the root's.
    nearer: Vec<&'a Skill>,
}

struct CatalogEntry<'a> {
    skill: &'a Skill,
    name: OnceCell<String>,
    description: OnceCell<String>,
}

impl Catalog<'_> {
    /// The first `count` skills with descriptions of at most `cap` characters, if that fits.
    fn render(&self, count: usize, cap: Option<usize>, with_location: bool) -> Option<String> {
        let format = self.options.format;
        let mut out = String::from(match format {
            CatalogFormat::Xml => "<available_skills>\n",
            CatalogFormat::Markdown => "## Available skills\n\n",
            CatalogFormat::Json => "{\"skills\":[",
        });
        let (mut used, mut shortened) = (out.len(), 0);
        for (position, entry) in self.entries[..count].iter().enumerate() {
            let description = cap.map(|cap| {
                let whole =
                    entry.description.get_or_init(|| text::one_line(&entry.skill.description));
                let cut = shorten(whole, cap);
                shortened += usize::from(cut.is_some());
                cut.unwrap_or_else(|| whole.clone())
            });
            let location =
                with_location.then(|| entry.skill.file_path().to_string_lossy().into_owned());
            let fields = [
                ("name", Some(entry.name.get_or_init(|| self.name(entry.skill)).clone())),
                ("description", description),
                ("location", location),
            ];
            let start = out.len();
            write_entry(
                &mut out,
                format,
                position,
                fields.into_iter().filter_map(|(key, value)| Some((key, value?))),
            );
            used += out[start..].chars().count();
            if used > self.options.max_chars {
                return None;
            }
        }
        let omitted = self.total - count;
        let cut = match (omitted, cap, shortened) {
            (1.., ..) => Some(format!("{} left out", text::count(omitted, "more skill"))),
            (_, None, _) => Some(format!("{} left out", text::count(count, "description"))),
            (_, _, 1..) => Some(format!("{} shortened", text::count(shortened, "description"))),
            _ => (!with_location).then(|| "Locations left out".to_owned()),
        };
        let note = cut
            .map(|cut| format!("{cut}. Use `skillmap search WORDS`, then `skillmap invoke NAME`."));
        let ending = match (format, note) {
            (CatalogFormat::Xml, note) => {
                note.map(|note| format!("<note>{note}</note>\n")).unwrap_or_default()
                    + "</available_skills>\n"
            }
            (CatalogFormat::Markdown, note) => {
                note.map(|note| format!("\n{note}\n")).unwrap_or_default()
            }
            (CatalogFormat::Json, None) => "],\"omitted\":0}\n".to_owned(),
            (CatalogFormat::Json, Some(note)) => {
                format!("],\"omitted\":{omitted},\"note\":{}}}\n", json!(note))
            }
        };
        (used + ending.len() <= self.options.max_chars).then(|| out + &ending)
    }

    /// The id, in a form that finds this very skill from the working folder.
    fn name(&self, skill: &Skill) -> String {
        let is_hidden = skill.scope().is_empty()
            && !lookup::best_matches(self.nearer.iter().copied(), skill.id(), "").is_empty();
        format!("{}{}", if is_hidden { ":" } else { "" }, skill.id())
    }
}

fn write_entry(
    out: &mut String,
    format: CatalogFormat,
    position: usize,
    fields: impl Iterator<Item = (&'static str, String)>,
) {
    match format {
        CatalogFormat::Xml => {
            out.push_str("<skill>");
            fields.for_each(|(key, value)| {
                out.extend(["<", key, ">", &escape_xml(&value), "</", key, ">"])
            });
            out.push_str("</skill>\n");
        }
        CatalogFormat::Markdown => {
            for (key, value) in fields {
                let value = value.replace(char::is_control, " ");
                let _ = match key {
                    "name" => write!(out, "- {value}"),
                    "description" => write!(out, ": {value}"),
                    _ => write!(out, " ({value})"),
                };
            }
            out.push('\n');
        }
        CatalogFormat::Json => {
            let comma = if position == 0 { "" } else { "," };
            let _ = write!(out, "{comma}{}", fields.collect::<serde_json::Value>());
        }
    }
}

fn escape_xml(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            // XML has no way to write these.
            _ if c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}') => {
                escaped.push(char::REPLACEMENT_CHARACTER)
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

/// `text` in at most `cap` characters, ending at a word if one ends near; `None` if it fits.
fn shorten(text: &str, cap: usize) -> Option<String> {
    let mut past = text.char_indices().map(|(offset, _)| offset).skip(cap - 1);
    let (end, _) = (past.next()?, past.next()?);
    let end = text[..end].rfind(' ').filter(|space| end - space < 12).unwrap_or(end);
    Some(format!("{}…", &text[..end]))
}
