//! The `code` checks: a Python script calls the student's functions one at a time.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::catalogue::Listed;
use super::is_code;
use super::scorecard::Scorecard;
use crate::finding::{Cause, Finding, Verdict};
use crate::labs::hanoi::board;
use crate::labs::hanoi::game::{QUIT_WORDS, Setup};
use crate::labs::hanoi::mistake::Mistake;
use crate::labs::hanoi::puzzle::{Position, Tower};
use crate::process::Launcher;
use crate::session::{Spawn, Stop};
use crate::text::{excerpt, visible};

const SCRIPT: &str = include_str!("probe.py");

/// The script's line on one check.
#[derive(Deserialize)]
struct Report {
    problem: Option<String>,
    exception: Option<String>,
    #[serde(default)]
    expected: Vec<String>,
    #[serde(default)]
    printed: Vec<String>,
}

pub fn examine<C: Listed>(
    program: &Launcher,
    args: &[&str],
    setup: Setup,
    card: &mut Scorecard<C>,
) -> Result<()> {
    let mut pending = card.wanted();
    pending.retain(|&check| is_code(check));
    while !pending.is_empty() {
        let names: Vec<_> = pending.iter().map(|check| check.entry().name).collect();
        for verdict in run_script(program, args, setup, &names)? {
            card.record(pending.remove(0), Some(verdict));
        }
    }
    Ok(())
}

/// The verdicts on the first few checks, up to one that brings the script down.
fn run_script(
    program: &Launcher,
    args: &[&str],
    setup: Setup,
    checks: &[&str],
) -> Result<Vec<Verdict>> {
    // Only lines that carry this are the script's. It is typed before any of the student's code runs.
    let token = format!("{:016x}", RandomState::new().hash_one(0));
    let request = json!({
        "token": token,
        "checks": checks,
        "args": args,
        "disks": setup.start.disks(),
        "boards": boards(setup),
        "prompt": setup.variant.prompts[0],
        "quit": QUIT_WORDS,
        "junk": super::game::junk(setup.variant),
    });

    let mut script = program
        .through_python(&[("probe.py", SCRIPT)], "")?
        .start(&[], 0)?;
    let opening = script.listen()?;
    ensure!(
        opening.stop == Stop::Waiting,
        "Python could not run our probe: {}",
        excerpt(opening.output.trim())
    );
    let turn = script.answer(&request.to_string())?;

    let report = |line: &str| serde_json::from_str(line.split_once(&token)?.1).ok();
    let mut verdicts: Vec<_> = turn
        .output
        .lines()
        .filter_map(report)
        .map(Report::verdict)
        .collect();
    let cause: Cause = match turn.stop {
        Stop::Failed(fault) => fault.into(),
        Stop::Waiting => Mistake::ReadsTerminalDirectly.into(),
        _ => Mistake::EndsProcess.into(),
    };
    verdicts.push(Finding::new(cause.introduced("called alone, it ")).into());
    verdicts.truncate(checks.len());
    Ok(verdicts)
}

/// Some positions, each with the two ways in which `print_towers` may show it.
fn boards(setup: Setup) -> Vec<serde_json::Value> {
    let start = setup.start.gathered_on(Tower::A);
    let mut positions = vec![start];
    for step in start.solution(Tower::C).take(5) {
        positions.push(positions[positions.len() - 1].after(step));
    }
    positions.extend([start.gathered_on(Tower::B), start.gathered_on(Tower::C)]);

    let with_printed = |position: Position| {
        let printed = [false, true].map(|vertical| {
            let mut out = String::new();
            board::write_game(&position, &Setup { vertical, ..setup }, &mut out);
            out
        });
        json!([position.stacks(), printed])
    };
    positions.into_iter().map(with_printed).collect()
}

impl Report {
    fn verdict(self) -> Verdict {
        let Some(problem) = self.problem else {
            return Verdict::HOLDS;
        };
        let shown = |lines: Vec<String>| lines.iter().map(|line| excerpt(line)).collect();
        Verdict::from(Finding {
            expected: shown(self.expected),
            printed: shown(self.printed),
            ..Finding::new(Mistake::BrokenContract {
                problem: visible(&problem).into_owned(),
                exception: self.exception,
            })
        })
    }
}
