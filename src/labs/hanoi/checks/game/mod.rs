//! The game's checks.

mod input;
mod judge;
mod layout;
mod legal;
mod map;
mod player;
mod profile;
mod refusals;
mod shrink;
mod step;
#[cfg(test)]
mod testing;
mod tour;

pub use input::junk;
pub use step::transcript;

use anyhow::Result;

use super::catalogue::GameCheck;
use super::scorecard::Scorecard;
use crate::finding::{Invocation, Verdict};
use crate::labs::hanoi::game::Setup;
use crate::labs::hanoi::variant::Variant;
use crate::session::Spawn;
use map::Map;
use player::Player;
use profile::Opening;

/// What playing showed, beyond the verdicts.
pub struct Played {
    /// The game that the program plays.
    pub setup: Setup,
    /// If its legal moves work, a game that goes as far as it can.
    pub whole_game: Option<Invocation>,
}

/// Plays the checks that need a running game.
pub fn examine(
    program: &dyn Spawn,
    variant: &'static Variant,
    card: &mut Scorecard<GameCheck>,
) -> Result<Played> {
    let opening = Opening::find(program, variant)?;
    card.guessed |= opening.driver.guessed();
    let profile = match opening.profile() {
        Ok(profile) => profile,
        Err(finding) => {
            card.record(GameCheck::Starts, Some(Verdict::Broken(finding)));
            return Ok(Played {
                setup: Setup::of(variant),
                whole_game: None,
            });
        }
    };
    card.record(GameCheck::Starts, Some(Verdict::HOLDS));

    let mut player = Player::new(program, &profile, &opening.log);
    let mut map = Map::new(profile.setup);
    let first = player.resume(opening.driver, opening.log);
    let session = legal::learn_names(&mut player, &mut map, first)?;
    legal::explore(&mut player, &mut map, session, card)?;

    for check in card.wanted() {
        let verdict = match check {
            GameCheck::LargerOnSmaller | GameCheck::EmptySource | GameCheck::SameTower => {
                refusals::check(&mut player, &map, check)?
            }
            GameCheck::LetterCase => input::letter_case(&mut player, &map)?,
            GameCheck::InvalidInput => input::invalid_input(&mut player, &map, card)?,
            GameCheck::Quit => input::quit(&mut player, &map, card)?,
            GameCheck::Layout => layout::check(&player, &map)?,
            // The exploration has judged these already.
            GameCheck::Starts | GameCheck::LegalMoves | GameCheck::Victory => continue,
            // These need no game.
            GameCheck::PrintTowers
            | GameCheck::GetTower
            | GameCheck::ValidateMove
            | GameCheck::MoveDisk
            | GameCheck::CheckVictory => continue,
        };
        card.record(check, verdict);
    }
    card.guessed |= player.guessed;

    let to_win = map
        .way_to_win(map.start)
        .filter(|_| card.holds(GameCheck::LegalMoves));
    Ok(Played {
        setup: profile.setup,
        whole_game: to_win.map(|steps| profile.invocation(&steps)),
    })
}

#[cfg(test)]
mod tests {
    use super::super::catalogue::Listed;
    use super::super::is_code;
    use super::testing::Patched;
    use super::*;
    use crate::labs::hanoi::variant::HANDOUT;

    fn failed(program: &Patched) -> Vec<(GameCheck, String)> {
        let mut card = Scorecard::new(|check| !is_code(check));
        examine(program, &HANDOUT, &mut card).unwrap();
        let input = |check| card.finding(check)?.reproduction.input.clone();
        let checks = GameCheck::ALL.iter().copied();
        let unheld = checks.filter(|&check| !is_code(check) && !card.holds(check));
        unheld
            .map(|check| (check, input(check).unwrap_or_default()))
            .collect()
    }

    #[test]
    fn the_engine_passes_every_check() {
        assert_eq!(failed(&Patched(|_, line| line)), []);
    }

    #[test]
    fn one_fault_fails_one_check() {
        let ignores_quit = Patched(|_, line| if line == "QUIT" { "?" } else { line });
        assert_eq!(failed(&ignores_quit), [(GameCheck::Quit, "A QUIT".into())]);
    }
}
