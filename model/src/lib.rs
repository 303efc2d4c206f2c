//! Encoders, BERTScore, the extractor and its trainer, and the baselines' models.
//!
//! One encoder serves BERT, ALBERT, DistilBERT, RoBERTa, XLM-RoBERTa and MPNet, for training and
//! inference. On the CPU a batch is its sequences laid end to end, so nothing is padded. A GPU runs
//! plain candle ops on padded batches. The [`Backend`] chooses.
//!
//! - [`ModelFiles`] fetches a model from the Hugging Face hub or a folder.
//! - [`Embedder`] turns texts into token vectors, for [`bertscore`] and for similarity.
//! - [`Extractor`] scores a document's sentences given keywords, and [`Trainer`] fine-tunes it.
//! - [`Reranker`] reads a question and a text together, and scores how well they match.
//! - [`Answerer`] finds the span of a text that answers a question.
//! - [`Generator`] writes text with BART.

mod answerer;
mod backend;
mod bart;
mod batch;
mod bertscore;
mod config;
mod dense;
mod design;
mod distances;
mod embedder;
mod encoder;
mod error;
mod extractor;
mod files;
mod fused;
mod head;
mod hub;
mod input;
mod kernels;
mod layer;
mod nearness;
mod optimiser;
mod padded;
mod parameter;
mod plain;
mod pooling;
mod reranker;
mod resident;
mod sentence;
mod speed;
mod tokenizer;
mod trainer;

#[cfg(test)]
mod tests;

pub use answerer::{Answer, Answerer, Question};
pub use backend::{Arithmetic, Backend, Device, Precision};
pub use bart::{Generator, Search};
pub use bertscore::{BertScore, Comparison, bertscore};
pub use config::Config;
pub use design::{Design, Layout, Pooling};
pub use embedder::{Embedder, TokenVectors};
pub use error::{Error, Result};
pub use extractor::{Document, Extractor};
pub use files::ModelFiles;
pub use head::HeadShape;
pub use hub::hub_commit;
pub use nearness::{dot, nearness};
pub use reranker::Reranker;
pub use sentence::Role;
pub use speed::matmul_flops;
pub use trainer::{Example, Trainer, Training, Update};
