//! JavaScript's regex literals as JSON Schema patterns, which have no flags and are read in
//! Unicode mode.

const SYNTAX: &str = r"^$\.*+?()[]{}|/";

pub(super) fn escape(text: &str) -> String {
    text.chars().flat_map(|c| SYNTAX.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// A pattern that matches what `literal` does, or `None` if that is not certain. With `is_padded`
/// it also allows white space around the text.
pub(super) fn translate(literal: &str, is_padded: bool) -> Option<String> {
    let (source, flags) = literal.strip_prefix('/')?.rsplit_once('/')?;
    if !flags.chars().all(|flag| "dgimsu".contains(flag)) {
        return None;
    }
    let is_unicode = flags.contains('u');
    // Without the `u` flag, JavaScript reads a character above U+FFFF as two characters.
    if !is_unicode && source.chars().any(|c| c.len_utf16() > 1) {
        return None;
    }
    let mut translator = Translator {
        rest: source,
        out: String::new(),
        ignores_case: flags.contains('i'),
        is_unicode,
    };
    while let Some(c) = translator.next() {
        match c {
            '[' => translator.class()?,
            '\\' => translator.escaped()?,
            '(' => translator.group(is_padded)?,
            '{' => translator.braces(),
            '^' | '$' if is_padded && flags.contains('m') => return None,
            '^' if is_padded => translator.out += r"^\s*",
            '$' if is_padded => translator.out += r"\s*$",
            '^' if flags.contains('m') => translator.out += "(?<!.)",
            '$' if flags.contains('m') => translator.out += "(?!.)",
            '.' if flags.contains('s') => translator.out += r"[\s\S]",
            '^' | '$' | '.' | '*' | '+' | '?' | ')' | '|' | '/' => translator.out.push(c),
            _ => translator.literal(c),
        }
    }
    Some(translator.out)
}

struct Translator<'a> {
    rest: &'a str,
    out: String,
    ignores_case: bool,
    is_unicode: bool,
}

/// What a character or an escape stands for.
enum Atom<'a> {
    Char(char),
    /// An escape that stays as written, without its backslash.
    Kept(&'a str),
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.take(c.len_utf8());
        Some(c)
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    fn other_case(&self, c: char) -> Option<char> {
        let mut cases = c.to_lowercase().chain(c.to_uppercase()).filter(|&other| other != c);
        let other = cases.next()?;
        if !self.ignores_case || cases.next().is_some() {
            return None;
        }
        Some(other)
    }

    fn literal(&mut self, c: char) {
        match self.other_case(c) {
            Some(other) => self.out.extend(['[', c, other, ']']),
            None => self.out += &escape(c.encode_utf8(&mut [0; 4])),
        }
    }

    fn group(&mut self, is_padded: bool) -> Option<()> {
        let opening = ["?:", "?=", "?!", "?<=", "?<!"]
            .into_iter()
            .find(|opening| self.rest.starts_with(opening));
        let length = match opening {
            // Allowing white space around the text would change what a negative lookaround rejects.
            Some("?!" | "?<!") if is_padded => return None,
            Some(opening) => opening.len(),
            None if self.rest.starts_with("?<") => self.rest.find('>')? + 1,
            None if self.rest.starts_with('?') => return None,
            None => 0,
        };
        let opening = self.take(length);
        self.out.extend(["(", opening]);
        Some(())
    }

    fn braces(&mut self) {
        let is_count = |inside: &&str| {
            inside.starts_with(|c: char| c.is_ascii_digit())
                && inside.replacen(',', "", 1).bytes().all(|byte| byte.is_ascii_digit())
        };
        match self.rest.split_once('}').map(|(inside, _)| inside).filter(is_count) {
            Some(inside) => {
                let count = self.take(inside.len() + 1);
                self.out.extend(["{", count]);
            }
            None => self.literal('{'),
        }
    }

    fn escaped(&mut self) -> Option<()> {
        match self.escape()? {
            Atom::Char(c) => self.literal(c),
            Atom::Kept(escape) => self.out.extend(["\\", escape]),
        }
        Some(())
    }

    fn escape(&mut self) -> Option<Atom<'a>> {
        let first = self.rest.chars().next()?;
        let has_hex = |digits: usize| {
            self.rest
                .get(1..=digits)
                .is_some_and(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))
        };
        let length = match first {
            'd' | 'D' | 'w' | 'W' | 's' | 'S' | 'b' | 'B' | 'n' | 'r' | 't' | 'f' | 'v' => 1,
            '0'..='9' if self.rest[1..].starts_with(|c: char| c.is_ascii_digit()) => return None,
            '0' => 1,
            // Each of these may name a letter, whose other case would be missed.
            '1'..='9' | 'x' | 'u' | 'p' | 'P' | 'k' if self.ignores_case => return None,
            '1'..='9'
                if self.out.matches('(').count() - self.out.matches("(?").count()
                    >= first as usize - '0' as usize =>
            {
                1
            }
            'x' if has_hex(2) => 3,
            'u' if has_hex(4) && (self.is_unicode || !self.rest[1..].starts_with(['d', 'D'])) => 5,
            'u' | 'p' | 'P' if self.is_unicode => self.rest.find('}')? + 1,
            'k' if self.out.contains("(?<") => self.rest.find('>')? + 1,
            '1'..='9' | 'c' | 'u' => return None,
            _ => return self.next().map(Atom::Char),
        };
        Some(Atom::Kept(self.take(length)))
    }

    fn class(&mut self) -> Option<()> {
        self.out.push('[');
        if self.rest.starts_with('^') {
            self.next();
            self.out.push('^');
        }
        while !self.rest.starts_with(']') {
            if self.rest.starts_with("-]") {
                self.next();
                self.out.push('-');
                break;
            }
            let low = self.class_atom()?;
            let is_set = |atom: &Atom<'_>| matches!(atom, Atom::Kept(escape) if escape.starts_with(['d', 'D', 'w', 'W', 's', 'S', 'p', 'P']));
            if !self.rest.starts_with('-') || self.rest.starts_with("-]") {
                self.members(&low, None)?;
                continue;
            }
            self.next();
            let high = self.class_atom()?;
            if is_set(&low) || is_set(&high) {
                // The older syntax reads the `-` in `[\w-.]` as itself.
                [low, Atom::Char('-'), high]
                    .iter()
                    .try_for_each(|atom| self.members(atom, None))?;
            } else {
                self.members(&low, Some(&high))?;
            }
        }
        self.next();
        self.out.push(']');
        Some(())
    }

    fn class_atom(&mut self) -> Option<Atom<'a>> {
        match self.next()? {
            '\\' => self.escape().filter(|atom| !matches!(atom, Atom::Kept(escape) if escape.starts_with(|c: char| "Bk123456789".contains(c)))),
            c => Some(Atom::Char(c)),
        }
    }

    /// Writes one member of a class, or a range, in both cases if need be.
    fn members(&mut self, low: &Atom<'_>, high: Option<&Atom<'_>>) -> Option<()> {
        self.member(low);
        if let Some(high) = high {
            self.out.push('-');
            self.member(high);
        }
        match (low, high) {
            _ if !self.ignores_case => {}
            (&Atom::Char(c), None) => self.out.extend(self.other_case(c)),
            (Atom::Kept(_), None) => {}
            (&Atom::Char(low), Some(&Atom::Char(high))) => {
                let others: Vec<_> = (low..=high).filter_map(|c| self.other_case(c)).collect();
                for run in others.chunk_by(|&a, &b| u32::from(a) + 1 == u32::from(b)) {
                    self.out.extend([run[0], '-', run[run.len() - 1]]);
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn member(&mut self, atom: &Atom<'_>) {
        match *atom {
            Atom::Kept(escape) => self.out.extend(["\\", escape]),

            Atom::Char(c @ ('\\' | ']' | '[' | '^' | '-')) => self.out.extend(['\\', c]),
            Atom::Char(c) => self.out.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_and_old_syntax_are_spelled_out() {
        for (literal, pattern) in [
            (r"/^[a-z0-9-]+\.\d{2,}$/", Some(r"^[a-z0-9-]+\.\d{2,}$")),
            (r"/^a[b-d_]\-\@$/i", Some(r"^[aA][b-dB-D_]-@$")),
            (r"/[\w-.]{x}./s", Some(r"[\w\-.]\{x\}[\s\S]")),
            (r"/\p{L}/u", Some(r"\p{L}")),
            ("/a/y", None),
            ("/[a", None),
        ] {
            assert_eq!(translate(literal, false).as_deref(), pattern, "{literal}");
        }
    }
}
