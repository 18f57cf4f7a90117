//! Tables that fit the terminal.

use std::borrow::Cow;
use std::fmt::Write;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::terminal::{BOLD, cut, safe_line, width};

const GAP: usize = 2;
/// The room that the last column gets before the first gets any more than [`NARROWEST_FIRST`].
const LAST_COLUMN: usize = 34;
const NARROWEST_FIRST: usize = 12;
/// In a pipe, a wider cell pushes the rest of its row aside.
const WIDEST_PIPED: usize = 60;

/// Aligned columns under their titles. In a terminal the last is cut to fit, and a first cell that
/// is too wide gets a line of its own, since an id is of no use unless it is whole.
pub(crate) fn render<const N: usize>(
    columns: [(&str, Style); N],
    rows: &[[Cow<'_, str>; N]],
) -> String {
    let titles = columns.map(|(title, _)| Cow::from(title));
    let rows = [&titles].into_iter().chain(rows);
    let rows: Vec<_> = rows.map(|row| row.each_ref().map(|cell| safe_line(cell))).collect();
    let total = width();
    let widths = column_widths(&rows, total);
    let mut out = String::new();
    for (number, row) in rows.iter().enumerate() {
        let (mut used, mut due) = (0, 0_usize);
        for (column, cell) in row.iter().enumerate() {
            if column == 1 && total.is_some() && used + GAP > due {
                out.push('\n');
                used = 0;
            }
            let padding = if column == 0 { 0 } else { due.saturating_sub(used).max(GAP) };
            let room = total.map_or(usize::MAX, |total| total.saturating_sub(used + padding));
            if room == 0 {
                break;
            }
            let cell = if column == 0 { cell.clone() } else { cut(cell, room) };
            let style = if number == 0 { BOLD } else { columns[column].1 };
            let _ = write!(out, "{:padding$}{style}{cell}{style:#}", "");
            used += padding + cell.width();
            due += widths[column] + GAP;
        }
        out.push('\n');
    }
    out
}

fn column_widths<const N: usize>(rows: &[[Cow<'_, str>; N]], total: Option<usize>) -> [usize; N] {
    let widest = |column: usize, most: usize| {
        let widths = rows.iter().map(|row| row[column].width());
        widths.filter(|&width| width <= most).max().unwrap_or(most)
    };
    let mut widths = std::array::from_fn(|column| widest(column, usize::MAX));
    let Some(total) = total else { return widths.map(|width| width.min(WIDEST_PIPED)) };
    widths[N - 1] = widths[N - 1].min(LAST_COLUMN);
    let others: usize = widths[1..].iter().map(|width| width + GAP).sum();
    widths[0] = widest(0, total.saturating_sub(others).max(NARROWEST_FIRST));
    widths
}
