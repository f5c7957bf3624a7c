//! What a rubric says about these two labs.

use std::fmt::Write;

use anyhow::Result;

use super::course::HanoiCourse;
use super::variant::HANDOUT;
use crate::lab::Course;
use crate::process::Limits;
use crate::rubric::RubricFile;

pub fn course(file: &RubricFile) -> Result<HanoiCourse> {
    let heading = file.heading()?;
    Ok(HanoiCourse::new(&HANDOUT, heading.lab, heading.file))
}

/// The default rubric, written out with comments.
pub fn template() -> String {
    let Limits {
        cpu,
        memory_mib,
        processes,
        file_mib,
        output_mib,
    } = Limits::default();
    let mut text = format!(
        r#"# Use with `hanoi check --rubric` or `hanoi grade --rubric`.
# These are the defaults, so any line may be left out.

# The file to look for in each submission, and its lab: "game" or "solver".
# file = "lab5.py"
# lab = "game"

# For one run of a program. `timeout` is CPU seconds; `output_mib` is beyond what is expected.
[limits]
timeout = {}
memory_mib = {memory_mib}
processes = {processes}
file_mib = {file_mib}
output_mib = {output_mib}

# A check with 0 points is not run. For Gradescope, any check may also have
# visibility = "visible", "hidden", "after_due_date" or "after_published", as in
#   victory = {{ points = 10, visibility = "after_due_date" }}"#,
        cpu.as_secs()
    );
    for lab in HanoiCourse::default().labs() {
        let _ = writeln!(text, "\n[{}]", lab.name());
        for check in lab.checks() {
            let _ = writeln!(
                text,
                "{:37}# {}",
                format!("{} = {{ points = {} }}", check.name, check.points),
                check.rule
            );
        }
    }
    text + r#"
# Further transcripts that a program must match. A path is relative to this file.
# [[transcripts]]
# path = "transcripts/handout.txt"
# points = 5
"#
}
