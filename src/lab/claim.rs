//! Deciding which lab each run of a transcript belongs to, and how sure that is.

use std::collections::HashMap;

use super::{Course, Lab, Unknown};
use crate::text::lines::Lines;
use crate::text::{SPACES, is_blank, strip_colour, traceback};
use crate::transcript::{self, Part, Run};

#[derive(Clone, Copy)]
pub enum Claim<'a> {
    /// The rubric, the command or the reference shows it. Only then do a lab's rules apply.
    Known(&'a dyn Lab),
    /// It only looks like this lab's.
    Suspected(&'a dyn Lab),
    None,
}

pub struct Claimed<'a> {
    pub run: Run<'a>,
    pub claim: Claim<'a>,
    /// The line of a tool's command or a bare prompt that ended the run, and that could have been its output.
    pub cut_at: Option<usize>,
}

/// Output that lies outside every run.
pub struct Stray {
    pub line: usize,
    pub what: &'static str,
}

#[derive(Default)]
pub struct Transcript<'a> {
    pub runs: Vec<Claimed<'a>>,
    pub strays: Vec<Stray>,
}

impl<'a> Claim<'a> {
    pub fn known(self) -> Option<&'a dyn Lab> {
        match self {
            Claim::Known(lab) => Some(lab),
            _ => None,
        }
    }

    /// The lab whose rules apply.
    pub fn lab_or_plain(self) -> &'a dyn Lab {
        self.known().unwrap_or(&Unknown)
    }
}

impl Stray {
    pub fn find(lines: Lines, course: &dyn Course) -> Option<Stray> {
        let crash = lines
            .numbered()
            .find(|(_, line)| traceback::is_traceback(&strip_colour(line)))
            .map(|(line, _)| Stray {
                line,
                what: "a traceback",
            });
        let found = [course.stray(lines), crash].into_iter().flatten();
        found.min_by_key(|stray| stray.line)
    }
}

impl<'a> Transcript<'a> {
    /// The output of a tool such as `ls` is no run, unless `is_wanted` says that it is.
    pub fn read(
        text: &'a str,
        course: &'a dyn Course,
        is_wanted: impl Fn(&Run) -> bool,
    ) -> Transcript<'a> {
        let mut transcript = Transcript::default();
        let mut unmarked = None;
        let mut is_below_run = false;
        for part in transcript::read(text, course) {
            let runs_before = transcript.runs.len();
            match part {
                Part::Text { lines, ended } => {
                    let is_text = |line: &str| !is_blank(line) && !line.starts_with('#');
                    let above = transcript.runs.last_mut().filter(|_| is_below_run);
                    if let Some(above) = above.filter(|above| above.run.ended)
                        && lines.clone().any(is_text)
                    {
                        above.cut_at = Some(lines.number() - 1);
                    }
                    transcript.add_text(lines, ended, course, &mut unmarked);
                }
                Part::Run(run) if course.is_report(&run.command) => {
                    transcript.strays.extend(Stray::find(run.body, course));
                }
                Part::Run(run) => match claim(&run, course) {
                    Claim::None if !run.command.is_program && !is_wanted(&run) => {
                        transcript.strays.extend(Stray::find(run.body, course));
                        if is_below_run && let Some(above) = transcript.runs.last_mut() {
                            above.cut_at = Some(run.line);
                        }
                    }
                    claim => transcript.add_run(run, claim),
                },
            }
            is_below_run = transcript.runs.len() > runs_before;
        }

        if let Some(lab) = course.lab_of_bare_text()
            && transcript::read(text, course).all(|part| matches!(part, Part::Text { .. }))
            && !text.trim().is_empty()
        {
            transcript.strays.clear();
            transcript.add_run(Run::unmarked(Lines::new(text), false), Claim::Known(lab));
        }
        transcript.share_claims_by_name();
        if let Some(run) = unmarked {
            transcript.add_unmarked(run, course);
        }
        for claimed in &mut transcript.runs {
            if claimed.claim.lab_or_plain().ends_at_commentary() {
                let below = claimed.run.split_off_commentary();
                let stray = below.and_then(|lines| Stray::find(lines, course));
                transcript.strays.extend(stray);
            }
        }
        transcript.strays.sort_by_key(|stray| stray.line);
        transcript
    }

    fn add_run(&mut self, run: Run<'a>, claim: Claim<'a>) {
        self.runs.push(Claimed {
            run,
            claim,
            cut_at: None,
        });
    }

    /// The first stretch of text that looks like a lab's output may be a run without its command.
    fn add_text(
        &mut self,
        lines: Lines<'a>,
        ended: bool,
        course: &dyn Course,
        unmarked: &mut Option<Run<'a>>,
    ) {
        let mut rest = Some(lines);
        while let Some(lines) = rest {
            let split = transcript::split_at_commentary(lines);
            let stretch = split.map_or(lines, |(above, _)| above);
            rest = split.map(|(_, below)| below);

            if unmarked.is_none() && course.suggested_by(stretch).is_some() {
                let run = Run::unmarked(unindented(stretch), ended && rest.is_none());
                *unmarked = Some(run);
            } else {
                self.strays.extend(Stray::find(stretch, course));
            }
        }
    }

    /// Beside a run that has its command, one that lacks it is more likely a slip of pasting.
    fn add_unmarked(&mut self, run: Run<'a>, course: &'a dyn Course) {
        let is_unclaimed = |other: &Claimed| matches!(other.claim, Claim::None);
        if self.runs.iter().all(is_unclaimed) {
            let claim = claim(&run, course);
            self.add_run(run, claim);
            self.runs.sort_by_key(|claimed| claimed.run.line);
        } else {
            self.strays.extend(Stray::find(run.body, course));
        }
    }

    /// A program that is known to be a lab's in one run is that lab's in all of them.
    fn share_claims_by_name(&mut self) {
        if self
            .runs
            .iter()
            .all(|claimed| claimed.claim.known().is_some())
        {
            return;
        }
        let mut labs = HashMap::new();
        for Claimed { run, claim, .. } in &self.runs {
            if let Some(lab) = claim.known().filter(|_| run.command.is_program) {
                labs.insert(run.command.name.clone(), lab);
            }
        }
        for Claimed { run, claim, .. } in &mut self.runs {
            if let (None, Some(&lab)) = (claim.known(), labs.get(&run.command.name)) {
                *claim = Claim::Known(lab);
            }
        }
    }
}

fn claim<'a>(run: &Run, course: &'a dyn Course) -> Claim<'a> {
    if let Some(lab) = course.named_by_command(&run.command) {
        return Claim::Known(lab);
    }
    let Some(lab) = course.suggested_by(run.body) else {
        return Claim::None;
    };
    let is_declared = course.declared().map(Lab::name) == Some(lab.name());
    if is_declared || lab.reproduces(run) {
        Claim::Known(lab)
    } else {
        Claim::Suspected(lab)
    }
}

/// The lines without the indent that they all share.
fn unindented(lines: Lines) -> Lines {
    let indents = lines
        .filter(|line| !is_blank(line))
        .map(|line| &line[..line.len() - line.trim_start_matches(SPACES).len()]);
    lines.indented_by(indents.min_by_key(|indent| indent.len()).unwrap_or(""))
}
