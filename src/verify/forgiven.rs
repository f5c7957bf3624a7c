//! What the handouts leave open: the wording of refusals, usage messages, the count and the depth.

use crate::labs::hanoi::board::is_board_line;
use crate::labs::hanoi::game::{announces_victory, find_prompt};
use crate::labs::hanoi::solver::{Misuse, Task};
use crate::labs::hanoi::tally;
use crate::text::{quote, regex, traceback};

/// The most lines that a message may have.
pub const MOST_LINES: usize = 10_000;

/// What a line is, if it can never pass for a message.
fn unforgivable(line: &str) -> Option<&'static str> {
    if line.is_empty() {
        None
    } else if is_board_line(line) || regex!(r"(^|\W)A: \d+( \d+)*$").is_match(line) {
        Some("a board")
    } else if find_prompt(line).is_some() {
        Some("a prompt")
    } else if announces_victory(line) {
        Some("a victory line")
    } else if traceback::is_traceback(line) {
        Some("a traceback")
    } else if traceback::is_shell_error(line) {
        Some("the shell's error")
    } else {
        None
    }
}

/// Whether a line may be the game's own words on a refusal or on `quit`.
pub fn is_refusal_text(line: &str) -> bool {
    // Narrower than the solver's test, since "Cannot make moves onto disk 1" is a refusal.
    let is_count = || {
        regex!(r"(?i)^\W*((total|number of) )?moves( made)?[:=] *\d+\W*$|recursion depth\W+\d")
            .is_match(line)
    };
    unforgivable(line).is_none() && !is_count()
}

/// Whether `lines` are `model`, which is a refused turn up to its prompt, with refusal text added.
/// If not, returns the index of the first difference in each.
pub fn fits_refusal(lines: &[&str], model: &[&str]) -> Result<(), (usize, usize)> {
    let text_only = |from: usize, to: usize, in_model: usize| {
        (from..to)
            .find(|&at| !is_refusal_text(lines[at]))
            .map_or(Ok(()), |at| Err((at, in_model)))
    };
    let Some((_blank_below, board)) = model.split_last() else {
        return text_only(0, lines.len(), 0);
    };
    let first_row = lines.iter().position(|line| is_board_line(line));
    let Some(start) = first_row.and_then(|row| row.checked_sub(1)) else {
        return text_only(0, lines.len(), 0).and(Err((lines.len(), 1)));
    };
    text_only(0, start, 0)?;
    if let Some(offset) =
        (0..board.len()).find(|&offset| lines.get(start + offset) != Some(&board[offset]))
    {
        // With the blank line missing, the row below it is the line to show.
        return Err((start + offset.max(1), offset));
    }
    let end = start + board.len();
    text_only(end, lines.len(), board.len())?;
    if lines[end..].contains(&"") {
        Ok(())
    } else {
        Err((lines.len(), board.len()))
    }
}

/// The index of the line at fault, which may be one past the last, and the reason.
pub type Objection = (usize, String);

/// Judges the non-blank lines that a solver printed for a missing or bad n.
pub fn judge_message(lines: &[String], misuse: &Misuse) -> Result<(), Objection> {
    let is_bad_count = matches!(misuse, Misuse::BadDiskCount(_));
    let wanted = if is_bad_count {
        "a message that n must be a positive integer"
    } else {
        "a usage message"
    };
    let crash = traceback::cause(&lines.join("\n"));
    let is_excused = is_bad_count
        && crash
            .as_ref()
            .is_some_and(|crash| crash.exception == "ValueError");
    let traceback_start = lines.iter().position(|line| traceback::is_traceback(line));
    if let (Some(cause), false) = (&crash, is_excused) {
        return Err((
            traceback_start.unwrap_or_default(),
            format!("crashed: {}", cause.line),
        ));
    }
    for (at, line) in lines.iter().enumerate() {
        // A traceback quotes source code, which may look like anything.
        let is_quoted = traceback_start
            .is_some_and(|start| at == start || (at > start && line.starts_with(' ')));
        let what = || {
            unforgivable(line)
                .filter(|_| !traceback::is_traceback(line))
                .or(tally::is_count(line).then_some("a count"))
        };
        if !is_quoted && let Some(what) = what() {
            return Err((
                at,
                format!("{} is {what}, where {wanted} belongs", quote(line)),
            ));
        }
    }
    if lines.is_empty() {
        Err((0, format!("{wanted} is missing")))
    } else {
        Ok(())
    }
}

/// Judges the non-blank lines after a solver's last board. Returns a note if the depth is off by one.
pub fn judge_totals(lines: &[String], task: &Task) -> Result<Option<String>, Objection> {
    let (moves, depth) = (task.moves(), u64::from(task.depth()));
    let mut all = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        if let Some(what) = unforgivable(line) {
            return Err((
                at,
                format!(
                    "{} is {what}, where the count and the depth belong",
                    quote(line)
                ),
            ));
        }
        let numbers = tally::numbers(line);
        let alone = tally::read(&numbers, moves, task.depth());
        let is_labelled = |label| numbers.iter().any(|number| number.label == Some(label));
        match (alone.moves, alone.depth) {
            (Err(wrong), _) if is_labelled(tally::Label::Moves) => return Err((at, wrong)),
            (_, Err(wrong)) if is_labelled(tally::Label::Depth) => return Err((at, wrong)),
            _ if numbers
                .iter()
                .filter_map(|n| n.value)
                .any(|value| value == moves || value.abs_diff(depth) <= 1) => {}
            _ => {
                return Err((
                    at,
                    format!(
                        "{} is neither the move count ({moves}) nor the depth ({depth})",
                        quote(line)
                    ),
                ));
            }
        }
        all.extend(numbers);
    }
    let reading = tally::read(&all, moves, task.depth());
    let printed = reading
        .moves
        .and(reading.depth)
        .map_err(|missing| (lines.len(), missing))?;
    Ok(
        (printed != depth)
            .then(|| format!("the depth is given as {printed}, one off from {depth}")),
    )
}
