//! The runner that Python programs start with.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

/// Programs that print the same with the runner as without it.
const UNCHANGED: [&str; 5] = [
    "import os, sys; print(__name__, sys.argv[1:], sys.path[0] == os.getcwd(), sys.stdin.encoding)",
    "import os; print([name for name in os.listdir() if name[0] == '.'], 'PYTHONPATH' in os.environ)",
    "def f(n):\n    try: return f(n + 1)\n    except RecursionError: return n\nprint(f(0))",
    "import time\ntry: time.sleep('1')\nexcept TypeError as error: print(error)",
    "import random; random.seed(5); print(random.random())",
];

fn behaves(python: &str) {
    let run = format!("--run '{python} {{}}'");
    let plain = |folder: &Folder| {
        folder
            .shell(&format!("env -u PYTHONPATH '{python}' p.py x"))
            .text()
    };
    for source in UNCHANGED {
        let folder = Folder::with("p.py", source);
        folder.write("t.txt", format!("$ python3 p.py x\n{}", plain(&folder)));
        folder
            .run(&format!("verify t.txt --program p.py {run}"))
            .success();
    }

    let source = "import random, time\n1 is 1\nrandom.seed()\nstart = time.time()\ntime.sleep(600)\nprint(random.randint(1, 100), time.time() - start >= 600)\nprint(input('? '))";
    Folder::with("t.txt", "$ python3 p.py\n50 True\n? x\nx\n")
        .and("p.py", source)
        .command(&format!("verify t.txt --program p.py {run}"))
        .env("HANOI_WAIT", "quiet")
        .assert()
        .success()
        .stdout(contains("approximate").not());

    let report = Folder::with("tower.py", crate::patches::game("refuses-every-move"))
        .run(&format!("check tower.py --format json {run}"))
        .json();
    assert_eq!(report["score"], 80);
    assert_eq!(report["results"][1]["source"]["function"], "validate_move");
}

#[test]
fn it_seeds_skips_sleeps_and_changes_nothing_else() {
    behaves("python3");
}

#[test]
#[ignore = "needs Python 3.7, 3.8 and 3.14 in target/pythons, which .ci/run installs"]
fn it_works_from_the_oldest_python_to_the_newest() {
    let python = |version| {
        project(&format!("target/pythons/{version}/bin/python"))
            .display()
            .to_string()
    };
    behaves(&python("3.8"));
    behaves(&python("3.14"));
    Folder::with("tower.py", GAME)
        .run(&format!("check tower.py --run '{} {{}}'", python("3.7")))
        .success()
        .stdout(contains("Score: 75/75").and(contains("older than 3.8")));
}

#[test]
fn the_seed_is_the_rubrics_and_a_crash_points_to_its_line() {
    let folder = Folder::with("t.txt", "$ python3 p.py\n18\n")
        .and(
            "p.py",
            "import random\ndef f():\n    print(random.randint(1, 100))\nf()",
        )
        .and("r.toml", "seed = 1");
    folder
        .run("verify t.txt --program p.py --rubric r.toml")
        .success();

    folder.write(
        "p.py",
        "import random\ndef f():\n    random.randint(2, 1)\nf()",
    );
    let report = folder
        .run("verify t.txt --program p.py --format json")
        .json();
    let place = serde_json::json!({"file": "p.py", "function": "f", "line": 3});
    assert_eq!(report["results"][0]["source"], place);
}

#[test]
fn a_pause_between_whole_lines_is_no_wait_under_the_fallback() {
    Folder::with("t.txt", "$ ./p\none\ntwo\n")
        .and("p", "#!/bin/sh\necho one; sleep 0.7; echo two\n")
        .command("verify t.txt --program p")
        .env("HANOI_WAIT", "quiet")
        .assert()
        .success();
}

#[test]
fn a_run_finds_nothing_of_the_one_before() {
    let source = "import os, sys, termios\nprint(os.path.exists('left'), open('data').read(), termios.tcgetattr(0)[3] & termios.ECHO, sys.argv[1:])\nif sys.argv[1] == 'a': open('left', 'w')\nif sys.argv[1] == 'b': open('data', 'w').write('2')\nmodes = termios.tcgetattr(0); modes[3] |= termios.ECHO; termios.tcsetattr(0, 0, modes)";
    let runs = ["a", "b", "c", "d"]
        .map(|arg| format!("$ python3 p.py {arg} '' é\nFalse 1 0 ['{arg}', '', 'é']\n"));
    Folder::with("t.txt", runs.concat())
        .and("p.py", source)
        .and("data", "1")
        .run("verify t.txt --program p.py --jobs 1")
        .success();
}

#[test]
fn random_is_seeded_even_if_a_package_imported_it_first() {
    Folder::with("t.txt", "$ python3 p.py\n50 50 18\n")
        .and("p.py", "import random; print(*[r.randint(1, 100) for r in (random, random.Random(), random.Random())])")
        .shell(
            "python3 -m venv --without-pip env &&
             echo 'import random' >\"$(echo env/lib/*/site-packages)/early.pth\" &&
             hanoi verify t.txt --program p.py --run 'env/bin/python3 {}'",
        )
        .success();
}
