//! Finding the tests that a lab lacks: inputs on which programs that pass every transcript differ from the reference.

mod choose;
mod edge_cases;
mod inputs;
mod mutate;
mod oddness;
mod shrink;

use std::collections::HashSet;

use anyhow::Result;
use rayon::prelude::*;

use crate::compare::{Conversation, MatchOptions, Questions, compare};
use crate::finding::{Finding, Invocation};
use crate::process::Launcher;
use crate::session::Spawn;
use inputs::Inputs;
use oddness::{Oddness, Usual};

/// After so many differences, more would only repeat what is known of a program.
const MOST_DIFFERENCES: usize = 25;
/// Each costs seconds.
const MOST_RUNAWAYS: usize = 2;

/// A student's program that passes every transcript.
pub struct Candidate {
    pub student: String,
    pub program: Launcher,
}

/// An input, with what the reference makes of it.
#[derive(Clone)]
pub struct Case {
    pub args: Vec<String>,
    pub script: Conversation,
    oddness: Oddness,
}

pub struct Proposal {
    pub case: Case,
    /// Each candidate that differs, by its index, and how.
    pub exposed: Vec<(usize, Finding)>,
}

pub struct Explorer<'a> {
    reference: &'a Launcher,
    matching: MatchOptions,
    samples: &'a [(Vec<String>, Conversation)],
    usual: Usual,
}

impl Case {
    pub fn invocation(&self) -> Invocation {
        input_of(&self.args, &self.script)
    }

    pub fn is_unlike_the_samples(&self) -> bool {
        self.oddness.is_high()
    }

    /// Smaller is plainer, and then shorter.
    fn rank(&self) -> (Oddness, usize, usize) {
        let lines = [self.args.clone(), self.script.answers()].concat();
        (self.oddness, lines.len(), lines.concat().len())
    }
}

impl<'a> Explorer<'a> {
    /// `samples` are the arguments and the script of each run in the rubric.
    pub fn new(
        reference: &'a Launcher,
        matching: MatchOptions,
        samples: &'a [(Vec<String>, Conversation)],
    ) -> Self {
        let inputs: Vec<_> = samples
            .iter()
            .map(|(args, script)| input_of(args, script))
            .collect();
        Explorer {
            reference,
            matching: MatchOptions {
                wildcards: false,
                ..matching
            },
            samples,
            usual: Usual::of(&inputs),
        }
    }

    /// Tries so many inputs. `advance` is called after each input on the reference, and after each candidate.
    pub fn propose(
        &self,
        candidates: &[Candidate],
        runs: usize,
        seed: u64,
        advance: &(dyn Fn() + Sync),
    ) -> Result<Vec<Proposal>> {
        let mut cases = self.generate(runs, seed, advance)?;
        cases.sort_by_cached_key(Case::rank);
        let differences = candidates.par_iter().with_max_len(1).map(|candidate| {
            let differences = self.differences(&cases, &candidate.program.apart());
            advance();
            differences
        });
        choose::cover(
            self,
            &cases,
            candidates,
            differences.collect::<Result<_>>()?,
        )
    }

    fn generate(&self, runs: usize, seed: u64, advance: &dyn Fn()) -> Result<Vec<Case>> {
        let source = self
            .reference
            .source_of(&self.reference.name().to_string_lossy());
        let mut inputs = Inputs::new(self.samples, &source.unwrap_or_default(), seed);
        let (mut cases, mut seen) = (Vec::new(), HashSet::new());
        for _ in 0..runs {
            let mut plan = inputs.next_plan();
            let mut reference = self.reference.start(&plan.args, 0)?;
            let script =
                Conversation::record(&mut reference, |asked| inputs.answer(&mut plan, asked))?;
            drop(reference);

            if let Some(case) = self.confirmed(plan.args, script)?
                && seen.insert(case.invocation())
            {
                inputs.learn_from(&case);
                cases.push(case);
            }
            advance();
        }
        Ok(cases)
    }

    /// What the reference makes of exactly this input, if that could be a test.
    fn case(&self, input: &Invocation) -> Result<Option<Case>> {
        let mut answers = input.answers.iter().cloned();
        let script = Conversation::record(&mut self.reference.start(&input.args, 0)?, |_| {
            answers.next()
        })?;
        self.confirmed(input.args.clone(), script)
    }

    /// A test needs a reference that ends well, prints something, and does the same a second time.
    fn confirmed(&self, args: Vec<String>, script: Conversation) -> Result<Option<Case>> {
        if script.fault.is_some()
            || !self.matching.compares_anything_in(&script)
            || !script.can_be_written()
        {
            return Ok(None);
        }
        let again = script.play(&mut self.reference.start(&args, 0)?)?;
        let oddness = self.usual.oddness(&input_of(&args, &script));
        Ok((again == script).then_some(Case {
            args,
            script,
            oddness,
        }))
    }

    fn finding(&self, case: &Case, program: &Launcher) -> Result<Option<Finding>> {
        let mut driver = program.start(&case.args, case.script.session().len())?;
        let played = case.script.play(&mut driver)?;
        let judgement = compare(
            &case.script,
            &played,
            &self.matching,
            &Questions::asked_in(&[&played]),
        );
        Ok(judgement
            .wrong()
            .next()
            .map(|wrong| wrong.finding(&case.script, &played)))
    }

    /// The indexes of the plainest cases on which a program differs.
    fn differences(&self, cases: &[Case], program: &Launcher) -> Result<Vec<usize>> {
        let (mut differences, mut runaways) = (Vec::new(), 0);
        for (index, case) in cases.iter().enumerate() {
            if let Some(finding) = self.finding(case, program)? {
                differences.push(index);
                runaways += usize::from(is_runaway(&finding));
            }
            if differences.len() == MOST_DIFFERENCES || runaways == MOST_RUNAWAYS {
                break;
            }
        }
        Ok(differences)
    }
}

fn input_of(args: &[String], script: &Conversation) -> Invocation {
    Invocation {
        args: args.into(),
        answers: script.answers(),
    }
}

fn is_runaway(finding: &Finding) -> bool {
    finding.cause.fault().is_some_and(|fault| fault.is_slow())
}
