//! Reads the files that sentence-transformers saves beside a model.

use std::collections::BTreeMap;

use candle_core::{Device, Tensor};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{DenseLayer, Pooling, Recipe, dense_name};
use crate::Error;

#[derive(Deserialize)]
struct Module {
    path: String,
    /// A Python class, with its package.
    #[serde(rename = "type")]
    class: String,
}

#[derive(Default, Deserialize)]
struct TransformerFile {
    max_seq_length: Option<usize>,
    #[serde(default)]
    do_lower_case: bool,
}

#[derive(Default, Deserialize)]
struct PromptFile {
    #[serde(default)]
    prompts: BTreeMap<String, String>,
    default_prompt_name: Option<String>,
}

#[derive(Deserialize)]
struct DenseFile {
    out_features: usize,
    activation_function: String,
}

/// Tensors, by the names that they take among the model's own.
pub(crate) type Tensors = Vec<(String, Tensor)>;

/// A file of the model, or `None` if it has no such file.
type Source<'a, E> = &'a mut dyn FnMut(&str) -> Result<Option<Vec<u8>>, E>;

struct Files<'a, E> {
    model: &'a str,
    source: Source<'a, E>,
}

/// The model's recipe, and the weights of its dense layers. What cannot be honoured is refused.
pub(crate) fn read<'a, E: From<Error>>(
    model: &'a str,
    source: Source<'a, E>,
) -> Result<(Recipe, Tensors), E> {
    let mut files = Files { model, source };
    let modules: Vec<Module> = files.optional("modules.json")?.unwrap_or_default();
    let kinds: Vec<_> = modules.iter().map(|module| last_name(&module.class)).collect();
    let dense = match kinds.strip_suffix(&["Normalize"]).unwrap_or(&kinds) {
        ["Transformer", "Pooling", rest @ ..] if rest.iter().all(|kind| *kind == "Dense") => {
            &modules[2..2 + rest.len()]
        }
        // A plain encoder, or a cross-encoder.
        [] | ["Transformer"] => return Ok(Default::default()),
        _ => {
            return Err(
                files.refusal("modules.json", &format!("it has the modules {}", kinds.join(", ")))
            );
        }
    };
    let transformer: TransformerFile =
        files.optional("sentence_bert_config.json")?.unwrap_or_default();
    let prompts: PromptFile =
        files.optional("config_sentence_transformers.json")?.unwrap_or_default();
    let (pooling, pools_after_prompt) = files.pooling(&modules[1])?;
    let mut recipe = Recipe {
        max_tokens: transformer.max_seq_length,
        lower_case: transformer.do_lower_case,
        query_prompt: prompts.first_of(&["query"]),
        passage_prompt: prompts.first_of(&["document", "passage", "corpus"]),
        pools_after_prompt,
        pooling,
        dense: Vec::new(),
    };
    let mut tensors = Vec::new();
    for (index, module) in dense.iter().enumerate() {
        recipe.dense.push(files.dense(module, &dense_name(index), &mut tensors)?);
    }
    Ok((recipe, tensors))
}

fn last_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

impl PromptFile {
    /// Saving writes an empty prompt for `query` and `document`, which hides no other.
    fn first_of(&self, names: &[&str]) -> String {
        let names = names.iter().copied().chain(self.default_prompt_name.as_deref());
        let mut prompts = names.filter_map(|name| self.prompts.get(name));
        prompts.find(|prompt| !prompt.is_empty()).cloned().unwrap_or_default()
    }
}

impl<E: From<Error>> Files<'_, E> {
    /// The pooling, and whether it leaves the prompt out.
    fn pooling(&mut self, module: &Module) -> Result<(Pooling, bool), E> {
        let file = format!("{}/config.json", module.path);
        let settings: serde_json::Map<_, _> = self.required(&file)?;
        // Older files have a switch for each mode, and newer ones name it.
        let switched = settings.iter().filter(|(_, value)| **value == true);
        let mut modes: Vec<_> =
            switched.filter_map(|(key, _)| key.strip_prefix("pooling_mode_")).collect();
        match settings.get("pooling_mode") {
            Some(serde_json::Value::Array(names)) => {
                modes.extend(names.iter().filter_map(|it| it.as_str()))
            }
            named => modes.extend(named.and_then(|it| it.as_str())),
        }
        let pooling = match modes[..] {
            ["mean" | "mean_tokens"] => Pooling::Mean,
            ["cls" | "cls_token"] => Pooling::Cls,
            ["max" | "max_tokens"] => Pooling::Max,
            _ => return Err(self.refusal(&file, &format!("it pools by `{}`", modes.join(" and ")))),
        };
        Ok((pooling, settings.get("include_prompt").is_some_and(|it| *it == false)))
    }

    /// Adds the layer's weight and bias to `tensors`, under `name`.
    fn dense(
        &mut self,
        module: &Module,
        name: &str,
        tensors: &mut Tensors,
    ) -> Result<DenseLayer, E> {
        let file = format!("{}/config.json", module.path);
        let DenseFile { out_features: outputs, activation_function } = self.required(&file)?;
        let tanh = match last_name(&activation_function) {
            "Tanh" => true,
            "Identity" => false,
            other => return Err(self.refusal(&file, &format!("its activation is {other}"))),
        };
        let file = format!("{}/model.safetensors", module.path);
        let bytes = (self.source)(&file)?.ok_or_else(|| self.unusable(&file, "it is missing"))?;
        let mut own = candle_core::safetensors::load_buffer(&bytes, &Device::Cpu)
            .map_err(|error| self.unusable(&file, error))?;
        let weight = own
            .remove("linear.weight")
            .ok_or_else(|| self.unusable(&file, "it lacks linear.weight"))?;
        let zeros = || Tensor::zeros(weight.dim(0)?, weight.dtype(), &Device::Cpu);
        let bias = own.remove("linear.bias").map_or_else(zeros, Ok).map_err(Error::from)?;
        tensors.extend([(format!("{name}.weight"), weight), (format!("{name}.bias"), bias)]);
        Ok(DenseLayer { outputs, tanh })
    }

    fn optional<T: DeserializeOwned>(&mut self, file: &str) -> Result<Option<T>, E> {
        if file.starts_with('/') || file.contains("..") || file.contains('\\') {
            return Err(self.unusable("modules.json", format!("{file} is outside the model")));
        }
        let parsed = (self.source)(file)?.map(|bytes| serde_json::from_slice(&bytes));
        parsed.transpose().map_err(|error| self.unusable(file, error))
    }

    fn required<T: DeserializeOwned>(&mut self, file: &str) -> Result<T, E> {
        self.optional(file)?.ok_or_else(|| self.unusable(file, "it is missing"))
    }

    fn unusable(&self, file: &str, problem: impl std::fmt::Display) -> E {
        Error::unusable(self.model, format!("{file}: {problem}")).into()
    }

    fn refusal(&self, file: &str, found: &str) -> E {
        let supported = "use a model with mean, cls or max pooling, and then only dense layers with tanh or no activation";
        self.unusable(file, format!("{found}\n  {supported}"))
    }
}
