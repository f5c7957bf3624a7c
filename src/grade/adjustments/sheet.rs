//! Reading `adjustments.csv`, as a spreadsheet or an editor saves it.

use anyhow::{Result, anyhow, bail, ensure};

use super::Adjustment;
use crate::text::{self, quote, regex};

const COLUMNS: [&str; 6] = [
    "student", "change", "score", "comment", "program", "partner",
];
pub const HEADER: &str = "student,change,score,comment,program,partner\n";

/// Added to the text, since the reader accepts a quote that is still open at the end. That would swallow this row.
const LAST_ROW: &str = "end";
const OPEN_QUOTE: &str = "a quote is opened and not closed";

/// A row that is not empty, with its line.
type Row = (usize, Vec<String>);

/// An error's text starts with its line.
pub fn parse(bytes: &[u8]) -> Result<Vec<Adjustment>> {
    let text = text::decode(bytes)
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let text = format!("{text}\n{LAST_ROW}");
    let readings = [b'\t', b';', b','].map(|delimiter| from_header_on(split(&text, delimiter)));
    let Some(mut rows) = readings
        .into_iter()
        .flatten()
        .max_by_key(|rows| rows[0].1.len())
    else {
        bail!(
            "line 1: the first row should be the header, {}",
            HEADER.trim_end()
        );
    };

    if let Some((line, _)) = rows.pop().filter(|(_, cells)| cells != &[LAST_ROW]) {
        bail!("line {line}: {OPEN_QUOTE}");
    }

    let titles: Vec<_> = rows[0].1.iter().map(|title| title.to_lowercase()).collect();
    let is_repeated = |name: &&str| titles.iter().filter(|title| title == name).count() > 1;
    if let Some(name) = COLUMNS.into_iter().find(is_repeated) {
        bail!("line {}: there are two columns named `{name}`", rows[0].0);
    }
    let read = |(line, cells): &Row| {
        read_row(*line, cells, &titles).map_err(|error| anyhow!("line {line}: {error}"))
    };
    rows[1..].iter().map(read).collect()
}

fn split(text: &str, delimiter: u8) -> Vec<Row> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let mut rows = Vec::new();
    for record in reader
        .records()
        .flatten()
        .filter(|record| record.iter().any(|cell| !cell.is_empty()))
    {
        let (line, offset) = record
            .position()
            .map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        // The reader's position is above any empty lines.
        let empty_lines = text
            .bytes()
            .skip(offset)
            .take_while(|&byte| byte == b'\n')
            .count();
        rows.push((
            line + empty_lines,
            record.iter().map(String::from).collect(),
        ));
    }
    rows
}

/// Drops the titles above the header. A fuller row there could be an adjustment that sorting has moved.
fn from_header_on(mut rows: Vec<Row>) -> Option<Vec<Row>> {
    let is_header = |(_, cells): &Row| {
        cells
            .iter()
            .any(|cell| cell.eq_ignore_ascii_case("student"))
    };
    let is_title = |(_, cells): Row| cells.iter().filter(|cell| !cell.is_empty()).count() == 1;
    let header = rows.iter().position(is_header)?;
    let are_titles = rows.drain(..header).all(is_title);
    are_titles.then_some(rows)
}

fn read_row(line: usize, cells: &[String], titles: &[String]) -> Result<Adjustment> {
    for (index, cell) in cells
        .iter()
        .enumerate()
        .filter(|(_, cell)| !cell.is_empty())
    {
        ensure!(
            !cell.contains(char::REPLACEMENT_CHARACTER),
            "{} is not in UTF-8; save the file as \"CSV UTF-8\"",
            quote(cell)
        );
        let title = titles.get(index).filter(|title| !title.is_empty());
        let title = title.ok_or_else(|| {
            anyhow!(
                "{} is in no column; put a cell that holds a comma in quotes",
                quote(cell)
            )
        })?;
        // Beside all six, another column is the grader's own. Otherwise it may be a misspelling.
        let is_harmless = COLUMNS
            .iter()
            .all(|name| titles.iter().any(|title| title == name));
        ensure!(
            is_harmless || COLUMNS.contains(&title.as_str()),
            "there is no column {}; the columns are {}",
            quote(title),
            COLUMNS.join(", ")
        );
        // An open quote swallows the rows down to the next quote.
        let swallows_a_row = regex!(r"\n[^\n,;]+[,;]([-+]?[\d.]*[,;]){2}").is_match(cell);
        ensure!(!swallows_a_row, OPEN_QUOTE);
    }
    let cell = |name: &str| {
        let index = titles.iter().position(|title| title == name)?;
        cells.get(index).filter(|cell| !cell.is_empty()).cloned()
    };

    let adjustment = Adjustment {
        line,
        student: cell("student").ok_or_else(|| anyhow!("the row names no student"))?,
        change: cell("change").as_deref().map(number).transpose()?,
        score: cell("score").as_deref().map(number).transpose()?,
        comment: cell("comment"),
        program: cell("program"),
        partner: cell("partner"),
    };
    // A decimal comma that is not in quotes puts its fraction into the next cell.
    let is_fraction = cell("score").is_some_and(|score| regex!(r"^(\d|25|75)$").is_match(&score));
    let has_both = adjustment.change.is_some() && adjustment.score.is_some();
    ensure!(
        !has_both || (cells.len() == titles.len() && !is_fraction),
        "the row has both a change and a score; write a fraction with a point, as in 2.5, or use two rows"
    );
    let could_be_split = [&adjustment.comment, &adjustment.program]
        .into_iter()
        .flatten()
        .count()
        > 0;
    ensure!(
        !could_be_split || cells.len() <= titles.len(),
        "the row has more cells than the header; put a cell that holds a comma in quotes"
    );
    Ok(adjustment)
}

fn number(cell: &str) -> Result<f64> {
    let plain = cell
        .trim_start_matches('\'')
        .replace(',', ".")
        .replace('−', "-");
    let number = plain
        .parse()
        .ok()
        .filter(|_| regex!(r"^[-+]?(\d{1,7}(\.\d{0,2})?|\.\d\d?)$").is_match(&plain));
    number.ok_or_else(|| {
        anyhow!(
            "{} is not a number of points, such as 5 or -2.5, with at most two decimals",
            quote(cell)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_reads_the_same() {
        for text in [
            "student,change,score,comment,program,partner\nZoë,-2.5,,\"late, again\",,\n",
            "\u{feff}Comment;CHANGE;Student\r\n;;\r\n\r\nlate, again;-2,5;Zoë\r\n",
            "student,change,score,comment,program,partner,seen\nZoë,-2.5,,\"late, again\",,,yes",
            "sep=;\nstudent;change;comment;\n Zoë ;−2,50;late, again;",
            "Week 5\rstudent\tchange\tcomment\rZoë\t\"-2,5\"\tlate, again\r",
        ] {
            let [row] = &parse(text.as_bytes()).unwrap()[..] else {
                panic!("{text}")
            };
            assert_eq!(
                (&*row.student, row.change, row.score, row.comment.as_deref()),
                ("Zoë", Some(-2.5), None, Some("late, again"))
            );
        }
    }

    #[test]
    fn a_bad_row_is_named_by_its_line() {
        for row in [
            &b"ann,five"[..],
            b"ann,NaN",
            b"ann,\"1,000\"",
            b"ann,2,5",
            b"ann,-2,5,,,",
            b",5",
            b"ann,1,,late, again,,",
            b"ann,,,caf\xe9",
            b"ann,1,,\"late\nbo,2,,,,",
            b"ann,1,,\"late\nbo,2",
            b"ann,1,,\"late\nbo,2,,\"good\"",
        ] {
            let error = parse(&[HEADER.as_bytes(), b"bo,1\r\n\r\n", row].concat())
                .err()
                .unwrap();
            assert!(error.to_string().starts_with("line 4: "), "{error}");
        }
        assert!(
            parse(b"student,chnage\nann,5").is_err() && parse(b"ann,5\nstudent,change").is_err()
        );
    }

    proptest::proptest! {
        #![proptest_config(crate::text::seeded(500))]

        #[test]
        fn any_text_is_read_or_refused_by_its_line(rows in "(student|change|score|ann|-2|,5|[,;\t\"\r\n é\0]){0,30}") {
            match parse(format!("{HEADER}{rows}").as_bytes()) {
                Ok(rows) => assert!(rows.iter().all(|row| !row.student.is_empty())),
                Err(error) => assert!(error.to_string().starts_with("line ")),
            }
        }
    }
}
