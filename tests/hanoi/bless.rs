//! `hanoi verify --bless`.

use std::os::unix::fs::PermissionsExt;

use predicates::str::contains;

use crate::support::*;

fn wrong() -> String {
    edit(HANDOUT, "C: 1\n", "C: 2\n")
}

#[test]
fn only_the_failing_run_changes_in_any_encoding() {
    let file =
        |run: &str| format!("Notes\n$ python3 hanoi.py 1\n1 move, depth 1  \n{run}\n# The end\n");
    let forms: [fn(&str) -> Vec<u8>; 4] = [
        |text| [b"Caf\xe9 ", text.as_bytes()].concat(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| utf16(&text.replace('\n', "\r\n")),
        |text| {
            text.lines()
                .map(|line| format!("  {line}").trim_end_matches("  ").to_owned() + "\n")
                .collect::<String>()
                .into()
        },
    ];
    for form in forms {
        let folder = Folder::with("t.txt", form(&file(&wrong())));
        std::fs::set_permissions(folder.path("t.txt"), PermissionsExt::from_mode(0o640)).unwrap();
        folder
            .run("verify t.txt --bless")
            .success()
            .stdout(contains("- C: 2\n  + C: 1"));
        assert_eq!(folder.bytes("t.txt"), form(&file(HANDOUT)));
        assert_eq!(
            folder
                .path("t.txt")
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o640
        );
        assert!(
            !folder
                .run("verify t.txt --bless")
                .success()
                .text()
                .contains("blessed")
        );
    }
}

#[test]
fn runs_are_filled_in_and_mended() {
    let body = HANDOUT.split_once("\n\n").unwrap().1;
    for (before, after) in [
        (
            "$ hanoi solve 2",
            "$ hanoi solve 2\nMoves: 3\nMaximum recursion depth: 2\n",
        ),
        (&edit(HANDOUT, "*** Victory! ***", "You win"), HANDOUT),
        (&edit(body, "C: 1\n", "C: 2\n"), body),
    ] {
        let folder = Folder::with("t.txt", before);
        folder.run("verify t.txt --bless").success();
        assert_eq!(folder.read("t.txt"), after);
    }
}

#[test]
fn a_run_is_left_alone_where_something_would_be_lost() {
    for (text, reason) in [
        (format!("{HANDOUT}My notes\n"), "after the program's end"),
        (
            format!("{HANDOUT}Move disk from tower? A\n"),
            "after the program's end",
        ),
        (
            HANDOUT.replace("Move disk to tower?", "To:"),
            "cannot be read",
        ),
        (
            HANDOUT
                .replace("Move disk from tower?", "From:")
                .replace("Move disk to tower?", "To:"),
            "cannot be read",
        ),
        (
            edit(HANDOUT, "C: 1\n", "Traceback (most recent call last):\n"),
            "crash",
        ),
        (session("A\n") + "\n$\n", "would not pass"),
        (
            "$ python3 hanoi.py 2\nMoves: 4\nnice\n".into(),
            "after the program's end",
        ),
        ("$ hanoi solve 64 -v\n".into(), "256 MiB"),
    ] {
        let folder = Folder::with("t.txt", &text);
        folder
            .run("verify t.txt --bless")
            .code(1)
            .stdout(contains(reason));
        assert_eq!(folder.read("t.txt"), text);
    }
}

#[test]
fn a_program_can_be_the_reference_unless_it_crashes() {
    let old = "$ python3 greet.py\nWelcome\nName? Ann\nHi Ann\n";
    let folder =
        Folder::with("t.txt", old).and("greet.py", "print('Hello', input('Name? '))\n1 / 0");
    folder
        .run("verify t.txt --bless --program greet.py")
        .code(1)
        .stdout(contains("not blessed: the program crashed"));
    assert_eq!(folder.read("t.txt"), old);
    folder.write("greet.py", "print('Hello', input('Name? '))");
    folder
        .run("verify t.txt --bless --program greet.py")
        .success();
    assert_eq!(
        folder.read("t.txt"),
        "$ python3 greet.py\nName? Ann\nHello Ann\n"
    );
}

#[test]
fn a_blessed_file_keeps_its_links_and_a_read_only_one_is_refused() {
    let wrong = edit(HANDOUT, "Victory", "Win");
    let folder = Folder::with("t.txt", &wrong).and("locked.txt", &wrong);
    folder
        .shell("ln t.txt link.txt && hanoi verify t.txt --bless")
        .success();
    assert_eq!(folder.read("link.txt"), HANDOUT);

    folder
        .shell("chmod a-w locked.txt && hanoi verify locked.txt --bless")
        .code(2)
        .stderr(contains("read-only"));
    assert_eq!(folder.read("locked.txt"), wrong);
}
