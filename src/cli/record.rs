use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::programs::RunArgs;
use super::{Exit, console};
use crate::labs::hanoi::game::Game;
use crate::labs::hanoi::puzzle::Move;
use crate::labs::hanoi::script::{Audience, Kind, Script};
use crate::outcome::Status;
use crate::process::{self, Bundle, Limits};
use crate::session::{Driver, Spawn, Stop};
use crate::text::stream::LineStream;
use crate::text::{self, files, strip_colour, visible};
use crate::transcript::{self, Call, writer};
use crate::verify::{Comparison, Subject, Verifier};

/// Save a session with the engine or a program as a transcript
#[derive(clap::Args)]
#[command(mut_arg("run", |run| run.requires("program")))]
#[command(
    after_help = "Examples:\n  hanoi record transcripts/mine.txt --program tower.py\n  hanoi record transcripts/four.txt -- solve 4 -v"
)]
pub struct Args {
    /// The transcript to create
    #[arg(value_name = "TRANSCRIPT")]
    file: PathBuf,
    /// Record this program in place of the engine
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    #[command(flatten)]
    running: RunArgs,
    /// The program's arguments, or the engine's
    #[arg(last = true)]
    args: Vec<String>,
}

/// The session so far, which is shown as it grows.
struct Tape {
    text: String,
    by_hand: bool,
}

impl Tape {
    fn printed(&mut self, output: &str) -> Result<()> {
        self.text.push_str(output);
        ensure!(self.text.len() as u64 <= transcript::MAX_BYTES, TOO_LARGE);
        console::print(
            &output
                .split('\n')
                .map(|line| visible(&strip_colour(line)).into_owned())
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }

    fn typed(&mut self, line: &str) -> Result<()> {
        if !self.by_hand {
            return self.printed(&format!("{line}\n"));
        }
        self.text.extend([line, "\n"]);
        Ok(())
    }

    fn show(&mut self, game: &Game) -> Result<()> {
        let mut reply = String::new();
        game.write_reply(&mut reply);
        self.printed(&reply)
    }
}

impl Audience for Tape {
    fn answered(&mut self, answer: &str, game: &Game) -> Result<()> {
        self.typed(&visible(answer))?;
        self.show(game)
    }

    fn refused(&mut self, _: usize, _: Move, _: &dyn Display) -> Result<()> {
        Ok(())
    }

    fn note(&mut self, _: usize, _: &str) -> Result<()> {
        Ok(())
    }
}

const TOO_LARGE: &str = "the session is larger than a transcript's limit of 256 MiB";

pub fn run(args: &Args) -> Result<Exit> {
    let exists = || {
        format!(
            "{} exists, and record does not overwrite",
            args.file.display()
        )
    };
    ensure!(args.file.symlink_metadata().is_err(), exists());
    let (subject, command_line) = match &args.program {
        None => {
            let named = args
                .args
                .first()
                .is_some_and(|word| word == "play" || word == "solve");
            let words = ["hanoi"].into_iter().chain((!named).then_some("play"));
            (
                Subject::Engine,
                writer::command_line(words.chain(args.args.iter().map(String::as_str))),
            )
        }
        Some(program) => {
            let launcher = args
                .running
                .runner(Limits::default(), None)?
                .launcher(Bundle::of_path(program, |_| false)?)?;
            let line = command_line_of(launcher.name(), &args.args);
            (Subject::program(launcher, None), line)
        }
    };
    let Some(run) = transcript::read(&command_line).runs.pop() else {
        bail!("record takes `play` or `solve` after --")
    };
    ensure!(run.call.board_bytes() <= transcript::MAX_BYTES, TOO_LARGE);
    let mut tape = Tape {
        text: command_line.clone(),
        by_hand: io::stdin().is_terminal(),
    };
    match (&subject, &run.call) {
        (Subject::Engine, Call::Game { setup, .. }) => {
            let mut game = Game::new(*setup);
            tape.show(&game)?;
            let kind = tape.by_hand.then_some(Kind::Answers);
            Script::open(io::stdin(), kind, true)?.play(&mut game, &mut tape)?;
        }
        (Subject::Engine, _) => converse(&mut subject.start(&run, 0)?, &mut tape)?,
        (Subject::Program { launcher, .. }, call) => converse(
            &mut launcher.start(&args.args, call.board_bytes() as usize)?,
            &mut tape,
        )?,
    }
    if !tape.text.ends_with('\n') {
        tape.printed("\n")?;
    }
    ensure!(files::create(&args.file, tape.text.as_bytes())?, exists());
    let name = args.file.to_string_lossy();
    let outcomes = Verifier {
        subject: &subject,
        comparison: Comparison::Forgiving,
    }
    .verify(&name, &text::decode(tape.text.as_bytes()));
    match outcomes
        .iter()
        .find(|outcome| outcome.status != Status::Passed)
    {
        None if outcomes.len() == 1 => {
            console::note(format_args!("saved {name}"));
            return Ok(Exit::Fine);
        }
        None => console::note(format_args!(
            "saved {name}, but it does not read back as one run"
        )),
        Some(fault) => console::note(format_args!(
            "saved {name}, but it does not read back: {}",
            fault.message
        )),
    }
    Ok(Exit::AtFault)
}

fn command_line_of(program: &Path, args: &[String]) -> String {
    let interpreter = process::interpreter(program);
    let name = program.to_string_lossy();
    let name = if interpreter.is_some() && !name.starts_with('-') {
        name
    } else {
        format!("./{name}").into()
    };
    writer::command_line(
        interpreter
            .into_iter()
            .chain([&*name])
            .chain(args.iter().map(String::as_str)),
    )
}

fn converse(program: &mut Driver, tape: &mut Tape) -> Result<()> {
    let mut input = LineStream::new(io::stdin());
    loop {
        let reply = program.listen()?;
        tape.printed(&reply.output)?;
        match reply.stop {
            Stop::More => {}
            Stop::Ended | Stop::Failed(_) => return Ok(()),
            Stop::Waiting => {
                let Some(line) = input.next_line()? else {
                    return Ok(());
                };
                // Trailing spaces cannot be seen in a transcript, so a replay would not type them.
                let line = line.trim_end_matches(text::SPACES);
                program.send(line)?;
                tape.typed(line)?;
            }
        }
    }
}
