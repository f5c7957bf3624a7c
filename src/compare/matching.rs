//! The comparison that an instructor chooses: by lines, words or numbers, with a tolerance and wildcards.

use super::tokens::{Grain, Token, tokens};
use super::wildcard::{Gap, Miss, Pattern, Text};

const ANY_TEXT: &str = "[..]";
const ANY_LINES: &str = "...";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Matching {
    pub grain: Grain,
    pub free_prompts: bool,
    pub tolerance: f64,
    pub wildcards: bool,
}

/// The first difference, as an index into each side's lines. An index may be one past the last line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub expected: usize,
    pub printed: usize,
}

impl Matching {
    pub fn compares_prompts(&self) -> bool {
        !self.free_prompts && self.grain != Grain::Numbers
    }

    /// The same tolerance and wildcards, by lines and with the same prompts.
    pub fn by_lines(self) -> Matching {
        Matching {
            grain: Grain::Lines,
            free_prompts: false,
            ..self
        }
    }

    pub fn has_wildcard(&self, line: &str) -> bool {
        self.is_any_lines(line) || (self.wildcards && line.contains(ANY_TEXT))
    }

    fn is_any_lines(&self, line: &str) -> bool {
        self.wildcards && line.trim() == ANY_LINES
    }

    /// The literal stretches of an expected line.
    pub fn literals<'a>(&self, line: &'a str) -> Vec<&'a str> {
        if self.is_any_lines(line) {
            Vec::new()
        } else if self.wildcards {
            line.split(ANY_TEXT).collect()
        } else {
            vec![line]
        }
    }

    /// Whether an expected line holds anything that a program could get wrong.
    pub fn has_substance(&self, line: &str) -> bool {
        let mut literals = self.literals(line).into_iter();
        literals.any(|literal| !tokens(literal.trim(), self.grain).is_empty())
    }

    /// Compares lines that have no colour codes or trailing spaces.
    pub fn difference(&self, expected: &[&str], printed: &[&str]) -> Option<Difference> {
        match self.grain {
            Grain::Lines => self.difference_by_lines(expected, printed),
            Grain::Words | Grain::Numbers => self.difference_by_tokens(expected, printed),
        }
    }

    fn difference_by_lines(&self, expected: &[&str], printed: &[&str]) -> Option<Difference> {
        let mut pattern = Pattern::default();
        for (index, line) in expected.iter().enumerate() {
            if self.is_any_lines(line) {
                pattern.push_gap(Gap::Anything);
            } else {
                pattern.units.push(index);
            }
        }
        let Miss { unit, at } = pattern.find_miss(&Text {
            length: printed.len(),
            fits: &|&index, at| self.is_same_line(expected[index], printed[at]),
            line_of: &|at| at,
        })?;
        Some(Difference {
            expected: pattern.units.get(unit).copied().unwrap_or(expected.len()),
            printed: at,
        })
    }

    fn is_same_line(&self, expected: &str, printed: &str) -> bool {
        if expected == printed || (self.tolerance == 0.0 && !self.has_wildcard(expected)) {
            return expected == printed;
        }
        // A wildcard may stand for nothing at the end of a line, where spaces have been cut.
        let fits = |printed: &str| self.difference_by_tokens(&[expected], &[printed]).is_none();
        fits(printed) || (self.has_wildcard(expected) && fits(&format!("{printed} ")))
    }

    /// Each token of the lines, with the index of its line.
    fn tokens<'a>(&self, text: &'a str, line: usize) -> Vec<(Token<'a>, usize)> {
        if self.grain == Grain::Lines && self.tolerance == 0.0 {
            // Plain characters, so that a wildcard can end inside a number.
            let characters = text.split_inclusive(|_| true);
            return characters
                .map(|text| {
                    (
                        Token {
                            text,
                            is_number: false,
                        },
                        line,
                    )
                })
                .collect();
        }
        tokens(text, self.grain)
            .into_iter()
            .map(|token| (token, line))
            .collect()
    }

    fn difference_by_tokens(&self, expected: &[&str], printed: &[&str]) -> Option<Difference> {
        let mut pattern = Pattern::default();
        for (line, text) in expected.iter().enumerate() {
            if self.is_any_lines(text) {
                pattern.push_gap(Gap::Anything);
            }
            for (index, literal) in self.literals(text).into_iter().enumerate() {
                if index > 0 {
                    pattern.push_gap(Gap::WithinLine);
                }
                pattern.units.extend(self.tokens(literal, line));
            }
        }

        let lines = printed.iter().enumerate();
        let shown: Vec<_> = lines
            .flat_map(|(line, text)| self.tokens(text, line))
            .collect();
        let Miss { unit, at } = pattern.find_miss(&Text {
            length: shown.len(),
            fits: &|(token, _), at| token.matches(&shown[at].0, self.grain, self.tolerance),
            line_of: &|at| shown[at].1,
        })?;
        Some(Difference {
            expected: pattern
                .units
                .get(unit)
                .map_or(expected.len(), |&(_, line)| line),
            printed: shown.get(at).map_or(printed.len(), |&(_, line)| line),
        })
    }

    /// Splits a transcript's line into its prompt and its answer, if it shows this prompt.
    pub fn split_at_answer<'a>(&self, line: &'a str, prompt: &str) -> Option<(&'a str, &'a str)> {
        if let Some(answer) = line.strip_prefix(prompt) {
            return Some((&line[..prompt.len()], answer));
        }
        let length = self.loose_prompt_length(line, prompt.trim_end())?;
        let (shown, answer) = line.split_at(length);
        let is_spaced_alike = self.grain != Grain::Lines
            || answer.is_empty()
            || answer.starts_with(' ')
            || !prompt.ends_with(' ');
        is_spaced_alike.then(|| (shown, answer.trim_start()))
    }

    /// The shortest start of `line` that matches `prompt` and ends as it does.
    fn loose_prompt_length(&self, line: &str, prompt: &str) -> Option<usize> {
        const MOST_TRIES: usize = 50;
        // Only the wording tells a prompt from an answer, even where numbers alone are compared.
        let grain = if self.grain == Grain::Lines {
            Grain::Lines
        } else {
            Grain::Words
        };
        let loosely = Matching { grain, ..*self };
        let last = prompt.chars().next_back()?.to_ascii_lowercase();
        let ends = line.match_indices(|c: char| c.to_ascii_lowercase() == last);
        let mut lengths = ends.map(|(at, end)| at + end.len()).take(MOST_TRIES);
        lengths.find(|&length| loosely.difference(&[&line[..length]], &[prompt]).is_none())
    }
}
