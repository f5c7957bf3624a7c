//! Boards in the labs' own formats: writing them, and recognising their lines.

use std::fmt::Write;

use super::game::Setup;
use super::puzzle::{Position, Tower};
use super::variant::HANDOUT;

/// Three stacks, bottom first, as some program showed them. They need not be legal.
pub type Stacks = [Vec<u32>; 3];

/// What a board calls the three towers.
pub type Labels = [&'static str; 3];

/// The solver's labels.
pub const PEGS: Labels = ["0", "1", "2"];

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
        write_game(self, &Setup::of(&HANDOUT), &mut out);
        out
    }
}

pub fn write_game(position: &Position, setup: &Setup, out: &mut String) {
    out.push('\n');
    if setup.vertical {
        write_upright(position, setup.variant.towers, out)
    } else {
        write_rows(position, setup.variant.towers, out)
    }
}

pub fn write_rows(position: &Position, labels: Labels, out: &mut String) {
    for (tower, label) in Tower::ALL.into_iter().zip(labels) {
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

pub fn rows(position: &Position, labels: Labels) -> Vec<String> {
    let mut out = String::new();
    write_rows(position, labels, &mut out);
    out.lines().map(String::from).collect()
}

fn write_upright(position: &Position, [a, b, c]: Labels, out: &mut String) {
    let _ = writeln!(out, "{a:>2} {b:>2} {c:>2}\n");
    let stacks = position.stacks();
    for level in (0..position.disks() as usize).rev() {
        let cells = stacks.each_ref().map(|stack| match stack.get(level) {
            Some(disk) => format!("{disk:2}"),
            None => "  ".into(),
        });
        let _ = writeln!(out, "{}", cells.join(" ").trim_end());
    }
}

pub fn is_upright_heading(line: &str, labels: Labels) -> bool {
    line.split_whitespace().eq(labels)
}

/// A line such as `A: 3 2 1`.
pub struct Row<'a> {
    pub tower: Tower,
    /// As the line spells it.
    pub label: &'a str,
    pub is_empty: bool,
}

/// The row that a line is, allowing for slips such as `a: [3, 2]`.
pub fn row(line: &str, labels: Labels) -> Option<Row<'_>> {
    let (label, disks) = line.trim_start().split_once(':')?;
    let index = labels
        .iter()
        .position(|known| label.eq_ignore_ascii_case(known))?;

    let is_time_of_day = label.ends_with(char::is_numeric) && disks.starts_with(char::is_numeric);
    let belongs = |c: char| c.is_ascii_digit() || c.is_whitespace() || ",[]".contains(c);
    (!is_time_of_day && disks.chars().all(belongs)).then(|| Row {
        tower: Tower::ALL[index],
        label,
        is_empty: !disks.contains(char::is_numeric),
    })
}
