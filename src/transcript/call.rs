//! What a run's command line, or failing that its boards, asks of the engine.

use clap::Parser;

use super::Command;
use crate::labs::hanoi::game::{Setup, find_prompt};
use crate::labs::hanoi::options::{GameOptions, SolveOptions};
use crate::labs::hanoi::solver::Request;
use crate::labs::hanoi::{Exercise, board};
use crate::text::lines::Lines;
use crate::text::{excerpt, tidy};

#[derive(Clone, Debug)]
pub enum Call {
    Game {
        options: GameOptions,
        setup: Setup,
    },
    Solver(Request),
    /// A program of neither lab.
    Other,
    /// A lab's run that cannot be replayed, and why.
    Unusable(String),
}

#[derive(Parser)]
#[command(disable_help_flag = true, disable_help_subcommand = true)]
enum EngineCall {
    Play {
        file: Option<String>,
        #[arg(long)]
        input: Option<String>,
        #[command(flatten)]
        options: GameOptions,
    },
    Solve(SolveOptions),
}

impl Call {
    pub fn lab(&self) -> Option<Exercise> {
        match self {
            Call::Game { .. } => Some(Exercise::Game),
            Call::Solver(_) => Some(Exercise::Solver),
            Call::Other | Call::Unusable(_) => None,
        }
    }

    /// The size of the solver's boards, where the call asks for them.
    pub fn board_bytes(&self) -> u64 {
        if let Call::Solver(Ok(task)) = self {
            task.board_bytes()
        } else {
            0
        }
    }

    /// The call of a run that belongs to `lab`.
    pub fn of_lab(lab: Exercise, command: &Command, body: Lines) -> Call {
        let call = match lab {
            Exercise::Game => game(GameOptions::default(), body),
            Exercise::Solver => SolveOptions::of_lab(&command.args)
                .request()
                .map(Call::Solver),
        };
        Call::checked(call, command, body)
    }

    /// The call of `hanoi play` or `hanoi solve`.
    pub fn of_engine(command: &Command, body: Lines) -> Call {
        let call = match parse_engine(command) {
            Ok(EngineCall::Play { options, .. }) => game(options, body),
            Ok(EngineCall::Solve(options)) => options.request().map(Call::Solver),
            Err(error) => Err(error),
        };
        Call::checked(call, command, body)
    }

    fn checked(call: anyhow::Result<Call>, command: &Command, mut body: Lines) -> Call {
        let prompts = || body.filter_map(find_prompt);
        let unanswered = || {
            prompts().next().is_none() || prompts().any(|line| find_prompt(line.answer).is_some())
        };
        match call {
            Err(error) => Call::Unusable(format!("cannot replay this command: {}", excerpt(&error.to_string()))),
            Ok(Call::Game { .. }) if command.redirected && unanswered() => Call::Unusable(
                "the answers came from a pipe or a file, so the run does not show them; type them, or use `hanoi record`".into(),
            ),
            Ok(_) if command.redirected && body.next().is_none() => {
                Call::Unusable("the output went to a pipe or a file, so the run does not show it".into())
            }
            Ok(call) => call,
        }
    }
}

impl Command {
    /// Whether this calls our binary with options that a student's program does not have.
    pub fn needs_engine(&self) -> bool {
        self.subcommand().is_some()
            && match parse_engine(self) {
                Ok(EngineCall::Play { options, .. }) => options != GameOptions::default(),
                Ok(EngineCall::Solve(options)) => options.needs_engine(),
                Err(_) => true,
            }
    }
}

fn parse_engine(command: &Command) -> anyhow::Result<EngineCall> {
    EngineCall::try_parse_from([&command.name].into_iter().chain(&command.args)).map_err(|error| {
        let text = error.to_string();
        anyhow::anyhow!(
            "{}",
            text.lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ")
        )
    })
}

fn game(mut options: GameOptions, body: Lines) -> anyhow::Result<Call> {
    let first = body.map(tidy).find(|line| board::is_board_line(line));
    options.vertical |= first.is_some_and(|line| board::is_vertical_heading(&line));
    Ok(Call::Game {
        options,
        setup: options.setup()?,
    })
}

/// The lab whose boards or prompts these lines show.
pub fn lab_shown(body: Lines) -> Option<Exercise> {
    let mut above = None;
    body.map(tidy).find_map(|line| {
        let row =
            board::row_lab(&line).filter(|_| line.starts_with(['A', 'B', 'C', '0', '1', '2', ' ']));
        let is_game = board::is_vertical_heading(&line)
            || find_prompt(line.trim_start()).is_some_and(|l| l.before.is_empty());
        let second_row = std::mem::replace(&mut above, row).filter(|&lab| Some(lab) == row);
        if is_game {
            Some(Exercise::Game)
        } else {
            second_row
        }
    })
}
