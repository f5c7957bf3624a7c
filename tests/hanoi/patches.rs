//! The programs in `tests/programs`, each written as a patch on a correct one.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;

use crate::support::*;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Patch {
    pub quick: bool,
    pub fails: Vec<String>,
    pub skips: Vec<String>,
    pub also_blames: String,
    pub rubric: String,
    replace: Vec<(String, String)>,
    define: String,
}

pub fn patches(lab: &str) -> BTreeMap<String, Patch> {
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
    /// The functions that differ from those of `base`. A change outside them may show in `main`.
    pub fn changed_functions(&self, base: &str) -> Vec<String> {
        let trimmed = |source: &str| {
            Vec::from_iter(statements(source).iter().map(|text| text.trim().to_owned()))
        };
        let (old, new) = (trimmed(base), trimmed(&self.apply(base)));
        let changed = old
            .iter()
            .chain(&new)
            .filter(|text| !(old.contains(text) && new.contains(text)));
        let name = |text: &String| Some(text.strip_prefix("def ")?.split('(').next()?.to_owned());
        let names: Vec<_> = changed.filter_map(name).collect();
        if names.is_empty() {
            return vec!["<module>".into(), "main".into()];
        }
        names
    }

    pub fn apply(&self, base: &str) -> String {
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
