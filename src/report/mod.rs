//! Rendering outcomes. Nothing here decides anything.

pub mod class;
pub mod html;
pub mod json;
pub mod junit;
pub mod text;
