//! Any other console lab: a reference solution and pasted sample runs.

mod prompts;
mod rubric;

pub use rubric::template;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, bail, ensure};

use crate::compare::{Conversation, MatchOptions, Questions, Unit, align, compare};
use crate::finding::{CheckCategory, Evidence, Finding, Points, Verdict};
use crate::lab::{Check, Course, Examination, Lab, Transcript, Typed};
use crate::labs::hanoi::replay::mode::{OnTrial, ReplayMode};
use crate::process::{self, Bundle, Launcher, Toolchain};
use crate::rubric::{Rubric, RubricFile};
use crate::session::{Driver, Spawn};
use crate::text::{decode, excerpt};
use crate::transcript::{Command, Programs, Run};
use crate::verify::plain;

const NAME: &str = "custom";
const LAYOUT: Check = Check {
    name: "layout",
    kind: CheckCategory::Format,
    points: Points::ZERO,
    rule: "the output is laid out as in the sample runs",
};

/// A course of one lab.
pub struct CustomLab {
    folder: PathBuf,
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

pub fn is_its_file(file: &RubricFile) -> Result<bool> {
    Ok(file.heading()?.lab.as_deref() == Some(NAME))
}

pub fn is_its_rubric(rubric: &Rubric) -> bool {
    rubric
        .course
        .declared()
        .is_some_and(|lab| lab.name() == NAME)
}

impl CustomLab {
    /// Reads a custom lab's rubric. The lab serves the rest of the call.
    pub fn load(file: &RubricFile) -> Result<(&'static CustomLab, Rubric)> {
        let (reference_path, matching) = rubric::read(file)?;
        let lab: &CustomLab = Box::leak(Box::new(CustomLab {
            folder: file.folder().into(),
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
        Ok((lab, rubric))
    }

    /// The programs that the transcripts run, and the reference's name.
    fn likely_files(&self, rubric: &Rubric) -> Vec<String> {
        let runs = rubric
            .transcripts
            .iter()
            .flat_map(|entry| Transcript::read(&entry.text, self, |_| false).runs);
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

    fn matching_for(&self, rules: ReplayMode) -> MatchOptions {
        MatchOptions {
            wildcards: self.matching.wildcards && rules.is_rubrics,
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
            .flat_map(|entry| Transcript::read(&entry.text, self, |_| false).runs);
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
        rules: ReplayMode,
    ) -> Result<(Arc<Conversation>, Conversation)> {
        let matching = self.matching_for(rules);
        if rules.on_trial == OnTrial::Program && self.reference_path.is_some() {
            let pasted = self.script(run, &matching)?;
            let played = pasted.play(program)?;
            return Ok((pasted, played));
        }
        let (pasted, played) = align(run, program, &matching)?;
        Ok((pasted.into(), played))
    }

    /// A warning for the instructor, when the reference has played one of the rubric's runs.
    fn unchecked_result(
        &self,
        run: &Run,
        played: &Conversation,
        rules: ReplayMode,
    ) -> Option<String> {
        let tries_reference = rules.is_rubrics && rules.on_trial == OnTrial::Transcript;
        if !tries_reference || self.matching.compares_prompts() {
            return None;
        }
        let sources = self.solution.as_ref()?.files();
        let mut given: Vec<_> = sources.map(|(_, bytes)| decode(bytes)).collect();
        given.push(run.command.args.join(" ").into());
        prompts::unchecked_result(played, &given.join("\n"))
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

    fn replay(&self, run: &Run, program: &mut Driver, rules: ReplayMode) -> Result<Verdict> {
        if rules.is_exact() {
            return plain::replay(
                run,
                program,
                &MatchOptions {
                    is_exact: true,
                    ..MatchOptions::default()
                },
            );
        }
        let matching = self.matching_for(rules);
        let (pasted, played) = self.both_sides(run, program, rules)?;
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
            if rules.on_trial == OnTrial::Transcript {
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
            notes.extend(self.unchecked_result(run, &played, rules));
        }
        Ok(verdict)
    }

    fn is_mere_mention(&self, run: &Run) -> bool {
        !run.has_command_line() || self.reference_path.is_none()
    }

    fn answers(&self, run: &Run) -> Result<Option<Vec<Typed>>> {
        let mut lines = run.body;
        ensure!(
            !lines.any(|line| self.matching.has_wildcard(line)),
            "its wildcards would be lost"
        );
        Ok(None)
    }

    fn checks(&self) -> Vec<Check> {
        vec![LAYOUT]
    }

    fn examine(&self, _: &Launcher, _: &[&str]) -> Result<Examination> {
        Ok(Examination {
            charges_slips: Some(LAYOUT.name),
            ..Examination::default()
        })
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

    fn named_by_command(&self, command: &Command) -> Option<&dyn Lab> {
        (command.is_program || self.includes(command)).then_some(self)
    }

    fn named_by_file(&self, path: &Path) -> Option<&dyn Lab> {
        process::is_source(path).then_some(self)
    }

    fn lab_of_bare_text(&self) -> Option<&dyn Lab> {
        Some(self)
    }

    fn private_files(&self) -> Vec<PathBuf> {
        let folder = self
            .reference_path
            .as_deref()
            .and_then(Path::parent)
            .unwrap_or(Path::new(""));
        let files = self.solution.iter().flat_map(Bundle::files);
        files.map(|(path, _)| folder.join(path)).collect()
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

    fn rubric_keys(&self) -> &'static [&'static str] {
        rubric::KEYS
    }

    fn example_commands(&self) -> String {
        "`$ python3 median.py` or `$ ./median`".into()
    }
}
