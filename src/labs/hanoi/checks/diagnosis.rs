//! What looking into a Python program adds: the `code` checks, and the line at fault.

use std::collections::HashMap;

use anyhow::Result;

use super::catalogue::{GameCheck, Listed, SolverCheck};
use super::is_code;
use super::probe::{Probe, Report, Task};
use super::scorecard::Scorecard;
use crate::finding::{CheckCategory, Evidence, Finding, Invocation, Source, Verdict};
use crate::labs::hanoi::cause::HanoiCause;
use crate::text::{excerpt, visible};

const ALWAYS_TRUE: &str = "a test such as `x == \"A\" or \"a\"` is always true, because \"a\" alone counts as true; write `x == \"A\" or x == \"a\"`";

/// The functions that stood in when a check was judged.
pub type StoodIn<C> = HashMap<C, Vec<&'static str>>;

/// A check that calls something in the student's file.
pub trait Contract: Listed {
    const MODULE: &str;

    /// What the file calls it.
    fn defined_as(self) -> &'static str {
        self.entry().name
    }

    /// The function that is in charge of what a check of play judges.
    fn caller(self) -> &'static str {
        "main"
    }
}

impl Contract for GameCheck {
    const MODULE: &str = "hanoi_game_contracts";
}

impl Contract for SolverCheck {
    const MODULE: &str = "hanoi_solver_contracts";

    fn defined_as(self) -> &'static str {
        "Hanoi"
    }

    fn caller(self) -> &'static str {
        match self {
            Self::LegalMoves | Self::Solved | Self::FewestMoves => "solve",
            _ => "main",
        }
    }
}

/// The code checks, whether or not they carry points.
fn contracts<C: Listed>() -> impl Iterator<Item = C> {
    C::ALL.iter().copied().filter(|&check| is_code(check))
}

/// The functions that are wrong in themselves, as opposed to merely unused.
pub fn wrong_functions<C: Listed>(card: &Scorecard<C>) -> Vec<C> {
    let is_wrong = |&check: &C| {
        let finding = card.finding(check);
        finding.is_some_and(|finding| {
            !matches!(finding.cause.of_lab(), Some(HanoiCause::NeverCalled(_)))
        })
    };
    contracts().filter(is_wrong).collect()
}

/// Judges the code checks. If `played` is given, a right function must also be called in that run.
pub fn judge_contracts<C: Contract>(
    probe: &Probe,
    played: Option<Task>,
    card: &mut Scorecard<C>,
) -> Result<()> {
    let task = |check: C| Task::Contract {
        module: C::MODULE,
        name: check.entry().name,
        defined_as: check.defined_as(),
    };
    let tasks: Vec<_> = contracts().map(task).chain(played).collect();
    let mut reports = probe.run(&tasks)?.into_iter();
    for (check, report) in contracts::<C>().zip(&mut reports) {
        card.record(check, Some(verdict_of(report)));
    }

    for source in reports.flat_map(|report| report.unused).map(Source::from) {
        let check = contracts().find(|check: &C| check.entry().name == source.function);
        if let Some(check) = check.filter(|&check| card.holds(check)) {
            let mut finding = Finding::new(HanoiCause::NeverCalled(check.entry().name));
            finding.source = Some(Source::new(&source.file, "main", None));
            card.record(check, Some(finding.into()));
        }
    }
    Ok(())
}

fn verdict_of(mut report: Report) -> Verdict {
    if report.does_not_compile {
        return Verdict::Untestable("the file does not compile".into());
    }
    if let Some(cause) = report.failure {
        return Finding::new(cause.introduced("called alone, it ")).into();
    }
    let Some(problem) = &report.problem else {
        return Verdict::HOLDS;
    };

    let shown = |lines: &[String]| lines.iter().map(|line| excerpt(line)).collect::<Vec<_>>();
    let mut finding = Finding::new(HanoiCause::BrokenContract {
        problem: visible(problem).into_owned(),
        exception: report.exception.take(),
    });
    finding.evidence = Evidence::compared(shown(&report.expected), shown(&report.printed));
    point(&mut finding, report);
    finding.into()
}

fn point(finding: &mut Finding, report: Report) {
    finding.source = report.site.map(Source::from);
    if report.is_always_true {
        finding.hint = Some(ALWAYS_TRUE.into());
    }
}

/// The finding for `starts`, if this run defines `main` and ends without calling it.
pub fn forgotten_main(probe: &Probe, run: Invocation) -> Result<Option<Finding>> {
    let calls_main = false;
    let reports = probe.run(&[Task::Unused { run, calls_main }])?;
    let mut unused = reports
        .into_iter()
        .flat_map(|report| report.unused)
        .map(Source::from);
    Ok(unused
        .find(|source| source.function == "main")
        .map(|source| Finding {
            source: Some(source),
            ..Finding::new(HanoiCause::MainNotCalled)
        }))
}

/// Points each finding that came from a run to the line at fault.
pub fn locate<C: Contract>(
    probe: &Probe,
    calls_main: bool,
    stand_ins: &StoodIn<C>,
    card: &mut Scorecard<C>,
) -> Result<()> {
    let wrong: Vec<_> = wrong_functions(card)
        .iter()
        .map(|check| check.entry().name)
        .collect();
    let (mut checks, mut tasks) = (Vec::new(), Vec::new());
    for check in card.wanted() {
        if let Some(finding) = card
            .finding(check)
            .filter(|finding| finding.source.is_none())
            && let Some(run) = finding.reproduction.invocation.clone()
        {
            // The board that stands in the start's place was printed rightly.
            let lacks_start = matches!(finding.cause.of_lab(), Some(HanoiCause::StartNotPrinted));
            checks.push(check);
            tasks.push(Task::Locate {
                run,
                calls_main,
                wrong: wrong.clone(),
                stand_ins: stand_ins.get(&check).cloned().unwrap_or_default(),
                text: finding
                    .reproduction
                    .wrong_text
                    .clone()
                    .filter(|_| !lacks_start),
                is_layout: check.entry().kind == CheckCategory::Format,
                caller: if matches!(finding.cause.of_lab(), Some(HanoiCause::IgnoresCount(_))) {
                    "main"
                } else {
                    check.caller()
                },
            });
        }
    }

    for (check, report) in checks.into_iter().zip(probe.run(&tasks)?) {
        if let Some(finding) = card.finding_mut(check) {
            point(finding, report);
        }
    }
    Ok(())
}
