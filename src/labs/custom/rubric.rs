//! What a rubric says about a custom lab.

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;

use crate::compare::{MatchOptions, Unit};
use crate::rubric::RubricFile;

pub const KEYS: &[&str] = &["reference", "match"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenMatch {
    text: Unit,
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
pub fn read(file: &RubricFile) -> Result<(Option<PathBuf>, MatchOptions)> {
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

    let matching = MatchOptions {
        unit: written.text,
        free_prompts: free.is_some(),
        tolerance: written.tolerance.map_or(0.0, Spanned::into_inner),
        wildcards: written.wildcards,
        is_exact: false,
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

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::super::CustomLab;
    use super::*;
    use crate::lab::Lab;
    use crate::rubric::Rubric;

    fn load(settings: &str) -> Result<(tempfile::TempDir, &'static CustomLab, Rubric)> {
        let folder = tempfile::tempdir()?;
        let rubric = format!("lab = 'custom'\nreference = 'ref.c'\n{settings}");
        let run = "$ ./sum\n3\n";
        for (name, text) in [
            ("r.toml", &*rubric),
            ("ref.c", ""),
            ("data", "7"),
            ("t/a.txt", run),
            ("t/b.txt", run),
            ("free.txt", run),
        ] {
            crate::text::files::create(&folder.path().join(name), text.as_bytes())?;
        }
        let (lab, rubric) =
            CustomLab::load(&RubricFile::load(Some(&folder.path().join("r.toml")))?)?;
        Ok((folder, lab, rubric))
    }

    #[test]
    fn every_key_is_read() {
        let (folder, lab, rubric) = load(
            "files = ['data']\nbuild = 'cc {} -o program'\nseed = 4\nlimits = { timeout = 3, processes = 5 }
            match = { text = 'words', prompts = 'free', tolerance = 0.5, wildcards = true }
            custom.layout.points = 2
            transcripts = [{ path = 't', points = 5 }, { path = 'free.txt', points = 0 }]",
        )
        .unwrap();
        assert_eq!(
            lab.matching,
            MatchOptions {
                unit: Unit::Words,
                free_prompts: true,
                tolerance: 0.5,
                wildcards: true,
                is_exact: false
            }
        );
        assert_eq!(
            (rubric.seed, rubric.limits.cpu, rubric.limits.processes),
            (4, Duration::from_secs(3), 5)
        );
        assert_eq!(
            rubric.build.as_ref().unwrap(),
            &["cc", "{}", "-o", "program"]
        );
        assert_eq!(
            (&rubric.data[0].1[..], rubric.sample_file()),
            (&b"7"[..], "sum.c".into())
        );

        let columns = rubric.columns(lab as &dyn Lab).into_iter();
        let columns: Vec<_> = columns
            .map(|(name, points)| format!("{name} {points}"))
            .collect();
        assert_eq!(columns, ["layout 2", "t/a.txt 2.5", "t/b.txt 2.5"]);
        let contents: Vec<_> = rubric
            .contents()
            .into_iter()
            .map(|(path, _)| path)
            .collect();
        assert_eq!(
            contents,
            ["r.toml", "t/a.txt", "t/b.txt", "free.txt", "ref.c", "data"].map(PathBuf::from)
        );
        let private = contents[1..5]
            .iter()
            .map(|path| folder.path().join(path).canonicalize().unwrap());
        assert!(private.eq(rubric.private_files()));
    }

    #[test]
    fn layout_has_no_points_unless_it_is_given_some() {
        let (_folder, lab, rubric) = load("").unwrap();
        assert!(rubric.columns(lab).is_empty());
    }

    #[test]
    fn a_bad_value_is_named_by_its_line() {
        for line in [
            "match.tolerance = -1",
            "file = 'a/b.c'",
            "file = []",
            "file = ''",
            "files = ['absent']",
            "build = ''",
            "sed = 1",
            "custom.style.points = 1",
            "limits.timeout = 0",
            "transcripts = [{ path = 'data2', points = 1 }]",
        ] {
            let error = load(line).err().unwrap().to_string();
            assert!(error.contains("r.toml, line 3: "), "{line}: {error}");
        }
    }
}
