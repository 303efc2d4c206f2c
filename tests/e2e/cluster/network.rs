//! Messages to and from the scheduler that are lost on the way.

use std::time::Duration;

use aspectnews_test_support::Direction::{self, Reply, Request};
use aspectnews_test_support::Loss;

use super::Cluster;
use super::failures::{RUN, assert_tables_of_a_local_run};
use crate::scratch::{Finished, Scratch};

/// Longer than Ballista's executor would wait for an answer, and than the scheduler waits for it.
const LONG_OUTAGE: Duration = Duration::from_secs(22);

/// Whether `message` has a plan of a step: a job in a request, or a task in a reply.
pub fn has_a_plan(message: &[u8]) -> bool {
    String::from_utf8_lossy(message).contains("{\"Step\":")
}

/// A poll has its executor's UUID once, and once more for each finished task.
pub fn has_a_finished_task(message: &[u8]) -> bool {
    let is_uuid = |text: &&[u8]| [8, 13, 18, 23].iter().all(|at| text[*at] == b'-');
    message.windows(36).filter(is_uuid).count() > 1
}

fn run_and_lose(direction: Direction, matches: fn(&[u8]) -> bool) {
    let mut cluster = Cluster::start(Scratch::new(), 0);
    let proxy = cluster.behind_a_proxy();
    cluster.add_executor();
    for loss in [Loss::Cut, Loss::Silence] {
        let scratch = Scratch::new();
        proxy.lose_next(direction, loss, matches);
        scratch.ok(&format!("{RUN} {}", cluster.option()));
        assert!(!proxy.is_waiting());
        assert_tables_of_a_local_run(&scratch);
    }
}

#[test]
fn a_run_outlasts_the_loss_of_a_finished_tasks_status() {
    run_and_lose(Request, has_a_finished_task);
}

#[test]
fn a_run_outlasts_the_loss_of_a_task_on_its_way_to_an_executor() {
    run_and_lose(Reply, has_a_plan);
}

#[test]
fn a_run_outlasts_the_loss_of_a_job_on_its_way_to_the_scheduler() {
    run_and_lose(Request, has_a_plan);
}

#[test]
fn an_executor_that_was_given_up_comes_back_and_works() {
    let (scratch, mut cluster) = (Scratch::new(), Cluster::start(Scratch::new(), 0));
    let direct = cluster.address.clone();
    let proxy = cluster.behind_a_proxy();
    cluster.add_executor();
    cluster.address = direct;

    proxy.lose_next(Reply, Loss::Outage, has_a_plan);
    let run = scratch.spawn(&format!("{RUN} {}", cluster.option()));
    while proxy.is_waiting() {
        std::thread::sleep(Duration::from_millis(10));
    }
    std::thread::sleep(LONG_OUTAGE);
    proxy.mend();
    let run = Finished::of(run);
    // The client waits only so long for an executor, and on a busy machine that can be too short.
    if run.code != Some(0) {
        run.fails(1, &["has no executors"]);
        scratch.ok(&format!("{RUN} {}", cluster.option()));
    }
    assert!(cluster.log("scheduler").contains("in all\nexecutors: 0"));
    assert_tables_of_a_local_run(&scratch);
}
