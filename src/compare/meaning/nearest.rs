//! Which of the reference's messages a student's own words stand for.
//!
//! A line must tell the message from each other one: it needs the words that only that message has,
//! and must lack those that only the other has. No word has a meaning of its own here.

use std::collections::{HashMap, HashSet};

use super::line::{VALUES, shared_length};
use super::message::Message;

/// Only the messages that share most with a line are tried.
const MOST_CANDIDATES: usize = 4;
/// A word this long can carry a message alone.
const TELLING_LETTERS: usize = 4;
/// An added word this short is taken to change nothing.
pub const ARTICLE_LETTERS: usize = 2;
/// A longer line is no message.
const MOST_WORDS: usize = 60;

pub struct Catalogue<'a> {
    messages: &'a [Message],
    /// Each message's words, with one more for its values.
    bags: Vec<Vec<&'a str>>,
    /// How many messages have each word.
    spread: HashMap<&'a str, usize>,
}

/// A student's line, and the words that the student uses in other lines too.
pub struct Wording<'a> {
    pub words: &'a [String],
    pub has_values: bool,
    pub reused: &'a HashSet<String>,
}

impl<'a> Catalogue<'a> {
    pub fn new(messages: &'a [Message]) -> Self {
        let mut catalogue = Catalogue {
            messages,
            bags: Vec::new(),
            spread: HashMap::new(),
        };
        for message in messages {
            let bag = bag(&message.key, message.always_has_values);
            for word in HashSet::<&str>::from_iter(bag.iter().copied()) {
                *catalogue.spread.entry(word).or_default() += 1;
            }
            catalogue.bags.push(bag);
        }
        catalogue
    }

    /// The one message that a line stands for.
    pub fn nearest(&self, line: &Wording) -> Option<usize> {
        if line.words.len() > MOST_WORDS || line.words == [VALUES] {
            return None;
        }
        let likenesses = self
            .messages
            .iter()
            .map(|message| likeness(&message.key, line.words));
        let mut candidates: Vec<_> = likenesses
            .enumerate()
            .filter(|&(_, likeness)| likeness > 0.0)
            .collect();
        candidates.sort_by(|one, other| other.1.total_cmp(&one.1));

        if let Some(&(index, _)) = candidates
            .iter()
            .find(|&&(index, _)| is_contraction(line.words, &self.messages[index].key))
        {
            return Some(index);
        }

        let mut indexes = candidates
            .into_iter()
            .take(MOST_CANDIDATES)
            .map(|(index, _)| index);
        indexes.find(|&index| {
            let message = &self.messages[index];
            let has_enough = if message.always_has_values {
                line.has_values
            } else {
                self.is_evident(&self.bags[index], &bag(line.words, false))
                    || self.messages.len() > 1
            };
            has_enough
                && (message.may_have_values || !self.is_split_by_a_word(line.words, index))
                && (0..self.messages.len())
                    .all(|other| other == index || self.prefers(line, index, other))
        })
    }

    /// Whether a word of the line's own stands just before one that only this message has, as in `have not passed`.
    fn is_split_by_a_word(&self, line: &[String], index: usize) -> bool {
        let key = &self.messages[index].key;
        let mut pairs = key
            .windows(2)
            .filter(|pair| self.spread.get(&*pair[1]) == Some(&1));
        pairs.any(|pair| {
            line.windows(3).any(|own| {
                let is_cut_short = own[0] != pair[0] && own[0].starts_with(&pair[0]);
                let is_added = own[0] == pair[0] && own[1].len() > ARTICLE_LETTERS;
                own[2] == pair[1] && !key.contains(&own[1]) && (is_cut_short || is_added)
            })
        })
    }

    fn prefers(&self, line: &Wording, index: usize, other: usize) -> bool {
        let (own, rival) = (&self.bags[index], &self.bags[other]);
        let (only_own, only_rival) = (without(own, rival), without(rival, own));
        let shared = without(own, &only_own);
        let beyond = without(&bag(line.words, line.has_values), &shared);
        if only_own.is_empty() && only_rival.is_empty() {
            // The same words in another order.
            let in_order: Vec<_> = line
                .words
                .iter()
                .filter(|word| own.contains(&word.as_str()))
                .collect();
            return in_order.into_iter().eq(&self.messages[index].key);
        }

        // A value that a line adds, such as an answer that it repeats, is no sign of the rival.
        let against = self.share(&without(&only_rival, &[VALUES]), &beyond);
        if only_own.is_empty() {
            return against == 0.0
                && keeps_the_subject(line, rival, &only_rival)
                && lacks_a_qualifier(line, own, rival, &only_rival);
        }
        let is_qualified = only_rival.is_empty() && only_own != [VALUES];
        self.is_evident(&only_own, &beyond)
            && against < self.share(&only_own, &beyond)
            && (!is_qualified || keeps_the_subject(line, own, &only_own))
    }

    /// Whether a line has enough of the words that tell a message from another.
    fn is_evident(&self, telling: &[&str], line: &[&str]) -> bool {
        let longest = telling
            .iter()
            .max_by_key(|word| word.len())
            .filter(|word| word.len() >= TELLING_LETTERS);
        let has = |word: &&str| line.contains(word);
        let unique: Vec<_> = telling
            .iter()
            .filter(|word| self.spread[**word] == 1)
            .collect();
        (!unique.is_empty() && unique.into_iter().all(has))
            || (self.share(telling, line) > 0.6 && longest != telling.last())
            || longest.is_some_and(has)
            || telling.iter().any(|word| *word == VALUES && has(word))
    }

    /// How much of `words` a line has. A word that many messages share counts for less.
    fn share(&self, words: &[&str], line: &[&str]) -> f64 {
        let weigh = |words: &[&str]| {
            words
                .iter()
                .map(|word| 1.0 / self.spread[word] as f64)
                .sum::<f64>()
        };
        if words.is_empty() {
            return 0.0;
        }
        let missing = without(words, line);
        if missing.len() == words.len() {
            0.0
        } else {
            1.0 - weigh(&missing) / weigh(words)
        }
    }
}

/// The part of a message's letters that stand in words which a line has too.
pub fn likeness(key: &[String], line: &[String]) -> f64 {
    let letters = |words: &[&str]| words.iter().map(|word| word.len()).sum::<usize>() as f64;
    let words = bag(key, false);
    1.0 - letters(&without(&words, &bag(line, false))).max(f64::MIN_POSITIVE)
        / letters(&words).max(f64::MIN_POSITIVE)
}

fn bag(key: &[String], has_values: bool) -> Vec<&str> {
    let words = key
        .iter()
        .map(String::as_str)
        .filter(|word| *word != VALUES);
    words.chain(has_values.then_some(VALUES)).collect()
}

/// Takes each of `others` away once.
fn without<'a>(words: &[&'a str], others: &[&str]) -> Vec<&'a str> {
    let mut rest = words.to_vec();
    for other in others {
        if let Some(at) = rest.iter().position(|word| word == other) {
            rest.remove(at);
        }
    }
    rest
}

fn letters(words: &[&str]) -> Vec<char> {
    words
        .concat()
        .chars()
        .filter(|c| c.is_alphabetic())
        .collect()
}

/// Whether a line is a message with one letter left out and its spaces moved, as `isn't prime` is.
fn is_contraction(line: &[String], key: &[String]) -> bool {
    let (own, theirs) = (letters(&bag(line, false)), letters(&bag(key, false)));
    let is_cut_anew = line.len() == key.len()
        && line
            .iter()
            .zip(key)
            .filter(|(one, other)| one != other)
            .count()
            > 1;
    is_cut_anew && own.len() + 1 == theirs.len() && shared_length(&own, &theirs) == own.len()
}

/// The word that a qualifier is about, such as `prime` in `is not prime`.
fn subject<'a>(longer: &[&'a str], qualifier: &[&str]) -> Option<&'a str> {
    let at = longer.iter().position(|word| qualifier.contains(word))?;
    let around = longer[at..].iter().chain(longer[..at].iter().rev());
    let mut others = around.filter(|word| !qualifier.contains(word) && **word != VALUES);
    others
        .clone()
        .find(|word| word.len() > 2)
        .or_else(|| others.next())
        .copied()
}

/// `is not composite` has the qualifier of `is not prime`, and means the opposite.
fn keeps_the_subject(line: &Wording, longer: &[&str], qualifier: &[&str]) -> bool {
    subject(longer, qualifier).is_none_or(|subject| line.words.iter().any(|word| word == subject))
}

/// Whether a line that lacks the rival's qualifier has none of its own either, as `isn't` and `never` would be.
fn lacks_a_qualifier(line: &Wording, own: &[&str], rival: &[&str], qualifier: &[&str]) -> bool {
    let printed = letters(&bag(line.words, false));
    let distance = |words: &[&str]| {
        let other = letters(words);
        printed.len() + other.len() - 2 * shared_length(&printed, &other)
    };

    let subject = subject(rival, qualifier);
    let above = line
        .words
        .iter()
        .take_while(|word| Some(word.as_str()) != subject)
        .collect::<Vec<_>>();
    let after_qualifier = rival
        .iter()
        .skip_while(|word| !qualifier.contains(word))
        .filter(|word| own.contains(word));
    let mut inserted = above
        .iter()
        .rev()
        .skip_while(|word| after_qualifier.clone().any(|other| *other == word.as_str()))
        .take_while(|word| !own.contains(&word.as_str()));
    distance(own) < distance(rival)
        && !inserted.any(|word| word.len() > 1 && !line.reused.contains(*word))
}
