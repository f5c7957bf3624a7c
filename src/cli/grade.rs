use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::programs::{Jobs, LabName, RunArgs, chosen_lab, read_rubric, ready_to_mark};
use super::{Exit, console};
use crate::grade::gradebook::Gradebook;
use crate::grade::{self, Class, Enrolled, Wanted};
use crate::report;
use crate::text::{files, visible};

const GRADEBOOK_FILE: &str = "gradebook.csv";
const GRADES_FILE: &str = "grades.csv";
const RESULTS_FILE: &str = "results.json";

/// Check a whole class, and write grades, feedback and a report
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hanoi grade submissions.zip --out results\n  hanoi grade submissions.zip --out results --gradebook export.csv --column 'Lab 5'"
)]
pub struct Args {
    /// A folder or zip: a folder for each student, or a Canvas or Moodle download
    submissions: PathBuf,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The lab [default: the one whose files are there]
    #[arg(long)]
    lab: Option<LabName>,
    /// Points, limits and further transcripts; `hanoi init` writes one
    #[arg(long, value_name = "FILE")]
    rubric: Option<PathBuf>,
    /// A Canvas or Moodle export, of which a filled copy is written
    #[arg(long, value_name = "CSV")]
    gradebook: Option<PathBuf>,
    /// The gradebook's column to fill [default: the only one that fits]
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    #[command(flatten)]
    running: RunArgs,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: &Args) -> Result<Exit> {
    args.jobs.start()?;
    let rubric = read_rubric(args.rubric.as_deref())?;
    let gradebook = args
        .gradebook
        .as_deref()
        .map(|path| Gradebook::load(path, args.column.as_deref()))
        .transpose()?;
    protect_inputs(args)?;
    let (enrolled, notes) = grade::enrol(
        &args.submissions,
        args.out.canonicalize().ok().as_deref(),
        rubric.course,
    )?;
    notes.into_iter().for_each(console::note);
    let any_language = args.running.run.is_some();
    let lab = match chosen_lab(args.lab, &rubric)? {
        Some(lab) => lab,
        None => grade::lab_of(enrolled.iter().map(Enrolled::submission), rubric.course, any_language)?
            .context("no submission has a tower.* or hanoi.* program; give the lab with --lab, and any other name as the rubric's `file`")?,
    };
    let private = [&args.submissions, &args.out]
        .into_iter()
        .chain(&args.gradebook)
        .chain(&args.rubric)
        .cloned()
        .chain(rubric.private_files())
        .collect();
    let runner = args.running.runner(&rubric, Some(private))?;
    ready_to_mark(&rubric, &runner)?;
    let checks: Vec<_> = rubric
        .columns(lab)
        .into_iter()
        .map(|(name, _)| name)
        .collect();
    ensure!(
        !checks.is_empty(),
        "the rubric gives no points for the {}",
        lab.name()
    );
    fs::create_dir_all(&args.out)
        .with_context(|| format!("cannot create {}", args.out.display()))?;

    let wanted = Wanted {
        lab,
        file: &rubric.file,
        any_language,
    };
    let progress = console::progress(enrolled.len());
    let graded = enrolled.par_iter().with_max_len(1).map(|student| {
        console::explain_delay(student.name(), &progress, || {
            student.grade(wanted, &rubric, &runner)
        })
    });
    let class = Class {
        lab: lab.name(),
        title: lab.title(),
        checks,
        students: graded.inspect(|_| progress.inc(1)).collect(),
    };
    drop(progress);
    if class.students.iter().all(|student| student.score.is_none()) {
        runner.missing_command().map_or(Ok(()), Err)?;
    }

    write_results(&args.out, &class)?;
    let mut summary = report::class::summary(&class);
    if let Some(gradebook) = gradebook {
        let (filled, notes) = gradebook.fill(&class.students);
        files::replace(&args.out.join(GRADEBOOK_FILE), &filled)?;
        notes
            .into_iter()
            .for_each(|note| console::note(format_args!("gradebook: {note}")));
    } else if args.out.join(GRADEBOOK_FILE).exists() {
        console::note(format_args!(
            "{GRADEBOOK_FILE} is from an earlier run; --gradebook fills it again"
        ));
    }
    summary += &format!(
        "Open {}\n",
        visible(&args.out.join("report.html").to_string_lossy())
    );
    console::print(&summary)?;
    Ok(Exit::Fine)
}

fn protect_inputs(args: &Args) -> Result<()> {
    let is_same = |one: &Path, other: &Path| {
        one.canonicalize()
            .is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
    };
    ensure!(
        !is_same(&args.out, &args.submissions),
        "--out must not be the submissions themselves"
    );
    let would_replace = |path: &PathBuf| {
        [GRADEBOOK_FILE, GRADES_FILE]
            .iter()
            .any(|name| is_same(path, &args.out.join(name)))
    };
    ensure!(
        !args.gradebook.as_ref().is_some_and(would_replace),
        "the gradebook would be overwritten; move it, or choose another --out"
    );
    Ok(())
}

fn write_results(out: &Path, class: &Class) -> Result<()> {
    let feedback = out.join("feedback");
    let outdated = earlier_feedback(&out.join(RESULTS_FILE));
    let write = |student: &grade::Student| {
        files::replace(
            &feedback.join(&student.feedback),
            report::class::feedback(student).as_bytes(),
        )
    };
    class.students.par_iter().try_for_each(write)?;
    for name in outdated.iter().filter(|name| {
        class
            .students
            .iter()
            .all(|student| student.feedback != **name)
    }) {
        let _ = fs::remove_file(feedback.join(name));
    }
    files::replace(&out.join(GRADES_FILE), &report::class::grades_csv(class)?)?;
    files::replace(
        &out.join("report.html"),
        report::html::render(class)?.as_bytes(),
    )?;
    files::replace(
        &out.join(RESULTS_FILE),
        report::json::versioned(class).as_bytes(),
    )
}

/// The feedback files that an earlier run wrote. Left there, they could be handed back by mistake.
fn earlier_feedback(results: &Path) -> Vec<String> {
    #[derive(Default, serde::Deserialize)]
    struct Earlier {
        students: Vec<Student>,
    }
    #[derive(serde::Deserialize)]
    struct Student {
        feedback: String,
    }
    let earlier: Earlier =
        serde_json::from_slice(&fs::read(results).unwrap_or_default()).unwrap_or_default();
    earlier
        .students
        .into_iter()
        .map(|student| student.feedback)
        .filter(|name| !name.contains('/'))
        .collect()
}
