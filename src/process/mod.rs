//! Running an untrusted console program on a terminal, under limits.
//!
//! ```text
//! harness ── supervisor (reaps and kills, outside the sandbox) ── program (own session, confined)
//! ```

mod bundle;
mod clock;
mod confine;
mod launcher;
mod limits;
mod pool;
pub mod python;
mod running;
pub mod supervisor;
mod terminal;
mod tree;
mod waiting;

pub use bundle::{Bundle, Content, is_executable};
pub use launcher::{Launcher, Runner, interpreter};
pub use limits::Limits;

/// A warning for each safeguard that this system cannot enforce.
pub fn unenforced() -> impl Iterator<Item = &'static str> {
    let unseen =
        "this system does not list a process's children, so memory and processes are not limited";
    confine::unenforced()
        .into_iter()
        .chain((!tree::is_visible()).then_some(unseen))
}
