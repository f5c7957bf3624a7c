//! The `code` checks: a Python script calls the student's functions one at a time.

use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::Found;
use crate::labs::hanoi::game::{QUIT_WORDS, SOURCE_PROMPT};
use crate::labs::hanoi::puzzle::{Position, Tower};
use crate::labs::hanoi::{Exercise, board};
use crate::outcome::Evidence;
use crate::process::Launcher;
use crate::session::{Spawn, Stop};
use crate::text::excerpt;

const SCRIPT: &str = include_str!("probe.py");

#[derive(Deserialize)]
struct Answer {
    problem: Option<String>,
    #[serde(default)]
    expected: Vec<String>,
    #[serde(default)]
    printed: Vec<String>,
}

pub(super) fn examine(
    launcher: &Launcher,
    lab: Exercise,
    disks: u32,
    names: Vec<&'static str>,
) -> Result<Vec<(&'static str, Found)>> {
    let mut found = Vec::new();
    while found.len() < names.len() {
        let pending = &names[found.len()..];
        // Only lines that carry this are the script's. It is typed before any of the student's code runs.
        let token = format!("{:016x}", RandomState::new().hash_one(0));
        let request = json!({
            "token": token,
            "checks": pending,
            "args": if lab == Exercise::Solver { &["1"][..] } else { &[] },
            "disks": disks,
            "boards": boards(disks),
            "prompt": SOURCE_PROMPT,
            "quit": QUIT_WORDS,
            "junk": super::game::JUNK,
        });
        let mut running = launcher.running_python(SCRIPT)?.start(&[], 0)?;
        let mut reply = running.listen()?;
        anyhow::ensure!(
            reply.stop == Stop::Waiting,
            "Python could not run our probe: {}",
            excerpt(reply.output.trim())
        );
        running.send(&request.to_string())?;
        reply = running.listen()?;
        let answers = reply
            .output
            .lines()
            .filter_map(|line| serde_json::from_str(line.split_once(&token)?.1).ok());
        found.extend(pending.iter().copied().zip(answers.map(Answer::found)));
        if let Some(&name) = names.get(found.len()) {
            let cause = match reply.stop {
                Stop::Failed(fault) => fault.to_string(),
                Stop::Waiting => "read the terminal without input() or sys.stdin".into(),
                _ => "ended the whole process".into(),
            };
            found.push((
                name,
                Found::Broken(format!("called alone, it {cause}"), Box::default()),
            ));
        }
    }
    Ok(found)
}

/// Some positions, each with the two ways in which `print_towers` may show it.
fn boards(disks: u32) -> Vec<serde_json::Value> {
    let Ok(start) = Position::new(disks) else {
        return Vec::new();
    };
    let on_the_way = start
        .solution(Tower::C)
        .take(5)
        .scan(start, |position, step| {
            *position = position.after(step);
            Some(*position)
        });
    let board = |position: Position| {
        let printed = [false, true].map(|vertical| {
            let mut out = String::new();
            board::write_game(&position, vertical, &mut out);
            out
        });
        json!([position.stacks(), printed])
    };
    [start]
        .into_iter()
        .chain(on_the_way)
        .chain([start.gathered_on(Tower::B), start.gathered_on(Tower::C)])
        .map(board)
        .collect()
}

impl Answer {
    fn found(self) -> Found {
        let shown = |lines: Vec<String>| lines.iter().map(|line| excerpt(line)).collect();
        let evidence = Evidence {
            expected: shown(self.expected),
            printed: shown(self.printed),
            ..Evidence::default()
        };
        self.problem.map_or(Found::HOLDS, |problem| {
            Found::Broken(
                crate::text::visible(&problem).into_owned(),
                Box::new(evidence),
            )
        })
    }
}
