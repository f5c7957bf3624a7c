//! Recognising what interpreters and shells print when a program dies.

use super::{regex, tidy};

const PYTHON_HEADING: &str = "Traceback (most recent call last)";

/// Whether a line belongs to a traceback of Python, Java, node, Rust, Go or C.
pub fn is_traceback(line: &str) -> bool {
    // Most lines have none of these, and the pattern is slow on a flood.
    let clues = [
        "File \"",
        "Exception in",
        "at ",
        "Node.js",
        "error: ",
        "goroutine",
        "Assertion",
        "terminate",
    ];
    line.contains(PYTHON_HEADING)
        || (clues.iter().any(|clue| line.contains(clue))
            && regex!(
                r#"^\s+File ".*", line \d+|Exception in thread "|^\s+at \S.*:\d+\)?$|^Node\.js v\d|^error: compilation failed|thread '.*'.* panicked at |^goroutine \d+ \[|: Assertion .* failed|^terminate called"#
            )
            .is_match(line))
}

/// Whether a line names an exception as the end of a traceback does.
pub fn names_exception(line: &str) -> bool {
    regex!(r"^([\w.]+\.)?[A-Z]\w+(Error|Exception)( \[\w+\])?(:|$)|^KeyboardInterrupt")
        .is_match(line)
}

/// Whether a line is the shell or the interpreter saying that the program did not run or was killed.
pub fn is_shell_error(line: &str) -> bool {
    regex!(
        r"(?i)command not found|: not found$|command '.*' not found|no such file or directory|can't open file|is not recognized as|permission denied|python was not found|could not find or load main class|no module named|exec format error|bad interpreter|segmentation fault|core dumped|bus error|^(zsh: )?(killed|aborted|abort trap|terminated)(: \d+)?$|^zsh: |^-?(ba)?sh: "
    )
    .is_match(line)
}

/// The line that says what went wrong, if `output` holds a traceback.
pub fn cause(output: &str) -> Option<String> {
    let lines: Vec<_> = output
        .lines()
        .map(tidy)
        .filter(|line| !line.is_empty())
        .collect();
    let first = lines.iter().position(|line| is_traceback(line))?;
    let find = |wanted: fn(&str) -> bool| lines.iter().rfind(|line| wanted(line));
    let python = find(|line| line.trim_start().starts_with("File \""));
    let line = match python {
        Some(_) => find(names_exception).or(lines.last()),
        None => find(names_exception).or(find(|line| {
            line.contains(".java:") && line.contains(": error: ")
        })),
    };
    Some(line.unwrap_or(&lines[first]).to_string())
}
