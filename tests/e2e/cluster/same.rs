//! A cluster gives what one machine gives.

use aspectnews_test_support::S3Server;

use super::Cluster;
use crate::real_data::{data, reading};
use crate::scratch::{Scratch, assert_has, copy, repository};

/// Runs `run` here on a folder, and on two executors over a bucket.
fn both_ways(scratch: Scratch, executors: Scratch, run: &str) -> (Scratch, Cluster, S3Server) {
    let server = S3Server::start();
    let cluster = Cluster::start(executors.reaching(&server), 2);
    let (scratch, store) = (scratch.reaching(&server), format!("--store {}", server.url("s")));
    scratch.ok(run);
    scratch.ok(&format!("{run} {store} {}", cluster.option()));
    // The digest of every shard and model. Training's log and the report hold timings.
    let digests = "SELECT step, files, CASE WHEN step NOT LIKE 'train/%' THEN tables END \
                   FROM steps WHERE stage <> 'report' ORDER BY step";
    let here = scratch.lines(digests);
    assert_has(&here.concat(), &["labels\"\":{\"\"digest", "predictions", "model.safetensors"]);
    assert_eq!(scratch.lines_with(digests, &store), here);
    scratch.ok(&format!("verify {store}"));

    let logs = cluster.log("0") + &cluster.log("1");
    assert_has(&logs, &["filter/embeddings", "keywords/pick", "oracle/labels", "predict/aosumm"]);
    assert!(!logs.contains("ingest/") && !logs.contains("error"), "{logs}");
    (scratch, cluster, server)
}

#[test]
fn a_run_has_the_same_tables_and_each_executor_loads_a_model_once() {
    let run = "run --profile tiny.toml --set ingest.shard_articles=3";
    let (scratch, cluster, server) = both_ways(Scratch::new(), Scratch::new(), run);
    for executor in ["0", "1"] {
        assert_eq!(cluster.log(executor).matches("working on oracle/labels").count(), 1);
    }

    let store = format!("--store {}", server.url("s"));
    let forced = scratch.ok(&format!("{run} oracle --only --force {store} {}", cluster.option()));
    assert_eq!(forced.ran(), ["oracle/labels"]);
    assert_eq!(scratch.ok(&format!("{run} {store}")).ran(), [""; 0]);
}

#[test]
#[ignore = "needs the data sets, and takes minutes"]
fn a_thousand_real_articles_give_the_same_tables() {
    let run = "run --set systems=semantic,aosumm --set benchmarks= --set train.updates=4 \
               --set filter.max_train_articles=1000 --set filter.max_ranked_articles=300 \
               --set filter.max_sentences=4";
    let (scratch, ..) = both_ways(reading(&data()).online(), Scratch::new().online(), run);
    assert_eq!(scratch.number("SELECT count(DISTINCT article_id) FROM labels"), 1000.0);
}

#[test]
fn a_batch_has_the_same_summaries_in_the_same_order() {
    let (scratch, cluster) = (Scratch::new(), Cluster::start(Scratch::new(), 2));
    scratch.tiny("train");
    copy(&repository("stages/demo/articles.jsonl"), &scratch.path("news.jsonl"));
    for options in [
        "-k fined,jailed -k quake",
        "--model aosumm -k fined",
        "--model keyword -k fined --about \"A fraud occurred.\" --top 7",
        "--combine --sentences 5",
    ] {
        let line = format!("summarize news.jsonl --encoder tiny-bert --format jsonl {options}");
        let here = scratch.ok(&line).stdout;
        assert!(!here.is_empty());
        assert_eq!(scratch.ok(&format!("{line} {}", cluster.option())).stdout, here, "{options}");
    }
    let logs = || cluster.log("0") + &cluster.log("1");
    assert_has(&logs(), &["summaries by semantic", "steps/train/"]);

    let model = "--encoder tiny-bert --reranker none --output fines";
    scratch.run_with_input(&format!("teach news.jsonl -q Fined? {model}"), "y\nn\nn\n").ok();
    let ask = "ask news.jsonl --model fines --format jsonl";
    assert_eq!(scratch.ok(&format!("{ask} {}", cluster.option())).stdout, scratch.ok(ask).stdout);

    // What the executors have loaded is not used for an encoder that has since changed.
    let loads = logs().matches("summaries by keyword").count();
    scratch.write("tiny-bert/config.json", scratch.read("tiny-bert/config.json") + " ");
    scratch.ok(&format!(
        "summarize news.jsonl --encoder tiny-bert --model keyword --about fraud {}",
        cluster.option()
    ));
    assert!(logs().matches("summaries by keyword").count() > loads);
}
