//! The checks of each lab, with their default points.

use crate::labs::hanoi::Exercise;
use crate::outcome::{Kind, Points};

pub struct Check {
    pub name: &'static str,
    pub kind: Kind,
    pub points: Points,
    /// What holds when it passes.
    pub rule: &'static str,
    pub hint: &'static str,
}

const fn check(
    name: &'static str,
    kind: Kind,
    points: u64,
    rule: &'static str,
    hint: &'static str,
) -> Check {
    Check {
        name,
        kind,
        points: Points::whole(points),
        rule,
        hint,
    }
}

pub fn checks(lab: Exercise) -> &'static [Check] {
    match lab {
        Exercise::Game => &GAME,
        Exercise::Solver => &SOLVER,
    }
}

#[rustfmt::skip]
static GAME: [Check; 15] = [
    check("starts", Kind::Rules, 5, "it prints a legal board and asks for a tower",
        "run it yourself: main() should be called, print the towers and then ask"),
    check("legal-moves", Kind::Rules, 15, "a legal move gives the right board",
        "a move takes the last disk of the source list and appends it to the target; it is legal onto an empty tower or a larger disk"),
    check("larger-on-smaller", Kind::Rules, 10, "a larger disk is kept off a smaller one",
        "compare the top disks, the last of each list, before moving; after a refusal, play goes on"),
    check("empty-source", Kind::Rules, 5, "a move from an empty tower changes nothing",
        "test that the source holds a disk before anything else, even when the target is empty too"),
    check("same-tower", Kind::Rules, 5, "a move from a tower to itself changes nothing",
        "the target's top disk must be larger than the source's, and no disk is larger than itself"),
    check("victory", Kind::Rules, 10, "the game is won when all disks are on C, and only then",
        "after each move, end the game with the victory message if C holds every disk, and never otherwise"),
    check("letter-case", Kind::Input, 5, "either letter case chooses a tower",
        "accept A, a, B, b, C and c at both prompts"),
    check("invalid-input", Kind::Input, 5, "anything else is refused, and it asks again",
        "compare the whole answer, and ask the same question in a loop until it is a tower or quit"),
    check("quit", Kind::Input, 5, "quit and QUIT end the game at either prompt",
        "compare the answer with both quit and QUIT, and call exit() at once, outside any `try`"),
    check("layout", Kind::Format, 10, "the output is laid out as in the handout",
        "match the handout's sample run line for line, from its start position and with its blank lines; `hanoi play` shows it"),
    check("print_towers", Kind::Code, 5, "print_towers does what the handout asks",
        "print_towers(tower_a, tower_b, tower_c) prints a blank line and one row for each list that it is given"),
    check("get_tower", Kind::Code, 5, "get_tower does what the handout asks",
        "get_tower(tower_a, tower_b, tower_c, prompt) asks with that prompt until it can return one of those lists, not a copy, or exits"),
    check("validate_move", Kind::Code, 5, "validate_move does what the handout asks",
        "validate_move(src, dst) changes nothing; it returns True if src has a disk and dst is empty or has a larger one on top, else False"),
    check("move_disk", Kind::Code, 5, "move_disk does what the handout asks",
        "move_disk(src, dst) pops from src, appends to dst and returns nothing"),
    check("check_victory", Kind::Code, 5, "check_victory does what the handout asks",
        "check_victory(tower_a, tower_b, tower_c) returns True if A and B are empty and C is in order, largest first, else False"),
];

#[rustfmt::skip]
static SOLVER: [Check; 12] = [
    check("starts", Kind::Rules, 5, "it prints boards",
        "run `python3 hanoi.py 3 -v` yourself: it should print the pegs at the start and after each move"),
    check("legal-moves", Kind::Rules, 20, "each board is one legal move from the last",
        "move only a top disk, onto an empty peg or a larger disk, and display the pegs after every move"),
    check("solved", Kind::Rules, 15, "all disks end on peg 1",
        "the stack goes from peg 0 to peg 1, the second peg, with peg 2 as the spare"),
    check("fewest-moves", Kind::Rules, 10, "n disks take 2^n - 1 moves",
        "move n - 1 disks to the spare peg, disk n to the target, then the n - 1 disks onto it"),
    check("layout", Kind::Format, 10, "the boards are as the handout prints them",
        "print the start and each later board once, as rows such as `0: 3 2 1` and `1:`, with a blank line between boards"),
    check("usage", Kind::Input, 5, "no argument gives a usage message",
        "look at the length of sys.argv first; if n is absent, print a usage message and exit"),
    check("disk-count", Kind::Input, 5, "a bad n gives a message and solves nothing",
        "raise ValueError, with a message, unless n is a positive integer"),
    check("move-count", Kind::Rules, 5, "the number of moves is printed",
        "count in move(), and print the total after solving, with or without -v"),
    check("recursion-depth", Kind::Rules, 5, "the maximum recursion depth is printed",
        "pass the depth down the recursion, keep the largest, and print it after solving, with or without -v"),
    check("verbose-flag", Kind::Input, 5, "-v works anywhere, and no boards are printed without it",
        "look for -v among all the arguments, take n from the rest, and display the pegs only if it is there"),
    check("class", Kind::Code, 10, "class Hanoi does what the handout asks",
        "Hanoi(n) raises ValueError unless n is a positive integer, makes its own pegs in __init__, and has display(), solve() and a move that asserts"),
    check("style", Kind::Code, 5, "docstrings are there, and no #! line",
        "give each class, method and function a docstring, and leave out the #! line"),
];
