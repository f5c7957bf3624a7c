//! The integration tests: one binary, with a module for each topic.

mod bless;
mod check;
mod docs;
mod grade;
mod init;
mod play;
mod programs;
mod promises;
mod properties;
mod solve;
mod suite;
mod support;
mod verify;
