//! The verdicts on one program's checks, as they come in.

use std::collections::HashMap;

use super::catalogue::Listed;
use crate::finding::{Finding, Verdict};

/// A check with no verdict had nothing to judge. Its prerequisites say why.
#[derive(Clone)]
pub struct Scorecard<C> {
    wanted: Vec<C>,
    verdicts: HashMap<C, Verdict>,
    notes: HashMap<C, String>,
    /// Whether any wait was inferred from silence.
    pub guessed: bool,
}

impl<C: Listed> Scorecard<C> {
    pub fn new(wanted: impl Fn(C) -> bool) -> Self {
        Scorecard {
            wanted: C::ALL
                .iter()
                .copied()
                .filter(|&check| wanted(check))
                .collect(),
            verdicts: HashMap::new(),
            notes: HashMap::new(),
            guessed: false,
        }
    }

    /// Whether the rubric gives points for a check.
    pub fn wants(&self, check: C) -> bool {
        self.wanted.contains(&check)
    }

    pub fn wanted(&self) -> Vec<C> {
        self.wanted.clone()
    }

    pub fn record(&mut self, check: C, verdict: Option<Verdict>) {
        match verdict {
            Some(verdict) => self.verdicts.insert(check, verdict),
            None => self.verdicts.remove(&check),
        };
    }

    /// Says how a verdict came about.
    pub fn note(&mut self, check: C, note: String) {
        self.notes.insert(check, note);
    }

    pub fn notes(&self) -> HashMap<&'static str, String> {
        self.notes
            .iter()
            .map(|(check, note)| (check.entry().name, note.clone()))
            .collect()
    }

    pub fn has_verdict(&self, check: C) -> bool {
        self.verdicts.contains_key(&check)
    }

    pub fn holds(&self, check: C) -> bool {
        self.verdicts.get(&check).is_some_and(Verdict::holds)
    }

    pub fn finding(&self, check: C) -> Option<&Finding> {
        self.verdicts.get(&check)?.finding()
    }

    pub fn finding_mut(&mut self, check: C) -> Option<&mut Finding> {
        match self.verdicts.get_mut(&check)? {
            Verdict::Broken(finding) => Some(finding),
            _ => None,
        }
    }

    /// How a failed check keeps others from being judged. Its cause is given if no report will show it.
    pub fn obstacle(&self, check: C) -> Option<String> {
        let finding = self.finding(check)?;
        Some(if self.wants(check) {
            check.as_obstacle().into()
        } else {
            format!("{}: {}", check.as_obstacle(), finding.cause)
        })
    }

    pub fn verdict(&self, check: C) -> Verdict {
        if let Some(verdict) = self.verdicts.get(&check) {
            return verdict.clone();
        }
        let mut prerequisites = check.prerequisites().iter();
        let obstacle = prerequisites.find_map(|&earlier| self.obstacle(earlier));
        Verdict::Untestable(obstacle.unwrap_or("nothing that it judges was seen".into()))
    }
}
