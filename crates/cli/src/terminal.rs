//! Writing for people: colour, width, and users' text kept as text.

use std::borrow::Cow;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;
use skillmap_workspace::Severity;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const NAME: Style = AnsiColor::Cyan.on_default();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();

const PROGRESS_DELAY: Duration = Duration::from_millis(500);

pub(crate) fn style_of(severity: Severity) -> Style {
    let colour = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::Blue,
    };
    colour.on_default().bold()
}

pub(crate) fn has_colour(stream: &impl anstream::stream::RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

/// Stdout for data, which has no styles.
pub(crate) fn data() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(32 << 10, io::stdout().lock())
}

pub(crate) fn print_json(value: &impl Serialize) -> io::Result<()> {
    let mut text = serde_json::to_vec_pretty(value)?;
    text.push(b'\n');
    io::stdout().write_all(&text)
}

/// Prints a result, with its styles if stdout takes them.
pub(crate) fn print(styled: &str) -> io::Result<()> {
    let mut out = AutoStream::auto(io::stdout().lock());
    // The stripping stream would make a system call for each piece between two styles.
    match out.current_choice() {
        ColorChoice::Never if !styled.contains('\u{1b}') => {
            io::stdout().write_all(styled.as_bytes())
        }
        ColorChoice::Never => {
            io::stdout().write_all(anstream::adapter::strip_str(styled).to_string().as_bytes())
        }
        _ => out.write_all(styled.as_bytes()),
    }
}

/// Writes a line to stderr. With that closed there is nobody to tell.
pub(crate) fn note(styled: &str) {
    let mut line = AutoStream::new(Vec::new(), AutoStream::choice(&io::stderr()));
    let _ = writeln!(line, "{styled}").and_then(|()| io::stderr().write_all(&line.into_inner()));
}

/// A [`note`] whose long lines break between words on a terminal, and stay whole in a log.
pub(crate) fn prose(styled: &str) {
    match terminal_size::terminal_size_of(io::stderr()) {
        Some((width, _)) => note(&hanging(styled, width.0.into())),
        None => note(styled),
    }
}

/// Wraps each line by itself. Wrapping the whole text would indent every line but the first.
fn hanging(text: &str, width: usize) -> String {
    let options = wrapping(width).subsequent_indent("    ");
    text.lines().map(|line| textwrap::fill(line, &options)).collect::<Vec<_>>().join("\n")
}

fn wrapping<'a>(width: usize) -> textwrap::Options<'a> {
    textwrap::Options::new(width)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
}

pub(crate) fn error(message: &str) {
    let style = style_of(Severity::Error);
    prose(&format!("{style}error{style:#}: {}", safe(message)));
}

/// The terminal's width, or `None` for a pipe or a file.
pub(crate) fn width() -> Option<usize> {
    let told = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    told.or_else(|| terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into()))
        .filter(|&width| width > 0)
}

/// `text` with anything that a terminal would act on spelled out. Line ends and tabs stay.
pub(crate) fn safe(text: &str) -> Cow<'_, str> {
    let acts = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    // Each such character starts with one of these bytes, and a test on bytes vectorises.
    let is_suspect =
        |byte: u8| (byte < 0x20) & (byte != b'\n') | matches!(byte, 0x7F | 0xC2 | 0xE2);
    if !text.bytes().fold(false, |any, byte| any | is_suspect(byte)) || !text.contains(acts) {
        return text.into();
    }
    text.chars().map(|c| if acts(c) { c.escape_unicode().to_string() } else { c.into() }).collect()
}

/// [`safe`], on one line.
pub(crate) fn safe_line(text: &str) -> Cow<'_, str> {
    if text.contains(['\n', '\t', '\r']) {
        return safe(&skillmap_workspace::text::one_line(text)).into_owned().into();
    }
    safe(text)
}

/// Prose wrapped to the terminal, with each line indented.
pub(crate) fn wrapped(text: &str, indent: &str) -> String {
    let options = wrapping(width().map_or(usize::MAX, |width| width.min(100)));
    textwrap::fill(&safe(text), options.initial_indent(indent).subsequent_indent(indent))
}

pub(crate) fn cut(text: &str, room: usize) -> Cow<'_, str> {
    if text.len() <= room || text.width() <= room {
        return text.into();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < room
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// Shows that slow `work` is going on, if stderr is a terminal.
pub(crate) fn with_progress<T>(work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (working, done) = mpsc::channel::<()>();
    let started = Instant::now();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (mut wait, mut line) = (PROGRESS_DELAY, String::new());
            while done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                line = format!("Scanning… {:.1} s", started.elapsed().as_secs_f32());
                let _ = write!(io::stderr(), "\r{line}");
                wait = Duration::from_millis(100);
            }
            if !line.is_empty() {
                let _ = write!(io::stderr(), "\r{}\r", " ".repeat(line.width()));
            }
        });
        let _working = working;
        work()
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_rest_of_a_broken_line_is_indented() {
        assert_eq!(
            super::hanging("error: one two\n  help: x\nerror: y", 10),
            "error: one\n    two\n  help: x\nerror: y"
        );
    }
}
