//! `legal-moves`, `solved`, `fewest-moves` and `layout`: what a run's boards show.

use super::trial::Trial;
use crate::check::Found;
use crate::check::boards::Shown;
use crate::labs::hanoi::solver::Task;
use crate::labs::hanoi::{Exercise, board, explain};
use crate::text::{count, quote, tidy};
use crate::verify::mismatch;

impl Trial {
    pub fn illegal_move(&self) -> Option<Found> {
        let mut before = self.start();
        for (index, shown) in self.boards.iter().enumerate() {
            if let Some(next) = [before]
                .into_iter()
                .chain(before.legal_moves().map(|step| before.after(step)))
                .find(|next| shown.is(next))
            {
                before = next;
                continue;
            }
            let cause = match explain::broken_stacks(&shown.stacks, self.disks) {
                _ if shown.garbled => "a board shows a separator or a word where no disk is".into(),
                Some(cause) if index == 0 => format!("the first board is wrong: {cause}"),
                cause => {
                    cause.unwrap_or("a board is not one legal move from the one before".into())
                }
            };
            let mut found = self.beside(cause, None, Some(shown));
            if let Found::Broken(_, evidence) = &mut found {
                evidence.context.push(match index {
                    0 => "the start should be:".into(),
                    _ => format!("board {index}, the last right one, was:"),
                });
                evidence
                    .context
                    .extend(board::rows(&before, Exercise::Solver));
            }
            return Some(found);
        }
        None
    }

    pub fn unsolved(&self) -> Option<Found> {
        let goal = self.start().gathered_on(Task::GOAL);
        let last = self.boards.last();
        (!last.is_some_and(|last| last.is(&goal))).then(|| match self.fault() {
            Some(fault) => self.broken(fault),
            None if self.ends_on_one_peg() => self.beside(
                "the disks end on peg 2, not on peg 1".into(),
                Some(goal),
                last,
            ),
            None => self.beside(
                "the last board does not have all the disks on peg 1".into(),
                Some(goal),
                last,
            ),
        })
    }

    pub fn detour(&self) -> Option<Found> {
        let (made, fewest) = (
            self.positions().len() as u64 - 1,
            self.start().distance(Task::GOAL),
        );
        (made != fewest).then(|| {
            self.beside(
                format!("it makes {} where {fewest} would do", count(made, "move")),
                None,
                None,
            )
        })
    }

    pub fn misprint(&self) -> Option<Found> {
        let raw: Vec<_> = self.output.lines().map(tidy).collect();
        let mut previous: Option<&Shown> = None;
        for (index, shown) in self.boards.iter().enumerate() {
            // A board that means the wrong thing belongs to `legal-moves`.
            let Some(position) = shown
                .position()
                .filter(|position| position.disks() == self.disks)
            else {
                break;
            };
            let rows = board::rows(&position, Exercise::Solver);
            let between = previous.map(|previous| &raw[previous.lines.end..shown.lines.start]);
            let wrong_row = rows
                .iter()
                .zip(&raw[shown.lines.clone()])
                .find(|(row, printed)| row != printed);
            let cause = match (wrong_row, between) {
                (Some((row, printed)), _) => mismatch::describe(row, printed),
                (_, None)
                    if self
                        .start()
                        .legal_moves()
                        .any(|step| shown.is(&self.start().after(step))) =>
                {
                    "the board is not printed before the first move".into()
                }
                _ if previous.is_some_and(|previous| previous.is(&position)) => {
                    "a board is printed twice".into()
                }
                (_, Some([])) => "a blank line is missing between two boards".into(),
                (_, Some(between)) if between.iter().any(|line| !line.is_empty()) => {
                    format!(
                        "{} is printed between two boards",
                        quote(between.concat().trim())
                    )
                }
                _ => {
                    previous = Some(shown);
                    continue;
                }
            };
            return Some(self.beside(
                format!("{cause} (board {})", index + 1),
                wrong_row.map(|_| position),
                Some(shown),
            ));
        }
        None
    }

    pub fn wide_misprint(&self) -> Found {
        let expected = &board::rows(&self.start(), Exercise::Solver)[0];
        let label = expected.split_inclusive(':').next().unwrap_or_default();
        match self
            .lines
            .iter()
            .find(|line| line.starts_with(label))
            .filter(|line| *line != expected)
        {
            Some(printed) => self.beside(mismatch::describe(expected, printed), None, None),
            None => Found::HOLDS,
        }
    }
}
