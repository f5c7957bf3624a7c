//! The inputs that are too telling to leave to chance. Most are made from the longest sample.

use super::mutate::{number_in, swap_everywhere};
use crate::finding::Invocation;
use crate::text::regex;

const EDGES: [&str; 7] = ["0", "1", "-1", "10", "-10", "100", "987654321987654321"];
const ALPHABET: [&str; 5] = [
    "abcdefghijklm",
    "nopqrstuvwxyz",
    "ABCDEFGHIJKLM",
    "NOPQRSTUVWXYZ",
    "0123456789",
];
const MOST_REORDERED: usize = 2;
/// Enough answers to outlast a loop that gives up after 100 or 200 turns.
const ENDURANCE: usize = 440;

pub fn inputs(samples: &[Invocation]) -> Vec<Invocation> {
    let Some(sample) = samples.iter().max_by_key(|sample| sample.answers.len()) else {
        return Vec::new();
    };
    let mut inputs = with_answers_exchanged(sample);
    if let Some((last, above)) = lines_of(sample).split_last() {
        let with_last = |line| with_lines(sample, [above, &[line]].concat());
        inputs.extend(in_place_of(last).into_iter().map(with_last));
    }
    inputs.extend(rearranged(sample, ties));
    for sample in samples.iter().take(MOST_REORDERED) {
        inputs.extend(rearranged(sample, orders));
    }

    let opening = sample.answers.iter().take(2).cloned();
    inputs.push(Invocation {
        args: sample.args.clone(),
        answers: opening.cycle().take(ENDURANCE).collect(),
    });
    inputs
}

/// The answers, or the arguments of a program that asks nothing.
fn lines_of(input: &Invocation) -> &[String] {
    if input.answers.is_empty() {
        &input.args
    } else {
        &input.answers
    }
}

fn with_lines(input: &Invocation, lines: Vec<String>) -> Invocation {
    let mut changed = input.clone();
    if input.answers.is_empty() {
        changed.args = lines;
    } else {
        changed.answers = lines;
    }
    changed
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
    let at_edge = |edge| [&line[..number.start()], edge, &line[number.end()..]].concat();
    EDGES.map(at_edge).into()
}

/// Rearranges a sample's few numbers, which share its last line or have a line each.
fn rearranged(sample: &Invocation, ways: fn(&[String]) -> Vec<Vec<String>>) -> Vec<Invocation> {
    let are_few_numbers = |tokens: &[String]| {
        (2..=4).contains(&tokens.len()) && tokens.iter().all(|token| number_in(token).is_some())
    };
    let lines = lines_of(sample);
    let Some((last, above)) = lines.split_last() else {
        return Vec::new();
    };
    let tokens: Vec<_> = last.split(' ').map(String::from).collect();
    let changed = if are_few_numbers(&tokens) {
        let with_last = |tokens: Vec<String>| [above, &[tokens.join(" ")]].concat();
        ways(&tokens).into_iter().map(with_last).collect()
    } else if are_few_numbers(lines) {
        ways(lines)
    } else {
        Vec::new()
    };
    changed
        .into_iter()
        .map(|lines| with_lines(sample, lines))
        .collect()
}

/// Every way of filling the places with two of the numbers.
fn ties(numbers: &[String]) -> Vec<Vec<String>> {
    let other = numbers.iter().find(|&number| *number != numbers[0]);
    let pair = [&numbers[0], other.unwrap_or(&numbers[0])];
    let filled = |choices: usize| {
        (0..numbers.len())
            .map(|at| pair[choices >> at & 1].clone())
            .collect()
    };
    (0..1 << numbers.len()).map(filled).collect()
}

/// Each rotation, forwards and backwards. For three numbers, that is every order.
fn orders(numbers: &[String]) -> Vec<Vec<String>> {
    let rotations = (0..numbers.len()).map(|at| [&numbers[at..], &numbers[..at]].concat());
    rotations
        .flat_map(|order| [order.iter().rev().cloned().collect(), order])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_numbers_are_tried_in_every_order_and_tied_however_they_are_given() {
        let forms: [fn(&str) -> Invocation; 3] = [
            |line| Invocation::answering([line]),
            |line| Invocation::answering(line.split(' ')),
            |line| Invocation {
                args: line.split(' ').map(String::from).collect(),
                answers: Vec::new(),
            },
        ];
        for form in forms {
            let tried = inputs(&[form("3 4 5")]);
            for line in [
                "3 5 4", "4 3 5", "4 5 3", "5 3 4", "5 4 3", "3 3 3", "4 3 4", "3 4 0",
            ] {
                assert!(tried.contains(&form(line)), "{line}");
            }
        }
    }
}
