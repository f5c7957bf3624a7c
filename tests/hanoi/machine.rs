//! A mark depends neither on the state of the grader's machine nor on a student's editor.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

const GRADE: &str = "hanoi grade class --rubric rubric.toml --out out";
const PYTHON: &str = "print('Next:', int(input('Number: ')) + 1)";
const JAVA: &str = r#"public class Main {
    public static void main(String[] args) {
        System.out.print("Number: ");
        System.out.println("Next: " + (new java.util.Scanner(System.in).nextInt() + 1));
    }
}"#;
const C: &str = r#"#include <stdio.h>
int after(int);
int main(void) { int n; printf("Number: "); scanf("%d", &n); printf("Next: %d\n", after(n)); }"#;
const AFTER: &str = "/* Called from main(). */\nint after(int n) { return n + 1; }";

fn lab() -> Folder {
    let rubric = "lab = 'custom'\nfile = 'next.*'\n[[transcripts]]\npath = 'two.txt'\npoints = 100";
    Folder::with("rubric.toml", rubric).and("two.txt", "$ ./next\nNumber: 2\nNext: 3\n")
}

#[track_caller]
fn assert_full_marks(folder: &Folder, students: usize) {
    let grades = grades(folder);
    let full = grades.iter().filter(|row| row.ends_with("|100|100|graded"));
    assert_eq!(full.count(), students, "{grades:?}");
}

#[test]
#[ignore = "needs Java and cc"]
fn correct_programs_pass_however_they_were_saved() {
    let folder = lab()
        .and("class/mark/next.java", format!("\u{feff}{JAVA}"))
        .and("class/utf16/next.java", utf16(JAVA))
        .and(
            "class/windows/next.java",
            [b"// Caf\xe9\n", JAVA.as_bytes()].concat(),
        )
        .and(
            "class/comment/next.java",
            format!("/*\npublic class Old {{}}\n*/\n{JAVA}"),
        )
        .and("class/indented/next.java", format!("  {JAVA}"))
        .and("class/helper/next.c", C)
        .and("class/helper/after.c", AFTER);
    folder.shell(GRADE).success();
    assert_full_marks(&folder, 6);
}

#[test]
#[ignore = "needs Java"]
fn a_compiler_without_memory_gives_no_mark_and_nothing_is_remembered() {
    let folder = lab().and("class/ann/next.java", JAVA);
    folder.shell(&format!("ulimit -v 1000000; {GRADE} --jobs 1"));
    assert_eq!(grades(&folder), ["ann||100|error"]);
    assert!(
        folder
            .read("out/results.json")
            .contains("cannot build even a trivial program")
    );

    folder.shell(GRADE).success();
    assert_full_marks(&folder, 1);
}

#[test]
#[ignore = "needs root, to mount a small disk, and cc"]
fn a_full_disk_is_a_mark_only_for_the_program_that_filled_it() {
    // A trivial program would fit where Ann's does not.
    let folder = lab()
        .and(
            "class/ann/next.c",
            format!("{C}\nchar table[1500000] = {{1}};\n{AFTER}"),
        )
        .and(
            "class/bob/next.py",
            "for n in range(99): open(str(n), 'wb', 0).write(bytes(1 << 20))",
        )
        .and("small/keep", "");
    let on_small_disk = |taken_kib: u32| {
        folder.shell(&format!(
            "unshare -m sh -c 'mount -t tmpfs -o size=16m none small &&
            head -c {taken_kib}k /dev/zero >small/taken && TMPDIR=$PWD/small {GRADE} --jobs 1'"
        ));
        grades(&folder)
    };
    assert_eq!(
        on_small_disk(14_000),
        ["ann||100|error", "bob|0|100|graded"]
    );
    assert_eq!(on_small_disk(0), ["ann|100|100|graded", "bob|0|100|graded"]);
}

#[test]
fn a_python_that_cannot_fork_gives_no_mark() {
    let folder = lab().and("class/ann/next.py", PYTHON);
    folder.shell(&format!(
        "python3 -m venv --without-pip env &&
        echo 'import os; os.fork = lambda: os.close(-1)' >\"$(echo env/lib/*/site-packages)/full.pth\" &&
        {GRADE} --run 'env/bin/python3 {{}}'"
    ));
    assert_eq!(grades(&folder), ["ann||100|error"]);
    assert!(
        folder
            .read("out/results.json")
            .contains("cannot start another process")
    );
}

#[test]
fn a_package_from_pip_install_user_is_found() {
    let folder = lab().and("class/ann/next.py", format!("import course\n{PYTHON}"));
    let script = format!(
        "export HOME=$PWD/home; unset PYTHONUSERBASE PYTHONNOUSERSITE
        python3 -m venv --without-pip --system-site-packages env &&
        packages=$(env/bin/python3 -m site --user-site) && mkdir -p $packages && touch $packages/course.py &&
        {GRADE} --run 'env/bin/python3 {{}}'"
    );
    folder.shell(&script).success();
    assert_full_marks(&folder, 1);
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn gradescope_gets_a_named_jdk_from_either_package_manager() {
    let folder = Folder::with("lab/rubric.toml", "lab = 'game'\nfile = 'Tower.java'");
    folder.run("init lab --gradescope").success();
    folder
        .shell("python3 -m zipfile -e lab/autograder.zip .")
        .success();
    for (manager, package) in [
        ("apt-get", "openjdk-17-jdk-headless"),
        ("dnf", "java-17-openjdk-devel"),
    ] {
        // The image has only this stand-in for a package manager, and what `setup.sh` itself runs.
        folder.write(
            &format!("{manager}/{manager}"),
            "#!/bin/sh\necho \"$@\"; [ $1 = update ] || ln -s stub \"${0%/*}/javac\"",
        );
        folder.write(&format!("{manager}/stub"), "#!/bin/sh\necho javac 17.0.1");
        folder
            .shell(&format!(
                "chmod +x {manager}/* && for tool in python3 ln head chmod dirname; do ln -s $(command -v $tool) {manager}; done
                PATH=$PWD/{manager} /bin/sh setup.sh"
            ))
            .success()
            .stdout(contains(format!("install -y {package}\n")).and(contains("javac 17.0.1")));
    }
}
