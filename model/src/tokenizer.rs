//! Text to token ids. Markers are added by id, never by name, so text cannot spell one.

use std::ops::Range;

use crate::config::Family;
use crate::{Config, Error, ModelFiles, Result};

/// No token is longer, so text beyond a limit of tokens times this need not be read.
pub(crate) const TOKEN_BYTES: usize = 128;

pub(crate) struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// RoBERTa spells a word differently at the start of a text; a space gives its usual form.
    leading_space: bool,
    pub cls: u32,
    pub sep: u32,
    /// What stands before the keywords: `[unused6]`, or the mask token where there is none.
    pub keyword_marker: u32,
    pub max_tokens: usize,
}

impl Tokenizer {
    pub fn load(files: &ModelFiles, config: &Config) -> Result<Self> {
        let unusable = |problem: &dyn std::fmt::Display| {
            Error::unusable(&files.name, format!("tokenizer.json: {problem}"))
        };
        let mut inner = tokenizers::Tokenizer::from_bytes(&files.tokenizer)
            .map_err(|error| unusable(&error))?;
        // Some files ask for padding and a cut at 128 tokens.
        inner.with_padding(None).with_truncation(None).map_err(|error| unusable(&error))?;
        inner.set_encode_special_tokens(true);
        if inner.get_vocab_size(false) > config.vocab_size {
            return Err(unusable(&"it has more tokens than the model has embeddings"));
        }
        let id = |names: &[&str]| {
            let id = names.iter().find_map(|name| inner.token_to_id(name));
            id.ok_or_else(|| unusable(&format!("it has no {} token", names[0])))
        };
        // MPNet's vocabulary also has BERT's markers, which it was never trained on.
        let marker = |mut names: [&str; 2]| {
            names.rotate_left(usize::from(config.family.follows_roberta()));
            id(&names)
        };
        Ok(Self {
            leading_space: config.family == Family::Roberta,
            cls: marker(["[CLS]", "<s>"])?,
            sep: marker(["[SEP]", "</s>"])?,
            keyword_marker: id(&["[unused6]", "[MASK]", "<mask>"])?,
            max_tokens: config.max_tokens(),
            inner,
        })
    }

    /// The first `limit` tokens of `text`.
    pub fn ids(&self, text: &str, limit: usize) -> Result<Vec<u32>> {
        let text = text.trim();
        let text = &text[..text.floor_char_boundary(limit * TOKEN_BYTES)];
        let encoding = if self.leading_space && !text.is_empty() {
            self.inner.encode_fast(format!(" {text}"), false)
        } else {
            self.inner.encode_fast(text, false)
        };
        let encoding = encoding.map_err(|error| Error::Tokenize(error.to_string()))?;
        Ok(encoding.get_ids().iter().copied().take(limit).collect())
    }

    /// Every token of `text` as it stands, with the bytes that it came from.
    pub fn located(&self, text: &str) -> Result<(Vec<u32>, Vec<Range<usize>>)> {
        let encoding =
            self.inner.encode(text, false).map_err(|error| Error::Tokenize(error.to_string()))?;
        let bytes = encoding.get_offsets().iter().map(|&(start, end)| start..end);
        Ok((encoding.get_ids().to_vec(), bytes.collect()))
    }
}
