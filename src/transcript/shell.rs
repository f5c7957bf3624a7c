//! Recognising shell prompts, and the program that a command line names. Nothing is executed.

use std::path::Path;

use crate::labs::hanoi::Exercise;
use crate::text::regex;

/// The command that follows a shell prompt, which is empty for a bare prompt.
pub fn command_after_prompt(line: &str) -> Option<&str> {
    if let Some(rest) = line.strip_prefix(['$', '%', '❯'])
        && (rest.is_empty() || rest.starts_with([' ', '\u{a0}']))
    {
        return Some(rest.trim());
    }
    if !line
        .bytes()
        .any(|byte| matches!(byte, b'$' | b'%' | b'#' | b'>' | b'@' | 0xe2))
    {
        return None;
    }
    // Prompts are short. The cut keeps the patterns quick on a huge line.
    let start = &line[..line.floor_char_boundary(400)];
    // "Usage: $ python3 hanoi.py n" only quotes one.
    if regex!(r"^[A-Za-z.]+: +[$%>] ").is_match(start) {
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
    if let Some(prompt) = usual.find(start) {
        return Some(line[prompt.end()..].trim());
    }
    // Output can look like this, so it counts only before a lab's program.
    let unusual = regex!(r"^(\([\w. -]+\) ?)*(\S*|\S*[/~@]\S*( \S+){1,3}) ?[$%#>❯»›] ?");
    let command = line[unusual.find(start)?.end()..].trim();
    Command::parse(command).names_lab().then_some(command)
}

/// The part of a command line that matters: one program and its arguments.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    /// The program's file name, without its folder.
    pub name: String,
    pub args: Vec<String>,
    /// Whether it is a script or a local file, as opposed to a tool such as `ls`.
    pub is_program: bool,
    /// Whether the line has a pipe or a redirection.
    pub redirected: bool,
}

impl Command {
    pub fn parse(line: &str) -> Command {
        let (parts, redirected) = simple_commands(line);
        let commands = parts.iter().map(|words| Command::of_words(words));
        let best = commands.max_by_key(|command| (command.names_lab(), command.is_program));
        Command {
            redirected,
            ..best.unwrap_or_default()
        }
    }

    pub fn lab(&self) -> Option<Exercise> {
        Exercise::of_file(Path::new(&self.name)).filter(|_| self.is_program)
    }

    /// The subcommand, if this is a call of our own binary.
    pub fn subcommand(&self) -> Option<&str> {
        const OURS: [&str; 13] = [
            "play",
            "solve",
            "verify",
            "record",
            "check",
            "grade",
            "init",
            "completions",
            "help",
            "-h",
            "--help",
            "-V",
            "--version",
        ];
        let first = self.args.first().map(String::as_str);
        first.filter(|word| matches!(&*self.name, "hanoi" | "hanoi.exe") && OURS.contains(word))
    }

    fn names_lab(&self) -> bool {
        self.subcommand().map_or(self.lab().is_some(), |word| {
            matches!(word, "play" | "solve")
        })
    }

    fn of_words(mut words: &[String]) -> Command {
        let is_assignment = |word: &str| {
            word.split_once('=')
                .is_some_and(|(name, _)| !name.contains(['/', '-']))
        };
        loop {
            words = match words {
                [first, second, rest @ ..]
                    if matches!(
                        (&**first, &**second),
                        ("uv" | "poetry" | "pipenv" | "go", "run") | ("timeout", _)
                    ) =>
                {
                    rest
                }
                [first, rest @ ..]
                    if matches!(&**first, "time" | "env" | "exec" | "winpty")
                        || is_assignment(first) =>
                {
                    rest
                }
                _ => break,
            };
        }
        let Some((first, rest)) = words.split_first() else {
            return Command::default();
        };
        let command = |path: &str, args: &[String], is_program| Command {
            name: file_name(path).into(),
            args: args.to_vec(),
            is_program,
            redirected: false,
        };
        if first == "cargo" && rest.first().is_some_and(|word| word == "run") {
            let own = rest
                .iter()
                .position(|word| word == "play" || word == "solve");
            let args = own
                .or(rest.iter().position(|word| word == "--").map(|at| at + 1))
                .unwrap_or(rest.len());
            return command(
                if own.is_some() { "hanoi" } else { first },
                &rest[args..],
                own.is_some(),
            );
        }
        let launched = if is_interpreter(file_name(first)) {
            script_position(rest)
        } else {
            None
        };
        match launched {
            Some(at) => command(&rest[at], &rest[at + 1..], true),
            None => {
                let is_file = first.contains(['/', '\\', '.'])
                    || Exercise::of_file(Path::new(first)).is_some();
                command(first, rest, is_file && !is_interpreter(file_name(first)))
            }
        }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn is_interpreter(name: &str) -> bool {
    let name = name
        .trim_end_matches(".exe")
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    [
        "python", "py", "pypy", "ipython", "node", "nodejs", "java", "ruby", "perl", "lua", "php",
        "sh", "bash",
    ]
    .iter()
    .any(|known| name.eq_ignore_ascii_case(known))
}

/// Where the script stands among an interpreter's arguments.
fn script_position(args: &[String]) -> Option<usize> {
    let mut at = 0;
    loop {
        match args.get(at)?.as_str() {
            "-c" | "-e" => return None,
            "-m" => {
                return args
                    .get(at + 1)
                    .and_then(|module| Exercise::of_file(Path::new(module)))
                    .map(|_| at + 1);
            }
            "-cp" | "-classpath" | "-X" | "-W" => at += 2,
            flag if flag.starts_with('-') => at += 1,
            _ => return Some(at),
        }
    }
}

/// Splits at `|`, `;` and `&`, and drops redirections. Backslashes stay, for Windows paths.
fn simple_commands(line: &str) -> (Vec<Vec<String>>, bool) {
    let mut commands = vec![Vec::new()];
    let (mut word, mut quote) = (None::<String>, None);
    let (mut redirected, mut is_target) = (false, false);
    let mut chars = line.chars().chain([' ']).peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => (quote, word) = (Some(c), word.or(Some(String::new()))),
            (None, '\\') if chars.peek() == Some(&' ') => {
                word.get_or_insert_default().extend(chars.next())
            }
            (None, '#') if word.is_none() => break,
            (None, _) if c.is_whitespace() || "|;&<>".contains(c) => {
                let is_descriptor = |word: &String| c == '>' && word == "2";
                if let (Some(word), Some(words)) = (
                    word.take().filter(|w| !is_descriptor(w)),
                    commands.last_mut(),
                ) && !std::mem::take(&mut is_target)
                {
                    words.push(word);
                }
                redirected |= "|<>".contains(c);
                is_target |= "<>".contains(c);
                if "|;&".contains(c) && !is_target {
                    commands.push(Vec::new());
                }
            }
            _ => word.get_or_insert_default().push(c),
        }
    }
    (commands, redirected)
}

#[cfg(test)]
mod tests {
    use super::*;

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
            assert_eq!(command_after_prompt(prompt), Some(""), "{prompt}");
            assert_eq!(
                command_after_prompt(&format!("{prompt} ls -l")),
                Some("ls -l"),
                "{prompt}"
            );
        }
        assert_eq!(
            command_after_prompt("> python tower.py"),
            Some("python tower.py")
        );
    }

    #[test]
    fn output_is_not_taken_for_a_prompt() {
        for line in [
            "100% done",
            "Score: 100%",
            "> You win",
            "$5 won",
            "Usage: $ python3 hanoi.py n",
            "e.g.:  % python hanoi.py 3",
            "A -> C",
            "[100%] ok",
            "Move disk to tower? $ x",
            "<__main__.Hanoi object>",
        ] {
            assert_eq!(command_after_prompt(line), None, "{line}");
        }
    }

    #[test]
    fn the_program_and_its_arguments_are_found() {
        for line in [
            "python3 -u lab/hanoi.py 3 -v",
            r"& C:\Python312\python.exe 'c:\my lab\hanoi.py' 3 -v",
            "cd lab && time X=1 ./hanoi.py 3 -v # again",
            "python3.12 hanoi.py 3 -v 2>&1 | tee log",
            "uv run hanoi.py > log 3 -v",
        ] {
            let command = Command::parse(line);
            assert_eq!(
                (command.lab(), command.args.join(" ")),
                (Some(Exercise::Solver), "3 -v".into()),
                "{line}"
            );
        }
        for line in [
            "cat tower.py",
            "javac Tower.java",
            "gcc -o tower tower.c",
            "python3 -m ruff tower.py",
            "hanoi check tower.py",
        ] {
            assert!(!Command::parse(line).names_lab(), "{line}");
        }
    }
}
