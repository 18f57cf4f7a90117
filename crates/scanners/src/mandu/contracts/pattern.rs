//! URL patterns in the spellings that people use: `:id`, `[id]` and `{id}`.

/// A path under the base URL.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Pattern {
    /// As [`Http`](skillmap_abi::Http) takes it.
    pub(super) url: String,
    /// Each name, and whether it is required.
    pub(super) parameters: Vec<(String, bool)>,
}

impl Pattern {
    /// `None` unless `written` is a path that starts with `/`.
    pub(super) fn parse(written: &str) -> Option<Self> {
        let mut pattern = Self::default();
        for segment in written.strip_prefix('/')?.split('/') {
            pattern.url.push('/');
            if segment == ".." {
                return None;
            }
            let mut rest = segment;
            while let Some(next) = rest.chars().next() {
                // The colon in `items:batch` is text.
                let is_in_word = next == ':' && pattern.url.ends_with(char::is_alphanumeric);
                rest = match (!is_in_word).then(|| pattern.take_parameter(rest)).flatten() {
                    Some(after) => after,
                    None if "?#*{}".contains(next) => return None,
                    None => {
                        pattern.url.push(next);
                        &rest[next.len_utf8()..]
                    }
                };
            }
        }
        Some(pattern)
    }

    /// Adds the parameter that `segment` starts with, and gives what follows it.
    fn take_parameter<'a>(&mut self, segment: &'a str) -> Option<&'a str> {
        let between = |open: &str, close: &str| segment.strip_prefix(open)?.split_once(close);
        let (name, is_catch_all, is_required, rest) = if let Some((name, rest)) =
            between("[[...", "]]")
        {
            (name, true, false, rest)
        } else if let Some((name, rest)) = between("[...", "]") {
            (name, true, true, rest)
        } else if let Some((name, rest)) = between("[", "]").or_else(|| between("{", "}")) {
            (name, false, true, rest)
        } else {
            let typed = segment.strip_prefix(':')?;
            let rest = typed.trim_start_matches(|c: char| c.is_alphanumeric() || "_$-".contains(c));
            // In `:from-:to`, the `-` is not part of the first name.
            let rest = &typed[typed[..typed.len() - rest.len()].trim_end_matches('-').len()..];
            let is_modifier = ["*", "*?", "?", "+"].contains(&rest);
            (
                &typed[..typed.len() - rest.len()],
                is_modifier,
                !rest.ends_with('?'),
                if is_modifier { "" } else { rest },
            )
        };
        if name.is_empty() || name.contains(['{', '}', '*']) {
            return None;
        }
        self.url.extend(["{", name, if is_catch_all { "*}" } else { "}" }]);
        self.parameters.push((name.to_owned(), is_required));
        Some(rest)
    }
}

/// The `// Pattern:` comment that `mandu contract create` writes.
pub(super) fn in_comment(source: &str) -> Option<Pattern> {
    source.lines().find_map(|line| {
        let written =
            line.trim_start().strip_prefix("//")?.trim_start().strip_prefix("Pattern:")?;
        Pattern::parse(written.split_whitespace().next()?)
    })
}
