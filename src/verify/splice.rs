//! Replacing lines of a file and keeping every other byte, whatever the encoding.

use crate::text;
use crate::text::lines::Lines;
use crate::transcript::writer::with_margin;

pub struct Splicer<'a> {
    original: &'a [u8],
    newline: Vec<u8>,
    /// The offset and number of the first line not yet dealt with.
    offset: usize,
    line: usize,
    output: Option<Vec<u8>>,
}

impl<'a> Splicer<'a> {
    pub fn new(original: &'a [u8]) -> Self {
        Splicer {
            original,
            newline: text::encode_like(original, "\n"),
            offset: 0,
            line: 1,
            output: None,
        }
    }

    fn take_lines(&mut self, count: usize) -> &'a [u8] {
        let start = self.offset;
        self.offset = self.offset.max(text::bom_length(self.original));
        for _ in 0..count {
            let mut units = self.original[self.offset..].chunks(self.newline.len());
            let end = units.position(|unit| unit == self.newline);
            self.offset = end.map_or(self.original.len(), |units| {
                self.offset + (units + 1) * self.newline.len()
            });
        }
        self.line += count;
        &self.original[start..self.offset]
    }

    pub fn replace(&mut self, old: Lines, session: &str) {
        let encode = |text: &str| text::encode_like(self.original, text);
        let (crlf, newline) = (encode("\r\n"), encode("\n"));
        let kept = self.take_lines(old.number() - self.line);
        self.take_lines(old.count());
        let line_end = if old.rest().contains("\r\n") || kept.ends_with(&crlf) {
            "\r\n"
        } else {
            "\n"
        };
        let lacks_newline = old.number() > 1 && !kept.is_empty() && !kept.ends_with(&newline);
        let mut new = String::from(if lacks_newline { line_end } else { "" });
        for line in Lines::new(session) {
            new.extend([&with_margin(old.indent(), line), line_end]);
        }
        self.output
            .get_or_insert_default()
            .extend([kept, &text::encode_like(self.original, &new)].concat());
    }

    pub fn finish(self) -> Option<Vec<u8>> {
        self.output
            .map(|output| [&output, &self.original[self.offset..]].concat())
    }
}
