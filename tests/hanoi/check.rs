//! `hanoi check`: findings, rubrics and reports.

use predicates::prelude::*;
use predicates::str::contains;

use crate::patches;
use crate::support::*;

#[test]
fn findings() {
    insta::assert_snapshot!(
        "game",
        Folder::with("tower.py", patches::game("any-disk-on-any"))
            .run("check tower.py")
            .code(1)
            .text()
    );
    insta::assert_snapshot!(
        "solver",
        Folder::with("hanoi.py", patches::solver("ends-on-peg-2"))
            .run("check hanoi.py")
            .code(1)
            .text()
    );
}

#[test]
#[ignore = "slow: it checks five games"]
fn the_input_shown_is_the_shortest() {
    for (patch, check, input) in [
        (
            "compares-with-the-bottom",
            "larger-on-smaller",
            "A B, A C, B A, C A",
        ),
        ("never-from-c-to-a", "legal-moves", "A C, C A"),
        ("empty-source-moves-a-phantom", "empty-source", "C B, A B"),
        ("first-letter-only", "invalid-input", "\"banana\" A B"),
        ("wins-on-b", "victory", "A B, A C, B C, A B, C A, C B, A B"),
    ] {
        let report = Folder::with("tower.py", patches::game(patch))
            .run("check tower.py --format json")
            .json();
        assert_eq!(result(&report, check)["input"], input, "{patch}");
    }
}

#[test]
#[ignore = "slow: it checks eight games"]
fn a_finding_points_at_the_real_fault() {
    let retry = "exit()\n        prompt = 'Move disk from tower? '";
    let last_board = "    print_towers(a, b, c)\n    print()\n    print(\"***";
    for (old, new, check, field, text) in [
        (
            "if validate_move(src, dst)",
            "if src",
            "larger-on-smaller",
            "hint",
            "look at main()",
        ),
        (
            "dst[-1] > src[-1]",
            "True",
            "larger-on-smaller",
            "hint",
            "has a larger disk on top",
        ),
        ("exit()", "sys.exit()", "quit", "hint", "import it first"),
        (
            "a, b, c = ",
            "a, b, c = = ",
            "starts",
            "hint",
            "the error's last line",
        ),
        ("exit()", retry, "layout", "input", "\"A \\\"D\\\"\""),
        (
            last_board,
            "    print(\"***",
            "layout",
            "message",
            "the board is missing",
        ),
        (
            last_board,
            "    print(\"***",
            "layout",
            "input",
            "A C, A B, C B, A C, B A, B C, A C",
        ),
        (
            "input(prompt)",
            "input(prompt + '\\n')",
            "layout",
            "message",
            "on the same line",
        ),
    ] {
        let report = Folder::with("tower.py", edit(GAME, old, new))
            .run("check tower.py --format json")
            .json();
        let shown = result(&report, check)[field].to_string();
        assert!(shown.contains(text), "{new}: {shown}");
    }
}

#[test]
fn a_solvers_wrong_board_is_explained() {
    for (old, new, cause) in [
        (
            "range(n, 0, -1)",
            "range(n + 1, 0, -1)",
            "the first board is wrong: disk 2 appeared",
        ),
        (
            "*peg)",
            "*(peg or [None] * self.moves))",
            "a word where no disk is",
        ),
    ] {
        let report = Folder::with("hanoi.py", edit(SOLVER, old, new))
            .run("check hanoi.py --format json")
            .json();
        assert!(
            result(&report, "legal-moves")["message"]
                .as_str()
                .unwrap()
                .contains(cause),
            "{report}"
        );
    }
}

#[test]
fn a_program_given_for_a_session_is_sent_to_check() {
    let folder = Folder::with("tower.py", GAME);
    for command in ["play tower.py", "verify tower.py"] {
        folder
            .run(command)
            .code(2)
            .stdout("")
            .stderr(contains("hanoi check tower.py"));
    }
    folder.run("play 3").code(2).stderr(contains("-n"));
}

#[test]
#[ignore = "slow: it checks fourteen programs"]
fn a_program_that_does_not_start_skips_the_rest() {
    for (file, source, cause) in [
        ("tower.py", "def f(:", "SyntaxError"),
        ("tower.py", "", "prints nothing"),
        ("tower.py", "print('A: 3 2 1\\nB:\\nC:')", "without asking"),
        ("tower.py", "while True: input('Tower? ')", "no board"),
        ("tower.py", "while True: pass", "timed out"),
        ("tower.py", "input('A: 3 3 1\\nB:\\nC:\\n')", "not legal"),
        (
            "tower.py",
            "input('A: 9 8 7 6 5 4 3 2 1\\nB:\\nC:\\n')",
            "2 to 8",
        ),
        (
            "tower.py",
            "print('PASS starts 5/5\\n{\"score\":100}')",
            "no board that we can read",
        ),
        ("tower.py", SOLVER, "no board that we can read"),
        (
            "tower.py",
            "input('A:\\nB:\\nC: 3 2 1\\n')",
            "all disks on C",
        ),
        ("hanoi.py", GAME, "waits for input"),
        ("hanoi.py", "int(input('Disks? '))", "waits for input"),
        ("hanoi.py", "input('Disks? ')", "waits for input"),
        ("hanoi.py", "", "prints nothing"),
    ] {
        let report = Folder::with(file, source)
            .run(&format!("check {file} --format json --timeout 0.5"))
            .code(1)
            .json();
        assert!(
            result(&report, "starts")["message"]
                .as_str()
                .unwrap()
                .contains(cause),
            "{report}"
        );
        let results = report["results"].as_array().unwrap();
        let mut played = results[1..]
            .iter()
            .filter(|result| result["kind"] != "code");
        assert!(
            played.all(|result| result["status"] == "skipped"),
            "{report}"
        );
    }
}

#[test]
#[ignore = "slow: it plays with eight disks"]
fn eight_disks_get_a_sample_and_other_languages_no_code_checks() {
    let folder = Folder::with("game", "#!/bin/sh\nexec hanoi play -n 8 2>/dev/null\n");
    folder.run("check game").code(2).stderr(contains("--lab"));
    folder
        .run("check game --lab game")
        .code(1)
        .stdout(contains("a sample").and(contains("Score: 65/75")));
}

#[test]
#[ignore = "slow: it checks three games"]
fn a_rubrics_transcript_costs_a_correct_program_nothing_without_a_warning() {
    let rubric = "[[transcripts]]\npath = 't.txt'\npoints = 3\n";
    let sessions = format!("{}\n#\n{}{HANDOUT}", session("A\n"), session("quit\n"));
    let upright = patches::game("vertical");
    let folder = Folder::with("tower.py", &upright)
        .and("r.toml", rubric)
        .and("t.txt", sessions);
    let check = || folder.run("check tower.py --rubric r.toml");
    check()
        .success()
        .stdout(contains("103/103"))
        .stderr(contains("will fail").not());
    folder.write("tower.py", edit(&upright, "exit()", "pass"));
    check().stdout(contains("FAIL t.txt"));
    folder.write("t.txt", edit(HANDOUT, "C: 1\n", "C: 9\n"));
    check().stderr(contains("a correct program will fail the rubric's t.txt"));
}

#[test]
#[ignore = "slow: it checks four games, and one fills its memory"]
fn a_rubric_sets_points_limits_visibility_and_transcripts() {
    let rubric = "[limits]\nmemory_mib = 100\n[game]\nquit = { points = 0 }\nvictory = { points = 2.5, visibility = 'hidden' }\n[[transcripts]]\npath = 't.txt'\npoints = 3\n";
    let folder =
        Folder::with("tower.py", patches::game("exit-is-not-called")).and("r/t.txt", HANDOUT);
    for bytes in saved_forms(rubric).into_iter().take(2) {
        folder.write("r/r.toml", bytes);
        let report = folder
            .run("check tower.py --rubric r/r.toml --format gradescope")
            .code(1)
            .json();
        let tests = report["tests"].as_array().unwrap();
        assert_eq!(
            (
                &report["score"],
                &tests[5]["visibility"],
                &tests[14]["name"]
            ),
            (&85.5.into(), &"hidden".into(), &"t.txt".into())
        );
        assert!(
            tests
                .iter()
                .all(|test| test["name"] != "quit" && test["output_format"] == "text")
        );
    }
    folder.write("r/t.txt", session("quit\n"));
    folder
        .run("check tower.py --rubric r/r.toml")
        .stdout(contains("FAIL t.txt"));
    folder.write(
        "tower.py",
        "import threading; block = b'x' * (200 << 20); threading.Event().wait(5)",
    );
    folder
        .run("check tower.py --rubric r/r.toml")
        .stdout(contains("100 MiB"));
}

#[test]
fn a_faulty_rubric_is_named_with_its_line() {
    for (rubric, cause) in [
        ("\ncolour = 1", "unknown key `colour`"),
        (
            "[game]\nvictroy = { points = 1 }",
            "unknown check `victroy`",
        ),
        ("[game]\nquit = 0", "{ points = 5 }"),
        ("[game]\nquit = { points = -1 }", "from 0"),
        ("[game]\nquit = { points = 0.001 }", "two decimals"),
        (
            "[solver]\nstyle = { visibility = 'never' }",
            "unknown variant",
        ),
        ("[limits]\ntimeout = 0", "above 0"),
        ("\nfile = 'a/b.py'", "no folder"),
        (
            "[[transcripts]]\npath = 'absent.txt'\npoints = 1",
            "absent.txt",
        ),
        ("[[transcripts]]\npath = 'tower.py'\npoints = 1", "no run"),
        ("\n[game", ""),
    ] {
        Folder::with("tower.py", "")
            .and("r.toml", rubric)
            .run("check tower.py --rubric r.toml")
            .code(2)
            .stderr(contains("r.toml, line 2").and(contains(cause)));
    }
}

#[test]
fn the_written_rubric_is_the_default() {
    let folder = Folder::with("hanoi.py", SOLVER);
    folder.run("init").success();
    assert_eq!(
        folder
            .run("check hanoi.py --rubric rubric.toml")
            .success()
            .text(),
        folder.run("check hanoi.py").text()
    );
}

#[test]
fn a_fault_is_not_lost_with_a_check_that_has_no_points() {
    let rubric =
        "[game]\nvictory.points = 0\n[solver]\nmove-count.points = 0\nrecursion-depth.points = 0";
    let folder = Folder::with("r.toml", rubric)
        .and(
            "tower.py",
            edit(
                GAME,
                "while not check_victory(a, b, c)",
                "for _ in range(3)",
            ),
        )
        .and(
            "hanoi.py",
            edit(SOLVER, "\"Moves:\", puzzle.moves", "\"Moves:\", moves"),
        );
    for (file, check) in [("tower.py", "legal-moves"), ("hanoi.py", "solved")] {
        let report = folder
            .run(&format!("check {file} --rubric r.toml --format json"))
            .code(1)
            .json();
        assert_eq!(result(&report, check)["status"], "failed");
    }
}

#[test]
fn a_pause_inside_a_function_costs_no_code_check() {
    let pause = "def move_disk(src, dst):\n    if not playing: __import__('time').sleep(60)";
    let source = edit(GAME, "def move_disk(src, dst):", pause);
    let source = edit(&source, "def main():", "playing = []\ndef main():");
    let source = edit(
        &source,
        "    if validate_move(src, dst):",
        "    playing.append(0)\n        if validate_move(src, dst):",
    );
    Folder::with("tower.py", source)
        .run("check tower.py")
        .success();
}
