//! Transcripts: terminal sessions as pasted.

mod command;
mod reader;
mod shell;
pub mod writer;

pub use command::{Command, Programs, SEED_VARIABLE};
pub use reader::{Part, read};

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::text::files::{self, MIB};
use crate::text::lines::Lines;
use crate::text::{SPACES, is_blank, tidy};

pub const MAX_BYTES: u64 = 256 * MIB;

/// One command and what the terminal showed below it.
#[derive(Clone)]
pub struct Run<'a> {
    /// The command's line, or the first line where there is none.
    pub line: usize,
    /// The command as written, which is empty where there is none.
    pub text: String,
    pub command: Command,
    /// Whether the program may have had arguments that the paste does not show.
    pub hides_args: bool,
    /// The output, without blank lines at its end.
    pub body: Lines<'a>,
    /// Whether a shell prompt follows, which shows that the program had ended.
    pub ended: bool,
}

impl<'a> Run<'a> {
    /// Text with no command above it, taken as a session.
    pub fn unmarked(mut body: Lines<'a>, ended: bool) -> Run<'a> {
        while body.peek().is_some_and(is_blank) {
            body.next();
        }
        Run {
            line: body.number(),
            text: String::new(),
            command: Command::default(),
            hides_args: true,
            body: body.without_blank_end(),
            ended,
        }
    }

    /// A session that we made ourselves.
    pub fn of_session(script: &str, session: Lines<'a>) -> Run<'a> {
        Run {
            line: 0,
            text: script.into(),
            command: Command::of_script(script),
            hides_args: false,
            body: session.without_blank_end(),
            ended: false,
        }
    }

    pub fn has_command_line(&self) -> bool {
        !self.text.is_empty()
    }

    /// Whether each line of the output is marked as such, so that none can be taken for a prompt.
    pub fn is_quoted(&self) -> bool {
        self.text.ends_with(writer::QUOTED_COMMAND)
    }

    /// Ends the run at its first `#` line or fence, and returns the lines below that.
    /// This is right only for a program that is known to print neither.
    pub fn split_off_commentary(&mut self) -> Option<Lines<'a>> {
        if self.is_quoted() {
            return None;
        }
        let (above, below) = split_at_commentary(self.body)?;
        self.body = above.without_blank_end();
        self.ended = false;
        Some(below)
    }
}

/// The lines above and below the first `#` line or fence.
pub fn split_at_commentary(lines: Lines) -> Option<(Lines, Lines)> {
    memchr::memchr3(b'#', b'`', b'~', lines.rest().as_bytes())?;
    let mut below = lines;
    loop {
        let above = lines.up_to(below);
        let line = tidy(below.next()?.trim_start_matches(SPACES));
        if line.starts_with('#') || reader::fence_in(&line).is_some() {
            return Some((above, below));
        }
    }
}

/// A run as a transcript holds it. It is quoted if some line of it would read as a shell's prompt.
pub fn written_run(command_line: &str, session: &str, programs: &dyn Programs) -> String {
    let plain = format!("{command_line}{session}");
    // The first part is the empty text above the command.
    if read(&plain, programs).count() == 2 {
        plain
    } else {
        writer::quoted_run(command_line, session)
    }
}

pub fn is_command_line(line: &str) -> bool {
    shell::after_usual_prompt(line).is_some_and(|command| !command.is_empty())
}

/// The text of a line such as `# hint: Look again`, above the first run.
pub fn heading<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let mut above = Lines::new(text)
        .take_while(|line| !is_command_line(line) && !line.trim_start().starts_with(">>>"));
    above
        .find_map(|line| heading_in(line, key))
        .filter(|words| !words.is_empty())
}

pub fn heading_in<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let (name, words) = line.trim_start().strip_prefix('#')?.split_once(':')?;
    name.trim().eq_ignore_ascii_case(key).then(|| words.trim())
}

/// The files with one of these endings in a folder and below it, in name order.
pub fn find_in(folder: &Path, endings: &[&str]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    let walk = WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .into_iter();
    // Hidden files include the `._name.txt` that macOS leaves beside each file.
    for entry in walk.filter_entry(|entry| !files::is_hidden(entry)) {
        let entry = entry.with_context(|| format!("cannot search {}", folder.display()))?;
        let ending = entry.path().extension().unwrap_or_default();
        if entry.file_type().is_file()
            && endings
                .iter()
                .any(|wanted| ending.eq_ignore_ascii_case(wanted))
        {
            found.push(entry.into_path());
        }
    }
    found.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    Ok(found)
}
