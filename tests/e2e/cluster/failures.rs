//! Processes that die, are missing, or do not match.

use std::process::Child;

use aspectnews_cluster::Scheduler;
use aspectnews_test_support::{Fault, FileServer, S3Server};

use super::{Cluster, kill, signal};
use crate::scratch::{Finished, Scratch};
use crate::stored::{Results, shards, status, wait_for};

/// With 11 tasks to the oracle.
pub const RUN: &str = "run oracle --profile tiny.toml --set ingest.shard_articles=6";

/// A client whose store is a bucket, and a cluster that reaches it.
fn over_a_bucket(executors: usize) -> (Scratch, Cluster, S3Server) {
    let server = S3Server::start();
    let cluster = Cluster::start(Scratch::new().reaching(&server), executors);
    (Scratch::new().reaching(&server).env("ASPECTNEWS_STORE", &server.url("s")), cluster, server)
}

/// Starts a run, and returns once an executor is stuck at committing the oracle's sixth task.
fn stuck_in_the_oracle(scratch: &Scratch, cluster: &Cluster, server: &S3Server) -> Child {
    server.inject_matching(Fault::Stall, 1, "PUT steps/oracle/ task-000005");
    let mut run = scratch.spawn(&format!("{RUN} {}", cluster.option()));
    assert!(wait_for(&mut run, || server.faults_left() == 0));
    run
}

pub fn assert_tables_of_a_local_run(scratch: &Scratch) {
    scratch.ok(&format!("{RUN} --store here"));
    Results::of(scratch, "").assert_same(&Results::of(scratch, "--store here"));
}

fn labelled_shards(server: &S3Server) -> usize {
    let is_shard =
        |line: &&String| ["PUT", "steps/oracle/", ".parquet"].iter().all(|it| line.contains(it));
    server.requests().iter().filter(is_shard).count()
}

#[test]
fn when_an_executor_is_killed_another_finishes_the_run() {
    let (scratch, mut cluster, server) = over_a_bucket(1);
    let run = stuck_in_the_oracle(&scratch, &cluster, &server);
    cluster.add_executor();
    kill(&mut cluster.executors[0]);
    Finished::of(run).ok();
    assert_tables_of_a_local_run(&scratch);
    // Ballista repeats all the dead executor's tasks, but only the uncommitted one is done again.
    assert_eq!(labelled_shards(&server), shards(&scratch, "labels").len() + 1);
}

#[test]
fn a_stopped_executor_leaves_at_once_and_in_good_order() {
    let (scratch, mut cluster, server) = over_a_bucket(1);
    let run = stuck_in_the_oracle(&scratch, &cluster, &server);
    cluster.add_executor();
    signal(&cluster.executors[0], "-TERM");
    assert!(cluster.executors[0].wait().unwrap().success());
    Finished::of(run).ok();
    assert!(cluster.log("scheduler").ends_with("executors: 1, with 1 threads in all\n"));
    assert_tables_of_a_local_run(&scratch);
}

#[test]
fn when_the_scheduler_is_killed_the_next_run_keeps_every_finished_shard() {
    let (scratch, mut cluster, server) = over_a_bucket(1);
    let run = stuck_in_the_oracle(&scratch, &cluster, &server);
    kill(&mut cluster.scheduler);
    Finished::of(run)
        .fails(1, &["cannot reach the scheduler", &cluster.address, "finished work is kept"]);
    assert_eq!(status(&scratch, "", "oracle/labels")["done"], 5);

    kill(&mut cluster.executors[0]);
    cluster.restart_scheduler();
    cluster.add_executor();
    let again = scratch.ok(&format!("{RUN} {}", cluster.option()));
    assert_eq!(again.ran(), ["oracle/labels"]);
    assert_tables_of_a_local_run(&scratch);
    assert_eq!(labelled_shards(&server), shards(&scratch, "labels").len() + 1);
}

#[test]
fn executors_outlive_their_scheduler() {
    let (scratch, mut cluster) = (Scratch::new(), Cluster::start(Scratch::new(), 1));
    cluster.restart_scheduler();
    assert_eq!(scratch.lines_with("SELECT 1 + 1", &cluster.option()), ["2"]);
}

#[test]
fn with_no_executors_or_no_scheduler_there_is_a_message_and_no_run() {
    let (scratch, mut cluster) = (Scratch::new(), Cluster::start(Scratch::new(), 0));
    let commands = [RUN, "sql \"SELECT 1\"", "summarize tiny.toml --model lead"];
    let all = |cluster: &Cluster| {
        commands.map(|it| scratch.spawn(&format!("{it} {}", cluster.option()))).map(Finished::of)
    };
    for finished in all(&cluster) {
        finished.fails(1, &["has no executors", "aspectnews cluster executor --cluster df://"]);
    }
    kill(&mut cluster.scheduler);
    for finished in all(&cluster) {
        finished.fails(1, &["cannot reach the scheduler", "aspectnews cluster scheduler"]);
    }
    assert!(!scratch.path("store").exists());
}

#[test]
fn when_the_last_executor_is_killed_the_run_says_so() {
    let (scratch, mut cluster, server) = over_a_bucket(1);
    let run = stuck_in_the_oracle(&scratch, &cluster, &server);
    kill(&mut cluster.executors[0]);
    Finished::of(run).fails(1, &["has no executors", "finished work is kept"]);
}

#[test]
fn an_interrupted_run_withdraws_its_tasks() {
    let (scratch, mut cluster, server) = over_a_bucket(1);
    let run = stuck_in_the_oracle(&scratch, &cluster, &server);
    signal(&run, "-INT");
    Finished::of(run).fails(1, &["stopped; finished work is kept"]);

    cluster.add_executor();
    assert_eq!(scratch.lines_with("SELECT count(*) FROM corpus", &cluster.option()), ["44"]);
    assert_eq!(status(&scratch, "", "oracle/labels")["done"], 5);
}

#[test]
fn ballista_repeats_a_task_that_the_bucket_failed() {
    let (scratch, cluster, server) = over_a_bucket(1);
    // A status that the S3 client does not itself try again.
    server.inject_matching(Fault::Status(403), 2, "PUT steps/oracle/ task-000002");
    scratch.ok(&format!("{RUN} {}", cluster.option()));
    assert_eq!(cluster.log("0").matches("error in oracle/labels").count(), 2);
    assert_tables_of_a_local_run(&scratch);

    server.inject_matching(Fault::Status(403), 100, "PUT steps/oracle/ task-000002");
    let run = scratch.run(&format!("{RUN} --only --force {}", cluster.option()));
    run.fails(1, &["on an executor: cannot write s3://test/s/steps/oracle/", "\n  check AWS_"]);
}

#[test]
fn an_executor_without_credentials_asks_nobody() {
    let (server, home) = (S3Server::start(), Scratch::new());
    let listener = FileServer::start(home.path("nothing"));
    let home = home
        .env("AWS_ENDPOINT_URL", &listener.endpoint())
        .env("AWS_METADATA_ENDPOINT", &listener.endpoint());
    let cluster = Cluster::start(home, 1);
    let scratch = Scratch::new().reaching(&server).env("ASPECTNEWS_STORE", &server.url("s"));
    for command in [RUN, "sql \"SELECT count(*) FROM articles\""] {
        let finished = scratch.run(&format!("{command} {}", cluster.option()));
        finished.fails(1, &["on an executor: no credentials", "AWS_ACCESS_KEY_ID"]);
    }
    assert_eq!(listener.request_count(), 0);
}

#[test]
fn an_executor_with_other_model_files_is_refused() {
    let (scratch, cluster, server) = over_a_bucket(1);
    server.inject_matching(Fault::Stall, 1, "PUT steps/ingest/ manifest.json");
    // The stalled request ends by its time-out, and until then the model can be changed.
    let mut run = scratch
        .command(&format!("{RUN} {}", cluster.option()))
        .env("AWS_TIMEOUT", "3s")
        .spawn()
        .unwrap();
    assert!(wait_for(&mut run, || server.faults_left() == 0));
    scratch.write("tiny-bert/config.json", scratch.read("tiny-bert/config.json") + " ");
    Finished::of(run)
        .fails(1, &["filter/embeddings would give another result", "same model files"]);
}

#[test]
fn another_version_is_refused() {
    let mut scheduler = Scheduler::bind(([127, 0, 0, 1], 0).into()).unwrap();
    scheduler.agent = "aspectnews/0.0.1".to_owned();
    let address = scheduler.address().unwrap();
    std::thread::spawn(|| scheduler.serve());
    let own = format!("refuses aspectnews/{}", env!("CARGO_PKG_VERSION"));
    for command in ["cluster executor", RUN] {
        let finished = Scratch::new().run(&format!("{command} --cluster {address}"));
        finished.fails(1, &["the scheduler is aspectnews/0.0.1", &own]);
    }
}

#[test]
fn a_bad_address_or_a_taken_port_is_named() {
    let (scratch, cluster) = (Scratch::new(), Cluster::start(Scratch::new(), 0));
    for address in ["s3://bucket", "df://", "df://127.0.0.1:port", "df://127.0.0.1:1/path"] {
        scratch.run(&format!("{RUN} --cluster {address}")).fails(2, &["df://HOST:PORT"]);
    }
    let port = cluster.address.rsplit(':').next().unwrap();
    scratch
        .run(&format!("cluster scheduler --port {port}"))
        .fails(1, &["cannot listen on 127.0.0.1", "--port"]);
}
