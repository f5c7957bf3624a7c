//! An instructor's own version of the labs.

use predicates::str::contains;

use crate::support::*;

const RUBRIC: &str = r#"[variant]
disks = 4
goal = "B"
towers = ["1", "2", "3"]
prompts = ["From: ", "To: "]
victory = "You win!"
"#;

fn game() -> String {
    [
        ("[3, 2, 1]", "[4, 3, 2, 1]"),
        ("\"ABC\"", "\"123\""),
        ("(\"A\", \"a\")", "[\"1\"]"),
        ("(\"B\", \"b\")", "[\"2\"]"),
        ("(\"C\", \"c\")", "[\"3\"]"),
        ("Move disk from tower? ", "From: "),
        ("Move disk to tower? ", "To: "),
        ("*** Victory! ***", "You win!"),
        (
            "def check_victory(tower_a, tower_b, tower_c)",
            "def check_victory(tower_a, tower_c, tower_b)",
        ),
    ]
    .into_iter()
    .fold(GAME.into(), |source, (old, new)| edit(&source, old, new))
}

#[test]
#[ignore = "slow: it plays every position of four disks"]
fn a_solution_to_the_variant_scores_in_full_and_the_handouts_does_not() {
    let folder = Folder::with("r.toml", RUBRIC)
        .and("tower.py", game())
        .and("old/tower.py", GAME)
        .and("hanoi.py", SOLVER);
    folder.run("check tower.py --rubric r.toml").success();
    folder.run("check old/tower.py --rubric r.toml").code(1);
    folder.run("check hanoi.py --rubric r.toml").success();
    folder.write("r.toml", "[variant]\ngoal = 'C'");
    folder
        .run("check hanoi.py --rubric r.toml")
        .code(1)
        .stdout(contains("not on peg 2"));
}

#[test]
fn play_record_and_verify_follow_it() {
    let folder = Folder::with("r.toml", RUBRIC).and("tower.py", game());
    let moves = hanoi("solve 4 --moves").text();
    folder
        .pipe("play --rubric r.toml", moves.clone())
        .success()
        .stdout(contains("From: 1\nTo: 3\n"))
        .stdout(contains("2: 4 3 2 1\n3:\n\nYou win!"));
    folder.pipe("record t.txt --rubric r.toml", moves).success();
    folder
        .run("verify t.txt --rubric r.toml --program tower.py")
        .success()
        .stdout(contains("won in 15 moves"));
    folder.run("verify t.txt").code(1);
}

#[test]
fn a_faulty_variant_is_named_with_its_line() {
    for line in [
        "disks = 1",
        "goal = 'A'",
        "towers = ['x', 'X', 'y']",
        "towers = ['a', 'b']",
        "prompts = ['', 'To']",
        "victory = \"a\\nb\"",
        "pegs = 4",
    ] {
        Folder::with("r.toml", format!("[variant]\n{line}"))
            .run("play --rubric r.toml")
            .code(2)
            .stderr(contains("r.toml, line 2"));
    }
}

#[test]
fn a_stray_board_is_no_refusal_under_other_labels() {
    let folder = Folder::with("r.toml", "[variant]\ntowers = ['X', 'Y', 'Z']");
    let session = folder
        .pipe("play --rubric r.toml --input answers", "Q\n")
        .text();
    for (message, code) in [("Try again", 0), ("debug X: 3 2 1", 1)] {
        folder.write(
            "t.txt",
            format!(
                "$ python3 tower.py\n{}",
                edit(&session, "Q\n", &format!("Q\n{message}\n"))
            ),
        );
        folder.run("verify t.txt --rubric r.toml").code(code);
    }
}

#[test]
fn towers_may_have_any_names_in_any_order() {
    for names in [["C", "B", "A"], ["Left", "Mid", "Right"]] {
        let mut source = edit(GAME, "\"ABC\"", &format!("{names:?}"));
        for (letter, name) in ["A", "B", "C"].into_iter().zip(names) {
            let old = format!("(\"{letter}\", \"{}\")", letter.to_lowercase());
            source = edit(
                &source,
                &old,
                &format!("{:?}", [name, &name.to_lowercase()]),
            );
        }
        Folder::with("r.toml", format!("variant.towers = {names:?}"))
            .and("tower.py", source)
            .run("check tower.py --rubric r.toml")
            .success();
    }
}
