//! Where in a file a diagnostic points.

use std::ops::Range;

use skillmap_abi::position;

/// A span that lies inside its text, with its line and column.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Region {
    pub(crate) span: Range<usize>,
    pub(super) position: (u32, u32),
}

impl Region {
    pub(crate) fn new(text: &str, span: Range<usize>) -> Self {
        RegionFinder::new(text).of(span)
    }
}

/// Finds the lines and columns of many spans in one text. It counts on from the last span, so
/// that spans in order take one pass in all.
pub(crate) struct RegionFinder<'a> {
    text: &'a str,
    offset: usize,
    position: (u32, u32),
}

impl<'a> RegionFinder<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, offset: 0, position: (1, 1) }
    }

    pub(crate) fn of(&mut self, span: Range<usize>) -> Region {
        let start = self.text.floor_char_boundary(span.start);
        let end = self.text.ceil_char_boundary(span.end).max(start);
        if start < self.offset {
            *self = Self::new(self.text);
        }
        let (line, column) = self.position;
        self.position = match position(&self.text[self.offset..], start - self.offset) {
            (1, further) => (line, column + further - 1),
            (lower, column) => (line + lower - 1, column),
        };
        self.offset = start;
        Region { span: start..end, position: self.position }
    }
}
