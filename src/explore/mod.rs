//! Making up inputs from a lab's tests, and proposing those that show a fault which the tests miss.

mod draft;
mod edges;
mod fields;
mod maker;
mod mutate;
mod proposal;
mod propose;
mod search;
mod shrink;
mod usual;
mod wildcards;

pub use maker::{Maker, Sample};
pub use proposal::Proposal;
pub use propose::{Contestant, Explorer};
