//! One segment of the reference's run, beside what a student's program printed there.

use std::collections::{BTreeSet, HashMap};

use super::accept::Accepted;
use super::fit::Target;
use super::learn::Learned;
use super::line::{Given, Lexicon, Line, Piece, Sort, VALUES};
use super::message::Message;
use super::segment::Segment;
use crate::compare::conversation::{Conversation, Medium, Spot};
use crate::compare::options::MatchOptions;
use crate::compare::questions::Questions;
use crate::text::{is_blank, traceback};

/// One of the reference's lines.
pub struct ReferenceLine {
    pub spot: Spot,
    pub line: Line,
    /// There is none for plain wording, or for a line that was never learned.
    pub message: Option<usize>,
    pub is_result: bool,
}

/// One of the student's lines.
pub struct Said {
    pub spot: Spot,
    /// As it was printed. `line` has the rubric's accepted phrases translated.
    pub text: String,
    pub line: Line,
    pub is_prompt: bool,
    /// The messages that it may stand for.
    pub reads_as: Vec<usize>,
    /// Whether it is a wrong result if nothing calls for it.
    pub is_a_claim: bool,
    /// Whether every run prints it, as it would a title.
    pub is_steady: bool,
}

pub struct ComparedTurn<'a> {
    pub segment: &'a Segment<'a>,
    pub given: &'a [Piece],
    pub options: &'a MatchOptions,
    pub items: Vec<ReferenceLine>,
    pub said: Vec<Said>,
    /// Whether the program got through it with no fault.
    pub is_complete: bool,
}

/// Reads the lines of both sides.
pub struct LineReader<'a> {
    pub learned: &'a Learned,
    pub accepted: &'a Accepted,
    pub by_key: HashMap<&'a [String], usize>,
    /// The words and numbers that the student's program spells out.
    pub own: BTreeSet<String>,
    pub own_questions: Questions,
}

/// Stands for a message that was never learned, of which every part must match.
static UNLEARNED: Message = Message {
    key: Vec::new(),
    points: BTreeSet::new(),
    varying: BTreeSet::new(),
    optional: BTreeSet::new(),
    may_have_values: true,
    always_has_values: false,
    is_exact: false,
    is_fixed: true,
    picks_an_answer: true,
    is_a_relation: false,
    has_look_alike: true,
    is_chosen: true,
    is_an_addition: false,
};

impl<'r> LineReader<'r> {
    pub fn new(learned: &'r Learned, accepted: &'r Accepted, own: BTreeSet<String>) -> Self {
        let keys = learned.messages.iter().map(|message| &message.key[..]);
        LineReader {
            learned,
            accepted,
            by_key: keys.zip(0..).collect(),
            own,
            own_questions: Questions::default(),
        }
    }

    pub fn turn<'a>(
        &self,
        segment: &'a Segment,
        given: &'a Given,
        played: &Conversation,
        options: &'a MatchOptions,
        is_last: bool,
    ) -> ComparedTurn<'a> {
        let items = self.items(segment, given, options);
        let reach = if is_last && played.medium != Medium::Session {
            played.exchanges.len()
        } else {
            segment.exchanges.end.min(played.exchanges.len())
        };
        let exchanges = segment.exchanges.start.min(reach)..reach;
        let is_complete =
            !exchanges.is_empty() && (played.fault.is_none() || reach < played.exchanges.len());

        let mut values = self.learned.choices.clone();
        values.extend(
            items
                .iter()
                .flat_map(|item| &item.line.pieces)
                .filter(|piece| piece.sort == Sort::Computed)
                .map(|piece| piece.word.clone()),
        );
        let lexicon = Lexicon {
            reference: &self.learned.words,
            own: &self.own,
            values: &values,
        };

        let mut said = Vec::new();
        for at in exchanges {
            let exchange = &played.exchanges[at];
            let has_crashed = played.fault.is_some() && at + 1 == played.exchanges.len();
            let shown = exchange
                .output()
                .enumerate()
                .take_while(|(_, text)| !(has_crashed && traceback::is_traceback(text)));
            let shown = shown.map(|(line, text)| {
                (
                    line,
                    self.own_questions.without_opening(text, played.medium),
                )
            });
            for (line, text) in shown.filter(|(_, text)| !is_blank(text)) {
                let is_prompt = line == exchange.lines.len();
                if !(is_prompt && played.medium == Medium::Session) {
                    said.push(self.said(
                        Spot { exchange: at, line },
                        text,
                        is_prompt,
                        &lexicon,
                        given,
                    ));
                }
            }
        }

        let said = self.recut(said, &items, &lexicon, given);
        ComparedTurn {
            segment,
            given: &given.pieces[..segment.typed],
            options,
            items,
            said,
            is_complete,
        }
    }

    pub fn items(
        &self,
        segment: &Segment,
        given: &Given,
        options: &MatchOptions,
    ) -> Vec<ReferenceLine> {
        let learned = self.learned;
        let lexicon = Lexicon {
            reference: &learned.words,
            own: &learned.words,
            values: &learned.words,
        };
        let mut items = Vec::new();
        for &(spot, text) in segment.lines.iter().chain(&segment.prompt) {
            let line = lexicon.read(&options.literals(text).join(" "), given);
            let message = self.by_key.get(&line.key[..]).copied();
            let is_result = if options.has_wildcard(text) {
                message.is_some() || line.pieces.iter().any(|piece| piece.sort == Sort::Number)
            } else if segment.prompt.is_some_and(|(prompt, _)| prompt == spot) {
                learned.telling_prompts.contains(&line.key)
            } else {
                !learned.is_wording(segment, text)
            };
            items.push(ReferenceLine {
                spot,
                line: Line {
                    text: text.into(),
                    ..line
                },
                message,
                is_result,
            });
        }
        items
    }

    fn said(
        &self,
        spot: Spot,
        text: &str,
        is_prompt: bool,
        lexicon: &Lexicon,
        given: &Given,
    ) -> Said {
        let mut line = lexicon.read(text, given);
        let is_verbatim = line.has_words() && self.by_key.contains_key(&line.key[..]);
        if !is_verbatim && !self.accepted.phrases.is_empty() {
            line = lexicon.read(&self.accepted.translate(text), given);
        }
        Said {
            spot,
            text: text.into(),
            line,
            is_prompt,
            reads_as: Vec::new(),
            is_a_claim: false,
            is_steady: false,
        }
    }

    /// Line breaks are wording: two results may share a line, and a value may stand below its label.
    fn recut(
        &self,
        lines: Vec<Said>,
        items: &[ReferenceLine],
        lexicon: &Lexicon,
        given: &Given,
    ) -> Vec<Said> {
        let labelled = items
            .iter()
            .filter(|item| item.is_result && item.line.has_words());
        let openings: BTreeSet<_> = labelled
            .filter(|item| item.line.pieces[0].sort == Sort::Word)
            .map(|item| &item.line.key[0])
            .collect();
        let mut recut: Vec<Said> = Vec::new();
        for said in lines {
            let is_label = |above: &mut Said| {
                let message = self
                    .by_key
                    .get(&above.line.key[..])
                    .map(|&index| &self.learned.messages[index]);
                message.is_some_and(|message| message.always_has_values)
                    && above.line.has_words()
                    && !above.line.has_values()
                    && !above.is_prompt
            };
            if !said.line.has_words()
                && said.line.has_values()
                && let Some(label) = recut.pop_if(is_label)
            {
                recut.push(self.said(
                    label.spot,
                    &format!("{} {}", label.text, said.text),
                    false,
                    lexicon,
                    given,
                ));
                continue;
            }

            let starts = if self.by_key.contains_key(&said.line.key[..]) {
                Vec::new()
            } else {
                later_results(&said.line, &openings)
            };
            if starts.is_empty() {
                recut.push(said);
                continue;
            }
            let ends = starts.iter().copied().chain([said.line.text.len()]);
            for (start, end) in [0].into_iter().chain(starts.iter().copied()).zip(ends) {
                let part = self.said(
                    said.spot,
                    said.line.text[start..end].trim(),
                    said.is_prompt,
                    lexicon,
                    given,
                );
                recut.push(Said {
                    text: said.text.clone(),
                    ..part
                });
            }
        }
        recut
    }

    pub fn message(&self, item: &ReferenceLine) -> &Message {
        item.message
            .map_or(&UNLEARNED, |index| &self.learned.messages[index])
    }

    /// Whether a line has the item's values, whatever its words stand for.
    pub fn has_values_of(&self, turn: &ComparedTurn, item: &ReferenceLine, said: &Said) -> bool {
        if turn.options.has_wildcard(&item.line.text) {
            return turn
                .options
                .mismatch(&[&item.line.text], &[&said.text])
                .is_none();
        }
        let bare = self.by_key.get(&[VALUES.to_owned()][..]);
        let target = Target {
            has_bare_rival: bare.is_some_and(|&index| {
                self.learned.messages[index]
                    .points
                    .contains(&turn.segment.point)
            }),
            line: &item.line,
            message: self.message(item),
            given: turn.given,
            numbers_in_wording: &self.learned.numbers_in_wording,
            choices: &self.learned.choices,
            tolerance: turn.options.tolerance,
        };
        target.is_met_by(&said.line)
    }

    pub fn fits(&self, turn: &ComparedTurn, item: &ReferenceLine, said: &Said) -> bool {
        let is_same_message = item
            .message
            .is_none_or(|message| said.reads_as.contains(&message));
        item.line.text == said.text
            || ((is_same_message || turn.options.has_wildcard(&item.line.text))
                && self.has_values_of(turn, item, said))
    }
}

/// Where each later result starts in a line such as `Sum: 3 Product: 2`.
fn later_results(line: &Line, openings: &BTreeSet<&String>) -> Vec<usize> {
    let (mut starts, mut opened, mut has_value) = (Vec::new(), Vec::new(), false);
    for piece in &line.pieces {
        has_value |= piece.is_value() && !opened.is_empty();
        if piece.sort == Sort::Word
            && openings.contains(&piece.word)
            && !opened.contains(&&piece.word)
        {
            starts.extend(std::mem::take(&mut has_value).then_some(piece.span.start));
            opened.push(&piece.word);
        }
    }
    starts
}

impl ComparedTurn<'_> {
    pub fn results(&self) -> impl Iterator<Item = &ReferenceLine> {
        self.items.iter().filter(|item| item.is_result)
    }

    pub fn expects(&self, message: usize) -> bool {
        self.items.iter().any(|item| item.message == Some(message))
    }
}
