//! A profile of `~/.aws/credentials` and `~/.aws/config`, as the variables that it stands for.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;

use ini::{Ini, ParseOption};

use crate::{Error, Result};

type Variables = BTreeMap<String, String>;

const KEYS: [&str; 2] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"];
/// Settings with which a profile gets its keys from another service or program.
const INDIRECT: [&str; 4] = ["role_arn", "sso_session", "sso_start_url", "credential_process"];

/// Adds what the profile says and `variables` do not. The home folder too comes from `variables`,
/// so a caller who gives its own is never handed the user's keys.
pub(crate) fn fill_in(variables: &mut Variables, instance_role: bool) -> Result<()> {
    let has = |name: &str| variables.contains_key(name);
    // With half a pair of keys, the profile's would act as somebody other than was meant.
    let has_keys = KEYS.into_iter().any(has);
    let named = variables.get("AWS_PROFILE").or(variables.get("AWS_DEFAULT_PROFILE"));
    if has_keys && named.is_none() {
        return Ok(());
    }
    let name = named.map_or("default", String::as_str);
    let is_anonymous = variables.get("AWS_SKIP_SIGNATURE").is_some_and(|value| value == "true");
    let needs_keys = !has_keys && !is_anonymous && (named.is_some() || !instance_role);
    let unusable = |problem: String| Error::AwsProfile { name: name.to_owned(), problem };

    let config = read(variables, "AWS_CONFIG_FILE", "config").map_err(unusable)?;
    let credentials =
        read(variables, "AWS_SHARED_CREDENTIALS_FILE", "credentials").map_err(unusable)?;
    let sections = [
        section(&config, &["default"]).filter(|_| name == "default"),
        section(&config, &["profile", name]),
        section(&credentials, &[name]),
    ];
    if needs_keys && named.is_some() && sections.iter().all(Option::is_none) {
        return Err(unusable("neither ~/.aws/credentials nor ~/.aws/config has it".to_owned()));
    }
    let mut profile: Variables = sections.into_iter().flatten().flatten().collect();
    let services = profile.get("services").and_then(|it| section(&config, &["services", it]));
    profile.extend(services.into_iter().flatten());

    let mut found = Vec::new();
    let has_own_keys =
        profile.contains_key("aws_access_key_id") && !profile.contains_key("role_arn");
    if has_own_keys && !has_keys {
        found.extend(
            ["aws_access_key_id", "aws_secret_access_key", "aws_session_token"]
                .map(|key| (key.to_uppercase(), profile.get(key))),
        );
    } else if needs_keys && let Some(key) = INDIRECT.iter().find(|key| profile.contains_key(**key))
    {
        return Err(unusable(format!(
            "it uses {key}, and only stored keys are read\n  \
             run: eval \"$(aws configure export-credentials --profile {name} --format env)\""
        )));
    }
    if !has("AWS_REGION") && !has("AWS_DEFAULT_REGION") {
        found.push(("AWS_REGION".to_owned(), profile.get("region")));
    }
    if !["AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"].into_iter().any(has) {
        let endpoint = profile.get("s3.endpoint_url").or(profile.get("endpoint_url"));
        found.push(("AWS_ENDPOINT_URL".to_owned(), endpoint));
    }
    for (name, value) in found {
        match value {
            Some(value) => variables.insert(name, value.clone()),
            None => variables.remove(&name),
        };
    }
    Ok(())
}

/// A file that is not there is an empty one.
fn read(variables: &Variables, variable: &str, usual: &str) -> Result<Ini, String> {
    let home = variables.get("HOME").or(variables.get("USERPROFILE")).map(PathBuf::from);
    let path = match variables.get(variable) {
        Some(path) if !path.starts_with("~/") => Some(PathBuf::from(path)),
        Some(path) => home.map(|home| home.join(&path[2..])),
        None => home.map(|home| home.join(".aws").join(usual)),
    };
    let Some(path) = path else { return Ok(Ini::new()) };
    let text = match std::fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        text => text.map_err(|error| format!("cannot read {}: {error}", path.display()))?,
    };
    let as_written =
        ParseOption { enabled_quote: false, enabled_escape: false, ..ParseOption::default() };
    Ini::load_from_str_opt(text.trim_start_matches('\u{feff}'), as_written)
        .map_err(|error| format!("{} is malformed at line {}", path.display(), error.line))
}

/// The settings under the heading made of `words`. The `endpoint_url` under a line such as `s3 =` is
/// that service's alone, and is given as `s3.endpoint_url`.
fn section(file: &Ini, words: &[&str]) -> Option<Vec<(String, String)>> {
    let is_wanted = |heading: &str| heading.split_whitespace().eq(words.join(" ").split(' '));
    let (_, lines) = file.iter().find(|(heading, _)| heading.is_some_and(is_wanted))?;
    let (mut settings, mut service) = (Vec::new(), String::new());
    for (key, value) in lines.iter() {
        match key.to_lowercase().as_str() {
            key if value.is_empty() && !key.starts_with("aws_") => service = format!("{key}."),
            _ if value.is_empty() => {}
            key @ "endpoint_url" => settings.push((format!("{service}{key}"), value.to_owned())),
            key => settings.push((key.to_owned(), value.to_owned())),
        }
    }
    Some(settings)
}
