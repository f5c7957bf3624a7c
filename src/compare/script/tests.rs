use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::session::Program;
use crate::text::seeded;

/// Prints its turns, whatever is typed. Each but the last ends in a prompt.
struct Recital(Vec<String>);

impl Program for Recital {
    fn advance(&mut self, output: &mut String) -> Result<Stop> {
        output.push_str(&self.0.remove(0));
        Ok(if self.0.is_empty() {
            Stop::Ended
        } else {
            Stop::Waiting
        })
    }

    fn type_line(&mut self, _: &str) -> Result<()> {
        Ok(())
    }

    fn end_input(&mut self) -> Result<()> {
        Ok(())
    }
}

/// `|` separates the turns.
fn program(turns: &str) -> Driver {
    Driver::new(Recital(turns.split('|').map(String::from).collect()))
}

fn finding(
    transcript: &str,
    reference: &str,
    student: &str,
    matching: MatchOptions,
) -> Option<Finding> {
    let run = Run::unmarked(Lines::new(transcript), true);
    let (pasted, played) = Conversation::align(&run, &mut program(reference), &matching).unwrap();
    assert!(pasted.finding(&played, &matching).is_none(), "{transcript}");
    pasted.finding(&pasted.play(&mut program(student)).unwrap(), &matching)
}

#[test]
fn a_finding_has_the_line_the_session_and_the_input() {
    let (transcript, reference) = ("Hi\na? 1\nOk\nb? 2\nSum\n3\n", "Hi\na? |Ok\nb? |Sum\n3\n");
    let found = |student| finding(transcript, reference, student, MatchOptions::default()).unwrap();

    let wrong = found("Hi\na? |Ok\nb? |Sum\n4\n");
    assert_eq!(
        (
            wrong.line,
            wrong.evidence.expected().lines.clone(),
            wrong.evidence.printed().lines.clone()
        ),
        (Some(6), vec!["3".into()], vec!["4".into()])
    );
    assert_eq!(wrong.context, ["Hi", "a? 1", "Ok", "b? 2", "Sum"]);
    assert!(wrong.reproduction.input.unwrap().contains('2'));

    assert_eq!(found("Hi\na? |Ok\nc? |Sum\n3\n").line, Some(4));
    assert_eq!(found("Hi\na? |Ok\n").cause, Cause::AnswerUnread("2".into()));
    assert_eq!(
        found("Hi\na? |Ok\nb? |Sum\n3\nMore? |").cause,
        Cause::WantsMoreInput("More? ".into())
    );
    assert_eq!(
        found("Hi\na? |Ok\nb? ||").cause,
        Cause::WaitsInPlaceOf("Sum".into())
    );
    assert_eq!(
        found("Hi\na? |Ok\nb? |Sum\n").cause,
        Cause::EndedEarly("3".into())
    );
    assert_eq!(
        found("Hi\na? |Ok\nb? |Sum\n3\nBye\n").cause,
        Cause::PrintedAfterEnd("Bye".into())
    );
}

#[test]
fn a_result_may_come_in_another_turn_only_where_line_breaks_are_free() {
    let moved = |grain, student| {
        let matching = MatchOptions {
            grain,
            free_prompts: true,
            ..MatchOptions::default()
        };
        finding(
            "a? 1\nOne\nb? 2\nTwo\n",
            "a? |One\nb? |Two\n",
            student,
            matching,
        )
    };
    assert!(moved(Unit::Words, "a? |b? |One\nTwo\n").is_none());
    assert!(moved(Unit::Lines, "a? |b? |One\nTwo\n").is_some());
    for student in ["a? |Wrong\n", "a? |One\nb? |Wrong\nMore? |"] {
        let cause = moved(Unit::Words, student).unwrap().cause;
        assert!(matches!(cause, Cause::Differs { .. }), "{cause}");
    }
}

#[test]
fn a_printed_traceback_is_a_crash_even_behind_a_wildcard() {
    let wild = MatchOptions {
        wildcards: true,
        ..MatchOptions::default()
    };
    let crash = "3\nTraceback (most recent call last):\n  File \"p.py\", line 1, in <module>\nValueError: no\n";
    assert!(
        finding("3\n...\n", "3\n", crash, wild)
            .unwrap()
            .cause
            .fault()
            .is_some()
    );
}

#[test]
fn a_free_prompt_may_move_to_its_own_line_but_a_result_may_not_go() {
    let free = MatchOptions {
        grain: Unit::Words,
        free_prompts: true,
        ..MatchOptions::default()
    };
    let inline = |student| finding("7\nn? 1\n2\n", "7\nn? |2\n", student, free);
    assert!(inline("7\nNumber, please:\n|2\n").is_none() && inline("7\n|2\n").is_none());
    assert!(inline("n?\n|2\n").is_some() && inline("7\n8\nn? |2\n").is_some());

    let own_line = |student| finding("n?\n1\n2\n", "n?\n|2\n", student, free);
    assert!(own_line("n? |2\n").is_none() && own_line("n? |3\n").is_some());
}

#[test]
fn an_empty_last_answer_is_typed_only_if_the_run_has_ended() {
    for (ended, answers) in [(true, 2), (false, 1)] {
        let run = Run::unmarked(Lines::new("a? 1\nb?\n"), ended);
        let (pasted, _) =
            Conversation::align(&run, &mut program("a? |b? |"), &MatchOptions::default()).unwrap();
        assert_eq!(
            (pasted.answers().len(), pasted.is_left_waiting()),
            (answers, !ended)
        );
    }
}

#[test]
fn a_test_needs_something_to_compare_and_answers_that_can_be_seen() {
    let script = |answer: &str| {
        Conversation::record(&mut program("n1? |Thanks\n"), |_| Some(answer.into())).unwrap()
    };
    let numbers = MatchOptions {
        grain: Unit::Numbers,
        ..MatchOptions::default()
    };
    assert!(
        script("5").has_substance(&MatchOptions::default()) && !script("5").has_substance(&numbers)
    );
    assert_eq!(
        ["5", "5 ", "5\t6"].map(|answer| script(answer).can_be_written()),
        [true, false, false]
    );
}

fn settings() -> impl Strategy<Value = MatchOptions> {
    let grains = select(vec![Unit::Lines, Unit::Words, Unit::Numbers]);
    (grains, any::<[bool; 2]>(), select(vec![0.0, 0.005, 0.5])).prop_map(
        |(grain, [free_prompts, wildcards], tolerance)| MatchOptions {
            grain,
            free_prompts,
            tolerance,
            wildcards,
        },
    )
}

/// A label and a number.
fn result() -> impl Strategy<Value = (&'static str, String)> {
    (
        select(vec!["", "x = ", "Total: $", "a-", "(", "No. "]),
        r"-?[1-9][0-9]{0,8}(\.[0-9]{1,3})?",
    )
}

fn printed(results: &[(&str, String)], separator: &str) -> String {
    let results: Vec<_> = results
        .iter()
        .map(|(label, number)| format!("{label}{number}"))
        .collect();
    results.join(separator) + "\n"
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_changed_or_dropped_result_fails_under_every_setting(
        matching in settings(),
        results in prop::collection::vec(result(), 1..5),
        separator in select(vec![" ", ", ", "\n"]),
        at: Index,
        change in 0..5,
    ) {
        let greeting = if matching.wildcards { "Hello [..]!" } else { "Hello Ann!" };
        let transcript = format!("{greeting}\nn? 7\n{}", printed(&results, separator));
        let turns = |results: &[_]| format!("Hello Ann!\nn? |{}", printed(results, separator));

        let (mut wrong, at) = (results.clone(), at.index(results.len()));
        let number = results[at].1.clone();
        match change {
            0 => drop(wrong.remove(at)),
            1 => wrong[at].1.clear(),
            2 => wrong[at].1 = (number.parse::<f64>().unwrap() + matching.tolerance + 0.01).to_string(),
            3 => wrong[at].1 = number.trim_start_matches('-').to_owned() + "e1",
            _ => wrong[at].1 += " 1",
        }
        prop_assert!(finding(&transcript, &turns(&results), &turns(&results), matching).is_none());
        prop_assert!(finding(&transcript, &turns(&results), &turns(&wrong), matching).is_some());
    }
}
