//! Trying blocked checks again, with right functions standing in for the wrong ones.

use std::collections::BTreeMap;

use anyhow::Result;

use super::catalogue::GameCheck::{self, *};
use super::catalogue::Listed;
use super::diagnosis::{StoodIn, wrong_functions};
use super::probe::Probe;
use super::scorecard::Scorecard;
use super::{game, is_code};
use crate::labs::hanoi::variant::Variant;

/// With more wrong functions than this, too little of the game would be the student's.
const MOST_WRONG: usize = 2;

/// The functions that a check is about, for which nothing may stand in.
/// The stand-in for `validate_move` itself leaves illegal moves to the student's.
fn deciding_functions(check: GameCheck) -> &'static [GameCheck] {
    match check {
        LegalMoves => &[ValidateMove, MoveDisk],
        Victory => &[CheckVictory],
        LetterCase | InvalidInput | Quit => &[GetTower],
        Layout => &[PrintTowers],
        Starts | LargerOnSmaller | EmptySource | SameTower => &[],
        PrintTowers | GetTower | ValidateMove | MoveDisk | CheckVictory => &[],
    }
}

fn is_blocked(card: &Scorecard<GameCheck>, check: GameCheck) -> bool {
    // Where play breaks down, `layout` has seen only the first part of a game.
    let saw_too_little =
        check == Layout && card.holds(Layout) && !card.holds(Victory) && !card.holds(LegalMoves);
    !is_code(check) && (!card.has_verdict(check) || saw_too_little)
}

pub fn retry(
    probe: &Probe,
    variant: &'static Variant,
    calls_main: bool,
    card: &mut Scorecard<GameCheck>,
) -> Result<StoodIn<GameCheck>> {
    let mut stood_in = StoodIn::new();
    let wrong = wrong_functions(card);
    if wrong.len() > MOST_WRONG {
        return Ok(stood_in);
    }

    let mut blocked: BTreeMap<Vec<&str>, Vec<GameCheck>> = BTreeMap::new();
    for check in card
        .wanted()
        .into_iter()
        .filter(|&check| is_blocked(card, check))
    {
        let replaceable = wrong
            .iter()
            .filter(|function| !deciding_functions(check).contains(function));
        let stand_ins: Vec<_> = replaceable.map(|function| function.entry().name).collect();
        if !stand_ins.is_empty() {
            blocked.entry(stand_ins).or_default().push(check);
        }
    }

    for (stand_ins, checks) in blocked {
        // These two keep each other honest, as they do when both carry points.
        let mut again = Scorecard::new(|check| {
            checks.contains(&check) || matches!(check, LegalMoves | Victory)
        });
        game::examine(
            &probe.assisted(&stand_ins, calls_main)?,
            variant,
            &mut again,
        )?;

        for check in checks {
            // If no move works even now, `main` may not suit a right function, and a failure proves nothing.
            let is_trusted = again.holds(check)
                || again.holds(LegalMoves)
                || deciding_functions(check)
                    .iter()
                    .any(|function| wrong.contains(function));
            if again.has_verdict(check) && is_trusted {
                card.record(check, Some(again.verdict(check)));
                stood_in.insert(check, stand_ins.clone());
                card.note(
                    check,
                    format!(
                        "judged with a right {} standing in",
                        stand_ins.join(" and ")
                    ),
                );
            }
        }
    }
    Ok(stood_in)
}
