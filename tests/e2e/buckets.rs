//! A bucket behaves as a folder does.

use aspectnews_test_support::{Fault, FileServer, S3Server};

use crate::news::write_data;
use crate::scratch::{Scratch, assert_has, copy, repository};
use crate::stored::{Results, status, wait_for};

#[test]
fn a_faulty_bucket_as_store_and_data_gives_the_tables_of_a_folder() {
    let server = S3Server::start();
    let scratch = Scratch::new().reaching(&server);
    write_data(&scratch);
    copy(&scratch.path("data"), &server.folder().join("data"));
    let run = "run --profile news.toml --systems stdref,aosumm";
    scratch.ok(&format!("{run} --data data"));

    server.inject_matching(Fault::Status(503), 2, "GET /data/");
    server.inject_matching(Fault::Status(500), 2, "PUT manifest.json");
    server.inject_matching(Fault::CutUpload, 1, "PUT model.safetensors");
    let store = format!("--store {}", server.url("s"));
    scratch.ok(&format!("{run} {store} --data {}", server.url("data")));
    assert_eq!(server.faults_left(), 0);
    Results::of(&scratch, &store).assert_same(&Results::of(&scratch, ""));

    scratch.ok(&format!("verify {store}"));
    assert_has(&scratch.ok(&format!("tables {store}")).stdout, &["model aosumm: s3://test/s/"]);
    copy(&repository("examples/fraud.txt"), &scratch.path("fraud.txt"));
    let summary = |store| scratch.ok(&format!("summarize fraud.txt --model aosumm {store}")).stdout;
    assert_eq!(summary(store.as_str()), summary(""));
}

#[test]
fn during_a_run_sql_sees_whole_steps_only_and_gc_spares_the_rest() {
    let server = S3Server::start();
    let scratch = Scratch::new().reaching(&server).env("ASPECTNEWS_STORE", &server.url("s"));
    server.inject_matching(Fault::Stall, 1, "PUT steps/ingest/ task-000003");
    let mut run = scratch.spawn("run ingest --profile tiny.toml --threads 1");
    assert!(wait_for(&mut run, || server.faults_left() == 0));

    scratch.ok("gc");
    let step = status(&scratch, "", "ingest/articles");
    let rows = ["articles", "eval_sentences"]
        .map(|table| scratch.number(&format!("SELECT count(DISTINCT article_id) FROM {table}")));
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!((&step["done"], &step["total"]), (&3.into(), &6.into()));
    assert_eq!(rows, [0.0, 12.0]);
    assert_has(&scratch.tiny("ingest").stderr, &["36 articles kept from before"]);
}

#[test]
fn without_credentials_nothing_is_asked_and_the_variables_are_named() {
    let scratch = Scratch::new();
    let listener = FileServer::start(scratch.path("nothing"));
    let scratch = scratch
        .env("AWS_ENDPOINT_URL", &listener.endpoint())
        .env("AWS_METADATA_ENDPOINT", &listener.endpoint());
    for option in ["--store", "--data"] {
        let run = scratch.run(&format!("run --profile tiny.toml {option} s3://test/s"));
        run.fails(1, &["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "--s3-instance-role"]);
    }
    assert_eq!(listener.request_count(), 0);
}

#[test]
fn a_wrong_key_or_bucket_is_named() {
    let server = S3Server::start();
    let scratch = Scratch::new().reaching(&server);
    scratch.run("run --profile tiny.toml --store s3://absent/s").fails(1, &["create the bucket"]);
    let run = format!("run --profile tiny.toml --store {}", server.url("s"));
    scratch.env("AWS_SECRET_ACCESS_KEY", "wrong").run(&run).fails(1, &["AWS_SECRET_ACCESS_KEY"]);
}

#[test]
fn a_profile_of_the_aws_files_opens_a_bucket() {
    let server = S3Server::start();
    let own = std::collections::HashMap::<_, _>::from_iter(server.env());
    let (id, secret) = (&own["AWS_ACCESS_KEY_ID"], &own["AWS_SECRET_ACCESS_KEY"]);
    let scratch = Scratch::new().env("AWS_ENDPOINT_URL", &server.endpoint());
    let keys = format!("[lab]\naws_access_key_id = {id}\naws_secret_access_key = {secret}\n");
    scratch.write("aws/credentials", keys);
    let scratch = scratch.env("AWS_METADATA_ENDPOINT", &server.endpoint());
    let run = format!("run ingest --profile tiny.toml --store {}", server.url("s"));
    scratch.run(&run).fails(1, &["no credentials", "AWS_PROFILE"]);
    scratch.env("AWS_PROFILE", "lab").ok(&run);
}

#[test]
fn ask_in_sql_reaches_its_model_by_the_machines_role_only_when_told_to() {
    let (server, scratch) = (S3Server::start(), Scratch::new());
    let own = std::collections::HashMap::<_, _>::from_iter(server.env());
    let role = serde_json::json!({
        "AccessKeyId": own["AWS_ACCESS_KEY_ID"], "SecretAccessKey": own["AWS_SECRET_ACCESS_KEY"],
        "Token": "dummy", "Expiration": "2999-01-01T00:00:00Z",
    });
    scratch.write("metadata/latest/api/token", "dummy");
    scratch.write("metadata/latest/meta-data/iam/security-credentials/index", "role");
    scratch.write("metadata/latest/meta-data/iam/security-credentials/role", role.to_string());
    let metadata = FileServer::start(scratch.path("metadata"));
    let scratch = scratch
        .env("AWS_ENDPOINT_URL", &server.endpoint())
        .env("AWS_METADATA_ENDPOINT", &metadata.endpoint());
    copy(&scratch.path("tiny-bert"), &server.folder().join("model"));

    let query =
        format!("sql \"SELECT ask('It rained.', 'What fell?', '{}')\"", server.url("model"));
    scratch.run(&query).fails(1, &["no credentials"]);
    assert_eq!(metadata.request_count(), 0);
    // The files are read, and turn out to be a bare encoder's.
    scratch.run(&format!("{query} --s3-instance-role")).fails(1, &["not trained"]);
}
