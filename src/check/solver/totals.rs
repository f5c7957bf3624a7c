//! `move-count` and `recursion-depth`: the numbers outside a run's boards.

use std::collections::{HashMap, HashSet};

use super::trial::Trial;
use crate::check::Found;
use crate::labs::hanoi::tally::{self, Label};
use crate::session::Stop;

/// A line without its numbers.
pub fn template(line: &str) -> String {
    line.replace(|c: char| c.is_ascii_digit() || c == '-', "")
}

/// What was found for `move-count` and for `recursion-depth`.
pub fn judge(shown: &[Trial], quiet: &[Trial], is_legal: bool) -> [Found; 2] {
    // A line that comes with each move, such as "Move 7:", is no total.
    let mut narration = HashSet::new();
    for trial in shown.iter().chain(quiet) {
        let mut times: HashMap<_, usize> = HashMap::new();
        trial
            .text()
            .for_each(|(_, line)| *times.entry(template(line)).or_default() += 1);
        narration.extend(
            times
                .into_iter()
                .filter(|(_, times)| *times >= 3)
                .map(|(template, _)| template),
        );
    }
    let mut found = [Found::HOLDS, Found::HOLDS];
    for (index, model) in shown.iter().enumerate() {
        let is_sound = is_legal && model.ends_on_one_peg();
        let made = if is_sound {
            model.positions().len() as u64 - 1
        } else {
            (1 << model.disks) - 1
        };
        // A quiet run that dies is the fault of `verbose-flag`.
        for trial in [
            Some(model),
            quiet.get(index).filter(|trial| trial.fault().is_none()),
        ]
        .into_iter()
        .flatten()
        {
            let reading = tally::read(&trial.numbers(&narration), made, trial.disks);
            for (slot, wrong) in found
                .iter_mut()
                .zip([reading.moves.err(), reading.depth.err()])
            {
                match wrong.filter(|_| slot.holds()) {
                    Some(wrong) if is_sound => *slot = trial.broken(trial.fault().unwrap_or(wrong)),
                    Some(_) => {
                        *slot = Found::Untestable("the puzzle is not solved by legal moves".into())
                    }
                    None => {}
                }
            }
        }
    }
    found
}

impl Trial {
    pub fn total_lines(&self) -> HashSet<String> {
        let is_total = |line: &str| {
            tally::numbers(line)
                .iter()
                .any(|number| number.value == Some((1 << self.disks) - 1))
        };
        self.text()
            .take(100)
            .filter(|(_, line)| self.stop == Stop::Ended && is_total(line))
            .map(|(_, line)| template(line))
            .collect()
    }

    fn numbers(&self, narration: &HashSet<String>) -> Vec<tally::Number> {
        let first_board = self.boards.first().map_or(0, |board| board.lines.start);
        let is_crash = |line: &str| crate::text::traceback::is_traceback(line);
        let lines = self
            .text()
            .take_while(|(_, line)| !is_crash(line))
            .filter(|(_, line)| !narration.contains(&template(line)));
        let numbers = |(at, line): (usize, &String)| {
            // Before the work is done, a bare number only repeats n.
            tally::numbers(line)
                .into_iter()
                .map(move |n| tally::Number {
                    label: n.label.or((at < first_board).then_some(Label::Echo)),
                    ..n
                })
        };
        lines.take(1000).flat_map(numbers).collect()
    }
}
