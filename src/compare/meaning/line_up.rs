//! Finding, for each of the reference's lines in a turn, the student's line that says it.

use std::collections::{HashMap, HashSet};

use super::turn::{ComparedTurn, LineReader};

/// A search that needs more comparisons than this takes the lines as they come, which keeps it near linear.
const MOST_COMPARISONS: usize = 40_000;

/// For each item, the index of its line.
pub fn line_up(reader: &LineReader, turn: &ComparedTurn) -> Vec<Option<usize>> {
    let fits = |item: usize, said: usize| reader.fits(turn, &turn.items[item], &turn.said[said]);
    let mut found = vec![None; turn.items.len()];
    let results: Vec<_> = (0..turn.items.len())
        .filter(|&at| turn.items[at].is_result)
        .collect();
    let lines: Vec<_> = (0..turn.said.len())
        .filter(|&at| !turn.said[at].is_prompt)
        .collect();

    if turn.options.any_order {
        by_text(turn, &results, &mut found);
    } else {
        let texts: HashSet<_> = results
            .iter()
            .map(|&at| &turn.items[at].line.text)
            .collect();
        let has_oddity = results.iter().any(|&at| {
            turn.items[at].message.is_none() || turn.options.has_wildcard(&turn.items[at].line.text)
        });
        let may_fit = |&at: &usize| {
            has_oddity || !turn.said[at].reads_as.is_empty() || texts.contains(&turn.said[at].text)
        };
        in_order(
            &results,
            &Vec::from_iter(lines.into_iter().filter(may_fit)),
            &fits,
            &mut found,
        );
    }

    // A result may stand in a prompt, and wording anywhere.
    let mut is_used = vec![false; turn.said.len()];
    found
        .iter()
        .flatten()
        .for_each(|&said| is_used[said] = true);
    let mut room = MOST_COMPARISONS;
    let wording = (0..turn.items.len()).filter(|&at| !turn.items[at].is_result);
    for item in results.iter().copied().chain(wording) {
        if found[item].is_some() {
            continue;
        }
        let is_free = |said: usize| {
            turn.options.any_order || !turn.items[item].is_result || turn.said[said].is_prompt
        };
        let tried = (0..turn.said.len()).take(room).inspect(|_| room -= 1);
        found[item] = { tried }.find(|&said| !is_used[said] && is_free(said) && fits(item, said));
        found[item].iter().for_each(|&said| is_used[said] = true);
    }
    found
}

fn by_text(turn: &ComparedTurn, results: &[usize], found: &mut [Option<usize>]) {
    let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, said) in turn.said.iter().enumerate().rev() {
        places.entry(&said.text).or_default().push(at);
    }
    for &item in results {
        found[item] = places
            .get_mut(&*turn.items[item].line.text)
            .and_then(Vec::pop);
    }
}

/// Pairs as many as can be paired without crossing.
fn in_order(
    mut items: &[usize],
    mut lines: &[usize],
    fits: &dyn Fn(usize, usize) -> bool,
    found: &mut [Option<usize>],
) {
    while let ([item, later_items @ ..], [line, later_lines @ ..]) = (items, lines)
        && fits(*item, *line)
    {
        (found[*item], items, lines) = (Some(*line), later_items, later_lines);
    }
    while let ([earlier_items @ .., item], [earlier_lines @ .., line]) = (items, lines)
        && fits(*item, *line)
    {
        (found[*item], items, lines) = (Some(*line), earlier_items, earlier_lines);
    }
    if items.len() * lines.len() > MOST_COMPARISONS {
        for (&item, &line) in items.iter().zip(lines) {
            found[item] = fits(item, line).then_some(line);
        }
        return;
    }

    // The most pairs that can be made from each item and each line on.
    let mut most = vec![vec![0_u32; lines.len() + 1]; items.len() + 1];
    for row in (0..items.len()).rev() {
        for column in (0..lines.len()).rev() {
            let paired = most[row + 1][column + 1] + u32::from(fits(items[row], lines[column]));
            most[row][column] = paired.max(most[row + 1][column]).max(most[row][column + 1]);
        }
    }
    let (mut row, mut column) = (0, 0);
    while row < items.len() && column < lines.len() {
        if fits(items[row], lines[column]) {
            found[items[row]] = Some(lines[column]);
            (row, column) = (row + 1, column + 1);
        } else if most[row + 1][column] >= most[row][column + 1] {
            row += 1;
        } else {
            column += 1;
        }
    }
}
