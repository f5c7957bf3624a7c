//! `hanoi init` and `hanoi completions`.

use predicates::str::contains;

use crate::support::*;

#[test]
fn init_writes_the_projects_transcripts() {
    let samples = project("transcripts");
    Folder::new()
        .shell(&format!(
            "hanoi init && hanoi verify && diff -r transcripts '{}'",
            samples.display()
        ))
        .success();
}

#[test]
fn init_overwrites_nothing() {
    let folder = Folder::with("lab/transcripts/handout.txt", "mine").and("lab/rubric.toml", "mine");
    folder
        .run("init lab")
        .success()
        .stdout(contains("kept  lab/rubric.toml"));
    assert_eq!(
        [
            folder.read("lab/transcripts/handout.txt"),
            folder.read("lab/rubric.toml")
        ],
        ["mine"; 2]
    );
    assert!(folder.path("lab/transcripts/quit.txt").exists());
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        hanoi(&format!("completions {shell}"))
            .success()
            .stdout(contains("gradebook"));
    }
}
