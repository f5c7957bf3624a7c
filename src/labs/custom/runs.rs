//! Finding a custom lab's runs in a transcript.

use crate::lab::Stray;
use crate::text::lines::Lines;
use crate::transcript::{self, Part, Programs, Run};

pub struct Pasted<'t> {
    pub run: Run<'t>,
    /// The line of a tool's command or a bare prompt that ended the run, and that could have been its output.
    pub cut_at: Option<usize>,
}

/// The runs, and any output that lies outside them. A text with no command line is one run.
pub fn read<'t>(text: &'t str, programs: &dyn Programs) -> (Vec<Pasted<'t>>, Vec<Stray>) {
    let parts: Vec<_> = transcript::read(text, programs).collect();
    if parts.iter().all(|part| matches!(part, Part::Text { .. })) && !text.trim().is_empty() {
        let run = Run::unmarked(Lines::new(text), false);
        return (vec![Pasted { run, cut_at: None }], Vec::new());
    }

    let (mut runs, mut strays, mut is_below_run) = (Vec::<Pasted>::new(), Vec::new(), false);
    for part in parts {
        let cut_at = part.cuts_off_at();
        let outside = match part {
            Part::Run(run) if run.command.is_program || programs.includes(&run.command) => {
                runs.push(Pasted { run, cut_at: None });
                is_below_run = true;
                continue;
            }
            Part::Run(run) => run.body,
            Part::Text { lines, .. } => lines,
        };

        strays.extend(Stray::traceback_in(outside));
        if let Some(above) = runs
            .last_mut()
            .filter(|above| is_below_run && above.run.ended)
        {
            above.cut_at = cut_at;
        }
        is_below_run = false;
    }
    (runs, strays)
}
