//! One thing that the reference says, and which parts of it change.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::line::{Line, Piece, Sort};

/// How many different values show that a place repeats an answer, and does not merely agree with it.
const LEAST_ECHOES: usize = 3;
/// An echo is looked for among so many of the first and of the last things given.
const ECHO_REACH: usize = 24;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Message {
    pub key: Vec<String>,
    /// The points of a run at which it is printed.
    pub points: BTreeSet<String>,
    /// Marks and spellings that come and go with the input, such as a row of stars.
    pub varying: BTreeSet<String>,
    /// The places, among its values, of those that only repeat an answer or the source.
    pub optional: BTreeSet<usize>,
    /// Whether some line of it has a value that is not optional, and whether each has.
    pub may_have_values: bool,
    pub always_has_values: bool,
    /// Whether its very form is the result, as in a picture.
    pub is_exact: bool,
    /// Whether it was never seen to change, so that any word of it may be the result.
    pub is_fixed: bool,
    /// Whether its value is one of the answers, such as the largest.
    pub picks_an_answer: bool,
    /// Whether it only puts its words between two of the answers, as `5 is greater than 1` does.
    pub is_a_relation: bool,
    /// Whether another message with values can stand in its place, so that only words tell the two apart.
    pub has_look_alike: bool,
    /// Whether some turns of a path have it and others do not.
    pub is_chosen: bool,
    /// Whether it always comes with another message's value, which it therefore does not contradict.
    pub is_an_addition: bool,
}

/// A line that the reference printed.
pub struct Instance<'a> {
    pub line: &'a Line,
    pub given: &'a [Piece],
    /// For a prompt, how many times the run has shown it before.
    pub repeat: Option<usize>,
}

impl Message {
    /// `is_choice` is whether printing it at all depends on the input.
    pub fn of(instances: &[Instance], is_choice: bool) -> Message {
        let mut message = Message {
            key: instances[0].line.key.clone(),
            varying: varying(instances),
            ..Message::default()
        };
        let values: Vec<_> = instances
            .iter()
            .map(|instance| message.values(instance.line))
            .collect();
        let fewest = values.iter().map(Vec::len).min().unwrap_or_default();
        let most = values.iter().map(Vec::len).max().unwrap_or_default();

        // A rare verdict, as in `noon is a palindrome`, has had few chances to show that it repeats the one answer.
        let is_verdict = is_choice
            && most == 1
            && instances
                .iter()
                .all(|instance| instance.given.len() == 1 && instance.line.has_words());
        let least_echoes = if is_verdict { 1 } else { LEAST_ECHOES };
        let adds_nothing = |&place: &usize| {
            let column: Vec<_> = values.iter().map(|row| row[place]).collect();
            let is_apart = instances
                .iter()
                .zip(&values)
                .all(|(instance, row)| stands_apart(instance.line, row[place], row));
            (is_apart || instances[0].repeat.is_some())
                && (is_spelt_out(&column)
                    || is_echo(&column, instances, least_echoes)
                    || counts_turns(&column, instances))
        };
        message.optional = (0..fewest).filter(adds_nothing).collect();

        let only_repeats = message.optional.len() == most;
        let is_prompt = instances[0].repeat.is_some();
        message.is_exact = !is_prompt && is_a_form(instances, &values, only_repeats);
        if only_repeats && !is_prompt && !(is_choice && instances[0].line.has_words()) {
            message
                .optional
                .retain(|&place| values.iter().all(|row| row[place].is_literal));
        }

        message.may_have_values = message.optional.len() < most;
        message.always_has_values = message.optional.len() < fewest;
        let picks = instances
            .iter()
            .filter(|instance| message.picks_from(instance))
            .count();
        message.picks_an_answer = 4 * picks >= 3 * instances.len();
        let opens_with_a_value = instances[0]
            .line
            .pieces
            .first()
            .is_some_and(Piece::is_value);
        message.is_a_relation = message.picks_an_answer
            && opens_with_a_value
            && instances[0].line.has_words()
            && (fewest, most) == (2, 2)
            && message.optional.is_empty();
        message
    }

    pub fn values<'a>(&self, line: &'a Line) -> Vec<&'a Piece> {
        line.pieces
            .iter()
            .filter(|piece| piece.is_value() || self.varying.contains(&piece.text))
            .collect()
    }

    /// The values of one of the reference's lines that are results, and the others.
    pub fn split<'a>(&self, line: &'a Line) -> (Vec<&'a Piece>, Vec<&'a Piece>) {
        let (mut required, mut optional) = (Vec::new(), Vec::new());
        for (place, value) in self.values(line).into_iter().enumerate() {
            if self.optional.contains(&place) {
                optional.push(value)
            } else {
                required.push(value)
            }
        }
        (required, optional)
    }

    fn picks_from(&self, instance: &Instance) -> bool {
        let is_given =
            |value: &&Piece| nearby(instance.given).any(|given| given.matches(value, 0.0));
        self.split(instance.line)
            .0
            .iter()
            .take(ECHO_REACH)
            .all(is_given)
    }
}

/// The first and the last of the things given.
pub fn nearby(given: &[Piece]) -> impl Iterator<Item = &Piece> {
    let (first, rest) = given.split_at(given.len().min(ECHO_REACH));
    first
        .iter()
        .chain(&rest[rest.len().saturating_sub(ECHO_REACH)..])
}

/// Whether a word or a telling mark parts a value from the others of its sort, so that it is no item of their list.
pub fn stands_apart(line: &Line, value: &Piece, others: &[&Piece]) -> bool {
    let at = line
        .pieces
        .partition_point(|piece| piece.span.start < value.span.start);
    let is_filler =
        |piece: &&Piece| piece.sort == Sort::Mark && matches!(&*piece.text, "," | ";" | "'" | "\"");
    let before = line.pieces[..at]
        .iter()
        .rev()
        .find(|piece| !is_filler(piece));
    let after = line.pieces[at + 1..].iter().find(|piece| !is_filler(piece));

    let is_listed = |piece: &Piece| {
        others
            .binary_search_by_key(&piece.span.start, |other| other.span.start)
            .is_ok()
    };
    !before
        .into_iter()
        .chain(after)
        .any(|piece| piece.sort == value.sort && is_listed(piece))
}

fn varying(instances: &[Instance]) -> BTreeSet<String> {
    let mut counts: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, instance) in instances.iter().enumerate() {
        for piece in instance
            .line
            .pieces
            .iter()
            .filter(|piece| !piece.is_value())
        {
            counts
                .entry(&piece.text)
                .or_insert_with(|| vec![0; instances.len()])[index] += 1;
        }
    }

    let values: Vec<_> = instances
        .iter()
        .map(|instance| {
            instance
                .line
                .pieces
                .iter()
                .filter(|piece| piece.is_value())
                .count()
        })
        .collect();
    // Commas and quotes come with the items of a list, and say nothing more.
    let follows_the_values = |counts: &[usize], each: usize| {
        let lists = counts
            .iter()
            .zip(&values)
            .filter(|&(_, &values)| values > 0);
        let rests: BTreeSet<_> = lists
            .map(|(&count, &values)| count as i64 - (each * values) as i64)
            .collect();
        rests.len() == 1
    };
    counts.retain(|_, counts| {
        counts.iter().any(|&count| count != counts[0])
            && !follows_the_values(counts, 1)
            && !follows_the_values(counts, 2)
    });
    counts.into_keys().map(String::from).collect()
}

fn is_spelt_out(column: &[&Piece]) -> bool {
    column
        .iter()
        .all(|value| value.is_literal && value.text == column[0].text)
}

/// Whether a value is always the same one of the answers, counted from the first or from the last.
fn is_echo(column: &[&Piece], instances: &[Instance], least: usize) -> bool {
    let different: BTreeSet<_> = column.iter().map(|value| &value.word).collect();
    let is_always = |place: &dyn Fn(usize) -> Option<usize>| {
        column
            .iter()
            .zip(instances)
            .all(|(value, Instance { given, .. })| {
                place(given.len())
                    .and_then(|at| given.get(at))
                    .is_some_and(|answer| answer.matches(value, 0.0))
            })
    };
    different.len() >= least
        && (0..ECHO_REACH).any(|offset| {
            is_always(&|_| Some(offset)) || is_always(&|length| length.checked_sub(offset + 1))
        })
}

/// As in `Score 2:`, which is the same in every run that gets so far.
fn counts_turns(column: &[&Piece], instances: &[Instance]) -> bool {
    let mut by_repeat = HashMap::new();
    column.iter().zip(instances).all(|(value, instance)| {
        instance
            .repeat
            .is_some_and(|repeat| *by_repeat.entry(repeat).or_insert(&value.text) == &value.text)
    })
}

/// Whether the lines are pictures, or differ in ways that their values do not account for.
fn is_a_form(instances: &[Instance], values: &[Vec<&Piece>], only_repeats: bool) -> bool {
    let line = instances[0].line;
    if !line.has_words() && !line.has_values() {
        return true;
    }
    let spacing = |instance: &Instance| instance.line.text.matches(' ').count();
    if only_repeats
        && instances
            .iter()
            .any(|other| spacing(other) != spacing(&instances[0]))
    {
        return true;
    }

    let mut by_values = HashMap::new();
    instances.iter().zip(values).any(|(instance, row)| {
        let texts: Vec<_> = row.iter().map(|value| &value.text).collect();
        *by_values.entry(texts).or_insert(&instance.line.text) != &instance.line.text
    })
}
