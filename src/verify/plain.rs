//! Replaying a run with nothing but the program to tell its answers from its output.

use anyhow::Result;

use crate::compare::{Conversation, Judgement, MATCHES, MatchOptions, Questions, align, compare};
use crate::finding::Verdict;
use crate::session::Driver;
use crate::transcript::Run;

pub fn replay(run: &Run, program: &mut Driver, options: &MatchOptions) -> Result<Verdict> {
    let (pasted, played) = align(run, program, options)?;
    let judgement = compare(&pasted, &played, options, &Questions::default());
    Ok(verdict(
        &judgement.doubting_the_transcript(&pasted),
        &pasted,
        &played,
    ))
}

pub fn verdict(judgement: &Judgement, expected: &Conversation, played: &Conversation) -> Verdict {
    if let Some(wrong) = judgement.wrong().next() {
        return wrong.finding(expected, played).into();
    }
    let remark = if expected.is_left_waiting() {
        "unfinished: left waiting for input"
    } else {
        MATCHES
    };
    Verdict::Holds {
        remark: remark.into(),
        notes: Vec::new(),
        slip: judgement
            .slip()
            .map(|slip| slip.finding(expected, played).into()),
    }
}
