//! The integration tests: one binary, with a module for each topic.

mod bless;
mod check;
mod grade;
mod play;
mod programs;
mod properties;
mod solve;
mod suite;
mod support;
mod verify;
