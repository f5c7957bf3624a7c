//! Finding the solver's move count and recursion depth in a student's own words.

use super::cause::HanoiCause;
use crate::text::regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Moves,
    Depth,
    /// A number that only repeats the question: "3 disks", "n = 3", "peg 1".
    Echo,
    /// A number in a clause about disks. "Disks moved: 7" is a count, but none is a depth.
    OfDisks,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// `None` for a negative number or a fraction, which is no count.
    pub value: Option<u64>,
    pub label: Option<Label>,
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Number(Number),
    /// A word that names a number and has not found it yet.
    Keyword(Label),
    /// A word whose number is the next token and nothing else.
    Prefix,
    /// The same, but not across a colon: "tower 1" is a place, and "the tower: 7" is not.
    Place,
    Word,
    Colon,
    Break,
}

/// The numbers in a line, each labelled by the word beside it.
pub fn numbers(line: &str) -> Vec<Number> {
    let mut tokens = tokenize(line);
    claim_neighbours(&mut tokens);
    // In "Moves for height 3: 7", the 3 belongs to the label.
    for at in 1..tokens.len() {
        if let [
            Token::Word,
            Token::Number(number),
            Token::Colon,
            Token::Number(Number { label: None, .. }),
            ..,
        ] = &mut tokens[at - 1..]
        {
            number.label.get_or_insert(Label::Echo);
        }
    }
    for at in 0..tokens.len() {
        let Token::Keyword(label @ (Label::Moves | Label::Depth)) = tokens[at] else {
            continue;
        };
        let in_clause = |&i: &usize| match tokens[i] {
            Token::Keyword(other) => other == label || other == Label::Echo,
            token => token != Token::Break,
        };
        let free = |&i: &usize| matches!(tokens[i], Token::Number(Number { label: None, .. }));
        let after = (at + 1..tokens.len()).take_while(in_clause).find(free);
        let before = (0..at).rev().take_while(in_clause).find(free);
        if let Some(number) = after.or(before) {
            for token in &mut tokens[at.min(number)..at.max(number)] {
                if matches!(token, Token::Keyword(_)) {
                    *token = Token::Word;
                }
            }
            claim(&mut tokens, at, number, label);
        }
    }
    let may_be_depth = regex!(r"(?i)recurs|level|call|nest").is_match(line);
    for clause in tokens.split_mut(|token| *token == Token::Break) {
        for at in 0..clause.len() {
            if clause[at] == Token::Keyword(Label::Echo)
                && let Some(number) = number_after(clause, at)
            {
                claim(clause, at, number, Label::Echo);
            }
        }
        if clause.contains(&Token::Keyword(Label::Echo)) && !may_be_depth {
            for token in clause {
                if let Token::Number(number) = token {
                    number.label.get_or_insert(Label::OfDisks);
                }
            }
        }
    }
    let number = |token| {
        if let Token::Number(number) = token {
            Some(number)
        } else {
            None
        }
    };
    tokens.into_iter().filter_map(number).collect()
}

/// Settles "peg 1" and "7 moves", but leaves the 7 of "moves: 7 depth: 3" for the word before it.
fn claim_neighbours(tokens: &mut [Token]) {
    for at in 0..tokens.len() {
        match tokens[at] {
            Token::Place if tokens.get(at + 1) == Some(&Token::Colon) => {}
            Token::Prefix | Token::Place => {
                if let Some(number) = number_after(tokens, at) {
                    claim(tokens, at, number, Label::Echo);
                }
            }
            Token::Keyword(label) => {
                let taken = match tokens[..at] {
                    [.., Token::Keyword(_), Token::Colon, Token::Number(_)] => true,
                    [.., Token::Keyword(_), Token::Number(_)] => number_after(tokens, at).is_some(),
                    [.., Token::Number(number)] => number.label.is_some(),
                    _ => true,
                };
                if !taken {
                    claim(tokens, at, at - 1, label);
                }
            }
            _ => {}
        }
    }
}

fn number_after(tokens: &[Token], at: usize) -> Option<usize> {
    match tokens[at + 1..] {
        [Token::Number(Number { label: None, .. }), ..] => Some(at + 1),
        [Token::Colon, Token::Number(Number { label: None, .. }), ..] => Some(at + 2),
        _ => None,
    }
}

fn claim(tokens: &mut [Token], keyword: usize, number: usize, label: Label) {
    tokens[keyword] = Token::Word;
    if let Token::Number(number) = &mut tokens[number] {
        number.label = Some(label);
    }
}

fn tokenize(line: &str) -> Vec<Token> {
    // No sentence about two numbers is longer, and claiming is quadratic.
    const MOST_TOKENS: usize = 200;
    let pattern = regex!(
        r"2 ?(\^|\*\*) ?\w+ ?- ?1|(\B-)?(\d{1,3}(,\d{3})+\b|\d+)(\.\d+)?|[Tt]o move\b|[A-Z]?[a-z]+|[A-Z]+|[:=,;.|]"
    );
    let token = |text: &str| match text.to_ascii_lowercase().as_str() {
        "move" | "moves" | "movements" | "steps" => Token::Keyword(Label::Moves),
        "depth" | "deep" | "deepest" => Token::Keyword(Label::Depth),
        "disk" | "disks" | "disc" | "discs" | "rings" | "pegs" | "towers" => {
            Token::Keyword(Label::Echo)
        }
        "n" | "size" => Token::Prefix,
        "peg" | "tower" | "rod" | "pole" | "hanoi" => Token::Place,
        ":" | "=" => Token::Colon,
        "," | ";" | "." | "|" => Token::Break,
        word if word.contains(['^', '*']) || word.starts_with(char::is_alphabetic) => Token::Word,
        number => {
            let value = number
                .strip_suffix(".0")
                .unwrap_or(number)
                .replace(',', "")
                .parse()
                .ok();
            Token::Number(Number { value, label: None })
        }
    };
    pattern
        .find_iter(line)
        .take(MOST_TOKENS)
        .map(|found| token(found.as_str()))
        .collect()
}

/// How the numbers that a solver printed compare with the true count and depth.
pub struct Reading {
    pub moves: Result<(), HanoiCause>,
    /// The depth as printed, which may be off by one.
    pub depth: Result<u64, HanoiCause>,
}

/// A word that labels both totals, as in `totalSteps: 7` and `recursionSteps: 3`, tells nothing. Their values do.
fn without_shared_label(numbers: &[Number], moves: u64, depth: u32) -> Vec<Number> {
    let mut numbers = numbers.to_vec();
    let is_total = |number: &&mut Number| matches!(number.label, Some(Label::Moves | Label::Depth));
    if let [one, other] = &mut numbers.iter_mut().filter(is_total).collect::<Vec<_>>()[..] {
        let are_totals = |count: &Number, deepest: &Number| {
            count.value == Some(moves)
                && deepest
                    .value
                    .is_some_and(|value| value.abs_diff(depth.into()) <= 1)
        };
        if one.label == other.label && (are_totals(one, other) || are_totals(other, one)) {
            (one.label, other.label) = (None, None);
        }
    }
    numbers
}

pub fn read(numbers: &[Number], moves: u64, depth: u32) -> Reading {
    let numbers = &without_shared_label(numbers, moves, depth);
    let mut unused = numbers.to_vec();
    let mut find = |label: Label, total: &'static str, truth: u64, slack: u64| {
        let fits = |value: &u64| value.abs_diff(truth) <= slack;
        let labelled: Vec<_> = numbers
            .iter()
            .filter(|n| n.label == Some(label))
            .map(|n| n.value)
            .collect();
        if let Some(wrong) = labelled
            .iter()
            .find(|value| !value.as_ref().is_some_and(fits))
        {
            return Err(HanoiCause::WrongTotal {
                total,
                printed: *wrong,
                truth,
            });
        }
        let can_stand_in = |n: &Number| {
            n.value.as_ref().is_some_and(fits)
                && (n.label.is_none() || (n.label, label) == (Some(Label::OfDisks), Label::Moves))
        };
        let stand_in = || {
            unused
                .iter()
                .position(can_stand_in)
                .and_then(|at| unused.remove(at).value)
        };
        labelled
            .first()
            .copied()
            .flatten()
            .or_else(stand_in)
            .ok_or(HanoiCause::MissingTotal { total, truth })
    };
    Reading {
        moves: find(Label::Moves, "move count", moves, 0).map(|_| ()),
        depth: find(Label::Depth, "recursion depth", depth.into(), 1),
    }
}

/// Whether a line reports a count, as opposed to mentioning a move and a number.
pub fn is_count(line: &str) -> bool {
    regex!(r"(?i)(\bmoves|\bsteps|\bdepth|move.?count)\b[a-z ]{0,20}[:= ] *\d+\W*$|^\s*\d+\s*$|(^|\b(in|took|made) )\d+ moves?\b")
        .is_match(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(text: &str) -> (bool, bool) {
        let reading = read(&text.lines().flat_map(numbers).collect::<Vec<_>>(), 31, 5);
        (reading.moves.is_ok(), reading.depth.is_ok())
    }

    #[test]
    fn any_wording_of_the_right_numbers_is_read() {
        for text in [
            "31\n5",
            "Moves: 31 Depth: 5",
            "depth 4 moves 31",
            "31 moves 6 deep",
            "Total: 31 moves, depth 5",
            "Moves for 5 disks: 31\nMax depth for 5 disks: 5",
            "Moves to move all disks: 31\nDeepest level: 5",
            "To move 5 disks takes 31 steps.\nRecursion went 5 levels deep.",
            "Number of moves to peg 1 (n=5): 31 (2^5 - 1)\nmaxDepth=5",
            "Recursion depth for 31 moves: 5",
            "Disks: 5 | Moves: 31 | Depth: 5",
            "It took 31 total moves at depth 5",
            "Moves from tower 0 to tower 1: 31\nDepth: 5",
            "Number of moves for a tower of height 5: 31\nDepth for height 5 = 5",
            "Moves needed with 3 pegs: 31\nStack height 5",
            "Moves to solve Hanoi: 31\nDepth to move the tower: 5",
            "Disks moved: 31\nDeepest call for the disks: 5",
        ] {
            assert_eq!(holds(text), (true, true), "{text}");
        }
    }

    #[test]
    fn a_wrong_or_absent_number_is_not_found_elsewhere() {
        assert_eq!(holds("Moves: 5\nDepth: 31"), (false, false));
        assert_eq!(holds("Moves: 32 (expected 31)\nDepth: 5"), (false, true));
        assert_eq!(holds("Moves: -31\nDepth: 5.5"), (false, false));
        assert_eq!(holds("Moves: 31\nDepth: 7"), (true, false));
        assert_eq!(
            holds("Moves were 32 (minimum: 31)\nDepth: 5"),
            (false, true)
        );
        for echo in [
            "Solved 5 disks in 31 moves",
            "Moves: 31 Disks: 5",
            "n = 5: 31 moves",
            "Number of disks: 5\n31",
            "The number of disks was 5\n31",
            "Moved all 5 of the disks in 31 moves",
            "Moves for height 5: 31",
        ] {
            assert_eq!(holds(echo), (true, false), "{echo}");
        }
    }

    #[test]
    fn thousands_may_be_grouped() {
        assert_eq!(
            numbers("1,023 moves"),
            [Number {
                value: Some(1023),
                label: Some(Label::Moves)
            }]
        );
    }
}
