//! A proposed test, and the files in which it is offered.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use super::fields::fields;
use crate::compare::Difference;
use crate::scenario::{Form, Scenario};
use crate::text::{count, excerpt};
use crate::transcript::{self, Programs};

const LONGEST_NAME: usize = 40;

pub struct Proposal {
    pub scenario: Scenario,
    pub is_plain: bool,
    /// Whether most of the programs fail it.
    pub is_doubtful: bool,
    /// Each student who fails it, and how.
    pub failing: Vec<(String, Difference)>,
    /// How many programs pass every test so far.
    pub(super) passers: usize,
    /// The numbers in it at which the reference draws a line.
    pub(super) limits: Vec<String>,
}

impl Proposal {
    pub fn is_unusual(&self) -> bool {
        !self.is_plain || self.is_doubtful
    }

    /// Another kind of test that catches the very same students most likely shows the same fault.
    pub(super) fn repeats(&self, earlier: &Proposal) -> bool {
        self.scenario == earlier.scenario
            || (self.scenario.medium() != earlier.scenario.medium()
                && self.catches_the_same_as(earlier))
    }

    pub(super) fn catches_the_same_as(&self, other: &Proposal) -> bool {
        let [own, theirs] =
            [self, other].map(|proposal| proposal.failing.iter().map(|(student, _)| student));
        own.eq(theirs)
    }

    pub fn title(&self) -> String {
        let input = self.scenario.label().unwrap_or("no input".into());
        self.feature().map_or(format!("Try {input}"), |feature| {
            format!("{feature}: {input}")
        })
    }

    /// What is most likely the point of the input.
    fn feature(&self) -> Option<String> {
        let is_session = self
            .scenario
            .steps
            .iter()
            .any(|step| matches!(step.form, Form::Session { .. }));
        let all: Vec<_> = self
            .scenario
            .input()
            .iter()
            .flat_map(|line| fields(line, is_session))
            .collect();
        let numbers: Vec<_> = all.iter().filter_map(|field| field.number).collect();
        let different: BTreeSet<_> = all.iter().map(|field| &field.text).collect();
        let features = [
            (
                numbers.iter().any(|&number| number < 0.0),
                "A negative number".into(),
            ),
            (
                self.limits.len() == 1,
                format!("The boundary {}", self.limits.concat()),
            ),
            (all.len() > 9, format!("{} values", all.len())),
            (different.len() < all.len(), "Equal values".into()),
            (numbers.contains(&0.0), "A zero".into()),
        ];
        features
            .into_iter()
            .find_map(|(applies, feature)| applies.then_some(feature))
    }

    /// A name for its files, without an ending.
    pub fn stem(&self) -> String {
        let label = self
            .scenario
            .label()
            .unwrap_or_default()
            .to_lowercase()
            .replace("\"-", "minus ")
            .replace(" -", " minus ")
            .replace("(-", " minus ");
        let words = label
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let mut stem = String::from("try");
        for word in words {
            if stem.len() + word.len() < LONGEST_NAME {
                stem.extend(["-", word]);
            }
        }
        stem
    }

    /// The ending and the text of each of its files.
    pub fn files(&self, program: &Path, programs: &dyn Programs) -> Vec<(&'static str, String)> {
        let first = &self.scenario.steps[0];
        if let Form::Pair { input } = &first.form {
            return vec![("in", input.clone()), ("out", first.expected.session())];
        }

        let mut text = self.commentary();
        for step in &self.scenario.steps {
            text += &transcript::written_run(
                &step.command_line(program),
                &step.expected.session(),
                programs,
            );
        }
        // Without a closing prompt, an empty last answer would read as none.
        let is_left_waiting = self
            .scenario
            .steps
            .last()
            .is_some_and(|step| step.form == Form::Run && step.expected.is_left_waiting());
        text.extend((!is_left_waiting).then_some("$\n"));
        vec![("txt", text)]
    }

    fn commentary(&self) -> String {
        let (failing, all) = (self.failing.len(), count(self.passers, "program"));
        let mut text = format!(
            "# check: {}\n# Of {all} that passed every test, {failing} failed this one.\n",
            self.title()
        );
        if self.is_doubtful {
            text += "# It is doubtful: with so many failing, the handout may not ask for this.\n";
        }
        if !self.is_plain {
            text +=
                "# Its input is unlike your sample runs, so a correct program may fail it too.\n";
        }
        let _ = writeln!(
            text,
            "# For example: {}",
            excerpt(&self.failing[0].1.cause.to_string())
        );
        text
    }
}
