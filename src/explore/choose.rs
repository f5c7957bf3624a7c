//! Choosing a few inputs that between them expose every program that differs.

use std::cmp::Reverse;

use anyhow::Result;
use rayon::prelude::*;

use super::shrink::shrink;
use super::{Candidate, Case, Explorer, Proposal};

/// `cases` are in order of plainness, and `differences` has the indexes of those on which each candidate differs.
pub fn cover(
    explorer: &Explorer,
    cases: &[Case],
    candidates: &[Candidate],
    mut differences: Vec<Vec<usize>>,
) -> Result<Vec<Proposal>> {
    let mut proposals = Vec::new();
    while let Some((index, students)) = widest_of_the_plainest(cases, &differences) {
        let programs: Vec<_> = students
            .iter()
            .map(|&student| &candidates[student].program)
            .collect();
        let case = shrink(explorer, cases[index].clone(), &programs)?;

        let findings = candidates
            .par_iter()
            .map(|candidate| explorer.finding(&case, &candidate.program.apart()));
        let findings = findings
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .enumerate();
        let exposed: Vec<_> = findings
            .filter_map(|(student, finding)| Some((student, finding?)))
            .collect();

        // A program that differed only by chance is not tried again either.
        for student in students
            .into_iter()
            .chain(exposed.iter().map(|&(student, _)| student))
        {
            differences[student].clear();
        }
        if !exposed.is_empty() {
            proposals.push(Proposal { case, exposed });
        }
    }
    drop_redundant(&mut proposals);
    Ok(proposals)
}

/// Among the plainest cases that expose anyone still hidden, the one that exposes most, and whom.
fn widest_of_the_plainest(
    cases: &[Case],
    differences: &[Vec<usize>],
) -> Option<(usize, Vec<usize>)> {
    let mut students_of = vec![Vec::new(); cases.len()];
    for (student, indexes) in differences.iter().enumerate() {
        indexes
            .iter()
            .for_each(|&index| students_of[index].push(student));
    }
    let exposing = students_of
        .into_iter()
        .enumerate()
        .filter(|(_, students)| !students.is_empty());
    exposing.min_by_key(|(index, students)| (cases[*index].oddness, Reverse(students.len())))
}

/// Drops each proposal whose students are all exposed by others that are no odder.
fn drop_redundant(proposals: &mut Vec<Proposal>) {
    for at in (0..proposals.len()).rev() {
        let proposal = proposals.remove(at);
        let is_exposed_elsewhere = |&(student, _): &(usize, _)| {
            let mut as_plain = proposals
                .iter()
                .filter(|other| other.case.oddness <= proposal.case.oddness);
            as_plain.any(|other| other.exposed.iter().any(|&(exposed, _)| exposed == student))
        };
        if !proposal.exposed.iter().all(is_exposed_elsewhere) {
            proposals.insert(at, proposal);
        }
    }
}
