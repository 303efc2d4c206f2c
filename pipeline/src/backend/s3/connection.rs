//! How to reach a bucket: its server, its credentials and the client's limits.

use std::collections::{BTreeMap, HashMap};

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::{BackoffConfig, ClientConfigKey, ClientOptions, RetryConfig};

use super::{BACKOFF_GROWTH, PATIENCE, profile};
use crate::backend::{StoreOptions, bad_location};
use crate::{Error, Result};

pub(super) struct Connection {
    pub builder: AmazonS3Builder,
    /// The options that `builder` has, for a request that its client cannot make.
    pub http: ClientOptions,
    /// Its requests are not signed. Asking it for credentials would ask the cloud's metadata address.
    pub is_anonymous: bool,
}

impl Connection {
    pub fn new(location: &str, bucket: &str, options: &StoreOptions) -> Result<Self> {
        let variables = options.variables.clone().unwrap_or_else(|| {
            std::env::vars_os()
                .filter_map(|(name, value)| {
                    Some((name.into_string().ok()?, value.into_string().ok()?))
                })
                .collect()
        });
        let mut variables: BTreeMap<_, _> =
            variables.into_iter().filter(|(_, value)| !value.is_empty()).collect();
        profile::fill_in(&mut variables, options.instance_role)?;
        let settings: HashMap<Key, String> = variables
            .into_iter()
            .filter(|(name, _)| name.starts_with("AWS_"))
            .filter_map(|(name, value)| Some((name.to_ascii_lowercase().parse().ok()?, value)))
            .collect();

        // Without this check the client would ask the cloud's metadata address for credentials.
        let has_keys =
            [Key::AccessKeyId, Key::SecretAccessKey].iter().all(|key| settings.contains_key(key));
        let is_anonymous = settings.get(&Key::SkipSignature).is_some_and(|value| value == "true");
        if !(has_keys || is_anonymous || options.instance_role) {
            return Err(Error::NoCredentials { location: location.to_owned() });
        }

        let endpoint = settings.get(&Key::S3Endpoint).or(settings.get(&Key::Endpoint));
        if let Some(endpoint) = endpoint
            && !url::Url::parse(endpoint).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
        {
            let problem = format!("AWS_ENDPOINT_URL is {endpoint:?}, which is not an http(s) URL");
            return Err(bad_location(location, problem));
        }
        let mut http = ClientOptions::new()
            // Whoever names an http:// endpoint means it, as with the AWS tools.
            .with_allow_http(endpoint.is_some_and(|endpoint| endpoint.starts_with("http://")))
            .with_config(ClientConfigKey::Timeout, format!("{}ms", options.timeout.as_millis()));
        let mut builder = AmazonS3Builder::new().with_retry(RetryConfig {
            backoff: BackoffConfig {
                init_backoff: options.backoff,
                max_backoff: options.backoff * BACKOFF_GROWTH,
                base: 2.0,
            },
            max_retries: options.retries,
            retry_timeout: PATIENCE,
        });
        for (key, value) in settings {
            match key {
                Key::Client(key) => http = http.with_config(key, value),
                key => builder = builder.with_config(key, value),
            }
        }
        let builder = builder.with_client_options(http.clone()).with_bucket_name(bucket);
        Ok(Self { builder, http, is_anonymous })
    }
}
