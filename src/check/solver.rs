//! The solver's checks.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::boards::{Reader, Shown, screen_lines, shown_lines};
use super::{Findings, Found};
use crate::lab::options::SolveOptions;
use crate::lab::solver::{Misuse, Task};
use crate::lab::tally::{self, Label};
use crate::lab::{Lab, board, explain};
use crate::outcome::Evidence;
use crate::process::Launcher;
use crate::program::{Engine, Program, Stop};
use crate::puzzle::{Position, Tower};
use crate::text::{count, excerpt, quote, tidy};
use crate::transcript::writer;
use crate::verify::{forgiven, mismatch};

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

/// One run of the program.
#[derive(Clone)]
struct Trial {
    args: Vec<String>,
    disks: u32,
    output: String,
    lines: Vec<String>,
    boards: Vec<Shown>,
    stop: Stop,
}

struct Bench<'a> {
    launcher: &'a Launcher,
    reader: Option<Reader>,
    done: HashMap<Vec<String>, Trial>,
    guessed: bool,
}

pub(super) fn examine(launcher: &Launcher, wanted: &dyn Fn(&str) -> bool) -> Result<Findings> {
    let mut bench = Bench { launcher, reader: None, done: HashMap::new(), guessed: false };
    let mut found = HashMap::new();
    match bench.learn()? {
        Err(failure) => found.extend([("starts", failure)]),
        Ok(flag) => {
            let shown = bench.series(flag)?;
            let quiet = bench.series(Flag::Absent)?;
            let legal = first_fault(&shown, Trial::illegal_move);
            let solved = match first_fault(&shown, Trial::unsolved) {
                Found::Broken(..) if !legal.holds() => Found::Untestable("the moves are not legal".into()),
                other => other,
            };
            let fewest = match shown.iter().all(Trial::ends_on_one_peg) {
                true if legal.holds() => first_fault(&shown, Trial::detour),
                _ => Found::Untestable("the puzzle is not solved by legal moves".into()),
            };
            let [moves, depth] = totals(&shown, &quiet, legal.holds());
            // A crash after the last board is no pass. It costs what was left unprinted, or else this.
            let crash = first_fault(&shown, |trial| trial.fault().map(|cause| trial.broken(cause)));
            let solved = if solved.holds() && moves.holds() && depth.holds() { crash } else { solved };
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
            found.extend([("layout", layout), ("move-count", moves), ("recursion-depth", depth)]);
            if wanted("verbose-flag") {
                found.insert("verbose-flag", bench.verbose_flag(flag, &quiet)?);
            }
            if wanted("usage") {
                found.insert("usage", bench.refuses(&[vec![]])?);
            }
            if wanted("disk-count") {
                found.insert("disk-count", bench.refuses(&BAD_SIZES.map(|size| vec![size.into()]))?);
            }
        }
    }
    Ok(Findings { found, disks: FIRST_SIZE, guessed: bench.guessed })
}

fn first_fault(trials: &[Trial], fault: impl Fn(&Trial) -> Option<Found>) -> Found {
    trials.iter().find_map(fault).unwrap_or(Found::HOLDS)
}

impl Bench<'_> {
    fn run(&mut self, args: Vec<String>, disks: u32) -> Result<Trial> {
        if !self.done.contains_key(&args) {
            let mut running = self.launcher.start(&args, OUTPUT_ALLOWANCE)?;
            let reply = running.reply()?;
            self.guessed |= running.guessed();
            let lines = screen_lines(&reply.output);
            self.done.insert(
                args.clone(),
                Trial {
                    args: args.clone(),
                    disks,
                    output: reply.output,
                    lines,
                    boards: Vec::new(),
                    stop: reply.stop,
                },
            );
        }
        let mut trial = self.done[&args].clone();
        trial.boards = self
            .reader
            .as_ref()
            .map(|reader| reader.for_disks(disks).boards(&trial.lines))
            .unwrap_or_default();
        // A runaway's output is cut short, perhaps inside a board.
        trial.boards.truncate(trial.boards.len().saturating_sub(usize::from(trial.is_runaway())));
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
            if let Some((reader, _)) = Reader::learn(&trial.lines).filter(|_| trial.stop != Stop::Waiting) {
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
        Ok(Err(trial.broken(trial.fault().unwrap_or(silent.into()))))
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
            let misuse = args.first().map_or(Misuse::NoDiskCount, |size| Misuse::BadDiskCount(size.clone()));
            let is_excused =
                !args.is_empty() && matches!(&trial.stop, Stop::Failed(fault) if fault.is_value_error());
            let lines: Vec<_> = trial
                .lines
                .iter()
                .filter(|line| !line.is_empty())
                .take(forgiven::MOST_LINES)
                .cloned()
                .collect();
            let solves =
                !trial.boards.is_empty() || lines.iter().any(|line| totals.contains(&template(line)));
            let cause = (trial.fault().filter(|_| !is_excused))
                .or_else(|| solves.then(|| "it goes on to solve the puzzle".into()))
                .or_else(|| forgiven::judge_message(&lines, &misuse).err().map(|(_, cause)| cause));
            if let Some(cause) = cause {
                return Ok(trial.broken(cause));
            }
        }
        Ok(Found::HOLDS)
    }
}

/// A line without its numbers.
fn template(line: &str) -> String {
    line.replace(|c: char| c.is_ascii_digit() || c == '-', "")
}

/// What was found for `move-count` and for `recursion-depth`.
fn totals(shown: &[Trial], quiet: &[Trial], is_legal: bool) -> [Found; 2] {
    // A line that comes with each move, such as "Move 7:", is no total.
    let mut narration = HashSet::new();
    for trial in shown.iter().chain(quiet) {
        let mut times: HashMap<_, usize> = HashMap::new();
        trial.text().for_each(|(_, line)| *times.entry(template(line)).or_default() += 1);
        narration.extend(times.into_iter().filter(|(_, times)| *times >= 3).map(|(template, _)| template));
    }
    let mut found = [Found::HOLDS, Found::HOLDS];
    for (index, model) in shown.iter().enumerate() {
        let is_sound = is_legal && model.ends_on_one_peg();
        let made = if is_sound { model.positions().len() as u64 - 1 } else { (1 << model.disks) - 1 };
        // A quiet run that dies is the fault of `verbose-flag`.
        for trial in
            [Some(model), quiet.get(index).filter(|trial| trial.fault().is_none())].into_iter().flatten()
        {
            let reading = tally::read(&trial.numbers(&narration), made, trial.disks);
            for (slot, wrong) in found.iter_mut().zip([reading.moves.err(), reading.depth.err()]) {
                match wrong.filter(|_| slot.holds()) {
                    Some(wrong) if is_sound => *slot = trial.broken(trial.fault().unwrap_or(wrong)),
                    Some(_) => *slot = Found::Untestable("the puzzle is not solved by legal moves".into()),
                    None => {}
                }
            }
        }
    }
    found
}

impl Trial {
    fn is_runaway(&self) -> bool {
        matches!(&self.stop, Stop::Failed(fault) if fault.is_slow())
    }

    fn fault(&self) -> Option<String> {
        match &self.stop {
            Stop::Failed(fault) => Some(fault.to_string()),
            Stop::Waiting => Some("it waits for input, which the solver never does".into()),
            _ => None,
        }
    }

    fn start(&self) -> Position {
        Position::new(self.disks).expect("the sizes are within the limit")
    }

    /// The non-blank lines outside the boards, with their indexes.
    fn text(&self) -> impl Iterator<Item = (usize, &String)> {
        let in_board = |at: usize| {
            self.boards
                .get(self.boards.partition_point(|board| board.lines.end <= at))
                .is_some_and(|board| board.lines.contains(&at))
        };
        self.lines.iter().enumerate().filter(move |(at, line)| !line.is_empty() && !in_board(*at))
    }

    fn total_lines(&self) -> HashSet<String> {
        let is_total = |line: &str| {
            tally::numbers(line).iter().any(|number| number.value == Some((1 << self.disks) - 1))
        };
        self.text()
            .take(100)
            .filter(|(_, line)| self.stop == Stop::Ended && is_total(line))
            .map(|(_, line)| template(line))
            .collect()
    }

    fn numbers(&self, narration: &HashSet<String>) -> Vec<tally::Number> {
        let first_board = self.boards.first().map_or(0, |board| board.lines.start);
        let is_crash = |line: &str| crate::text::traceback::is_traceback(line);
        let lines = self
            .text()
            .take_while(|(_, line)| !is_crash(line))
            .filter(|(_, line)| !narration.contains(&template(line)));
        let numbers = |(at, line): (usize, &String)| {
            // Before the work is done, a bare number only repeats n.
            tally::numbers(line).into_iter().map(move |n| tally::Number {
                label: n.label.or((at < first_board).then_some(Label::Echo)),
                ..n
            })
        };
        lines.take(1000).flat_map(numbers).collect()
    }

    /// The start, then each different legal board. Leaving out the start or repeating a board is only a misprint.
    fn positions(&self) -> Vec<Position> {
        let mut positions: Vec<_> =
            [self.start()].into_iter().chain(self.boards.iter().map_while(Shown::position)).collect();
        positions.dedup();
        positions
    }

    fn ends_on_one_peg(&self) -> bool {
        self.boards.last().is_some_and(|last| {
            [Tower::B, Tower::C].into_iter().any(|peg| last.is(&self.start().gathered_on(peg)))
        })
    }

    fn illegal_move(&self) -> Option<Found> {
        let mut before = self.start();
        for (index, shown) in self.boards.iter().enumerate() {
            if let Some(next) = [before]
                .into_iter()
                .chain(before.legal_moves().map(|step| before.after(step)))
                .find(|next| shown.is(next))
            {
                before = next;
                continue;
            }
            let cause = match explain::broken_stacks(&shown.stacks, self.disks) {
                _ if shown.garbled => "a board shows a separator or a word where no disk is".into(),
                Some(cause) if index == 0 => format!("the first board is wrong: {cause}"),
                cause => cause.unwrap_or("a board is not one legal move from the one before".into()),
            };
            let mut found = self.beside(cause, None, Some(shown));
            if let Found::Broken(_, evidence) = &mut found {
                evidence.context.push(format!("board {}, which follows:", index + 1));
                evidence.context.extend(board::rows(&before, Lab::Solver));
            }
            return Some(found);
        }
        None
    }

    fn unsolved(&self) -> Option<Found> {
        let goal = self.start().gathered_on(Task::GOAL);
        let last = self.boards.last();
        (!last.is_some_and(|last| last.is(&goal))).then(|| match self.fault() {
            Some(fault) => self.broken(fault),
            None if self.ends_on_one_peg() => {
                self.beside("the disks end on peg 2, not on peg 1".into(), Some(goal), last)
            }
            None => {
                self.beside("the last board does not have all the disks on peg 1".into(), Some(goal), last)
            }
        })
    }

    fn detour(&self) -> Option<Found> {
        let (made, fewest) = (self.positions().len() as u64 - 1, self.start().distance(Task::GOAL));
        (made != fewest).then(|| {
            self.beside(format!("it makes {} where {fewest} would do", count(made, "move")), None, None)
        })
    }

    fn misprint(&self) -> Option<Found> {
        let raw: Vec<_> = self.output.lines().map(tidy).collect();
        let mut previous: Option<&Shown> = None;
        for (index, shown) in self.boards.iter().enumerate() {
            // A board that means the wrong thing belongs to `legal-moves`.
            let Some(position) = shown.position().filter(|position| position.disks() == self.disks) else {
                break;
            };
            let rows = board::rows(&position, Lab::Solver);
            let between = previous.map(|previous| &raw[previous.lines.end..shown.lines.start]);
            let wrong_row = rows.iter().zip(&raw[shown.lines.clone()]).find(|(row, printed)| row != printed);
            let cause = match (wrong_row, between) {
                (Some((row, printed)), _) => mismatch::describe(row, printed),
                (_, None) if self.start().legal_moves().any(|step| shown.is(&self.start().after(step))) => {
                    "the board is not printed before the first move".into()
                }
                _ if previous.is_some_and(|previous| previous.is(&position)) => {
                    "a board is printed twice".into()
                }
                (_, Some([])) => "a blank line is missing between two boards".into(),
                (_, Some(between)) if between.iter().any(|line| !line.is_empty()) => {
                    format!("{} is printed between two boards", quote(between.concat().trim()))
                }
                _ => {
                    previous = Some(shown);
                    continue;
                }
            };
            return Some(self.beside(
                format!("{cause} (board {})", index + 1),
                wrong_row.map(|_| position),
                Some(shown),
            ));
        }
        None
    }

    fn wide_misprint(&self) -> Found {
        let expected = &board::rows(&self.start(), Lab::Solver)[0];
        match self.lines.iter().find(|line| line.starts_with("0:")).filter(|line| *line != expected) {
            Some(printed) => self.beside(mismatch::describe(expected, printed), None, None),
            None => Found::HOLDS,
        }
    }

    fn broken(&self, cause: String) -> Found {
        let printed = shown_lines(&self.lines, !self.is_runaway());
        Found::Broken(cause, Box::new(Evidence { printed, ..self.evidence() }))
    }

    fn beside(&self, cause: String, expected: Option<Position>, shown: Option<&Shown>) -> Found {
        let evidence = Evidence {
            expected: expected.map(|position| board::rows(&position, Lab::Solver)).unwrap_or_default(),
            printed: shown
                .map(|shown| shown_lines(&self.lines[shown.lines.clone()], false))
                .unwrap_or_default(),
            boards: [expected.map(|position| position.stacks()), shown.map(|shown| shown.stacks.clone())],
            ..self.evidence()
        };
        Found::Broken(cause, Box::new(evidence))
    }

    fn evidence(&self) -> Evidence {
        let command = writer::command_line(
            ["python3", "hanoi.py"].into_iter().chain(self.args.iter().map(String::as_str)),
        );
        let input = Some(excerpt(command.trim_start_matches("$ ").trim_end()));
        let mut transcript = command;
        if let Ok(request) = SolveOptions::of_lab(&self.args).request() {
            let mut engine = Engine::solver(&request);
            while let Ok(Stop::More) = engine.advance(&mut transcript) {}
        }
        Evidence { input, transcript: Some(transcript), ..Evidence::default() }
    }
}
