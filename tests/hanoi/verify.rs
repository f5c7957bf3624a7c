//! `hanoi verify` against the engine.

use hanoi_harness::{Comparison, Status, verify_transcript};
use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

const SOLVED: &str = "$ python3 hanoi.py 2 -v\n0: 2 1\n1:\n2:\n\n0: 2\n1:\n2: 1\n\n0:\n1: 2\n2: 1\n\n0:\n1: 2 1\n2:\n\nMoves: 3\nMaximum recursion depth: 2\n";
const TRACEBACK: &str =
    "Traceback (most recent call last):\n  File \"x.py\", line 3, in <module>\n    main()\n";

fn statuses(text: impl AsRef<[u8]>, comparison: Comparison) -> Vec<Status> {
    verify_transcript("t.txt", text.as_ref(), comparison)
        .iter()
        .map(|outcome| outcome.status)
        .collect()
}

#[track_caller]
fn passes(text: impl AsRef<[u8]>) {
    let outcomes = verify_transcript("t.txt", text.as_ref(), Comparison::Forgiving);
    assert!(
        outcomes
            .iter()
            .all(|outcome| outcome.status == Status::Passed),
        "{outcomes:#?}"
    );
}

#[track_caller]
fn check(text: &str, status: Status, line: Option<usize>, cause: &str) {
    let outcomes = verify_transcript("t.txt", text.as_bytes(), Comparison::Forgiving);
    let fault = outcomes
        .iter()
        .find(|outcome| outcome.status != Status::Passed)
        .unwrap_or_else(|| panic!("passed:\n{text:.2000}"));
    assert!(
        fault.status == status
            && fault.message.contains(cause)
            && line.is_none_or(|_| fault.line() == line),
        "{fault:#?}"
    );
}

#[track_caller]
fn fails(text: &str, line: usize, cause: &str) {
    check(text, Status::Failed, Some(line), cause);
}

#[test]
fn the_samples_pass_exactly() {
    hanoi(&format!(
        "verify --exact '{}'",
        project("transcripts").display()
    ))
    .success()
    .stdout(contains("19 passed, 0 failed"));
}

#[test]
fn saved_forms_give_the_same_result() {
    let wrong = edit(HANDOUT, "C: 1\n", "C: 2\n");
    for (right, wrong) in saved_forms(HANDOUT).into_iter().zip(saved_forms(&wrong)) {
        passes(right);
        assert_eq!(
            verify_transcript("t.txt", &wrong, Comparison::Forgiving)[0].line(),
            Some(12)
        );
    }
    saved_forms(SOLVED).iter().for_each(passes);
    passes([b"Caf\xe9\n", HANDOUT.as_bytes()].concat());
}

#[test]
fn runs_are_found_however_they_were_pasted() {
    let body = HANDOUT.split_once('\n').unwrap().1;
    let indented = |text: &str| {
        text.lines()
            .map(|line| format!("    {line}\n"))
            .collect::<String>()
    };
    for text in [
        format!("Notes\n```console\n{HANDOUT}```\nThat was it.\n"),
        format!("$ ls\ntower.py\n{HANDOUT}\n$ handin21\nDone.\n"),
        format!("{HANDOUT}# Now the solver\nsome words\n{SOLVED}ann@lab:~$ "),
        format!("\x1b]0;title\x07\x1b[32mann@lab\x1b[0m:~$ python3 lab5.py\n{body}"),
        format!("$ cat moves | python3 tower.py\n{body}"),
        format!("$ cargo run -- play\n{body}"),
        format!("Title\n```\n{body}```\n"),
        edit(SOLVED, "hanoi.py", "lab2.py") + "$ python3 lab2.py 3\n7 moves\ndepth 3\n",
        SOLVED.split_once('\n').unwrap().1.into(),
        body.trim_start().into(),
        indented(HANDOUT),
        indented(body),
    ] {
        passes(text);
    }
}

#[test]
fn a_failure_names_its_line_and_cause() {
    fails(&format!("{HANDOUT}None\n"), 57, "\"None\" is printed after");
    fails(
        &edit(HANDOUT, "py\n\n", "py\n"),
        2,
        "a blank line is missing",
    );
    fails(
        &edit(HANDOUT, "A: 3 2\n", "A: 3\u{a0}2\n"),
        10,
        "no-break space (U+00A0)",
    );
    fails(
        &edit(HANDOUT, "to tower? C", "to peg? C"),
        8,
        "the prompt should be",
    );
    fails(
        &edit(HANDOUT, "tower? A", "tower?A"),
        7,
        "the prompt should be",
    );
    fails(
        &edit(HANDOUT, "A: 3 2 1\nB:\nC:", "A: 1\nB:\nC: 3 2"),
        3,
        "disk 2 starts on C",
    );
    fails(
        &edit(HANDOUT, "A: 3 2 1", "A: 4 3 2 1"),
        3,
        "4 disks, not 3",
    );
    fails(&edit(HANDOUT, "A: 3 2 1", "A: 1 2 3"), 3, "top first");
    fails(&edit(HANDOUT, "C: 1\n", "C:\n"), 12, "disk 1 was lost");
    fails(
        &edit(HANDOUT, "A: 3 2\n", "A: 3 2 1\n"),
        10,
        "disk 1 was duplicated",
    );
    fails(
        &edit(HANDOUT, "A: 3 2\nB:\nC: 1", "A: 3 2 1\nB:\nC:"),
        10,
        "changed nothing",
    );
    fails(
        &edit(HANDOUT, "*** Victory! ***", "Move disk from tower? quit"),
        56,
        "won, but goes on",
    );
    fails(
        &edit(HANDOUT, "\n*** Victory! ***\n", ""),
        54,
        "ended early",
    );
    fails(
        &edit(
            HANDOUT,
            "A: 3 2\nB:",
            &format!("{TRACEBACK}IndexError: pop"),
        ),
        10,
        "crashed: IndexError: pop",
    );
    fails(
        &edit(HANDOUT, "Move disk from", "1. Move disk from"),
        7,
        "the prompt should be",
    );
    fails(
        &format!("{}Move disk from tower? A\n", session("quit\n")),
        8,
        "where the program should end",
    );
    fails(
        &edit(&session("D\nA\n"), "from tower? A", "to tower? A"),
        8,
        "\"D\" is no tower",
    );
    fails("$ python3 tower.py\n", 1, "ended early");
    let body_indented: String = HANDOUT.lines().map(|line| format!(" {line}\n")).collect();
    fails(body_indented.trim_start(), 3, "expected");
}

#[test]
fn an_open_prompt_is_unfinished_unless_a_shell_prompt_follows() {
    let waiting = session("A\n");
    assert!(
        verify_transcript("t", waiting.as_bytes(), Comparison::Exact)[0]
            .message
            .starts_with("unfinished")
    );
    assert!(
        verify_transcript("t", session("quit\n").as_bytes(), Comparison::Exact)[0]
            .message
            .starts_with("quit")
    );
    passes(format!("{}\n\n# stopped\n$ ls\n", waiting.trim_end()));
    fails(&format!("{waiting}\n$ \n"), 8, "ended early");
    fails(
        &edit(&waiting, "Move disk to tower? ", ""),
        7,
        "ended early",
    );
}

#[test]
fn text_after_a_refusal_is_forgiven_but_not_just_anything() {
    let played = session("D\nB\nC\nquit\n");
    let places = ["tower? D\n", "tower? C\n", "tower? quit\n"];
    for place in places {
        for text in ["No.\n", "\nCannot move 3 onto 1\nNo victory yet\n\n"] {
            let wordy = edit(&played, place, &format!("{place}{text}"));
            passes(&wordy);
            assert_eq!(statuses(&wordy, Comparison::Exact), [Status::Failed]);
        }
        for text in [
            "A: 3 2 1\nB:\nC:",
            "*** Victory! ***",
            "You win!",
            "Moves: 7",
            TRACEBACK,
            "Segmentation fault (core dumped)",
            "Move disk to tower? A",
        ] {
            check(
                &edit(&played, place, &format!("{place}{text}\n")),
                Status::Failed,
                None,
                "",
            );
        }
    }
    passes(edit(&played, "tower? D\n", "tower? D\nAgain. "));
    passes(edit(
        &played,
        "C:\n\nMove disk from tower? quit",
        "C:\nNo.\n\nMove disk from tower? quit",
    ));
    fails(
        &edit(&played, "tower? C\n\n", "tower? C\nNo.\n"),
        11,
        "a blank line is missing",
    );
    fails(
        &edit(
            &played,
            "C:\n\nMove disk from tower? quit",
            "C:\nNo.\nMove disk from tower? quit",
        ),
        15,
        "a blank line is missing",
    );
    fails(
        &edit(&played, "tower? B\n", "tower? B\nOK\n"),
        9,
        "the prompt should be",
    );
    fails(
        &edit(HANDOUT, "tower? C\n", "tower? C\nMoved.\n"),
        9,
        "\"Moved.\"",
    );
}

#[test]
fn a_padded_answer_may_be_taken_or_refused() {
    let refused = |answer: &str| {
        edit(
            HANDOUT,
            "Move disk from",
            &format!("Move disk from tower? {answer}\nNo.\nMove disk from"),
        )
    };
    passes(edit(HANDOUT, "tower? C\n", "tower?  C \n"));
    passes(refused(" A"));
    passes(refused("quit "));
    fails(&refused("a"), 8, "");
    fails(&refused("a").replace('\n', "  \n"), 8, "");
    fails(&edit(&refused(" A"), "No.", "*** Victory! ***"), 8, "");
}

#[test]
fn exact_forgives_only_encoding_and_line_ends() {
    assert_eq!(
        statuses(utf16(&HANDOUT.replace('\n', "\r\n")), Comparison::Exact),
        [Status::Passed]
    );
    for text in [
        edit(HANDOUT, "B:\n", "B: \n"),
        edit(HANDOUT, "3 2 1", "\x1b[1m3 2 1\x1b[0m"),
        edit(SOLVED, "\n\n", "\n\n\n"),
        edit(SOLVED, "Moves", "moves"),
    ] {
        passes(&text);
        assert_eq!(statuses(&text, Comparison::Exact), [Status::Failed]);
    }
}

#[test]
fn the_solvers_totals_are_read_in_any_words() {
    let ending = |text: &str| edit(SOLVED, "\nMoves: 3\nMaximum recursion depth: 2\n", text);
    passes(ending("max depth = 2\n\nSolved 2 disks in 3 moves."));
    passes(ending("Moves for tower 2: 3\nDepth for tower 2: 2"));
    Folder::with("t.txt", ending("3 moves, depth 1"))
        .run("verify t.txt")
        .success()
        .stdout(contains("note: the depth is given as 1"));
    fails(&ending("Moves: 2\nDepth: 3"), 17, "the move count is 2");
    fails(
        &ending("Moves: 3\nDepth: 4"),
        18,
        "the recursion depth is 4",
    );
    fails(&ending("Moves: 3\nDepth: 2\nNone"), 19, "neither");
    fails(
        &ending("Solved 2 disks in 3 moves"),
        17,
        "depth (2) is not printed",
    );
    fails(&ending(""), 16, "move count (3) is not printed");
    fails(
        &ending("\n0:\n1: 2 1\n2:\nMoves: 3\nDepth: 2"),
        18,
        "a board",
    );
    fails(
        &edit(SOLVED, "2:\n\n", "2:\n"),
        5,
        "a blank line is missing",
    );
    fails(&edit(SOLVED, "0: 2\n", "0: 2\n\n"), 8, "inside a board");
    fails(
        &edit(SOLVED, "1:\n2: 1", "1: 1\n2:"),
        7,
        "disk 1 is on 1, but should be on 2",
    );
    fails(&edit(SOLVED, " -v", ""), 2, "a board");
}

#[test]
fn a_long_solver_run_is_compared_to_its_end() {
    let long = format!("$ hanoi solve 13 -v\n{}", hanoi("solve 13 -v").text());
    passes(&long);
    // The engine's output comes in pieces, and no gap between two of them may go unchecked.
    for (gap, _) in long
        .match_indices("\n\n")
        .filter(|(at, _)| (65_450..65_700).contains(at))
    {
        check(
            &[&long[..gap], &long[gap + 1..]].concat(),
            Status::Failed,
            None,
            "a blank line is missing",
        );
    }
    fails(
        &edit(
            &long,
            "0:\n1: 13 12 11 10 9 8 7 6 5 4 3 2 1",
            "0: 1\n1: 13 12 11 10 9 8 7 6 5 4 3 2",
        ),
        32_766,
        "printed twice",
    );
}

#[test]
fn the_solvers_messages_are_read_in_any_words() {
    passes("$ python hanoi.py\nUsage: hanoi.py <n> [-v]\n  takes 2^n - 1 moves\n");
    passes(format!(
        "$ python hanoi.py 0\n{TRACEBACK}ValueError: cannot move 0 disks\n"
    ));
    for text in [
        format!("$ python hanoi.py\n{TRACEBACK}ValueError: no\n"),
        format!("$ python hanoi.py x\n{TRACEBACK}TypeError: no\n"),
        format!("$ python hanoi.py 0\n{TRACEBACK}ValueError: no\nMoves: 0\n"),
        format!("$ python hanoi.py 0\n Moves: 0\n{TRACEBACK}ValueError: no\n"),
        "$ python hanoi.py 0\nMoves: 0\n".into(),
        "$ python hanoi.py 0\n0:\n1:\n2:\n".into(),
        "$ python hanoi.py\nbash: python: command not found\n".into(),
        "$ python hanoi.py\npython: can't open file 'hanoi.py': [Errno 2] No such file or directory\n".into(),
        "$ python hanoi.py\n$ ".into(),
    ] {
        check(&text, Status::Failed, None, "");
    }
}

#[test]
fn nothing_is_passed_unread() {
    for stray in ["A: 3 2 1", "B:\nC:", "Move disk from tower? A", TRACEBACK] {
        for text in [
            format!("{stray}\n{HANDOUT}"),
            format!("{HANDOUT}# note\n{stray}\n"),
            format!("{HANDOUT}$\n{stray}\n"),
        ] {
            check(&text, Status::Error, None, "outside every run");
        }
    }
    check(
        &format!("{HANDOUT}$ python3 lab5.py\n{TRACEBACK}"),
        Status::Skipped,
        None,
        "--program",
    );
    assert!(
        statuses(
            format!("{HANDOUT}$ python3 lab5.py\n{TRACEBACK}"),
            Comparison::Forgiving
        )
        .contains(&Status::Error)
    );
    check(
        "$ python3 tower.py < in\n\nA: 3 2 1\nB:\nC:\n\nMove disk from tower? Move disk to tower? \n",
        Status::Error,
        None,
        "pipe or a file",
    );
    check(
        "$ python3 hanoi.py 3 > out\n",
        Status::Error,
        None,
        "pipe or a file",
    );
    check(
        "$ python3 hanoi.py 65\nMoves: 1\n",
        Status::Error,
        None,
        "64",
    );
    check("$ hanoi play --bogus\n", Status::Error, None, "--bogus");
}

#[test]
fn nothing_to_verify_is_a_set_up_fault() {
    let folder = Folder::with("empty/notes.md", "")
        .and("words.txt", "hello\n$ ls\n")
        .and("other.txt", "$ python3 greet.py\nHi\n");
    for path in ["empty", "words.txt", "other.txt"] {
        folder
            .run(&format!("verify {path}"))
            .code(2)
            .stderr(contains(path).and(contains("$ python3 tower.py")));
    }
    folder.run("verify").code(2).stderr(contains("hanoi init"));
    std::fs::File::create(folder.path("huge.txt"))
        .unwrap()
        .set_len((256 << 20) + 1)
        .unwrap();
    folder
        .run("verify huge.txt")
        .code(2)
        .stderr(contains("256 MiB"));
}

#[test]
fn folders_are_walked_in_name_order() {
    let folder = Folder::with("t/b.txt", HANDOUT)
        .and("t/a/z.TXT", HANDOUT)
        .and("t/._b.txt", "\0")
        .and("t/c.md", "");
    let report = folder
        .run("verify t t/b.txt --format json")
        .success()
        .json();
    assert_eq!(
        named(&report, "passed"),
        ["t/a/z.TXT:1 python3 tower.py", "t/b.txt:1 python3 tower.py"]
    );
}

#[test]
fn a_huge_difference_gets_a_short_report() {
    for text in [
        format!("$ python3 tower.py\n{}", "unrelated\n".repeat(100_000)),
        "$ hanoi solve 64 -v\n0: 1\n1:\n".into(),
        format!("{HANDOUT}{}", "x".repeat(1 << 20)),
    ] {
        assert!(
            Folder::with("t.txt", text)
                .run("verify t.txt")
                .code(1)
                .text()
                .len()
                < 2_000
        );
    }
}

#[test]
fn a_traceback_that_quotes_a_prompt_is_read_to_its_end() {
    let traceback = "Traceback (most recent call last):\n  File \"tower.py\", line 9, in main\n    \
                     src = input(\"Move disk from tower? \")\n";
    let opening = &HANDOUT[..HANDOUT.find("A\nMove").unwrap()];
    for (last, cause) in [
        ("KeyboardInterrupt", "Ctrl-C"),
        ("EOFError", "crashed: EOFError"),
    ] {
        let folder = Folder::with("t.txt", format!("{opening}^C{traceback}{last}\n$\n"));
        folder.run("verify t.txt").code(1).stdout(contains(cause));
    }
}

#[test]
fn lone_carriage_returns_are_named() {
    let folder = Folder::with("t.txt", HANDOUT.replace('\n', "\r"));
    folder
        .run("verify t.txt")
        .code(2)
        .stderr(contains("lone carriage return"));
}

#[test]
fn junit_counts_skipped_checks_only_where_its_schema_allows() {
    let report = Folder::with("tower.py", "")
        .run("check tower.py --format junit")
        .code(1)
        .text();
    assert!(
        report.contains(
            r#"<testsuites name="hanoi" tests="15" failures="6" errors="0" time="0.000">"#
        ),
        "{report}"
    );
    assert!(report.contains(r#"tests="15" skipped="9""#), "{report}");
}

#[test]
fn control_characters_stay_text_in_every_report() {
    let folder = Folder::with(
        "t\x1b.txt",
        edit(HANDOUT, "C: 1\n", "C: \x1b[2J\0]]>\u{ffff}\t1\n"),
    );
    for format in ["text", "json", "junit"] {
        let report = folder
            .run(&format!("verify . --format {format}"))
            .code(1)
            .text();
        assert!(
            !report.contains(['\x1b', '\0', '\u{ffff}']) && report.contains("x1b[2J"),
            "{report}"
        );
    }
    let parse = "import sys, xml.dom.minidom as m; print(len(m.parse(sys.stdin).getElementsByTagName('failure')))";
    folder
        .shell(&format!(
            "hanoi verify . --format junit | python3 -c \"{parse}\""
        ))
        .stdout("1\n");
}

#[test]
fn failure_reports() {
    let illegal = session("A\nC\nA\nC\n");
    let (before, after) = illegal.rsplit_once("A: 3 2\nB:\nC: 1").unwrap();
    let folder = Folder::with("t/illegal.txt", format!("{before}A: 3\nB:\nC: 1 2{after}"))
        .and("t/none.txt", format!("{HANDOUT}None\n"))
        .and("t/solver.txt", edit(SOLVED, "1:\n2: 1", "1: 1\n2:"))
        .and("t/right.txt", HANDOUT);
    insta::assert_snapshot!(folder.run("verify t").code(1).text());
}

#[test]
fn pastes_from_editors_and_unusual_prompts_pass() {
    let game = HANDOUT.split_once('\n').unwrap().1;
    let solver = hanoi("solve 2 -v").text();
    for (above, output, below) in [
        (
            ">>> \n===== RESTART: C:\\My Lab\\tower.py =====",
            game,
            ">>> ",
        ),
        ("= RESTART: /home/ann/hanoi.py", &solver, ">>>"),
        (">>> %Run hanoi.py 2 -v", &solver, ">>> "),
        (
            "C:\\lab\\.venv\\Scripts\\python.exe C:\\lab\\tower.py ",
            game,
            "\nProcess finished with exit code 0",
        ),
        (
            "lab on main\n❯ python3 tower.py",
            game,
            "\nlab on main took 9s\n❯",
        ),
        ("(venv)> python tower.py", game, "(venv)>"),
    ] {
        passes(format!("{above}\n{output}{below}\n"));
    }
}

#[test]
fn rows_in_another_order_are_called_so() {
    let swapped = edit(HANDOUT, "A: 3 2\nB:\nC: 1", "C: 1\nB:\nA: 3 2");
    check(
        &swapped,
        Status::Failed,
        None,
        "C is printed where A belongs",
    );
}
