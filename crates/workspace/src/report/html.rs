//! The report as one page. Users' text enters it only as JSON, which `page.js` shows as text.

use super::Report;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub(super) fn render(report: &Report) -> String {
    let json = serde_json::to_string(report).expect("a report holds only strings and numbers");
    // Without a `<`, no text can close the script element or open a comment in it.
    let json = json.replace('<', "\\u003c");
    // The data goes in last, so that a description that holds a placeholder stays as it is.
    PAGE.replacen("/* style */", STYLE, 1).replacen("/* script */", SCRIPT, 1).replacen(
        "\"data goes here\"",
        &json,
        1,
    )
}
