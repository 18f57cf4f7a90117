//! Splits text into the words that search and lint compare.

use unicode_normalization::UnicodeNormalization;

/// Words that say nothing about a task. Sorted.
const STOP_WORDS: &[&str] = &[
    "a", "about", "all", "an", "and", "any", "are", "as", "at", "be", "but", "by", "can", "do",
    "does", "for", "from", "get", "has", "have", "help", "how", "i", "if", "in", "into", "is",
    "it", "its", "me", "my", "need", "of", "on", "or", "our", "out", "please", "s", "should", "so",
    "some", "t", "that", "the", "their", "them", "these", "this", "to", "up", "us", "use", "using",
    "want", "was", "we", "what", "when", "which", "why", "with", "you", "your",
];

pub(crate) fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.binary_search(&word).is_ok()
}

/// Chinese, Japanese, Thai, Lao, Khmer and Burmese put no spaces between words, and Korean joins
/// particles to them.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
        | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' | '\u{20000}'..='\u{2FFFF}')
}

/// Calls `visit` with each word, in lower case and without Latin accents. A run of a script
/// without spaces gives each pair of neighbouring characters.
pub(crate) fn for_each_word(text: &str, mut visit: impl FnMut(&str)) {
    let folded = fold(text);
    let is_in_word = |c: char| {
        c.is_alphanumeric()
            || matches!(c, '+' | '#')
            || (!c.is_ascii() && unicode_normalization::char::is_combining_mark(c))
    };
    for run in folded.split(|c| !is_in_word(c)) {
        // `c#` and `c++` keep their signs; `#ops` does not.
        let run = run.trim_start_matches(['+', '#']);
        if run.is_ascii() {
            if !run.is_empty() {
                visit(run);
            }
            continue;
        }
        let characters: Vec<_> = run.char_indices().collect();
        for part in characters.chunk_by(|a, b| is_unspaced(a.1) == is_unspaced(b.1)) {
            let width = if is_unspaced(part[0].1) { part.len().min(2) } else { part.len() };
            for window in part.windows(width) {
                let (last_offset, last) = window[width - 1];
                visit(&run[window[0].0..last_offset + last.len_utf8()]);
            }
        }
    }
}

fn fold(text: &str) -> String {
    // Dashes, curly quotes, arrows and emoji are common in English text, and need no normalising.
    if text.chars().all(|c| {
        c.is_ascii()
            || matches!(c, '\u{2010}'..='\u{2BFF}' | '\u{FE0F}' | '\u{1F300}'..='\u{1FAFF}')
    }) {
        return text.to_ascii_lowercase();
    }
    text.nfkd()
        .filter(|c| !('\u{300}'..='\u{36F}').contains(c))
        .flat_map(char::to_lowercase)
        .nfc()
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_folded_and_unspaced_scripts_give_pairs() {
        let mut words = Vec::new();
        for_each_word("Café, C# & #ops: 分析数据PDF", |word| words.push(word.to_owned()));
        assert_eq!(words, ["cafe", "c#", "ops", "分析", "析数", "数据", "pdf"]);
        assert!(STOP_WORDS.is_sorted());
    }
}
