//! Playing a program against a lab's rules, with no transcript.

pub mod catalogue;
mod diagnosis;
mod game;
mod hints;
mod probe;
mod scorecard;
mod solver;
mod stand_ins;

use std::collections::HashMap;

use anyhow::Result;

use super::board::PEGS;
use super::game::Setup;
use super::game_lab::GameLab;
use super::marking::{Checked, Restyle};
use super::replay::answers::answers;
use super::variant::Variant;
use crate::finding::{CheckCategory, Finding, Points};
use crate::lab::{Check, Examination};
use crate::process::Launcher;
use crate::transcript::Run;
use catalogue::{GameCheck, Listed, SolverCheck};
use probe::{Probe, Task};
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

pub fn examine_game(program: &Launcher, lab: &GameLab, wanted: &[&str]) -> Result<Checked> {
    let variant = lab.variant;
    let mut card = Scorecard::new(|check: GameCheck| wanted.contains(&check.entry().name));
    let mut played = game::examine(program, variant, &mut card)?;

    let mut rescue = None;
    if program.has_python() {
        rescue = Rescue::find(
            &Probe::new(program, played.setup, &[]),
            &card,
            GameCheck::Starts,
        )?;
        if let Some(rescue) = &rescue {
            played = game::examine(&rescue.program, variant, &mut card)?;
        }

        let probe = Probe::new(program, played.setup, &[]);
        let calls_main = rescue.is_some();
        let whole_game = played
            .whole_game
            .map(|run| Task::Unused { run, calls_main });
        diagnosis::judge_contracts(&probe, whole_game, &mut card)?;
        let stood_in = if lab.allows_stand_ins {
            stand_ins::retry(&probe, variant, calls_main, &mut card)?
        } else {
            HashMap::new()
        };
        diagnosis::locate(&probe, calls_main, &stood_in, &mut card)?;
    }

    let mut examination = conclude(card, GameCheck::Starts, rescue, |card| {
        hints::add_to_game(card, variant.label(variant.game_goal()));
    });
    examination.restyle = played.setup.vertical.then(|| upright(variant));
    Ok(examination)
}

pub fn examine_solver(
    program: &Launcher,
    variant: &'static Variant,
    wanted: &[&str],
) -> Result<Checked> {
    let mut card = Scorecard::new(|check: SolverCheck| wanted.contains(&check.entry().name));
    solver::examine(program, variant, &mut card)?;

    let mut rescue = None;
    if program.has_python() {
        let probe = Probe::new(program, Setup::of(variant), &["1"]);
        rescue = Rescue::find(&probe, &card, SolverCheck::Starts)?;
        if let Some(rescue) = &rescue {
            solver::examine(&rescue.program, variant, &mut card)?;
        }
        diagnosis::judge_contracts(&probe, None, &mut card)?;
        diagnosis::locate(&probe, rescue.is_some(), &HashMap::new(), &mut card)?;
    }

    Ok(conclude(card, SolverCheck::Starts, rescue, |card| {
        hints::add_to_solver(card, PEGS[variant.solver_goal() as usize]);
    }))
}

/// A program whose `main` we call, because the student forgot to. That costs only `starts`.
struct Rescue {
    program: Launcher,
    finding: Finding,
}

impl Rescue {
    fn find<C: Listed>(probe: &Probe, card: &Scorecard<C>, starts: C) -> Result<Option<Rescue>> {
        let Some(failure) = card
            .finding(starts)
            .filter(|failure| failure.cause.fault().is_none())
        else {
            return Ok(None);
        };
        let run = failure.reproduction.invocation.clone().unwrap_or_default();
        let Some(mut finding) = diagnosis::forgotten_main(probe, run)? else {
            return Ok(None);
        };
        finding.reproduction.transcript = failure.reproduction.transcript.clone();
        Ok(Some(Rescue {
            program: probe.assisted(&[], true)?,
            finding,
        }))
    }
}

fn conclude<C: Listed>(
    mut card: Scorecard<C>,
    starts: C,
    rescue: Option<Rescue>,
    add_hints: impl Fn(&mut Scorecard<C>),
) -> Checked {
    let obstacle = card.obstacle(starts);
    let mut verdicts: HashMap<_, _> = HashMap::new();
    // A check that is still blocked is so for its own reason, and not for want of a call.
    for check in card.wanted() {
        verdicts.insert(check.entry().name, card.verdict(check));
    }

    let program = rescue.map(|rescue| {
        if let Some(finding) = card.finding(starts) {
            card.note(starts, format!("when main() is called, {}", finding.cause));
        }
        card.record(starts, Some(rescue.finding.into()));
        rescue.program
    });
    add_hints(&mut card);
    for check in card
        .wanted()
        .into_iter()
        .filter(|&check| card.has_verdict(check))
    {
        verdicts.insert(check.entry().name, card.verdict(check));
    }

    Checked {
        examination: Examination {
            verdicts,
            notes: card.notes(),
            tests: Vec::new(),
            guessed: card.guessed,
        },
        obstacle,
        program,
        restyle: None,
    }
}

fn is_code<C: Listed>(check: C) -> bool {
    check.entry().kind == CheckCategory::Code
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
