//! Starting one program, any number of times.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::{env, io};

use anyhow::{Context, Result};

use super::compile::Rejected;
use super::host::{self, Pool};
use super::python::{self, Python};
use super::{Bundle, Limits, interpreter};
use crate::session::{Driver, Fault, Spawn};

/// What version managers and runtimes need in order to find themselves.
pub(super) const INHERITED: [&str; 9] = [
    "PATH",
    "LD_LIBRARY_PATH",
    "JAVA_HOME",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "NVM_DIR",
    "ASDF_DATA_DIR",
];
const FIXED: [(&str, &str); 5] = [
    ("TERM", "dumb"),
    ("LANG", "C.UTF-8"),
    ("PYTHONUTF8", "1"),
    ("PYTHONHASHSEED", "0"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
];
const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "zsh"];

/// One program, ready to be started any number of times.
#[derive(Clone)]
pub struct Launcher {
    pub(super) bundle: Bundle,
    pub(super) command: Vec<OsString>,
    pub(super) readable: Option<Vec<OsString>>,
    /// For a Python program, unless the interpreter is too old.
    pub(super) python: Option<Python>,
    pub(super) python_settings: python::Settings,
    pub(super) pool: Pool,
    pub(super) rejected: Option<Rejected>,
    pub(super) is_reference: bool,
    pub limits: Limits,
}

impl Spawn for Launcher {
    fn start(&self, args: &[String], expected_bytes: usize) -> Result<Driver> {
        self.start_run(args, expected_bytes)
            .with_context(|| format!("cannot run {}", self.name().display()))
    }
}

impl Launcher {
    pub(super) fn start_run(&self, args: &[String], expected_bytes: usize) -> Result<Driver> {
        if let Some(rejected) = &self.rejected {
            return Ok(Driver::new(rejected.clone()));
        }
        host::start(self, args, expected_bytes)
    }

    pub(super) fn rejected(self, rejected: Rejected) -> Launcher {
        Launcher {
            rejected: Some(rejected),
            ..self
        }
    }

    /// Why every run will fail, if it did not compile.
    pub fn compile_error(&self) -> Option<&Fault> {
        self.rejected.as_ref().map(Rejected::fault)
    }

    /// The same program, sharing no process with this one. Its processes end when it is dropped.
    pub fn apart(&self) -> Launcher {
        Launcher {
            pool: Pool::default(),
            ..self.clone()
        }
    }

    pub fn name(&self) -> &Path {
        &self.bundle.name
    }

    /// Whether a shell of our starting runs the program, so that its errors are not the program's words.
    pub(super) fn starts_shell(&self) -> bool {
        let names_shell = |word: &OsStr| {
            let name = Path::new(word).file_name().unwrap_or_default();
            SHELLS.iter().any(|shell| name == *shell)
        };
        let shebang = self.bundle.shebang().unwrap_or_default();
        self.command.iter().any(|word| names_shell(word))
            || shebang.split_whitespace().map(OsStr::new).any(names_shell)
    }

    pub fn is_python(&self) -> bool {
        interpreter(self.name()) == Some("python3")
    }

    /// Whether scripts of ours can be run beside this program, to look into it.
    pub fn has_python(&self) -> bool {
        self.python.is_some()
    }

    fn names_python(&self) -> bool {
        let is_python = |word: &OsString| python::is_interpreter(&word.to_string_lossy());
        self.command.iter().any(is_python)
    }

    pub(super) fn install_runner(
        &self,
        scratch: &Path,
    ) -> io::Result<Option<[(&'static str, OsString); 3]>> {
        let python = self.python.as_ref().filter(|_| self.names_python());
        python
            .map(|python| python.install(scratch, self.python_settings))
            .transpose()
    }

    /// Runs the first of `modules` in place of the program, with the program's file as its first argument.
    pub fn through_python(&self, modules: &[(&str, &str)]) -> Result<Launcher> {
        const FOLDER: &str = ".harness";
        let python = self.python.as_ref().context("there is no Python to run")?;
        let mut launcher = self.apart();
        for (name, source) in modules {
            launcher
                .bundle
                .add(Path::new(FOLDER).join(name), source.as_bytes().into());
        }

        let file = Path::new(".").join(self.name()).into_os_string();
        if self.names_python() {
            let before_file = self
                .command
                .iter()
                .take_while(|word| **word != file)
                .count();
            launcher.command.truncate(before_file);
        } else {
            launcher.command = vec![python.path.clone().into()];
        }
        let script = Path::new(FOLDER).join(modules[0].0);
        launcher.command.extend([script.into(), file]);
        Ok(launcher)
    }

    /// The text of the program, or of a file beside it.
    pub fn source_of(&self, file: &str) -> Option<String> {
        self.bundle.text_of(Path::new(file))
    }

    pub(super) fn environment(scratch: &Path) -> impl Iterator<Item = (&'static str, OsString)> {
        let inherited = INHERITED
            .into_iter()
            .filter_map(|name| Some((name, env::var_os(name)?)));
        let own = ["HOME", "TMPDIR"].map(|name| (name, scratch.into()));
        inherited
            .chain(FIXED.map(|(name, value)| (name, value.into())))
            .chain(own)
    }
}
