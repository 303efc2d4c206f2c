use std::path::Path;

use anyhow::{Result, bail};
use aspectnews_stages::{Misuse, SystemName, keep_vectors, models};
use aspectnews_summarize::{AskModel, Model, Semantic, Settings, Summarizer};

use crate::{Global, cluster};

pub fn untrained() -> String {
    Model::untrained_names().join(", ")
}

/// What `--model` names.
pub fn named_model(name: &str, global: &Global) -> Result<Model> {
    if let Some(model) = Model::untrained(name) {
        return Ok(model);
    }
    if let Some(model) = models::ask_model(name, &global.store_options())? {
        return Ok(Model::Ask(Box::new(model)));
    }
    if !name.contains('/')
        && !Path::new(name).is_dir()
        && !SystemName::parse(name).is_some_and(|system| system.is_trained())
    {
        bail!(Misuse(format!(
            "there is no model {name}\n  give {}, a trained system such as aosumm, or its folder",
            untrained()
        )))
    }
    Ok(Model::Trained(global.model_files(name)?))
}

// The pretrained models under a system.
#[derive(clap::Args)]
pub struct Encoders {
    #[arg(long, value_name = "NAME|DIR", help_heading = "Model",
          help = format!("The sentence encoder [default: a taught model's own, or {}]", Semantic::MODEL))]
    encoder: Option<String>,
    #[arg(long, value_name = "NAME|DIR|none", help_heading = "Model",
          help = format!("The cross-encoder of ask [default: a taught model's own, or {}]", AskModel::RERANKER))]
    reranker: Option<String>,
}

impl Encoders {
    pub fn settings(&self, global: &Global) -> Result<Settings> {
        let encoder = self.encoder.as_deref().unwrap_or(Semantic::MODEL).to_owned();
        Ok(Settings { encoder, backend: global.backend()?, ..Settings::default() })
    }

    /// With the store as a cache of sentence vectors, if one was named.
    pub fn load(&self, model: Model, settings: Settings, global: &Global) -> Result<Summarizer> {
        let model = model.with_encoders(self.encoder.as_deref(), self.reranker.as_deref());
        let summarizer = Summarizer::load(model, settings)?;
        if global.store_given() {
            keep_vectors(&summarizer, &global.store()?)?;
        }
        Ok(summarizer)
    }

    /// As [`Encoders::load`], for a model that reads on the cluster if one is chosen.
    pub fn load_for(
        &self,
        cluster: &cluster::Choice,
        (name, model): (&str, Model),
        mut settings: Settings,
        ranks_by_topic: bool,
        global: &Global,
    ) -> Result<Summarizer> {
        let Some(cluster) = cluster.connect()? else { return self.load(model, settings, global) };
        if self.reranker.is_some() {
            bail!(Misuse(
                "a cluster takes its reranker from the model; leave --reranker out".to_owned()
            ));
        }
        let address = match Model::untrained(name) {
            Some(_) => name.to_owned(),
            None => global.model_address(name)?,
        };
        let summarizer = self.load(model, settings.clone(), global)?;
        settings.encoder = global.model_address(&settings.encoder)?;
        cluster.read_for(
            summarizer,
            address,
            settings,
            global.precision_or_fastest(),
            ranks_by_topic,
        )
    }
}
