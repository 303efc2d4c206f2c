//! The encoder: the families differ only in their embeddings, their names, and MPNet's bias.

use std::sync::Arc;

use candle_core::Tensor;
use rayon::prelude::*;

use crate::batch::{Sequence, Spans, by_budget, by_length, end_to_end};
use crate::config::Family;
use crate::distances::DistanceBias;
use crate::fused::{self, Packed};
use crate::kernels::dropout::Dropout;
use crate::parameter::{Parameter, Weights};
use crate::{Backend, Config, Result, padded, plain};

/// The tokens to return vectors for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    All,
    /// Only each sequence's marks, which spares the last layer most of its work.
    Marks,
}

pub(crate) struct Encoder {
    config: Config,
    backend: Backend,
    words: Parameter,
    positions: Parameter,
    segments: Option<Parameter>,
    norm: Parameter,
    /// ALBERT's map from its narrow embeddings to the hidden width.
    widen: Option<Parameter>,
    bias: Option<Arc<DistanceBias>>,
    /// ALBERT has one, which it applies `depth` times.
    layers: Vec<Parameter>,
    /// The layers packed once and for all; empty while they are being trained.
    packed: Vec<Arc<Packed>>,
    depth: usize,
}

impl Encoder {
    /// Loads the first `depth` layers.
    pub fn load(
        config: Config,
        weights: &Weights<'_>,
        depth: usize,
        backend: &Backend,
    ) -> Result<Self> {
        let (width, hidden, shape) =
            (config.embedding_width(), config.hidden_size, config.layer_shape());
        let table = |name: &str, rows| {
            weights.one(format!("embeddings.{name}_embeddings.weight"), &[rows, width])
        };
        let pair = |name: &str, shape: &[usize]| {
            weights.joined(vec![
                (format!("{name}.weight"), shape.to_vec()),
                (format!("{name}.bias"), vec![shape[0]]),
            ])
        };
        let albert = config.family == Family::Albert;
        let layers: Vec<_> = (0..if albert { 1 } else { depth })
            .into_par_iter()
            .map(|index| weights.joined(shape.parts(config.family, index)))
            .collect::<Result<_>>()?;
        let pack = |layer: &Parameter, format| {
            fused::with_values(&layer.values, |values| Arc::new(Packed::new(values, shape, format)))
        };
        let packed = layers.iter().filter_map(|layer| Some(pack(layer, backend.fused?)));
        Ok(Self {
            words: table("word", config.vocab_size)?,
            positions: table("position", config.max_position_embeddings)?,
            segments: (config.segments() > 0)
                .then(|| table("token_type", config.segments()))
                .transpose()?,
            norm: pair("embeddings.LayerNorm", &[width])?,
            widen: albert
                .then(|| pair("encoder.embedding_hidden_mapping_in", &[hidden, width]))
                .transpose()?,
            bias: (config.family == Family::MpNet)
                .then(|| DistanceBias::load(weights, shape.heads).map(Arc::new))
                .transpose()?,
            packed: packed.collect::<candle_core::Result<_>>()?,
            layers,
            depth,
            config,
            backend: backend.clone(),
        })
    }

    pub fn width(&self) -> usize {
        self.config.hidden_size
    }

    /// A row for each token of the vocabulary.
    pub fn word_embeddings(&self) -> &Tensor {
        &self.words.values
    }

    /// The word embeddings come first.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        [&self.words, &self.positions, &self.norm]
            .into_iter()
            .chain(&self.segments)
            .chain(&self.widen)
            .chain(&self.layers)
            .chain(self.bias.as_ref().map(|bias| &bias.table))
    }

    /// Those of `parameters` that can be trained. Whoever changes them outdates the packed copies.
    pub fn parameters_mut(&mut self) -> impl Iterator<Item = &mut Parameter> {
        self.packed.clear();
        let embeddings = [&mut self.words, &mut self.positions, &mut self.norm];
        embeddings
            .into_iter()
            .chain(&mut self.segments)
            .chain(&mut self.widen)
            .chain(&mut self.layers)
    }

    pub fn backend(&self) -> &Backend {
        &self.backend
    }

    /// As `forward` at inference, for one or more sequences, which it cuts into batches.
    pub fn forward_all(&self, sequences: &[&Sequence], keep: Keep) -> Result<Tensor> {
        let forward = |batch: Vec<_>| self.forward(&batch, keep, Dropout::OFF);
        if self.backend.fused.is_some() {
            let batches = by_budget(sequences.iter().copied()).into_par_iter().with_max_len(1);
            return Ok(Tensor::cat(&batches.map(forward).collect::<Result<Vec<_>>>()?, 0)?);
        }
        let batches = by_length(sequences);
        let kept = |at: usize| match keep {
            Keep::All => sequences[at].ids.len(),
            Keep::Marks => sequences[at].marks.len(),
        };
        let order = batches.concat();
        let mut spans: Vec<_> =
            order.iter().zip(end_to_end(order.iter().map(|at| kept(*at)))).collect();
        spans.sort_by_key(|(at, _)| **at);
        let rows = spans.into_iter().flat_map(|(_, span)| span).map(|row| row as u32);

        let _turn = self.backend.turn();
        let batch = |batch: &Vec<usize>| forward(batch.iter().map(|at| sequences[*at]).collect());
        let sorted = Tensor::cat(&batches.iter().map(batch).collect::<Result<Vec<_>>>()?, 0)?;
        Ok(sorted.index_select(&Tensor::from_iter(rows, sorted.device())?, 0)?)
    }

    /// Returns `[kept tokens, hidden]`, sequence after sequence.
    pub fn forward(&self, batch: &[&Sequence], keep: Keep, dropout: Dropout) -> Result<Tensor> {
        let shape = self.config.layer_shape();
        let biased = |spans| Arc::new(Spans { bias: self.bias.clone(), ..spans });
        let all = biased(Spans::all(batch.iter().map(|sequence| sequence.ids.len())));
        let last = if keep == Keep::Marks { biased(Spans::marks(batch)) } else { all.clone() };
        let layers = (1..=self.depth)
            .map(|depth| ((depth - 1) % self.layers.len(), depth == self.depth, dropout.at(depth)));
        let mut hidden = self.embed(batch, dropout.at(0))?; // [tokens, hidden]
        if let Some(format) = self.backend.fused {
            for (index, is_last, dropout) in layers {
                let (parameters, packed) = (&self.layers[index], self.packed.get(index).cloned());
                let spans = Arc::clone(if is_last { &last } else { &all });
                hidden = fused::layer(&hidden, parameters, packed, shape, format, spans, dropout)?;
            }
            return Ok(hidden);
        }
        let device = &self.backend.device;
        let (all, last) = (padded::Batch::new(&all, device)?, padded::Batch::new(&last, device)?);
        hidden = all.tokens.pad(&hidden)?;
        for (index, is_last, dropout) in layers {
            let (parameters, batch) =
                (&self.layers[index].values, if is_last { &last } else { &all });
            hidden = padded::layer(&hidden, parameters, shape, batch, dropout, &self.backend)?;
        }
        Ok(last.queries.unpad(&hidden)?)
    }

    fn embed(&self, batch: &[&Sequence], dropout: Dropout) -> Result<Tensor> {
        let first = self.config.first_position() as u32;
        let words = batch.iter().flat_map(|sequence| sequence.ids.iter().copied());
        let positions = batch.iter().flat_map(|sequence| first..first + sequence.ids.len() as u32);
        let mut tables = vec![
            (self.words.clone(), words.collect()),
            (self.positions.clone(), positions.collect()),
        ];
        if let Some(table) = &self.segments {
            // RoBERTa has only segment 0.
            let last = self.config.segments() as u32 - 1;
            let segments = batch.iter().flat_map(|sequence| &sequence.segments);
            tables.push((table.clone(), segments.map(|segment| last.min(*segment)).collect()));
        }
        let epsilon = self.config.layer_shape().epsilon;
        let normed = match self.backend.fused {
            Some(_) => fused::embed(tables, &self.norm, epsilon, dropout)?,
            None => plain::embed(&tables, &self.norm.values, epsilon, dropout)?,
        };
        Ok(match &self.widen {
            Some(widen) => plain::linear(&normed, &widen.values)?,
            None => normed,
        })
    }
}
