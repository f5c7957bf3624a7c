//! The labs that the harness knows. Nothing outside this folder knows what they teach.

pub mod custom;
pub mod hanoi;
