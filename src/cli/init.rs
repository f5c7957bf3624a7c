use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::programs::read_rubric;
use super::{Exit, console};
use crate::grade::autograder::{self, RUBRIC_FILE, TRANSCRIPT_FOLDER};
use crate::labs::hanoi;
use crate::text::{files, visible};

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../../transcripts/", $name)))),*]
    };
}

const TRANSCRIPTS: &[(&str, &str)] = &embed![
    "empty-source.txt",
    "handout.txt",
    "junk.txt",
    "larger-on-smaller.txt",
    "lower-case.txt",
    "one-move-start.txt",
    "quit.txt",
    "same-tower.txt",
    "solver-quiet.txt",
    "solver-usage.txt",
    "solver-verbose.txt",
    "stack-on-b.txt",
    "three-disks.moves",
    "vertical.txt",
];

/// Write sample transcripts and a rubric, overwriting nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hanoi init\n  hanoi init lab5 --gradescope")]
pub struct Args {
    /// The folder to write into
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Also pack the folder's rubric and transcripts as autograder.zip
    #[arg(long)]
    gradescope: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let rubric = hanoi::rubric::template();
    let transcripts = TRANSCRIPTS
        .iter()
        .map(|&(name, text)| (args.dir.join(TRANSCRIPT_FOLDER).join(name), text));
    let create = |path: PathBuf, bytes: &[u8]| {
        let is_new = files::create(&path, bytes)?;
        let path = path.strip_prefix(".").unwrap_or(&path).to_string_lossy();
        console::print(&format!(
            "{} {}\n",
            if is_new { "wrote" } else { "kept " },
            visible(&path)
        ))
        .map(|()| is_new)
    };
    for (path, text) in transcripts.chain([(args.dir.join(RUBRIC_FILE), rubric.as_str())]) {
        create(path, text.as_bytes())?;
    }
    if args.gradescope {
        let rubric = read_rubric(Some(&args.dir.join(RUBRIC_FILE)))?;
        let (path, zip) = (
            args.dir.join("autograder.zip"),
            autograder::pack(&args.dir, &rubric)?,
        );
        let is_current =
            create(path.clone(), &zip)? || std::fs::read(&path).is_ok_and(|old| old == zip);
        ensure!(
            is_current,
            "{} is out of date, and init overwrites nothing; delete it and run this again",
            path.display()
        );
        if rubric.course.declared().is_none() {
            console::note(format_args!(
                "{RUBRIC_FILE} names no `lab`, so this autograder gives marks for a program of either lab"
            ));
        }
    }
    Ok(Exit::Fine)
}
