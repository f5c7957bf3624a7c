//! Deciding how a file is run, and with what.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};

use super::host::{self, Pool};
use super::installed::{self, locate};
use super::launcher::INHERITED;
use super::python::{self, Python};
use super::{Bundle, Content, Launcher, Limits, compile};
use crate::text::files::MIB;

/// The command that runs each kind of source file.
pub fn interpreter(name: &Path) -> Option<&'static str> {
    match name.extension()?.to_ascii_lowercase().to_str()? {
        "py" => Some("python3"),
        "js" => Some("node"),
        "java" => Some("java"),
        _ => None,
    }
}

/// Whether we know how to run this kind of file from its source.
pub fn is_source(name: &Path) -> bool {
    interpreter(name).is_some() || compile::default_command(name).is_some()
}

/// What all the runs of one call share.
pub struct Toolchain {
    pub limits: Limits,
    pub python_settings: python::Settings,
    /// Files that every program gets a copy of.
    pub data: Vec<(PathBuf, Vec<u8>)>,
    /// The words of the command that compiles a program, if not the usual one.
    pub build: Option<Vec<String>>,
    /// The words of `--run`.
    template: Option<Vec<String>>,
    /// Where set, programs read only what they need to run, and never these paths.
    private: Option<Vec<PathBuf>>,
    tools: Mutex<BTreeMap<String, Result<Tool, String>>>,
    pythons: Mutex<BTreeMap<String, Option<Python>>>,
}

#[derive(Clone)]
struct Tool {
    path: Option<PathBuf>,
    readable: Option<Vec<OsString>>,
}

impl Toolchain {
    pub fn new(
        run: Option<&str>,
        limits: Limits,
        private: Option<Vec<PathBuf>>,
    ) -> Result<Toolchain> {
        let split = |run| {
            shlex::split(run)
                .filter(|words| !words.is_empty())
                .context("--run is empty or has an open quote")
        };
        Ok(Toolchain {
            limits,
            template: run.map(split).transpose()?,
            private,
            tools: Mutex::default(),
            pythons: Mutex::default(),
            data: Vec::new(),
            build: None,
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

    /// Shows that this machine can run a program at all: it has room, terminals and descriptors.
    pub fn try_out(&self) -> Result<()> {
        host::ensure_runs_programs()?;
        let ballast = Bundle::new("ballast".into(), Content::Bytes(vec![0; MIB as usize]));
        let words = ["/bin/sh", "-c", ":"].map(String::from);
        let run = || {
            self.with_command(ballast, &words)?
                .start_run(&[], 0)?
                .listen()
        };
        run().map(drop).context("no program can be run here")
    }

    /// Text that changes whenever the way in which programs are run does.
    pub fn fingerprint(&self) -> String {
        let words: Vec<_> = self.template.iter().chain(&self.build).flatten().collect();
        let settings = (self.limits, self.python_settings.seed, &words);
        format!("{settings:?}{}", installed::describe(&words))
    }

    /// An `Err` means that the interpreter or the compiler is missing, which is no fault of the program.
    pub fn launcher(&self, bundle: Bundle) -> Result<Launcher> {
        self.prepare(bundle, self.template.clone())
    }

    /// `--run` is for the students, so it applies to a reference only if we know no other way.
    pub fn reference_launcher(&self, bundle: Bundle) -> Result<Launcher> {
        let template = self.template.clone().filter(|_| !is_source(&bundle.name));
        let launcher = self.prepare(bundle, template)?;
        Ok(Launcher {
            is_reference: true,
            ..launcher
        })
    }

    fn prepare(&self, mut bundle: Bundle, mut template: Option<Vec<String>>) -> Result<Launcher> {
        host::ensure_runs_programs()?;
        for (path, bytes) in &self.data {
            let is_inside = path
                .components()
                .all(|part| matches!(part, Component::Normal(_)));
            let name = if is_inside {
                path
            } else {
                Path::new(path.file_name().unwrap_or_default())
            };
            bundle.add(name.into(), bytes.clone());
        }

        let usual_build = compile::default_command(&bundle.name);
        let is_script = usual_build.is_none() && interpreter(&bundle.name).is_some();
        let own_build = self.build.clone().filter(|_| !is_script);
        if let Some(words) = own_build.or(usual_build.filter(|_| template.is_none())) {
            bundle.remove(|path| compile::is_class(path) || path == Path::new(compile::EXECUTABLE));
            let (compiler, built) = self.compile(bundle.clone(), words)?;
            match built {
                Err(rejected) => return Ok(compiler.rejected(rejected)),
                Ok(written) => {
                    template = template.or(compile::run_command(compiler.name(), &written));
                    ensure!(
                        template.is_some(),
                        "the rubric's `build` must write a file named `program`"
                    );
                    written
                        .into_iter()
                        .for_each(|(path, bytes)| bundle.add(path, bytes));
                }
            }
        }

        let usual = interpreter(&bundle.name)
            .into_iter()
            .chain(["{}"])
            .map(String::from)
            .collect();
        let words: Vec<String> = template.unwrap_or(usual);
        // The C library would hand any other file to the shell, and the shell's errors would read as a crash.
        ensure!(
            words[0] != "{}" || bundle.can_run_alone(),
            "{} is not an executable; say how to run it with --run 'COMMAND {{}}'",
            bundle.name.display()
        );
        self.with_command(bundle, &words)
    }

    /// A program that does not build alone gets a second try with the student's other source files.
    fn compile(
        &self,
        mut sources: Bundle,
        mut words: Vec<String>,
    ) -> Result<(Launcher, compile::Built)> {
        if words[0] == "javac" {
            compile::name_after_public_class(&mut sources);
        }
        let attempt = |words: &[String]| -> Result<_> {
            let mut compiler = self.with_command(sources.clone(), words)?;
            compiler.limits = compile::limits(self.limits);
            let built = compile::build(&compiler)?;
            Ok((compiler, built))
        };

        let (alone, helpers) = (attempt(&words)?, compile::helpers(&sources));
        let place = words.iter().position(|word| word == "{}");
        let Some(place) = place.filter(|_| alone.1.is_err() && !helpers.is_empty()) else {
            return Ok(alone);
        };
        words.splice(place + 1..place + 1, helpers);
        Ok(Some(attempt(&words)?)
            .filter(|(_, built)| built.is_ok())
            .unwrap_or(alone))
    }

    fn with_command(&self, bundle: Bundle, words: &[String]) -> Result<Launcher> {
        let file = Path::new(".").join(&bundle.name).into_os_string();
        let fill = |word: &String| {
            word.split("{}")
                .map(OsStr::new)
                .collect::<Vec<_>>()
                .join(&file)
        };
        let mut command: Vec<_> = words.iter().map(fill).collect();
        let tool = self.tool(words)?;
        if let Some(path) = tool.path {
            command[0] = path.into();
        }

        let is_python = interpreter(&bundle.name) == Some("python3");
        Ok(Launcher {
            python: if is_python { self.python(words)? } else { None },
            python_settings: self.python_settings,
            pool: Pool::default(),
            rejected: None,
            is_reference: false,
            bundle,
            command,
            readable: tool.readable,
            limits: self.limits,
        })
    }

    /// The interpreter in the command. A wrapper that hides it leaves us to find our own.
    fn python(&self, words: &[String]) -> Result<Option<Python>> {
        let name = words.iter().find(|word| python::is_interpreter(word));
        let name = name.map_or("python3", String::as_str);
        let mut pythons = self.pythons.lock().unwrap_or_else(PoisonError::into_inner);
        if !pythons.contains_key(name) {
            let prepared = locate(name).map_or(Ok(None), Python::prepare);
            pythons.insert(
                name.into(),
                prepared.with_context(|| format!("cannot run `{name}`"))?,
            );
        }
        Ok(pythons[name].clone())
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
        let path = if words[0].contains("{}") || words[0] == format!("./{}", compile::EXECUTABLE) {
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
            host::readable(all, private)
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
