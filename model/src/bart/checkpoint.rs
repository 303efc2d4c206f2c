//! Fetches a BART checkpoint, and converts the files of an older one to the usual three.

use std::path::{Path, PathBuf};

use candle_core::pickle::PthTensors;
use serde_json::{Value, json};

use super::config::BartConfig;
use super::embeddings::WORD_TABLES;
use crate::files::{CONFIG, MERGES, PICKLED_WEIGHTS, TOKENIZER, VOCABULARY, WEIGHTS, read_file};
use crate::parameter::serialise;
use crate::{Error, ModelFiles, Result, hub};

pub(super) fn fetch(model: &str) -> Result<ModelFiles> {
    let origin = if Path::new(model).is_dir() || !hub::is_name(model) {
        Origin::Folder(model.into())
    } else {
        Origin::Hub(Box::new(hub::Repository::open(model)?))
    };
    let config = origin.read(CONFIG)?;
    // Refuse another architecture before fetching its weights.
    BartConfig::parse(model, &config)?;
    let tokenizer = origin.read_or_convert(TOKENIZER, VOCABULARY, |vocabulary| {
        byte_pair_tokenizer(model, &vocabulary, &origin.read(MERGES)?)
    })?;
    let weights = origin.read_or_convert(WEIGHTS, PICKLED_WEIGHTS, |bytes| {
        // candle reads a pickle only from its path.
        drop(bytes);
        let path = origin.local(PICKLED_WEIGHTS).unwrap_or_default();
        unpickle(&path).map_err(|error| {
            let advice = "if it is older than PyTorch 1.6, save the model again with Transformers";
            Error::unusable(model, format!("{PICKLED_WEIGHTS}: {error}\n  {advice}"))
        })
    })?;
    Ok(ModelFiles {
        name: model.to_owned(),
        config,
        tokenizer,
        weights,
        config_without_limit: None,
    })
}

enum Origin {
    Folder(PathBuf),
    Hub(Box<hub::Repository>),
}

impl Origin {
    fn read(&self, file: &str) -> Result<Vec<u8>> {
        match self {
            Self::Folder(folder) => read_file(folder.join(file)),
            Self::Hub(repository) => repository.file(file),
        }
    }

    /// Where `file` is, if it is on this machine.
    fn local(&self, file: &str) -> Option<PathBuf> {
        match self {
            Self::Folder(folder) => Some(folder.join(file)).filter(|path| path.exists()),
            Self::Hub(repository) => repository.cached(file),
        }
    }

    /// Reads `usual`, or else converts `older`. Where neither can be read, the error names `usual`.
    fn read_or_convert(
        &self,
        usual: &str,
        older: &str,
        convert: impl FnOnce(Vec<u8>) -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        match (self.local(usual), self.local(older)) {
            (Some(_), _) => self.read(usual),
            // A cached model touches no network, not even to ask for a newer kind of file.
            (None, Some(_)) => convert(self.read(older)?),
            (None, None) => {
                self.read(usual).or_else(|error| convert(self.read(older).map_err(|_| error)?))
            }
        }
    }
}

/// The `tokenizer.json` that Transformers makes of a BART's `vocab.json` and `merges.txt`.
fn byte_pair_tokenizer(model: &str, vocabulary: &[u8], merges: &[u8]) -> Result<Vec<u8>> {
    let unusable = |problem: String| Error::unusable(model, format!("{VOCABULARY}: {problem}"));
    let vocabulary: Value =
        serde_json::from_slice(vocabulary).map_err(|error| unusable(error.to_string()))?;
    let marker = |token: &str| {
        let id = vocabulary.get(token).ok_or_else(|| unusable(format!("it has no {token}")))?;
        Ok(json!({
            "id": id, "content": token, "special": true,
            "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
        }))
    };
    let markers: Vec<_> =
        ["<s>", "<pad>", "</s>", "<unk>"].into_iter().map(marker).collect::<Result<_>>()?;
    let merges = String::from_utf8_lossy(merges);
    let merges: Vec<_> =
        merges.lines().filter(|line| !line.is_empty() && !line.starts_with("#version")).collect();
    let bytes = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true});
    let tokenizer = json!({
        "added_tokens": markers,
        "pre_tokenizer": bytes,
        "decoder": bytes,
        "post_processor": {
            "type": "RobertaProcessing", "add_prefix_space": false, "trim_offsets": true,
            "cls": ["<s>", vocabulary["<s>"]], "sep": ["</s>", vocabulary["</s>"]],
        },
        "model": {"type": "BPE", "vocab": vocabulary, "merges": merges},
    });
    Ok(tokenizer.to_string().into_bytes())
}

/// A PyTorch file as safetensors. candle parses the pickle as data, and runs none of it.
fn unpickle(path: &Path) -> Result<Vec<u8>> {
    let file = PthTensors::new(path, None)?;
    let names = file.tensor_infos();
    // The word table is the largest tensor, and one copy of it is enough.
    let copies: Vec<_> =
        WORD_TABLES.into_iter().filter(|name| names.contains_key(*name)).skip(1).collect();
    let mut tensors = Vec::new();
    for name in names.keys().filter(|name| !copies.contains(&name.as_str())) {
        tensors.extend(file.get(name)?.map(|tensor| (name.clone(), tensor)));
    }
    serialise(tensors)
}
