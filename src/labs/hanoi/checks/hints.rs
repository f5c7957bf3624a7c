//! Choosing the advice for a finding, from its cause and from what else works.

use super::catalogue::{GameCheck, Listed, SolverCheck};
use super::scorecard::Scorecard;
use crate::finding::Cause;
use crate::labs::hanoi::mistake::Mistake;
use crate::session::Fault;

const READ_THE_ERROR: &str =
    "run it yourself: the error's last line says what went wrong, and the lines above say where";

pub fn add_to_game(card: &mut Scorecard<GameCheck>, goal: &str) {
    add(card, goal, |card, check, cause| {
        by_exception(cause)
            .or((check == GameCheck::Starts && is_crash(cause)).then_some(READ_THE_ERROR))
            .map(String::from)
            .or_else(|| look_at_main(card, check))
    });
}

pub fn add_to_solver(card: &mut Scorecard<SolverCheck>, goal: &str) {
    add(card, goal, |_, check, cause| match check {
        // With a bad n, the recursion should never have begun.
        SolverCheck::DiskCount if exception(cause) == Some("RecursionError") => None,
        SolverCheck::Starts if is_crash(cause) => {
            Some(by_exception(cause).unwrap_or(READ_THE_ERROR).into())
        }
        _ => by_exception(cause).map(String::from),
    });
}

/// Gives each finding the hint that `particular` has for it, or else its check's own.
fn add<C: Listed>(
    card: &mut Scorecard<C>,
    goal: &str,
    particular: impl Fn(&Scorecard<C>, C, &Cause) -> Option<String>,
) {
    for check in card.wanted() {
        let hint = card
            .finding(check)
            .and_then(|finding| particular(card, check, &finding.cause));
        if let Some(finding) = card.finding_mut(check) {
            finding.hint = hint.or_else(|| Some(check.entry().hint.replace("{goal}", goal)));
        }
    }
}

fn is_crash(cause: &Cause) -> bool {
    matches!(cause.fault(), Some(Fault::Crashed(_) | Fault::Signal(_)))
}

fn exception(cause: &Cause) -> Option<&str> {
    match (cause.fault(), cause.of_lab()) {
        (Some(Fault::Crashed(crash)), _) => Some(&crash.exception),
        (_, Some(Mistake::BrokenContract { exception, .. })) => exception.as_deref(),
        _ => None,
    }
}

fn by_exception(cause: &Cause) -> Option<&'static str> {
    match exception(cause)? {
        "RecursionError" => {
            Some("a function keeps calling itself: its base case must be reached, and must return")
        }
        "NameError" => Some(
            "that name does not exist where it is used: check its spelling, and define or import it first",
        ),
        _ => None,
    }
}

/// What is left to go wrong in `main`, if the functions that hold a check's logic work.
fn look_at_main(card: &Scorecard<GameCheck>, check: GameCheck) -> Option<String> {
    use GameCheck::*;

    let (functions, advice): (&[GameCheck], _) = match check {
        LegalMoves | LargerOnSmaller | EmptySource | SameTower => (
            &[ValidateMove, MoveDisk],
            "start with three separate lists, the largest disk first, and move only if validate_move(src, dst) is True",
        ),
        Victory => (
            &[CheckVictory],
            "call it after each move; if it is True, print the victory and end",
        ),
        _ => return None,
    };
    let names: Vec<_> = functions
        .iter()
        .map(|function| function.entry().name)
        .collect();
    let all_work = functions.iter().all(|&function| card.holds(function));
    all_work.then(|| {
        format!(
            "no fault was found in {}, so look at main(): {advice}",
            names.join(" or ")
        )
    })
}
