//! Splitting a transcript into runs.

use std::collections::HashMap;

use super::call::lab_shown;
use super::shell::command_after_prompt;
use super::{Call, Command, Run, Stray, Transcript};
use crate::labs::hanoi::game::find_prompt;
use crate::labs::hanoi::{Exercise, board};
use crate::text::lines::Lines;
use crate::text::{SPACES, is_blank, strip_colour, tidy, traceback};

/// A line that ends the run above it.
enum Divider<'a> {
    Prompt { indent: &'a str, command: String },
    Comment,
    Fence,
}

/// A divider, or the file's start, and the lines up to the next.
struct Section<'a> {
    divider: Divider<'a>,
    /// Where the section starts, its divider included.
    offset: usize,
    body: Lines<'a>,
}

pub fn read(text: &str) -> Transcript<'_> {
    let sections = sections(text);
    let mut runs = Vec::new();
    let mut outside = Vec::new();
    let mut at = 0;
    while let Some(section) = sections.get(at) {
        at += 1;
        let Divider::Prompt {
            indent,
            command: written,
        } = &section.divider
        else {
            outside.push(at - 1);
            continue;
        };
        let command = Command::parse(written);
        let mut body = body_of(section.body, indent);
        let call = match (command.subcommand(), command.lab()) {
            (Some("play" | "solve"), _) => Call::of_engine(&command, body),
            (None, lab) if !written.is_empty() => match lab.or_else(|| lab_shown(body)) {
                Some(lab) => Call::of_lab(lab, &command, body),
                None => Call::Other,
            },
            _ => {
                outside.push(at - 1);
                continue;
            }
        };
        if let Call::Other = call {
            at += sections[at..]
                .iter()
                .take_while(|next| matches!(next.divider, Divider::Comment))
                .count();
            let start = section.body.rest().as_ptr().addr() - text.as_ptr().addr();
            let end = sections.get(at).map_or(text.len(), |next| next.offset);
            body = body_of(Lines::within(&text[start..end], "", body.number()), indent);
        }
        runs.push(Run {
            line: body.number() - 1,
            text: written.clone(),
            command,
            call,
            body,
            ended: prompt_at(&sections, at),
        });
    }
    recognise_by_name(&mut runs);
    if runs.iter().all(|run| matches!(run.call, Call::Other))
        && let Some((index, run)) = outside
            .iter()
            .enumerate()
            .find_map(|(index, &at)| Some((index, headless(&sections, at)?)))
    {
        outside.remove(index);
        runs.insert(runs.partition_point(|other| other.line < run.line), run);
    }
    let strays = outside
        .into_iter()
        .filter_map(|at| Stray::find(sections[at].body))
        .collect();
    Transcript { runs, strays }
}

/// A file with no prompt in it, taken whole as a session of some other program.
pub fn unmarked(text: &str) -> Run<'_> {
    let body = body_of(Lines::new(text), "");
    Run {
        line: 1,
        text: String::new(),
        command: Command::default(),
        call: Call::Other,
        body,
        ended: false,
    }
}

fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::new();
    let mut lines = Lines::new(text);
    let (mut divider, mut offset, mut start) = (Divider::Fence, 0, lines);
    loop {
        let here = text.len() - lines.rest().len();
        let next = match lines.next().map(divider_of) {
            Some(None) => continue,
            other => other.flatten(),
        };
        let body = Lines::within(
            &text[text.len() - start.rest().len()..here],
            "",
            start.number(),
        );
        sections.push(Section {
            divider,
            offset,
            body,
        });
        let Some(next) = next else { return sections };
        (divider, offset, start) = (next, here, lines);
    }
}

#[inline]
fn divider_of(line: &str) -> Option<Divider<'_>> {
    // Nearly every line is blank, a row or a prompt, so rule those out at a glance.
    if let []
    | [b'A'..=b'C' | b'0'..=b'2', b':', b' ', ..]
    | [_, b':']
    | [b'M', b'o', b'v', b'e', b' ', ..] = line.as_bytes()
    {
        return None;
    }
    let indent = &line[..line.len() - line.trim_start_matches(SPACES).len()];
    let line = tidy(&line[indent.len()..]);
    if line.starts_with('#') {
        Some(Divider::Comment)
    } else if line.starts_with("```") || line.starts_with("~~~") {
        Some(Divider::Fence)
    } else {
        command_after_prompt(&line).map(|command| Divider::Prompt {
            indent,
            command: command.into(),
        })
    }
}

fn prompt_at(sections: &[Section], at: usize) -> bool {
    matches!(
        sections.get(at),
        Some(Section {
            divider: Divider::Prompt { .. },
            ..
        })
    )
}

/// The lines without their indent, and without blank lines at the end.
fn body_of<'a>(lines: Lines<'a>, indent: &'a str) -> Lines<'a> {
    Lines::within(lines.rest(), indent, lines.number()).without_blank_end()
}

/// A program whose boards name its lab in one run belongs to that lab in all of them.
fn recognise_by_name(runs: &mut [Run]) {
    if !runs.iter().any(|run| matches!(run.call, Call::Other)) {
        return;
    }
    let programs = runs
        .iter()
        .filter(|run| run.command.is_program && run.command.subcommand().is_none());
    let labs: HashMap<_, _> = programs
        .filter_map(|run| Some((run.command.name.clone(), run.call.lab()?)))
        .collect();
    for run in runs {
        if let (Call::Other, Some(&lab)) = (&run.call, labs.get(&run.command.name)) {
            run.call = Call::of_lab(lab, &run.command, run.body);
        }
    }
}

/// The run in a section that has boards but no command line.
fn headless<'a>(sections: &[Section<'a>], at: usize) -> Option<Run<'a>> {
    let lines = sections[at].body;
    let lab = lab_shown(lines)?;
    let indents = lines
        .filter(|line| !is_blank(line))
        .map(|line| &line[..line.len() - line.trim_start_matches(SPACES).len()]);
    let mut body = body_of(lines, indents.min_by_key(|indent| indent.len())?);
    while body.peek().is_some_and(is_blank) {
        body.next();
    }
    let mut command = Command::default();
    if lab == Exercise::Solver {
        let rows = body.map(tidy).filter_map(|line| board::row_disks(&line));
        command.args = vec![
            rows.take(3)
                .map(|disks| disks.len())
                .sum::<usize>()
                .to_string(),
            "-v".into(),
        ];
    }
    let call = Call::of_lab(lab, &command, body);
    Some(Run {
        line: body.number(),
        text: String::new(),
        command,
        call,
        body,
        ended: prompt_at(sections, at + 1),
    })
}

impl Stray {
    /// The first line that is plainly a lab's output.
    pub fn find(lines: Lines) -> Option<Stray> {
        let mut row_above = false;
        lines.numbered().find_map(|(number, line)| {
            let line = strip_colour(line);
            let row = board::row_disks(&line);
            // A lone "1:" or "A:" may be a heading in the commentary.
            let is_board = row
                .as_ref()
                .is_some_and(|disks| row_above || !disks.is_empty());
            row_above = row.is_some();
            let what = if is_board || board::is_vertical_heading(&line) {
                "a board"
            } else if find_prompt(line.trim_start()).is_some_and(|found| found.before.is_empty()) {
                "one of the lab's prompts"
            } else if traceback::is_traceback(&line) {
                "a traceback"
            } else {
                return None;
            };
            Some(Stray { line: number, what })
        })
    }
}
