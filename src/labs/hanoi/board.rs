//! Boards in the labs' own formats: writing them, and recognising their lines.

use std::fmt::Write;

use super::Exercise;
use crate::labs::hanoi::puzzle::{Position, Tower};

/// Three stacks, bottom first, as some program showed them. They need not be legal.
pub type Stacks = [Vec<u32>; 3];

const VERTICAL_HEADING: &str = " A  B  C";

impl Position {
    /// The game lab's `print_towers`: a blank line, then a row for each tower.
    ///
    /// ```
    /// let start = hanoi_harness::Position::new(3)?;
    /// assert_eq!(start.print_towers(), "\nA: 3 2 1\nB:\nC:\n");
    /// # Ok::<(), hanoi_harness::InvalidPosition>(())
    /// ```
    pub fn print_towers(&self) -> String {
        let mut out = String::new();
        write_game(self, false, &mut out);
        out
    }
}

pub fn write_game(position: &Position, vertical: bool, out: &mut String) {
    out.push('\n');
    if vertical {
        write_vertical(position, out)
    } else {
        write_rows(position, Exercise::Game, out)
    }
}

pub fn write_rows(position: &Position, lab: Exercise, out: &mut String) {
    for (tower, label) in Tower::ALL.into_iter().zip(lab.labels()) {
        out.push_str(label);
        out.push(':');
        for disk in position.disks_on(tower) {
            out.push(' ');
            if disk >= 10 {
                out.push(char::from(b'0' + (disk / 10) as u8));
            }
            out.push(char::from(b'0' + (disk % 10) as u8));
        }
        out.push('\n');
    }
}

pub fn rows(position: &Position, lab: Exercise) -> Vec<String> {
    let mut out = String::new();
    write_rows(position, lab, &mut out);
    out.lines().map(String::from).collect()
}

fn write_vertical(position: &Position, out: &mut String) {
    let _ = writeln!(out, "{VERTICAL_HEADING}\n");
    let stacks = position.stacks();
    for level in (0..position.disks() as usize).rev() {
        let cell = |stack: &Vec<u32>| {
            stack
                .get(level)
                .map_or("  ".into(), |disk| format!("{disk:2}"))
        };
        let _ = writeln!(out, "{}", stacks.each_ref().map(cell).join(" ").trim_end());
    }
}

pub fn is_vertical_heading(line: &str) -> bool {
    line.split_whitespace()
        .eq(VERTICAL_HEADING.split_whitespace())
}

/// The lab whose row this line is, allowing for slips such as `a: [3, 2]`.
pub fn row_lab(line: &str) -> Option<Exercise> {
    let line = line.trim_start();
    let lab = match line.as_bytes() {
        [b'A'..=b'C' | b'a'..=b'c', b':', ..] => Exercise::Game,
        [b'0'..=b'2', b':', next, ..] if next.is_ascii_digit() => return None,
        [b'0'..=b'2', b':', ..] => Exercise::Solver,
        _ => return None,
    };
    let belongs = |c: char| c.is_ascii_digit() || c.is_whitespace() || ",[]".contains(c);
    line[2..].chars().all(belongs).then_some(lab)
}

pub fn is_board_line(line: &str) -> bool {
    row_lab(line).is_some() || is_vertical_heading(line)
}

/// The disks of one row that [`row_lab`] accepts.
pub fn row_disks(line: &str) -> Option<Vec<u32>> {
    row_lab(line)?;
    let numbers = line.trim_start()[2..].split(|c: char| !c.is_ascii_digit());
    numbers
        .filter(|number| !number.is_empty())
        .map(|number| number.parse().ok())
        .collect()
}

/// The first board among `lines`, in rows or vertical.
pub fn first_board(lines: &[String]) -> Option<Stacks> {
    let start = lines.iter().position(|line| is_board_line(line))?;
    if !is_vertical_heading(&lines[start]) {
        let row = |offset: usize| row_disks(lines.get(start + offset)?);
        return Some([row(0)?, row(1)?, row(2)?]);
    }
    let is_cells = |line: &&String| line.bytes().all(|b| b == b' ' || b.is_ascii_digit());
    let mut stacks = Stacks::default();
    for line in lines[start + 1..].iter().take_while(is_cells) {
        for (stack, cell) in stacks.iter_mut().zip(line.as_bytes().chunks(3)) {
            if let Ok(disk) = String::from_utf8_lossy(cell).trim().parse() {
                stack.insert(0, disk);
            }
        }
    }
    Some(stacks)
}
