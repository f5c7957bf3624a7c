//! Finding a custom lab's runs, sessions and files in a transcript.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::lab::Stray;
use crate::text::lines::Lines;
use crate::text::{is_blank, regex};
use crate::transcript::{self, Part, Programs, Run, SEED_VARIABLE};

pub struct Pasted<'t> {
    pub run: Run<'t>,
    pub looks_like: Look,
    /// The line of a tool's command or a bare prompt that ended the run, and that could have been its output.
    pub cut_at: Option<usize>,
}

/// What a part of a transcript seems to be. Only the reference can confirm the last two.
#[derive(PartialEq)]
pub enum Look {
    Run,
    Session,
    File(PathBuf),
}

impl<'t> Pasted<'t> {
    pub fn new(run: Run<'t>, looks_like: Look) -> Self {
        Pasted {
            run,
            looks_like,
            cut_at: None,
        }
    }

    pub fn seed(&self) -> Result<Option<u64>> {
        let seed = self.run.command.seed.as_deref().map(str::parse).transpose();
        seed.with_context(|| format!("{SEED_VARIABLE} is a whole number, 0 or more"))
    }

    pub fn ensure_replayable(&self) -> Result<()> {
        ensure!(
            !self.run.command.redirected,
            "the command has a pipe or a redirection, so the run does not show all that happened; type the answers, use `hanoi record`, or make it a pair under [[tests]]"
        );
        self.seed().map(drop)
    }
}

fn has_statement(mut lines: Lines) -> bool {
    lines.any(|line| line.trim_start().starts_with(">>> "))
}

/// The runs, and any output that lies outside them. A text with no command line is one run.
pub fn read<'t>(text: &'t str, programs: &dyn Programs) -> (Vec<Pasted<'t>>, Vec<Stray>) {
    let parts: Vec<_> = transcript::read(text, programs).collect();
    if parts.iter().all(|part| matches!(part, Part::Text { .. })) {
        return (without_commands(text, parts), Vec::new());
    }

    let (mut runs, mut strays, mut is_below_run) = (Vec::<Pasted>::new(), Vec::new(), false);
    for part in parts {
        let cut_at = part.cuts_off_at();
        if let Some(above) = runs
            .last_mut()
            .filter(|above| is_below_run && above.run.ended)
        {
            above.cut_at = cut_at;
        }
        let (look, outside) = match &part {
            Part::Run(run) => (look_of(run, programs, !runs.is_empty()), run.body),
            Part::Text { lines, .. } => (None, *lines),
        };

        match (part, look) {
            (Part::Run(run), Some(look)) => {
                if let Some(above) = runs.last_mut().filter(|_| is_below_run) {
                    above.cut_at = None;
                }
                runs.push(Pasted::new(run, look));
                is_below_run = true;
            }
            _ => {
                strays.extend(Stray::traceback_in(outside));
                is_below_run = false;
            }
        }
    }
    (runs, strays)
}

fn look_of(run: &Run, programs: &dyn Programs, is_after_a_run: bool) -> Option<Look> {
    let command = &run.command;
    if (command.is_interactive || run.hides_args) && has_statement(run.body) {
        return Some(Look::Session);
    }
    if command.is_program || programs.includes(command) {
        return Some(Look::Run);
    }
    let (true, "cat" | "type", [name]) = (
        is_after_a_run && !command.redirected,
        &*command.name,
        &command.args[..],
    ) else {
        return None;
    };
    let name = name.replace('\\', "/");
    Some(Look::File(
        Path::new(&name)
            .components()
            .filter(|part| *part != Component::CurDir)
            .collect(),
    ))
}

fn without_commands<'t>(text: &'t str, parts: Vec<Part<'t>>) -> Vec<Pasted<'t>> {
    let mut whole = Lines::new(text);
    let is_heading = |line: &str| {
        ["check", "hint"]
            .iter()
            .any(|key| transcript::heading_in(line, key).is_some())
    };
    while whole
        .peek()
        .is_some_and(|line| is_heading(line) || is_blank(line))
    {
        whole.next();
    }
    if whole.peek().is_none() {
        return Vec::new();
    }
    if !has_statement(whole) {
        return vec![Pasted::new(Run::unmarked(whole, false), Look::Run)];
    }
    if parts.len() == 1 {
        return vec![Pasted::new(Run::unmarked(whole, false), Look::Session)];
    }

    // Each fenced block of a handout is a session of its own.
    let blocks = parts.into_iter().filter_map(|part| match part {
        Part::Text { lines, .. } if has_statement(lines) => {
            Some(Pasted::new(Run::unmarked(lines, false), Look::Session))
        }
        _ => None,
    });
    blocks.collect()
}

/// The module that a session imports the program as, if the reference's `source` shows which one that is.
pub fn imported_module(body: Lines, source: &str) -> Option<String> {
    let defines = |name: &str| {
        source.is_empty()
            || ["def", "class"]
                .iter()
                .any(|keyword| source.contains(&format!("{keyword} {name}")))
    };
    let text = body.rest();
    let from = regex!(r">>> from (\w+) import (\*|\w+)")
        .captures_iter(text)
        .find(|found| &found[2] == "*" || defines(&found[2]));
    let mut plain = regex!(r">>> import (\w+)(?: as (\w+))?").captures_iter(text);
    let is_used = |found: &regex_lite::Captures| {
        let prefix = format!(
            "{}.",
            found.get(2).map_or(&found[1], |alias| alias.as_str())
        );
        text.split(&prefix).skip(1).any(|after| {
            defines(
                after
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .next()
                    .unwrap_or_default(),
            )
        })
    };
    from.or_else(|| plain.find(is_used))
        .map(|found| format!("{}.py", &found[1]))
}
