//! A scheduler and its executors, as separate processes on loopback.

pub mod failures;
pub mod network;
mod queries;
mod same;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command};

use aspectnews_test_support::Proxy;

use crate::scratch::Scratch;
use crate::stored::wait_for;

/// Its processes have a working folder that is not the client's, and die with it.
pub struct Cluster {
    home: Scratch,
    /// The scheduler's, or that of a proxy before it.
    pub address: String,
    port: u16,
    pub scheduler: Child,
    pub executors: Vec<Child>,
}

impl Cluster {
    /// `home` gives the executors their environment.
    pub fn start(home: Scratch, executors: usize) -> Self {
        let (scheduler, address) = scheduler(&home, "0");
        let port = address.rsplit(':').next().unwrap().parse().unwrap();
        let mut cluster = Self { home, address, port, scheduler, executors: Vec::new() };
        (0..executors).for_each(|_| cluster.add_executor());
        cluster
    }

    /// From now on, new executors and clients reach the scheduler through the proxy.
    pub fn behind_a_proxy(&mut self) -> Proxy {
        let proxy = Proxy::start(([127, 0, 0, 1], self.port).into());
        self.address = format!("df://{}", proxy.address());
        proxy
    }

    /// Returns once the scheduler counts it.
    pub fn add_executor(&mut self) {
        let reports = self.log("scheduler").lines().count();
        let mut executor = self.spawn_executor();
        assert!(wait_for(&mut executor, || self.log("scheduler").lines().count() > reports));
        self.executors.push(executor);
    }

    pub fn spawn_executor(&self) -> Child {
        let line = format!("cluster executor --cluster {} --threads 1", self.address);
        logged(&self.home, &line, &self.executors.len().to_string()).spawn().unwrap()
    }

    pub fn restart_scheduler(&mut self) {
        kill(&mut self.scheduler);
        self.scheduler = scheduler(&self.home, &self.port.to_string()).0;
    }

    pub fn option(&self) -> String {
        format!("--cluster {}", self.address)
    }

    /// The standard error of `scheduler`, or of the executor of that number.
    pub fn log(&self, process: &str) -> String {
        self.home.read(&format!("{process}.log"))
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.executors.iter_mut().chain([&mut self.scheduler]).for_each(kill);
    }
}

pub fn kill(process: &mut Child) {
    process.kill().unwrap();
    process.wait().unwrap();
}

pub fn signal(process: &Child, signal: &str) {
    assert!(
        Command::new("kill").args([signal, &process.id().to_string()]).status().unwrap().success()
    );
}

fn logged(home: &Scratch, line: &str, name: &str) -> Command {
    let mut command = home.command(line);
    // A killed executor leaves its temporary files.
    command.env("TMPDIR", home.path(""));
    command.stderr(File::create(home.path(&format!("{name}.log"))).unwrap());
    command
}

fn scheduler(home: &Scratch, port: &str) -> (Child, String) {
    let line = format!("cluster scheduler --port {port}");
    let mut scheduler = logged(home, &line, "scheduler").spawn().unwrap();
    let mut address = String::new();
    BufReader::new(scheduler.stdout.take().unwrap()).read_line(&mut address).unwrap();
    assert!(address.starts_with("df://127.0.0.1:"), "{}", home.read("scheduler.log"));
    (scheduler, address.trim().to_owned())
}
