//! Rendering outcomes. Nothing here decides anything.

mod attention;
pub mod class;
pub mod handback;
pub mod html;
pub mod json;
pub mod junit;
pub mod text;
