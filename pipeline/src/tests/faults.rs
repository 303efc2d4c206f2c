//! A bucket that misbehaves ends in a retry or a clear error, never in a wrong table.

use std::fs;
use std::time::Duration;

use aspectnews_test_support::Fault;

use super::conformance::large_file;
use super::place::Place;
use super::toy::*;
use super::{assert_has, message};
use crate::{Error, Folder, Request, Store, StoreOptions};

#[test]
fn server_errors_are_retried() {
    let (place, toy) = (Place::s3(), Toy::default());
    for request in
        ["list-type", "GET .parquet", "PUT .parquet", "PUT task-", "PUT manifest", "POST delete"]
    {
        place.server().inject_matching(Fault::Status(503), 2, request);
    }
    toy.run(&place.store());
    assert_eq!(place.server().faults_left(), 0);
    toy.assert_finished(&place.store(), "r");
}

#[test]
fn lasting_server_errors_name_the_file_and_lose_no_work() {
    let (place, toy) = (Place::s3(), Toy::default());
    place.server().inject_matching(Fault::Status(500), usize::MAX, "PUT task-000002");
    let error = message(toy.request(&place.store(), "r", &Request::default()));
    assert_has(&error, &["squares/main", "s3://test/a/b/steps/squares/", "500", "try again"]);
    assert_eq!(place.store().require_run("r").unwrap().rows::<Square>().unwrap(), []);

    place.server().clear_faults();
    toy.events();
    toy.run(&place.store());
    assert_eq!(toy.events()[..3], ["prepare", "task 2", "batch 0"]);
    toy.assert_finished(&place.store(), "r");
}

#[test]
fn an_unreachable_manifest_is_not_taken_for_a_missing_one() {
    let (place, toy) = (Place::s3(), Toy::default());
    toy.run(&place.store());
    place.server().inject_matching(Fault::Status(500), usize::MAX, "GET manifest");
    assert_has(&message(place.store().garbage()), &["cannot read", "manifest.json"]);
    assert_has(&message(place.store().require_run("r").unwrap().rows::<Square>()), &["500"]);
}

#[test]
fn time_outs_are_retried_even_for_create_only_writes() {
    let mut place = Place::s3();
    place.options =
        StoreOptions { timeout: Duration::from_millis(250), retries: 40, ..place.options };
    let (store, server) = (place.store(), place.server());
    for (path, fault) in [("stalled", Fault::Stall), ("unanswered", Fault::LoseAnswer)] {
        server.inject_matching(fault, 1, &format!("PUT {path}"));
        server.inject_matching(Fault::Stall, 1, &format!("GET {path}"));
        assert_eq!(store.backend().create(path, "mine".into()).unwrap(), "mine");
        assert_eq!(store.backend().get(path).unwrap().unwrap(), "mine");
    }
    assert_eq!(server.faults_left(), 0);
}

#[test]
fn a_server_that_never_answers_is_an_error() {
    let place = Place::s3();
    place.server().inject(Fault::Stall, usize::MAX);
    let options =
        StoreOptions { timeout: Duration::from_millis(50), retries: 1, ..place.options.clone() };
    assert_has(
        &message(Store::open(&place.location, &options)),
        &["cannot read s3://test/a/b/", "check the server"],
    );
}

#[test]
fn a_conflict_that_wrote_nothing_is_not_taken_for_a_commit() {
    let place = Place::s3();
    place.server().inject_matching(Fault::Status(409), 2, "PUT");
    place.store().backend().create("marker", "mine".into()).unwrap();
    assert_eq!(place.store().backend().get("marker").unwrap().unwrap(), "mine");
}

#[test]
fn cut_uploads_are_sent_again() {
    let (place, toy) = (Place::s3(), Toy::default());
    for request in ["PUT .parquet", "PUT task-", "PUT checkpoint", "PUT partNumber=1"] {
        place.server().inject_matching(Fault::CutUpload, 1, request);
    }
    let store = place.store();
    toy.run(&store);
    toy.assert_finished(&store, "r");
    store.backend().put("large", large_file()).unwrap();
    assert!(fs::read(place.server().folder().join("a/b/large")).unwrap() == large_file());
    assert_eq!(place.server().faults_left(), 0);
}

#[test]
fn a_failed_upload_in_parts_is_aborted_and_never_shows() {
    let place = Place::s3();
    place.server().inject_matching(Fault::Status(507), usize::MAX, "partNumber");
    assert_has(
        &message(place.store().backend().put("large", large_file())),
        &["cannot write", "507"],
    );
    assert!(
        place
            .server()
            .requests()
            .iter()
            .any(|line| line.starts_with("DELETE /test/a/b/large?uploadId"))
    );
    assert!(place.files(&[]).is_empty());
}

#[test]
fn a_server_without_the_bulk_delete_is_cleaned_file_by_file() {
    let (place, toy) = (Place::s3(), Toy::default());
    place.server().inject_matching(Fault::Status(501), usize::MAX, "POST delete");
    place.server().inject_matching(Fault::Status(503), 2, "DELETE");
    toy.run(&place.store());
    assert_eq!([place.files(&["checkpoint"]), place.files(&["running"])], [[""; 0]; 2]);

    let paths = ["odd name+&", "plain", "absent"].map(str::to_owned);
    paths[..2].iter().for_each(|path| place.store().backend().put(path, "x".into()).unwrap());
    place.delete(&paths);
    assert!(!place.files(&[]).iter().any(|path| paths.contains(path)));
}

#[test]
fn a_failed_clean_up_does_not_end_a_run_and_gc_makes_up_for_it() {
    let (place, toy) = (Place::s3(), Toy::default());
    for request in ["POST delete", "DELETE"] {
        place.server().inject_matching(Fault::Status(403), usize::MAX, request);
    }
    let store = place.store();
    toy.run(&store);
    toy.assert_finished(&store, "r");
    assert_has(&message(store.collect(&store.garbage().unwrap())), &["cannot delete", "403"]);
    place.server().clear_faults();
    store.collect(&store.garbage().unwrap()).unwrap();
    assert!(place.files(&["checkpoint"]).is_empty());
}

#[test]
fn a_bucket_that_ignores_create_only_writes_keeps_runs_but_not_answers() {
    let (place, toy) = (Place::s3(), Toy::default());
    place.server().inject(Fault::IgnoreCondition, usize::MAX);
    toy.run(&place.store());
    assert_has(&message(place.store().people().add("a", "yes")), &["If-None-Match", "--store"]);
    assert!(place.files(&["people/"]).is_empty());
    toy.assert_finished(&place.store(), "r");

    place.server().clear_faults();
    let (people, before) = (place.store().people(), place.server().requests().len());
    ["a", "b"].iter().for_each(|path| people.add(path, "yes").unwrap());
    let is_probe = |line: &&String| line.starts_with("PUT") && line.contains("aspectnews-store");
    assert_eq!(place.server().requests()[before..].iter().filter(is_probe).count(), 1);
}

#[test]
fn a_listing_goes_past_a_thousand_keys() {
    let place = Place::s3();
    let stories = place.server().folder().join("a/b/stories");
    fs::create_dir_all(&stories).unwrap();
    let names: Vec<_> = (0..1005).map(|index| format!("{index:04}")).collect();
    names.iter().for_each(|name| fs::write(stories.join(name), "").unwrap());

    let listed =
        Folder::open(&place.server().url("a/b/stories"), &place.options).unwrap().list("").unwrap();
    assert_eq!(listed.into_iter().map(|entry| entry.path).collect::<Vec<_>>(), names);
    assert!(place.server().requests().iter().any(|line| line.contains("continuation-token")));
}

/// The place's options with some variables replaced. An empty value unsets one.
fn with_variables(place: &Place, changes: &[(&str, &str)]) -> StoreOptions {
    let mut variables = place.server().env();
    // Were the check for credentials to fail, the client would ask this server and no other.
    variables.push(("AWS_METADATA_ENDPOINT".to_owned(), place.server().endpoint()));
    for (name, value) in changes {
        variables.retain(|(other, _)| other != name);
        variables.push((name.to_string(), value.to_string()));
    }
    StoreOptions { variables: Some(variables), ..place.options.clone() }
}

#[test]
fn missing_credentials_fail_before_any_request() {
    let place = Place::s3();
    let (id, secret) = (("AWS_ACCESS_KEY_ID", ""), ("AWS_SECRET_ACCESS_KEY", ""));
    for unset in [&[id, secret][..], &[id], &[secret]] {
        let options = with_variables(&place, unset);
        assert_has(
            &message(Store::open(&place.location, &options)),
            &[id.0, secret.0, "--s3-instance-role"],
        );
        assert!(matches!(
            Folder::open(&place.location, &options),
            Err(Error::NoCredentials { .. })
        ));
    }
    assert!(place.server().requests().is_empty());
}

#[test]
fn a_profile_gives_the_keys_and_the_server_or_says_why_not() {
    let (place, home) = (Place::s3(), tempfile::tempdir().unwrap());
    let own = std::collections::HashMap::<_, _>::from_iter(place.server().env());
    let [id, secret, endpoint] =
        ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ENDPOINT_URL"].map(|name| &own[name]);
    let keys = format!("aws_access_key_id={id}\r\naws_secret_access_key = {secret}\r\n");
    let credentials = format!(
        "\u{feff}[default]\r\n{keys}# A comment\r\n[role]\r\n{keys}\
         [wrong]\naws_access_key_id = {id}\naws_secret_access_key = no\n"
    );
    let config = format!(
        "[profile  lab]\n{keys}services = local\n[profile role]\nrole_arn = arn:aws:iam::1:role/r\n\
         [profile sso]\nsso_session = s\n\
         [services local]\ns3 =\n  endpoint_url = {endpoint}\nsts =\n  endpoint_url = no\n"
    );
    fs::create_dir(home.path().join(".aws")).unwrap();
    fs::write(home.path().join(".aws/credentials"), credentials).unwrap();
    fs::write(home.path().join(".aws/config"), config).unwrap();
    let options = |profile: &str, changes: &[(&str, &str)]| {
        let usual = [
            ("HOME", home.path().to_str().unwrap()),
            ("AWS_PROFILE", profile),
            ("AWS_ACCESS_KEY_ID", ""),
            ("AWS_SECRET_ACCESS_KEY", ""),
        ];
        with_variables(&place, &[&usual, changes].concat())
    };
    let open = |profile, changes| Store::open(&place.location, &options(profile, changes));

    for (profile, cause) in
        [("lap", "neither"), ("role", "role_arn"), ("sso", "export-credentials")]
    {
        assert_has(&message(open(profile, &[])), &[profile, cause]);
    }
    assert!(place.server().requests().is_empty());
    open("", &[]).unwrap();
    assert_has(&message(open("wrong", &[])), &["403"]);
    let keys = [("AWS_ACCESS_KEY_ID", id.as_str()), ("AWS_SECRET_ACCESS_KEY", secret)];
    open("wrong", &keys).unwrap();

    // The settings alone, so that a mistake here could send nothing to a real server.
    let unset = ["AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"].map(|name| (name, ""));
    let variables = options("lab", &unset).variables.unwrap().into_iter();
    let mut variables = variables.filter(|(_, value)| !value.is_empty()).collect();
    crate::backend::s3::profile::fill_in(&mut variables, false).unwrap();
    assert_eq!([&variables["AWS_ENDPOINT_URL"], &variables["AWS_ACCESS_KEY_ID"]], [endpoint, id]);
}

#[test]
fn a_wrong_key_bucket_or_endpoint_says_what_to_check() {
    let place = Place::s3();
    let open = |changes| message(Store::open(&place.location, &with_variables(&place, changes)));
    let wrong_key = open(&[("AWS_SECRET_ACCESS_KEY", "not-the-secret")]);
    assert_has(&wrong_key, &["check AWS_ACCESS_KEY_ID"]);
    assert!(!wrong_key.contains("not-the-secret"));
    assert_has(&open(&[("AWS_ENDPOINT_URL_S3", "127.0.0.1")]), &["not an http(s) URL"]);

    let runs = Store::open("s3://absent/store", &place.options).and_then(|store| store.runs());
    assert_has(&message(runs), &["s3://absent/store", "create the bucket"]);
    for location in ["s3://", "gs://bucket", ""] {
        assert_has(&message(Store::open(location, &place.options)), &["s3://BUCKET/PREFIX"]);
    }
}
