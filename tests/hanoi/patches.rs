//! `check` against the suite of programs in `tests/programs`.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;

use crate::support::*;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Patch {
    fails: Vec<String>,
    skips: Vec<String>,
    replace: Vec<(String, String)>,
    define: String,
}

fn patches(lab: &str) -> BTreeMap<String, Patch> {
    toml::from_str(&fs::read_to_string(project(&format!("tests/programs/{lab}.toml"))).unwrap())
        .unwrap()
}

/// The top-level statements, each with its indented lines.
fn statements(source: &str) -> Vec<String> {
    let mut statements: Vec<String> = Vec::new();
    for line in source.split_inclusive('\n') {
        match statements.last_mut() {
            Some(last) if line.starts_with([' ', '\n']) => last.push_str(line),
            _ => statements.push(line.into()),
        }
    }
    statements
}

impl Patch {
    fn apply(&self, base: &str) -> String {
        let heading = |statement: &str| statement.split(['(', ':']).next().unwrap().to_owned();
        let (mut first, mut source) = (String::new(), statements(base));
        for new in statements(&self.define) {
            match source.iter_mut().find(|old| heading(old) == heading(&new)) {
                Some(old) => *old = new + "\n",
                None => first += &new,
            }
        }
        self.replace
            .iter()
            .fold(first + &source.concat(), |source, (old, new)| {
                edit(&source, old, new)
            })
    }
}

pub fn game(name: &str) -> String {
    patches("games")[name].apply(GAME)
}

pub fn solver(name: &str) -> String {
    patches("solvers")[name].apply(SOLVER)
}

/// Each lab is checked in two shares, so that no core idles while the last test ends.
fn check_all(lab: &str, file: &str, base: &str, share: impl Fn(usize) -> bool) {
    let mut wrong = Vec::new();
    for (_, (name, patch)) in patches(lab)
        .into_iter()
        .enumerate()
        .filter(|(index, _)| share(*index))
    {
        let folder = Folder::with(file, patch.apply(base));
        let run = folder.run(&format!("check {file} --format json --save saved"));
        let report = run.json();
        let (failed, skipped) = (named(&report, "failed"), named(&report, "skipped"));
        if (&failed, &skipped) != (&patch.fails, &patch.skips) {
            wrong.push(format!("{name}: failed {failed:?}, skipped {skipped:?}"));
            continue;
        }
        run.code(i32::from(!failed.is_empty()));
        assert_eq!(report["score"] == 100, failed.is_empty(), "{name}");
        let results = report["results"].as_array().unwrap().iter();
        let to_save = results
            .filter(|result| result["status"] == "failed" && result["kind"] != "code")
            .count();
        if to_save > 0 {
            let on_engine = named(&folder.run("verify saved --format json").json(), "passed");
            let on_program = named(
                &folder
                    .run(&format!("verify saved --program {file} --format json"))
                    .json(),
                "failed",
            );
            if (on_engine.len(), on_program.len()) != (to_save, to_save) {
                wrong.push(format!(
                    "{name}: of {to_save} saved, {on_engine:?} pass on the engine, {on_program:?} fail on it"
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn even_games_fail_exactly_their_checks() {
    check_all("games", "tower.py", GAME, |index| index % 2 == 0);
}

#[test]
fn odd_games_fail_exactly_their_checks() {
    check_all("games", "tower.py", GAME, |index| index % 2 == 1);
}

#[test]
fn even_solvers_fail_exactly_their_checks() {
    check_all("solvers", "hanoi.py", SOLVER, |index| index % 2 == 0);
}

#[test]
fn odd_solvers_fail_exactly_their_checks() {
    check_all("solvers", "hanoi.py", SOLVER, |index| index % 2 == 1);
}

#[test]
fn correct_programs_pass_the_sample_transcripts() {
    for (lab, file, base) in [("games", "tower.py", GAME), ("solvers", "hanoi.py", SOLVER)] {
        // The samples draw rows, so the extra challenge cannot match them.
        for (name, patch) in patches(lab)
            .iter()
            .filter(|(name, patch)| patch.fails.is_empty() && *name != "vertical")
        {
            let run = Folder::with(file, patch.apply(base)).run(&format!(
                "verify '{}' --program {file}",
                project("transcripts").display()
            ));
            assert!(run.get_output().status.success(), "{name}: {}", run.text());
        }
    }
}
