//! Joins a system's samples with their sentences and labels.
//!
//! As a table of its own, it also spares a system a retraining when only others' samples change:
//! `bertsum`'s examples are the same at any keyword intensity.

use anyhow::Result;
use aspectnews_pipeline::{Inputs, Map, Output, Work};
use aspectnews_schemas::{Example, Label, Sample};
use serde::Serialize;

use crate::shared::shards::{self, Texts};

#[derive(Serialize)]
pub(crate) struct GatherExamples {
    #[serde(skip)]
    pub texts: Texts,
    pub system: String,
    /// The kinds of sample that it trains on.
    pub kinds: Vec<&'static str>,
}

impl Map for GatherExamples {
    const VERSION: u32 = 1;
    type Task = usize;
    type Shared = ();

    fn tasks(&self, inputs: &Inputs) -> Result<Vec<Work<usize>>> {
        self.texts.tasks(inputs)
    }

    fn prepare(&self, _: &Inputs) -> Result<()> {
        Ok(())
    }

    fn run(&self, (): &(), shard: &usize, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let (samples, labels) = (inputs.shard::<Sample>(*shard)?, inputs.shard::<Label>(*shard)?);
        let (mut samples, mut labels) = (samples.as_slice(), labels.as_slice());
        let mut examples = Vec::new();
        for article in self.texts.shard(inputs, *shard)? {
            for sample in
                shards::take_while(&mut samples, |sample| sample.article_id == article.article_id)
            {
                let own =
                    shards::take_while(&mut labels, |label| label.sample_id == sample.sample_id);
                if self.kinds.contains(&sample.kind.as_str()) {
                    examples.push(Example {
                        system: self.system.clone(),
                        sample_id: sample.sample_id.clone(),
                        keywords: sample.keywords.clone(),
                        sentences: article.sentences[..own.len()].to_vec(),
                        labels: own.iter().map(|label| label.label).collect(),
                    });
                }
            }
        }
        output.write(examples)
    }
}
