//! How unlike the sample runs an input is. An odd input may lie outside what the handout promised.

use std::collections::{HashMap, HashSet};

use crate::finding::Invocation;

/// The weight of what no ordinary user would type.
const JUNK: u32 = 4;
/// Where the samples' numbers all have this many digits or more, as years do, a shorter one is odd.
const LONG_NUMBER: usize = 3;

/// 0 for an input that looks like the samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Oddness(u32);

impl Oddness {
    pub fn is_high(self) -> bool {
        self.0 >= JUNK
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feature {
    Zero,
    Negative,
    Fraction,
    /// A number with so many digits before its point.
    Digits(usize),
    /// Such as `007`.
    Padded,
    Word,
    Marks,
    /// A line of so many tokens.
    Tokens(usize),
    Spacing,
    Arguments(usize),
}

/// What the samples' arguments and answers have in them.
pub struct Usual {
    features: HashSet<Feature>,
    words: HashSet<String>,
    most_digits: usize,
    /// By the index of a token among all of a run's.
    least_digits: HashMap<usize, usize>,
}

fn lines(input: &Invocation) -> impl Iterator<Item = &String> {
    input.args.iter().chain(&input.answers)
}

fn tokens(input: &Invocation) -> impl Iterator<Item = &str> {
    lines(input).flat_map(|line| line.split_whitespace())
}

/// How many digits a token starts with, after any sign.
fn whole_digits(token: &str) -> usize {
    let unsigned = token.trim_start_matches('-').bytes();
    unsigned.take_while(u8::is_ascii_digit).count()
}

fn all_features(input: &Invocation) -> impl Iterator<Item = Feature> {
    lines(input)
        .flat_map(|line| features(line))
        .chain([Feature::Arguments(input.args.len())])
}

fn features(line: &str) -> Vec<Feature> {
    let mut features = vec![Feature::Tokens(line.split_whitespace().count())];
    features.extend((line.starts_with(' ') || line.contains("  ")).then_some(Feature::Spacing));
    for token in line.split_whitespace() {
        let Some(value) = super::mutate::number_in(token) else {
            let is_word = token.chars().all(char::is_alphabetic);
            features.push(if is_word {
                Feature::Word
            } else {
                Feature::Marks
            });
            continue;
        };
        let digits = whole_digits(token);
        features.push(Feature::Digits(digits));
        features.extend((value == 0.0).then_some(Feature::Zero));
        features.extend(token.starts_with('-').then_some(Feature::Negative));
        features.extend(token.contains('.').then_some(Feature::Fraction));
        let is_padded = digits > 1 && token.trim_start_matches('-').starts_with('0');
        features.extend(is_padded.then_some(Feature::Padded));
    }
    features
}

impl Usual {
    pub fn of(samples: &[Invocation]) -> Usual {
        let mut least_digits = HashMap::new();
        for (at, token) in samples.iter().flat_map(|sample| tokens(sample).enumerate()) {
            let least = least_digits.entry(at).or_insert(usize::MAX);
            *least = whole_digits(token).min(*least);
        }
        least_digits.retain(|_, least| *least >= LONG_NUMBER);

        let features: HashSet<_> = samples.iter().flat_map(all_features).collect();
        let digits = |feature: &Feature| match feature {
            Feature::Digits(digits) => *digits,
            _ => 0,
        };
        Usual {
            most_digits: features.iter().map(digits).max().unwrap_or_default(),
            least_digits,
            words: samples
                .iter()
                .flat_map(tokens)
                .map(str::to_lowercase)
                .collect(),
            features,
        }
    }

    /// Each kind of thing that no sample has counts once.
    pub fn oddness(&self, input: &Invocation) -> Oddness {
        let mut kinds: HashSet<_> = all_features(input).collect();
        kinds.retain(|kind| !self.features.contains(kind));
        let has_new_word = tokens(input).any(|token| {
            token.contains(char::is_alphabetic) && !self.words.contains(&token.to_lowercase())
        });
        let has_short_number = tokens(input).enumerate().any(|(at, token)| {
            self.least_digits
                .get(&at)
                .is_some_and(|&least| (1..least).contains(&whole_digits(token)))
        });
        let weights = kinds.into_iter().map(|kind| self.weight(kind));
        Oddness(weights.sum::<u32>() + u32::from(has_new_word) + u32::from(has_short_number))
    }

    fn weight(&self, feature: Feature) -> u32 {
        match feature {
            Feature::Digits(digits) if digits <= self.most_digits => 0,
            Feature::Digits(_) if self.most_digits == 0 => 3,
            Feature::Digits(digits) if digits > self.most_digits + 2 => 2,
            Feature::Digits(_) | Feature::Zero => 1,
            Feature::Negative | Feature::Fraction => 2,
            Feature::Padded
            | Feature::Word
            | Feature::Marks
            | Feature::Tokens(_)
            | Feature::Spacing
            | Feature::Arguments(_) => JUNK,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_are_plainer_than_negatives_and_those_than_junk() {
        let usual = Usual::of(&[Invocation::answering(["12 5 9"])]);
        let ranked = ["5 5 7", "0 5 7", "-5 5 7", "5 x 7"]
            .map(|line| usual.oddness(&Invocation::answering([line])));
        assert_eq!(ranked[0], Oddness(0));
        assert!(ranked.is_sorted_by(|one, other| one < other), "{ranked:?}");
    }

    #[test]
    fn a_short_year_is_odd_and_an_extra_argument_is_junk() {
        let call = |line: &str| Invocation {
            args: line.split(' ').map(String::from).collect(),
            answers: Vec::new(),
        };
        let usual = Usual::of(&[call("2024 3 15"), call("2023 4 30")]);
        let [plain, short, extra] =
            ["1900 12 1", "202 12 1", "2024 12 1 3"].map(|line| usual.oddness(&call(line)));
        assert!(plain == Oddness(0) && short > plain && !short.is_high() && extra.is_high());
    }
}
