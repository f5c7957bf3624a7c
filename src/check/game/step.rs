//! What is typed in one turn, and what should come of it.

use crate::labs::hanoi::game::{Answer, get_tower};
use crate::labs::hanoi::puzzle::{Move, Position, Tower};
use crate::text::quote;

/// The three answers that choose the towers.
#[derive(Clone, Copy, PartialEq)]
pub struct Names(pub [&'static str; 3]);

impl Names {
    pub const UPPER: Names = Names(["A", "B", "C"]);
    pub const LOWER: Names = Names(["a", "b", "c"]);

    pub fn of(self, tower: Tower) -> &'static str {
        self.0[tower as usize]
    }

    /// A legal move, typed as it is.
    pub fn play(self, step: Move) -> Step {
        Step {
            is_plain: true,
            ..Step::ending_in(step, vec![self.of(step.from), self.of(step.to)])
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Moves(Move),
    Nothing,
    Quits,
}

#[derive(Clone, PartialEq)]
pub struct Step {
    pub typed: Vec<&'static str>,
    /// What the last answer does. The earlier ones must change nothing.
    pub effect: Effect,
    /// The illegal move that it tries.
    pub illegal: Option<Move>,
    /// Whether it only gets from one position to the next.
    pub is_plain: bool,
}

impl Step {
    pub fn new(effect: Effect, typed: Vec<&'static str>) -> Step {
        Step {
            typed,
            effect,
            illegal: None,
            is_plain: false,
        }
    }

    pub fn ending_in(step: Move, typed: Vec<&'static str>) -> Step {
        Step::new(Effect::Moves(step), typed)
    }

    pub fn after(&self, position: Position) -> Position {
        if let Effect::Moves(step) = self.effect {
            position.after(step)
        } else {
            position
        }
    }
}

/// Steps as a student would retype them: `A C, A "junk" B`.
pub fn spell(steps: &[Step]) -> String {
    spell_turns(steps.iter().map(|step| &*step.typed))
}

pub fn spell_turns<'a>(turns: impl Iterator<Item = &'a [&'static str]>) -> String {
    turns.map(spell_answers).collect::<Vec<_>>().join(", ")
}

fn spell_answers(typed: &[&str]) -> String {
    let answer = |typed: &&str| {
        if get_tower(typed) == Answer::Invalid {
            quote(typed)
        } else {
            (*typed).to_owned()
        }
    };
    typed.iter().map(answer).collect::<Vec<_>>().join(" ")
}
