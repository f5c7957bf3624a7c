//! Any other console lab: a reference solution and pasted sample runs.

mod prompts;
mod rubric;
mod runs;

pub use rubric::template;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, bail, ensure};

use crate::compare::{Comparison, Conversation, MatchOptions, Questions, Unit, align, compare};
use crate::finding::{CheckCategory, Evidence, Finding, Outcome, Points, Status, Verdict};
use crate::lab::{
    AssignedRun, Assignment, Check, Course, CourseFacts, Examination, Lab, Recording, Replay,
    Replayed, Scheme, ScoredTest, Trial, cut_note,
};
use crate::process::{self, Bundle, Launcher, Toolchain};
use crate::rubric::{Rubric, RubricFile};
use crate::session::{Driver, GUESSED_NOTE, Spawn};
use crate::text::{decode, excerpt};
use crate::transcript::{Command, Programs, Run};
use crate::verify::{Verifier, command_line_of, plain, what_a_run_is};

pub const NAME: &str = "custom";
const LAYOUT: Check = Check {
    name: "layout",
    kind: CheckCategory::Format,
    points: Points::ZERO,
    rule: "the output is laid out as in the sample runs",
};

/// A course of one lab.
pub struct CustomLab {
    folder: PathBuf,
    rubric_path: PathBuf,
    /// The name on a new command line, and whether `layout` has points.
    settings: OnceLock<(PathBuf, bool)>,
    /// Relative to `folder`.
    reference_path: Option<PathBuf>,
    /// The reference and the code beside it that it uses.
    solution: Option<Bundle>,
    /// The rubric's names for a student's file.
    file: Vec<String>,
    pub matching: MatchOptions,
    reference: OnceLock<Launcher>,
    /// Each run as the reference reads it, by its line, command and text.
    scripts: Mutex<HashMap<(usize, String), Arc<Conversation>>>,
}

impl CustomLab {
    /// Reads a custom lab's rubric. The lab serves the rest of the call.
    pub fn load(file: &RubricFile) -> Result<(&'static CustomLab, Rubric)> {
        ensure!(
            file.heading()?.lab.as_deref() == Some(NAME),
            "this needs a custom lab; `check` already tries every move of a Hanoi program"
        );
        let (reference_path, matching) = rubric::read(file)?;
        let lab: &CustomLab = Box::leak(Box::new(CustomLab {
            folder: file.folder().into(),
            rubric_path: file.path.clone(),
            settings: OnceLock::new(),
            solution: reference_path
                .as_ref()
                .map(|path| solution(&file.folder().join(path)))
                .transpose()?,
            reference_path,
            file: file.heading()?.file,
            matching,
            reference: OnceLock::new(),
            scripts: Mutex::default(),
        }));
        let mut rubric = Rubric::new(file, lab)?;
        if rubric.file.is_empty() {
            rubric.file = lab.likely_files(&rubric);
        }
        lab.settings
            .get_or_init(|| (rubric.sample_file(), !rubric.checks(lab).is_empty()));
        Ok((lab, rubric))
    }

    /// The programs that the transcripts run, and the reference's name.
    fn likely_files(&self, rubric: &Rubric) -> Vec<String> {
        let runs = rubric
            .transcripts
            .iter()
            .flat_map(|entry| runs::read(&entry.text, self).0);
        let commands = runs.map(|claimed| PathBuf::from(claimed.run.command.name));
        // `./median` was compiled from a file like the reference.
        let ending = self
            .reference_path
            .as_ref()
            .and_then(|path| path.extension()?.to_str())
            .unwrap_or("*");
        let mut names = Vec::new();
        for path in commands.chain(self.reference_path.clone()) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let name = if process::is_source(&path) {
                name.into_owned()
            } else {
                format!("{name}.{ending}")
            };
            if !name.starts_with('.') && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    pub fn reference_launcher(&self) -> Result<&Launcher> {
        self.reference.get().context(
            "the rubric names no `reference`, so there is only --program to replay against",
        )
    }

    fn matching_for(&self, trial: &Trial) -> MatchOptions {
        MatchOptions {
            wildcards: self.matching.wildcards && trial.test.is_some(),
            ..self.matching
        }
    }

    /// A run as the reference reads it.
    fn script(&self, run: &Run, matching: &MatchOptions) -> Result<Arc<Conversation>> {
        let key = (
            run.line,
            format!(
                "{} {} {}\n{}",
                matching.wildcards,
                run.ended,
                run.text,
                run.body.rest()
            ),
        );
        let scripts = || self.scripts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(script) = scripts().get(&key) {
            return Ok(script.clone());
        }

        let (pasted, played) = align(run, &mut self.reference(run)?, matching)?;
        if let Some(finding) = plain::verdict(
            &compare(&pasted, &played, matching, &Questions::default()),
            &pasted,
            &played,
        )
        .finding()
        {
            bail!(
                "the reference fails this run at line {}: {}",
                finding.line.unwrap_or(run.line),
                finding.cause
            );
        }
        Ok(scripts().entry(key).or_insert(pasted.into()).clone())
    }

    /// The arguments and the script of each run in the rubric.
    pub fn samples(&self, rubric: &Rubric) -> Result<Vec<(Vec<String>, Conversation)>> {
        let runs = rubric
            .transcripts
            .iter()
            .flat_map(|entry| runs::read(&entry.text, self).0);
        let sample = |run: Run| {
            Ok((
                run.command.args.clone(),
                Conversation::clone(&*self.script(&run, &self.matching)?),
            ))
        };
        runs.map(|claimed| sample(claimed.run)).collect()
    }

    /// The transcript's side of a run, and the program's.
    fn both_sides(
        &self,
        run: &Run,
        program: &mut Driver,
        trial: &Trial,
    ) -> Result<(Arc<Conversation>, Conversation)> {
        let matching = self.matching_for(trial);
        if trial.program.is_some() && self.reference_path.is_some() {
            let pasted = self.script(run, &matching)?;
            let played = pasted.play(program)?;
            return Ok((pasted, played));
        }
        let (pasted, played) = align(run, program, &matching)?;
        Ok((pasted.into(), played))
    }

    /// A warning for the instructor, when the reference has played one of the rubric's runs.
    fn unchecked_result(&self, run: &Run, played: &Conversation, trial: &Trial) -> Option<String> {
        let tries_reference = trial.test.is_some() && trial.program.is_none();
        if !tries_reference || self.matching.compares_prompts() {
            return None;
        }
        let sources = self.solution.as_ref()?.files();
        let mut given: Vec<_> = sources.map(|(_, bytes)| decode(bytes)).collect();
        given.push(run.command.args.join(" ").into());
        prompts::unchecked_result(played, &given.join("\n"))
    }

    fn ensure_replayable(&self, run: &Run) -> Result<()> {
        ensure!(
            !run.command.redirected,
            "the command has a pipe or a redirection, so the run does not show all that happened; type the answers, or use `hanoi record`"
        );
        let mut lines = run.body;
        ensure!(
            lines.any(|line| self.matching.has_substance(line)),
            self.nothing_to_compare()
        );
        Ok(())
    }

    fn reference(&self, run: &Run) -> Result<Driver> {
        self.reference_launcher()?
            .start(&run.command.args, run.body.rest().len())
    }

    fn verdict(&self, run: &Run, program: &mut Driver, trial: &Trial) -> Result<Verdict> {
        if trial.comparison == Comparison::Exact {
            return plain::replay(
                run,
                program,
                &MatchOptions {
                    is_exact: true,
                    ..MatchOptions::default()
                },
            );
        }
        let matching = self.matching_for(trial);
        let (pasted, played) = self.both_sides(run, program, trial)?;
        let mut verdict = plain::verdict(
            &compare(
                &pasted,
                &played,
                &matching,
                &Questions::asked_in(&[&played]),
            ),
            &pasted,
            &played,
        );
        if let Verdict::Broken(mut finding) = verdict {
            if trial.program.is_none() {
                blame_transcript(&mut finding);
            }
            if !run.command.args.is_empty() {
                let answers = finding
                    .reproduction
                    .input
                    .map(|answers| format!(", then {answers}"));
                finding.reproduction.input =
                    Some(excerpt(&run.text) + &answers.unwrap_or_default());
            }
            return Ok(Verdict::Broken(finding));
        }

        ensure!(
            matching.compares_anything_in(&pasted),
            self.nothing_to_compare()
        );
        if let Verdict::Holds { notes, .. } = &mut verdict {
            notes.extend(self.unchecked_result(run, &played, trial));
        }
        Ok(verdict)
    }

    fn start(&self, run: &Run, trial: &Trial) -> Result<Driver> {
        trial.program.map_or_else(
            || self.reference(run),
            |program| program.start(&run.command.args, run.body.rest().len()),
        )
    }

    fn replay_run<'t>(&self, pasted: runs::Pasted<'t>, trial: &Trial) -> Replayed<'t> {
        let (run, mut notes) = (pasted.run, Vec::new());
        let verdict = self.ensure_replayable(&run).and_then(|()| {
            let mut program = self.start(&run, trial)?;
            let verdict = self.verdict(&run, &mut program, trial);
            notes.extend(program.guessed().then(|| GUESSED_NOTE.into()));
            verdict
        });
        let mut replayed = Replayed {
            notes,
            ..Replayed::new(run, verdict)
        };
        if replayed.has_passed() {
            replayed.notes.extend(pasted.cut_at.map(cut_note));
        }
        if trial.rewrites && replayed.has_failed() {
            let rewrite = |mut program| plain::rewrite(&replayed.run, &mut program, &self.matching);
            replayed.rewritten = Some(self.start(&replayed.run, trial).and_then(rewrite));
        }
        replayed
    }

    fn nothing_to_compare(&self) -> &'static str {
        match self.matching.unit {
            Unit::Numbers => {
                "this run has no number outside its prompts and answers, so any program would pass it"
            }
            _ => "this run has no output to compare, so any program would pass it",
        }
    }
}

impl Lab for CustomLab {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> String {
        let folder = self.folder.canonicalize().unwrap_or_default();
        format!(
            "Lab {}",
            folder.file_name().unwrap_or_default().to_string_lossy()
        )
    }

    fn file_stem(&self) -> &str {
        NAME
    }

    fn input_help(&self) -> &'static str {
        "Run the program, and type each answer of the input followed by Enter. Commas separate the answers, and quotes are not typed."
    }

    fn checks(&self) -> Vec<Check> {
        vec![LAYOUT]
    }

    fn examine(&self, program: &Launcher, scheme: &Scheme) -> Result<Examination> {
        let (mut examination, mut passed) = (Examination::default(), Vec::new());
        for &test in &scheme.tests {
            let trial = Trial {
                program: Some(program),
                test: Some(test),
                ..Trial::default()
            };
            let runs = Verifier {
                course: self,
                trial,
            }
            .verify(&test.name(), &test.text);
            if let Some(error) = runs.iter().find(|run| run.status == Status::Error) {
                bail!("{}: {}", error.name, error.message);
            }
            let outcome = match runs.iter().find(|run| run.status == Status::Failed) {
                Some(failure) => Outcome {
                    name: test.name(),
                    ..failure.clone()
                },
                None => Outcome {
                    notes: runs[0].notes.clone(),
                    ..Outcome::new(
                        test.name(),
                        Status::Passed,
                        "the program matches this transcript",
                    )
                },
            };
            examination.tests.push(outcome.marked(test.marks));
            passed.extend(runs.into_iter().filter(|run| run.status == Status::Passed));
        }
        let layout = if passed.is_empty() {
            Verdict::Untestable("no run matches, so there is no layout to judge".into())
        } else {
            passed
                .into_iter()
                .find_map(|run| run.slip)
                .map_or(Verdict::HOLDS, Verdict::Broken)
        };
        examination.verdicts.insert(LAYOUT.name, layout);
        Ok(examination)
    }
}

/// Data that only the reference could read would fail every student, so it gets only its own code.
fn solution(reference: &Path) -> Result<Bundle> {
    let is_code = |path: &Path| {
        process::is_source(path) || path.extension().is_some_and(|ending| ending == "h")
    };
    Ok(Bundle::of_path(reference, |path| !is_code(path))?.without_unused())
}

/// Words a finding for a transcript that the reference does not print.
fn blame_transcript(finding: &mut Finding) {
    if finding.cause.fault().is_some() {
        // The transcript may be a student's, and a traceback quotes the solution.
        finding.evidence = Evidence::None;
    }
    finding.cause = finding.cause.clone().introduced("the reference differs: ");
}

impl Programs for CustomLab {
    fn includes(&self, command: &Command) -> bool {
        let stem = Path::new(&command.name).file_stem();
        let mut known = self
            .file
            .iter()
            .map(Path::new)
            .chain(self.reference_path.as_deref());
        known.any(|name| name.file_stem() == stem)
            || (command.is_program && process::is_source(Path::new(&command.name)))
    }
}

impl Course for CustomLab {
    fn labs(&self) -> Vec<&dyn Lab> {
        vec![self]
    }

    fn declared(&self) -> Option<&dyn Lab> {
        Some(self)
    }

    fn named_by_file(&self, path: &Path) -> Option<&dyn Lab> {
        process::is_source(path).then_some(self)
    }

    fn facts(&self) -> CourseFacts {
        let folder = self
            .reference_path
            .as_deref()
            .and_then(Path::parent)
            .unwrap_or(Path::new(""));
        let files = self.solution.iter().flat_map(Bundle::files);
        CourseFacts {
            rubric_keys: rubric::KEYS,
            example_commands: "`$ python3 median.py` or `$ ./median`",
            private_files: files.map(|(path, _)| folder.join(path)).collect(),
            has_secrets: true,
        }
    }

    fn prepare(&self, runner: &Toolchain) -> Result<()> {
        let Some(solution) = &self.solution else {
            return Ok(());
        };
        let launcher = runner.reference_launcher(solution.clone())?;
        if let Some(fault) = launcher.compile_error() {
            bail!("the reference {fault}");
        }
        self.reference.get_or_init(|| launcher);
        Ok(())
    }

    fn assign<'t>(&'t self, text: &'t str) -> Assignment<'t> {
        let (runs, strays) = runs::read(text, self);
        let assigned = runs
            .into_iter()
            .map(|runs::Pasted { run, .. }| AssignedRun {
                lab: Some(NAME),
                suits_a_program: true,
                is_mere_mention: !run.has_command_line() || self.reference_path.is_none(),
                flaw: self.ensure_replayable(&run).err(),
                run,
            });
        Assignment {
            runs: assigned.collect(),
            strays,
        }
    }

    fn validate(&self, tests: &[ScoredTest]) -> Result<Vec<String>> {
        ensure!(
            !tests.is_empty(),
            "{}, line 1: a custom lab needs [[transcripts]], and this has none",
            self.rubric_path.display()
        );
        let (mut notes, mut said) = (Vec::new(), std::collections::HashSet::new());
        for test in tests.iter().filter(|_| self.solution.is_some()) {
            let trial = Trial {
                test: Some(test),
                ..Trial::default()
            };
            for run in (Verifier {
                course: self,
                trial,
            })
            .verify(&test.name(), &test.text)
            {
                ensure!(!run.is_amiss(), "{}: {}", run.place(), run.message);
                if let Some(slip) = run
                    .slip
                    .as_ref()
                    .filter(|_| self.settings.get().is_some_and(|settings| settings.1))
                {
                    bail!(
                        "{}: the reference would lose the `layout` points: {}",
                        slip.place.as_deref().unwrap_or_default(),
                        slip.cause
                    );
                }
                notes.extend(
                    run.notes
                        .iter()
                        .filter(|&note| said.insert(note.clone()))
                        .map(|note| format!("{}: {note}", run.name)),
                );
            }
        }
        Ok(notes)
    }

    fn replay<'t>(&'t self, text: &'t str, trial: &Trial) -> Result<Replay<'t>> {
        let (runs, strays) = runs::read(text, self);
        ensure!(
            !runs.is_empty() || !strays.is_empty(),
            "no run found: {}",
            what_a_run_is(self)
        );
        Ok(Replay {
            runs: runs
                .into_iter()
                .map(|pasted| self.replay_run(pasted, trial))
                .collect(),
            strays,
        })
    }

    fn record(&self, program: Option<&Launcher>, args: &[String]) -> Result<Recording> {
        let name = program.map_or(
            &*self.settings.get().context("no rubric")?.0,
            Launcher::name,
        );
        Ok(Recording {
            command_line: command_line_of(name, args),
            program: program
                .map_or_else(|| self.reference_launcher(), Ok)?
                .start(args, 0)?,
        })
    }
}
