//! Rendering outcomes. Nothing here decides anything.

pub mod json;
pub mod junit;
pub mod text;
