use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::programs::{RunArgs, hanoi_course, read_rubric};
use super::{Exit, console};
use crate::lab::{Claimed, Transcript};
use crate::labs::hanoi::course::HanoiCourse;
use crate::labs::hanoi::game::Game;
use crate::labs::hanoi::puzzle::Move;
use crate::labs::hanoi::script::{Audience, InputFormat, MoveInput};
use crate::process::Bundle;
use crate::rubric::Rubric;
use crate::session::{Driver, END_OF_INPUT, Next, Stop, Turn};
use crate::text::lines::Lines;
use crate::text::stream::LineStream;
use crate::text::{self, files, strip_colour, visible};
use crate::transcript::{self, writer};
use crate::verify::{Subject, Verifier, command_line_of};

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
    /// Use this rubric's version of the lab, or its reference solution
    #[arg(long, value_name = "FILE")]
    rubric: Option<PathBuf>,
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

    fn show_turn(&mut self, turn: &Turn) -> Result<()> {
        if turn.stop == Stop::Ended {
            return self.printed(Lines::new(&turn.output).without_blank_end().rest());
        }
        self.printed(&turn.output)
    }

    fn end_line(&mut self) -> Result<()> {
        if self.text.is_empty() || self.text.ends_with('\n') {
            return Ok(());
        }
        self.printed("\n")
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
    let rubric = read_rubric(args.rubric.as_deref())?;
    let course = rubric.course;
    let (subject, command_line) = subject_and_command(args, &rubric)?;
    let claimed = Transcript::read(&command_line, course, |_| true).runs.pop();
    let claimed = claimed.context("record takes `play` or `solve` after --")?;

    let mut tape = Tape {
        text: String::new(),
        by_hand: io::stdin().is_terminal(),
    };
    match subject {
        Subject::Reference if claimed.claim.lab_or_plain().name() == "game" => {
            play_script(&claimed, &hanoi_course(args.rubric.as_deref())?, &mut tape)?;
        }
        _ => converse(&subject, &claimed, &mut tape)?,
    }

    let verifier = Verifier::new(course, &subject);
    let (text, problem) = verifier.form_that_reads_back(&command_line, &tape.text);
    ensure!(files::create(&args.file, text.as_bytes())?, exists());
    let name = args.file.to_string_lossy();
    let Some(problem) = problem else {
        console::note(format_args!("saved {name}"));
        return Ok(Exit::Fine);
    };
    console::note(format_args!(
        "saved {name}, but it does not read back: {problem}"
    ));
    Ok(Exit::AtFault)
}

fn subject_and_command(args: &Args, rubric: &Rubric) -> Result<(Subject, String)> {
    let mut runner = args.running.runner(rubric, None)?;
    runner.python_settings.really_sleeps = io::stdin().is_terminal();
    if args.program.is_none() && rubric.course.lab_of_bare_text().is_some() {
        rubric.course.prepare(&runner)?;
        return Ok((
            Subject::Reference,
            command_line_of(&rubric.sample_file(), &args.args),
        ));
    }

    let Some(program) = &args.program else {
        let mut words: Vec<_> = args.args.iter().map(String::as_str).collect();
        if !matches!(words.first(), Some(&"play" | &"solve")) {
            words.insert(0, "play");
        }
        words.insert(0, "hanoi");
        return Ok((Subject::Reference, writer::command_line(words)));
    };

    let bundle = Bundle::of_path(program, |_| false)?;
    rubric.course.prepare(&runner)?;
    let launcher = runner.launcher(bundle)?;
    let line = command_line_of(launcher.name(), &args.args);
    Ok((Subject::program(launcher, rubric.course), line))
}

fn play_script(claimed: &Claimed, course: &HanoiCourse, tape: &mut Tape) -> Result<()> {
    let mut game = Game::new(course.game.setup(&claimed.run)?);
    tape.show(&game)?;
    let kind = tape.by_hand.then_some(InputFormat::Answers);
    MoveInput::open(io::stdin(), kind, true, course)?.play(&mut game, tape)?;
    tape.end_line()
}

fn converse(subject: &Subject, claimed: &Claimed, tape: &mut Tape) -> Result<()> {
    let lab = claimed.claim.lab_or_plain();
    let expected_bytes = lab.expected_bytes(&claimed.run);
    ensure!(expected_bytes <= transcript::MAX_BYTES, TOO_LARGE);
    let mut program = subject.start(&claimed.run, lab, expected_bytes as usize)?;

    let mut input = LineStream::new(io::stdin());
    let is_waiting = program.play(|turn| {
        tape.show_turn(turn)?;
        if turn.stop == Stop::More {
            return Ok(Next::Listen);
        }
        if turn.stop != Stop::Waiting {
            return Ok(Next::Finish(false));
        }
        let Some(line) = input.next_line()? else {
            return Ok(Next::Finish(true));
        };
        // Trailing spaces cannot be seen in a transcript, so a replay would not type them.
        let line = line.trim_end_matches(text::SPACES);
        tape.typed(line)?;
        Ok(Next::Answer(line.into()))
    })?;

    if is_waiting {
        return end_input(&mut program, tape);
    }
    tape.end_line()
}

/// Passes the end of our input on. A program that does not then end well is recorded as left waiting.
fn end_input(program: &mut Driver, tape: &mut Tape) -> Result<()> {
    let turn = program.answer(END_OF_INPUT)?;
    if turn.stop != Stop::Ended {
        return tape.printed("\n");
    }
    tape.printed(&format!("{END_OF_INPUT}\n"))?;
    tape.show_turn(&turn)?;
    tape.end_line()
}
