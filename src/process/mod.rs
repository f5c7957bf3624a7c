//! Running an untrusted console program on a terminal, under limits. Knows no Hanoi.
//!
//! ```text
//! hanoi ── supervisor (reaps and kills, outside the sandbox) ── program (own session, confined)
//! ```

mod bundle;
mod confine;
mod launcher;
mod limits;
mod running;
pub mod supervisor;
mod terminal;
mod tree;
mod waiting;

pub use bundle::{Bundle, Content, is_executable};
pub use confine::unenforced;
pub use launcher::{Launcher, Runner, interpreter};
pub use limits::{Fault, Limits};
pub use running::Running;
