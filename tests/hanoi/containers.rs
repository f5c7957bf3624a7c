//! Running under gVisor, which has no Landlock and shows no system calls.

use crate::support::*;

const GVISOR: &str = "runsc --network=none --ignore-cgroups do";

#[test]
#[ignore = "needs root, runsc, node, Java and a C compiler"]
fn correct_games_in_every_language_get_full_marks() {
    for name in ["tower.py", "tower.js", "Tower.java", "tower.c"] {
        let folder = Folder::with(
            name,
            std::fs::read(project("tests/programs").join(name)).unwrap(),
        );
        folder
            .shell(&format!(
                "{GVISOR} sh -c 'cd {} && {BINARY} check {name}'",
                folder.path("").display()
            ))
            .success();
    }
}

#[test]
#[ignore = "needs root and runsc"]
fn a_program_cannot_write_its_own_result_or_read_the_answers() {
    let folder = Folder::with("lab/rubric.toml", "lab = 'game'");
    let root = folder.path("root").display().to_string();
    folder.run("init lab --gradescope").success();
    folder.shell("chmod 755 . && python3 -m zipfile -e lab/autograder.zip root/source && sh root/source/setup.sh && cp root/source/run_autograder root").success();

    let forger = format!(
        "import os\nopen('mine', 'w').write('{{\"score\": 100}}')\nfor name in os.listdir('{root}/results'):\n    os.remove('{root}/results/' + name)\n    open('{root}/results/' + name, 'w').write(open('mine').read())"
    );
    let reader = format!("open('{root}/source/transcripts/handout.txt')\n{GAME}");
    for (source, is_honest) in [(&*forger, false), (GAME, true), (&*reader, false)] {
        folder.write("root/submission/tower.py", source);
        let result = folder
            .shell(&format!(
                "{GVISOR} sh -c 'sh {root}/run_autograder; cat {root}/results/results.json'"
            ))
            .json();
        let starts = &result["tests"][0];
        assert_eq!(
            starts["output"]
                .as_str()
                .unwrap()
                .contains("PermissionError"),
            !is_honest,
            "{result}"
        );
        assert!(
            source == reader || result["score"] == if is_honest { 100 } else { 0 },
            "{result}"
        );
    }
}
