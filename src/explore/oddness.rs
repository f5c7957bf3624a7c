//! How unlike the sample runs an input is. An odd input may lie outside what the handout promised.

use std::collections::HashSet;

/// 0 for an input that looks like the samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Oddness(u32);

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
}

/// What the samples' arguments and answers have in them.
pub struct Usual {
    features: HashSet<Feature>,
    words: HashSet<String>,
    most_digits: usize,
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
        let whole = token
            .trim_start_matches('-')
            .split('.')
            .next()
            .unwrap_or_default();
        features.push(Feature::Digits(whole.len()));
        features.extend((value == 0.0).then_some(Feature::Zero));
        features.extend(token.starts_with('-').then_some(Feature::Negative));
        features.extend(token.contains('.').then_some(Feature::Fraction));
        features.extend((whole.len() > 1 && whole.starts_with('0')).then_some(Feature::Padded));
    }
    features
}

impl Usual {
    pub fn of(lines: &[String]) -> Usual {
        let features: HashSet<_> = lines.iter().flat_map(|line| features(line)).collect();
        let digits = |feature: &Feature| match feature {
            Feature::Digits(digits) => *digits,
            _ => 0,
        };
        Usual {
            most_digits: features.iter().map(digits).max().unwrap_or_default(),
            words: lines
                .iter()
                .flat_map(|line| line.split_whitespace())
                .map(str::to_lowercase)
                .collect(),
            features,
        }
    }

    /// Each kind of thing that no sample has counts once.
    pub fn oddness(&self, lines: &[String]) -> Oddness {
        let mut kinds: HashSet<_> = lines.iter().flat_map(|line| features(line)).collect();
        kinds.retain(|kind| !self.features.contains(kind));
        let mut tokens = lines.iter().flat_map(|line| line.split_whitespace());
        let has_new_word = tokens.any(|token| {
            token.contains(char::is_alphabetic) && !self.words.contains(&token.to_lowercase())
        });
        Oddness(
            kinds.into_iter().map(|kind| self.weight(kind)).sum::<u32>() + u32::from(has_new_word),
        )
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
            | Feature::Spacing => 4,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_are_plainer_than_negatives_and_those_than_junk() {
        let usual = Usual::of(&["12 5 9".into()]);
        let ranked =
            ["5 5 7", "0 5 7", "-5 5 7", "5 x 7"].map(|line| usual.oddness(&[line.into()]));
        assert_eq!(ranked[0], Oddness(0));
        assert!(ranked.is_sorted_by(|one, other| one < other), "{ranked:?}");
    }
}
