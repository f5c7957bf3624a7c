//! Playing a program against a lab's rules, with no transcript.

pub mod catalogue;
mod game;
mod hints;
mod probe;
mod scorecard;
mod solver;

use anyhow::Result;

use super::board::PEGS;
use super::game::Setup;
use super::replay::answers::answers;
use super::variant::Variant;
use crate::finding::{Kind, Points};
use crate::lab::{Check, Examination, Restyle};
use crate::process::Launcher;
use crate::session::GUESSED_NOTE;
use crate::transcript::Run;
use catalogue::{GameCheck, Listed, SolverCheck};
use scorecard::Scorecard;

pub fn list<C: Listed>() -> Vec<Check> {
    let check = |listed: &C| {
        let entry = listed.entry();
        Check {
            name: entry.name,
            kind: entry.kind,
            points: Points::whole(entry.points),
            rule: entry.rule,
        }
    };
    C::ALL.iter().map(check).collect()
}

pub fn examine_game(
    program: &Launcher,
    variant: &'static Variant,
    wanted: &[&str],
) -> Result<Examination> {
    let mut card = Scorecard::new(|check: GameCheck| wanted.contains(&check.entry().name));
    let setup = game::examine(program, variant, &mut card)?;
    if card.holds(GameCheck::Starts) {
        probe::examine(program, &[], setup, &mut card)?;
    }
    hints::add_to_game(&mut card, variant.label(setup.goal));

    Ok(Examination {
        restyle: setup.vertical.then(|| upright(variant)),
        ..examination(&card, GameCheck::Starts)
    })
}

pub fn examine_solver(
    program: &Launcher,
    variant: &'static Variant,
    wanted: &[&str],
) -> Result<Examination> {
    let mut card = Scorecard::new(|check: SolverCheck| wanted.contains(&check.entry().name));
    solver::examine(program, variant, &mut card)?;
    if card.holds(SolverCheck::Starts) {
        probe::examine(program, &["1"], Setup::of(variant), &mut card)?;
    }
    hints::add_to_solver(&mut card, PEGS[variant.solver_goal() as usize]);
    Ok(examination(&card, SolverCheck::Starts))
}

fn examination<C: Listed>(card: &Scorecard<C>, starts: C) -> Examination {
    let verdict = |check: C| (check.entry().name, card.verdict(check));
    Examination {
        verdicts: card.wanted().into_iter().map(verdict).collect(),
        obstacle: card.obstacle(starts),
        restyle: None,
        notes: card
            .guessed
            .then(|| GUESSED_NOTE.into())
            .into_iter()
            .collect(),
    }
}

fn is_code<C: Listed>(check: C) -> bool {
    check.entry().kind == Kind::Code
}

/// The handout's extra challenge is to draw the towers upright, which must cost a student nothing.
fn upright(variant: &'static Variant) -> Restyle {
    let setup = Setup {
        vertical: true,
        ..Setup::of(variant)
    };
    let redraw = move |run: &Run| {
        let answers = answers(run.body, variant).ok()?;
        Some(game::transcript(
            setup,
            answers.iter().map(|typed| &*typed.answer),
        ))
    };
    Restyle {
        label: "drawn upright",
        convert: Box::new(move |runs| {
            let games: Option<Vec<_>> = runs.iter().map(redraw).collect();
            // The `#` line keeps a game that is left waiting from reading as one that ended early.
            Some(games?.join("#\n"))
        }),
    }
}
