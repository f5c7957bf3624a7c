//! The inputs that are too telling to leave to chance. Each is made from the longest sample.

use super::mutate::{number_in, swap_everywhere};
use crate::finding::Invocation;
use crate::text::regex;

const EDGES: [&str; 7] = ["0", "1", "-1", "10", "-10", "100", "987654321987654321"];
const ALPHABET: [&str; 3] = ["abcdefghijklm", "nopqrstuvwxyz", "0123456789"];
/// Enough answers to outlast a loop that gives up after 100 or 200 turns.
const ENDURANCE: usize = 440;

pub fn inputs(samples: &[Invocation]) -> Vec<Invocation> {
    let Some(sample) = samples.iter().max_by_key(|sample| sample.answers.len()) else {
        return Vec::new();
    };
    let mut inputs = with_answers_exchanged(sample);
    for line in sample
        .answers
        .last()
        .or(sample.args.last())
        .map(|line| in_place_of(line))
        .unwrap_or_default()
    {
        let mut input = sample.clone();
        input
            .answers
            .last_mut()
            .or(input.args.last_mut())
            .into_iter()
            .for_each(|last| last.clone_from(&line));
        inputs.push(input);
    }

    let opening = sample.answers.iter().take(2).cloned();
    inputs.push(Invocation {
        args: sample.args.clone(),
        answers: opening.cycle().take(ENDURANCE).collect(),
    });
    inputs
}

/// For each pair of answers that recur, the sample with one wherever the other was.
fn with_answers_exchanged(sample: &Invocation) -> Vec<Invocation> {
    const MOST_EXCHANGED: usize = 4;
    let answers = &sample.answers;
    let is_first_of_several = |&at: &usize| {
        !answers[..at].contains(&answers[at]) && answers[at + 1..].contains(&answers[at])
    };
    let recurring: Vec<_> = (0..answers.len())
        .filter(is_first_of_several)
        .take(MOST_EXCHANGED)
        .collect();

    let mut inputs = Vec::new();
    for (index, &one) in recurring.iter().enumerate() {
        for &other in &recurring[..index] {
            let mut swapped = sample.clone();
            swap_everywhere(&mut swapped.answers, one, other);
            inputs.push(swapped);
        }
    }
    inputs
}

/// Lines to try in place of the last one.
fn in_place_of(line: &str) -> Vec<String> {
    let Some(number) = regex!(r"-?\d+(\.\d+)?").find_iter(line).last() else {
        let longer = [2, 3, 4].map(|times| line.repeat(times));
        return ALPHABET
            .map(String::from)
            .into_iter()
            .chain(longer)
            .collect();
    };
    let at_edges =
        EDGES.map(|edge| [&line[..number.start()], edge, &line[number.end()..]].concat());
    at_edges.into_iter().chain(ties(line)).collect()
}

/// For a line of a few numbers, every way of filling it with its first two.
fn ties(line: &str) -> Vec<String> {
    let tokens: Vec<_> = line.split(' ').collect();
    if !(2..=4).contains(&tokens.len()) || tokens.iter().any(|token| number_in(token).is_none()) {
        return Vec::new();
    }
    let filled = |choices: usize| {
        (0..tokens.len())
            .map(|at| tokens[choices >> at & 1])
            .collect::<Vec<_>>()
            .join(" ")
    };
    (0..1 << tokens.len()).map(filled).collect()
}
