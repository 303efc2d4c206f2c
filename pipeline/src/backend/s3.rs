//! A prefix in an S3 bucket.

mod connection;
mod delete;
pub(crate) mod profile;

use std::ops::Range;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use object_store::aws::AmazonS3;
use object_store::client::{HttpError, HttpErrorKind};
use object_store::path::Path;
use object_store::{Error as S3Error, ObjectStore, ObjectStoreExt, PutMode};

use self::connection::Connection;
use self::delete::Deleter;
use super::{Entry, StoreOptions, bad_location};
use crate::runtime::block_on;
use crate::{Error, Result};

/// Larger files move in parts of this size, so that the time-out bounds a part and not a file.
/// S3 wants 5 MiB or more, and some servers want all parts but the last to be equal.
const PART_BYTES: usize = 8 << 20;
const PARTS_IN_FLIGHT: usize = 4;
/// No retry starts later than this after the first try: signatures expire.
const PATIENCE: Duration = Duration::from_secs(180);
/// The longest pause between tries, as a multiple of the first.
const BACKOFF_GROWTH: u32 = 50;

type S3Result<T> = object_store::Result<T>;

pub(crate) struct S3 {
    client: AmazonS3,
    connection: Box<Connection>,
    deleter: OnceLock<Deleter>,
    bucket: String,
    prefix: Path,
    retries: usize,
    backoff: Duration,
}

impl S3 {
    pub fn open(location: &str, bucket_and_prefix: &str, options: &StoreOptions) -> Result<Self> {
        let (bucket, prefix) = bucket_and_prefix.split_once('/').unwrap_or((bucket_and_prefix, ""));
        if bucket.is_empty()
            || !bucket.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c))
        {
            return Err(bad_location(location, "it names no valid bucket"));
        }
        let prefix = Path::parse(prefix).map_err(|cause| bad_location(location, cause))?;
        let connection = Box::new(Connection::new(location, bucket, options)?);
        let client = connection.builder.clone().build();
        let client = client.map_err(|cause| bad_location(location, cause))?;
        let (retries, backoff) = (options.retries, options.backoff);
        Ok(S3 {
            client,
            connection,
            deleter: OnceLock::new(),
            bucket: bucket.to_owned(),
            prefix,
            retries,
            backoff,
        })
    }

    pub fn locate(&self, path: &str) -> String {
        let parts = [&self.bucket, self.prefix.as_ref(), path];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        format!("s3://{}", parts.join("/"))
    }

    pub fn exists(&self) -> Result<bool> {
        self.request("list", "", async |key| {
            Ok(self.client.list(Some(key)).try_next().await?.is_some())
        })
    }

    pub fn get(&self, path: &str) -> Result<Option<Bytes>> {
        let read = async |key: &Path| {
            let mut bytes = Vec::new();
            self.stream(key, |part| bytes.extend_from_slice(part)).await?;
            Ok(bytes.into())
        };
        self.request("read", path, async |key| found(read(key).await))
    }

    pub fn size(&self, path: &str) -> Result<Option<u64>> {
        self.request("read", path, async |key| {
            found(self.client.head(key).await.map(|meta| meta.size))
        })
    }

    pub fn get_range(&self, path: &str, range: Range<u64>) -> Result<Option<Bytes>> {
        let read = async |key: &Path| {
            let end = range.end.min(self.client.head(key).await?.size);
            let mut bytes = Vec::new();
            self.stream_range(key, range.start..end, |part| bytes.extend_from_slice(part)).await?;
            Ok(bytes.into())
        };
        self.request("read", path, async |key| found(read(key).await))
    }

    pub fn digest(&self, path: &str) -> Result<Option<String>> {
        let read = async |key: &Path| {
            let mut hasher = blake3::Hasher::new();
            self.stream(key, |part| _ = hasher.update(part)).await?;
            Ok(hasher.finalize().to_hex().to_string())
        };
        self.request("read", path, async |key| found(read(key).await))
    }

    async fn stream(&self, key: &Path, mut each: impl FnMut(&[u8])) -> S3Result<()> {
        let whole = self.client.get(key).await?;
        let size = whole.meta.size;
        if size <= PART_BYTES as u64 {
            each(&whole.bytes().await?);
            return Ok(());
        }
        drop(whole);
        self.stream_range(key, 0..size, each).await
    }

    async fn stream_range(
        &self,
        key: &Path,
        range: Range<u64>,
        mut each: impl FnMut(&[u8]),
    ) -> S3Result<()> {
        let end = range.end;
        let mut parts = stream::iter(range.step_by(PART_BYTES))
            .map(|start| self.client.get_range(key, start..end.min(start + PART_BYTES as u64)))
            .buffered(PARTS_IN_FLIGHT);
        while let Some(part) = parts.try_next().await? {
            each(&part);
        }
        Ok(())
    }

    pub fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        let objects: Vec<_> = self
            .request("list", folder, async |key| self.client.list(Some(key)).try_collect().await)?;
        let skip = self.prefix.as_ref().len();
        let entries = objects.into_iter().filter_map(|object| {
            let path = object.location.as_ref().get(skip..)?.trim_start_matches('/');
            // Consoles mark a folder with an empty object under the folder's own name.
            (path != folder).then(|| Entry {
                path: path.to_owned(),
                size: object.size,
                modified: object.last_modified.into(),
            })
        });
        Ok(entries.collect())
    }

    pub fn put(&self, path: &str, bytes: Bytes) -> Result<()> {
        self.request("write", path, async |key| {
            if bytes.len() <= PART_BYTES {
                self.client.put(key, bytes.clone().into()).await.map(drop)
            } else {
                self.put_in_parts(key, &bytes).await
            }
        })
    }

    async fn put_in_parts(&self, key: &Path, bytes: &Bytes) -> S3Result<()> {
        let mut upload = self.client.put_multipart(key).await?;
        let mut result = stream::iter(bytes.chunks(PART_BYTES))
            .map(|part| upload.put_part(bytes.slice_ref(part).into()))
            .buffer_unordered(PARTS_IN_FLIGHT)
            .try_collect::<()>()
            .await;
        if result.is_ok() {
            result = upload.complete().await.map(drop);
        }
        if result.is_err() {
            // Parts are billed until aborted. The first failure is still the one to report.
            let _ = upload.abort().await;
        }
        result
    }

    pub fn create(&self, path: &str, bytes: Bytes) -> Result<Bytes> {
        self.request("write", path, async |key| {
            match self.client.put_opts(key, bytes.clone().into(), PutMode::Create.into()).await {
                Ok(_) => Ok(bytes.clone()),
                // The file may be another's, or ours from a try whose answer was lost, or absent
                // because two writes collided and both failed. Only reading it tells.
                Err(conflict @ S3Error::AlreadyExists { .. }) => {
                    match found(self.client.get(key).await)? {
                        Some(first) => first.bytes().await,
                        None => Err(conflict),
                    }
                }
                Err(other) => Err(other),
            }
        })
    }

    /// Whether a create-only write of `bytes` is refused, given that `path` holds them already.
    pub fn refuses_to_replace(&self, path: &str, bytes: Bytes) -> Result<bool> {
        self.request("write", path, async |key| {
            match self.client.put_opts(key, bytes.clone().into(), PutMode::Create.into()).await {
                Err(S3Error::AlreadyExists { .. }) => Ok(true),
                written => written.map(|_| false),
            }
        })
    }

    fn key(&self, path: &str) -> S3Result<Path> {
        // `parse` keeps a name as it is spelled, where `Path::from` would escape it.
        Ok(Path::parse(format!("{}/{path}", self.prefix))?)
    }

    /// Runs `send`, and repeats it after the failures that the client does not retry itself.
    fn request<T>(
        &self,
        action: &'static str,
        path: &str,
        send: impl AsyncFn(&Path) -> S3Result<T>,
    ) -> Result<T> {
        let started = Instant::now();
        let result = self.key(path).and_then(|key| {
            block_on(async {
                let mut pause = self.backoff;
                for _ in 0..self.retries {
                    match send(&key).await {
                        Err(cause) if is_transient(&cause) && started.elapsed() < PATIENCE => {}
                        result => return result,
                    }
                    tokio::time::sleep(pause).await;
                    pause = (pause * 2).min(self.backoff * BACKOFF_GROWTH);
                }
                send(&key).await
            })
        });
        result.map_err(|cause| Error::S3 { action, path: self.locate(path), cause: cause.into() })
    }
}

/// The client leaves a conditional put alone once it may have reached the server, and gives up on
/// transport errors that it cannot classify. Every request here is safe to repeat.
fn is_transient(error: &S3Error) -> bool {
    let first: &(dyn std::error::Error + 'static) = error;
    let mut causes = std::iter::successors(Some(first), |cause| cause.source());
    let transport = causes.find_map(|cause| cause.downcast_ref::<HttpError>());
    matches!(error, S3Error::AlreadyExists { .. })
        || transport.is_some_and(|cause| {
            !matches!(cause.kind(), HttpErrorKind::Connect | HttpErrorKind::Request)
        })
}

fn found<T>(result: S3Result<T>) -> S3Result<Option<T>> {
    match result {
        // A mistyped bucket must not look like an empty store.
        Err(cause @ S3Error::NotFound { .. }) if !cause.to_string().contains("NoSuchBucket") => {
            Ok(None)
        }
        other => other.map(Some),
    }
}
