//! `hanoi solve`, and the puzzle behind it.

use std::collections::{HashMap, VecDeque};

use hanoi_harness::{Hanoi, Move, Position, Tower};
use predicates::str::{contains, ends_with, is_empty};

use crate::support::*;

const TOWERS: [Tower; 3] = [Tower::A, Tower::B, Tower::C];

#[test]
fn verbose_output() {
    for disks in [1, 2, 3, 4, 5, 8] {
        let output = hanoi(&format!("solve {disks} -v")).success().text();
        hanoi(&format!("solve -v {disks}")).stdout(output.clone());
        // insta trims the end of a snapshot, so a marker locks the last newline.
        insta::assert_snapshot!(format!("verbose_{disks}"), output + "[end]");
    }
}

#[test]
fn the_handouts_board_comes_after_move_246() {
    assert_eq!(
        hanoi("solve 8 -v").text().split("\n\n").nth(246),
        Some("0: 4 1\n1: 8 7 6 5\n2: 3 2")
    );
}

#[test]
fn the_count_is_the_moves_really_made() {
    for disks in 1..=15 {
        let made = hanoi(&format!("solve {disks} --moves"))
            .text()
            .lines()
            .count();
        hanoi(&format!("solve {disks}"))
            .stdout(format!("Moves: {made}\nMaximum recursion depth: {disks}\n"));
    }
    hanoi("solve 64").stdout(contains(u64::MAX.to_string()));
    hanoi("solve --start '1/4 3/2'").stdout("Moves: 2\nMaximum recursion depth: 2\n");
}

#[test]
fn wide_boards_are_right_and_a_closed_pipe_is_quiet() {
    for disks in [12, 24, 64] {
        let mut puzzle = Hanoi::new(disks).unwrap();
        let mut expected = format!("{puzzle}\n");
        for step in puzzle.clone().solve().take(2_999) {
            puzzle.move_disk(step).unwrap();
            expected += &format!("{puzzle}\n");
        }
        Folder::new()
            .shell(&format!("hanoi solve {disks} -v | head -n 12000"))
            .stdout(expected)
            .stderr(is_empty());
    }
    Folder::new()
        .shell("hanoi solve 5 --moves --to C | hanoi play -n 5")
        .success()
        .stdout(ends_with("*** Victory! ***\n"));
}

#[test]
fn bad_calls_exit_with_2() {
    let positive = ["0", "-1", "x", "2.5", "''"].map(|n| (n, "positive integer"));
    let others = [
        ("", "usage"),
        ("65", "64"),
        ("99999999999", "64"),
        ("3 --to A", "goal already"),
        ("3 --to 3", "a tower is"),
        ("3 -v --moves", "cannot be used"),
    ];
    for (args, cause) in positive.into_iter().chain(others) {
        hanoi(&format!("solve {args}"))
            .code(2)
            .stdout(is_empty())
            .stderr(contains(cause));
    }
}

#[test]
fn solutions_match_breadth_first_search_and_oeis_a060589() {
    for (disks, sum) in (1..).zip([2, 18, 126, 810, 5022, 30618]) {
        for goal in TOWERS {
            let mut end = Position::new(disks).unwrap();
            end.solution(goal)
                .for_each(|step| end.move_disk(step).unwrap());
            let (mut distances, mut queue) = (HashMap::from([(end, 0)]), VecDeque::from([end]));
            while let Some(position) = queue.pop_front() {
                for step in TOWERS
                    .into_iter()
                    .flat_map(|from| TOWERS.map(|to| Move { from, to }))
                {
                    let mut next = position;
                    if next.move_disk(step).is_ok() && !distances.contains_key(&next) {
                        distances.insert(next, distances[&position] + 1);
                        queue.push_back(next);
                    }
                }
            }
            assert_eq!(
                distances
                    .keys()
                    .map(|position| position.distance(goal))
                    .sum::<u64>(),
                sum
            );
            for (mut position, distance) in distances {
                assert_eq!(position.distance(goal), distance);
                assert_eq!(
                    position
                        .solution(goal)
                        .map(|step| position.move_disk(step).unwrap())
                        .count() as u64,
                    distance
                );
                assert!(position.check_victory(goal));
            }
        }
    }
}
