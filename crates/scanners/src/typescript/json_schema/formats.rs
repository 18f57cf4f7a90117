//! zod's string formats. Each has JSON Schema's name for it where there is one, and a pattern
//! where zod is stricter than that name or a validator may not know it.

use super::{Check, Version};
use crate::typescript::eval::Value;

pub(super) struct Format {
    pub(super) name: Option<&'static str>,
    /// A pattern that must match the whole text. The caller adds `^` and `$`.
    pub(super) pattern: Option<String>,
    /// False if zod checks more than this.
    pub(super) is_exact: bool,
    /// Whether changing the text's case could change the verdict.
    pub(super) has_case: bool,
}

const OCTET: &str = r"(?:25[0-5]|(?:2[0-4]|1\d|[1-9])?\d)";
const HOURS_MINUTES: &str = r"(?:[01]\d|2[0-3]):[0-5]\d";
const DATE: &str = r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])";

/// A pattern for real calendar dates, used where no `format` keyword checks them. The first
/// alternative matches the days that every year has, and the second 29 February of leap years.
const REAL_DATE: &str = concat!(
    r"(?:\d{4}-(?!02-(?:29|3)|(?:0[469]|11)-31)(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])",
    r"|(?:\d\d(?!00)(?:[02468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29)",
);

pub(super) fn of(check: &Check<'_>, version: Version) -> Option<Format> {
    let option = |key| check.argument.get(key);
    let exact = |name, pattern: &str| Format {
        name,
        pattern: (!pattern.is_empty()).then(|| pattern.to_owned()),
        is_exact: true,
        has_case: !matches!(
            name,
            Some("email" | "uuid" | "uri" | "date" | "ipv4" | "ipv6" | "hostname")
        ),
    };
    let inexact = |name, pattern| Format { is_exact: false, ..exact(name, pattern) };
    let ipv4 = || format!(r"(?:{OCTET}\.){{3}}{OCTET}");
    let wanted_version = option("version").as_text();
    Some(match (check.name, wanted_version) {
        ("email", _)
            if matches!(check.argument, Value::Object(_)) && !option("pattern").is_undefined() =>
        {
            return None;
        }
        ("email", _) => exact(
            Some("email"),
            r"(?:[\w'+-]+\.)*[\w'+-]*[\w+-]@(?:[A-Za-z\d][A-Za-z\d-]*\.)+[A-Za-z]{2,}",
        ),
        ("url", _)
            if ["protocol", "hostname"]
                .iter()
                .any(|key| matches!(option(key), Value::Regex(_))) =>
        {
            inexact(Some("uri"), "")
        }
        ("url", _) => exact(Some("uri"), ""),
        ("httpUrl", _) => inexact(Some("uri"), r"[Hh][Tt][Tt][Pp][Ss]?:.*"),
        ("uuid", None) if version == Version::Four => exact(
            Some("uuid"),
            &format!(
                "(?:{}|0{{8}}(?:-0{{4}}){{3}}-0{{12}}|f{{8}}(?:-f{{4}}){{3}}-f{{12}})",
                uuid("[1-8]")
            ),
        ),
        ("uuid" | "guid", None) => {
            exact(Some("uuid"), r"[\dA-Fa-f]{8}(?:-[\dA-Fa-f]{4}){3}-[\dA-Fa-f]{12}")
        }
        ("uuid", Some(name)) | (name @ ("uuidv4" | "uuidv6" | "uuidv7"), _) => exact(
            Some("uuid"),
            &uuid(name.rsplit('v').next().filter(|digit| digit.parse::<u8>().is_ok())?),
        ),
        ("date", _) => exact(Some("date"), DATE),
        ("time", _) => exact(None, &time(option("precision"))?),
        ("datetime", _) => {
            let (has_offset, is_local) = (flag(option("offset"))?, flag(option("local"))?);
            let zone = match (has_offset, version) {
                (false, _) => "Z".to_owned(),
                (true, Version::Four) => format!("Z|[+-]{HOURS_MINUTES}"),
                (true, _) => r"Z|[+-]\d\d:?\d\d".to_owned(),
            };
            let is_rfc_3339 = !is_local && !matches!(option("precision"), Value::Number(-1.0));
            let (date, optional) =
                (if is_rfc_3339 { DATE } else { REAL_DATE }, if is_local { "?" } else { "" });
            exact(
                is_rfc_3339.then_some("date-time"),
                &format!("{date}T{}(?:{zone}){optional}", time(option("precision"))?),
            )
        }
        ("duration", _) => exact(None, &duration(version)),
        ("ipv4", _) | ("ip", Some("v4")) => exact(Some("ipv4"), &ipv4()),
        ("ipv6", _) | ("ip", Some("v6")) => exact(Some("ipv6"), ""),
        ("ip", _) => inexact(None, &format!(r"(?:{}|[\dA-Fa-f]*:[\dA-Fa-f]*:[\w:.%]*)", ipv4())),
        ("cidrv4", _) | ("cidr", Some("v4")) => {
            exact(None, &format!(r"{}/(?:3[0-2]|[12]?\d)", ipv4()))
        }
        ("cidr" | "cidrv6", _) => inexact(None, r"[\w:.%]+/\d{1,3}"),
        ("base64", _) => exact(None, r"(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}[A-Za-z\d+/=]=)?"),
        ("base64url", _) if version == Version::Four => {
            exact(None, r"(?:[\w-]{4})*(?:[\w-]{2,3})?")
        }
        ("base64url", _) => exact(None, r"(?:[\w-]{4})*(?:[\w-]{2}(?:==)?|[\w-]{3}=?)?"),
        ("cuid", _) if version == Version::Four => exact(None, r"[Cc][a-z\d]{6,}"),
        ("cuid", _) if version == Version::Three => exact(None, r"[Cc][^\s-]{8,}"),
        ("cuid", _) => exact(None, r"[Cc][^\s-]{6,}"),
        ("cuid2", _) => exact(None, r"[a-z\d]+"),
        ("ulid", _) if version == Version::Four => {
            exact(None, r"[0-7][\dA-HJKMNP-TV-Za-hjkmnp-tv-z]{25}")
        }
        ("ulid", _) => exact(None, r"[\dA-HJKMNP-TV-Za-hjkmnp-tv-z]{26}"),
        ("nanoid", _) if matches!(check.argument, Value::Undefined | Value::Text(_)) => {
            exact(None, r"[\w-]{21}")
        }
        ("xid", _) => exact(None, r"[\dA-Va-v]{20}"),
        ("ksuid", _) => exact(None, r"[A-Za-z\d]{27}"),
        ("jwt", _) => inexact(None, r"[^.]+\.[^.]*\.[^.]*"),
        ("emoji", _) if version == Version::Four => {
            exact(None, r"(?![\d#*]+$)[\p{Extended_Pictographic}\p{Emoji_Component}]+")
        }
        ("emoji", _) => exact(None, r"[\p{Extended_Pictographic}\p{Emoji_Component}]+"),
        ("e164", _) => exact(None, r"\+[1-9]\d{6,14}"),
        ("hex", _) => exact(None, r"[\dA-Fa-f]*"),
        ("hostname", _) => exact(Some("hostname"), ""),
        ("lowercase", _) => exact(None, "[^A-Z]*"),
        ("uppercase", _) => exact(None, "[^a-z]*"),
        ("stringbool", _) if check.argument.is_undefined() => exact(
            None,
            &format!(
                "(?:{})",
                super::regex::translate(
                    "/true|false|1|0|yes|no|on|off|y|n|enabled|disabled/i",
                    false
                )?
            ),
        ),
        _ => return None,
    })
}

fn flag(option: Value<'_>) -> Option<bool> {
    match option {
        Value::Undefined | Value::Null => Some(false),
        Value::Bool(flag) => Some(flag),
        _ => None,
    }
}

fn uuid(version: &str) -> String {
    let hex = r"[\dA-Fa-f]";
    format!("{hex}{{8}}-{hex}{{4}}-{version}{hex}{{3}}-[89ABab]{hex}{{3}}-{hex}{{12}}")
}

fn time(precision: Value<'_>) -> Option<String> {
    let seconds = match precision {
        Value::Undefined | Value::Null => r"(?::[0-5]\d(?:\.\d+)?)?".to_owned(),
        Value::Number(-1.0) => String::new(),
        Value::Number(0.0) => r"(?::[0-5]\d)?".to_owned(),
        Value::Number(digits) if digits > 0.0 => format!(r":[0-5]\d\.\d{{{}}}", digits.floor()),
        _ => return None,
    };
    Some(format!("{HOURS_MINUTES}{seconds}"))
}

fn duration(version: Version) -> String {
    if version == Version::Four {
        return r"P(?:\d+W|(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+(?:[.,]\d+)?S)?)?)".into();
    }
    let units = |letters: &str| {
        letters.chars().map(|unit| format!(r"(?:[+-]?\d+(?:[.,]\d+)?{unit})?")).collect::<String>()
    };
    format!("[+-]?P(?=.){}(?:T(?=.){})?", units("YMWD"), units("HMS"))
}
