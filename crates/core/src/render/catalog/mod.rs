//! Renders skills' names and descriptions for a system prompt, within a hard budget.

mod groups;
mod syntax;

use skillmap_abi::path;

use self::groups::Group;
use crate::model::{RelPath, Skill, text};
use crate::query::lookup;

/// The characters to allow for the words of a group, in choosing how finely to group.
const ROOM_FOR_WORDS: usize = 30;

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
    /// The sentence that tells an agent how to reach what is left out.
    pub how_to_search: &'static str,
    /// Whether to give each skill's file, if there is room.
    pub has_locations: bool,
}

impl Default for CatalogOptions {
    fn default() -> Self {
        Self {
            max_chars: 8000,
            format: CatalogFormat::default(),
            working_folder: RelPath::default(),
            has_locations: true,
            how_to_search: "Use `skillmap search WORDS`, then `skillmap invoke NAME`.",
        }
    }
}

/// The skills that a model may invoke, nearest first, in at most `max_chars` characters.
///
/// No description is ever cut short. To fit, it drops the locations, and then the descriptions of
/// the farthest skills. If not even the names fit, it gives a map of groups. It says what it left
/// out. With no skills, or no room even to say that, it is empty.
pub fn format_skill_catalog(skills: &[impl AsRef<Skill>], options: &CatalogOptions) -> String {
    let catalog = Catalog::new(skills, options);
    let mut shown = catalog.invocable.clone();
    if shown.is_empty() {
        return String::new();
    }
    shown.sort_by_cached_key(|skill| skill.distance_from(&options.working_folder));
    catalog
        .in_full(&shown)
        .or_else(|| catalog.named(&shown))
        .or_else(|| catalog.map(&shown))
        .unwrap_or_default()
}

/// Like [`format_skill_catalog`], with whole descriptions for as many of `matches` as fit, in their
/// order.
pub fn format_catalog_of_matches(
    skills: &[impl AsRef<Skill>],
    matches: &[&Skill],
    options: &CatalogOptions,
) -> String {
    let catalog = Catalog::new(skills, options);
    let total = catalog.invocable.len();
    let note = |omitted| catalog.note(&format!("{} left out", text::count(omitted, "other skill")));
    let Some(room) = catalog.room_beside("", total, &note(total)) else { return String::new() };
    let (entries, count) = catalog.described_within(matches, room);
    if count == 0 {
        return format_skill_catalog(skills, options);
    }
    options.format.whole(
        &entries,
        "",
        total - count,
        (count < total).then(|| note(total - count)).as_deref(),
    )
}

struct Catalog<'a> {
    options: &'a CatalogOptions,
    invocable: Vec<&'a Skill>,
    /// The skills that a bare name finds before the root's.
    nearer: Vec<&'a Skill>,
}

/// As JavaScript counts it, which is never less than the number of characters.
fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

impl<'a> Catalog<'a> {
    fn new(skills: &'a [impl AsRef<Skill>], options: &'a CatalogOptions) -> Self {
        let all = || skills.iter().map(AsRef::as_ref);
        let is_nearer = |skill: &&Skill| {
            !skill.scope().is_empty() && path::is_within(&options.working_folder, skill.scope())
        };
        let invocable = all().filter(|skill| skill.is_model_invocable()).collect();
        Self { options, invocable, nearer: all().filter(is_nearer).collect() }
    }

    fn note(&self, what: &str) -> String {
        format!("{what}. {}", self.options.how_to_search)
    }

    /// The characters that are left for entries.
    fn room_beside(&self, groups: &str, omitted: usize, note: &str) -> Option<usize> {
        // Markdown puts one more line between entries and groups.
        self.options
            .max_chars
            .checked_sub(length(&self.options.format.whole("", groups, omitted, Some(note))) + 1)
    }

    /// The id, in a form that finds this very skill from the working folder.
    fn name(&self, skill: &Skill) -> String {
        let is_hidden = skill.scope().is_empty()
            && !lookup::best_matches(self.nearer.iter().copied(), skill.id(), "").is_empty();
        format!("{}{}", if is_hidden { ":" } else { "" }, skill.id())
    }

    fn bare(&self, skill: &Skill) -> String {
        self.options.format.entry(&[("name", &self.name(skill))])
    }

    fn described(&self, skill: &Skill, location: Option<&str>) -> String {
        let (name, summary) = (self.name(skill), text::one_line(&skill.summary()));
        let mut fields = vec![("name", name.as_str()), ("description", &summary)];
        fields.extend(location.map(|location| ("location", location)));
        self.options.format.entry(&fields)
    }

    /// The entries of the first of `skills` that fit, and their number.
    fn described_within(&self, skills: &[&Skill], mut room: usize) -> (String, usize) {
        let mut entries = String::new();
        for (count, skill) in skills.iter().enumerate() {
            let entry = Some(self.described(skill, None)).filter(|entry| length(entry) <= room);
            let entry = entry.unwrap_or_else(|| self.bare(skill));
            let Some(rest) = room.checked_sub(length(&entry)) else { return (entries, count) };
            (room, entries) = (rest, entries + &entry);
        }
        (entries, skills.len())
    }

    fn in_full(&self, skills: &[&Skill]) -> Option<String> {
        let mut entries = String::new();
        for skill in skills {
            // A generated module is there only after `generate`.
            let file =
                if skill.kind.is_generated() { skill.real_file() } else { skill.file_path() };
            let file = self.options.has_locations.then(|| file.to_string_lossy());
            entries += &self.described(skill, file.as_deref());
            // No character takes more than four bytes.
            if entries.len() / 4 > self.options.max_chars {
                return None;
            }
        }
        Some(self.options.format.whole(&entries, "", 0, None))
            .filter(|text| length(text) <= self.options.max_chars)
    }

    /// Every name, with the descriptions of as many of the first skills as fit.
    fn named(&self, skills: &[&Skill]) -> Option<String> {
        let note = |lacking| match lacking {
            0 => self.note("Locations left out"),
            _ => self.note(&format!("{} left out", text::count(lacking, "description"))),
        };
        let mut room = self.room_beside("", 0, &note(skills.len()))?;
        let mut entries = Vec::new();
        for skill in skills {
            entries.push(self.bare(skill));
            room = room.checked_sub(length(entries.last()?))?;
        }
        let mut lacking = skills.len();
        for (skill, entry) in skills.iter().zip(&mut entries) {
            let described = self.described(skill, None);
            if let Some(rest) = (room + length(entry)).checked_sub(length(&described)) {
                (room, *entry, lacking) = (rest, described, lacking - 1);
            }
        }
        let whole = self.options.format.whole(&entries.concat(), "", 0, Some(&note(lacking)));
        Some(whole).filter(|text| length(text) <= self.options.max_chars)
    }

    /// The groups of all skills. Those of the scopes around the working folder are also listed, if
    /// they are few.
    fn map(&self, skills: &[&Skill]) -> Option<String> {
        let (format, total) = (self.options.format, skills.len());
        let note =
            self.note(&format!("There are {total} skills, shown by group with typical words"));
        let placeholder =
            format.group(&Group { name: String::new(), count: 0, words: Vec::new() }, 0);
        let mut room = self.room_beside(&placeholder, total, &note)? + length(&placeholder) - 1;

        let distance = |skill: &Skill| skill.distance_from(&self.options.working_folder);
        let (mut entries, mut listed) = (String::new(), 0);
        for scope in skills.chunk_by(|a, b| distance(a) == distance(b)) {
            let (more, count) =
                self.described_within(scope, (room / 2).saturating_sub(length(&entries)));
            if distance(scope[0]).0 || count < scope.len() {
                break;
            }
            (entries, listed) = (entries + &more, listed + count);
        }
        room -= length(&entries);

        // A large group needs more words than a small one.
        let render = |groups: &[Group], words: usize| -> String {
            let usual = (total / groups.len().max(1)).max(1) as f32;
            let share = |group: &Group| {
                (words as f32 * (group.count as f32 / usual).sqrt().max(1.0)) as usize
            };
            groups.iter().map(|group| format.group(group, share(group))).collect()
        };
        let fitting = |each: usize| {
            groups::groupings(&skills[listed..]).find(|grouping| {
                let is_one = grouping.len() == 1;
                (each == 0 || !is_one)
                    && length(&render(&groups::outline(grouping), 0)) + grouping.len() * each
                        <= room
            })
        };
        let groups = groups::with_words(&fitting(ROOM_FOR_WORDS).or_else(|| fitting(0))?);
        let most = (0..=groups::MOST_WORDS / 3).rev().map(|words| render(&groups, words));
        let groups = most.into_iter().find(|text| length(text) <= room)?;
        Some(format.whole(&entries, &groups, total - listed, Some(&note)))
    }
}
