//! Looking into the text of a Python statement, without parsing it.

use std::collections::BTreeSet;

use super::regex;

/// The strings and numbers of a statement.
pub fn data_in(statement: &str) -> impl Iterator<Item = &str> {
    regex!(r#""[^"]*"|'[^']*'|-?\b\d+(\.\d+)?"#)
        .find_iter(statement)
        .map(|found| found.as_str())
}

/// The functions and attributes that a statement uses, or else its variables.
pub fn names_in(statement: &str) -> String {
    let code = regex!(r#""[^"]*"|'[^']*'"#).replace_all(statement, "");
    let found = |pattern: &regex_lite::Regex| {
        let names = pattern
            .find_iter(&code)
            .map(|name| name.as_str().trim_matches(['.', '(']));
        let mut seen = BTreeSet::new();
        names
            .filter(|name| seen.insert(*name))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let used = found(regex!(r"[A-Za-z_]\w*\(|\.[A-Za-z_]\w*"));
    if used.is_empty() {
        found(regex!(r"[A-Za-z_]\w*"))
    } else {
        used
    }
}
