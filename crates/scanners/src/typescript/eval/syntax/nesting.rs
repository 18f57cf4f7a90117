//! Measures how deeply a file nests before it is parsed.
//!
//! A file nested a million deep may take the parser past its deadline, which stops all output on a
//! slow machine only. This measure is the same on every machine.
//!
//! It counts the tokens of every expression and statement that is still open. That covers brackets
//! and also the chains that nest without them: `!!!a`, `a => b => c`, `a ? b : c ? d : e`. Telling
//! a regular expression or JSX from code takes a parser, so the count is an estimate, and only good
//! against a limit far above real code.
//!
//! `recovery` uses the same tokens to find bodies and declarations in a file that does not parse.

/// Whether more than `limit` tokens are open at some point of `source`.
pub(super) fn exceeds(source: &str, limit: usize) -> bool {
    // A token takes at least a byte.
    if source.len() <= limit {
        return false;
    }
    let mut counter = Counter { rest: source.as_bytes(), ..Counter::default() };
    while !counter.rest.is_empty() {
        counter.step();
        if counter.level.open_tokens() > limit {
            return true;
        }
    }
    false
}

/// A token or a comment.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) start: usize,
    /// The number of brackets that are open before it.
    pub(super) depth: usize,
    /// Whether the token before it can end an expression.
    pub(super) is_after_operand: bool,
}

impl Token<'_> {
    pub(super) fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }
}

/// The tokens as the measure reads them.
pub(super) fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    let mut counter = Counter { rest: source.as_bytes(), ..Counter::default() };
    let all = std::iter::from_fn(move || {
        let start = source.len() - counter.rest.len();
        if start == source.len() {
            return None;
        }
        let (depth, is_after_operand) = (counter.outer_levels.len(), counter.is_after_operand);
        counter.step();
        let text = source.get(start..source.len() - counter.rest.len()).unwrap_or_default();
        Some(Token { text, start, depth, is_after_operand })
    });
    all.filter(|token| !token.text.trim_start().is_empty())
}

/// Words that need an operand or a statement after them.
const PREFIX_WORDS: [&[u8]; 12] = [
    b"await", b"case", b"delete", b"do", b"else", b"extends", b"keyof", b"new", b"return",
    b"typeof", b"void", b"yield",
];

/// What is open inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The open tokens of the levels around this one.
    outside: usize,
    /// The tokens since the current item or statement began.
    chain: usize,
    /// The chain of the last statement, which an `else` takes up again.
    last_statement: usize,
    /// The `<` not yet closed. They outlast a comma, as in `A<B, A<B, C>>`.
    angles: usize,
    /// Whether this level is a `${…}` of a template.
    is_in_template: bool,
}

impl Level {
    fn open_tokens(&self) -> usize {
        self.outside + self.chain.max(self.angles)
    }

    fn end_statement(&mut self) {
        if self.chain > 0 {
            self.last_statement = self.chain;
        }
        self.chain = 0;
        self.angles = 0;
    }
}

#[derive(Default)]
struct Counter<'a> {
    rest: &'a [u8],
    level: Level,
    outer_levels: Vec<Level>,
    /// Whether the last token can end an expression, so that a `/` after it divides.
    is_after_operand: bool,
    /// Whether a line end or a `}` came last, after which a statement needs no semicolon.
    is_after_break: bool,
}

impl Counter<'_> {
    /// Reads one token, comment or space.
    fn step(&mut self) {
        match self.rest {
            [] => {}
            [b'\n', ..] => {
                self.is_after_break = true;
                self.skip(1);
            }
            [b' ' | b'\t' | b'\r', ..] => self.skip(1),
            [b'/', b'/', ..] => self.skip_to(b"\n"),
            [b'/', b'*', ..] => {
                self.skip(2);
                self.skip_to(b"*/");
                self.skip(2);
            }
            // The end of a JSX element, whose siblings do not nest.
            [b'<', b'/', ..] | [b'/', b'>', ..] => {
                self.operator(2);
                self.level.end_statement();
            }
            [b'/', ..] if !self.is_after_operand => self.operand(regex_length(self.rest)),
            // A quote that never closes is most likely an apostrophe in JSX text.
            [b'"' | b'\'', ..] => self.operand(string_length(self.rest).unwrap_or(1)),
            [b'\\', ..] => self.operator(2),
            [b'`', ..] => {
                self.operand(1);
                self.template_text();
            }
            [b'(' | b'[' | b'{', ..] => self.open(1),
            [b')' | b']' | b'}', ..] => self.close(),
            [b';', ..] => {
                self.operator(1);
                self.level.end_statement();
            }
            // A generated union type may have very many members, and is as flat as a list.
            [b',' | b'|', ..] => {
                self.operator(1);
                self.level.chain = 0;
            }
            [b'<', b'<' | b'=', ..] | [b'=', b'>', ..] => self.operator(2),
            [b'<', ..] => {
                self.operator(1);
                self.level.angles += 1;
            }
            [b'>', ..] => {
                self.operator(1);
                self.level.angles = self.level.angles.saturating_sub(1);
            }
            [first, ..] if is_in_word(*first) => self.word(),
            _ => self.operator(1),
        }
    }

    fn skip(&mut self, length: usize) {
        self.rest = self.rest.get(length..).unwrap_or_default();
    }

    fn skip_to(&mut self, end: &[u8]) {
        self.skip(memchr::memmem::find(self.rest, end).unwrap_or(self.rest.len()));
    }

    fn operator(&mut self, length: usize) {
        self.skip(length);
        self.level.chain += 1;
        self.is_after_operand = false;
        self.is_after_break = false;
    }

    fn operand(&mut self, length: usize) {
        if self.is_after_operand && self.is_after_break {
            self.level.end_statement();
        }
        self.operator(length);
        self.is_after_operand = true;
    }

    fn word(&mut self) {
        let length = self.rest.iter().take_while(|&&byte| is_in_word(byte)).count();
        let word = &self.rest[..length];
        self.operand(length);
        self.is_after_operand = !PREFIX_WORDS.contains(&word);
        if word == b"else" {
            self.level.chain = self.level.chain.max(self.level.last_statement);
        }
    }

    fn open(&mut self, length: usize) {
        self.operator(length);
        self.outer_levels.push(self.level);
        self.level = Level { outside: self.level.open_tokens(), ..Level::default() };
    }

    fn close(&mut self) {
        let was_in_template = self.level.is_in_template;
        self.level = self.outer_levels.pop().unwrap_or_default();
        self.is_after_operand = true;
        self.is_after_break = self.rest.starts_with(b"}") && !was_in_template;
        self.skip(1);
        if was_in_template {
            // The parts of one template stand side by side.
            self.level.chain = self.level.chain.saturating_sub(1);
            self.template_text();
        }
    }

    /// Skips a template's text, up to its end or into its next `${`.
    fn template_text(&mut self) {
        loop {
            match self.rest {
                [] | [b'`', ..] => return self.skip(1),
                [b'$', b'{', ..] => {
                    self.open(2);
                    self.level.is_in_template = true;
                    return;
                }
                [b'\\', ..] => self.skip(2),
                _ => self.skip(1),
            }
        }
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

/// The length of the string that `text` starts with, if it closes on its line.
fn string_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match &text[at..] {
            [] | [b'\n', ..] => return None,
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', _, ..] => at += 2,
            [byte, ..] if *byte == text[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The length of the regular expression that `text` starts with, without its flags.
fn regex_length(text: &[u8]) -> usize {
    let mut is_in_class = false;
    let mut at = 1;
    loop {
        match &text[at..] {
            [] | [b'\n', ..] => return at,
            [b'/', ..] if !is_in_class => return at + 1,
            [b'\\', _, ..] => at += 1,
            [b'[', ..] => is_in_class = true,
            [b']', ..] => is_in_class = false,
            _ => {}
        }
        at += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::exceeds;

    #[test]
    fn every_form_of_nesting_counts() {
        for link in [
            "[",
            "(",
            "{a:",
            "f(1, ",
            "!",
            "!\n",
            "- ",
            "typeof\n",
            "new ",
            "a => ",
            "() =>\n",
            "a ? b : ",
            "a ? b :\n",
            "A<",
            "A<B, ",
            "`${",
            "a = ",
            "2 ** ",
            ".b",
            "()",
            "if (a) ",
            "if (a) b; else ",
            "if (a) {} else ",
            "/* ] */ [",
            "[']', ",
        ] {
            let source = format!("const quotes = /['\"`/]/; x = {}", link.repeat(200));
            assert!(exceeds(&source, 100), "{link}");
        }
    }

    #[test]
    fn long_flat_code_does_not_count() {
        for part in [
            "1, ",
            "[1], ",
            "1 << 2, ",
            "a: Map<B, C>, ",
            "| 'a' ",
            "f(a);",
            "const a = f(b)\n",
            "'a': string\n",
            "function f() {}",
            "if (a < b) { c } else { d }\n",
            "if (a) b; else c;",
            "<p>It's {a}</p>\n",
            "<br/>",
        ] {
            assert!(!exceeds(&format!("{{ {} }}", part.repeat(200)), 100), "{part}");
        }
    }

    #[test]
    fn brackets_in_strings_and_comments_do_not_count() {
        let brackets = "([{".repeat(200);
        for form in [
            "'X'",
            "\"\\\"X\"",
            "'\\\r\nX'",
            "`\nX`",
            "`${{ a }}X\\${X`",
            "// X",
            "/*\nX*/",
            "x = /X/",
            "return /X/",
            "a / b + '/X'",
        ] {
            assert!(!exceeds(&form.replace('X', &brackets), 100), "{form}");
        }
        assert!(!exceeds(&format!("`{}`", "${a}".repeat(200)), 100));
    }
}
