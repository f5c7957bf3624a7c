//! Replaying transcripts against a lab's reference or a program.

mod bless;
pub mod plain;
mod recording;
mod splice;
mod verifier;

pub use recording::command_line_of;
pub use verifier::{TOO_LARGE, Verifier, what_a_run_is};
