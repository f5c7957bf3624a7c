//! Compiling a program once, under limits, for all its runs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use walkdir::WalkDir;

use super::{Bundle, Launcher, Limits, host};
use crate::session::{Fault, Program, Stop};
use crate::text::files::{self, MIB};
use crate::text::{excerpt, regex};

/// What a build writes, and what is then run.
pub const EXECUTABLE: &str = "program";
/// A short run spends most of its CPU time in the optimising compiler and the collector's threads.
const QUICK_JAVA: [&str; 3] = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
];
const MOST_OUTPUT_MIB: u32 = 64;

/// The words of the command that compiles this kind of file, if it needs one.
pub fn default_command(name: &Path) -> Option<Vec<String>> {
    let line = match name.extension()?.to_ascii_lowercase().to_str()? {
        "c" => "cc {} -o program -lm".into(),
        "cpp" | "cc" | "cxx" => "c++ {} -o program".into(),
        // Otherwise each run generates the code that joins strings, as it starts.
        "java" => format!(
            "javac -J{} -XDstringConcat=inline -encoding UTF-8 -proc:none -d . {{}}",
            QUICK_JAVA.join(" -J")
        ),
        _ => return None,
    };
    Some(line.split(' ').map(String::from).collect())
}

/// The command that usually compiles this kind of file.
pub fn compiler(name: &Path) -> Option<String> {
    default_command(name)?.into_iter().next()
}

/// Compilers need more than a first-year program does.
pub fn limits(for_a_run: Limits) -> Limits {
    Limits {
        cpu: for_a_run.cpu.max(Duration::from_secs(30)),
        memory_mib: for_a_run.memory_mib.max(2048),
        processes: for_a_run.processes.max(64),
        file_mib: MOST_OUTPUT_MIB,
        ..Limits::default()
    }
}

/// The files beside a program that are in its language, and that have no `main` of their own.
pub fn helpers(bundle: &Bundle) -> Vec<String> {
    let has_main = |bytes| regex!(r"\bmain\s*\(").is_match(&String::from_utf8_lossy(bytes));
    let helpers = bundle
        .files()
        .skip(1)
        .filter(|(path, bytes)| path.extension() == bundle.name.extension() && !has_main(bytes));
    helpers
        .map(|(path, _)| format!("./{}", path.display()))
        .collect()
}

/// `javac` insists that a file is named after its public class, which `java FILE` does not.
pub fn name_after_public_class(bundle: &mut Bundle) {
    let source = bundle.text_of(&bundle.name).unwrap_or_default();
    if let Some(class) = regex!(r"(?m)^public\s+(?:final\s+)?class\s+(\w+)").captures(&source) {
        bundle.rename(format!("{}.java", &class[1]).into());
    }
}

type Files = Vec<(PathBuf, Vec<u8>)>;

pub type Built = Result<Files, Rejected>;

/// A program that did not compile. Each of its runs fails at once, with the compiler's words.
#[derive(Clone)]
pub struct Rejected {
    output: String,
    fault: Fault,
}

/// Runs a compiler. Returns the files that it wrote, or why the program is at fault.
pub fn build(compiler: &Launcher) -> Result<Built> {
    let built = host::run_tool(compiler, products)?;
    Ok(built.map_err(|(output, stop)| Rejected::new(&output, stop)))
}

fn products(folder: &Path) -> Result<Files> {
    let mut written = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        let path = files::relative_path(&entry);
        // A stale binary or class in the submission is replaced.
        if entry.file_type().is_file() && (path == Path::new(EXECUTABLE) || is_class(&path)) {
            written.push((
                path,
                files::read(entry.path(), u64::from(MOST_OUTPUT_MIB) * MIB)?,
            ));
        }
    }
    Ok(written)
}

pub fn is_class(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "class")
}

/// The command that runs what a build wrote, unless it wrote nothing that we know.
pub fn run_command(source: &Path, written: &[(PathBuf, Vec<u8>)]) -> Option<Vec<String>> {
    if written
        .iter()
        .any(|(path, _)| path == Path::new(EXECUTABLE))
    {
        return Some(vec![format!("./{EXECUTABLE}")]);
    }
    let has_main = |bytes: &[u8]| memchr::memmem::find(bytes, b"\x00\x04main").is_some();
    let likeliest = |(path, bytes): &&(PathBuf, Vec<u8>)| {
        (has_main(bytes), path.file_stem() == source.file_stem())
    };
    let (path, _) = written.iter().max_by_key(likeliest)?;
    let class = path.with_extension("").to_string_lossy().replace('/', ".");
    let words = ["java"]
        .into_iter()
        .chain(QUICK_JAVA)
        .chain(["-cp", ".", &class]);
    Some(words.map(String::from).collect())
}

impl Rejected {
    fn new(output: &str, stop: Stop) -> Rejected {
        const SHOWN_LINES: usize = 4;
        let is_error = |line: &&str| regex!(r"\berror\b|undefined reference").is_match(line);
        let first = output
            .lines()
            .position(|line| is_error(&line))
            .unwrap_or_default();
        // The linker names a temporary file, which differs on each run.
        let steady = |line| {
            regex!(r"\S*\bcc\w{6}\.o:")
                .replace_all(line, "")
                .into_owned()
        };
        let lines: Vec<_> = output
            .lines()
            .skip(first)
            .take(SHOWN_LINES)
            .map(steady)
            .collect();
        let reason = match stop {
            Stop::Failed(fault) if fault.is_slow() => format!("the compiler {fault}"),
            _ => excerpt(lines.first().map_or("the compiler gave no reason", |line| {
                line.trim_start_matches("./")
            })),
        };
        Rejected {
            output: lines.join("\n"),
            fault: Fault::DoesNotCompile(reason),
        }
    }

    pub fn fault(&self) -> &Fault {
        &self.fault
    }
}

impl Program for Rejected {
    fn advance(&mut self, output: &mut String) -> Result<Stop> {
        output.push_str(&self.output);
        Ok(Stop::Failed(self.fault.clone()))
    }

    fn type_line(&mut self, _: &str) -> Result<()> {
        Ok(())
    }

    fn end_input(&mut self) -> Result<()> {
        Ok(())
    }
}
