//! Working out, over all of a program's runs, which message each of its wordings stands for.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::line::{Line, Piece, Sort, VALUES};
use super::nearest::{ARTICLE_LETTERS, Catalogue, Wording, likeness};
use super::turn::{ComparedTurn, LineReader, Said};

/// A program with more different wordings than this is printing noise, and the rest stand for nothing.
const MOST_WORDINGS: usize = 500;
/// A wording is tried against so many of a turn's lines.
const MOST_TRIED: usize = 50;

type Key = Vec<String>;

/// How one of the student's wordings fares in the turns that call for one message.
#[derive(Default)]
struct Tally {
    turns: usize,
    fits: usize,
    is_near: bool,
    is_only_a_prompt: bool,
}

pub fn pair(reader: &LineReader, runs: &mut [Vec<ComparedTurn>]) {
    read_by_words(reader, runs);
    find_steady_lines(reader, runs);

    let mut paired: HashMap<Key, Vec<usize>> = HashMap::new();
    for (index, message) in reader.learned.messages.iter().enumerate() {
        if !runs.iter().flatten().any(|turn| turn.expects(index)) {
            continue;
        }
        if !message.always_has_values {
            drop_outdone_wordings(reader, runs, index);
        } else if let Some(main) = read_by_values(reader, runs, index) {
            paired.entry(main).or_default().push(index);
        }
    }
    drop_double_meanings(reader, runs, &paired);
    excuse_stray_values(reader, runs);
    remove_margin(reader, runs);
}

/// A bare value, at a point where the reference never prints one, is debugging.
fn excuse_stray_values(reader: &LineReader, runs: &mut [Vec<ComparedTurn>]) {
    for turn in runs.iter_mut().flatten() {
        let belongs_here = |&index: &usize| {
            reader.learned.messages[index]
                .points
                .contains(&turn.segment.point)
        };
        for said in turn
            .said
            .iter_mut()
            .filter(|said| !said.line.has_words() && !said.reads_as.iter().any(belongs_here))
        {
            said.is_a_claim = false;
        }
    }
}

/// A picture of several rows is the same picture if all of it stands further to the right, in every run.
fn remove_margin(reader: &LineReader, runs: &mut [Vec<ComparedTurn>]) {
    let is_row = |said: &Said| {
        said.reads_as
            .iter()
            .any(|&index| reader.learned.messages[index].is_exact)
            && !said.is_prompt
    };
    let indent = |text: &str| text.len() - text.trim_start_matches(' ').len();
    let (mut margins, mut most_rows) = (HashSet::new(), 0);
    for turn in runs.iter().flatten() {
        let rows: Vec<_> = turn
            .results()
            .filter(|item| reader.message(item).is_exact)
            .collect();
        let own = turn.said.iter().filter(|said| is_row(said));
        margins.extend(
            rows.iter()
                .zip(own)
                .map(|(row, own)| indent(&own.text).checked_sub(indent(&row.line.text))),
        );
        most_rows = most_rows.max(rows.len());
    }

    if let ([Some(margin @ 1..)], 2..) = (&Vec::from_iter(margins)[..], most_rows) {
        for said in lines(runs).filter(|said| is_row(said) && indent(&said.text) >= *margin) {
            said.line.text.drain(..margin);
            said.line
                .pieces
                .iter_mut()
                .for_each(|piece| piece.span = piece.span.start - margin..piece.span.end - margin);
        }
    }
}

fn lines<'a>(runs: &'a mut [Vec<ComparedTurn>]) -> impl Iterator<Item = &'a mut Said> {
    runs.iter_mut().flatten().flat_map(|turn| &mut turn.said)
}

fn read_by_words(reader: &LineReader, runs: &mut [Vec<ComparedTurn>]) {
    let keys: HashSet<_> = lines(runs).map(|said| said.line.key.clone()).collect();
    let (mut used, mut reused) = (HashSet::new(), HashSet::new());
    for word in keys.iter().flat_map(HashSet::<&String>::from_iter) {
        if !used.insert(word) {
            reused.insert(word.clone());
        }
    }
    let wording = runs
        .iter()
        .flatten()
        .flat_map(|turn| &turn.items)
        .filter(|item| item.message.is_none());
    let wording: HashSet<_> = wording.map(|item| item.line.key.clone()).collect();

    let (catalogue, mut known) = (Catalogue::new(&reader.learned.messages), HashMap::new());
    for said in lines(runs) {
        let (words, has_values) = (&said.line.key, said.line.has_values());
        let nearest = || {
            let is_new = known.len() < MOST_WORDINGS && !wording.contains(words);
            if is_new && !known.contains_key(&(words.clone(), has_values)) {
                known.insert(
                    (words.clone(), has_values),
                    catalogue.nearest(&Wording {
                        words,
                        has_values,
                        reused: &reused,
                    }),
                );
            }
            known.get(&(words.clone(), has_values)).copied().flatten()
        };
        said.reads_as
            .extend(reader.by_key.get(&words[..]).copied().or_else(nearest));
        said.reads_as
            .retain(|&index| !may_be_turned_round(reader, &said.line, index, &reused));
        said.is_a_claim =
            !said.reads_as.is_empty() && (!said.is_prompt || is_verbatim(reader, said));
    }
}

/// Whether a word that the program uses nowhere else runs into one of several verdicts, as in `Not adult`.
fn may_be_turned_round(
    reader: &LineReader,
    line: &Line,
    index: usize,
    reused: &HashSet<String>,
) -> bool {
    let (messages, message) = (&reader.learned.messages, &reader.learned.messages[index]);
    let is_only_its_own = || {
        messages
            .iter()
            .filter(|other| other.key.contains(&message.key[0]))
            .count()
            == 1
    };
    let runs_into_it = |pair: &[Piece]| {
        let added = &pair[0].word;
        pair[0].sort == Sort::Word
            && pair[1].word == message.key[0]
            && added.len() > ARTICLE_LETTERS
            && !reused.contains(added)
            && !message.key.contains(added)
    };
    !message.may_have_values
        && line.pieces.windows(2).any(runs_into_it)
        && is_only_its_own()
        && reader.learned.verdicts_beside(message).next().is_some()
}

/// Whether a line has the very words of one of the reference's messages.
fn is_verbatim(reader: &LineReader, said: &Said) -> bool {
    said.line.has_words() && reader.by_key.contains_key(&said.line.key[..])
}

/// A title or a prompt may share words with a result. It is told by being there in every run.
fn find_steady_lines(reader: &LineReader, runs: &mut [Vec<ComparedTurn>]) {
    let whole: Vec<_> = runs
        .iter()
        .filter(|run| run.iter().all(|turn| turn.is_complete))
        .collect();
    let (mut texts, mut keys) = (HashMap::new(), HashMap::new());
    for run in &whole {
        let said = || run.iter().flat_map(|turn| &turn.said);
        for text in HashSet::<_>::from_iter(said().map(|said| said.text.clone())) {
            *texts.entry(text).or_insert(0) += 1;
        }
        for key in HashSet::<_>::from_iter(said().map(|said| said.line.key.clone())) {
            *keys.entry(key).or_insert(0) += 1;
        }
    }
    let messages = reader.learned.messages.iter().enumerate();
    let is_occasional: Vec<_> = messages
        .map(|(index, message)| {
            !message.may_have_values
                && whole
                    .iter()
                    .any(|run| !run.iter().any(|turn| turn.expects(index)))
        })
        .collect();

    let every = Some(whole.len()).filter(|&runs| runs > 1);
    for said in lines(runs) {
        let is_always = |count: Option<&usize>| every.is_some() && count.copied() == every;
        let is_no_verdict = is_always(keys.get(&said.line.key))
            && said.reads_as.iter().any(|&index| is_occasional[index]);
        said.is_steady = is_no_verdict || is_always(texts.get(&said.text));
        if said.is_steady && !is_verbatim(reader, said) {
            said.is_a_claim = false;
            said.reads_as
                .retain(|_| !is_no_verdict || !said.line.has_words());
        }
    }
}

/// A program that prints a message's closest wording in the wrong turns must mean something else by a looser one.
fn drop_outdone_wordings(reader: &LineReader, runs: &mut [Vec<ComparedTurn>], index: usize) {
    let key = &reader.learned.messages[index].key;
    let nearness = |said: &Said| likeness(key, &said.line.key) + likeness(&said.line.key, key);
    let elsewhere = runs
        .iter()
        .flatten()
        .filter(|turn| !turn.expects(index))
        .flat_map(|turn| &turn.said);
    let misplaced = elsewhere.filter(|said| said.is_a_claim && said.reads_as == [index]);
    let nearest = misplaced.map(nearness).fold(0.0, f64::max);

    for said in lines(runs).filter(|said| said.reads_as == [index] && nearness(said) < nearest) {
        (said.reads_as, said.is_a_claim) = (Vec::new(), false);
    }
}

/// Finds the student's wording of a message that has values. Other lines with such values are debugging.
fn read_by_values(
    reader: &LineReader,
    runs: &mut [Vec<ComparedTurn>],
    index: usize,
) -> Option<Key> {
    let key = &reader.learned.messages[index].key;
    let mut tallies = tally(reader, runs, index);
    if reader.learned.messages[index].is_a_relation {
        tallies.retain(|own, _| own.windows(key.len()).any(|words| words == key));
    }
    let is_close =
        |own: &Key, tally: &Tally| tally.is_near && own != &[VALUES] && likeness(key, own) >= 0.5;
    let is_sole = tallies.len() == 1;
    tallies.retain(|own, tally| {
        is_close(own, tally) || 2 * tally.fits > tally.turns || (is_sole && !tally.is_only_a_prompt)
    });

    let rank = |(own, tally): &(&Key, &Tally)| {
        (
            *own == key && is_close(own, tally),
            is_close(own, tally),
            tally.fits,
            *own == key,
        )
    };
    let main = tallies.iter().max_by_key(rank).map(|(own, _)| own.clone());
    for turn in runs.iter_mut().flatten() {
        let mains = turn
            .said
            .iter()
            .filter(|said| Some(&said.line.key) == main.as_ref());
        let wanted = turn.items.iter().filter(|item| item.message == Some(index));
        let has_main = mains.count() >= wanted.count().max(1);
        for said in &mut turn.said {
            let is_main = Some(&said.line.key) == main.as_ref() && said.line.has_values();
            let stands_in = !has_main && tallies.contains_key(&said.line.key);
            let is_verbatim = said.line.key == *key && (said.line.has_words() || main.is_none());
            let read_so = said.reads_as.contains(&index);

            said.reads_as.retain(|&other| other != index);
            said.is_a_claim &= !read_so || is_verbatim;
            if is_main || stands_in || is_verbatim {
                said.reads_as.push(index);
                said.is_a_claim |= is_main && !said.is_prompt;
            }
        }
    }
    main
}

fn tally(reader: &LineReader, runs: &[Vec<ComparedTurn>], index: usize) -> BTreeMap<Key, Tally> {
    let message = &reader.learned.messages[index];
    let needs_words = message.has_look_alike;
    // `Not found at 2` has the value of `Found at 2`, but all the words of `Not found`.
    let verdicts: Vec<_> = reader
        .learned
        .verdicts_beside(message)
        .map(|other| &other.key)
        .filter(|key| key.iter().any(|word| !message.key.contains(word)))
        .collect();
    let mut tallies: BTreeMap<Key, Tally> = BTreeMap::new();
    for turn in runs.iter().flatten().filter(|turn| turn.expects(index)) {
        let items: Vec<_> = turn
            .items
            .iter()
            .filter(|item| item.message == Some(index))
            .take(MOST_TRIED)
            .collect();
        let mut by_key: HashMap<&Key, Vec<&Said>> = HashMap::new();
        for said in turn.said.iter().filter(|said| said.line.has_values()) {
            let is_other_message = said.line.has_words()
                && !said.reads_as.is_empty()
                && is_read_by_words(reader, said);
            let holds_a_verdict = verdicts
                .iter()
                .any(|verdict| verdict.iter().all(|word| said.line.key.contains(word)));
            if said.reads_as.contains(&index)
                || !(needs_words || is_other_message || holds_a_verdict)
            {
                by_key.entry(&said.line.key).or_default().push(said);
            }
        }

        for (key, lines) in by_key {
            let fits = lines.iter().take(MOST_TRIED).any(|said| {
                items
                    .iter()
                    .any(|item| reader.has_values_of(turn, item, said))
            });
            if fits || !lines[0].is_steady || lines[0].reads_as.contains(&index) {
                let tally = tallies.entry(key.clone()).or_default();
                tally.turns += 1;
                tally.fits += usize::from(fits);
                tally.is_near |= lines[0].reads_as.contains(&index);
                tally.is_only_a_prompt = lines.iter().all(|said| said.is_prompt);
            }
        }
    }
    tallies
}

/// Whether a line is read by its words, and not only by its values.
fn is_read_by_words(reader: &LineReader, said: &Said) -> bool {
    said.reads_as
        .iter()
        .any(|&index| likeness(&reader.learned.messages[index].key, &said.line.key) >= 0.5)
}

/// One wording cannot stand for two messages that take each other's place.
fn drop_double_meanings(
    reader: &LineReader,
    runs: &mut [Vec<ComparedTurn>],
    paired: &HashMap<Key, Vec<usize>>,
) {
    for (key, messages) in paired.iter().filter(|(_, messages)| messages.len() > 1) {
        let point_of = |index: usize| -> HashSet<&str> {
            runs.iter()
                .flatten()
                .filter(|turn| turn.expects(index))
                .map(|turn| &*turn.segment.point)
                .collect()
        };
        let are_rivals = |one: usize, other: usize| {
            one != other
                && !point_of(one).is_disjoint(&point_of(other))
                && !runs
                    .iter()
                    .flatten()
                    .any(|turn| turn.expects(one) && turn.expects(other))
        };
        let is_doubled = |&one: &usize| {
            reader.learned.messages[one].key != *key
                && messages.iter().any(|&other| are_rivals(one, other))
        };
        let doubled: Vec<_> = messages.iter().copied().filter(is_doubled).collect();

        for said in lines(runs).filter(|said| said.line.key == *key) {
            said.reads_as.retain(|index| !doubled.contains(index));
            said.is_a_claim &= !said.reads_as.is_empty();
        }
    }
}
