//! The open JSON field through which the frozen types grow.

use abi_stable::std_types::RString;
use serde::Serialize;

/// Adds `key` to the JSON object in `details`, where empty text stands for `{}`.
pub(crate) fn insert(details: &mut RString, key: &str, value: &(impl Serialize + ?Sized)) {
    let opening = if details.pop().is_some() { b',' } else { b'{' };
    let mut member = Vec::with_capacity(256);
    member.push(opening);
    append(&mut member, key);
    member.push(b':');
    append(&mut member, value);
    member.push(b'}');
    let member = String::from_utf8(member).expect("JSON is UTF-8");
    if details.is_empty() { *details = member.into() } else { details.push_str(&member) }
}

fn append(json: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    serde_json::to_writer(json, value).expect("a detail must be representable as JSON");
}
