//! Fine-tunes an extractor, one update at a time. The caller owns the data and the learning rate.

use candle_core::safetensors::SliceSafetensors;
use candle_core::{Device, Tensor, Var};

use crate::batch::Sequence;
use crate::encoder::Encoder;
use crate::kernels::dropout::Dropout;
use crate::kernels::pack::Format;
use crate::optimiser::Moments;
use crate::parameter::{Parameter, serialise};
use crate::{Document, Error, Extractor, Result};

/// About the most tokens that go forward and backward together. On a GPU, padding counts.
const PASS_TOKENS: usize = 2048;

#[derive(Clone, Copy, Debug)]
pub struct Training {
    pub dropout: f32,
    pub freeze_word_embeddings: bool,
    pub seed: u64,
}

/// A tokenized document with a label from 0 to 1 for each sentence that fits.
#[derive(Clone)]
pub struct Example {
    sequence: Sequence,
    labels: Vec<f32>,
}

impl Example {
    pub fn tokens(&self) -> usize {
        self.sequence.ids.len()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Update {
    /// Binary cross-entropy, summed over an example's sentences and averaged over examples.
    pub loss: f64,
    pub tokens: usize,
}

pub struct Trainer {
    extractor: Extractor,
    training: Training,
    /// One for each of `trained`.
    moments: Vec<Moments>,
    updates: u64,
    head_rate_factor: f64,
}

impl Trainer {
    pub fn new(mut extractor: Extractor, training: Training) -> Result<Self> {
        if extractor.encoder.backend().fused == Some(Format::Int8) {
            return Err(Error::Int8InTraining);
        }
        let (mut moments, fused) = (Vec::new(), extractor.encoder.backend().fused.is_some());
        for parameter in
            extractor.parameters_mut().skip(usize::from(training.freeze_word_embeddings))
        {
            parameter.make_trainable(fused)?;
            moments.push(Moments::new(parameter, fused)?);
        }
        Ok(Self { extractor, training, moments, updates: 0, head_rate_factor: 1.0 })
    }

    /// Trains the head at `factor` times the encoder's learning rate.
    pub fn with_head_rate_factor(self, factor: f64) -> Self {
        Self { head_rate_factor: factor, ..self }
    }

    pub fn extractor(&self) -> &Extractor {
        &self.extractor
    }

    /// How many updates are done.
    pub fn updates(&self) -> u64 {
        self.updates
    }

    /// Cuts the document at 512 tokens. It has at least one sentence, and a label for each.
    pub fn example(&self, document: Document<'_>, labels: &[f32]) -> Result<Example> {
        assert!(!labels.is_empty() && labels.len() == document.sentences.len());
        let sequence = self.extractor.input().cut(document)?;
        Ok(Example { labels: labels[..sequence.marks.len()].to_vec(), sequence })
    }

    /// Makes one update from the summed gradients of `batches`.
    pub fn update(&mut self, batches: &[impl AsRef<[Example]>], rate: f64) -> Result<Update> {
        let update = self.updates + 1;
        let dropout = Dropout::new(self.training.dropout, self.training.seed).at(update as usize);
        let mut loss = 0.0;
        let encoder = &self.extractor.encoder;
        // The process has one generator on the card, so nothing else may draw until this is done.
        let _turn = encoder.backend().turn();
        if !dropout.is_off() && encoder.backend().device.is_cuda() {
            encoder.backend().device.set_seed(dropout.seed())?;
        }
        for (index, pass) in
            batches.iter().flat_map(|batch| passes(batch.as_ref(), encoder)).enumerate()
        {
            loss += self.backward(pass, dropout.at(index))?;
        }
        if !loss.is_finite() {
            return Err(Error::Diverged { update });
        }
        let first_of_head = self.moments.len() - self.extractor.head.parameters().count();
        for (at, (parameter, moments)) in
            trained(&self.extractor).zip(&mut self.moments).enumerate()
        {
            let factor = if at < first_of_head { 1.0 } else { self.head_rate_factor };
            moments.step(parameter, rate * factor, update)?;
        }
        self.updates = update;
        let examples = || batches.iter().flat_map(AsRef::as_ref);
        Ok(Update {
            loss: loss / examples().count() as f64,
            tokens: examples().map(Example::tokens).sum(),
        })
    }

    /// Adds the batch's gradient to each parameter's, and returns its loss.
    pub(crate) fn backward(&self, batch: &[Example], dropout: Dropout) -> Result<f64> {
        let loss = self.loss(batch, dropout)?;
        let of_plain_ops = loss.backward()?;
        for parameter in trained(&self.extractor) {
            if let Some(gradient) = of_plain_ops.get(&parameter.values) {
                parameter.add_gradient(gradient)?;
            }
        }
        Ok(loss.to_scalar::<f32>()?.into())
    }

    pub(crate) fn loss(&self, batch: &[Example], dropout: Dropout) -> Result<Tensor> {
        let sequences: Vec<_> = batch.iter().map(|example| &example.sequence).collect();
        let sentences: Vec<_> = batch.iter().map(|example| example.labels.len()).collect();
        let Extractor { encoder, head, design, .. } = &self.extractor;
        let encode = |keep| encoder.forward(&sequences, keep, dropout.at(0));
        let pooled = design.pooling.pool(&sequences, head, encode)?;
        let logits = pooled.logits(head, 0, &sentences, dropout.at(1))?;
        let labels = batch.iter().flat_map(|example| example.labels.iter().copied());
        Ok(cross_entropy(&logits, &Tensor::from_iter(labels, logits.device())?)?)
    }

    /// The weights, the optimiser and the count of updates, from which dropout's masks follow.
    pub fn checkpoint(&self) -> Result<Vec<u8>> {
        let mut tensors =
            vec![("updates".to_owned(), Tensor::new(&[self.updates as i64], &Device::Cpu)?)];
        for (parameter, moments) in trained(&self.extractor).zip(&self.moments) {
            tensors.push((parameter.name().to_owned(), parameter.values.detach()));
            for index in 0..2 {
                tensors.push((moment_name(parameter, index), moments.get(index)?));
            }
        }
        serialise(tensors)
    }

    /// Goes back to a checkpoint of a trainer with the same model and settings, on any device.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<()> {
        let file = SliceSafetensors::new(checkpoint)?;
        for (parameter, moments) in trained(&self.extractor).zip(&mut self.moments) {
            Var::from_tensor(&parameter.values)?
                .set(&file.load(parameter.name(), parameter.values.device())?)?;
            for index in 0..2 {
                moments.set(index, &file.load(&moment_name(parameter, index), &Device::Cpu)?)?;
            }
        }
        self.updates = file.load("updates", &Device::Cpu)?.squeeze(0)?.to_scalar::<i64>()? as u64;
        Ok(())
    }
}

/// Cuts a batch into even parts that go forward and backward one after another. The gradient is
/// the same, and the activations' memory no longer grows with the batch.
fn passes<'a>(batch: &'a [Example], encoder: &Encoder) -> std::slice::Chunks<'a, Example> {
    let lengths = batch.iter().map(Example::tokens);
    let count = match encoder.backend().fused {
        // A wide model keeps more for each token, and needs fewer to keep its matmuls busy.
        Some(_) => {
            lengths.sum::<usize>().div_ceil((PASS_TOKENS * 384 / encoder.width()).min(PASS_TOKENS))
        }
        None => batch.len().div_ceil((PASS_TOKENS / lengths.max().unwrap_or(1)).max(1)),
    };
    batch.chunks(batch.len().div_ceil(count.max(1)).max(1))
}

pub(crate) fn trained(extractor: &Extractor) -> impl Iterator<Item = &Parameter> {
    extractor.parameters().filter(|parameter| parameter.is_trained())
}

fn moment_name(parameter: &Parameter, index: usize) -> String {
    format!("{}.moment{}", parameter.name(), index + 1)
}

/// Σ max(z, 0) − z·y + ln(1 + e^−|z|), which stays finite where candle's own gives NaN.
pub(crate) fn cross_entropy(logits: &Tensor, labels: &Tensor) -> candle_core::Result<Tensor> {
    let soft = (logits.abs()?.neg()?.exp()? + 1.0)?.log()?;
    ((logits.relu()? - (logits * labels)?)? + soft)?.sum_all()
}
