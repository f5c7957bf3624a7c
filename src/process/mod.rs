//! Running an untrusted console program on a terminal, under limits.
//!
//! ```text
//! harness ── supervisor (reaps and kills, outside the sandbox) ── program (own session, confined)
//! ```

mod bundle;
mod clock;
mod compile;
mod confine;
mod installed;
mod launcher;
mod limits;
mod pool;
mod prepare;
pub mod python;
mod running;
pub mod supervisor;
mod terminal;
mod tree;
mod waiting;

pub use bundle::{Bundle, Content};
pub use launcher::Launcher;
pub use limits::Limits;
pub use prepare::{Runner, interpreter, is_source};

/// A warning for each safeguard that this system cannot enforce.
pub fn unenforced() -> impl Iterator<Item = &'static str> {
    let unseen =
        "this system does not list a process's children, so memory and processes are not limited";
    confine::unenforced()
        .into_iter()
        .chain((!tree::is_visible()).then_some(unseen))
}
