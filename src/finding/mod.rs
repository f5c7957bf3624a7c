//! What was found out about a run or a check: its cause, its evidence and its points.

mod cause;
mod marks;
mod outcome;
pub mod stored;

pub use cause::{Cause, LabCause};
pub use marks::{CheckCategory, Marks, Points, Visibility, score};
pub use outcome::{Outcome, Status, by_fault, skipped_by_reason};

use std::fmt;

use serde::Serialize;

use crate::text::excerpt;

/// What judging one run or one check came to.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// The remark says what was seen or tried, and may be empty.
    Holds {
        remark: String,
        notes: Vec<String>,
        /// A slip of layout that was forgiven.
        slip: Option<Box<Finding>>,
    },
    Broken(Box<Finding>),
    /// With the reason why there was nothing to judge.
    Untestable(String),
}

/// A cause with its evidence. All text in it is safe to print.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    #[serde(skip)]
    pub cause: Cause,
    /// The transcript's line at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The same as `file:line`.
    #[serde(skip)]
    pub place: Option<String>,
    /// The last prompts and answers, or the command.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expected: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub printed: Vec<String>,
    /// The input that shows the fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// The run that shows the fault.
    #[serde(skip)]
    pub invocation: Option<Invocation>,
    /// The line of output that is wrong, as it was printed.
    #[serde(skip)]
    pub wrong_text: Option<String>,
    /// The lab's drawings of the expected and the printed side, as SVG.
    #[serde(skip)]
    pub pictures: [Option<String>; 2],
    /// A transcript that fails on the program and passes on the reference.
    #[serde(skip)]
    pub transcript: Option<String>,
}

/// The place in a student's code that is at fault.
#[derive(Clone, Debug, Serialize)]
pub struct Source {
    pub file: String,
    pub function: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// That line and its neighbours, with their numbers.
    #[serde(skip)]
    pub code: Vec<(usize, String)>,
}

/// All that a program is given in one run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Invocation {
    pub args: Vec<String>,
    pub answers: Vec<String>,
}

impl Invocation {
    pub fn answering<'a>(answers: impl IntoIterator<Item = &'a str>) -> Invocation {
        Invocation {
            args: Vec::new(),
            answers: answers.into_iter().map(String::from).collect(),
        }
    }
}

impl Source {
    pub fn new(file: &str, function: &str, line: Option<usize>) -> Source {
        Source {
            file: excerpt(file),
            function: excerpt(function),
            line,
            code: Vec::new(),
        }
    }

    /// Whether two findings that point to these places are one thing to mend.
    /// The top level and `main` hold all sorts, so there it takes the same line.
    pub fn is_same_fault(&self, other: &Source) -> bool {
        let holds_all_sorts = matches!(&*self.function, "main" | "<module>");
        let is_same_line = self.line.is_some() && self.line == other.line;
        (&self.file, &self.function) == (&other.file, &other.function)
            && (is_same_line || !holds_all_sorts)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file)?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        match &*self.function {
            "<module>" => write!(f, ", outside every function"),
            function => write!(f, ", in {function}"),
        }
    }
}

impl Finding {
    pub fn new(cause: impl Into<Cause>) -> Finding {
        Finding {
            cause: cause.into(),
            line: None,
            place: None,
            context: Vec::new(),
            expected: Vec::new(),
            printed: Vec::new(),
            input: None,
            hint: None,
            source: None,
            invocation: None,
            wrong_text: None,
            pictures: [None, None],
            transcript: None,
        }
    }

    pub fn at_line(self, line: usize) -> Finding {
        Finding {
            line: Some(line),
            ..self
        }
    }
}

impl Verdict {
    pub const HOLDS: Verdict = Verdict::remarking(String::new());

    pub const fn remarking(remark: String) -> Verdict {
        Verdict::Holds {
            remark,
            notes: Vec::new(),
            slip: None,
        }
    }

    pub fn holds(&self) -> bool {
        matches!(self, Verdict::Holds { .. })
    }

    pub fn finding(&self) -> Option<&Finding> {
        match self {
            Verdict::Broken(finding) => Some(finding),
            _ => None,
        }
    }
}

impl From<Finding> for Verdict {
    fn from(finding: Finding) -> Verdict {
        Verdict::Broken(Box::new(finding))
    }
}

/// A check holds if nothing was found against it.
impl From<Option<Finding>> for Verdict {
    fn from(finding: Option<Finding>) -> Verdict {
        finding.map_or(Verdict::HOLDS, Verdict::from)
    }
}
