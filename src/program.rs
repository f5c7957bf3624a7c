//! The one interface: a program prints, waits for a line, and ends.

use anyhow::Result;

use crate::labs::hanoi::game::{Game, Setup, get_tower};
use crate::labs::hanoi::solver::{Printer, Request};
use crate::process::{Fault, Running};

pub const GUESSED_NOTE: &str =
    "approximate: we had to infer from silence that the program was waiting for input";

/// Why a program's output paused.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    /// More follows. Only the engine's solver, whose output may be endless, pauses so.
    More,
    Waiting,
    Ended,
    Failed(Fault),
}

/// An `Err` from either method is a fault of the harness or the machine, never of the program.
pub trait Program {
    /// Appends the next output.
    fn advance(&mut self, output: &mut String) -> Result<Stop>;

    fn type_line(&mut self, line: &str) -> Result<()>;

    /// Whether any wait was inferred from silence.
    fn guessed(&self) -> bool {
        false
    }

    fn reply(&mut self) -> Result<Reply> {
        let mut output = String::new();
        let stop = self.advance(&mut output)?;
        Ok(Reply { output, stop })
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub output: String,
    pub stop: Stop,
}

impl Program for Running {
    fn advance(&mut self, output: &mut String) -> Result<Stop> {
        Ok(match Running::advance(self, output)? {
            None => Stop::Waiting,
            Some(Ok(())) => Stop::Ended,
            Some(Err(fault)) => Stop::Failed(fault),
        })
    }

    fn type_line(&mut self, line: &str) -> Result<()> {
        Running::type_line(self, line)
    }

    fn guessed(&self) -> bool {
        self.guessed
    }
}

/// The built-in game or solver.
pub enum Engine {
    Game(Game),
    Solver(Box<Printer>),
    Message(String),
}

impl Engine {
    pub fn game(setup: Setup) -> Engine {
        Engine::Game(Game::new(setup))
    }

    pub fn solver(request: &Request) -> Engine {
        match request {
            Ok(task) => Engine::Solver(Box::new(Printer::new(*task))),
            Err(misuse) => Engine::Message(format!("{misuse}\n")),
        }
    }
}

impl Program for Engine {
    fn advance(&mut self, output: &mut String) -> Result<Stop> {
        match self {
            Engine::Game(game) => {
                game.write_reply(output);
                if !game.is_over() {
                    return Ok(Stop::Waiting);
                }
            }
            Engine::Solver(printer) => {
                if let Some(piece) = printer.next_piece() {
                    output.push_str(str::from_utf8(piece)?);
                    return Ok(Stop::More);
                }
                output.push_str(&printer.ending());
            }
            Engine::Message(message) => output.push_str(message),
        }
        Ok(Stop::Ended)
    }

    fn type_line(&mut self, line: &str) -> Result<()> {
        if let Engine::Game(game) = self {
            game.answer(get_tower(line));
        }
        Ok(())
    }
}
