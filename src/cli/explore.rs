use std::fmt::Write;
use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::programs::{Jobs, RunArgs, bundle_without, ready_to_mark};
use super::{Exit, console};
use crate::explore::{Candidate, Explorer, Proposal};
use crate::finding::Status;
use crate::grade::{self, Search, Wanted};
use crate::labs::custom::CustomLab;
use crate::process::{Bundle, Toolchain};
use crate::rubric::{Rubric, RubricFile};
use crate::text::{count, files, quote, visible};
use crate::verify::{Verifier, command_line_of};
use crate::{check, report};

/// Find the tests that your own lab lacks, and propose them as transcripts
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hanoi explore submissions.zip --rubric median/rubric.toml")]
pub struct Args {
    /// A class, as `grade` takes it, or one program
    submissions: PathBuf,
    /// Your lab's rubric, which must name a reference solution
    #[arg(long, value_name = "FILE")]
    rubric: PathBuf,
    /// The folder for the proposals [default: proposed, beside the rubric]
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// How many inputs to try
    #[arg(long, value_name = "N", default_value = "200")]
    runs: NonZeroU32,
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
}

#[derive(Serialize)]
struct Saved {
    path: String,
    /// The arguments, then the answers.
    input: Vec<String>,
    students: Vec<String>,
    doubtful: bool,
}

#[derive(Serialize)]
struct Report {
    proposals: Vec<Saved>,
}

pub fn run(args: &Args) -> Result<Exit> {
    args.jobs.start()?;
    let file = RubricFile::load(Some(&args.rubric))?;
    let (lab, rubric) = CustomLab::load(&file)?;
    let folder = args
        .save
        .clone()
        .unwrap_or_else(|| args.rubric.with_file_name("proposed"));

    let mut private = rubric.private_files();
    private.extend([
        args.submissions.clone(),
        rubric.folder.clone(),
        folder.clone(),
    ]);
    let runner = args.running.runner(&rubric, Some(private))?;
    ready_to_mark(&rubric, &runner)?;
    let reference = lab
        .reference_launcher()
        .map_err(|_| file.flaw(0..0, "explore needs a `reference`"))?;
    let samples = lab.samples(&rubric)?;

    let programs = programs(&args.submissions, &rubric, lab)?;
    let (total, runs) = (programs.len(), args.runs.get() as usize);
    let candidates = passing(programs, &rubric, lab, &runner)?;
    let progress = console::progress(runs + candidates.len());
    let proposals = if candidates.is_empty() {
        Vec::new()
    } else {
        Explorer::new(reference, lab.matching, &samples).propose(
            &candidates,
            runs,
            rubric.seed,
            &|| progress.inc(1),
        )?
    };
    drop(progress);

    let save = |proposal| save(proposal, &candidates, &rubric, &folder);
    let proposals = proposals.iter().map(save).collect::<Result<Vec<_>>>()?;
    console::print(&match args.format {
        Format::Json => report::json::versioned(Report { proposals }),
        Format::Text => summary(&proposals, candidates.len(), total),
    })?;
    Ok(Exit::Fine)
}

/// Each student's program. A file that is no archive is one program.
fn programs(
    submissions: &Path,
    rubric: &Rubric,
    lab: &'static CustomLab,
) -> Result<Vec<(String, Bundle)>> {
    if submissions.is_file() && grade::archive_stem(&submissions.to_string_lossy()).is_none() {
        let name = submissions
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        return Ok(vec![(
            name.into(),
            bundle_without(submissions, &rubric.private_files())?,
        )]);
    }

    let mut notes = Vec::new();
    let enrolled = grade::enrol(&[submissions.into()], None, rubric.course, &mut notes)?;
    notes.into_iter().for_each(console::note);
    let wanted = Wanted {
        lab,
        file: &rubric.file,
        any_language: true,
    };
    let mut programs = Vec::new();
    for student in enrolled {
        match student.submission.unpacked().search(wanted) {
            Ok(Search::Found(program) | Search::Missing(_, Some(program))) => {
                programs.push((student.student, program.bundle))
            }
            _ => console::note(format_args!(
                "{} has no one program to explore",
                student.student
            )),
        }
    }
    Ok(programs)
}

/// The programs that pass every transcript. The others are caught already.
fn passing(
    programs: Vec<(String, Bundle)>,
    rubric: &Rubric,
    lab: &'static CustomLab,
    runner: &Toolchain,
) -> Result<Vec<Candidate>> {
    let progress = console::progress(programs.len());
    let candidate = |(student, bundle)| {
        let program = runner.launcher(bundle)?;
        let outcomes = check::check(&program.apart(), lab, rubric)?;
        progress.inc(1);
        let is_transcript =
            |name: &str| rubric.transcripts.iter().any(|entry| entry.name() == name);
        let passes = outcomes
            .iter()
            .all(|outcome| outcome.status == Status::Passed || !is_transcript(&outcome.name));
        Ok(passes.then_some(Candidate { student, program }))
    };
    programs
        .into_par_iter()
        .map(candidate)
        .filter_map(Result::transpose)
        .collect()
}

fn save(
    proposal: &Proposal,
    candidates: &[Candidate],
    rubric: &Rubric,
    folder: &Path,
) -> Result<Saved> {
    let Proposal { case, exposed } = proposal;
    let doubtful = 2 * exposed.len() > candidates.len();
    let mut text = commentary(proposal, candidates, doubtful);

    let command = command_line_of(&rubric.sample_file(), &case.args);
    let verifier = Verifier::new(rubric.course);
    text += &verifier
        .form_that_reads_back(&command, &case.script.session())
        .0;
    if !case.script.is_left_waiting() {
        // Without a closing prompt, an empty last answer would read as none.
        text += "$\n";
    }

    let input = case.invocation();
    Ok(Saved {
        path: first_free_path(folder, &text)?.to_string_lossy().into(),
        input: [input.args, input.answers].concat(),
        students: exposed
            .iter()
            .map(|&(student, _)| candidates[student].student.clone())
            .collect(),
        doubtful,
    })
}

fn commentary(proposal: &Proposal, candidates: &[Candidate], doubtful: bool) -> String {
    let (failing, all) = (proposal.exposed.len(), count(candidates.len(), "program"));
    let mut text = format!("# Of {all} that passed every transcript, {failing} failed this run.\n");
    if doubtful {
        text += "# It is doubtful: with so many failing, the handout may not ask for this.\n";
    }
    if proposal.case.is_unlike_the_samples() {
        text += "# Its input is unlike your sample runs, so a correct program may fail it too.\n";
    }
    if proposal.case.script.is_left_waiting() {
        text += "# It stops at a prompt, as nothing more is needed to show the difference.\n";
    }
    let (_, finding) = &proposal.exposed[0];
    let _ = writeln!(text, "# For example: {}", finding.cause);
    for line in &finding.evidence.printed().lines {
        let _ = writeln!(text, "{}", format!("#   {line}").trim_end());
    }
    text + "# If the handout promises this, move this file into the lab's transcripts.\n"
}

/// Writes the text under a new name, unless an earlier call wrote the same.
fn first_free_path(folder: &Path, text: &str) -> Result<PathBuf> {
    // A name from the content does not clash with a proposal that has been moved into the transcripts.
    let digest = blake3::hash(text.as_bytes()).to_hex();
    let mut path = folder.join(format!("found-{}.txt", &digest[..6]));
    for copy in 2.. {
        if files::create(&path, text.as_bytes())?
            || fs::read(&path).is_ok_and(|old| old == text.as_bytes())
        {
            break;
        }
        path = folder.join(format!("found-{}-{copy}.txt", &digest[..6]));
    }
    Ok(path)
}

fn summary(proposals: &[Saved], candidates: usize, total: usize) -> String {
    const SHOWN_ANSWERS: usize = 12;
    let mut text = format!(
        "{candidates} of {} passed every transcript.\n",
        count(total, "program")
    );
    for proposal in proposals {
        let mut input: Vec<_> = proposal
            .input
            .iter()
            .take(SHOWN_ANSWERS)
            .map(|line| quote(line))
            .collect();
        input.extend((proposal.input.len() > SHOWN_ANSWERS).then(|| "…".into()));
        let doubt = if proposal.doubtful { " (doubtful)" } else { "" };
        let students = count(proposal.students.len(), "student");
        let _ = writeln!(
            text,
            "{}  fails {students}{doubt}  input: {}",
            visible(&proposal.path),
            input.join(", ")
        );
    }
    if proposals.is_empty() {
        return text + "No input was found on which any of them differs from the reference.\n";
    }
    text + "A proposal counts for nothing until you move it into the lab's transcripts.\n"
}
