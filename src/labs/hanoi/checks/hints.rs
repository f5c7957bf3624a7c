//! Choosing the advice for a finding, from its cause and from what else works.

use super::catalogue::{GameCheck, Listed, SolverCheck};
use super::scorecard::Scorecard;
use crate::finding::{Cause, Finding};
use crate::labs::hanoi::cause::HanoiCause;
use crate::session::Fault;

const READ_THE_ERROR: &str =
    "run it yourself: the error's last line says what went wrong, and the lines above say where";

pub fn add_to_game(card: &mut Scorecard<GameCheck>, goal: &str) {
    add(card, goal, |card, check, finding| {
        let cause = &finding.cause;
        let function = finding.source.as_ref().map(|source| &*source.function);
        let mut wrong = card.wrong_functions().into_iter().map(Listed::spec);
        let of_function = wrong.find(|it| Some(it.name) == function).map(|it| it.hint);
        let of_crash = (check == GameCheck::Starts && is_crash(cause)).then_some(READ_THE_ERROR);
        let hint = by_cause(cause).or(of_function).or(of_crash);
        hint.or_else(|| about_main(card, check))
    });
}

pub fn add_to_solver(card: &mut Scorecard<SolverCheck>, goal: &str) {
    add(card, goal, |_, check, Finding { cause, .. }| match check {
        // With a bad n, the recursion should never have begun.
        SolverCheck::DiskCount if exception(cause) == Some("RecursionError") => None,
        SolverCheck::Starts if is_crash(cause) => by_cause(cause).or(Some(READ_THE_ERROR)),
        _ => by_cause(cause),
    });
}

/// Gives each finding the hint that `particular` has for it, or else its check's own.
fn add<C: Listed>(
    card: &mut Scorecard<C>,
    goal: &str,
    particular: impl Fn(&Scorecard<C>, C, &Finding) -> Option<&'static str>,
) {
    for check in card.wanted() {
        let hint = card
            .finding(check)
            .and_then(|finding| particular(card, check, finding));
        if let Some(finding) = card.finding_mut(check) {
            let hint = hint.unwrap_or(check.spec().hint);
            finding.hint.get_or_insert(hint.replace("{goal}", goal));
        }
    }
}

fn is_crash(cause: &Cause) -> bool {
    matches!(cause.fault(), Some(Fault::Crashed(_) | Fault::Signal(..)))
}

fn exception(cause: &Cause) -> Option<&str> {
    match (cause.fault(), cause.of_lab()) {
        (Some(Fault::Crashed(crash)), _) => Some(&crash.exception),
        (_, Some(HanoiCause::BrokenContract { exception, .. })) => exception.as_deref(),
        _ => None,
    }
}

fn by_cause(cause: &Cause) -> Option<&'static str> {
    let of_mistake = match cause.of_lab() {
        Some(HanoiCause::MainNotCalled) => Some(
            "defining a function does not run it: add the line `main()` at the end of the file",
        ),
        Some(HanoiCause::NeverCalled(_)) => {
            Some("the handout asks main() to call this function, and not to do its work again")
        }
        Some(HanoiCause::Undefined(names)) if names.len() > 1 => Some(
            "the handout asks for functions with exactly these names, and for main() to call them",
        ),
        Some(HanoiCause::AsksWithoutBoard | HanoiCause::NoMoveFound) => Some(
            "use the handout's boards and prompts, which `hanoi play` shows, or ask for the game to be marked by hand",
        ),
        Some(HanoiCause::StartsAgain) => {
            Some("main() should be called once, and should end after the victory")
        }
        Some(HanoiCause::IgnoresCount(_)) => {
            Some("take n from sys.argv, turn it into an int, and pass it to Hanoi")
        }
        _ => None,
    };
    of_mistake.or_else(|| by_exception(exception(cause)?))
}

fn by_exception(exception: &str) -> Option<&'static str> {
    match exception {
        "RecursionError" => {
            Some("a function keeps calling itself: its base case must be reached, and must return")
        }
        "NameError" => Some(
            "that name does not exist where it is used: check its spelling, and define or import it first",
        ),
        _ => None,
    }
}

/// If all five functions are right, a broken rule must come from the code that calls them.
fn about_main(card: &Scorecard<GameCheck>, check: GameCheck) -> Option<&'static str> {
    use GameCheck::*;

    let has_functions = card.has_verdict(ValidateMove) && card.wrong_functions().is_empty();
    match check {
        _ if !has_functions => None,
        LegalMoves | LargerOnSmaller | EmptySource | SameTower => Some(
            "no fault was found in the five functions, so look at main(): start with three separate lists, the largest disk first, and move only if validate_move(src, dst) is True",
        ),
        Victory => Some(
            "no fault was found in the five functions, so look at main(): call check_victory after each move; if it is True, print the victory and end",
        ),
        _ => None,
    }
}
