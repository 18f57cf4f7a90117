//! Tables that fit the terminal.

use std::borrow::Cow;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::terminal::{BOLD, cut, safe_line, width};

/// A last column narrower than this says nothing.
const NARROWEST_COLUMN: usize = 12;

/// Aligned columns under their titles. The last is cut to fit the terminal.
pub(crate) fn render<const N: usize>(
    columns: [(&str, Style); N],
    rows: &[[Cow<'_, str>; N]],
) -> String {
    let titles = columns.map(|(title, _)| Cow::from(title));
    let rows: Vec<_> = [&titles]
        .into_iter()
        .chain(rows)
        .map(|row| row.each_ref().map(|cell| safe_line(cell)))
        .collect();
    let total = width();
    let widths: [usize; N] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
        // One long id must not squeeze every other row.
        widest.min(total.map_or(60, |total| total / 2))
    });
    let mut out = String::new();
    for (number, row) in rows.iter().enumerate() {
        let (mut used, mut due) = (0, 0_usize);
        for (column, cell) in row.iter().enumerate() {
            let padding = if column == 0 { 0 } else { due.saturating_sub(used).max(2) };
            let room = total.map_or(usize::MAX, |total| total.saturating_sub(used + padding));
            if column > 0 && room < cell.width().min(NARROWEST_COLUMN) {
                break;
            }
            let cell = if column == 0 { cell.clone() } else { cut(cell, room) };
            let style = if number == 0 { BOLD } else { columns[column].1 };
            out += &format!("{:padding$}{style}{cell}{style:#}", "");
            used += padding + cell.width();
            due += widths[column] + 2;
        }
        out.push('\n');
    }
    out
}
