//! Choosing the few made-up inputs that a program is given beside the tests.
//!
//! They earn nothing. They show whether a right result would have been printed anyway, and what a wording stands for.

use std::collections::BTreeSet;

use super::accept::Accepted;
use super::constant::{self, Common, Results};
use super::learn::Learned;
use super::segment::segments;
use super::turn::LineReader;
use crate::compare::conversation::Conversation;
use crate::compare::options::MatchOptions;

const MOST_OF_EACH_KIND: usize = 4;
/// With fewer runs, a title cannot be told from a result.
const LEAST_RUNS: usize = 4;

/// What the reference's runs for one test come to.
struct Outline {
    turns: Vec<([String; 2], Results)>,
    messages: BTreeSet<usize>,
}

/// Two lists of indexes into `made_up`: the tests for every program, and more for a program whose wording differs.
pub fn choose_probes(
    learned: &Learned,
    tests: &[Vec<&Conversation>],
    made_up: &[Vec<&Conversation>],
) -> (Vec<usize>, Vec<usize>) {
    let accepted = Accepted::default();
    let reader = LineReader::new(learned, &accepted, BTreeSet::new());
    let outlines: Vec<_> = made_up.iter().map(|runs| outline(&reader, runs)).collect();
    let (mut common, mut messages) = (Common::default(), BTreeSet::new());
    for test in tests.iter().map(|runs| outline(&reader, runs)) {
        common = with(&common, &test);
        messages.extend(test.messages);
    }

    let (unvaried, mut for_all) = (common.clone(), Vec::new());
    while for_all.len() < MOST_OF_EACH_KIND
        && let Some((left, best)) = outlines
            .iter()
            .map(|outline| with(&common, outline).left_of(&unvaried))
            .zip(0..)
            .min()
        && left < common.left_of(&unvaried)
    {
        common = with(&common, &outlines[best]);
        messages.extend(&outlines[best].messages);
        for_all.push(best);
    }

    let mut for_rewording = Vec::new();
    for (index, outline) in outlines.iter().enumerate() {
        if for_rewording.len() < MOST_OF_EACH_KIND && !outline.messages.is_subset(&messages) {
            messages.extend(&outline.messages);
            for_rewording.push(index);
        }
    }
    let lacking = LEAST_RUNS.saturating_sub(tests.len() + for_all.len() + for_rewording.len());
    // The last made-up inputs are the least like the tests.
    let others: Vec<_> = (0..outlines.len())
        .rev()
        .filter(|index| !for_all.contains(index) && !for_rewording.contains(index))
        .take(lacking)
        .collect();
    for_rewording.extend(others);
    (for_all, for_rewording)
}

fn with(common: &Common, outline: &Outline) -> Common {
    let mut common = common.clone();
    for (scopes, results) in &outline.turns {
        common.add(scopes.clone(), results);
    }
    common
}

fn outline(reader: &LineReader, runs: &[&Conversation]) -> Outline {
    let mut outline = Outline {
        turns: Vec::new(),
        messages: BTreeSet::new(),
    };
    for run in runs {
        let (segments, given) = segments(run, &reader.learned.questions, &reader.learned.words);
        for segment in segments {
            let items = reader.items(&segment, &given, &MatchOptions::default());
            let reply = run.exchanges[segment.exchanges.start].reply.as_ref();
            outline.turns.push((
                segment.scopes(),
                constant::expected(reader, &items, &given.pieces[..segment.typed], reply),
            ));
            outline
                .messages
                .extend(items.iter().filter_map(|item| item.message));
        }
    }
    outline
}
