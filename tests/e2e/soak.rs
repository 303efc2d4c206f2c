//! 300 kills and network faults change no table. `just soak` runs it.
//!
//! A seeded generator draws each mishap, and how many more files the run writes before it. Only a
//! mishap that meets a live run counts. A run must outlast every one but its own kill and the
//! scheduler's, after which the same command is given again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant};

use aspectnews_test_support::{Direction, Fault, Loss, Proxy, S3Server};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::cluster::failures::{RUN, assert_tables_of_a_local_run};
use crate::cluster::network::{has_a_finished_task, has_a_plan};
use crate::cluster::{Cluster, kill};
use crate::scratch::{Finished, Scratch, repository};
use crate::stored::{RICH_TRAINING, Results, files};

const MISHAPS: usize = 100;
const MOST_FILES_BETWEEN: usize = 12;
/// A run that takes this long to reach its next mishap would never end.
const HUNG: Duration = Duration::from_secs(300);
/// The shortest and the longest between two looks at a run.
const PAUSES: (Duration, Duration) = (Duration::from_millis(2), Duration::from_millis(100));

#[derive(Clone, Copy, Debug)]
enum Mishap {
    KillClient,
    KillExecutor,
    KillScheduler,
    Bucket(Fault),
    /// A task's status on its way to the scheduler, or a task on its way from there.
    Poll(Direction, Loss),
}

/// Each with its weight. Those that cost a time-out are rarer.
const ON_DISK: [(Mishap, u32); 1] = [(Mishap::KillClient, 12)];
const IN_A_BUCKET: [(Mishap, u32); 6] = [
    (Mishap::Bucket(Fault::Status(429)), 2),
    (Mishap::Bucket(Fault::Status(500)), 2),
    (Mishap::Bucket(Fault::Status(503)), 2),
    (Mishap::Bucket(Fault::CutUpload), 4),
    (Mishap::Bucket(Fault::Stall), 2),
    (Mishap::Bucket(Fault::LoseAnswer), 4),
];
const IN_A_CLUSTER: [(Mishap, u32); 6] = [
    (Mishap::KillExecutor, 6),
    (Mishap::KillScheduler, 4),
    (Mishap::Poll(Direction::Request, Loss::Cut), 9),
    (Mishap::Poll(Direction::Reply, Loss::Cut), 9),
    (Mishap::Poll(Direction::Request, Loss::Silence), 3),
    (Mishap::Poll(Direction::Reply, Loss::Silence), 3),
];

#[test]
#[ignore = "takes minutes"]
fn on_disk() {
    Soak::new(None).run(1, &ON_DISK);
}

#[test]
#[ignore = "takes minutes"]
fn in_a_bucket() {
    Soak::new(Some(S3Server::start())).run(2, &[&ON_DISK[..], &IN_A_BUCKET].concat());
}

#[test]
#[ignore = "takes minutes"]
fn on_two_executors_over_a_bucket() {
    let mut soak = Soak::new(Some(S3Server::start()));
    let mut cluster = Cluster::start(reaching(soak.server.as_ref()), 0);
    let proxy = cluster.behind_a_proxy();
    (0..2).for_each(|_| cluster.add_executor());
    soak.cluster = Some((cluster, proxy));
    soak.run(3, &[&ON_DISK[..], &IN_A_BUCKET, &IN_A_CLUSTER].concat());
}

/// Needs Linux, `ip`, and the right to make a user namespace. It changes nothing outside its own.
#[test]
#[ignore = "needs network namespaces"]
fn with_each_process_in_a_network_namespace() {
    let scratch = Scratch::new();
    let script = repository("tests/e2e/namespaces.sh");
    let apart = "unshare --map-root-user --net --mount-proc --pid --fork --kill-child";
    let mut shell = scratch.command_in_shell(&format!("{apart} sh {script:?} \"$@\""), RUN);
    let from_the_cluster = Finished::of(shell.spawn().unwrap()).ok().stdout;
    assert_tables_of_a_local_run(&scratch);
    let local = scratch.run_with_input("sql --format csv", &scratch.read("query.sql")).ok().stdout;
    assert!(local.lines().count() > 10);
    assert_eq!(from_the_cluster, local);
}

/// With a short time-out, so that a stalled request costs little.
fn reaching(server: Option<&S3Server>) -> Scratch {
    server.into_iter().fold(Scratch::new(), Scratch::reaching).env("AWS_TIMEOUT", "3s")
}

struct Soak {
    scratch: Scratch,
    cluster: Option<(Cluster, Proxy)>,
    server: Option<S3Server>,
}

/// One store's run, over all the processes that it takes.
struct Run<'a> {
    scratch: &'a Scratch,
    line: String,
    client: Child,
    /// Whether the scheduler was killed in this client's life.
    may_fail: bool,
    is_finished: bool,
}

impl Soak {
    fn new(server: Option<S3Server>) -> Self {
        Self { scratch: reaching(server.as_ref()), cluster: None, server }
    }

    fn run(mut self, seed: u64, mishaps: &[(Mishap, u32)]) {
        let settings = format!(
            "--profile tiny.toml --threads 2 {RICH_TRAINING} --set systems=stdref,aosumm \
             --set train.checkpoint_updates=3 --set ingest.shard_articles=6"
        );
        self.scratch.ok(&format!("run {settings}"));
        let undisturbed = Results::of(&self.scratch, "");
        let cluster = self.cluster.as_ref().map(|it| it.0.option()).unwrap_or_default();

        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (mut met, mut stores) = (Vec::new(), 0);
        while met.len() < MISHAPS {
            stores += 1;
            let (store, root) = self.place(&format!("s{stores}"));
            let mut run =
                Run::start(&self.scratch, format!("run {settings} --store {store} {cluster}"));
            let mut written = BTreeSet::new();
            while met.len() < MISHAPS && !run.is_finished {
                let enough = written.len() + random.random_range(1..=MOST_FILES_BETWEEN);
                let mishap = mishaps.choose_weighted(&mut random, |it| it.1).unwrap().0;
                let is_due = run.until(|| {
                    written.extend(files(&root.join("steps")));
                    written.len() >= enough
                });
                if is_due && run.meet(mishap, self.server.as_ref(), self.cluster.as_mut()) {
                    met.push(mishap);
                }
            }
            run.until(|| false);
            let store = format!("--store {store}");
            self.scratch.ok(&format!("verify {store}"));
            Results::of(&self.scratch, &store).assert_same(&undisturbed);
        }
        let mut counts = BTreeMap::<_, usize>::new();
        met.iter().for_each(|mishap| *counts.entry(format!("{mishap:?}")).or_default() += 1);
        println!("seed {seed}: {stores} stores equal the undisturbed one, after {counts:?}");
    }

    /// A store's address, and the folder that holds its files.
    fn place(&self, name: &str) -> (String, PathBuf) {
        match &self.server {
            Some(server) => (server.url(name), server.folder().join(name)),
            None => (name.to_owned(), self.scratch.path(name)),
        }
    }
}

impl<'a> Run<'a> {
    fn start(scratch: &'a Scratch, line: String) -> Self {
        Self { scratch, client: scratch.spawn(&line), line, may_fail: false, is_finished: false }
    }

    /// Returns false if the run finishes first.
    fn until(&mut self, mut happened: impl FnMut() -> bool) -> bool {
        let started = Instant::now();
        while !self.is_finished {
            match self.client.try_wait().unwrap() {
                Some(status) if status.success() => self.is_finished = true,
                Some(_) => {
                    let (may_fail, failed) = (self.may_fail, self.restart());
                    let is_expected = may_fail && failed.stderr.contains("the scheduler at");
                    assert!(is_expected, "{}", failed.stderr);
                }
                None if happened() => return true,
                None if started.elapsed() > HUNG => panic!("it hangs: {}", self.restart().stderr),
                None => std::thread::sleep((started.elapsed() / 10).clamp(PAUSES.0, PAUSES.1)),
            }
        }
        false
    }

    /// Kills the client if it lives, and gives the same command again.
    fn restart(&mut self) -> Finished {
        kill(&mut self.client);
        self.may_fail = false;
        Finished::of(std::mem::replace(&mut self.client, self.scratch.spawn(&self.line)))
    }

    /// Returns false if the run finished before the mishap could meet it.
    fn meet(
        &mut self,
        mishap: Mishap,
        server: Option<&S3Server>,
        cluster: Option<&mut (Cluster, Proxy)>,
    ) -> bool {
        match (mishap, server, cluster) {
            (Mishap::KillClient, ..) => self.restart().code.is_none(),
            (Mishap::Bucket(fault), Some(server), _) => {
                server.inject_matching(fault, 1, "PUT");
                let is_met = self.until(|| server.faults_left() == 0);
                server.clear_faults();
                is_met
            }
            (Mishap::KillExecutor, _, Some((cluster, _))) => {
                let older = cluster.executors.len() - 2;
                kill(&mut cluster.executors[older]);
                let next = cluster.spawn_executor();
                cluster.executors.push(next);
                true
            }
            (Mishap::KillScheduler, _, Some((cluster, _))) => {
                cluster.restart_scheduler();
                self.may_fail = true;
                true
            }
            (Mishap::Poll(direction, loss), _, Some((_, proxy))) => {
                let matches = match direction {
                    Direction::Request => has_a_finished_task,
                    Direction::Reply => has_a_plan,
                };
                proxy.lose_next(direction, loss, matches);
                let is_met = self.until(|| !proxy.is_waiting());
                proxy.mend();
                is_met
            }
            _ => panic!("{mishap:?} needs a bucket or a cluster"),
        }
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        kill(&mut self.client);
    }
}
