//! Grading the same class again and again, without losing anything.

use std::fs::File;

use predicates::prelude::*;
use predicates::str::contains;

use crate::patches;
use crate::support::*;

const GRADE: &str = "grade class --out out";
const HEADER: &str = "student,change,score,comment,program,partner\n";

fn graded_pair() -> Folder {
    let folder = Folder::with("class/ann/tower.py", OPENING).and("class/bo/tower.py", "");
    folder.run(GRADE).success();
    folder
}

fn reused(count: usize) -> impl Predicate<str> {
    contains(format!("reused the results of {count} "))
}

#[test]
fn a_file_that_the_grader_wrote_or_changed_is_set_aside() {
    let folder = Folder::with("class/ann/tower.py", "")
        .and("out/grades.csv", "mine")
        .and("out/feedback/notes.txt", "mine");
    folder
        .run(GRADE)
        .success()
        .stderr(contains("out/replaced/1/grades.csv"));
    folder.write("out/feedback/ann.txt", "well done");
    folder.write("class/ann/tower.py", OPENING);
    folder
        .run(GRADE)
        .success()
        .stderr(contains("feedback/ann.txt"));
    folder.run(GRADE).success().stderr(contains("moved").not());

    folder
        .shell("find out/replaced -type f | sort | xargs cat")
        .stdout("minewell done");
    assert_eq!(folder.read("out/feedback/notes.txt"), "mine");
    assert_eq!(grades(&folder), ["ann|5|100|graded"]);
}

#[test]
fn a_run_that_lowers_a_score_says_so_and_keeps_the_old_grades() {
    let folder = Folder::with("first/ann/tower.py", "")
        .and("first/bo/tower.py", "")
        .and("late/ann/tower.py", OPENING)
        .and("other.toml", "[game]\nstarts = { points = 2 }");
    for (shelf, slip, fall) in [
        (1, "first", "0/100"),
        (2, "first late --rubric other.toml", "2/97"),
    ] {
        folder.run("grade first late --out out").success();
        let before = ["grades.csv", "feedback/ann.txt"]
            .map(|name| (name, folder.read(&format!("out/{name}"))));
        folder
            .run(&format!("grade {slip} --out out"))
            .success()
            .stderr(
                contains(format!("ann from 5/100 to {fall}"))
                    .and(contains(format!(
                        "graded `first late`, and this one `{slip}`"
                    )))
                    .and(contains(format!("to out/replaced/{shelf}\n"))),
            );
        for (name, content) in before {
            assert_eq!(
                folder.read(&format!("out/replaced/{shelf}/{name}")),
                content
            );
        }
    }
}

#[test]
fn a_fault_of_the_machine_leaves_the_old_results() {
    let folder = graded_pair();
    let before = folder.read("out/results.json");
    for set_up in [
        "export TMPDIR=",
        "export TMPDIR=absent",
        "trap '' XFSZ; ulimit -f 100",
        "ulimit -n 12",
        "ulimit -n 24",
    ] {
        folder
            .shell(&format!("{set_up}; hanoi {GRADE} --fresh"))
            .code(2);
        assert_eq!(folder.read("out/results.json"), before);
    }
}

#[test]
fn the_results_cannot_take_a_students_place() {
    let folder = graded_pair();
    for out in ["class/bo", "class/new/..", "class/../class/bo/"] {
        folder.run(&format!("grade class --out {out}")).code(2);
    }
    folder
        .shell("ls -A class class/bo")
        .stdout("class:\nann\nbo\n\nclass/bo:\ntower.py\n");
    for _ in 0..2 {
        folder
            .run("grade class --out class/results")
            .success()
            .stdout(contains("2 students"));
    }
}

#[test]
fn an_interrupted_run_keeps_its_finished_students_and_its_folder_to_itself() {
    let folder = Folder::with("class/ann/tower.py", OPENING).and(
        "class/bo/tower.py",
        "import select; select.select([], [], [], 200)",
    );
    let grade = format!("{GRADE} --jobs 1 --timeout 60");
    // A job that a shell starts in the background inherits an ignored SIGINT.
    let with_sigint = "import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])";
    let mut first = folder
        .start("python3")
        .args(["-c", with_sigint, BINARY])
        .args(grade.split(' '))
        .stdout(File::create(folder.path("printed")).unwrap())
        .spawn()
        .unwrap();
    let has_finished_one = || {
        folder
            .shell("ls out/.hanoi/student-*")
            .try_success()
            .is_ok()
    };
    wait_until(has_finished_one);
    folder.run(GRADE).code(2).stderr(contains("another"));
    folder.shell(&format!("kill -INT {}", first.id())).success();
    wait_until(|| first.try_wait().unwrap().is_some());
    assert!(!first.wait().unwrap().success());
    assert_eq!(folder.read("printed"), "");

    folder.write("class/bo/tower.py", "");
    folder.run(&grade).success().stderr(reused(1));
    folder
        .shell("ls -A out")
        .stdout(".hanoi\nadjustments.csv\nfeedback\ngrades.csv\nreport.html\nresults.json\n");
}

#[test]
#[ignore = "slow: it grades three whole games twice"]
fn a_reused_result_is_the_same_as_a_fresh_one() {
    let folder =
        Folder::with("class/cy/notes.md", "").and("class/cy/run.txt", format!("{HANDOUT}None\n"));
    for name in ["refuses-every-move", "wrong-prompt", "wins-on-b"] {
        folder.write(&format!("class/{name}/tower.py"), patches::game(name));
    }
    folder
        .shell(&format!("hanoi {GRADE} && cp -r out first"))
        .success();
    folder.run(GRADE).stderr(reused(4));
    folder.shell("diff -r out first").success();
    folder
        .run(&format!("{GRADE} --fresh"))
        .stderr(contains("reused").not());
    folder.shell("diff -r out first").success();
}

#[test]
#[ignore = "slow: it grades fifteen times"]
fn any_change_that_could_alter_a_result_runs_it_again() {
    let folder = Folder::with("class/ann/tower.py", "import helper, extra")
        .and("class/ann/helper.py", "a = 1")
        .and(
            "r.toml",
            "files = ['data']\n[[transcripts]]\npath = 't.txt'\npoints = 1\n",
        )
        .and("data", "1")
        .and("t.txt", HANDOUT);
    let grade =
        "PATH=$PWD/env/bin:$PATH hanoi grade class --out out --rubric r.toml $(cat options)";
    folder
        .shell(&format!(
            "python3 -m venv --without-pip env && touch options && {grade}"
        ))
        .success();
    for change in [
        "printf 'a = 2' >class/ann/helper.py",
        "printf 2 >data",
        "echo '# a note' >>t.txt",
        "sed -i.old 's/points = 1/points = 2/' r.toml",
        "echo --timeout 3 >options",
        "touch \"$(echo env/lib/*/site-packages)/extra.py\"",
        "echo 'b = 1' >>\"$(echo env/lib/*/site-packages)/extra.py\"",
    ] {
        folder.shell(grade).stderr(reused(1));
        folder
            .shell(&format!("{change} && {grade}"))
            .success()
            .stderr(contains("reused").not());
    }
}

#[test]
fn late_work_replaces_only_its_own_student() {
    let folder = Folder::with("class/doe_11_5_tower.py", "")
        .and("class/doe_12_6_tower.py", "")
        .and("class/roe_13_7_tower.py", "")
        .and("late/doe_LATE_12_8_tower-1.py", OPENING)
        .and("mailed/13/tower.py", OPENING)
        .and("mailed/new/tower.py", "");
    folder.run(GRADE).success();
    folder
        .run("grade class late mailed --out out")
        .success()
        .stderr(reused(1).and(contains("moved").not()));
    let all = [
        "doe (11)|0|100|graded",
        "doe (12)|5|100|graded",
        "new|0|100|graded",
        "roe|5|100|graded",
    ];
    assert_eq!(grades(&folder), all);
    assert_eq!(
        folder
            .students()
            .iter()
            .map(|student| &student["late"])
            .collect::<Vec<_>>(),
        [false, true, false, false]
    );

    let before = folder.read("out/grades.csv");
    folder
        .run("grade late --out out")
        .success()
        .stderr(contains("give the first download"));
    assert_eq!(folder.read("out/replaced/1/grades.csv"), before);
}

#[test]
fn adjustments_are_applied_on_every_run_and_never_rewritten() {
    let folder = graded_pair()
        .and("class/cy/a.py", OPENING)
        .and("class/cy/b.py", "")
        .and("class/di/notes.md", "")
        .and("class/ed/notes.md", "");
    assert_eq!(folder.read("out/adjustments.csv"), HEADER);
    let rows = format!(
        "{HEADER}ann,2.5,,=1+1 <b>,,\nann,1,,,,ed\nbo,-3,,,,\ncy,,,,a.py,\ndi,,40,by hand,,\ned,500,,,,\n"
    );
    folder.write("out/adjustments.csv", &rows);
    for _ in 0..2 {
        folder.run(GRADE).success();
        assert_eq!(
            grades(&folder),
            [
                "ann|8.5|100|graded",
                "bo|0|100|graded",
                "cy|5|100|graded",
                "di|40|100|graded",
                "ed|100|100|graded"
            ]
        );
        assert_eq!(folder.read("out/adjustments.csv"), rows);
    }

    let ann = &folder.students()[0];
    assert_eq!(
        (&ann["automatic_score"], &ann["adjustments"][0]["change"]),
        (&5.into(), &2.5.into())
    );
    assert!(
        folder
            .read("out/feedback/ann.txt")
            .ends_with("Final score: 8.5/100\n")
    );
    assert!(folder.read("out/report.html").contains("=1+1 &#60;b"));
}

#[test]
fn a_bad_adjustment_stops_the_run_before_anything_is_written() {
    let folder = graded_pair();
    let before = folder.read("out/results.json");
    for row in [
        "nobody,1",
        "ann,five",
        "ann,,,,../bo/tower.py",
        "ann,,,,/etc/passwd",
        "ann,,,,,nobody",
        "ann,,,,,ann",
        "bo,,,,,ann",
    ] {
        folder.write(
            "out/adjustments.csv",
            format!("{HEADER}ann,1,,,,bo\n{row}\n"),
        );
        folder
            .run(GRADE)
            .code(2)
            .stderr(contains("adjustments.csv, line 3"));
        assert_eq!(folder.read("out/results.json"), before);
    }
}

#[test]
fn every_students_work_is_found() {
    let folder = Folder::with("r.toml", "lab = 'game'\nfile = 'lab-5.py'")
        .and("class/ann_1_2_lab-5-1.py", OPENING)
        .and("class/bo/lab-5.py.txt", OPENING)
        .and("class/cy/game.py", OPENING)
        .and("class/cy/env/pyvenv.cfg", "")
        .and("class/cy/env/bin/activate_this.py", "")
        .and("class/di/scratch.py", "print(1)")
        .and("class/ed.rar", "Rar!")
        .and("packed/lab-5.py", OPENING);
    for number in 0..11 {
        folder.write(
            &format!("class/gus/{number}.zip"),
            zipped(&[("lab-5.py", OPENING.as_bytes())]),
        );
    }
    folder.shell("tar czf class/fay.tar.gz packed").success();
    folder
        .run("grade class --out out --rubric r.toml")
        .success()
        .stdout(contains("only source file, game.py").and(contains("at most 10 archives")));
    let expected = [
        "ann|5|100|graded",
        "bo|5|100|graded",
        "cy|5|100|graded",
        "di||100|missing",
        "ed||100|missing",
        "fay|5|100|graded",
        "gus|5|100|graded",
    ];
    assert_eq!(grades(&folder), expected);
}

#[test]
fn one_students_zip_entries_never_stop_the_class() {
    let mut zip = zipped(&[
        ("ann/film.mp4", b""),
        ("bo/.venv/big", b""),
        ("bo/tower.py", OPENING.as_bytes()),
        ("cy/tower.py", OPENING.as_bytes()),
    ]);
    let records: Vec<_> = memchr::memmem::find_iter(&zip, b"PK\x01\x02").collect();
    for record in &records[..2] {
        zip[record + 24..][..4].copy_from_slice(&(2_u32 << 30).to_le_bytes());
    }
    // So short a stream means the same in Deflate64.
    zip[records[3] + 10] = 9;
    let folder = Folder::with("class.zip", zip);
    folder
        .run("grade class.zip --out out")
        .success()
        .stdout(contains("1 GiB"));
    assert_eq!(
        grades(&folder),
        ["ann||100|error", "bo|5|100|graded", "cy|5|100|graded"]
    );
}

#[test]
fn mailed_work_reaches_its_own_student_and_no_other() {
    let folder = Folder::with("class/Jo Kim_1_assignsubmission_file/tower.py", "")
        .and("class/Jo Kim_2_assignsubmission_file/tower.py", "")
        .and("class/guptagus_3_9_tower.py", "")
        .and("one/Jo Kim (1)/src/tower.py", OPENING)
        .and("one/Jo Kim (1)/docs/notes.md", "")
        .and("two/Gus Gupta/tower.py", OPENING)
        .and("two/Kim Jo/tower.py", "")
        .and("out/adjustments.csv", "student,change\n3,1");
    folder
        .run("grade class one two --out out")
        .success()
        .stdout(contains("resubmitted: guptagus"));
    assert_eq!(
        grades(&folder),
        [
            "Jo Kim (1)|5|100|graded",
            "Jo Kim (2)|0|100|graded",
            "Kim Jo|0|100|graded",
            "guptagus|6|100|graded"
        ]
    );

    folder.write("two/3/tower.py", "");
    folder
        .run("grade class two --out out")
        .code(2)
        .stderr(contains("both the work of guptagus"));
}
