//! Making up inputs from the sample runs, and from earlier inputs that showed something new.

use std::collections::{BTreeMap, HashSet, VecDeque};

use super::edge_cases;
use super::mutate::Mutator;
use super::{Case, input_of};
use crate::compare::{Conversation, Exchange};
use crate::finding::Invocation;
use crate::text::regex;

/// A dialogue is cut off here, or at some times the longest sample's length.
const LEAST_ANSWERS: usize = 40;

pub struct Inputs {
    mutator: Mutator,
    samples: Vec<Invocation>,
    /// Inputs that are too telling to leave to chance.
    edge_cases: Vec<Invocation>,
    /// The inputs that made the reference print a kind of line, or a pair of them, for the first time.
    novel: Vec<Invocation>,
    shapes_seen: HashSet<(String, String)>,
    tried: HashSet<Invocation>,
    /// What the samples answer to each prompt.
    answers_to: BTreeMap<String, Vec<String>>,
    most_answers: usize,
}

/// An input whose answers run out when the reference asks for more than was planned.
pub struct Plan {
    pub args: Vec<String>,
    answers: VecDeque<String>,
    room: usize,
    /// One in so many made-up answers is changed.
    mutate_one_in: usize,
}

/// A line without its numbers.
fn shape(line: &str) -> String {
    regex!(r"\d+").replace_all(line.trim(), "0").into_owned()
}

impl Inputs {
    pub fn new(samples: &[(Vec<String>, Conversation)], source: &str, seed: u64) -> Inputs {
        let mut answers_to: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for exchange in samples.iter().flat_map(|(_, script)| &script.exchanges) {
            if let (Some(prompt), Some(answer)) = (&exchange.prompt, &exchange.answer) {
                answers_to
                    .entry(shape(prompt))
                    .or_default()
                    .push(answer.clone());
            }
        }

        let samples: Vec<_> = samples
            .iter()
            .map(|(args, script)| input_of(args, script))
            .collect();
        let seen = samples
            .iter()
            .flat_map(|sample| [&sample.args[..], &sample.answers].concat());
        let longest = samples.iter().map(|sample| sample.answers.len()).max();
        Inputs {
            mutator: Mutator::new(seen.collect(), source, seed),
            edge_cases: edge_cases::inputs(&samples),
            novel: Vec::new(),
            shapes_seen: HashSet::new(),
            tried: samples.iter().cloned().collect(),
            answers_to,
            most_answers: LEAST_ANSWERS.max(6 * longest.unwrap_or_default()),
            samples,
        }
    }

    pub fn next_plan(&mut self) -> Plan {
        const MOST_TRIES: usize = 20;
        self.edge_cases.retain(|input| !self.tried.contains(input));
        let mut input = self
            .edge_cases
            .pop()
            .unwrap_or_else(|| self.changed_input());
        for _ in 0..MOST_TRIES {
            if self.tried.insert(input.clone()) {
                break;
            }
            input = self.changed_input();
        }
        Plan {
            args: input.args,
            room: self.most_answers.max(input.answers.len()),
            answers: input.answers.into(),
            mutate_one_in: [4, 12, 1000][self.mutator.below(3)],
        }
    }

    fn changed_input(&mut self) -> Invocation {
        let mutator = &mut self.mutator;
        let parents = if self.novel.is_empty() || mutator.below(2) == 0 {
            &self.samples
        } else {
            &self.novel
        };
        let mut input = mutator.pick(parents).unwrap_or_default();

        // A long dialogue is often better finished afresh than changed in one place.
        if input.answers.len() > 3 && mutator.below(3) == 0 {
            input.answers.truncate(mutator.below(input.answers.len()));
            return input;
        }
        for _ in 0..[1, 1, 2, 2, 3][mutator.below(5)] {
            if mutator.below(input.args.len() + input.answers.len()) < input.args.len() {
                mutator.change(&mut input.args);
            } else if !input.answers.is_empty() {
                mutator.change(&mut input.answers);
            }
        }
        input
    }

    /// The plan's next answer, or else one like those that the samples give to this prompt.
    pub fn answer(&mut self, plan: &mut Plan, asked: &Exchange) -> Option<String> {
        plan.room = plan.room.checked_sub(1)?;
        if let Some(answer) = plan.answers.pop_front() {
            return Some(answer);
        }

        let mutator = &mut self.mutator;
        let all = || self.answers_to.values().flatten().cloned().collect();
        let known = self
            .answers_to
            .get(&shape(asked.prompt.as_deref()?))
            .cloned();
        let answer = mutator.pick(&known.unwrap_or_else(all))?;
        Some(if mutator.below(plan.mutate_one_in) == 0 {
            mutator.changed_line(&answer)
        } else if mutator.below(2) == 0 {
            mutator.redrawn(&answer)
        } else {
            answer
        })
    }

    pub fn learn_from(&mut self, case: &Case) {
        let lines = case
            .script
            .exchanges
            .iter()
            .flat_map(|exchange| exchange.lines.iter().chain(&exchange.prompt));
        let mut shapes: Vec<_> = lines.map(|line| shape(line)).collect();
        shapes.push("the end".into());

        let before = self.shapes_seen.len();
        self.shapes_seen.extend(
            shapes
                .windows(2)
                .map(|pair| (pair[0].clone(), pair[1].clone())),
        );
        if self.shapes_seen.len() > before {
            self.novel.push(case.invocation());
        }
    }
}
