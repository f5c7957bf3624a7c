//! Small random changes to a program's arguments or answers.

use fastrand::Rng;

use crate::session::END_OF_INPUT;
use crate::text::regex;

const JUNK: [&str; 6] = ["", "", "x", "abc", "?", "1.5"];

/// The material for new inputs.
pub struct Mutator {
    rng: Rng,
    /// Every argument and answer of the samples.
    seen: Vec<String>,
    /// The numbers of the samples, then those in the reference's source, where its boundaries are.
    sample_numbers: Vec<f64>,
    source_numbers: Vec<f64>,
    /// Short strings in the reference's source, such as `quit`.
    source_words: Vec<String>,
}

pub fn number_in(token: &str) -> Option<f64> {
    token
        .parse()
        .ok()
        .filter(|_| regex!(r"^-?\d{1,15}(\.\d+)?$").is_match(token))
}

/// A number with as many decimals as `model` has.
pub fn written_like(model: &str, value: f64) -> String {
    let decimals = model
        .split_once('.')
        .map_or(0, |(_, fraction)| fraction.len());
    let value = if decimals == 0 { value.trunc() } else { value };
    // Adding zero turns -0 into 0.
    format!("{:.decimals$}", value + 0.0)
}

impl Mutator {
    pub fn new(seen: Vec<String>, source: &str, seed: u64) -> Mutator {
        let mut source_numbers: Vec<f64> = regex!(r"\b\d{1,9}(\.\d+)?\b")
            .find_iter(source)
            .flat_map(|found| found.as_str().parse())
            .collect();
        source_numbers.sort_by(f64::total_cmp);
        source_numbers.dedup();

        let strings = regex!(r#""([^"\\\n]|\\.)*"|'([^'\\\n]|\\.)*'"#).find_iter(source);
        let mut source_words: Vec<_> = strings
            .map(|found| source[found.start() + 1..found.end() - 1].to_owned())
            .collect();
        source_words.retain(|word| regex!(r"^([A-Za-z\d]{1,10}|[!-/:-@])$").is_match(word));
        source_words.sort();
        source_words.dedup();

        Mutator {
            rng: Rng::with_seed(seed),
            sample_numbers: seen
                .iter()
                .flat_map(|line| line.split(' '))
                .filter_map(number_in)
                .collect(),
            seen,
            source_numbers,
            source_words,
        }
    }

    /// Always 32 bits, so that a seed means the same on every machine.
    pub fn below(&mut self, bound: usize) -> usize {
        self.rng.u32(..bound.max(1) as u32) as usize
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).cloned()
    }

    /// Makes one change.
    pub fn change(&mut self, lines: &mut Vec<String>) {
        let at = self.below(lines.len());
        let other = self.below(lines.len());
        match self.below(25) {
            _ if lines.is_empty() => lines.extend(self.any_line()),
            0..=7 => lines[at] = self.changed_line(&lines[at]),
            8..=11 => self.move_token(lines),
            12 => swap_everywhere(lines, at, other),
            13 | 14 => lines.insert(at, self.any_line().unwrap_or_default()),
            15 => lines.insert(at, self.changed_line(&lines[at])),
            16 => lines.insert(at, lines[other].clone()),
            17 => drop(lines.remove(at)),
            18..=22 => self.change_many_numbers(lines),
            _ => lines.iter_mut().for_each(|line| *line = self.redrawn(line)),
        }
    }

    /// Changes the numbers all in one way, as a fault may need every one of them to be negative, 0 or large.
    fn change_many_numbers(&mut self, lines: &mut [String]) {
        // A first line of its own is often a count, which says how many others there are.
        let kept = usize::from(lines.len() > 1 && self.below(4) > 0);
        let (way, common) = (self.below(7), self.small_number());
        for line in &mut lines[kept..] {
            let change = |token: &str| {
                let Some(value) = number_in(token) else {
                    return token.to_owned();
                };
                let changed = match way {
                    0 => -value,
                    1 => 0.0,
                    2 => common,
                    3 => self.boundary(),
                    4 => value * 10_000.0,
                    _ => self.small_number(),
                };
                written_like(token, changed)
            };
            *line = line.split(' ').map(change).collect::<Vec<_>>().join(" ");
        }
    }

    fn small_number(&mut self) -> f64 {
        self.pick(&[-1.0, 0.0, 0.0, 1.0, 1.0, 2.0, 3.0])
            .unwrap_or_default()
    }

    /// A number from the reference's source, or one beside it.
    fn boundary(&mut self) -> f64 {
        let literal = self.pick(&self.source_numbers.clone()).unwrap_or(2.0);
        literal + [0.0, 0.0, 0.0, 1.0, -1.0, -0.5][self.below(6)]
    }

    fn any_line(&mut self) -> Option<String> {
        match self.below(3) {
            0 => self.pick(&JUNK).map(String::from),
            1 if !self.source_words.is_empty() => self.pick(&self.source_words.clone()),
            _ => self.pick(&self.seen.clone()),
        }
    }

    /// Swaps two tokens, or copies one over another, which makes a tie.
    fn move_token(&mut self, lines: &mut [String]) {
        let mut tokens: Vec<Vec<String>> = lines
            .iter()
            .map(|line| line.split(' ').map(String::from).collect())
            .collect();
        let mut place = || {
            let line = self.below(tokens.len());
            (line, self.below(tokens[line].len()))
        };
        let (from, to) = (place(), place());
        let moved = tokens[from.0][from.1].clone();
        let replaced = std::mem::replace(&mut tokens[to.0][to.1], moved);
        if self.rng.bool() {
            tokens[from.0][from.1] = replaced;
        }
        for (line, tokens) in lines.iter_mut().zip(tokens) {
            *line = tokens.join(" ");
        }
    }

    /// The line with each number drawn afresh from the samples' range.
    pub fn redrawn(&mut self, line: &str) -> String {
        let lowest = self.sample_numbers.iter().copied().fold(1.0, f64::min);
        let highest = self.sample_numbers.iter().copied().fold(lowest, f64::max);
        let redraw = |token: &str| match number_in(token) {
            Some(value) => {
                let top = highest.min(value.abs().max(3.0) * 3.0);
                let bottom = lowest.max(-top);
                written_like(token, bottom + self.rng.f64() * (top - bottom + 1.0))
            }
            None => token.into(),
        };
        line.split(' ').map(redraw).collect::<Vec<_>>().join(" ")
    }

    pub fn changed_line(&mut self, line: &str) -> String {
        if line == END_OF_INPUT {
            return line.into();
        }
        let mut tokens: Vec<_> = line.split(' ').map(String::from).collect();
        let at = self.below(tokens.len());
        match (number_in(&tokens[at]), self.below(16)) {
            (_, 0) if tokens.len() > 1 => drop(tokens.remove(at)),
            (_, 0 | 1) => tokens[at] = self.any_line().unwrap_or_default(),
            (Some(value), 4..) => tokens[at] = self.changed_number(&tokens[at], value),
            (None, 4..=6) => tokens[at] = in_other_case(&tokens[at]),
            (None, 7 | 8) => tokens.insert(at, self.any_line().unwrap_or_default()),
            _ => tokens[at] = self.changed_text(&tokens[at]),
        }
        tokens.join(" ").trim_end().into()
    }

    fn changed_number(&mut self, token: &str, value: f64) -> String {
        let step = if self.rng.bool() { 1.0 } else { -1.0 };
        let changed = match self.below(17) {
            0 | 1 => value + step,
            2 => 0.0,
            3 => step,
            4 | 5 => -value,
            6 => value * 10.0,
            7 => value / 10.0,
            8..=12 => self.boundary(),
            13 if !token.contains('.') => return self.lengthened(token),
            14 | 15 if !token.contains('.') => return format!("{token}.5"),
            14 | 15 => value + step * 0.01,
            _ => return self.redrawn(token),
        };
        written_like(token, changed)
    }

    /// Near the limit of a 32-bit integer, or past what a float holds exactly.
    fn lengthened(&mut self, number: &str) -> String {
        let mut longer = number.to_owned();
        for _ in number.len()..[7, 9, 18][self.below(3)] {
            longer += &self.below(10).to_string();
        }
        longer
    }

    /// Inserts, deletes, repeats or replaces a character.
    fn changed_text(&mut self, token: &str) -> String {
        let mut characters: Vec<_> = token.chars().collect();
        let alphabet: Vec<_> = match number_in(token) {
            Some(_) => "000123456789".chars().collect(),
            None => format!("{}{}aeyZ1 ", self.seen.concat(), self.source_words.concat())
                .chars()
                .collect(),
        };
        let (at, new) = (
            self.below(characters.len()),
            self.pick(&alphabet).unwrap_or('a'),
        );
        match self.below(5) {
            _ if characters.is_empty() => characters.push(new),
            0 => characters.insert(at, new),
            1 => characters.push(new),
            2 => drop(characters.remove(at)),
            3 => characters.insert(at, characters[at]),
            _ => characters[at] = new,
        }
        characters.into_iter().collect()
    }
}

pub fn swap_everywhere(lines: &mut [String], one: usize, other: usize) {
    let (one, other) = (lines[one].clone(), lines[other].clone());
    for line in lines {
        if *line == one {
            line.clone_from(&other);
        } else if *line == other {
            line.clone_from(&one);
        }
    }
}

fn in_other_case(token: &str) -> String {
    if token.contains(char::is_uppercase) {
        token.to_lowercase()
    } else {
        token.to_uppercase()
    }
}
