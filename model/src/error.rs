pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(
        "cannot download {url}: {reason}\n  check the model's name and the network, or give a folder that holds the model"
    )]
    Download { url: String, reason: String },

    #[error(
        "{model} is not in the cache, and HF_HUB_OFFLINE is set\n  unset it, or give a folder that holds the model"
    )]
    Offline { model: String },

    #[error(
        "cannot read {path}: {reason}\n  a model folder holds config.json, tokenizer.json and model.safetensors"
    )]
    Folder { path: String, reason: String },

    #[error(
        "{model} has the architecture `{found}`\n  use a BERT, ALBERT, DistilBERT, RoBERTa, XLM-RoBERTa or MPNet model"
    )]
    Architecture { model: String, found: String },

    #[error("{model} is not a usable model: {problem}")]
    Unusable { model: String, problem: String },

    #[error(
        "{model} is in model format {found}, and this version reads up to {known}\n  upgrade aspectnews"
    )]
    NewerFormat { model: String, found: u32, known: u32 },

    #[error(
        "{model} is an encoder that was not trained to summarize\n  give a model that `aspectnews run train` wrote"
    )]
    NotAnExtractor { model: String },

    #[error(
        "{model} was not trained to answer questions: it has no `qa_outputs` head\n  use a model tuned on SQuAD, such as distilbert/distilbert-base-cased-distilled-squad"
    )]
    NotAnAnswerer { model: String },

    #[error("{model} has the architecture `{found}`\n  use a BART model to generate text")]
    NotAGenerator { model: String, found: String },

    #[error("cannot generate: {0}")]
    Generate(String),

    #[error("{model} has layers 1 to {layers}, so there is no layer {asked}")]
    Layer { model: String, asked: usize, layers: usize },

    #[error("the loss is no longer a number at update {update}\n  lower the learning rate")]
    Diverged { update: u64 },

    #[error(
        "this build of aspectnews has no {device} support\n  build it with `--features {device}`, or leave --device out to run on the CPU"
    )]
    NotBuiltFor { device: &'static str },

    #[error(
        "cannot open a {device} GPU: {reason}\n  check the card and its driver, or leave --device out to run on the CPU"
    )]
    NoGpu { device: &'static str, reason: String },

    #[error(
        "the GPU cannot compute in {precision}: {reason}\n  bf16 needs compute capability 8.0, so an older card needs --precision f32; the driver must be as new as the toolkit"
    )]
    GpuFails { precision: crate::Precision, reason: String },

    #[error("int8 runs on the CPU only\n  leave --precision or --device out")]
    Int8OnGpu,

    #[error("a model cannot be trained in int8\n  train it in f32 or bf16")]
    Int8InTraining,

    #[error("cannot tokenize: {0}")]
    Tokenize(String),

    #[error(transparent)]
    Tensor(#[from] candle_core::Error),
}

impl Error {
    pub(crate) fn unusable(model: &str, problem: impl std::fmt::Display) -> Self {
        Self::Unusable { model: model.to_owned(), problem: problem.to_string() }
    }
}
