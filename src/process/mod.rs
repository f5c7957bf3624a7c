//! Running an untrusted console program on a terminal, under limits.

mod bundle;
mod compile;
pub mod host;
mod installed;
mod launcher;
mod limits;
mod prepare;
pub mod python;

pub use bundle::{Bundle, Content};
pub use compile::compiler;
pub use launcher::Launcher;
pub use limits::Limits;
pub use prepare::{Toolchain, interpreter, is_source};
