//! What a file gets away with here and not in every client, and its header without that.

use skillmap_abi::{Quirk, Value};

use super::fields::{Field, Fields, field};
use crate::frontmatter::Header;
use crate::frontmatter::yaml::{Node, Numbers};

pub(super) fn find(bytes: &[u8], header: &Header<'_>) -> Vec<Quirk> {
    let mut quirks = header.quirks.clone();
    if bytes.starts_with("\u{FEFF}".as_bytes()) {
        quirks.push(Quirk::ByteOrderMark);
    } else if !bytes.starts_with(b"---") {
        quirks.push(Quirk::NoOpeningFence);
    }
    let entries = header.entries();
    let mut keys: Vec<_> = entries.iter().map(|(key, _)| key.text()).collect();
    keys.sort_unstable();
    if keys.windows(2).any(|pair| pair[0] == pair[1]) {
        quirks.push(Quirk::InvalidYaml);
    }
    quirks.extend(entries.iter().filter_map(|(key, value)| wrong_type(key, value)));
    quirks
}

fn wrong_type(key: &Node<'_>, value: &Node<'_>) -> Option<Quirk> {
    let is_boolean = || value.to_json(Numbers::AsTyped).is_some_and(|json| json.is_boolean());
    match field(key.text()?)?.1 {
        Field::Name | Field::Description if value.text().is_none() => Some(Quirk::InvalidYaml),
        Field::Name | Field::Description if !is_text(value) => Some(Quirk::NotText),
        Field::ArgumentHint if value.text().is_none() => Some(Quirk::WrongType),
        Field::DisableModelInvocation | Field::UserInvocable if !is_boolean() => {
            Some(Quirk::WrongType)
        }
        _ => None,
    }
}

fn is_text(value: &Node<'_>) -> bool {
    // Only a single word can be anything else, which spares descriptions the conversion.
    value.text().is_some_and(|text| text.contains(' '))
        || value.to_json(Numbers::AsYaml).is_some_and(|json| json.is_string())
}

/// Every key as this scanner understood it, in the types that clients expect.
pub(super) fn repaired_frontmatter(header: &Header<'_>, fields: &Fields) -> Value {
    let mut keys = Vec::new();
    for (key, value) in header.entries() {
        let Some(typed) = key.text() else { continue };
        let metadata = &fields.metadata;
        keys.push(match field(typed) {
            Some((_, Field::Name | Field::Description)) => continue,
            Some((known, Field::ArgumentHint)) => (known, metadata.argument_hint.clone().into()),
            Some((known, Field::DisableModelInvocation)) => {
                (known, metadata.disable_model_invocation.into())
            }
            Some((known, Field::UserInvocable)) => {
                (known, metadata.extra.get(known).cloned().into())
            }
            _ => (typed, Value::from(value.to_json(Numbers::AsTyped))),
        });
    }
    keys.into_iter().filter(|(_, value)| !value.is_null()).collect()
}
