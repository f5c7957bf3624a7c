//! What a custom lab keeps of its rubric.

use std::path::PathBuf;

use crate::compare::{Accepted, MatchOptions};
use crate::lab::ScoredTest;

#[derive(Default)]
pub struct Settings {
    pub rubric_path: PathBuf,
    /// The name of a student's file, for a new command line.
    pub program_name: PathBuf,
    pub tests: Vec<ScoredTest>,
    pub options: MatchOptions,
    pub accepted: Accepted,
    pub charges_layout: bool,
    pub seed: u64,
}
