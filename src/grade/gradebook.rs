//! Filling one column of a Canvas or Moodle export. Every other byte stays as it is.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use csv_core::{ReadFieldResult, ReaderBuilder};

use super::Student;
use crate::text::files::{self, MIB};
use crate::text::{self, regex};

struct Field {
    value: String,
    /// Its bytes in the file, quotes included.
    span: Range<usize>,
}

pub struct Gradebook {
    original: Vec<u8>,
    /// The file after its byte-order mark. UTF-16 is held as UTF-8; any other encoding is left alone.
    bytes: Vec<u8>,
    delimiter: u8,
    /// The header first.
    rows: Vec<Vec<Field>>,
    id_column: usize,
    grade_column: usize,
}

impl Gradebook {
    pub fn load(path: &Path, column: Option<&str>) -> Result<Gradebook> {
        let original = files::read(path, 64 * MIB)
            .with_context(|| format!("cannot read {}", path.display()))?;
        Gradebook::parse(original, column).with_context(|| path.display().to_string())
    }

    fn parse(original: Vec<u8>, column: Option<&str>) -> Result<Gradebook> {
        let bytes = if is_utf16(&original) {
            text::decode(&original).as_bytes().to_vec()
        } else {
            original[text::bom_length(&original)..].to_vec()
        };
        let readings = [b',', b';', b'\t'].into_iter().filter_map(|delimiter| {
            let mut rows = split(&bytes, delimiter);
            let (header, id_column) = find_header(&rows)?;
            rows.drain(..header);
            Some((delimiter, rows, id_column))
        });
        let Some((delimiter, rows, id_column)) = readings.max_by_key(|(_, rows, _)| rows[0].len())
        else {
            bail!(
                "this is neither a Canvas export, with an `ID` column, nor a Moodle worksheet, with an `Identifier` column"
            );
        };
        let grade_column = find_grade_column(&rows[0], column)?;
        ensure!(
            grade_column != id_column,
            "--column names the column of ids"
        );
        Ok(Gradebook {
            original,
            bytes,
            delimiter,
            rows,
            id_column,
            grade_column,
        })
    }

    /// The filled file, and notes on all that could not be matched, was left as it was, or was replaced.
    pub fn fill(&self, students: &[Student]) -> (Vec<u8>, Vec<String>) {
        let people: Vec<_> = self.rows[1..]
            .iter()
            .filter(|row| !self.id(row).is_empty())
            .collect();
        let mut rows_by_key: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, row) in people.iter().enumerate() {
            self.keys(row)
                .into_iter()
                .for_each(|key| rows_by_key.entry(key).or_default().push(index));
        }
        let mut notes = Vec::new();
        let moodle_cells: HashSet<_> = people
            .iter()
            .filter(|_| self.is_moodle())
            .flat_map(|row| row.iter().map(|field| name_key(&field.value)))
            .collect();
        let mut claims: Vec<Vec<&Student>> = vec![Vec::new(); people.len()];
        for student in students {
            let name = name_key(&student.student);
            let key = student
                .id
                .as_ref()
                .map_or_else(|| name.clone(), |id| format!("#{id}"));
            // Moodle names a group's folder with the group's id, which may be some stranger's too.
            let is_named_elsewhere = |row: &[Field]| {
                student.id.is_some()
                    && moodle_cells.contains(&name)
                    && row.iter().all(|field| name_key(&field.value) != name)
            };
            match rows_by_key.get(&key).map(Vec::as_slice) {
                Some([index]) if is_named_elsewhere(people[*index]) => notes.push(format!(
                    "unmatched: {} has the id of one row and the name of another",
                    student.student
                )),
                Some([index]) => claims[*index].push(student),
                Some(_) => notes.push(format!(
                    "unmatched: {} fits several rows of the gradebook",
                    student.student
                )),
                None => notes.push(format!(
                    "unmatched: {} is not in the gradebook",
                    student.student
                )),
            }
        }
        let (mut filled, mut copied) = (Vec::new(), 0);
        for (row, claim) in people.into_iter().zip(claims) {
            let mut note = |what: &str| {
                notes.push(format!("{what}: {} (id {})", self.name(row), self.id(row)))
            };
            match self.grade_for(row, &claim) {
                Err(reason) => note(&reason),
                Ok((span, grade)) => {
                    let (old, new) = (&row[self.grade_column].value, grade.trim_matches('"'));
                    if !old.is_empty() && number(old) != number(new) {
                        note(&format!("{old} becomes {new}"));
                    }
                    filled.extend([&self.bytes[copied..span.start], grade.as_bytes()].concat());
                    copied = span.end;
                }
            }
        }
        filled.extend(&self.bytes[copied..]);
        if is_utf16(&self.original) {
            filled = text::encode_like(&self.original, &String::from_utf8_lossy(&filled));
        }
        notes.extend(self.scale_warning(students));
        (
            [&self.original[..text::bom_length(&self.original)], &filled].concat(),
            notes,
        )
    }

    fn grade_for(
        &self,
        row: &[Field],
        claim: &[&Student],
    ) -> Result<(Range<usize>, String), String> {
        let student = match claim {
            [student] => student,
            [] => return Err("unmatched, with no submission".into()),
            _ => {
                return Err(format!(
                    "unmatched, as both {} and {} fit",
                    claim[0].student, claim[1].student
                ));
            }
        };
        let score = student.score.ok_or_else(|| {
            format!(
                "left as it was, as the submission is {}",
                student.status.name()
            )
        })?;
        let field = row
            .get(self.grade_column)
            .ok_or("left as it was, as the row is too short")?;
        if field.value.eq_ignore_ascii_case("EX") {
            return Err("left as excused".into());
        }
        // A spreadsheet that parts fields with semicolons writes decimals with commas.
        let grade = if self.delimiter == b';' {
            score.to_string().replace('.', ",")
        } else {
            score.to_string()
        };
        let is_quoted = self.bytes[field.span.clone()].starts_with(b"\"");
        Ok((
            field.span.clone(),
            if is_quoted {
                format!("\"{grade}\"")
            } else {
                grade
            },
        ))
    }

    fn scale_warning(&self, students: &[Student]) -> Option<String> {
        let canvas = self
            .rows
            .iter()
            .find(|row| row[0].value == "Points Possible")
            .and_then(|row| row.get(self.grade_column));
        let moodle = || {
            self.rows.get(1)?.get(
                self.rows[0]
                    .iter()
                    .position(|title| title.value.eq_ignore_ascii_case("Maximum Grade"))?,
            )
        };
        let possible = number(&canvas.or_else(moodle)?.value)?;
        let other = students
            .iter()
            .find(|student| student.score.is_some() && student.max_score.as_f64() != possible)?;
        Some(format!(
            "the gradebook's column is out of {possible}, but {} was scored out of {}; scores are not scaled",
            other.student, other.max_score
        ))
    }

    fn id<'a>(&self, row: &'a [Field]) -> &'a str {
        row.get(self.id_column)
            .and_then(|field| field.value.rsplit(|c: char| !c.is_ascii_digit()).next())
            .unwrap_or_default()
    }

    fn is_moodle(&self) -> bool {
        self.id_column == 0
    }

    /// Canvas has the name before the id, in one column or two, and Moodle after it.
    fn name(&self, row: &[Field]) -> String {
        let columns = if self.is_moodle() {
            1..2
        } else {
            0..self.id_column
        };
        row.get(columns)
            .unwrap_or_default()
            .iter()
            .map(|field| &*field.value)
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// All that a submission may be named by: the platform's id, or a folder named for a person, login or address.
    fn keys(&self, row: &[Field]) -> Vec<String> {
        let is_personal =
            |title: &Field| regex!(r"(?i)\bID\b|mail|username").is_match(&title.value);
        let personal = self.rows[0]
            .iter()
            .zip(row)
            .filter(|(title, _)| is_personal(title))
            .map(|(_, field)| field.value.as_str());
        let name = self.name(row);
        let names = personal
            .flat_map(|value| [value, value.split('@').next().unwrap_or(value)])
            .chain([&*name, self.id(row)]);
        let mut keys: Vec<_> = names
            .map(name_key)
            .filter(|key| !key.is_empty())
            .chain([format!("#{}", self.id(row))])
            .collect();
        keys.sort();
        keys.dedup();
        keys
    }
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok()
}

fn is_utf16(bytes: &[u8]) -> bool {
    text::bom_length(bytes) == 2
}

/// The same for "Doe, Jane" and "jane_doe".
fn name_key(name: &str) -> String {
    let name = name.to_lowercase();
    let mut words: Vec<_> = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.sort_unstable();
    words.join(" ")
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

fn find_grade_column(header: &[Field], wanted: Option<&str>) -> Result<usize> {
    let assignment = regex!(r"^(.*?) *\((\d+)\)$");
    let matching = |fits: &dyn Fn(&str) -> bool| {
        (0..header.len())
            .filter(|&at| fits(&header[at].value))
            .collect::<Vec<_>>()
    };
    let exact = matching(&|title| title.eq_ignore_ascii_case(wanted.map_or("Grade", str::trim)));
    let by_part = matching(&|title| {
        let parts = assignment.captures(title);
        parts.is_some_and(|parts| {
            wanted.is_none_or(|wanted| {
                parts[1].eq_ignore_ascii_case(wanted.trim()) || parts[2] == *wanted
            })
        })
    });
    let titles = |columns: &[usize]| {
        columns
            .iter()
            .map(|&at| text::quote(&header[at].value))
            .collect::<Vec<_>>()
            .join(", ")
    };
    // A new assignment has no id yet, and stands alone after Canvas's own columns.
    let is_sole_extra =
        wanted.is_none() && header.len() > 2 && header[header.len() - 2].value == "Section";
    match (&exact[..], &by_part[..]) {
        ([column], _) | ([], [column]) => Ok(*column),
        ([], []) if is_sole_extra => Ok(header.len() - 1),
        ([], []) => bail!(
            "cannot find the grade's column; name one of {} with --column",
            titles(&matching(&|_| true))
        ),
        _ => bail!(
            "several columns fit; name one of {} with --column",
            titles(&[exact, by_part].concat())
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Points;

    const CANVAS: &str = "Student,ID,SIS Login ID,Section,Lab (9)\n\"Doe, Jane\",12,jd@x.edu,1,\n\"Roe, Sam\",13,sr,1,\n\"Roe, Sam\",14,sr2,1,\n";

    /// The last cell of each row, and the notes, when these students all score 7.
    fn fill(csv: &str, students: &[(&str, Option<&str>)]) -> (Vec<String>, String) {
        let student =
            |&(name, id): &(&str, Option<&str>)| Student::scoring(name, id, Points::whole(7));
        let students: Vec<_> = students.iter().map(student).collect();
        let (filled, notes) = Gradebook::parse(csv.into(), None).unwrap().fill(&students);
        let text = String::from_utf8(filled).unwrap();
        let cells = text
            .lines()
            .skip(1)
            .map(|row| row.rsplit(',').next().unwrap().into());
        (cells.collect(), notes.join("\n"))
    }

    #[test]
    fn a_folder_may_be_named_for_a_person_a_login_or_an_id() {
        for name in ["jane_doe", "Doe, Jane", "jd", "JD@x.edu", "12"] {
            assert_eq!(fill(CANVAS, &[(name, None)]).0, ["7", "", ""], "{name}");
        }
    }

    #[test]
    fn namesakes_are_told_apart_only_by_id() {
        assert_eq!(fill(CANVAS, &[("roesam", Some("14"))]).0, ["", "", "7"]);
        let (cells, notes) = fill(CANVAS, &[("Sam Roe", None)]);
        assert_eq!(cells, ["", "", ""]);
        assert!(notes.contains("fits several rows"), "{notes}");
    }

    #[test]
    fn a_row_that_two_submissions_fit_is_left_empty() {
        let (cells, notes) = fill(CANVAS, &[("jd", None), ("jane_doe", None)]);
        assert_eq!(cells, ["", "", ""]);
        assert!(notes.contains("both jd and jane_doe"), "{notes}");
    }
}
