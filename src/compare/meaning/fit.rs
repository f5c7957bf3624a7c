//! Whether a student's line has the values of the reference's.

use std::collections::BTreeSet;

use super::line::{Line, Piece, Sort};
use super::message::{Message, nearby, stands_apart};

/// One of the reference's lines, with all that a student's line may add to it.
pub struct Target<'a> {
    pub line: &'a Line,
    pub message: &'a Message,
    pub given: &'a [Piece],
    /// The numbers in the reference's prompts and titles, and the words that it is seen to choose among.
    pub numbers_in_wording: &'a BTreeSet<String>,
    pub choices: &'a BTreeSet<String>,
    /// Whether a bare value can stand in its place, as a number does for `Fizz`.
    pub has_bare_rival: bool,
    pub tolerance: f64,
}

impl Target<'_> {
    pub fn is_met_by(&self, printed: &Line) -> bool {
        if printed.text == self.line.text {
            return true;
        }
        let has_same_words = printed.key == self.line.key;
        if self.message.is_exact || (self.message.is_fixed && !has_same_words) {
            return false;
        }

        let (all, shown) = (self.message.values(self.line), self.message.values(printed));
        let is_in_place = all.len() == shown.len()
            && all
                .iter()
                .zip(&shown)
                .all(|(value, own)| self.is_same(value, own));
        if has_same_words && all.len() == shown.len() {
            return is_in_place && self.has_same_joints(&all, printed, &shown);
        }

        let (required, optional) = self.message.split(self.line);
        let has_two_labels = required.len() > 1
            || (all.len() > 1 && is_in_place && printed.key.len() == self.line.key.len());
        if has_two_labels && !keeps_word_order(&self.line.key, &printed.key) {
            return false;
        }
        [Direction::Forwards, Direction::Backwards]
            .into_iter()
            .any(|direction| {
                self.find(&required, &shown, direction)
                    .is_some_and(|(found, others)| {
                        self.has_same_joints(&required, printed, &found)
                            && self.may_add(printed, &others, &found, optional.clone())
                    })
            })
    }

    fn is_same(&self, value: &Piece, printed: &Piece) -> bool {
        let is_spelt_choice =
            printed.is_literal && value.word == printed.word && self.choices.contains(&value.word);
        is_spelt_choice || value.matches(printed, self.tolerance)
    }

    /// The printed values that stand for the required ones, and the others.
    fn find<'p>(
        &self,
        required: &[&Piece],
        shown: &[&'p Piece],
        direction: Direction,
    ) -> Option<(Vec<&'p Piece>, Vec<&'p Piece>)> {
        let (mut wanted, mut shown) = (required.to_vec(), shown.to_vec());
        match direction {
            Direction::Forwards => wanted.reverse(),
            Direction::Backwards => shown.reverse(),
        }

        let (mut found, mut others): (Vec<_>, Vec<_>) = shown
            .into_iter()
            .partition(|own| wanted.pop_if(|next| self.is_same(next, own)).is_some());
        found.sort_by_key(|piece| piece.span.start);
        others.sort_by_key(|piece| piece.span.start);
        wanted.is_empty().then_some((found, others))
    }

    /// In a text that the program has made, what stands between two words is part of the result.
    fn has_same_joints(&self, values: &[&Piece], printed: &Line, found: &[&Piece]) -> bool {
        values.windows(2).zip(found.windows(2)).all(|(pair, own)| {
            let joint = &self.line.text[pair[0].span.end..pair[1].span.start];
            let is_text = pair.iter().all(|value| value.sort == Sort::Computed)
                && !joint.contains(char::is_alphanumeric);
            !is_text || joint == &printed.text[own[0].span.end..own[1].span.start]
        })
    }

    /// Whether the other values of a line are plainly no second guess at the result.
    fn may_add(
        &self,
        printed: &Line,
        others: &[&Piece],
        found: &[&Piece],
        mut optional: Vec<&Piece>,
    ) -> bool {
        let mut unused: Vec<_> = nearby(self.given).collect();
        let mut repeats_answers = false;
        for other in others {
            if other.sort == Sort::Mark || !stands_apart(printed, other, found) {
                return false;
            }
            let is_answer = take(&mut unused, other);
            if take(&mut optional, other) {
                continue;
            }
            repeats_answers |= is_answer;
            if !is_answer && !self.is_own_wording(printed, other, found, &optional) {
                return false;
            }
        }
        // The result is one of the answers, so naming only some of the others would be to hedge.
        let hedges =
            self.message.picks_an_answer && self.message.may_have_values && repeats_answers;
        !hedges
            || !unused
                .iter()
                .any(|answer| found.iter().any(|value| value.sort == answer.sort))
    }

    fn is_own_wording(
        &self,
        printed: &Line,
        other: &Piece,
        found: &[&Piece],
        unprinted: &[&Piece],
    ) -> bool {
        if other.sort != Sort::Number {
            return false;
        }
        let Some(first) = found.first() else {
            // A reason may follow a verdict, but a wrong number may not replace an answer that it repeats.
            let follows_word = printed.text[..other.span.start]
                .trim_end()
                .ends_with(char::is_alphabetic);
            let is_rival = self.has_bare_rival && !other.is_literal;
            return !self.message.may_have_values
                && unprinted.is_empty()
                && follows_word
                && !is_rival;
        };
        let up_to_result = printed.text.get(other.span.end..first.span.start);
        let is_in_label = up_to_result.is_some_and(|text| text.contains([':', '>', '?']));
        other.is_literal && (is_in_label || self.numbers_in_wording.contains(&other.word))
    }
}

#[derive(Clone, Copy)]
enum Direction {
    Forwards,
    Backwards,
}

fn take(pieces: &mut Vec<&Piece>, wanted: &Piece) -> bool {
    let is_it = |piece: &&Piece| piece.matches(wanted, 0.0) || piece.word == wanted.word;
    pieces
        .iter()
        .position(is_it)
        .map(|at| pieces.remove(at))
        .is_some()
}

/// With two values, labels that have changed places would swap them.
fn keeps_word_order(key: &[String], printed: &[String]) -> bool {
    let once =
        |words: &[String], word: &String| words.iter().filter(|other| *other == word).count() == 1;
    let shared = key
        .iter()
        .filter(|word| once(key, word) && once(printed, word));
    shared
        .filter_map(|word| printed.iter().position(|other| other == word))
        .is_sorted()
}
