//! Cutting text into numbers, words and marks, and comparing numbers.

/// What counts in a comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    #[default]
    Lines,
    Words,
    Numbers,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub is_number: bool,
}

const CURRENCY_SIGNS: [char; 5] = ['$', '€', '£', '¥', '₹'];
const MINUS_SIGNS: [char; 2] = ['-', '−'];

/// The tokens of one line. By lines, every character outside a number is one, spaces included.
pub fn tokens(line: &str, grain: Unit) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let before = line[..line.len() - rest.len()].chars().next_back();
        let number = number_length(rest, before, grain);
        let length = match number {
            Some(length) => length,
            None if grain == Unit::Words && first.is_alphabetic() => rest
                .find(|c: char| !c.is_alphabetic())
                .unwrap_or(rest.len()),
            None => first.len_utf8(),
        };

        let counts = match grain {
            Unit::Lines => true,
            Unit::Words => !first.is_whitespace(),
            Unit::Numbers => number.is_some(),
        };
        let (text, after) = rest.split_at(length);
        tokens.extend(counts.then_some(Token {
            text,
            is_number: number.is_some(),
        }));
        rest = after;
    }
    tokens
}

/// The length of a minus sign, with anything between it and its digits.
fn sign_length(text: &str, before: Option<char>, grain: Unit) -> usize {
    let Some(rest) = text.strip_prefix(MINUS_SIGNS) else {
        return 0;
    };
    let digits = match grain {
        // In `1-9` the dash is a mark.
        Unit::Lines if before.is_some_and(|c| c.is_ascii_digit()) => text,
        Unit::Lines => rest,
        Unit::Words => rest.trim_start(),
        // Marks are not compared, so the minus of `-$5` would be lost.
        Unit::Numbers => rest.trim_start().trim_start_matches(CURRENCY_SIGNS),
    };
    text.len() - digits.len()
}

/// The length of the number that `text` starts with.
fn number_length(text: &str, before: Option<char>, grain: Unit) -> Option<usize> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let start = sign_length(text, before, grain);
    let mut end = start + digits(&text[start..]);
    let may_have_fraction = end > 0 || !before.is_some_and(|c| c.is_alphanumeric() || c == '.');
    if let Some(fraction @ 1..) = text[end..]
        .strip_prefix('.')
        .map(digits)
        .filter(|_| may_have_fraction)
    {
        end += 1 + fraction;
    }
    if end == start {
        return None;
    }

    if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
        let unsigned = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        if let length @ 1.. = digits(unsigned) {
            end = text.len() - unsigned.len() + length;
        }
    }
    Some(end)
}

impl Token<'_> {
    /// Whether a printed token will do for this expected one.
    pub fn matches(&self, printed: &Token, grain: Unit, tolerance: f64) -> bool {
        if self.text == printed.text {
            return true;
        }
        if !self.is_number || !printed.is_number {
            return grain == Unit::Words && self.text.to_lowercase() == printed.text.to_lowercase();
        }

        // Among a student's own words, `Sum - 3` may well mean 3, so it proves no minus.
        let is_dash =
            grain == Unit::Numbers && printed.text.contains(' ') && !self.text.contains(' ');
        let printed = if is_dash {
            printed.text.trim_start_matches(MINUS_SIGNS)
        } else {
            printed.text
        };
        are_close(&plain(self.text), &plain(printed), tolerance)
    }
}

/// A number with nothing between its sign and its digits.
fn plain(number: &str) -> String {
    number
        .replace(
            |c: char| c.is_whitespace() || CURRENCY_SIGNS.contains(&c),
            "",
        )
        .replace('−', "-")
}

fn is_padded(number: &str) -> bool {
    whole_digits(number) > 1 && number.trim_start_matches('-').starts_with('0')
}

fn whole_digits(number: &str) -> usize {
    number
        .trim_start_matches('-')
        .bytes()
        .take_while(u8::is_ascii_digit)
        .count()
}

fn are_close(one: &str, other: &str, tolerance: f64) -> bool {
    // In `10:05` and `1,000` the zeros carry meaning.
    if (is_padded(one) || is_padded(other)) && whole_digits(one) != whole_digits(other) {
        return false;
    }

    let [one, other] = [one, other].map(without_idle_zeros);
    if one == other {
        return true;
    }
    if let (Ok(one), Ok(other)) = (one.parse::<i128>(), other.parse::<i128>()) {
        return one.abs_diff(other) as f64 <= tolerance;
    }
    let (Ok(x), Ok(y)) = (one.parse::<f64>(), other.parse::<f64>()) else {
        return false;
    };
    // Beyond 15 digits, two different numbers can round to the same float.
    let is_exact = one.len().max(other.len()) <= 15;
    let is_resolved = tolerance > x.abs().max(y.abs()) * 1e-14;
    let rounding = (x.abs().max(y.abs()) + tolerance) * 4.0 * f64::EPSILON;
    (is_exact || is_resolved) && (x - y).abs() <= tolerance + rounding.min(tolerance)
}

/// `3.50` as `3.5`, and `3.0` as `3`.
fn without_idle_zeros(number: &str) -> String {
    let has_plain_fraction = number.contains('.') && !number.contains(['e', 'E']);
    if !has_plain_fraction {
        return number.into();
    }
    number.trim_end_matches('0').trim_end_matches('.').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(one: &str, other: &str, grain: Unit, tolerance: f64) -> bool {
        let (one, other) = (tokens(one, grain), tokens(other, grain));
        one.len() == other.len()
            && one
                .iter()
                .zip(&other)
                .all(|(a, b)| a.matches(b, grain, tolerance))
    }

    #[test]
    fn spacing_case_and_the_form_of_a_number_are_free() {
        for (one, other) in [
            ("Sum: 3", "SUM :3"),
            ("1-9", "1 - 9"),
            ("2x - 3", "2x-3"),
            ("1,005.50", "1,005.5"),
            ("3.0", "3"),
            (".50", "0.5"),
            ("1e3", "1000"),
            ("−2", "-2"),
            ("-0.0", "0"),
        ] {
            assert!(same(one, other, Unit::Words, 0.0), "{one}");
        }
        assert!(same("The sum is 3.", "total=3", Unit::Numbers, 0.0));
    }

    #[test]
    fn meaning_is_never_free() {
        let big = "123456789012345678901234567890123456789012";
        for (one, other) in [
            ("3 2 1", "32 1"),
            ("-3", "3"),
            ("is-3", "is 3"),
            ("-$5.00", "$5.00"),
            ("2x - 3", "2x + 3"),
            ("5-3", "5 3"),
            ("1.5", "1 5"),
            (".5", "5"),
            ("1,000", "1,0"),
            ("10", "1.0"),
            ("1e3", "1 3"),
            ("1e999", "2e999"),
            (big, &big.replace("12", "13")),
            (&format!("{big}1"), &format!("{big}2")),
        ] {
            for grain in [Unit::Lines, Unit::Words, Unit::Numbers] {
                assert!(!same(one, other, grain, 0.005), "{one} {grain:?}");
            }
        }
        assert!(!same("not prime", "prime", Unit::Words, 0.0));
    }

    #[test]
    fn the_tolerance_includes_its_bound() {
        assert!(same("x 2.67", "x 2.675", Unit::Lines, 0.005));
        assert!(!same("x 2.67", "x 2.6751", Unit::Lines, 0.005));
        assert!(!same("x 2.67", "X 2.67", Unit::Lines, 0.005));
        assert!(same("7", "8", Unit::Numbers, 1.0) && !same("7", "9", Unit::Numbers, 1.0));
    }

    #[test]
    fn numbers_that_round_to_one_float_are_not_taken_for_close() {
        let (one, other) = ("12345678901234567.1", "12345678901234567.9");
        assert!(!same(one, other, Unit::Numbers, 0.5));
        assert!(same("0.30000000000000004", "0.3", Unit::Numbers, 1e-9));
    }

    #[test]
    fn a_minus_is_found_across_a_currency_sign_but_a_dash_is_no_minus() {
        assert!(
            same("-$5.00", "$-5", Unit::Numbers, 0.0) && same("2x - 3", "2x-3", Unit::Numbers, 0.0)
        );
        assert!(
            same("Sum: 3", "Sum - 3", Unit::Numbers, 0.0)
                && !same("Sum: -3", "Sum - 3", Unit::Numbers, 0.0)
        );
        assert!(
            same("2139965.32", "2139965.33", Unit::Words, 0.01)
                && !same("2139965.32", "2139965.331", Unit::Words, 0.01)
        );
    }

    #[test]
    fn a_line_is_cut_at_the_ends_of_its_words_and_numbers() {
        for (line, grain, expected) in [
            ("no where", Unit::Words, "no|where"),
            ("ab 1-9 -2", Unit::Lines, "a|b| |1|-|9| |-2"),
            ("No.5 ...5 =.5 x1.5", Unit::Numbers, "5|5|.5|1.5"),
        ] {
            let texts: Vec<_> = tokens(line, grain).iter().map(|token| token.text).collect();
            assert_eq!(texts.join("|"), expected);
        }
    }
}
