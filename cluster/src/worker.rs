//! An executor's side of each service.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anyhow::{Result, ensure};
use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use aspectnews_model::{Arithmetic, Backend, Device, ModelFiles};
use aspectnews_pipeline::{Job, Joined, STACK_BYTES, ShardAddress, Store, StoreOptions, say};
use aspectnews_summarize::{Portion, Settings, Summarizer};
use tokio::sync::oneshot;

use crate::failure;
use crate::plan::external;
use crate::service::{Reader, Service, json_rows};

/// Stores are opened with the executor's own credentials, by the same checks as everywhere else.
/// Ballista's S3 registry, which would ask the cloud's metadata address, is not compiled in.
#[derive(Debug)]
pub(crate) struct Worker {
    device: Device,
    options: StoreOptions,
    stores: Recent<String, Store>,
    steps: Recent<Job, Joined>,
    summarizers: Recent<(Reader, Arithmetic), Summarizer>,
}

impl Worker {
    pub fn new(device: Device, options: StoreOptions) -> Self {
        let (stores, steps, summarizers) = (Recent::new(), Recent::new(), Recent::new());
        Self { device, options, stores, steps, summarizers }
    }

    /// The work blocks, and starts runtimes of its own, so it gets a thread of its own.
    pub async fn serve(
        self: Arc<Self>,
        service: Arc<Service>,
        request: String,
        schema: SchemaRef,
    ) -> datafusion::error::Result<Vec<RecordBatch>> {
        let (send, reply) = oneshot::channel();
        thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let reply = self.reply(&service, &request, &schema).map_err(|error| {
                say(&format!("error in {service}: {error:#}"));
                failure::send(&error)
            });
            // Nobody listens once the executor is stopping.
            let _ = send.send(reply);
        })?;
        reply
            .await
            .map_err(|_| external(anyhow::anyhow!("an executor panicked, which is a bug")))?
    }

    fn reply(
        &self,
        service: &Service,
        request: &str,
        schema: &SchemaRef,
    ) -> Result<Vec<RecordBatch>> {
        let announce = || say(&format!("working on {service}"));
        match service {
            Service::Step(job) => {
                let joined = self.steps.get(job, || {
                    announce();
                    aspectnews_stages::join(
                        &Store::open(&job.store, &self.options)?,
                        job,
                        self.device,
                    )
                })?;
                joined.run(&serde_json::from_str(request)?)?;
                Ok(Vec::new())
            }
            Service::Read(reader, arithmetic) => {
                let summarizer = self.summarizers.get(&(reader.clone(), *arithmetic), || {
                    announce();
                    self.summarizer(reader, *arithmetic)
                })?;
                let (number, portion): (usize, Portion) = serde_json::from_str(request)?;
                Ok(vec![json_rows(&[(number, summarizer.read_portion(&portion)?)])?])
            }
            Service::Scan => {
                let shard: ShardAddress = serde_json::from_str(request)?;
                let open = || Ok(Store::open(&shard.store, &self.options)?);
                shard.read(&*self.stores.get(&shard.store, open)?, schema)
            }
        }
    }

    fn summarizer(&self, reader: &Reader, arithmetic: Arithmetic) -> Result<Summarizer> {
        let Reader { model: name, identity, encoder, encoder_digest, weights, .. } = reader.clone();
        let check = |name: &str, own: &str, theirs: &str| {
            ensure!(
                own == theirs,
                "the files of {name} are not those of the machine that asks\n  \
                 give every machine the same model files"
            );
            Ok(())
        };
        if let Some(digest) = encoder_digest {
            check(&encoder, &ModelFiles::fetch(&encoder)?.digest(), &digest)?;
        }
        let model = aspectnews_stages::models::open(&name, &self.options)?;
        let backend = Backend::for_inference(self.device, arithmetic)?;
        let summarizer = Summarizer::load(model, Settings { encoder, weights, backend })?;
        check(&name, summarizer.identity(), &identity)?;
        Ok(summarizer)
    }
}

/// The last few things that were loaded: enough for a few users at once, with memory bounded.
struct Recent<K, V>(Mutex<Vec<(K, Arc<V>)>>);

impl<K: Clone + PartialEq, V> Recent<K, V> {
    const KEPT: usize = 3;

    fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// Callers that come while it is loading wait for it.
    fn get(&self, key: &K, load: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let value = match entries.iter().position(|(other, _)| other == key) {
            Some(at) => entries.remove(at).1,
            None => Arc::new(load()?),
        };
        entries.insert(0, (key.clone(), Arc::clone(&value)));
        entries.truncate(Self::KEPT);
        Ok(value)
    }
}

impl<K, V> std::fmt::Debug for Recent<K, V> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Recent").finish_non_exhaustive()
    }
}
