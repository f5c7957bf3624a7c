//! Choosing the advice for a finding, from its cause and from what else works.

use super::catalogue::Check;

/// The functions that hold a check's logic, and what is left to go wrong in `main` if they work.
fn division_of_labour(check: &str) -> Option<(&'static [&'static str], &'static str)> {
    Some(match check {
        "legal-moves" | "larger-on-smaller" | "empty-source" | "same-tower" => (
            &["validate_move", "move_disk"],
            "start with three separate lists, the largest disk first, and move only if validate_move(src, dst) is True",
        ),
        "victory" => (
            &["check_victory"],
            "call it after each move; if it is True, print the victory and end",
        ),
        _ => return None,
    })
}

/// `holds` tells whether another check was passed.
pub fn hint(check: &Check, cause: &str, holds: impl Fn(&str) -> bool) -> String {
    // With a bad n, the recursion should never have begun.
    if cause.contains("RecursionError") && check.name != "disk-count" {
        return "a function keeps calling itself: its base case must be reached, and must return"
            .into();
    }
    if cause.contains("NameError") {
        return "that name does not exist where it is used: check its spelling, and define or import it first".into();
    }
    if check.name == "starts" && cause.starts_with("crashed: ") {
        return "run it yourself: the error's last line says what went wrong, and the lines above say where"
            .into();
    }
    match division_of_labour(check.name)
        .filter(|(functions, _)| functions.iter().all(|name| holds(name)))
    {
        Some((functions, advice)) => {
            format!(
                "no fault was found in {}, so look at main(): {advice}",
                functions.join(" or ")
            )
        }
        None => check.hint.into(),
    }
}
