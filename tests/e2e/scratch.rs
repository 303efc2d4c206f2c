//! A scratch folder in which to run the binary as a user would.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use aspectnews_test_support::S3Server;
use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_aspectnews");

/// Starts with `tiny.toml`, the demo on a tiny random model, and that model in `tiny-bert/`.
pub struct Scratch {
    folder: TempDir,
    env: BTreeMap<String, String>,
}

/// What a command left behind. The code is `None` after death by a signal.
#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self { folder: TempDir::new().unwrap(), env: BTreeMap::new() };
        copy(&repository("tests/fixtures/tiny.toml"), &scratch.path("tiny.toml"));
        copy(&repository("tests/fixtures/tiny-bert"), &scratch.path("tiny-bert"));
        let cache = scratch.path("cache");
        let [config, credentials] = ["aws/config", "aws/credentials"].map(|it| scratch.path(it));
        scratch
            .env("ASPECTNEWS_CACHE", cache.to_str().unwrap())
            .env("AWS_CONFIG_FILE", config.to_str().unwrap())
            .env("AWS_SHARED_CREDENTIALS_FILE", credentials.to_str().unwrap())
            .env("HF_HUB_OFFLINE", "1")
            .env("NO_PROXY", "127.0.0.1")
    }

    /// Lets the binary download models, which it otherwise may not.
    pub fn online(mut self) -> Self {
        self.env.remove("HF_HUB_OFFLINE");
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Gives the binary the server's address and dummy keys.
    pub fn reaching(mut self, server: &S3Server) -> Self {
        self.env.extend(server.env());
        self
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// `line` is split at spaces, except between double quotes.
    pub fn command(&self, line: &str) -> Command {
        self.prepare(Command::new(BINARY), line)
    }

    /// As [`Scratch::command`], in a shell that has first run `script`.
    #[cfg(unix)]
    pub fn command_after(&self, script: &str, line: &str) -> Command {
        self.command_in_shell(&format!("{script}; exec \"$@\""), line)
    }

    /// A shell that runs `script`, whose arguments are the binary and `line`.
    #[cfg(unix)]
    pub fn command_in_shell(&self, script: &str, line: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", script, "sh", BINARY]);
        self.prepare(shell, line)
    }

    fn prepare(&self, mut command: Command, line: &str) -> Command {
        for (name, _) in std::env::vars_os() {
            if ["ASPECTNEWS_", "AWS_"].iter().any(|own| name.to_string_lossy().starts_with(own)) {
                command.env_remove(name);
            }
        }
        for (index, piece) in line.split('"').enumerate() {
            match index % 2 {
                0 => command.args(piece.split_whitespace()),
                _ => command.arg(piece),
            };
        }
        command.current_dir(self.folder.path()).envs(&self.env);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn spawn(&self, line: &str) -> Child {
        self.command(line).spawn().unwrap()
    }

    pub fn run(&self, line: &str) -> Finished {
        Finished::of(self.spawn(line))
    }

    pub fn run_with_input(&self, line: &str, input: &str) -> Finished {
        let mut child = self.command(line).stdin(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            Finished::of(child)
        })
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Finished {
        self.run(line).ok()
    }

    /// Runs the tiny profile with more arguments.
    #[track_caller]
    pub fn tiny(&self, arguments: &str) -> Finished {
        self.ok(&format!("run --profile tiny.toml {arguments}"))
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --format json")).stdout).unwrap()
    }

    #[track_caller]
    pub fn rows(&self, query: &str) -> Vec<Value> {
        serde_json::from_value(self.json(&format!("sql \"{query}\""))).unwrap()
    }

    /// The query's answer as lines of CSV, without the header.
    #[track_caller]
    pub fn lines(&self, query: &str) -> Vec<String> {
        self.lines_with(query, "")
    }

    #[track_caller]
    pub fn lines_with(&self, query: &str, options: &str) -> Vec<String> {
        let csv = self.ok(&format!("sql \"{query}\" --format csv {options}")).stdout;
        csv.lines().skip(1).map(str::to_owned).collect()
    }

    /// The query's one value.
    #[track_caller]
    pub fn number(&self, query: &str) -> f64 {
        let [line] = self.lines(query).try_into().expect("one row");
        line.parse().expect("a number")
    }
}

impl Finished {
    pub fn of(child: Child) -> Self {
        let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Checks the exit code, and that standard error has each of `words`.
    #[track_caller]
    pub fn fails(self, code: i32, words: &[&str]) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        assert_has(&self.stderr, words);
        self
    }

    /// The steps that the command says it ran, in order.
    pub fn ran(&self) -> Vec<&str> {
        self.stderr.lines().filter_map(|line| Some(line.split_once(": done in ")?.0)).collect()
    }
}

#[track_caller]
pub fn assert_has(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "no {word:?} in:\n{text}");
    }
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Copies a file, or a folder with all in it. The copy is writable, whatever the original is.
pub fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            copy(&entry.path(), &to.join(entry.file_name()));
        }
    } else {
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::write(to, fs::read(from).unwrap()).unwrap();
    }
}
