//! What was found out about a run or a check: its cause, its evidence and its points.

mod cause;
mod marks;
mod outcome;

pub use cause::{Cause, LabCause};
pub use marks::{Kind, Marks, Points, Visibility, score};
pub use outcome::{Outcome, Status};

use serde::Serialize;

/// What judging one run or one check came to.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// The remark says what was seen or tried, and may be empty.
    Holds {
        remark: String,
        notes: Vec<String>,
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
    /// The lab's drawings of the expected and the printed side, as SVG.
    #[serde(skip)]
    pub pictures: [Option<String>; 2],
    /// A transcript that fails on the program and passes on the reference.
    #[serde(skip)]
    pub transcript: Option<String>,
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
