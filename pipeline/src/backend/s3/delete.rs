//! Deleting from a bucket.
//!
//! `object_store` deletes with the bulk call alone, which some servers lack. So that call is tried
//! once, and if it fails each file gets a plain `DELETE`.

use futures::{StreamExt, stream};
use object_store::aws::AmazonS3;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpRequestBody,
    ReqwestConnector,
};
use object_store::path::Path;
use object_store::signer::Signer;
use object_store::{Error as S3Error, ObjectStore, RetryConfig};

use super::{PATIENCE, S3, S3Result, found};
use crate::Result;
use crate::backend::each_at_once;
use crate::runtime::block_on;

pub(super) struct Deleter {
    /// Without retries, since the usual client repeats even "501 Not Implemented".
    bulk: AmazonS3,
    single: HttpClient,
}

impl S3 {
    pub fn delete(&self, paths: &[String]) -> Result<()> {
        let Some(first) = paths.first() else {
            return Ok(());
        };
        if self.connection.is_anonymous {
            return self
                .request("delete", first, async |_| self.in_bulk(&self.client, paths).await);
        }
        if block_on(async { self.in_bulk(&self.deleter()?.bulk, paths).await }).is_ok() {
            return Ok(());
        }
        let delete =
            |path: &String| self.request("delete", path, async |key| self.singly(key).await);
        each_at_once(paths, delete).map(drop)
    }

    async fn in_bulk(&self, client: &AmazonS3, paths: &[String]) -> S3Result<()> {
        let keys: Vec<_> = paths.iter().map(|path| self.key(path)).collect();
        let mut deleted = client.delete_stream(stream::iter(keys).boxed());
        while let Some(result) = deleted.next().await {
            found(result)?;
        }
        Ok(())
    }

    async fn singly(&self, key: &Path) -> S3Result<()> {
        let mut request = HttpRequest::new(HttpRequestBody::empty());
        *request.method_mut() = "DELETE".parse().map_err(failed)?;
        let url = self.client.signed_url(request.method().clone(), key, PATIENCE).await?;
        *request.uri_mut() = url.as_str().parse().map_err(failed)?;
        // Nothing has repeated this request yet, and `request` repeats what it finds interrupted.
        let passing = |cause: String| {
            failed(HttpError::new(HttpErrorKind::Interrupted, std::io::Error::other(cause)))
        };
        let response = self.deleter()?.single.execute(request).await;
        let status = response.map_err(|cause| passing(cause.to_string()))?.status();
        let answer = format!("the server answered {status}");
        match status.as_u16() {
            200..300 | 404 => Ok(()),
            408 | 429 | 500 | 502..=504 => Err(passing(answer)),
            _ => Err(failed(answer)),
        }
    }

    /// Made on first use, since most commands delete nothing.
    fn deleter(&self) -> S3Result<&Deleter> {
        if let Some(deleter) = self.deleter.get() {
            return Ok(deleter);
        }
        let builder = self.connection.builder.clone();
        let bulk = builder
            .with_credentials(self.client.credentials().clone())
            .with_retry(RetryConfig { max_retries: 0, ..RetryConfig::default() })
            .build()?;
        let single = ReqwestConnector::default().connect(&self.connection.http)?;
        Ok(self.deleter.get_or_init(|| Deleter { bulk, single }))
    }
}

fn failed(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> S3Error {
    S3Error::Generic { store: "S3", source: cause.into() }
}
