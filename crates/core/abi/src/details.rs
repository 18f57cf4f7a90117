//! The open JSON field through which the frozen types grow.

use abi_stable::std_types::RString;
use serde::Serialize;

/// Adds `key` to the JSON object in `details`, where empty text stands for `{}`.
pub(crate) fn insert(details: &mut RString, key: &str, value: &(impl Serialize + ?Sized)) {
    let opening = if details.pop().is_some() { ',' } else { '{' };
    details.push(opening);
    details.push_str(&to_json(key));
    details.push(':');
    details.push_str(&to_json(value));
    details.push('}');
}

fn to_json(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("a detail must be representable as JSON")
}
