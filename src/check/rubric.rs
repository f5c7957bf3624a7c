//! The rubric: points, visibility, limits, the file to look for and further transcripts.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::num::NonZeroU32;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use toml::Spanned;

use super::catalogue::{self, Check};
use crate::labs::hanoi::Exercise;
use crate::outcome::{Points, Visibility};
use crate::process::Limits;
use crate::text::{self, files};
use crate::transcript::{self, Call};

#[derive(Default)]
pub struct Rubric {
    pub lab: Option<Exercise>,
    pub file: Option<String>,
    pub limits: Limits,
    pub transcripts: Vec<ScoredTranscript>,
    game: Table,
    solver: Table,
}

pub struct ScoredTranscript {
    /// As the rubric gives it, relative to the rubric's folder.
    pub path: PathBuf,
    pub text: String,
    pub points: Points,
    pub visibility: Visibility,
    /// The labs of the runs that a program can be given.
    pub labs: Vec<Exercise>,
}

type Table = BTreeMap<Spanned<String>, Entry>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    lab: Option<Exercise>,
    file: Option<Spanned<String>>,
    #[serde(default)]
    limits: WrittenLimits,
    #[serde(default)]
    game: Table,
    #[serde(default)]
    solver: Table,
    #[serde(default)]
    transcripts: Vec<WrittenTranscript>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { points = 5 }")]
struct Entry {
    points: Option<Points>,
    #[serde(default)]
    visibility: Visibility,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenLimits {
    timeout: Option<Spanned<f64>>,
    memory_mib: Option<NonZeroU32>,
    processes: Option<NonZeroU32>,
    file_mib: Option<NonZeroU32>,
    output_mib: Option<NonZeroU32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenTranscript {
    path: Spanned<PathBuf>,
    points: Points,
    #[serde(default)]
    visibility: Visibility,
}

/// A place in the rubric's text, and what is wrong there.
type Flaw = (Range<usize>, String);

impl Rubric {
    pub fn load(path: Option<&Path>) -> Result<Rubric> {
        let Some(path) = path else {
            return Ok(Rubric::default());
        };
        let bytes = files::read(path, files::MIB)
            .with_context(|| format!("cannot read {}", path.display()))?;
        let text = text::decode(&bytes);
        Rubric::parse(&text, files::folder_of(path)).map_err(|(span, message)| {
            let line = 1 + text
                .bytes()
                .take(span.start)
                .filter(|&byte| byte == b'\n')
                .count();
            anyhow!(
                "{}, line {line}: {}",
                path.display(),
                message.trim().replace('\n', "; ")
            )
        })
    }

    fn parse(text: &str, folder: &Path) -> Result<Rubric, Flaw> {
        let written: Written = toml::from_str(text)
            .map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()))?;
        for (lab, table) in [
            (Exercise::Game, &written.game),
            (Exercise::Solver, &written.solver),
        ] {
            let names: Vec<_> = catalogue::checks(lab)
                .iter()
                .map(|check| check.name)
                .collect();
            if let Some(key) = table
                .keys()
                .find(|key| !names.contains(&key.get_ref().as_str()))
            {
                return Err((
                    key.span(),
                    format!(
                        "unknown check `{key}`; the {} has {}",
                        lab.name(),
                        names.join(", ")
                    ),
                ));
            }
        }
        if let Some(file) = written
            .file
            .as_ref()
            .filter(|file| file.get_ref().is_empty() || file.get_ref().contains(['/', '\\']))
        {
            return Err((
                file.span(),
                "`file` is a file's name, such as \"tower.py\", with no folder".into(),
            ));
        }
        Ok(Rubric {
            lab: written.lab,
            file: written.file.map(Spanned::into_inner),
            limits: written.limits.resolve()?,
            transcripts: written
                .transcripts
                .into_iter()
                .map(|entry| entry.load(folder))
                .collect::<Result<_, _>>()?,
            game: written.game,
            solver: written.solver,
        })
    }

    /// The lab that the rubric names, or that its file's name implies.
    pub fn named_lab(&self) -> Option<Exercise> {
        self.lab
            .or_else(|| Exercise::of_file(Path::new(self.file.as_ref()?)))
    }

    /// The checks that carry points, in order.
    pub fn checks(
        &self,
        lab: Exercise,
    ) -> impl Iterator<Item = (&'static Check, Points, Visibility)> {
        let table = if lab == Exercise::Game {
            &self.game
        } else {
            &self.solver
        };
        catalogue::checks(lab).iter().filter_map(move |check| {
            let entry = table.get(check.name).copied().unwrap_or_default();
            let points = entry.points.unwrap_or(check.points);
            (points > Points::ZERO).then_some((check, points, entry.visibility))
        })
    }

    pub fn transcripts_for(&self, lab: Exercise) -> impl Iterator<Item = &ScoredTranscript> {
        self.transcripts
            .iter()
            .filter(move |entry| entry.points > Points::ZERO && entry.labs.contains(&lab))
    }

    /// The name and points of everything that is scored.
    pub fn columns(&self, lab: Exercise) -> Vec<(String, Points)> {
        let transcripts = self
            .transcripts_for(lab)
            .map(|entry| (entry.name(), entry.points));
        self.checks(lab)
            .map(|(check, points, _)| (check.name.into(), points))
            .chain(transcripts)
            .collect()
    }

    /// The default rubric, written out with comments.
    pub fn template() -> String {
        let Limits {
            cpu,
            memory_mib,
            processes,
            file_mib,
            output_mib,
        } = Limits::default();
        let mut text = format!(
            r#"# Use with `hanoi check --rubric` or `hanoi grade --rubric`.
# These are the defaults, so any line may be left out.

# The file to look for in each submission, and its lab: "game" or "solver".
# file = "lab5.py"
# lab = "game"

# For one run of a program. `timeout` is CPU seconds; `output_mib` is beyond what is expected.
[limits]
timeout = {}
memory_mib = {memory_mib}
processes = {processes}
file_mib = {file_mib}
output_mib = {output_mib}

# A check with 0 points is not run. For Gradescope, any check may also have
# visibility = "visible", "hidden", "after_due_date" or "after_published", as in
#   victory = {{ points = 10, visibility = "after_due_date" }}"#,
            cpu.as_secs()
        );
        for lab in Exercise::ALL {
            let _ = writeln!(text, "\n[{}]", lab.name());
            for check in catalogue::checks(lab) {
                let _ = writeln!(
                    text,
                    "{:37}# {}",
                    format!("{} = {{ points = {} }}", check.name, check.points),
                    check.rule
                );
            }
        }
        text + r#"
# Further transcripts that a program must match. A path is relative to this file.
# [[transcripts]]
# path = "transcripts/handout.txt"
# points = 5
"#
    }
}

impl WrittenLimits {
    fn resolve(self) -> Result<Limits, Flaw> {
        let default = Limits::default();
        let cpu = self.timeout.map(|seconds| {
            Limits::cpu_from(*seconds.get_ref()).map_err(|flaw| (seconds.span(), flaw.into()))
        });
        Ok(Limits {
            cpu: cpu.transpose()?.unwrap_or(default.cpu),
            memory_mib: self.memory_mib.map_or(default.memory_mib, NonZeroU32::get),
            processes: self.processes.map_or(default.processes, NonZeroU32::get),
            file_mib: self.file_mib.map_or(default.file_mib, NonZeroU32::get),
            output_mib: self.output_mib.map_or(default.output_mib, NonZeroU32::get),
        })
    }
}

impl WrittenTranscript {
    fn load(self, folder: &Path) -> Result<ScoredTranscript, Flaw> {
        let (span, path) = (self.path.span(), self.path.into_inner());
        let flaw = |problem: String| (span.clone(), format!("{}: {problem}", path.display()));
        let bytes = files::read(&folder.join(&path), transcript::MAX_BYTES)
            .map_err(|error| flaw(format!("cannot read it: {error}")))?;
        let text = text::decode(&bytes).into_owned();
        let transcript::Transcript { runs, strays } = transcript::read(&text);
        if let Some(stray) = strays.first() {
            return Err(flaw(format!(
                "{} at its line {} lies outside every run",
                stray.what, stray.line
            )));
        }
        let mut labs = Vec::new();
        for run in &runs {
            match &run.call {
                Call::Unusable(reason) => {
                    return Err(flaw(format!("at its line {}, {reason}", run.line)));
                }
                call => labs.extend(call.lab().filter(|_| !run.command.needs_engine())),
            }
        }
        if labs.is_empty() {
            return Err(flaw(
                "it holds no run that a student's program can be given".into(),
            ));
        }
        Ok(ScoredTranscript {
            path,
            text,
            points: self.points,
            visibility: self.visibility,
            labs,
        })
    }
}

impl ScoredTranscript {
    pub fn name(&self) -> String {
        text::visible(&self.path.to_string_lossy()).into_owned()
    }
}
