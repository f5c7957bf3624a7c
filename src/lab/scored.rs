//! A test to which a rubric gives points.

use std::path::PathBuf;

use crate::finding::Marks;
use crate::text;

#[derive(Clone)]
pub struct ScoredTest {
    /// As the rubric gives it, relative to the rubric's folder.
    pub path: PathBuf,
    pub text: String,
    pub marks: Marks,
    /// The labs of the runs that a program can be given.
    pub labs: Vec<&'static str>,
}

impl ScoredTest {
    pub fn name(&self) -> String {
        text::visible(&self.path.to_string_lossy()).into_owned()
    }
}
