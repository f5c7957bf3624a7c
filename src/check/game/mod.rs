//! The game's checks.

mod explorer;
mod input;
mod layout;
mod legal;
mod map;
mod refusals;
mod session;
mod step;

pub use input::JUNK;
pub use layout::transcript;

use std::collections::HashMap;

use anyhow::Result;

use super::boards::{Reader, screen_lines, shown_lines};
use super::{Findings, Found};
use crate::labs::hanoi::explain;
use crate::labs::hanoi::puzzle::{Move, Position, Tower};
use crate::outcome::Evidence;
use crate::process::Launcher;
use crate::session::{Driver, Stop, Turn};
use explorer::Explorer;
use map::{Map, wins};
use session::{Habits, Log, Session};
use step::Names;

const MOST_DISKS: u32 = 8;
const LONG_GAME_TURNS: usize = 200;
/// Answers to "Press Enter to start" and to "How many disks?".
const OPENERS: [&str; 2] = ["", "3"];

pub(super) fn examine(launcher: &Launcher, wanted: &dyn Fn(&str) -> bool) -> Result<Findings> {
    let (running, log) = open(launcher)?;
    let output = log.output();
    let (lines, vertical) = (screen_lines(&output), layout::is_vertical(&output));
    let learnt = Reader::learn(&lines);
    let (reader, start) = match read_start(learnt, &log.replies[log.replies.len() - 1]) {
        Ok(started) => started,
        Err(cause) => {
            let is_runaway = matches!(&log.replies[0].stop, Stop::Failed(fault) if fault.is_slow());
            let transcript = Some(layout::transcript(false, []));
            let evidence = Evidence {
                printed: shown_lines(&lines, !is_runaway),
                transcript,
                ..Evidence::default()
            };
            let found = HashMap::from([("starts", Found::Broken(cause, Box::new(evidence)))]);
            return Ok(Findings {
                found,
                disks: 0,
                vertical,
                guessed: running.guessed(),
            });
        }
    };
    let mut explorer = Explorer {
        launcher,
        opener: log.typed.first().copied(),
        vertical,
        habits: Habits::new(reader, &lines),
        map: Map::new(start),
        names: Names::UPPER,
        most_turns: LONG_GAME_TURNS.max(3 << start.disks()),
        is_erratic: false,
        can_win: false,
        logs: Vec::new(),
        guessed: running.guessed(),
    };
    let session = explorer.learn_names(Session::new(running, start, log))?;
    let [legal_moves, victory] = explorer.explore(session, wanted("victory"))?;
    let mut found = HashMap::from([
        ("starts", Found::HOLDS),
        ("legal-moves", legal_moves),
        ("victory", victory),
    ]);
    for name in [
        "larger-on-smaller",
        "empty-source",
        "same-tower",
        "letter-case",
        "invalid-input",
        "quit",
        "layout",
    ] {
        let holds = |name| found.get(name).is_some_and(Found::holds);
        let result = match name {
            _ if !wanted(name) => continue,
            "letter-case" => explorer.letter_case()?,
            "invalid-input" => explorer.invalid_input(holds("letter-case"))?,
            "quit" => explorer.quit(holds("invalid-input"))?,
            "layout" => explorer.layout()?,
            _ => explorer.refusals(name)?,
        };
        found.insert(name, result);
    }
    Ok(Findings {
        found,
        disks: start.disks(),
        vertical,
        guessed: explorer.guessed,
    })
}

/// A run that has shown a board, if any way of opening gets one, or else the plain run.
fn open(launcher: &Launcher) -> Result<(Driver, Log)> {
    let has_board = |log: &Log| Reader::learn(&screen_lines(&log.output())).is_some();
    let plain = Log::open(launcher, None)?;
    if plain.1.replies[0].stop != Stop::Waiting || has_board(&plain.1) {
        return Ok(plain);
    }
    for opener in OPENERS {
        let (running, log) = Log::open(launcher, Some(opener))?;
        if has_board(&log) {
            return Ok((running, log));
        }
    }
    Ok(plain)
}

fn read_start(
    learnt: Option<(Reader, super::boards::Shown)>,
    reply: &Turn,
) -> Result<(Reader, Position), String> {
    let (reader, first) = match (learnt, &reply.stop) {
        (_, Stop::Failed(fault)) => return Err(fault.to_string()),
        (Some(learnt), Stop::Waiting) => learnt,
        (Some(_), _) => return Err("it prints a board, but ends without asking for a tower".into()),
        (None, Stop::Waiting) => {
            return Err(
                "it asks for input, but shows no board that lists the disks by number".into(),
            );
        }
        (None, _) if reply.output.trim().is_empty() => {
            return Err("it prints nothing and ends".into());
        }
        (None, _) => return Err("it ends without printing a board or asking for a tower".into()),
    };
    let largest = first
        .stacks
        .iter()
        .flatten()
        .copied()
        .max()
        .unwrap_or_default();
    match first.position() {
        None => Err(format!(
            "the first board is not legal: {}",
            explain::broken_stacks(&first.stacks, largest.min(64))
                .unwrap_or("it shows a separator or a word where no disk is".into())
        )),
        Some(start) if start.check_victory(Tower::C) => {
            Err("the game starts with all disks on C".into())
        }
        Some(start) if !(2..=MOST_DISKS).contains(&start.disks()) => Err(format!(
            "it plays with {} disks, and the limit for a check is 2 to {MOST_DISKS}",
            start.disks()
        )),
        Some(start) => Ok((reader, start)),
    }
}

impl Explorer<'_> {
    /// Finds the answers that choose towers, by taking the smallest disk round all three.
    /// Returns a session that has made only legal moves.
    fn learn_names(&mut self, first: Session) -> Result<Session> {
        let (mut unused, mut most_moves, mut best) = (Some(first), 0, Names::UPPER);
        let others = [
            ["1", "2", "3"],
            ["0", "1", "2"],
            ["L", "M", "R"],
            ["left", "middle", "right"],
        ]
        .map(Names);
        let plans = [1, 2]
            .into_iter()
            .flat_map(|stride| [(Names::UPPER, stride), (Names::LOWER, stride)]);
        for (index, (names, stride)) in plans.chain(others.map(|names| (names, 1))).enumerate() {
            if most_moves > 0 && stride == 1 {
                break;
            }
            self.names = names;
            let steps = self.steps(round_trip(self.map.start, stride));
            let mut session = unused.take().map_or_else(|| self.start(), Ok)?;
            let Some(failure) = self.take(&mut session, &steps)? else {
                if steps.is_empty() {
                    continue;
                }
                return Ok(session);
            };
            if failure.trail.len() - 1 > most_moves {
                (most_moves, best) = (failure.trail.len() - 1, names);
            }
            if failure.is_runaway() && index > 0 {
                break;
            }
        }
        self.names = best;
        self.start()
    }
}

/// Up to three moves of the smallest disk, stopping short of a win.
fn round_trip(start: Position, stride: usize) -> Vec<Move> {
    let mut position = start;
    let next = |_| {
        let from = position.tower_of(1);
        let step = Move {
            from,
            to: Tower::ALL[(from as usize + stride) % 3],
        };
        (!wins((position, step))).then(|| {
            position = position.after(step);
            step
        })
    };
    (0..3).map_while(next).collect()
}
