//! The methods of lists and texts whose results are known.

use super::operators::strictly_equal;
use super::{Evaluator, Known, Site, Value};

impl<'a> Evaluator<'a> {
    pub(super) fn list_method(
        &self,
        items: &'a [Value<'a>],
        name: &str,
        arguments: &[Value<'a>],
        site: Site<'a>,
    ) -> Known<'a> {
        self.spend(items.len(), site)?;
        let results_of = |callback: Value<'a>| -> Vec<_> {
            let call = |(index, &item): (usize, &Value<'a>)| {
                let given = [item, Value::Number(index as f64), Value::List(items)];
                self.call(callback, "", &given, site).unwrap_or_else(Value::Unknown)
            };
            items.iter().enumerate().map(call).collect()
        };
        Ok(match (name, arguments) {
            ("join", [] | [Value::Text(_)]) => {
                let blank = |&item| match item {
                    Value::Undefined | Value::Null => Value::Text(""),
                    _ => item,
                };
                let separator = arguments.first().and_then(|one| one.as_text()).unwrap_or(",");
                self.join(&items.iter().map(blank).collect::<Vec<_>>(), separator, site)?
            }
            ("map", &[callback]) => self.list(results_of(callback)),
            ("flatMap", &[callback]) => self.list(self.flatten(&results_of(callback), site)?),
            ("concat", _) => self.list([items, &self.flatten(arguments, site)?].concat()),
            ("filter" | "find" | "some" | "every", &[callback]) => {
                let mut kept = Vec::new();
                for (&item, verdict) in items.iter().zip(results_of(callback)) {
                    let unknown = || self.instead_of(verdict, "a condition", site);
                    if verdict.is_truthy().ok_or_else(unknown)? {
                        kept.push(item);
                    }
                }
                match name {
                    "filter" => self.list(kept),
                    "find" => kept.first().copied().unwrap_or(Value::Undefined),
                    "some" => Value::Bool(!kept.is_empty()),
                    _ => Value::Bool(kept.len() == items.len()),
                }
            }
            ("reduce", &[callback, first]) => {
                let mut total = first;
                for (index, &item) in items.iter().enumerate() {
                    let given = [total, item, Value::Number(index as f64), Value::List(items)];
                    total = self.call(callback, "", &given, site)?;
                }
                total
            }
            ("includes", &[wanted]) => {
                let matches = items.iter().map(|&item| strictly_equal(item, wanted));
                let matches: Option<Vec<_>> = matches.collect();
                let matches = matches.ok_or_else(|| self.unknown(site, "`.includes()`"))?;
                Value::Bool(matches.contains(&true))
            }
            ("slice", _) if let Some(range) = slice_range(items.len(), arguments) => {
                Value::List(&items[range])
            }
            _ => return Err(self.unknown(site, &format!("`.{name}()`"))),
        })
    }

    fn flatten(&self, values: &[Value<'a>], site: Site<'a>) -> Known<'a, Vec<Value<'a>>> {
        let mut flat = Vec::new();
        for &value in values {
            match value {
                Value::List(items) => self.spend(items.len(), site).map(|()| flat.extend(items))?,
                Value::Unknown(gap) => return Err(gap),
                _ => flat.push(value),
            }
        }
        Ok(flat)
    }

    pub(super) fn text_method(
        &self,
        text: &'a str,
        name: &str,
        arguments: &[Value<'a>],
        site: Site<'a>,
    ) -> Known<'a> {
        use Value::{Bool, Number, Text};
        self.spend(text.len(), site)?;
        Ok(match (name, arguments) {
            ("trim", []) => Text(text.trim()),
            ("toUpperCase", []) => Text(self.text(text.to_uppercase())),
            ("toLowerCase", []) => Text(self.text(text.to_lowercase())),
            ("startsWith", &[Text(part)]) => Bool(text.starts_with(part)),
            ("endsWith", &[Text(part)]) => Bool(text.ends_with(part)),
            ("includes", &[Text(part)]) => Bool(text.contains(part)),
            ("split", &[Text(separator)]) if !separator.is_empty() => {
                self.list(text.split(separator).map(Text).collect())
            }
            // JavaScript counts UTF-16 units, which are bytes only in ASCII.
            ("charAt", &[Number(0.0)]) if text.is_ascii() => {
                Text(text.get(..1).unwrap_or_default())
            }
            ("slice", _)
                if text.is_ascii()
                    && let Some(range) = slice_range(text.len(), arguments) =>
            {
                Text(&text[range])
            }
            _ => return Err(self.unknown(site, &format!("`.{name}()`"))),
        })
    }
}

fn slice_range(length: usize, arguments: &[Value<'_>]) -> Option<std::ops::Range<usize>> {
    let bound = |position: usize, default: usize| match arguments.get(position) {
        None | Some(Value::Undefined) => Some(default),
        Some(&Value::Number(back)) if back <= -1.0 => Some(length.saturating_sub(-back as usize)),
        Some(&Value::Number(index)) => Some(length.min(index as usize)),
        _ => None,
    };
    let start = bound(0, 0)?;
    Some(start..bound(1, length)?.max(start))
}
