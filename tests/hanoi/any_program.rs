//! A lab's rules apply only to its own runs. Any other program is compared plainly.

use predicates::str::contains;

use crate::support::*;

fn replay(session: &str, source: &str) -> assert_cmd::assert::Assert {
    Folder::with("t.txt", session)
        .and("p.py", source)
        .run("verify t.txt --program p.py")
}

#[test]
fn output_that_looks_like_a_board_forgives_nothing() {
    let (rows, prints_rows) = ("0: 3\n1: 5\n2: 1\n", r"print('0: 3\n1: 5\n2: 1')");
    for command in ["$ python3 p.py\n", "$ python3 p.py 3 -v\n", ""] {
        let session = format!("{command}{rows}The mode is one\n");
        replay(&session, &format!("{prints_rows}; print('WRONG')"))
            .code(1)
            .stdout(contains(r#"expected "The mode is one", not "WRONG""#));
        replay(
            &session,
            &format!("{prints_rows}; print('The mode is one')"),
        )
        .success()
        .stdout(contains("the output matches"));
        Folder::with("t.txt", session).run("verify t.txt").failure();
    }
}

#[test]
fn a_match_says_who_won_only_if_the_engine_follows() {
    let other_game = edit(GAME, "[3, 2, 1]", "[2, 1]");
    let folder = Folder::with("tower.py", other_game).and("hanoi.py", "print('Moves: 8')");
    folder
        .pipe("record game.txt --program tower.py", "A\nB\nA\nC\nB\nC\n")
        .success();
    folder
        .run("record solver.txt --program hanoi.py -- 3")
        .success();
    for args in [
        "game.txt --program tower.py",
        "solver.txt --program hanoi.py",
    ] {
        folder
            .run(&format!("verify {args}"))
            .success()
            .stdout(contains("the output matches"));
    }
}

#[test]
fn an_amount_is_output() {
    let session = "$ python3 p.py\nTotal:\n$ 5\nBye\n";
    replay(session, "print('Total:')")
        .code(1)
        .stdout(contains("\"$ 5\" should come next"));
    replay(session, r"print('Total:\n$ 5\nBye')").success();
}

#[test]
fn a_pass_says_where_a_tools_command_cut_the_run() {
    for line in ["$ ls", "$"] {
        replay(
            &format!("$ python3 p.py\nTry:\n{line}\nBye\n"),
            "print('Try:')",
        )
        .success()
        .stdout(contains("line 3 was read as a command"));
    }
    let clean = replay("$ python3 p.py\nTry:\n$\n\n# A note\n", "print('Try:')");
    assert!(!clean.success().text().contains("note:"));
}

#[test]
fn a_programs_own_words_are_no_shell_error() {
    let source = "print('wc: nope: No such file or directory'); exit(127)";
    replay(
        "$ python3 p.py\nwc: nope: No such file or directory\n",
        source,
    )
    .success();
    Folder::with("t.txt", "$ ./p\nsh: 1: nope: not found\n")
        .and("p", "#!/bin/sh\nnope\n")
        .run("verify t.txt --program p")
        .code(1)
        .stdout(contains("crashed"));
}

#[test]
fn whatever_is_recorded_verifies_and_a_change_is_noticed() {
    for (source, input) in [
        (r"print('a\n```\nb')", ""),
        (r"print('$ ls\n\n# x\n$\n| y')", ""),
        (r"print('Process finished with exit code 0')", ""),
        ("input(); input('$ ')", "\n$ ls\n"),
        ("print('more?'); input()", ""),
        ("import sys; print(sum(map(int, sys.stdin)))", "1\n2\n"),
    ] {
        let folder = Folder::with("p.py", format!("{source}; print('end')"));
        folder.pipe("record t.txt --program p.py", input).success();
        folder.run("verify t.txt --program p.py").success();
        folder.write(
            "p.py",
            format!("{source}; print('other')").replace("more", "less"),
        );
        folder.run("verify t.txt --program p.py").code(1);
    }
}

#[test]
fn end_of_input_is_written_and_sent_as_ctrl_d() {
    let folder = Folder::with("p.py", "import sys; print(sum(map(int, sys.stdin)))");
    folder
        .pipe("record t.txt --program p.py", "1\n2\n")
        .success();
    assert_eq!(folder.read("t.txt"), "$ python3 p.py\n1\n2\n^D\n3\n");
}

#[test]
fn a_data_file_is_not_taken_for_a_transcript() {
    Folder::with("t.txt", "$ python3 p.py\n7\nFalse\n")
        .and("scores.txt", "7")
        .and(
            "p.py",
            "import os; print(open('scores.txt').read()); print(os.path.exists('t.txt'))",
        )
        .run("verify . --program p.py")
        .success()
        .stdout(contains("1 passed, 0 failed\n"));
}
