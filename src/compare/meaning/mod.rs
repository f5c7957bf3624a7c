//! Comparing runs by what they mean.
//!
//! The reference's runs show which lines change with the input. Those are results, and the rest is wording:
//!
//! ```text
//! Number? 7          Number? 8            Enter a number: 8
//! 7 is prime         8 is not prime       8 is NOT a prime number.
//! ```
//!
//! From runs like the first two, `learn` finds two messages, told apart by one word, in which the number
//! only repeats the answer. `nearest` reads the student's line, on the right, as the second message. `pairing`
//! checks that reading against the program's other runs, `fit` compares the values, and `verdict` counts.

mod accept;
mod constant;
mod fit;
mod judge;
mod learn;
mod line;
mod line_up;
mod message;
mod nearest;
mod pairing;
mod probes;
mod segment;
mod turn;
mod verdict;

pub use accept::{Accepted, Phrase};
pub use judge::judge;
pub use learn::Learned;
pub use probes::choose_probes;

#[cfg(test)]
mod tests;
