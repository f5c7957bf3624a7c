//! `check` against each patched program. Those that are not marked `quick` are ignored as slow.
//! Run any one with `cargo test --test suite games::plain -- --include-ignored`.

#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "hanoi/patches.rs"]
mod patches;
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "hanoi/support.rs"]
mod support;

use libtest_mimic::{Arguments, Trial};
use serde_json::Value;

use patches::Patch;
use support::*;

fn main() {
    let mut trials = Vec::new();
    for (lab, file, base) in [("games", "tower.py", GAME), ("solvers", "hanoi.py", SOLVER)] {
        for (name, patch) in patches::patches(lab) {
            let is_slow = !patch.quick;
            let trial = Trial::test(format!("{lab}::{name}"), move || {
                let folder = Folder::with(file, patch.apply(base)).and("r.toml", &patch.rubric);
                let report = fails_exactly_its_checks(&folder, file, &patch);
                if lab == "games" {
                    blames_a_changed_function(&report, &patch, base);
                }
                saved_failures_replay(&folder, file, &report);
                // `check` allows these two styles, but the samples do not show them.
                let has_own_style = ["vertical", "prompts-without-their-space"].contains(&&*name);
                if patch.fails.is_empty() && !has_own_style {
                    let samples = project("transcripts");
                    folder
                        .run(&format!("verify '{}' --program {file}", samples.display()))
                        .success();
                }
                Ok(())
            });
            let kind = if is_slow { "slow" } else { "" };
            trials.push(trial.with_ignored_flag(is_slow).with_kind(kind));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn fails_exactly_its_checks(folder: &Folder, file: &str, patch: &Patch) -> Value {
    let run = folder.run(&format!(
        "check {file} --rubric r.toml --format json --save saved"
    ));
    let report = run.json();
    let (failed, skipped) = (named(&report, "failed"), named(&report, "skipped"));
    assert!(
        (&failed, &skipped) == (&patch.fails, &patch.skips),
        "expected to fail {:?} and skip {:?},\n  but failed {failed:?} and skipped {skipped:?}\n\n{}",
        patch.fails,
        patch.skips,
        folder.run(&format!("check {file} --rubric r.toml")).text()
    );
    run.code(i32::from(!failed.is_empty()));
    assert_eq!(report["score"] == report["max_score"], failed.is_empty());
    report
}

fn saved_failures_replay(folder: &Folder, file: &str, report: &Value) {
    let results = report["results"].as_array().unwrap().iter();
    let saved = results
        .filter(|result| result["status"] == "failed" && result["kind"] != "code")
        .count();
    if saved == 0 {
        return;
    }

    let on_engine = folder.run("verify saved --format json").json();
    assert_eq!(
        named(&on_engine, "passed").len(),
        saved,
        "on the engine: {on_engine}"
    );
    let on_program = folder
        .run(&format!("verify saved --program {file} --format json"))
        .json();
    assert_eq!(
        named(&on_program, "failed").len(),
        saved,
        "on the program: {on_program}"
    );
}

/// A fault in one of the five functions must be found. One in the code that calls them may leave no line to show.
fn blames_a_changed_function(report: &Value, patch: &Patch, base: &str) {
    let mut functions = patch.changed_functions(base);
    functions.push(patch.also_blames.clone());
    let is_in_caller = functions.contains(&"main".into());
    for name in named(report, "failed") {
        let blamed = &result(report, &name)["source"]["function"];
        assert!(
            functions.iter().any(|function| blamed == function)
                || (is_in_caller && blamed.is_null()),
            "{name} blames {blamed}, which is not among {functions:?}"
        );
    }
}
