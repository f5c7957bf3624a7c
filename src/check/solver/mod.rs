//! The solver's checks.

mod moves;
mod totals;
mod trial;

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::boards::{Reader, screen_lines};
use super::{Findings, Found};
use crate::labs::hanoi::solver::Misuse;
use crate::process::Launcher;
use crate::session::{Spawn, Stop, Turn};
use crate::verify::forgiven;
use totals::template;
use trial::{Trial, WAITS};

const SIZES: [u32; 6] = [1, 2, 3, 4, 5, 8];
const BAD_SIZES: [&str; 3] = ["0", "-1", "x"];
/// The size that shows the format. A smaller one could not tell top first from bottom first.
const FIRST_SIZE: u32 = 3;
/// The first size with a two-digit disk, which can run into its neighbour.
const WIDE_SIZE: u32 = 10;
const OUTPUT_ALLOWANCE: usize = 64 * 1024;

#[derive(Clone, Copy, PartialEq)]
enum Flag {
    After,
    Before,
    Absent,
}

struct Bench<'a> {
    launcher: &'a Launcher,
    reader: Option<Reader>,
    done: HashMap<Vec<String>, Trial>,
    /// The first run that needed Enter to reach its end.
    pause: Option<Found>,
    guessed: bool,
}

pub(super) fn examine(launcher: &Launcher, wanted: &dyn Fn(&str) -> bool) -> Result<Findings> {
    let mut bench = Bench {
        launcher,
        reader: None,
        done: HashMap::new(),
        pause: None,
        guessed: false,
    };
    let mut found = HashMap::new();
    match bench.learn()? {
        Err(failure) => found.extend([("starts", failure)]),
        Ok(flag) => {
            let shown = bench.series(flag)?;
            let quiet = bench.series(Flag::Absent)?;
            let legal = first_fault(&shown, Trial::illegal_move);
            let solved = match first_fault(&shown, Trial::unsolved) {
                Found::Broken(..) if !legal.holds() => {
                    Found::Untestable("the moves are not legal".into())
                }
                other => other,
            };
            let fewest = match shown.iter().all(Trial::ends_on_one_peg) {
                true if legal.holds() => first_fault(&shown, Trial::detour),
                _ => Found::Untestable("the puzzle is not solved by legal moves".into()),
            };
            let [moves, depth] = totals::judge(&shown, &quiet, legal.holds());
            // A crash after the last board is no pass. It costs what was left unprinted, or else this.
            let crash = first_fault(&shown, |trial| {
                trial.fault().map(|cause| trial.broken(cause))
            });
            let is_charged = (wanted("move-count") && !moves.holds())
                || (wanted("recursion-depth") && !depth.holds());
            let solved = if solved.holds() && !is_charged {
                crash
            } else {
                solved
            };
            let [moves, depth] = [moves, depth].map(|total| match (&total, &solved) {
                (Found::Broken(cause, _), Found::Broken(same, _)) if cause == same => {
                    Found::Untestable("the program does not get that far".into())
                }
                _ => total,
            });
            let layout = match first_fault(&shown, Trial::misprint) {
                Found::Holds(_) if fewest.holds() && solved.holds() && wanted("layout") => {
                    bench.solve(WIDE_SIZE, flag)?.wide_misprint()
                }
                other => other,
            };
            found.extend([
                ("starts", Found::HOLDS),
                ("legal-moves", legal),
                ("solved", solved),
                ("fewest-moves", fewest),
            ]);
            found.extend([
                ("layout", layout),
                ("move-count", moves),
                ("recursion-depth", depth),
            ]);
            if wanted("verbose-flag") {
                found.insert("verbose-flag", bench.verbose_flag(flag, &quiet)?);
            }
            if wanted("usage") {
                found.insert("usage", bench.refuses(&[vec![]])?);
            }
            if wanted("disk-count") {
                found.insert(
                    "disk-count",
                    bench.refuses(&BAD_SIZES.map(|size| vec![size.into()]))?,
                );
            }
            found.extend(bench.pause.map(|pause| ("layout", pause)));
        }
    }
    Ok(Findings {
        found,
        disks: FIRST_SIZE,
        vertical: false,
        guessed: bench.guessed,
    })
}

fn first_fault(trials: &[Trial], fault: impl Fn(&Trial) -> Option<Found>) -> Found {
    trials.iter().find_map(fault).unwrap_or(Found::HOLDS)
}

impl Bench<'_> {
    fn run(&mut self, args: Vec<String>, disks: u32) -> Result<Trial> {
        if !self.done.contains_key(&args) {
            let mut running = self.launcher.start(&args, OUTPUT_ALLOWANCE)?;
            let Turn {
                mut output,
                mut stop,
            } = running.listen()?;
            // One "Press Enter" is a slip of format. Asking for a missing or bad n is not.
            let mut paused = false;
            if stop == Stop::Waiting && disks > 0 {
                running.send("")?;
                let rest = running.listen()?;
                if rest.stop == Stop::Ended {
                    (output, stop, paused) = (output + "\n" + &rest.output, rest.stop, true);
                }
            }
            self.guessed |= running.guessed();
            let lines = screen_lines(&output);
            let trial = Trial {
                args: args.clone(),
                disks,
                output,
                lines,
                boards: Vec::new(),
                stop,
            };
            if paused {
                self.pause.get_or_insert_with(|| trial.broken(WAITS.into()));
            }
            self.done.insert(args.clone(), trial);
        }
        let mut trial = self.done[&args].clone();
        trial.boards = self
            .reader
            .as_ref()
            .map(|reader| reader.for_disks(disks).boards(&trial.lines))
            .unwrap_or_default();
        // A runaway's output is cut short, perhaps inside a board.
        trial.boards.truncate(
            trial
                .boards
                .len()
                .saturating_sub(usize::from(trial.is_runaway())),
        );
        Ok(trial)
    }

    fn solve(&mut self, disks: u32, flag: Flag) -> Result<Trial> {
        let mut args = vec![disks.to_string()];
        if flag != Flag::Absent {
            args.insert(usize::from(flag == Flag::After), "-v".into());
        }
        self.run(args, disks)
    }

    /// Finds a way of calling the program that shows boards, and learns their format.
    fn learn(&mut self) -> Result<Result<Flag, Found>> {
        for flag in [Flag::After, Flag::Before, Flag::Absent] {
            let trial = self.solve(FIRST_SIZE, flag)?;
            if let Some((reader, _)) =
                Reader::learn(&trial.lines).filter(|_| trial.stop != Stop::Waiting)
            {
                self.reader = Some(reader);
                return Ok(Ok(flag));
            }
            if trial.is_runaway() {
                break;
            }
        }
        let trial = self.solve(FIRST_SIZE, Flag::After)?;
        let silent = if trial.output.trim().is_empty() {
            "it prints nothing"
        } else {
            "it prints no board, with -v or without"
        };
        Ok(Err(self.pause.take().unwrap_or_else(|| {
            trial.broken(trial.fault().unwrap_or(silent.into()))
        })))
    }

    /// A run for each size, up to the first runaway.
    fn series(&mut self, flag: Flag) -> Result<Vec<Trial>> {
        let mut trials = Vec::new();
        for disks in SIZES {
            if !trials.last().is_some_and(Trial::is_runaway) {
                trials.push(self.solve(disks, flag)?);
            }
        }
        Ok(trials)
    }

    fn verbose_flag(&mut self, working: Flag, quiet: &[Trial]) -> Result<Found> {
        let model = self.solve(FIRST_SIZE, working)?;
        for (flag, place) in [(Flag::After, "after"), (Flag::Before, "before")] {
            let trial = self.solve(FIRST_SIZE, flag)?;
            let same_boards = trial
                .boards
                .iter()
                .map(|board| &board.stacks)
                .eq(model.boards.iter().map(|board| &board.stacks));
            if !same_boards || (trial.fault().is_some() && model.fault().is_none()) {
                let cause = trial.fault().unwrap_or("the boards are not printed".into());
                return Ok(trial.broken(format!("with -v {place} n, {cause}")));
            }
        }
        for trial in quiet {
            if !trial.boards.is_empty() {
                return Ok(trial.broken("a board is printed without -v".into()));
            }
            if let Some(fault) = trial.fault()
                && self.solve(trial.disks, working)?.fault().is_none()
            {
                return Ok(trial.broken(format!("without -v, {fault}")));
            }
        }
        Ok(Found::HOLDS)
    }

    fn refuses(&mut self, calls: &[Vec<String>]) -> Result<Found> {
        let totals: HashSet<_> = self.solve(FIRST_SIZE, Flag::Absent)?.total_lines();
        for args in calls {
            let trial = self.run(args.clone(), 0)?;
            let misuse = args.first().map_or(Misuse::NoDiskCount, |size| {
                Misuse::BadDiskCount(size.clone())
            });
            let is_excused = !args.is_empty()
                && matches!(&trial.stop, Stop::Failed(fault) if fault.raised("ValueError"));
            let lines: Vec<_> = trial
                .lines
                .iter()
                .filter(|line| !line.is_empty())
                .take(forgiven::MOST_LINES)
                .cloned()
                .collect();
            let solves = !trial.boards.is_empty()
                || lines.iter().any(|line| totals.contains(&template(line)));
            let cause = (trial.fault().filter(|_| !is_excused))
                .or_else(|| solves.then(|| "it goes on to solve the puzzle".into()))
                .or_else(|| {
                    forgiven::judge_message(&lines, &misuse)
                        .err()
                        .map(|(_, cause)| cause)
                });
            if let Some(cause) = cause {
                return Ok(trial.broken(cause));
            }
        }
        Ok(Found::HOLDS)
    }
}
