//! A finding says only what was seen, and a game that we cannot play is handed to a person.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::patches;
use crate::support::*;

const UNPLAYABLE: &str = "we could not work out how to play it";

fn game(name: &str) -> String {
    std::fs::read_to_string(project(&format!("tests/programs/games/{name}.py"))).unwrap()
}

fn check(source: &str, rubric: &str) -> Value {
    Folder::with("tower.py", source)
        .and("r.toml", rubric)
        .run("check tower.py --rubric r.toml --format json")
        .json()
}

fn message<'a>(report: &'a Value, name: &str) -> &'a str {
    result(report, name)["message"].as_str().unwrap()
}

#[test]
fn a_fault_that_a_stand_in_cures_is_that_functions_alone() {
    let report = check(&game("floor"), "");
    assert_eq!(named(&report, "failed"), ["layout", "print_towers"]);
    assert_eq!(report["score"], 85);
    assert!(!message(&report, "layout").contains("missing"), "{report}");
}

#[test]
fn a_game_that_ignores_its_answers_neither_wins_nor_takes_either_case() {
    let report = check(&game("canned"), "");
    assert_eq!(named(&report, "passed"), ["starts", "layout"]);
    assert!(result(&report, "legal-moves")["source"].is_null());
}

#[test]
fn a_function_must_be_called_even_if_the_game_cannot_be_won() {
    let report = check(&game("seven-turns"), "");
    assert_eq!(named(&report, "failed"), ["victory", "check_victory"]);
    assert!(message(&report, "check_victory").contains("never calls it"));
}

#[test]
fn a_game_that_we_cannot_play_is_shown_and_not_blamed() {
    for (name, failed, line_of_session) in [
        ("menu", "legal-moves", "1) Play 2) Exit > 1"),
        ("later-prefix", "legal-moves", "Stack: [[3, 2], [1], []]"),
        ("wins-at-once", "legal-moves", "You won!"),
        ("label-after", "starts", "[3, 2, 1] on A"),
    ] {
        let report = check(&game(name), "");
        let finding = result(&report, failed);
        let session = finding["printed"].as_array().unwrap();
        assert!(message(&report, failed).starts_with(UNPLAYABLE), "{report}");
        assert!(session.contains(&line_of_session.into()), "{report}");
        assert!(finding["source"].is_null(), "{report}");
        for skipped in ["victory", "quit"] {
            assert_eq!(result(&report, skipped)["status"], "skipped");
            assert_eq!(message(&report, skipped), UNPLAYABLE);
        }
    }
}

#[test]
fn it_is_said_even_if_legal_moves_has_no_points() {
    let report = check(&game("menu"), "game.legal-moves.points = 0");
    assert!(message(&report, "larger-on-smaller").starts_with(UNPLAYABLE));
    assert_eq!(result(&report, "larger-on-smaller")["status"], "failed");
}

#[test]
fn such_students_are_listed_until_they_are_marked() {
    let folder = Folder::with("class/ann/tower.py", game("menu"))
        .and("class/bo/tower.py", game("label-after"))
        .and("class/cy/tower.py", OPENING);
    let listed = |student| contains(format!("mark by hand: {student}: {UNPLAYABLE}"));
    let grade = || folder.run("grade class --out out").success();
    grade().stdout(listed("ann").and(listed("bo")).and(listed("cy").not()));

    folder.write("out/adjustments.csv", "student,score\nbo,50\n");
    grade()
        .stderr(contains("reused the results of 3"))
        .stdout(listed("ann").and(listed("bo").not()));
}

#[test]
fn a_wrong_total_names_the_line_that_printed_it_and_says_so() {
    Folder::with("hanoi.py", patches::solver("depth-counts-calls"))
        .run("check hanoi.py")
        .stdout(contains("hanoi.py, line 59, in main, printed it"));
}

#[test]
fn a_right_function_that_crashes_blames_the_call() {
    let source = edit(
        GAME,
        "if validate_move(src, dst)",
        "if validate_move(src, 0)",
    );
    Folder::with("tower.py", source)
        .run("check tower.py")
        .stdout(contains("line 49, in main, made the call that raised it"))
        .stdout(contains(UNPLAYABLE).not());
}
