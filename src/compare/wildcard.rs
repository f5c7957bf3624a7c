//! Matching a sequence against a pattern with gaps, in close to linear time.

/// What a wildcard may skip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gap {
    Nothing,
    WithinLine,
    Anything,
}

/// A pattern is literal units, with a gap before each and one at the end.
pub struct Pattern<U> {
    pub units: Vec<U>,
    /// Each gap, with the index of the unit that follows it.
    gaps: Vec<(usize, Gap)>,
}

/// Where a match broke down, as an index into the pattern's units and one into the text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Miss {
    pub unit: usize,
    pub at: usize,
}

/// The text that a pattern is matched against.
pub struct Text<'a, U> {
    pub length: usize,
    pub fits: &'a dyn Fn(&U, usize) -> bool,
    pub line_of: &'a dyn Fn(usize) -> usize,
}

impl<U> Default for Pattern<U> {
    fn default() -> Self {
        Pattern {
            units: Vec::new(),
            gaps: vec![(0, Gap::Nothing)],
        }
    }
}

impl<U> Pattern<U> {
    pub fn push_gap(&mut self, gap: Gap) {
        self.gaps.push((self.units.len(), gap));
    }

    /// Takes each stretch between gaps at the first place where it fits.
    pub fn find_miss(&self, text: &Text<U>) -> Option<Miss> {
        // A bounded gap may fail only because an open gap above it stopped too soon.
        let mut retry: Option<(usize, usize)> = None;
        let mut retries = 0..MOST_RETRIES;
        let mut first_miss = None;
        let (mut stretch, mut from) = (0, 0);
        while stretch < self.gaps.len() {
            match self.place(stretch, from, text) {
                Ok(start) => {
                    if self.gaps[stretch].1 == Gap::Anything {
                        retry = Some((stretch, start + 1));
                    }
                    from = start + self.stretch(stretch).len();
                    stretch += 1;
                }
                Err(miss) => {
                    first_miss.get_or_insert(miss);
                    let may_retry =
                        self.gaps[stretch].1 == Gap::WithinLine && retries.next().is_some();
                    match retry.filter(|&(_, from)| may_retry && from <= text.length) {
                        Some(earlier) => (stretch, from) = earlier,
                        None => return first_miss,
                    }
                }
            }
        }
        None
    }

    fn stretch(&self, index: usize) -> &[U] {
        let end = self
            .gaps
            .get(index + 1)
            .map_or(self.units.len(), |&(start, _)| start);
        &self.units[self.gaps[index].0..end]
    }

    /// The first place from `from` on where a stretch fits. The last stretch must end the text.
    fn place(&self, index: usize, from: usize, text: &Text<U>) -> Result<usize, Miss> {
        let ((first_unit, gap), units) = (self.gaps[index], self.stretch(index));
        let fits = |offset: usize, start: usize| {
            start + offset < text.length && (text.fits)(&units[offset], start + offset)
        };
        let misfit = |start| (0..units.len()).find(|&offset| !fits(offset, start));
        let can_skip_to = |start: usize| match gap {
            _ if start == from => true,
            Gap::Nothing => false,
            Gap::WithinLine => (text.line_of)(from) == (text.line_of)(start - 1),
            Gap::Anything => true,
        };

        let latest = text.length.saturating_sub(units.len()).max(from);
        let earliest = if index + 1 == self.gaps.len() {
            latest
        } else {
            from
        };
        // What stopped the last try most often stops the next, which keeps repetitive text from being slow.
        let mut last_misfit: Option<usize> = None;
        for start in (earliest..=latest).take_while(|&start| can_skip_to(start)) {
            let suspects = last_misfit
                .into_iter()
                .flat_map(|offset| [offset, offset.saturating_sub(1)]);
            last_misfit = suspects
                .into_iter()
                .find(|&offset| !fits(offset, start))
                .or_else(|| misfit(start));
            if last_misfit.is_none() {
                return Ok(start);
            }
        }

        let start = if gap == Gap::Nothing { from } else { earliest };
        let offset = misfit(start).unwrap_or(units.len());
        Err(Miss {
            unit: first_unit + offset,
            at: start + offset,
        })
    }
}

const MOST_RETRIES: usize = 100;

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// `*` is any text, and `?` any text within a line. Returns the miss and the comparisons made.
    fn run(pattern: &str, text: &str) -> (Option<Miss>, usize) {
        let mut built = Pattern::default();
        for byte in pattern.bytes() {
            match byte {
                b'*' => built.push_gap(Gap::Anything),
                b'?' => built.push_gap(Gap::WithinLine),
                _ => built.units.push(byte),
            }
        }
        let comparisons = Cell::new(0);
        let miss = built.find_miss(&Text {
            length: text.len(),
            fits: &|&unit, at| {
                comparisons.set(comparisons.get() + 1);
                text.as_bytes()[at] == unit
            },
            line_of: &|at| text[..at].matches('\n').count(),
        });
        (miss, comparisons.get())
    }

    #[test]
    fn gaps_skip_only_what_they_may() {
        for (pattern, text) in [
            ("", ""),
            ("*", ""),
            ("a*c", "ac"),
            ("a*c", "acbc"),
            ("*ab*", "aab"),
            ("a?c", "abbc"),
            ("*a?c", "a\nx\nabc"),
        ] {
            assert_eq!(run(pattern, text).0, None, "{pattern}");
        }
        for (pattern, text) in [
            ("", "a"),
            ("a", ""),
            ("a*a", "a"),
            ("a*c", "acb"),
            ("a*b*c", "acc"),
            ("a?c", "ab\nbc"),
            ("b*", "ab"),
        ] {
            assert!(run(pattern, text).0.is_some(), "{pattern}");
        }
    }

    #[test]
    fn a_miss_is_the_first_difference() {
        assert_eq!(run("abc", "axc").0, Some(Miss { unit: 1, at: 1 }));
        assert_eq!(run("ab", "abc").0, Some(Miss { unit: 2, at: 2 }));
    }

    #[test]
    fn repetitive_text_takes_few_comparisons() {
        let many = "a".repeat(1000);
        for (pattern, text) in [
            (format!("*{many}b*"), many.repeat(100)),
            (format!("*{many}a*"), format!("{many}b").repeat(100)),
            (format!("{}b", "*a".repeat(1000)), many.repeat(100)),
        ] {
            let (miss, comparisons) = run(&pattern, &text);
            assert!(
                miss.is_some() && comparisons < 5 * text.len(),
                "{comparisons}"
            );
        }
    }
}
