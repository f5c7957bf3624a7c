//! Replaying a run that takes input: the game, or any other console program.

use anyhow::Result;

use super::forgiven;
use super::mismatch::{self, Mismatch, Passed, Rules, Verdict};
use crate::labs::hanoi::game::{Event, Game, VICTORY, find_prompt, get_tower};
use crate::labs::hanoi::puzzle::Position;
use crate::labs::hanoi::summary::Scorekeeper;
use crate::labs::hanoi::{Exercise, board, explain};
use crate::session::{Driver, Stop};
use crate::text::lines::Lines;
use crate::text::{SPACES, excerpt, is_blank, quote, strip_colour, tidy};
use crate::transcript::{Call, Padding, Run};

/// What a program printed between one typed line and its next wait or its end.
#[derive(Clone, Copy)]
struct Turn<'a> {
    whole_lines: &'a str,
    /// The unfinished last line, if the program waits.
    prompt: Option<&'a str>,
}

impl<'a> Turn<'a> {
    fn new(output: &'a str, waits: bool) -> Self {
        if !waits {
            return Turn {
                whole_lines: Lines::new(output).without_blank_end().rest(),
                prompt: None,
            };
        }
        let (whole_lines, prompt) = output.split_at(output.rfind('\n').map_or(0, |at| at + 1));
        Turn {
            whole_lines,
            prompt: Some(prompt),
        }
    }

    fn lines(self) -> impl Iterator<Item = &'a str> {
        Lines::new(self.whole_lines).chain(self.prompt)
    }
}

struct Replay<'a> {
    run: &'a Run<'a>,
    rules: Rules,
    lines: Lines<'a>,
    /// The lab's own game, given the same answers. It tells what is forgiven and explains what is not.
    model: Option<(Game, Scorekeeper)>,
    before: Option<Position>,
    /// The last two lines that hold an answer.
    answered: [&'a str; 2],
    typed: usize,
    input: Vec<String>,
}

pub fn replay(run: &Run, program: &mut Driver, rules: Rules) -> Result<Verdict> {
    let model = match run.call {
        Call::Game { setup, .. } => {
            Some(Game::new(setup)).map(|game| (game, Scorekeeper::new(&game)))
        }
        _ => None,
    };
    let mut replay = Replay {
        run,
        rules,
        lines: run.body,
        model,
        before: None,
        answered: [""; 2],
        typed: 0,
        input: Vec::new(),
    };
    let padding = Padding::of(run);
    loop {
        let crate::session::Turn { output, stop } = program.listen()?;
        if let Stop::Failed(fault) = &stop {
            let input = mismatch::list_input(&replay.input);
            return Ok(replay.fail(Mismatch {
                input,
                ..Mismatch::of_fault(fault, replay.lines.number(), &output)
            }));
        }
        let headless_start = replay.typed == 0 && !run.has_command_line();
        let shown = if headless_start {
            output.trim_start_matches('\n')
        } else {
            &output
        };
        let turn = Turn::new(shown, stop == Stop::Waiting);
        if let Err(mismatch) = replay.match_turn(turn) {
            return Ok(replay.fail(*mismatch));
        }
        let Some(prompt) = turn.prompt else {
            return Ok(replay.pass(false));
        };
        let (line, answer) = replay.take_answer(prompt, &padding);
        if is_blank(&answer) && replay.lines.peek().is_none() {
            if !run.ended {
                return Ok(replay.pass(true));
            }
            // Some other program may well end on an empty line. The game never does.
            if replay.model.is_some() {
                let cause = format!(
                    "the run ended early: a shell prompt follows the open prompt {}",
                    quote(line)
                );
                return Ok(replay.fail(Mismatch {
                    line: replay.lines.number() - 1,
                    cause,
                    ..Mismatch::default()
                }));
            }
        }
        program.send(&answer)?;
        replay.record(line, &answer);
    }
}

impl<'a> Replay<'a> {
    /// Steps over the turn's lines, up to the one that holds the next answer.
    fn match_turn(&mut self, turn: Turn) -> Result<(), Box<Mismatch>> {
        let start = self.lines;
        let Err(at) = self.first_difference(turn) else {
            return Ok(());
        };
        self.lines = start;
        if let Some((game, _)) = self.model
            && !self.rules.exact
            && matches!(game.event, Event::Junk | Event::Refused(..) | Event::Quit)
        {
            return self.match_refused_turn(turn, game);
        }
        Err(self.mismatch(turn, at, at))
    }

    fn first_difference(&mut self, turn: Turn) -> Result<(), usize> {
        let start = self.lines.number();
        let can_skip = turn.whole_lines.is_empty() || turn.whole_lines.ends_with('\n');
        if !(can_skip && self.lines.skip_exact(turn.whole_lines)) {
            for (at, line) in Lines::new(turn.whole_lines).enumerate() {
                self.lines
                    .next()
                    .filter(|pasted| self.rules.same(pasted, line))
                    .ok_or(at)?;
            }
        }
        let goes_on_alike = match (turn.prompt, self.lines.peek()) {
            (Some(prompt), Some(line)) => self.answer_in(line, prompt).is_some(),
            (prompt, line) => prompt.is_none() && line.is_none(),
        };
        if goes_on_alike {
            Ok(())
        } else {
            Err(self.lines.number() - start)
        }
    }

    /// Passes a turn if both sides are the lab's turn with refusal text added.
    fn match_refused_turn(&mut self, turn: Turn, game: Game) -> Result<(), Box<Mismatch>> {
        let mut lab_output = String::new();
        game.write_reply(&mut lab_output);
        let lab_turn = Turn::new(&lab_output, !game.is_over());
        let model: Vec<_> = Lines::new(lab_turn.whole_lines).collect();
        let fits = |lines: &mut dyn Iterator<Item = &str>, last: Option<&str>| {
            let lines: Vec<_> = lines.take(forgiven::MOST_LINES + 1).map(tidy).collect();
            forgiven::fits_refusal(
                &lines.iter().map(|line| &**line).collect::<Vec<_>>(),
                &model,
            )?;
            let asks_alike = match (last.map(strip_colour), lab_turn.prompt) {
                (Some(line), Some(prompt)) => find_prompt(&line).is_some_and(|found| {
                    found.prompt == prompt && forgiven::is_refusal_text(found.before)
                }),
                (line, prompt) => line.is_none() && prompt.is_none(),
            };
            if asks_alike && lines.len() <= forgiven::MOST_LINES {
                Ok(lines.len())
            } else {
                Err((lines.len(), model.len()))
            }
        };
        let is_text = |line: &&str| find_prompt(&strip_colour(line)).is_none();
        let pasted = fits(
            &mut self.lines.take_while(is_text),
            self.lines.clone().find(|line| !is_text(line)),
        );
        let ends_on_prompt = |prompt: &str| {
            lab_turn
                .prompt
                .is_some_and(|lab| self.asks(prompt, lab).is_some())
        };
        let printed = fits(&mut Lines::new(turn.whole_lines), turn.prompt).and_then(|length| {
            if turn.prompt.is_none_or(ends_on_prompt) {
                Ok(length)
            } else {
                Err((length, model.len()))
            }
        });
        match (pasted, printed) {
            (Ok(length), Ok(_)) => {
                self.lines.by_ref().take(length).count();
                Ok(())
            }
            (Ok(length), Err((at, in_model))) => {
                Err(self.mismatch(turn, (length + in_model).saturating_sub(model.len()), at))
            }
            (Err((at, in_model)), _) if !self.rules.transcript_is_reference => {
                Err(self.mismatch(turn, at, in_model))
            }
            (Err(_), _) => {
                let at = self
                    .lines
                    .zip(turn.lines())
                    .take_while(|(one, other)| self.rules.same(one, other))
                    .count();
                Err(self.mismatch(turn, at, at))
            }
        }
    }

    /// If a program's `prompt` ends with the lab's, the text before that.
    fn asks(&self, prompt: &str, lab_prompt: &str) -> Option<String> {
        let prompt = if self.rules.exact {
            prompt.into()
        } else {
            strip_colour(prompt)
        };
        let (before, after) = prompt.rsplit_once(lab_prompt)?;
        (after.is_empty() || (!self.rules.exact && is_blank(after))).then(|| before.into())
    }

    /// What was typed in `line`, if it shows the program's `prompt`.
    fn answer_in(&self, line: &str, prompt: &str) -> Option<String> {
        let is_game = self.model.is_some();
        let line = if self.rules.exact {
            line.into()
        } else {
            strip_colour(line)
        };
        if is_game && let Some(found) = find_prompt(&line) {
            let is_whole = !self.rules.exact || line.contains(found.prompt);
            let asks_alike = (prompt == found.prompt && found.before.is_empty())
                || self.asks(prompt, found.prompt)? == found.before;
            return (is_whole && asks_alike).then(|| found.answer.into());
        }
        let prompt = if self.rules.exact {
            prompt.into()
        } else {
            strip_colour(prompt)
        };
        let trimmed = || (!self.rules.exact && self.rules.same(&line, &prompt)).then_some("");
        line.strip_prefix(&*prompt)
            .or_else(trimmed)
            .filter(|_| !(is_game && board::is_board_line(&line)))
            .map(String::from)
    }

    /// Takes the line that shows the open prompt, and returns it with the answer to type.
    fn take_answer(&mut self, prompt: &str, padding: &Padding<'a>) -> (&'a str, String) {
        loop {
            let line = self.lines.next().unwrap_or_default();
            let plain = strip_colour(line);
            let Some(found) =
                find_prompt(&plain).filter(|_| self.model.is_some() && !self.rules.exact)
            else {
                let answer = self.answer_in(line, prompt).unwrap_or_default();
                return (line, self.rules.seen(&answer).into_owned());
            };
            // Either reading of a padded answer is right, so one that was refused is not typed.
            match padding.refused(found, self.lines) {
                Some(repeat)
                    if self
                        .lines
                        .take(repeat.number() - self.lines.number())
                        .all(|l| forgiven::is_refusal_text(&tidy(l))) =>
                {
                    self.lines = repeat;
                }
                _ => return (line, found.answer.trim_matches(SPACES).into()),
            }
        }
    }

    fn record(&mut self, line: &'a str, answer: &str) {
        self.answered = [self.answered[1], line];
        self.typed += 1;
        if self.rules.transcript_is_reference {
            self.input.push(answer.into());
        }
        if let Some((game, scorekeeper)) = self.model.as_mut().filter(|(game, _)| !game.is_over()) {
            self.before = Some(game.position);
            scorekeeper.record(game.answer(get_tower(answer)));
        }
    }

    /// The mismatch between line `pasted_at` of the transcript's turn and line `printed_at` of the program's.
    fn mismatch(&self, turn: Turn, pasted_at: usize, printed_at: usize) -> Box<Mismatch> {
        let rules = self.rules;
        let is_prompt = |line: &str| {
            find_prompt(line).is_some()
                || turn
                    .prompt
                    .is_some_and(|p| !p.is_empty() && line.starts_with(p))
        };
        let turn_length = self
            .lines
            .take(pasted_at + mismatch::WINDOW)
            .skip(pasted_at)
            .position(is_prompt);
        let pasted = self
            .lines
            .take(turn_length.map_or(usize::MAX, |length| pasted_at + length + 1));
        let without_answer = |line: &'a str| match (find_prompt(line), turn.prompt) {
            (Some(found), _) => &line[..line.len() - found.answer.len()],
            (None, Some(prompt)) if is_prompt(line) => &line[..prompt.len()],
            _ => line,
        };
        let pasted = pasted.map(without_answer);
        let (expected, printed) = rules.orient(
            rules.window(pasted.clone(), pasted_at),
            rules.window(turn.lines(), printed_at),
        );
        let (pasted_line, program_line) =
            (pasted.clone().nth(pasted_at), turn.lines().nth(printed_at));
        let at_prompt = turn
            .prompt
            .filter(|_| turn.lines().nth(printed_at + 1).is_none());
        let cause = match (pasted_line, program_line, turn.prompt) {
            (None, _, Some(prompt)) if rules.transcript_is_reference => {
                format!(
                    "asked for more input than the transcript holds, with the prompt {}",
                    quote(prompt)
                )
            }
            (Some(line), ..) if at_prompt == Some("") => {
                format!("read before it prompted: {} should come first", quote(line))
            }
            (Some(pasted_line), Some(program_line), _) => {
                let (want, got) = rules.orient(pasted_line, program_line);
                let shown = |line: &str| {
                    if is_prompt(line) {
                        strip_colour(line).into_owned()
                    } else {
                        rules.seen(line).into_owned()
                    }
                };
                let (want, got) = (shown(want), shown(got));
                self.in_game_terms(&want, &got, &expected, &printed)
                    .unwrap_or_else(|| mismatch::describe(&want, &got))
            }
            _ => rules.one_ended(
                pasted.skip(pasted_at).find(|line| !is_blank(line)),
                turn.lines().skip(printed_at).find(|line| !is_blank(line)),
            ),
        };
        let crash = if rules.transcript_is_reference {
            None
        } else {
            mismatch::crash_in(self.lines)
        };
        let line = self.lines.number() + pasted_at - usize::from(pasted_line.is_none());
        Box::new(Mismatch {
            line,
            cause: crash.unwrap_or(cause),
            expected,
            printed,
            ..Mismatch::default()
        })
    }

    fn in_game_terms(
        &self,
        want: &str,
        got: &str,
        expected: &[String],
        printed: &[String],
    ) -> Option<String> {
        let (game, _) = self.model.as_ref()?;
        let step = match game.event {
            Event::Moved(step) | Event::Refused(step, _) | Event::Won(step) => Some(step),
            Event::Started => None,
            _ => {
                let answer = quote(find_prompt(self.answered[1])?.answer);
                let repeats = |line: &str| {
                    Some(find_prompt(line)?.prompt == find_prompt(self.answered[1])?.prompt)
                };
                return match game.event {
                    Event::Junk
                        if find_prompt(want).is_some()
                            && (repeats(got) == Some(false) || board::is_board_line(got)) =>
                    {
                        Some(format!(
                            "{answer} is no tower, so the same question should be repeated"
                        ))
                    }
                    Event::SourceChosen if repeats(got)? => {
                        Some(format!("{answer} names a tower, but was refused"))
                    }
                    _ => None,
                };
            }
        };
        let skips_to_the_end = want.is_empty() && (got == VICTORY || find_prompt(got).is_some());
        if (board::is_board_line(want)
            || (skips_to_the_end && board::first_board(expected).is_some()))
            && !printed.iter().any(|line| board::is_board_line(line))
            && !got.contains(':')
        {
            return Some(format!("the board is missing above {}", quote(got)));
        }
        let (want, got) = (
            board::first_board(expected)?,
            board::first_board(printed).filter(|_| !got.contains("<U+"))?,
        );
        let explain = |shown| {
            explain::wrong_board(
                self.before.unwrap_or(game.position),
                step,
                shown,
                Exercise::Game,
            )
        };
        (want != got).then(|| {
            explain(&got).or_else(|| Some(format!("in the transcript, {}", explain(&want)?)))
        })?
    }

    fn fail(&self, mismatch: Mismatch) -> Verdict {
        let finished_move = |(game, _): &&(Game, _)| {
            matches!(
                game.event,
                Event::Moved(_) | Event::Refused(..) | Event::Won(_)
            )
        };
        let attempt = self
            .model
            .as_ref()
            .map(|model| model.1.attempts() + u64::from(!finished_move(&model)));
        let heading = attempt
            .filter(|_| self.typed > 0)
            .map(|attempt| format!("at move {attempt}:"));
        let shown = if self
            .model
            .as_ref()
            .is_some_and(|model| finished_move(&model))
        {
            0
        } else {
            1
        };
        let answered = self.answered[shown..]
            .iter()
            .filter(|line| !line.is_empty())
            .map(|line| excerpt(&tidy(line)));
        let line = mismatch.line.max(self.run.line);
        Err(Box::new(Mismatch {
            line,
            context: heading.into_iter().chain(answered).collect(),
            typed: self.typed,
            ..mismatch
        }))
    }

    fn pass(&self, waiting: bool) -> Verdict {
        let message = match &self.model {
            Some((game, scorekeeper)) => {
                let headline = scorekeeper.summary(game).headline();
                match game.event {
                    _ if waiting => format!("unfinished: {headline}"),
                    Event::Quit => format!("quit: {headline}"),
                    _ => headline,
                }
            }
            None if waiting => "unfinished: left waiting for input".into(),
            None => "the output matches".into(),
        };
        Ok(Passed {
            message,
            notes: Vec::new(),
        })
    }
}
