//! The rubric's own word on which of the students' phrases mean the same as the reference's.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::learn::Learned;
use super::line::{Sort, cut};

#[derive(Clone, Debug, Default)]
pub struct Accepted {
    pub phrases: Vec<Phrase>,
}

#[derive(Clone, Debug)]
pub struct Phrase {
    pub reference: String,
    pub others: Vec<String>,
    /// Its file and line, for an error.
    pub place: String,
}

/// The words and numbers of a phrase, or its marks if it has none.
fn words(text: &str) -> Vec<String> {
    let pieces = cut(text);
    let has_words = pieces.iter().any(|piece| piece.sort != Sort::Mark);
    pieces
        .iter()
        .filter(|piece| piece.sort != Sort::Mark || !has_words)
        .map(|piece| piece.word.to_lowercase())
        .collect()
}

fn holds(key: &[String], phrase: &[String]) -> bool {
    let key: Vec<_> = key.iter().map(|word| word.to_lowercase()).collect();
    !phrase.is_empty() && key.windows(phrase.len()).any(|window| window == phrase)
}

impl Accepted {
    /// A line with each accepted phrase put into the reference's words, the longest first.
    pub(super) fn translate<'a>(&self, line: &'a str) -> Cow<'a, str> {
        let mut known: Vec<_> = self
            .phrases
            .iter()
            .flat_map(|phrase| {
                phrase
                    .others
                    .iter()
                    .map(|other| (words(other), &phrase.reference))
            })
            .collect();
        if known.is_empty() {
            return line.into();
        }
        known.sort_by_key(|(other, _)| Reverse(other.len()));

        let mut pieces = cut(line);
        if pieces.iter().any(|piece| piece.sort != Sort::Mark) {
            pieces.retain(|piece| piece.sort != Sort::Mark);
        }
        let own: Vec<_> = pieces
            .iter()
            .map(|piece| piece.word.to_lowercase())
            .collect();
        let (mut translated, mut copied, mut at) = (String::new(), 0, 0);
        while at < own.len() {
            let Some((other, reference)) = known
                .iter()
                .find(|(other, _)| !other.is_empty() && own[at..].starts_with(other))
            else {
                at += 1;
                continue;
            };
            translated.extend([&line[copied..pieces[at].span.start], reference]);
            at += other.len();
            copied = pieces[at - 1].span.end;
        }
        (translated + &line[copied..]).into()
    }

    /// What is wrong with the first phrase that cannot be used.
    pub fn flaw(&self, learned: &Learned) -> Option<String> {
        let choices = learned.choices.iter().map(|choice| vec![choice.clone()]);
        let keys: Vec<_> = learned
            .messages
            .iter()
            .map(|message| message.key.clone())
            .chain(choices)
            .collect();
        self.phrases.iter().find_map(|phrase| {
            Some(format!(
                "{}: {}",
                phrase.place,
                self.flaw_of(phrase, &keys)?
            ))
        })
    }

    fn flaw_of(&self, phrase: &Phrase, keys: &[Vec<String>]) -> Option<String> {
        let spelt = |text: &str| {
            Vec::from_iter(
                words(text)
                    .into_iter()
                    .filter(|word| word.starts_with(char::is_alphabetic)),
            )
        };
        let own = spelt(&phrase.reference);
        if !keys.iter().any(|key| holds(key, &own)) {
            return Some(format!(
                "the reference never prints \"{}\" in a result",
                phrase.reference
            ));
        }

        phrase.others.iter().find_map(|other| {
            let theirs = spelt(other);
            // The phrase is a whole message of the reference, or is found only in others.
            let is_other_message = theirs != own
                && keys
                    .iter()
                    .any(|key| key.len() == theirs.len() && holds(key, &theirs));
            let holders: Vec<_> = keys.iter().filter(|key| holds(key, &theirs)).collect();
            let is_only_elsewhere =
                !holders.is_empty() && !holders.iter().any(|key| holds(key, &own));
            let is_taken = self.phrases.iter().any(|rival| {
                spelt(&rival.reference) != own
                    && rival
                        .others
                        .iter()
                        .any(|taken| words(taken) == words(other))
            });
            if words(other).is_empty() {
                return Some("an accepted phrase cannot be empty".into());
            }
            (is_other_message || is_only_elsewhere || is_taken).then(|| {
                format!("\"{other}\" would make two of the reference's messages mean the same")
            })
        })
    }
}
