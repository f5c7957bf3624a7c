//! The Tower of Hanoi as two introductory labs teach it, and a verifier for their transcripts.
//!
//! | In the labs | Here |
//! |---|---|
//! | `print_towers`, `validate_move`, `move_disk`, `check_victory` | methods of [`Position`] |
//! | `get_tower` | [`get_tower`] |
//! | class `Hanoi` | [`Hanoi`] |
//!
//! [`verify_transcript`] judges a pasted session. Driver students' programs is the job of the
//! `hanoi` command.

#[cfg(not(unix))]
compile_error!("hanoi needs a Unix terminal to run programs. On Windows, build it inside WSL.");

mod check;
mod cli;
mod grade;
mod labs;
mod outcome;
mod process;
mod report;
mod session;
mod text;
mod transcript;
mod verify;

#[doc(hidden)]
pub use cli::run_command_line;
pub use labs::hanoi::game::{Answer, get_tower};
pub use labs::hanoi::puzzle::{InvalidPosition, Move, Position, Refusal, Solution, Tower};
pub use labs::hanoi::solver::Hanoi;
pub use outcome::{Outcome, Status};
pub use verify::{Comparison, verify_transcript};
