//! The steps of a test, and how a transcript shows them.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::compare::{Conversation, MatchOptions, Medium, list_input};
use crate::text::python::names_in;
use crate::text::{excerpt, quote};
use crate::transcript::{SEED_VARIABLE, writer};
use crate::verify::command_line_of;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub steps: Vec<Step>,
    /// Whether a run finds the files that the earlier ones wrote.
    pub carries_files: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub form: Form,
    /// For a session, the name by which the program is imported.
    pub args: Vec<String>,
    pub seed: Option<u64>,
    pub expected: Conversation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    Run,
    /// `typed` has, for each statement, the answers to its own prompts.
    Session {
        typed: Vec<Vec<String>>,
    },
    Pair {
        input: String,
    },
    File {
        name: PathBuf,
    },
}

impl Scenario {
    pub fn conversations(&self) -> impl Iterator<Item = &Conversation> {
        self.steps.iter().map(|step| &step.expected)
    }

    /// Whether it has a step, and each step a turn and, if it is a session, a module.
    pub fn is_whole(&self) -> bool {
        let is_whole = |step: &Step| {
            !step.expected.exchanges.is_empty()
                && (step.expected.medium != Medium::Session || !step.args.is_empty())
        };
        !self.steps.is_empty() && self.steps.iter().all(is_whole)
    }

    pub fn compares_anything(&self, options: &MatchOptions) -> bool {
        self.conversations()
            .any(|run| options.compares_anything_in(run))
    }

    pub fn medium(&self) -> Option<Medium> {
        self.conversations().next().map(|run| run.medium)
    }

    /// Everything that a program is given, in order.
    pub fn input(&self) -> Vec<String> {
        self.steps.iter().flat_map(Step::input).collect()
    }

    /// A few words by which a report can name it.
    pub fn label(&self) -> Option<String> {
        const MOST_CHARACTERS: usize = 36;
        let label = self
            .steps
            .iter()
            .filter_map(Step::label)
            .collect::<Vec<_>>()
            .join("; ");
        let end = label
            .char_indices()
            .nth(MOST_CHARACTERS)
            .map(|(end, _)| end);
        Some(end.map_or(label.clone(), |end| format!("{}…", &label[..end])))
            .filter(|label| !label.is_empty())
    }
}

impl Step {
    /// The arguments, then the answers, the statements or the lines of input.
    pub fn input(&self) -> Vec<String> {
        match &self.form {
            Form::Run => [self.args.clone(), self.expected.answers()].concat(),
            Form::Session { .. } => self.expected.answers(),
            Form::Pair { input } => input.lines().map(String::from).collect(),
            Form::File { .. } => Vec::new(),
        }
    }

    /// What would give this step away: each statement of a session, or else its whole input.
    pub fn secrets(&self) -> Vec<String> {
        match self.form {
            Form::Session { .. } => self.input(),
            _ => vec![format!("{:?} {:?}", self.seed, self.input())],
        }
    }

    fn label(&self) -> Option<String> {
        let mut parts = Vec::from_iter(self.seed.map(|seed| format!("seed {seed}")));
        match self.form {
            Form::Session { .. } if self.input().len() > 2 => {
                let names = names_in(&self.input().join("\n"));
                parts.extend(names.split(' ').map(excerpt));
            }
            Form::Session { .. } => {
                parts.extend(self.input().iter().map(|statement| excerpt(statement)))
            }
            _ => parts.extend(self.input().iter().map(|line| quote(line))),
        }
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    /// How a person would repeat it, as far as the program got.
    pub fn described(&self, program: &Path, played: &Conversation) -> Option<String> {
        let answers = match self.form {
            Form::Run => list_input(&played.answers()),
            Form::Pair { .. } => list_input(&self.input()),
            // The session stands above the finding.
            Form::Session { .. } => return None,
            Form::File { .. } => list_input(&self.expected.given),
        };
        if self.args.is_empty() && self.seed.is_none() {
            return answers;
        }
        let command = excerpt(
            self.command_line(program)
                .trim_start_matches("$ ")
                .trim_end(),
        );
        Some(
            command
                + &answers
                    .map(|answers| format!(", then {answers}"))
                    .unwrap_or_default(),
        )
    }

    pub fn command_line(&self, program: &Path) -> String {
        let line = match &self.form {
            Form::File { name } => writer::command_line(["cat", &name.to_string_lossy()]),
            Form::Session { .. } => writer::command_line(
                ["python3", "-i"]
                    .into_iter()
                    .chain(self.args.iter().map(String::as_str)),
            ),
            Form::Run | Form::Pair { .. } => command_line_of(program, &self.args),
        };
        match self.seed {
            Some(seed) => line.replacen("$ ", &format!("$ {SEED_VARIABLE}={seed} "), 1),
            None => line,
        }
    }
}
