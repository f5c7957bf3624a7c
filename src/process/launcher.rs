//! Deciding how a file is run, and with what.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, iter};

use anyhow::{Context, Result, anyhow, ensure};

use super::limits::MAX_TYPED_BYTES;
use super::pool::Pool;
use super::python::{self, Python};
use super::running::Running;
use super::{Bundle, Limits, confine, tree};
use crate::session::{Driver, Spawn};

/// What version managers and runtimes need in order to find themselves.
const INHERITED: [&str; 9] = [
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
/// A short run spends most of its CPU time in the optimising compiler and the collector's threads.
const QUICK_JAVA: [&str; 3] = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
];

/// The command that runs each kind of source file.
pub fn interpreter(name: &Path) -> Option<&'static str> {
    match name.extension()?.to_ascii_lowercase().to_str()? {
        "py" => Some("python3"),
        "js" => Some("node"),
        "java" => Some("java"),
        _ => None,
    }
}

/// What all the runs of one call share.
pub struct Runner {
    pub limits: Limits,
    pub python_settings: python::Settings,
    /// The words of `--run`.
    template: Option<Vec<String>>,
    /// Where set, programs read only what they need to run, and never these paths.
    private: Option<Vec<PathBuf>>,
    tools: Mutex<BTreeMap<String, Result<Tool, String>>>,
    /// Found when the first Python program needs it.
    python: OnceLock<Option<Python>>,
}

#[derive(Clone)]
struct Tool {
    path: Option<PathBuf>,
    readable: Option<Vec<OsString>>,
}

/// One program, ready to be started any number of times.
#[derive(Clone)]
pub struct Launcher {
    pub(super) bundle: Bundle,
    pub(super) command: Vec<OsString>,
    pub(super) readable: Option<Vec<OsString>>,
    /// For a Python program, unless the interpreter is too old.
    python: Option<Python>,
    python_settings: python::Settings,
    pool: Pool,
    pub limits: Limits,
}

impl Runner {
    pub fn new(run: Option<&str>, limits: Limits, private: Option<Vec<PathBuf>>) -> Result<Runner> {
        let split = |run| {
            shlex::split(run)
                .filter(|words| !words.is_empty())
                .context("--run is empty or has an open quote")
        };
        Ok(Runner {
            limits,
            template: run.map(split).transpose()?,
            private,
            tools: Mutex::default(),
            python: OnceLock::new(),
            python_settings: python::Settings::default(),
        })
    }

    /// Why a command that some program needed could not be found, if one could not.
    pub fn missing_command(&self) -> Option<anyhow::Error> {
        let tools = self.tools.lock().unwrap_or_else(PoisonError::into_inner);
        tools
            .values()
            .find_map(|tool| tool.clone().err())
            .map(anyhow::Error::msg)
    }

    /// An `Err` means that the interpreter is missing, which is no fault of the program.
    pub fn launcher(&self, bundle: Bundle) -> Result<Launcher> {
        let file = Path::new(".").join(&bundle.name).into_os_string();
        let default = || match interpreter(&bundle.name) {
            Some("java") => iter::once("java")
                .chain(QUICK_JAVA)
                .chain(["{}"])
                .map(String::from)
                .collect(),
            other => other.into_iter().chain(["{}"]).map(String::from).collect(),
        };
        let words: Vec<String> = self.template.clone().unwrap_or_else(default);
        // The C library would hand any other file to the shell, and the shell's errors would read as a crash.
        ensure!(
            words[0] != "{}" || bundle.can_run_alone(),
            "{} is not an executable; say how to run it with --run 'COMMAND {{}}'",
            bundle.name.display()
        );
        let tool = self.tool(&words)?;
        let fill = |word: &String| {
            word.split("{}")
                .map(OsStr::new)
                .collect::<Vec<_>>()
                .join(&file)
        };
        let mut command: Vec<_> = words.iter().map(fill).collect();
        if let Some(path) = tool.path {
            command[0] = path.into();
        }
        let is_python = interpreter(&bundle.name) == Some("python3");
        Ok(Launcher {
            python: is_python.then(|| self.python(&words)).flatten(),
            python_settings: self.python_settings,
            pool: Pool::default(),
            bundle,
            command,
            readable: tool.readable,
            limits: self.limits,
        })
    }

    /// The interpreter in the command. A wrapper that hides it leaves us to find our own.
    fn python(&self, words: &[String]) -> Option<Python> {
        let name = words.iter().find(|word| python::is_interpreter(word));
        let find = || Python::prepare(locate(name.map_or("python3", |name| name)).ok()?);
        self.python.get_or_init(find).clone()
    }

    fn tool(&self, words: &[String]) -> Result<Tool> {
        let mut tools = self.tools.lock().unwrap_or_else(PoisonError::into_inner);
        let find = || self.find_tool(words).map_err(|error| format!("{error:#}"));
        tools
            .entry(words[0].clone())
            .or_insert_with(find)
            .clone()
            .map_err(anyhow::Error::msg)
    }

    fn find_tool(&self, words: &[String]) -> Result<Tool> {
        let path = if words[0].contains("{}") {
            None
        } else {
            Some(locate(&words[0])?)
        };
        let readable = self.private.as_ref().map(|private| {
            let real = path
                .iter()
                .flat_map(|path| [path.clone(), path.canonicalize().unwrap_or_default()]);
            let folders = real.filter_map(|path| path.parent().map(Path::to_owned));
            let settings = INHERITED
                .iter()
                .filter_map(env::var_os)
                .flat_map(|value| env::split_paths(&value).collect::<Vec<_>>());
            let named = words.iter().map(PathBuf::from);
            let all = folders
                .chain(settings)
                .chain(named)
                .filter(|path| path.is_absolute());
            confine::readable(all.map(|path| confine::installation(&path)), private)
        });
        if let Some((path, readable)) = path.as_ref().zip(readable.as_ref()) {
            let real = path.canonicalize()?;
            ensure!(
                readable.iter().any(|folder| real.starts_with(folder)),
                "{} lies among files that programs may not read; move it into a folder of its own",
                path.display()
            );
        }
        Ok(Tool { path, readable })
    }
}

/// Finds a command, and sees through a version manager's shim, which is slow to start.
fn locate(name: &str) -> Result<PathBuf> {
    let is_executable = |path: &PathBuf| {
        path.metadata()
            .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    };
    let found = if name.contains('/') {
        Some(PathBuf::from(name)).filter(is_executable)
    } else {
        env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .map(|folder| folder.join(name))
            .find(is_executable)
    };
    let path = path::absolute(found.ok_or_else(|| {
        anyhow!("cannot find the command `{name}`; install it, or correct --run")
    })?)?;
    let question = match name {
        "node" => ["-p", "process.execPath"],
        _ if name.starts_with("python") => ["-Ic", "import sys; print(sys.executable)"],
        _ => return Ok(path),
    };
    let mut start = [0; 2];
    if File::open(&path)
        .and_then(|mut file| file.read_exact(&mut start))
        .is_err()
        || start != *b"#!"
    {
        return Ok(path);
    }
    let answer = Command::new(&path)
        .args(question)
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run `{name}`"))?;
    ensure!(
        answer.status.success(),
        "`{name}` does not work: {}",
        String::from_utf8_lossy(&answer.stderr).trim()
    );
    Ok(Some(PathBuf::from(
        String::from_utf8_lossy(&answer.stdout).trim(),
    ))
    .filter(is_executable)
    .unwrap_or(path))
}

impl Spawn for Launcher {
    fn start(&self, args: &[String], expected_bytes: usize) -> Result<Driver> {
        self.start_run(args, expected_bytes)
            .with_context(|| format!("cannot run {}", self.name().display()))
    }
}

impl Launcher {
    fn start_run(&self, args: &[String], expected_bytes: usize) -> Result<Driver> {
        let can_fork = self.python.is_some()
            && python::is_interpreter(&self.command[0].to_string_lossy())
            && python::request(args).len() <= MAX_TYPED_BYTES
            // Otherwise we could not tell that a run has left no process behind.
            && tree::is_visible();
        if !can_fork {
            let mut running = Running::start(self, Some(args))?;
            running.begin(args, expected_bytes)?;
            return Ok(Driver::new(running));
        }

        let mut running = self
            .pool
            .take()
            .map_or_else(|| Running::start(self, None), Ok)?;
        running.begin(args, expected_bytes)?;
        Ok(Driver::new(self.pool.lease(running)))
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
