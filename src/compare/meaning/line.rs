//! Cutting a line into the words that a programmer wrote and the values that the program worked out.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use crate::compare::tokens::{Numerals, Unit, are_close, is_rounding_noise, plain, tokens};
use crate::text::regex;

/// Stands in a key for the values of a line that has no word.
pub const VALUES: &str = "#";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    /// A word that stands in the source.
    Word,
    Number,
    /// A word that the program made or was given.
    Computed,
    Mark,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub sort: Sort,
    pub text: String,
    /// For a word, the form in which the reference has it.
    pub word: String,
    /// Whether the program's own source spells it out.
    pub is_literal: bool,
    pub may_be_unsigned: bool,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub pieces: Vec<Piece>,
    /// What is left without the values. Lines with one key say the same thing.
    pub key: Vec<String>,
}

/// What a run was given, in order.
#[derive(Default)]
pub struct Given {
    pub pieces: Vec<Piece>,
    words: HashSet<String>,
    /// The words of answers that hold several, which are text to work on and no commands.
    prose: HashSet<String>,
}

/// Decides which words are wording.
pub struct Lexicon<'a> {
    pub reference: &'a BTreeSet<String>,
    /// The words and numbers in the strings of the program that printed the line.
    pub own: &'a BTreeSet<String>,
    /// Words that the reference works out, which stay values even if a student spells them out.
    pub values: &'a BTreeSet<String>,
}

/// Letter case is wording, except in a single letter, such as a grade.
pub fn folded(word: &str) -> String {
    if word.chars().count() == 1 {
        word.into()
    } else {
        word.to_lowercase()
    }
}

/// The words and numbers in a source file's strings.
pub fn literals(source: &str) -> BTreeSet<String> {
    let strings =
        regex!(r#"(?s:""".*?""")|(?s:'{3}.*?'{3})|`[^`]*`|"([^"\\\n]|\\.)*"|'([^'\\\n]|\\.)*'"#);
    // Escapes and placeholders, which are not printed as they stand.
    let unprinted = regex!(r"\\.|%[-+0-9.*]*[hl]*[a-zA-Z]|\{[^{}'\x22]*\}");
    let mut found = BTreeSet::new();
    for string in strings.find_iter(source) {
        let pieces = cut(&unprinted.replace_all(string.as_str(), " "));
        found.extend(
            pieces
                .into_iter()
                .filter(|piece| piece.sort != Sort::Mark)
                .map(|piece| piece.word),
        );
    }
    found
}

/// Every word comes out as computed.
pub fn cut(text: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for token in tokens(text, Unit::Meaning, Numerals::Decorated) {
        let (sort, word) = if token.is_number {
            (Sort::Number, plain(token.text))
        } else if token.text.starts_with(char::is_alphabetic) {
            (Sort::Computed, folded(token.text))
        } else {
            (Sort::Mark, token.text.into())
        };
        pieces.push(Piece {
            sort,
            text: token.text.into(),
            word,
            is_literal: false,
            may_be_unsigned: token.may_be_unsigned,
            span: token.start..token.start + token.text.len(),
        });
    }
    pieces
}

impl Given {
    pub fn add(&mut self, answer: &str) {
        let pieces: Vec<_> = cut(answer)
            .into_iter()
            .filter(|piece| piece.sort != Sort::Mark)
            .collect();
        let words: Vec<_> = pieces
            .iter()
            .filter(|piece| piece.sort == Sort::Computed)
            .map(|piece| piece.text.to_lowercase())
            .collect();
        if words.len() > 1 {
            self.prose.extend(words.iter().cloned());
        }
        self.words.extend(words);
        self.pieces.extend(pieces);
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(&word.to_lowercase())
    }
}

impl Lexicon<'_> {
    pub fn read(&self, text: &str, given: &Given) -> Line {
        let mut pieces = cut(text);
        for piece in &mut pieces {
            piece.is_literal = self.own.contains(&piece.word);
            if piece.sort == Sort::Computed
                && let Some(word) = self.as_wording(piece, given)
            {
                piece.sort = Sort::Word;
                // `haven` in `haven't` is no slip for `have`.
                if !text[piece.span.end..].starts_with(['\'', '’'])
                    || word.len() >= piece.word.len()
                {
                    piece.word = word;
                }
            }
        }
        Line::new(text, pieces)
    }

    fn as_wording(&self, piece: &Piece, given: &Given) -> Option<String> {
        if given.prose.contains(&piece.text.to_lowercase()) {
            return None;
        }
        if self.reference.contains(&piece.word) {
            return Some(piece.word.clone());
        }
        if !piece.is_literal || given.has_word(&piece.text) || self.values.contains(&piece.word) {
            return None;
        }

        let mut near = self
            .reference
            .iter()
            .filter(|known| is_slip_for(&piece.word, known));
        let only = near.next().filter(|_| near.next().is_none());
        Some(only.unwrap_or(&piece.word).clone())
    }
}

/// Whether a word is another in the other case, or with one letter added, dropped, changed or moved.
fn is_slip_for(word: &str, known: &str) -> bool {
    const SHORTEST: usize = 5;
    if word.to_lowercase() == known.to_lowercase() {
        return true;
    }
    let (word, known): (Vec<_>, Vec<_>) = (word.chars().collect(), known.chars().collect());
    let longer = word.len().max(known.len());
    // A prefix can turn a word into its opposite.
    longer >= SHORTEST
        && word[0] == known[0]
        && word.len().abs_diff(known.len()) <= 1
        && shared_length(&word, &known) + 1 >= longer
}

/// The length of the longest sequence that both hold in order.
pub fn shared_length(one: &[char], other: &[char]) -> usize {
    let mut row = vec![0; other.len() + 1];
    for letter in one {
        let mut diagonal = 0;
        for (at, against) in other.iter().enumerate() {
            let best = if letter == against {
                diagonal + 1
            } else {
                row[at].max(row[at + 1])
            };
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[other.len()]
}

impl Line {
    fn new(text: &str, pieces: Vec<Piece>) -> Line {
        let words = pieces.iter().filter(|piece| piece.sort == Sort::Word);
        let mut key: Vec<_> = words.map(|piece| piece.word.clone()).collect();
        if key.is_empty() && pieces.iter().any(Piece::is_value) {
            key.push(VALUES.into());
        } else if key.is_empty() {
            // A picture is known by what it is drawn with.
            let marks: BTreeSet<_> = pieces.iter().map(|piece| &*piece.text).collect();
            key.push(format!(" {}", String::from_iter(marks)));
        }
        Line {
            text: text.into(),
            pieces,
            key,
        }
    }

    pub fn has_words(&self) -> bool {
        self.pieces.iter().any(|piece| piece.sort == Sort::Word)
    }

    pub fn has_values(&self) -> bool {
        self.pieces.iter().any(Piece::is_value)
    }

    /// Its longest stretch of words, by which a rubric can name it.
    pub fn phrase(&self) -> &str {
        let stretches = self.pieces.split(Piece::is_value).filter_map(|stretch| {
            let mut words = stretch.iter().filter(|piece| piece.sort == Sort::Word);
            let first = words.next()?;
            Some(&self.text[first.span.start..words.next_back().unwrap_or(first).span.end])
        });
        stretches
            .max_by_key(|stretch| stretch.len())
            .unwrap_or(self.text.trim())
    }
}

impl Piece {
    pub fn is_value(&self) -> bool {
        matches!(self.sort, Sort::Number | Sort::Computed)
    }

    /// Whether a printed piece will do for this expected one.
    pub fn matches(&self, printed: &Piece, tolerance: f64) -> bool {
        if self.text == printed.text {
            return true;
        }
        if self.sort != Sort::Number || printed.sort != Sort::Number {
            return false;
        }
        let is_dash = printed.may_be_unsigned && !self.text.contains(' ');
        let number = if is_dash {
            printed.word.trim_start_matches('-')
        } else {
            &printed.word
        };
        are_close(&self.word, number, tolerance) || is_rounding_noise(&self.word, number)
    }
}
