//! Finds private keys and tokens in known formats, and masks them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memmem;

use super::{Checks, Document, Finding};
use crate::fs::credentials::holds_private_key;
use crate::model::{rules, text};

/// A token is a prefix, then at least `length` characters of which the kind is given.
struct Format {
    prefixes: &'static [&'static str],
    length: usize,
    /// What it may hold besides ASCII letters and digits.
    punctuation: &'static str,
    name: &'static str,
}

const fn format(
    prefixes: &'static [&'static str],
    length: usize,
    punctuation: &'static str,
    name: &'static str,
) -> Format {
    Format { prefixes, length, punctuation, name }
}

const FORMATS: [Format; 14] = [
    format(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], 36, "", "a GitHub token"),
    format(&["github_pat_"], 70, "_", "a GitHub token"),
    format(&["glpat-"], 20, "_-", "a GitLab token"),
    format(&["AKIA", "ASIA"], 16, "", "an AWS access key"),
    format(&["AIza"], 35, "_-", "a Google API key"),
    format(&["sk-ant-"], 80, "_-", "an Anthropic API key"),
    format(&["sk-proj-", "sk-svcacct-", "sk-admin-"], 48, "_-", "an OpenAI API key"),
    format(&["sk_live_", "rk_live_"], 24, "", "a Stripe key"),
    format(&["xoxb-", "xoxp-", "xoxa-", "xapp-"], 40, "-", "a Slack token"),
    format(&["hooks.slack.com/services/"], 43, "/", "a Slack webhook"),
    format(&["npm_"], 36, "", "an npm token"),
    format(&["pypi-AgEI"], 50, "_-", "a PyPI token"),
    format(&["hf_"], 34, "", "a Hugging Face token"),
    format(&["dop_v1_"], 64, "", "a DigitalOcean token"),
];

/// A random token holds one of these about once in ten thousand times.
const EXAMPLE_WORDS: [&str; 11] = [
    "example",
    "xxxx",
    "12345",
    "abcde",
    "00000",
    "your",
    "dummy",
    "fake",
    "sample",
    "redacted",
    "placeholder",
];

static PREFIXES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let prefixes = FORMATS.iter().flat_map(|format| format.prefixes);
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(prefixes)
        .expect("a few short words")
});

struct Token {
    start: usize,
    /// The part after the prefix.
    secret: Range<usize>,
    name: &'static str,
}

/// Whatever has the shape of a token, be it an example or not.
fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut covered = 0;
    PREFIXES.find_iter(text).filter_map(move |prefix| {
        if prefix.start() < covered
            || text[..prefix.start()].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '+')
        {
            return None;
        }
        let format =
            FORMATS.iter().find(|format| format.prefixes.contains(&&text[prefix.range()]))?;
        let is_part = |byte: &u8| {
            byte.is_ascii_alphanumeric() || format.punctuation.as_bytes().contains(byte)
        };
        let length = text[prefix.end()..].bytes().take_while(is_part).count();
        covered = prefix.end() + length;
        let rest = &text[prefix.end()..covered];
        // Capitals alone make too weak a prefix, so AWS's exact shape is asked for.
        let has_shape = !text[prefix.range()].ends_with("IA")
            || (length == format.length && !rest.contains(|c: char| c.is_ascii_lowercase()));
        (length >= format.length && has_shape).then_some(Token {
            start: prefix.start(),
            secret: prefix.end()..covered,
            name: format.name,
        })
    })
}

fn is_example(secret: &str) -> bool {
    let lower = secret.to_ascii_lowercase();
    let mut distinct: Vec<_> = secret.bytes().collect();
    distinct.sort_unstable();
    distinct.dedup();
    let is_prose = !secret.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    distinct.len() < 8 || is_prose || EXAMPLE_WORDS.iter().any(|word| lower.contains(word))
}

/// The first line of the first private key that is written out.
fn key(text: &str) -> Option<Range<usize>> {
    const OPENING: &str = "-----BEGIN ";
    memmem::find_iter(text.as_bytes(), OPENING).find_map(|start| {
        let block = &text.as_bytes()[start..text.len().min(start + 1024)];
        let label = memmem::find(&block[OPENING.len()..], b"-----")? + OPENING.len();
        let is_private = memmem::find(&block[..label], b"PRIVATE KEY").is_some();
        (is_private && holds_private_key("", block)).then_some(start..start + label)
    })
}

pub(super) fn holds_key(text: &str) -> bool {
    key(text).is_some()
}

pub(super) fn check(document: &Document<'_>, _: &Checks<'_>) -> Vec<Finding> {
    let text = document.text;
    // The mark lets a baseline tell a new secret from an old one, and is too short to give one away.
    let finding = |name: &str, span, secret: &str| {
        let message = format!(
            "{name} is written here (`#{:06x}`)",
            text::digest(secret.as_bytes()) & 0xFF_FFFF
        );
        Finding::new(
            &rules::SECRET,
            span,
            message,
            "revoke it, and have the skill read it from the environment",
        )
    };
    let real = tokens(text).filter(|token| !is_example(&text[token.secret.clone()]));
    let mut found: Vec<_> = real
        .map(|token| finding(token.name, token.start..token.secret.end, &text[token.secret]))
        .collect();
    if let Some(span) = key(text) {
        let block =
            text[span.end..].trim_start_matches('-').split("-----").next().unwrap_or_default();
        found.push(finding("a private key", span, block));
    }
    found
}

/// `text` with `*` for each character of a token after its prefix, so that offsets stay valid.
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::from(text);
    for Token { secret, .. } in tokens(text) {
        masked.to_mut().replace_range(secret.clone(), &"*".repeat(secret.len()));
    }
    masked
}
