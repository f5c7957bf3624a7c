//! What a rubric says about a custom lab.

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;

use crate::compare::{Grain, Matching};
use crate::rubric::RubricFile;

pub const KEYS: &[&str] = &["reference", "match"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenMatch {
    text: Grain,
    prompts: Option<Spanned<Prompts>>,
    tolerance: Option<Spanned<f64>>,
    wildcards: bool,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Prompts {
    Same,
    Free,
}

/// The reference's path as the rubric gives it, and how to compare.
pub fn read(file: &RubricFile) -> Result<(Option<PathBuf>, Matching)> {
    let reference: Option<PathBuf> = file.read_key("reference")?;
    if let Some(path) = reference
        .as_ref()
        .filter(|path| !file.folder().join(path).is_file())
    {
        let problem = format!("the reference {} is missing", path.display());
        return Err(file.flaw(file.span_of("reference"), problem));
    }

    let written: WrittenMatch = file.read_key("match")?.unwrap_or_default();
    let free = written
        .prompts
        .filter(|prompts| *prompts.get_ref() == Prompts::Free);
    if let (Some(free), None) = (&free, &reference) {
        let problem = "free prompts need a `reference`, which tells the prompts from the answers";
        return Err(file.flaw(free.span(), problem));
    }
    if let Some(tolerance) = &written.tolerance
        && !(0.0..f64::INFINITY).contains(tolerance.get_ref())
    {
        return Err(file.flaw(tolerance.span(), "the tolerance is a number, 0 or more"));
    }

    let matching = Matching {
        grain: written.text,
        free_prompts: free.is_some(),
        tolerance: written.tolerance.map_or(0.0, Spanned::into_inner),
        wildcards: written.wildcards,
    };
    Ok((reference, matching))
}

/// A new lab's rubric, with comments.
pub fn template(reference: &str) -> String {
    // A JSON string is a TOML string too.
    let reference = serde_json::Value::from(reference);
    format!(
        r#"# Paste each sample run into its own .txt file in transcripts/, or use `hanoi record`.
# Then run `hanoi verify --rubric` with this file, and `hanoi grade --rubric`.
lab = "custom"

# Your solution. Paths are relative to this file.
reference = {reference}

# The file to look for in each submission. It may be a list, or hold a *.
# Without it, we look for the name on the transcripts' command lines, or the reference's.
# file = "median.py"

# Data files to copy beside each program.
# files = ["scores.txt"]

# How to compile C or C++. It must write a file named `program`.
# build = "cc -std=c99 {{}} -o program -lm"

# Where `random` starts in a Python program.
seed = 0

[match]
text = "lines"       # "words" frees letter case and spacing; "numbers" compares only the numbers
prompts = "same"     # "free" lets students word their own prompts
tolerance = 0        # how much two numbers may differ
wildcards = false    # in your transcripts, [..] is any text and a line of ... is any lines

# With "words", "numbers" or "free", these points go to programs that match line for line too.
[custom]
layout = {{ points = 0 }}

# The files of a folder share its points equally.
[[transcripts]]
path = "transcripts"
points = 100
"#
    )
}
