//! The game and the solver as the labs print them. Every string of the labs is here, once.

pub mod board;
pub mod engine;
pub mod explain;
pub mod game;
pub mod options;
pub mod puzzle;
pub mod script;
pub mod solver;
pub mod summary;
pub mod tally;

use std::path::Path;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Exercise {
    /// The interactive game, tower.py
    Game,
    /// The recursive solver, hanoi.py
    Solver,
}

impl Exercise {
    pub const ALL: [Exercise; 2] = [Exercise::Game, Exercise::Solver];

    /// The lab that a file's name stands for: `tower.*` or `hanoi.*`, in either letter case.
    pub fn of_file(path: &Path) -> Option<Exercise> {
        let stem = path.file_stem()?;
        Exercise::ALL
            .into_iter()
            .find(|lab| stem.eq_ignore_ascii_case(lab.stem()))
    }

    pub fn stem(self) -> &'static str {
        match self {
            Exercise::Game => "tower",
            Exercise::Solver => "hanoi",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Exercise::Game => "game",
            Exercise::Solver => "solver",
        }
    }

    /// What the lab's boards call the three towers.
    pub fn labels(self) -> [&'static str; 3] {
        match self {
            Exercise::Game => ["A", "B", "C"],
            Exercise::Solver => ["0", "1", "2"],
        }
    }
}
