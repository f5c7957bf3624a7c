//! Running an untrusted console program on a terminal, under limits.

mod bundle;
mod compile;
pub mod host;
mod installed;
mod language;
mod launcher;
mod limits;
pub mod python;
mod recipe;
mod rejected;
mod toolchain;
mod trace;

pub use bundle::{Bundle, Content};
pub use language::{Language, PYTHON, interpreter, is_source};
pub use launcher::Launcher;
pub use limits::Limits;
pub use toolchain::Toolchain;

#[cfg(all(test, unix))]
mod tests;
