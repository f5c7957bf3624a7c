//! Reading one move, as people and solvers write it.

use crate::labs::hanoi::puzzle::{Move, Tower};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Written {
    pub pegs: Pegs,
    /// The number that the line calls a disk.
    pub disk: Option<u32>,
    /// The number in the first of three columns, which is a disk unless a heading says otherwise.
    pub first_column: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pegs {
    Lettered(Move),
    /// Source and target, each 0 to 3. The list settles whether they count from 0 or 1.
    Numbered([u8; 2]),
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Number(&'a str),
    Mark(char),
}

const DISK_WORDS: [&str; 4] = ["disk", "disc", "ring", "plate"];
/// After a number, these make a title: "3 disks from A to C".
const TITLE_WORDS: [&str; 4] = ["disks", "discs", "rings", "plates"];
/// With these, two small numbers are a heading or a total: "Moves: 3, depth: 2".
const TOTAL_WORDS: [&str; 7] = ["total", "depth", "lab", "part", "seconds", "moves", "hanoi"];
const SPARE_WORDS: [&str; 4] = ["via", "using", "aux", "spare"];
const JOINING_WORDS: [&str; 7] = ["move", "from", "to", "disk", "peg", "rod", "tower"];

fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| word.eq_ignore_ascii_case(other))
}

fn tokens(line: &str) -> impl Iterator<Item = Token<'_>> + Clone {
    let mut rest = line;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let run = |belongs: fn(char) -> bool| rest.find(|c| !belongs(c)).unwrap_or(rest.len());
        let (token, length) = if first.is_ascii_digit() {
            let length = run(|c| c.is_ascii_digit());
            (Token::Number(&rest[..length]), length)
        } else if first.is_alphabetic() {
            let length = run(char::is_alphabetic);
            (Token::Word(&rest[..length]), length)
        } else {
            (Token::Mark(first), first.len_utf8())
        };
        rest = &rest[length..];
        Some(token)
    })
}

/// A line without its `#` comment. A `#` before a digit is a number sign.
pub fn uncommented(line: &str) -> &str {
    let starts_comment = |&(at, byte): &(usize, u8)| {
        byte == b'#' && !(at > 0 && line.as_bytes().get(at + 1).is_some_and(u8::is_ascii_digit))
    };
    line.bytes()
        .enumerate()
        .find(starts_comment)
        .map_or(line, |(at, _)| &line[..at])
}

/// The pegs of one kind that a line names, and whether the last two stand target first.
#[derive(Default)]
struct Named {
    count: usize,
    last: [u8; 2],
    target_first: bool,
    /// Whether "to" came before the last peg.
    last_is_target: bool,
}

impl Named {
    fn push(&mut self, peg: u8, lead: Lead) {
        self.count += 1;
        self.last = [self.last[1], peg];
        self.target_first = lead == Lead::BackArrow || (lead == Lead::From && self.last_is_target);
        self.last_is_target = lead == Lead::To;
    }

    fn pair(&self) -> [u8; 2] {
        if self.target_first {
            [self.last[1], self.last[0]]
        } else {
            self.last
        }
    }
}

/// What the words and marks since the last peg say of the next one.
#[derive(Clone, Copy, PartialEq)]
enum Lead {
    Nothing,
    From,
    To,
    BackArrow,
    Spare,
}

pub fn parse(line: &str) -> Option<Written> {
    let (mut letters, mut numbers) = (Named::default(), Named::default());
    let (mut disk, mut lead, mut is_total) = (None, Lead::Nothing, false);
    let mut previous = Token::Mark(' ');
    let mut tokens = tokens(line);
    while let Some(token) = tokens.next() {
        let next_is = |words| matches!(tokens.clone().next(), Some(Token::Word(word)) if is_one_of(word, words));
        match token {
            Token::Word("a" | "A") if next_is(&DISK_WORDS) && letters.count == 0 => {}
            Token::Word(word)
                if word.len() <= 2 && word.bytes().all(|b| matches!(b | 0x20, b'a'..=b'c')) =>
            {
                for letter in word.bytes() {
                    match std::mem::replace(&mut lead, Lead::Nothing) {
                        Lead::Spare => {}
                        lead => letters.push((letter | 0x20) - b'a', lead),
                    }
                }
            }
            // A lone letter that is no peg is a slip, unless a prompt asks for n or "disk(s)".
            Token::Word(word) if word.len() == 1 && !is_one_of(word, &["n", "s", "i"]) => {
                return None;
            }
            Token::Word(word) if word.eq_ignore_ascii_case("from") => lead = Lead::From,
            Token::Word(word) if word.eq_ignore_ascii_case("to") => lead = Lead::To,
            Token::Word(word) if is_one_of(word, &SPARE_WORDS) => lead = Lead::Spare,
            Token::Word(word) => {
                // "Disk 1 moves from 1 to 3" and a heading "Moves: 1 3" are moves still.
                is_total |= is_one_of(word, &TOTAL_WORDS)
                    && (numbers.count > 0 || !word.eq_ignore_ascii_case("moves"));
            }
            Token::Number(_) if next_is(&TITLE_WORDS) => return None,
            Token::Number(digits) => {
                match (previous, std::mem::replace(&mut lead, Lead::Nothing)) {
                    (Token::Word(word), _) if is_one_of(word, &DISK_WORDS) => {
                        disk = Some(digits.parse().unwrap_or(u32::MAX))
                    }
                    (_, Lead::Spare) => {}
                    (Token::Word(word), _)
                        if is_one_of(word, &["move", "step"])
                            && numbers_in(tokens.clone()) != 1 => {}
                    (_, lead) => numbers.push(
                        if digits.len() == 1 {
                            digits.as_bytes()[0] - b'0'
                        } else {
                            u8::MAX
                        },
                        lead,
                    ),
                }
            }
            Token::Mark('<' | '←') => lead = Lead::BackArrow,
            Token::Mark('>') if lead == Lead::BackArrow => lead = Lead::Nothing,
            Token::Mark('^' | '*') => is_total |= numbers.count > 0,
            Token::Mark('#' | ':' | '=' | '"' | '\'' | '(' | '[') => continue,
            Token::Mark(_) => {}
        }
        previous = token;
    }
    let pegs = match (letters.count, numbers.count) {
        (2, _) => {
            let [from, to] = letters.pair().map(|index| Tower::ALL[usize::from(index)]);
            Pegs::Lettered(Move { from, to })
        }
        (0, 2..=4)
            if !is_total
                && numbers.last.iter().all(|&peg| peg <= 3)
                && only_labels_precede(line, &numbers) =>
        {
            Pegs::Numbered(numbers.pair())
        }
        _ => return None,
    };
    Some(Written {
        pegs,
        disk,
        first_column: first_column(line),
    })
}

/// The number in `1,A,C` or `[1, 0, 2]`.
fn first_column(line: &str) -> Option<u32> {
    let digits = three_columns(line)?[0].trim_matches(|c: char| !c.is_alphanumeric());
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(u32::MAX))
}

fn three_columns(line: &str) -> Option<[&str; 3]> {
    let mut columns = line.trim_end_matches([',', ' ']).split([',', ';']);
    let first_three = [columns.next()?, columns.next()?, columns.next()?];
    columns.next().is_none().then_some(first_three)
}

/// Whether a line heads three columns of which the first is no disk, as `step,from,to` does.
pub fn heads_counted_moves(line: &str) -> bool {
    let is_disk = |token| matches!(token, Token::Word(word) if is_one_of(word, &DISK_WORDS));
    three_columns(line).is_some_and(|[first, ..]| !tokens(first).any(is_disk))
}

fn numbers_in<'a>(tokens: impl Iterator<Item = Token<'a>>) -> usize {
    tokens
        .filter(|token| matches!(token, Token::Number(_)))
        .count()
}

/// Rules out "1 3 1 2", which is two moves, and a decimal such as "0.1".
fn only_labels_precede(line: &str, numbers: &Named) -> bool {
    match numbers.count {
        2 => !line
            .as_bytes()
            .windows(3)
            .any(|w| w[0].is_ascii_digit() && w[1] == b'.' && w[2].is_ascii_digit()),
        3 => true,
        _ => line.contains(char::is_alphabetic),
    }
}

/// Whether a line that is no move was meant as one, judging by a `neighbour` that is one.
/// Otherwise it is a title or a total.
pub fn is_mistyped(line: &str, neighbour: &str) -> bool {
    let numbered = matches!(
        parse(neighbour),
        Some(Written {
            pegs: Pegs::Numbered(_),
            ..
        })
    );
    let (mut peg_words, mut joining_words) = (0, 0);
    for token in tokens(line) {
        let Token::Word(word) = token else { continue };
        if is_one_of(word, &JOINING_WORDS) {
            joining_words += 1;
        } else if !is_one_of(word, &["n", "ok", "of", "in"]) && looks_like_pegs(word) {
            peg_words += 1;
        } else if !tokens(neighbour).any(|other| other == token) {
            return false;
        }
    }
    let numbers = numbers_in(tokens(line));
    let unfinished = line.contains(['>', '→', ',', ';']);
    peg_words > 0
        || (numbered && (numbers > 1 || (numbers == 1 && (joining_words > 0 || unfinished))))
}

fn looks_like_pegs(word: &str) -> bool {
    word.chars().count() <= 2 || word.bytes().all(|b| matches!(b | 0x20, b'a'..=b'c'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<String> {
        let Written {
            pegs,
            disk,
            first_column,
        } = parse(uncommented(line))?;
        let disk = disk
            .or(first_column)
            .map_or(String::new(), |disk| format!(" disk {disk}"));
        Some(match pegs {
            Pegs::Lettered(step) => format!("{step}{disk}"),
            Pegs::Numbered([from, to]) => format!("{from} {to}{disk}"),
        })
    }

    fn check(lines: &[&str], expected: Option<&str>) {
        for line in lines {
            assert_eq!(read(line).as_deref(), expected, "{line}");
        }
    }

    #[test]
    fn lettered_moves() {
        let plain = [
            "A C",
            "ac",
            "A,C",
            "a;c",
            "A->C",
            "A → C",
            "A to C",
            "3. A -> C",
            "('A', 'C')",
            "<A, C>",
        ];
        check(&plain, Some("A C"));
        let wordy = [
            "Move a disk from A to C",
            "Move 1 from peg A to peg C via B",
            "Enter n: A => C",
            "How many disks? A C",
            "to C from A",
            "C <- A",
            "A C # then B",
            "A\u{a0}C",
        ];
        check(&wordy, Some("A C"));
        check(
            &[
                "Move disk 2 from rod A to rod C",
                "Disk #2: A -> C",
                "A C (disk 2)",
                "2,A,C",
                r#"[2, "A", "C"],"#,
            ],
            Some("A C disk 2"),
        );
    }

    #[test]
    fn numbered_moves() {
        check(
            &[
                "1 3",
                "1-3",
                "(1, 3)",
                "12. 1 -> 3",
                "Move 1 to 3",
                "Move 12: 1 3",
                "1 to 3 using 2",
            ],
            Some("1 3"),
        );
        check(
            &[
                "Move disk 2 from 1 to 3",
                "Disk 2 moves from peg 1 to peg 3",
                "[2, 1, 3]",
                "2;1;3",
            ],
            Some("1 3 disk 2"),
        );
    }

    #[test]
    fn titles_totals_and_slips_are_no_moves() {
        check(
            &[
                "13",
                "7",
                "Total moves: 7",
                "Moves: 3, depth: 2",
                "0.1",
                "2^3 - 1",
                "Lab 2 part 1",
            ],
            None,
        );
        check(
            &[
                "Moving 3 disks from A to C",
                "from;to",
                "A D",
                "A C B",
                "1 4",
                "1 3 1 2",
                "A",
                "D A C",
            ],
            None,
        );
    }

    #[test]
    fn a_slip_is_told_from_a_title() {
        for slip in [
            "A D",
            "AD",
            "A",
            "A ->",
            "X Y",
            "A C B",
            "ACB",
            "Move disk 1 from A to D",
        ] {
            assert!(is_mistyped(slip, "A C"), "{slip}");
        }
        for slip in ["1 4", "1 ->", "1 x"] {
            assert!(is_mistyped(slip, "1 3"), "{slip}");
        }
        for title in [
            "7",
            "n = 3",
            "from;to",
            "A solution",
            "7 moves",
            "Total moves: 7",
            "Done",
            "OK",
        ] {
            assert!(
                !is_mistyped(title, "A C") && !is_mistyped(title, "1 3"),
                "{title}"
            );
        }
    }
}
