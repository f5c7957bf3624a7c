//! Writing a session so that it reads back.

use std::path::Path;

use super::Verifier;
use crate::finding::Status;
use crate::process;
use crate::transcript::{self, writer};

impl Verifier<'_> {
    /// The plain form if it verifies as one whole run, or else the quoted form, with what is still wrong.
    pub fn form_that_reads_back(
        &self,
        command_line: &str,
        session: &str,
    ) -> (String, Option<String>) {
        let plain = format!("{command_line}{session}");
        let parts = transcript::read(&plain, self.course).count();
        let problem_in = |text: &str| {
            let outcomes = self.verify("", text);
            let fault = outcomes
                .into_iter()
                .find(|outcome| outcome.status != Status::Passed);
            fault.map(|outcome| outcome.message)
        };
        // The first part is the empty text above the command.
        let problem = if parts == 2 {
            problem_in(&plain)
        } else {
            Some("it holds a shell's prompt".into())
        };
        if problem.is_none() {
            return (plain, None);
        }

        let quoted = writer::quoted_run(command_line, session);
        match problem_in(&quoted) {
            Some(_) if parts == 2 => (plain, problem),
            problem => (quoted, problem),
        }
    }
}

/// The command with which a student would run this file.
pub fn command_line_of(program: &Path, args: &[String]) -> String {
    let interpreter = process::interpreter(program);
    let compiled = program
        .file_stem()
        .filter(|_| interpreter.is_none() && process::is_source(program));
    let name = compiled.unwrap_or(program.as_os_str()).to_string_lossy();
    let file = if interpreter.is_some() && !name.starts_with('-') {
        name.into_owned()
    } else {
        format!("./{name}")
    };
    let words = interpreter.into_iter().chain([&*file]);
    writer::command_line(words.chain(args.iter().map(String::as_str)))
}
