use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::programs::{Jobs, RunArgs, refuse_source_code};
use super::{Exit, console};
use crate::outcome::{Outcome, Status};
use crate::process::{Bundle, Limits};
use crate::report;
use crate::text::{self, files, visible};
use crate::transcript::{MAX_BYTES, WHAT_A_RUN_IS};
use crate::verify::{Comparison, Subject, Verifier};

/// Replay pasted sessions against the engine or a program, and diff them
#[derive(clap::Args)]
#[command(mut_arg("run", |run| run.requires("program")))]
#[command(after_help = "Examples:\n  hanoi verify\n  hanoi verify session.txt --program tower.py")]
pub struct Args {
    /// Transcripts, or folders to search for *.txt
    #[arg(value_name = "PATH", default_value = "transcripts")]
    paths: Vec<PathBuf>,
    /// Replay against this program in place of the engine
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// Forgive only the encoding and the line ends
    #[arg(long)]
    exact: bool,
    /// Rewrite failing runs with what the engine, or the program, prints
    #[arg(long)]
    bless: bool,
    /// The report's format
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    running: RunArgs,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
}

pub fn run(args: &Args) -> Result<Exit> {
    args.jobs.start()?;
    let paths = find_transcripts(&args.paths)?;
    let subject = match &args.program {
        None => Subject::Engine,
        Some(program) => {
            // A program that could read the transcripts could print them.
            let answers: HashSet<_> = paths
                .iter()
                .filter_map(|path| path.canonicalize().ok())
                .collect();
            let bundle = Bundle::of_path(program, |path| {
                path.canonicalize()
                    .is_ok_and(|path| answers.contains(&path))
            })?;
            Subject::program(
                args.running
                    .runner(Limits::default(), None)?
                    .launcher(bundle)?,
                None,
            )
        }
    };
    let verifier = Verifier {
        subject: &subject,
        comparison: if args.exact {
            Comparison::Exact
        } else {
            Comparison::Forgiving
        },
    };
    let progress = args
        .program
        .is_some()
        .then(|| console::progress(paths.len()));
    let verify = |path: &PathBuf| {
        let outcomes = verify_file(verifier, path, args.bless);
        progress.iter().for_each(|bar| bar.inc(1));
        outcomes.unwrap_or_else(|error| {
            vec![Outcome::new(
                visible(&path.to_string_lossy()),
                Status::Error,
                visible(&format!("{error:#}")),
            )]
        })
    };
    let outcomes: Vec<_> = paths.par_iter().flat_map_iter(verify).collect();
    drop(progress);
    console::print(&match args.format {
        Format::Text => report::text::runs(&outcomes, console::palette()),
        Format::Json => report::json::runs(&outcomes),
        Format::Junit => report::junit::render("verify", &outcomes)?,
    })?;
    if let Some(error) = outcomes
        .iter()
        .find(|outcome| outcome.status == Status::Error)
    {
        console::note(format_args!(
            "not everything could be verified. {}: {}",
            error.name, error.message
        ));
    }
    ensure!(
        outcomes
            .iter()
            .any(|outcome| outcome.status != Status::Skipped),
        "every run was skipped, so nothing was verified"
    );
    Ok(Exit::of(&outcomes))
}

fn verify_file(verifier: Verifier, path: &Path, bless: bool) -> Result<Vec<Outcome>> {
    let bytes = files::read(path, MAX_BYTES).context("cannot read it")?;
    let name = path.to_string_lossy();
    if !bless {
        return Ok(verifier.verify(&name, &text::decode(&bytes)));
    }
    let (outcomes, rewritten) = verifier.bless(&name, &bytes);
    if let Some(bytes) = rewritten {
        files::replace(path, &bytes)?;
    }
    Ok(outcomes)
}

fn find_transcripts(roots: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for root in roots {
        let advice = if root == "transcripts" {
            " (`hanoi init` writes a set)"
        } else {
            ""
        };
        if !root
            .metadata()
            .with_context(|| format!("cannot read {}{advice}", root.display()))?
            .is_dir()
        {
            refuse_source_code(root)?;
            found.push(root.clone());
            continue;
        }
        let before = found.len();
        let walk = WalkDir::new(root)
            .min_depth(1)
            .follow_links(true)
            .into_iter();
        // Hidden files include the `._name.txt` that macOS leaves beside each file.
        for entry in walk.filter_entry(|entry| !entry.is_hidden()) {
            let entry = entry.with_context(|| format!("cannot search {}", root.display()))?;
            if entry.file_type().is_file()
                && entry
                    .path()
                    .extension()
                    .is_some_and(|ending| ending.eq_ignore_ascii_case("txt"))
            {
                found.push(entry.into_path());
            }
        }
        found[before..].sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
        ensure!(
            found.len() > before,
            "{} holds no transcript (*.txt); {WHAT_A_RUN_IS}",
            root.display()
        );
    }
    if roots.len() > 1 {
        let mut seen = HashSet::new();
        found.retain(|path| seen.insert(path.clone()));
    }
    Ok(found)
}
