//! Saying in the game's terms what is wrong with a board.

use super::Exercise;
use super::board::Stacks;
use crate::labs::hanoi::puzzle::{Move, Position, Tower};

/// What is wrong with `shown` as the board after `step` from `before`, or as `before` itself.
pub fn wrong_board(
    before: Position,
    step: Option<Move>,
    shown: &Stacks,
    lab: Exercise,
) -> Option<String> {
    let expected = step.map_or(before, |step| before.after(step));
    if *shown == expected.stacks() {
        return None;
    }
    if step.is_none()
        && let Ok(start) = Position::from_stacks(shown)
        && start.disks() != before.disks()
    {
        return Some(format!(
            "it starts with {} disks, not {}",
            start.disks(),
            before.disks()
        ));
    }
    if shown
        .clone()
        .map(|stack| stack.into_iter().rev().collect::<Vec<_>>())
        == expected.stacks()
    {
        return Some("the disks are listed top first, not bottom first".into());
    }
    if let Some(fault) = broken_stacks(shown, before.disks()) {
        return Some(fault);
    }
    let name = |tower: Tower| lab.labels()[tower as usize];
    let position = Position::from_stacks(shown).ok()?;
    let disk =
        (1..=before.disks()).find(|&disk| position.tower_of(disk) != expected.tower_of(disk))?;
    let (is, belongs) = (name(position.tower_of(disk)), name(expected.tower_of(disk)));
    Some(match step.map(|step| (step, before.validate_move(step))) {
        None => format!("disk {disk} starts on {is}, not on {belongs}"),
        Some((_, Err(refusal))) => format!("disk {disk} moved to {is}, although {refusal}"),
        Some((step, Ok(()))) if position == before => {
            format!(
                "the legal move from {} to {} changed nothing",
                name(step.from),
                name(step.to)
            )
        }
        Some(_) => format!("disk {disk} is on {is}, but should be on {belongs}"),
    })
}

/// What keeps `shown` from being a legal position of so many disks.
pub fn broken_stacks(shown: &Stacks, disks: u32) -> Option<String> {
    let all = || shown.iter().flatten();
    if let Some(stranger) = all().find(|disk| !(1..=disks).contains(disk)) {
        return Some(format!(
            "disk {stranger} appeared, but the disks are 1 to {disks}"
        ));
    }
    for disk in 1..=disks {
        match all().filter(|&&other| other == disk).count() {
            0 => return Some(format!("disk {disk} was lost")),
            1 => {}
            _ => return Some(format!("disk {disk} was duplicated")),
        }
    }
    let pair = shown
        .iter()
        .flat_map(|stack| stack.windows(2))
        .find(|pair| pair[0] < pair[1])?;
    Some(format!("disk {} was put on disk {}", pair[1], pair[0]))
}
