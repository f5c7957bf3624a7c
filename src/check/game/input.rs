//! `letter-case`, `invalid-input` and `quit`: the handout's table of answers, at both prompts.

use anyhow::Result;

use super::explorer::{Case, Explorer};
use super::step::{Effect, Names, Step};
use crate::check::Found;
use crate::labs::hanoi::game::QUIT_WORDS;
use crate::labs::hanoi::puzzle::Move;

/// Each catches a shortcut: `in "ABC"`, the first letter only, a range of letters, `int()`, a prefix of quit.
pub const JUNK: [&str; 15] = [
    "D", "", "AB", "1", "Apple", "banana", "cat", "bc", "ABC", "d", "0", "?", "A C", "q", "quite",
];

impl Explorer<'_> {
    fn other_case(&self) -> Names {
        if self.names == Names::UPPER {
            Names::LOWER
        } else {
            Names::UPPER
        }
    }

    pub fn letter_case(&mut self) -> Result<Found> {
        let (known, other) = (self.names, self.other_case());
        let mut cases = Vec::new();
        for step in Move::all() {
            let Some((_, at)) = self.map.route(self.map.start, |at| {
                self.map.exits(at).any(|exit| exit == step)
            }) else {
                continue;
            };
            for (source, target) in [(other, other), (known, other), (other, known)] {
                cases.push(Case::new(
                    at,
                    vec![Step::ending_in(
                        step,
                        vec![source.of(step.from), target.of(step.to)],
                    )],
                ));
            }
        }
        let tour = self.tour(cases)?;
        let found = self.conclude(tour, String::new())?;
        Ok(reworded(
            found,
            &format!(
                "{} must work as {} do",
                other.0.join(", "),
                known.0.join(", ")
            ),
        ))
    }

    /// `either_case` is whether `letter-case` holds, as it must on a second asking too.
    pub fn invalid_input(&mut self, either_case: bool) -> Result<Found> {
        let at = self.map.start;
        let junk: Vec<_> = JUNK
            .into_iter()
            .filter(|junk| !self.names.0.contains(junk))
            .collect();
        let mut lists: Vec<_> = junk.iter().map(|&junk| (vec![junk], self.names)).collect();
        lists.extend([(junk[..2].to_vec(), self.names), (junk.clone(), self.names)]);
        lists.extend(either_case.then(|| (junk[..1].to_vec(), self.other_case())));
        let mut cases = Vec::new();
        if let Some(step) = self.map.exits(at).next() {
            for (junk, names) in &lists {
                let (from, to) = ([names.of(step.from)], [names.of(step.to)]);
                let orders = [
                    [&junk[..], &from, &to].concat(),
                    [&from, &junk[..], &to].concat(),
                ];
                cases.extend(orders.map(|typed| Case::new(at, vec![Step::ending_in(step, typed)])));
            }
        }
        let tour = self.tour(cases)?;
        let found = self.conclude(tour, String::new())?;
        Ok(reworded(
            found,
            "after an answer that is no tower, it must ask again and play on",
        ))
    }

    /// `takes_junk` is whether `invalid-input` holds, as quit must work on a second asking too.
    pub fn quit(&mut self, takes_junk: bool) -> Result<Found> {
        let start = self.map.start;
        let later = self
            .map
            .exits(start)
            .next()
            .map_or(start, |step| start.after(step));
        let source = |at: crate::labs::hanoi::puzzle::Position| {
            at.legal_moves()
                .take(1)
                .map(|step| self.names.of(step.from))
                .collect()
        };
        let [lower, upper] = QUIT_WORDS;
        let mut scripts: Vec<(_, Vec<_>, _)> = vec![
            (start, vec![], lower),
            (start, source(start), upper),
            (later, vec![], upper),
            (later, source(later), lower),
        ];
        scripts.extend(takes_junk.then(|| (start, vec![JUNK[0]], lower)));
        let case = |(at, before, word)| Case {
            is_last: true,
            ..Case::new(
                at,
                vec![Step::new(Effect::Quits, [before, vec![word]].concat())],
            )
        };
        let tour = self.tour(scripts.into_iter().map(case).collect())?;
        self.conclude(tour, String::new())
    }
}

/// A wrong or missing board is only how these faults show, so lead with the rule.
fn reworded(found: Found, rule: &str) -> Found {
    match found {
        Found::Broken(cause, evidence) if !evidence.expected.is_empty() => {
            Found::Broken(format!("{rule}: {cause}"), evidence)
        }
        other => other,
    }
}
