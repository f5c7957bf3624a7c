//! Making an input shorter and plainer, while it still exposes the same programs.

use anyhow::Result;

use super::mutate::{number_in, written_like};
use super::{Case, Explorer, is_runaway};
use crate::finding::Invocation;
use crate::process::Launcher;

const MOST_TRIALS: usize = 120;
/// A long dialogue counts as several trials.
const ANSWERS_PER_TRIAL: usize = 50;
/// So many programs keep a process between trials. More would cost memory.
const KEPT_WARM: usize = 4;

pub fn shrink(explorer: &Explorer, mut best: Case, programs: &[&Launcher]) -> Result<Case> {
    let warm: Vec<_> = programs
        .iter()
        .take(KEPT_WARM)
        .map(|program| program.apart())
        .collect();
    let (mut trials, mut next) = (0, 0);
    while trials < MOST_TRIALS
        && let Some(input) = simpler(&best.invocation()).into_iter().nth(next)
    {
        trials += 1 + input.answers.len() / ANSWERS_PER_TRIAL;
        let Some(case) = explorer
            .case(&input)?
            .filter(|case| case.rank() < best.rank())
        else {
            next += 1;
            continue;
        };

        let mut exposes_all = true;
        for (index, program) in programs.iter().enumerate() {
            let program = warm.get(index).cloned().unwrap_or_else(|| program.apart());
            let Some(finding) = explorer.finding(&case, &program)? else {
                exposes_all = false;
                break;
            };
            trials += if is_runaway(&finding) {
                MOST_TRIALS / 4
            } else {
                0
            };
        }
        if exposes_all {
            // The same change may well work again, and those before it will not.
            next = next.saturating_sub(
                best.script.exchanges.len()
                    - case.script.exchanges.len().min(best.script.exchanges.len()),
            );
            best = case;
        } else {
            next += 1;
        }
    }
    Ok(best)
}

/// Simpler inputs, the boldest first.
fn simpler(input: &Invocation) -> Vec<Invocation> {
    let with_answers = |answers| Invocation {
        answers,
        ..input.clone()
    };
    let with_args = |args| Invocation {
        args,
        ..input.clone()
    };
    let mut inputs: Vec<_> = without_stretches(&input.answers)
        .into_iter()
        .map(with_answers)
        .collect();
    inputs.extend(without_stretches(&input.args).into_iter().map(with_args));
    inputs.extend(with_simpler_lines(&input.args).into_iter().map(with_args));
    inputs.extend(
        with_simpler_lines(&input.answers)
            .into_iter()
            .map(with_answers),
    );
    inputs
}

/// The lines less one stretch, from half of them down to one, the last stretch first.
fn without_stretches(lines: &[String]) -> Vec<Vec<String>> {
    let mut shorter = Vec::new();
    let mut length = lines.len().next_power_of_two() / 2;
    while length > 0 {
        for start in (0..lines.len()).step_by(length).rev() {
            shorter.push([&lines[..start], &lines[lines.len().min(start + length)..]].concat());
        }
        length /= 2;
    }
    shorter
}

fn with_simpler_lines(lines: &[String]) -> Vec<Vec<String>> {
    let mut changed = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        for simpler in simpler_lines(line)
            .into_iter()
            .filter(|simpler| simpler.len() < line.len())
        {
            changed.push([&lines[..at], &[simpler], &lines[at + 1..]].concat());
        }
    }
    changed
}

fn simpler_lines(line: &str) -> Vec<String> {
    let tokens: Vec<_> = line.split(' ').map(String::from).collect();
    let mut lines: Vec<_> = without_stretches(&tokens)
        .iter()
        .map(|tokens| tokens.join(" "))
        .collect();
    for token in &tokens {
        let smaller = match number_in(token) {
            Some(value) => [value.abs(), value / 10.0, value % 10.0]
                .map(|value| written_like(token, value))
                .into(),
            None => vec![token[..token.floor_char_boundary(token.len().div_ceil(2))].to_owned()],
        };
        // Equal tokens change together, which keeps a tie.
        for new in &smaller {
            let replaced: Vec<_> = tokens
                .iter()
                .map(|old| if old == token { &**new } else { old })
                .collect();
            lines.push(replaced.join(" "));
        }
    }
    lines
}
