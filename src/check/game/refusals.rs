//! `larger-on-smaller`, `empty-source` and `same-tower`: every illegal move from every position.

use anyhow::Result;

use super::explorer::{Case, Explorer, Tour};
use super::map::Edge;
use super::step::{Effect, Step};
use crate::check::Found;
use crate::labs::hanoi::puzzle::{Move, Refusal, Tower};
use crate::text::count;

/// The sane ways to refuse a move. Prompts cannot tell them apart, so each is tried until one fits.
#[derive(Clone, Copy, PartialEq)]
enum Manner {
    /// The lab's way.
    NewTurn,
    /// Keeps the source and asks for the target again.
    AsksAgain,
    /// Refuses a source that cannot move, without asking for a target.
    AtOnce,
    /// Asks again while the target is the source, then starts a new turn.
    AsksAgainIfSame,
    /// Asks for the target again even though the source cannot move.
    AsksForEver,
}

fn check_name(refusal: Refusal) -> &'static str {
    match refusal {
        Refusal::LargerOnSmaller { .. } => "larger-on-smaller",
        Refusal::EmptySource(_) => "empty-source",
        Refusal::SameTower(_) => "same-tower",
    }
}

fn source_can_move((position, step): Edge) -> bool {
    position.legal_moves().any(|legal| legal.from == step.from)
}

impl Explorer<'_> {
    pub fn refusals(&mut self, check: &str) -> Result<Found> {
        let all = self
            .map
            .positions
            .iter()
            .flat_map(|&position| Move::all().map(move |step| (position, step)));
        let edges: Vec<_> = all
            .filter(|(position, step)| {
                position
                    .validate_move(*step)
                    .is_err_and(|why| check_name(why) == check)
            })
            .collect();
        let standard = self.tour_in(Manner::NewTurn, &edges)?;
        if standard
            .failure
            .as_ref()
            .is_none_or(|failure| failure.is_runaway())
        {
            let remark = format!("{} tried", count(standard.passed, "move"));
            return self.conclude(standard, remark);
        }
        // A program may refuse each class of move in its own manner.
        let mut total = Tour::default();
        let mut asks_again = false;
        for (can_move, to_itself) in [(true, false), (true, true), (false, false), (false, true)] {
            let in_class = |edge: &Edge| {
                source_can_move(*edge) == can_move && (edge.1.from == edge.1.to) == to_itself
            };
            let class: Vec<_> = edges.iter().copied().filter(in_class).collect();
            let manners = [
                (Manner::AsksAgain, can_move),
                (Manner::AtOnce, !can_move),
                (Manner::AsksAgainIfSame, !can_move && to_itself),
                (Manner::AsksForEver, !can_move && asks_again),
            ];
            let mut best = self.tour_in(Manner::NewTurn, &class)?;
            for (manner, _) in manners.into_iter().filter(|(_, applies)| *applies) {
                if best.failure.is_none() {
                    break;
                }
                let tour = self.tour_in(manner, &class)?;
                if tour.passed
                    > if tour.failure.is_none() {
                        0
                    } else {
                        best.passed
                    }
                {
                    asks_again |= manner == Manner::AsksAgain;
                    best = tour;
                }
            }
            if best.failure.is_some() {
                return self.conclude(
                    if best.is_unusual || total.is_unusual {
                        best
                    } else {
                        standard
                    },
                    String::new(),
                );
            }
            total.passed += best.passed;
            total.logs.append(&mut best.logs);
            total.is_unusual |= best.is_unusual;
        }
        // If each class passes alone in the lab's own manner, it is their mixture that does damage.
        let remark = "though not refused in the lab's manner".into();
        self.conclude(if total.is_unusual { total } else { standard }, remark)
    }

    fn tour_in(&mut self, manner: Manner, edges: &[Edge]) -> Result<Tour> {
        let cases = edges
            .iter()
            .flat_map(|&edge| self.cases(manner, edge))
            .collect();
        Ok(Tour {
            is_unusual: manner != Manner::NewTurn,
            ..self.tour(cases)?
        })
    }

    /// The move is tried twice, since the damage may show only in a later board.
    fn cases(&self, manner: Manner, (at, illegal): Edge) -> Vec<Case> {
        let (from, to) = (self.names.of(illegal.from), self.names.of(illegal.to));
        let step = |effect, typed| Step {
            illegal: Some(illegal),
            ..Step::new(effect, typed)
        };
        let Some(exit) = self
            .map
            .exits(at)
            .find(|exit| manner != Manner::AsksAgain || exit.from == illegal.from)
        else {
            return Vec::new();
        };
        let legal = self.names.play(exit).typed;
        let other = self.names.of(if illegal.from == Tower::A {
            Tower::B
        } else {
            Tower::A
        });
        // Two tries can cancel out a wrong guess at the manner, so a single try is confirmed too.
        let typed = |times: usize| match manner {
            Manner::AsksAgain => [vec![from], vec![to; times], legal[1..].to_vec()].concat(),
            Manner::AtOnce => [vec![from; times], legal.clone()].concat(),
            _ => [vec![from], vec![to; times], vec![other], legal.clone()].concat(),
        };
        match manner {
            Manner::NewTurn => vec![Case::new(
                at,
                vec![step(Effect::Nothing, vec![from, to]); 2],
            )],
            Manner::AsksForEver => vec![Case {
                is_last: true,
                ..Case::new(at, vec![step(Effect::Nothing, vec![from, to, to, to])])
            }],
            _ => [1, 2]
                .map(|times| Case::new(at, vec![step(Effect::Moves(exit), typed(times))]))
                .into(),
        }
    }
}
