//! A CSV file in which cells can be replaced while every other byte stays as it is.

use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};

use crate::text::{self, regex};

pub struct Field {
    pub value: String,
    /// Its bytes in the file, quotes included.
    span: Range<usize>,
}

pub struct Table {
    original: Vec<u8>,
    /// The file after its byte-order mark. UTF-16 is held as UTF-8; any other encoding is left alone.
    bytes: Vec<u8>,
    /// The header first.
    pub rows: Vec<Vec<Field>>,
    pub id_column: usize,
}

impl Table {
    /// Returns `None` if no column holds ids.
    pub fn parse(original: Vec<u8>) -> Option<Table> {
        let bytes = if is_utf16(&original) {
            text::decode(&original).as_bytes().to_vec()
        } else {
            original[text::bom_length(&original)..].to_vec()
        };
        let readings = [b',', b';', b'\t'].into_iter().filter_map(|delimiter| {
            let mut rows = split(&bytes, delimiter);
            let (header, id_column) = find_header(&rows)?;
            rows.drain(..header);
            Some((rows, id_column))
        });
        let (rows, id_column) = readings.max_by_key(|(rows, _)| rows[0].len())?;
        Some(Table {
            original,
            bytes,
            rows,
            id_column,
        })
    }

    /// A cell's text, which is empty where the row is too short.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.rows[row].get(column).map_or("", |field| &field.value)
    }

    pub fn column_titled(&self, title: &str) -> Option<usize> {
        self.rows[0]
            .iter()
            .position(|field| field.value.eq_ignore_ascii_case(title))
    }

    /// The file with new text in some fields, which are in the file's order.
    pub fn with_edits(&self, edits: &[(&Field, String)]) -> Vec<u8> {
        let (mut edited, mut copied) = (Vec::new(), 0);
        for (field, text) in edits {
            let is_quoted = self.bytes[field.span.clone()].starts_with(b"\"")
                || text.contains([',', ';', '\t', '"']);
            let text = if is_quoted {
                format!("\"{}\"", text.replace('"', "\"\""))
            } else {
                text.clone()
            };
            edited.extend([&self.bytes[copied..field.span.start], text.as_bytes()].concat());
            copied = field.span.end;
        }
        edited.extend(&self.bytes[copied..]);

        if is_utf16(&self.original) {
            edited = text::encode_like(&self.original, &String::from_utf8_lossy(&edited));
        }
        [&self.original[..text::bom_length(&self.original)], &edited].concat()
    }
}

fn is_utf16(bytes: &[u8]) -> bool {
    text::bom_length(bytes) == 2
}

fn split(bytes: &[u8], delimiter: u8) -> Vec<Vec<Field>> {
    let mut reader = ReaderBuilder::new().delimiter(delimiter).build();
    let (mut rows, mut row) = (Vec::new(), Vec::new());
    let (mut value, mut written, mut start, mut offset) = (vec![0; bytes.len() + 1], 0, 0, 0);
    loop {
        let (result, read, wrote) = reader.read_field(&bytes[offset..], &mut value[written..]);
        (offset, written) = (offset + read, written + wrote);
        let record_end = match result {
            ReadFieldResult::InputEmpty => continue,
            ReadFieldResult::Field { record_end } => record_end,
            ReadFieldResult::End | ReadFieldResult::OutputFull => return rows,
        };
        // What was read may start with the line ends above it, and ends with one separator unless the file does.
        let end = offset - usize::from(read > 0);
        let line_ends = bytes[start..end]
            .iter()
            .take_while(|byte| b"\r\n".contains(byte))
            .count();
        row.push(Field {
            value: String::from_utf8_lossy(&value[..written]).trim().into(),
            span: start + line_ends..end,
        });
        (written, start) = (0, offset);
        if record_end {
            rows.push(std::mem::take(&mut row));
        }
    }
}

/// The header's row and the column of ids. Moodle's titles are localised, so its ids are known by their form.
fn find_header(rows: &[Vec<Field>]) -> Option<(usize, usize)> {
    let titled = rows.iter().take(10).enumerate().find_map(|(at, row)| {
        Some((
            at,
            row.iter().position(|title| {
                row.len() > 1 && ["id", "identifier"].contains(&&*title.value.to_lowercase())
            })?,
        ))
    });
    let is_participant =
        |row: &Vec<Field>| row.len() > 1 && regex!(r"^\D+\d+$").is_match(&row[0].value);
    titled.or_else(|| {
        rows.get(1)
            .filter(|row| is_participant(row))
            .map(|_| (0, 0))
    })
}
