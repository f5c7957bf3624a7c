//! Recognising the lines with which a shell or an editor starts and ends a program.

use super::command::{Command, Programs, file_name, is_interpreter};
use crate::text::regex;

/// Reads a transcript's lines in order, since some prompts count only once they have been seen.
#[derive(Clone)]
pub struct Shell<'a> {
    programs: &'a dyn Programs,
    /// A prompt that could be output, but that has started a program before.
    learnt: Option<String>,
}

impl<'a> Shell<'a> {
    pub fn new(programs: &'a dyn Programs) -> Self {
        Shell {
            programs,
            learnt: None,
        }
    }

    pub fn parse(&self, command: &str) -> Command {
        Command::parse(command, self.programs)
    }

    /// The command on this line, which is empty for a bare prompt or an editor's closing line.
    pub fn command_in<'l>(&mut self, line: &'l str) -> Option<&'l str> {
        if let Some(command) = after_usual_prompt(line) {
            return (!is_amount(command)).then_some(command);
        }
        if self.learnt.as_deref() == Some(line) || is_pycharm_ending(line) {
            return Some("");
        }
        if let Some(script) = script_in_idle(line).or(line.strip_prefix(">>> %Run ")) {
            self.learnt = Some(">>>".into());
            return Some(script);
        }
        if is_pycharm_command(line) && self.parse(line).is_program {
            return Some(line);
        }
        self.after_unusual_prompt(line)
    }

    /// Output can look like these prompts, so they count only before a program.
    fn after_unusual_prompt<'l>(&mut self, line: &'l str) -> Option<&'l str> {
        if !may_hold_prompt(line) {
            return None;
        }
        let unusual = regex!(r"^(\([\w. -]+\) ?)*(\S*|\S*[/~@]\S*( \S+){1,3}) ?[$%#>❯»›] ?");
        let (prompt, written) = line.split_at(unusual.find(start_of(line))?.end());
        let (prompt, written) = (prompt.trim_end(), written.trim());

        let command = self.parse(written);
        // At Python's own prompt, `jar.size` is a statement, even if the program is jar.py.
        let first_word = written.split(' ').next().unwrap_or_default();
        if prompt == ">>>" && !is_interpreter(first_word) {
            return None;
        }
        let is_environment = prompt.starts_with('(') && command.is_program && !is_amount(written);
        if is_environment {
            self.learnt = Some(prompt.into());
        }
        (is_environment || self.programs.includes(&command)).then_some(written)
    }
}

fn may_hold_prompt(line: &str) -> bool {
    let has_sign = line.bytes().any(|byte| b"$%#>@\xe2".contains(&byte));
    // "Usage: $ python3 lab.py n" only quotes one.
    has_sign && !regex!(r"^[A-Za-z.]+: +[$%>] ").is_match(start_of(line))
}

/// Prompts are short. The cut keeps the patterns quick on a huge line.
fn start_of(line: &str) -> &str {
    &line[..line.floor_char_boundary(400)]
}

/// What follows a prompt that is plainly a shell's.
pub fn after_usual_prompt(line: &str) -> Option<&str> {
    if let Some(rest) = line.strip_prefix(['$', '%', '❯'])
        && (rest.is_empty() || rest.starts_with([' ', '\u{a0}']))
    {
        return Some(rest.trim());
    }
    if !may_hold_prompt(line) {
        return None;
    }
    let usual = regex!(
        r"(?x)^(\([\w.\ -]+\)\ ?)*(
            ( [\w.-]+@[\w.-]+([:\ ][^$%\#>]*)?[$%\#>]    # ann@lab:~/05$
            | [\w.-]*\[[^\]]*[\w~/][^\]]*\]\ ?[$%\#]     # [ann@lab 05]$, lab[05]$
            | [\w.-]+:[^\s$][^$]*\ [\w.-]+\$             # Anns-Mac:05 ann$
            | ([A-Za-z][\w.:~/-]*|[~/][^$%]*|└─)\ ?\$    # bash-5.2$, ~/05 $
            | (ba)?sh-[\d.]+\#                           # bash-5.2#
            | ([a-z][a-z\d.:~/-]*|[~/]\S*\ ?)%           # lab%
            | [$%]
            )(\ |$)
          | PS(\ ([A-Za-z]:|/|\\\\)[^>]*)?>
          | [A-Za-z]:\\[^>]*>
          | ➜\ \ \S+(\ git:\(\S+\))?(\ ✗)?
          | \S+@\S+\ (MINGW|MSYS|UCRT)\d*\ .*            # the first of Git Bash's two lines
          | ┌──\(.*
        )"
    );
    Some(line[usual.find(start_of(line))?.end()..].trim())
}

/// Whether the text after a `$` or a `%` is a number, and so no command.
fn is_amount(text: &str) -> bool {
    let Some(first_word) = text.split_whitespace().next() else {
        return false;
    };
    let digits = first_word.trim_start_matches(['-', '+', '.', '(']);
    let is_file = regex!(r"/|\.[A-Za-z]").is_match(first_word);
    !text.contains(char::is_alphabetic) || (digits.starts_with(char::is_numeric) && !is_file)
}

/// The script in IDLE's `== RESTART: script ==`, which does not show its arguments.
pub fn script_in_idle(line: &str) -> Option<&str> {
    let banner = line.trim_start_matches(['>', ' ']).strip_prefix('=')?;
    let path = banner.trim_matches(['=', ' ']).strip_prefix("RESTART: ")?;
    // IDLE says `Shell` when it restarts with no script.
    Some(if path == "Shell" { "" } else { file_name(path) })
}

/// PyCharm shows no prompt, but the whole path of the interpreter.
fn is_pycharm_command(line: &str) -> bool {
    let first_word = match line.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => line.split(' ').next(),
    };
    first_word.is_some_and(|path| {
        let is_absolute = path.starts_with('/') || path.get(1..3) == Some(":\\");
        is_absolute && is_interpreter(file_name(path))
    })
}

/// After a crash, PyCharm adds its cause to the line, which then stays in the run and fails it.
fn is_pycharm_ending(line: &str) -> bool {
    line.strip_prefix("Process finished with exit code ")
        .is_some_and(|status| status.parse::<i64>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::super::command::tests::OneLab;
    use super::*;

    fn after(line: &str) -> Option<&str> {
        Shell::new(&OneLab).command_in(line)
    }

    #[test]
    fn usual_prompts_are_recognised_bare_and_with_a_command() {
        for prompt in [
            "$",
            "%",
            "❯",
            "ann@lab:~/05$",
            "(venv) ann@lab:~/my lab$",
            "root@vm:/#",
            "ann@Anns-Air 05 %",
            "[ann@lab 05]$",
            "lab[05]$",
            "Anns-Mac:05 ann$",
            "bash-5.2$",
            "bash-5.2#",
            "~/05 $",
            "lab%",
            "(base) $",
            r"PS C:\my lab>",
            "PS /home/ann>",
            r"C:\lab>",
            "➜  05 git:(main) ✗",
            "ann@lab ~/05 (main)>",
            "└─$",
        ] {
            assert_eq!(after(prompt), Some(""), "{prompt}");
            assert_eq!(after(&format!("{prompt} ls -l")), Some("ls -l"), "{prompt}");
        }
        assert_eq!(after("> python lab.py"), Some("python lab.py"));
    }

    #[test]
    fn output_is_not_taken_for_a_prompt() {
        for line in [
            "100% done",
            "Score: 100%",
            "> You win",
            "$5 won",
            "$ 5",
            "$ 1,200.50 in all",
            "% 12",
            ">>>",
            "(total)> 5",
            "Usage: $ python3 lab.py n",
            "e.g.:  % python lab.py 3",
            "A -> C",
            "[100%] ok",
            "Which one? $ x",
            "<__main__.Stack object>",
        ] {
            assert_eq!(after(line), None, "{line}");
        }
    }

    #[test]
    fn editors_start_and_end_programs() {
        for (start, command, end) in [
            (r"==== RESTART: C:\My Work\sum.py ====", "sum.py", ">>>"),
            (">>> %Run sum.py 3", "sum.py 3", ">>>"),
            ("(venv)> python sum.py", "python sum.py", "(venv)>"),
            (
                "/usr/bin/python3 /home/ann/sum.py",
                "/usr/bin/python3 /home/ann/sum.py",
                "Process finished with exit code 0",
            ),
        ] {
            let mut shell = Shell::new(&OneLab);
            assert_eq!(shell.command_in(start), Some(command));
            assert_eq!(shell.command_in(end), Some(""));
        }
    }
}
