//! `ctrlsum` (He et al. 2020): BART writes the summary, prompted with the keywords.

use std::collections::BTreeMap;

use anyhow::Result;
use aspectnews_model::{Generator, Search};
use aspectnews_pipeline::{Inputs, Map, Output, Step, Work};
use serde::Serialize;

use super::System;
use crate::experiment::sources::Need;
use crate::predict::{Case, Task, keywords_of};
use crate::profile::Ctrlsum;
use crate::shared::encoder::Encoder;
use crate::shared::eval_set::{self, EvalArticle, Gold};

const ABOUT: &str = "A BART that writes a summary of its own, prompted with the keywords.";

pub(super) const SYSTEM: System = System {
    model: |profile| Some(Need::Generator(profile.ctrlsum.model.clone())),
    passes: |_, _| 0,
    stand_in: |profile| (!profile.ctrlsum.is_checkpoint()).then_some(&BART),
    ..System::new("ctrlsum", ABOUT, predict)
};

/// Any BART runs, but only one is CTRLsum.
pub(crate) const BART: System = System {
    note: Some("not CTRLsum"),
    caveat: Some(|results| format!("bart is {}, not CTRLsum.", results.setting.bart_model)),
    ..System::new("bart", "Another BART, prompted as ctrlsum is.", predict)
};

impl Ctrlsum {
    fn is_checkpoint(&self) -> bool {
        self.model == self.checkpoint
    }

    /// The system's name in the tables.
    pub fn label(&self) -> &'static str {
        if self.is_checkpoint() { SYSTEM.name } else { BART.name }
    }
}

fn predict(task: &Task<'_>) -> Step {
    let Ctrlsum { model, separator, search, .. } = task.profile.ctrlsum.clone();
    let (system, model, keywords) =
        (task.label.clone(), task.encoder(&model), task.keywords.clone());
    task.step(Generate { system, model, separator, search, gold: task.dataset.gold, keywords })
}

#[derive(Serialize)]
struct Generate {
    system: String,
    model: Encoder,
    separator: String,
    search: Search,
    gold: Gold,
    keywords: BTreeMap<String, Vec<String>>,
}

impl Map for Generate {
    const VERSION: u32 = 1;
    /// One article, which takes many seconds.
    type Task = usize;
    type Shared = (Vec<EvalArticle>, Generator);

    fn tasks(&self, inputs: &Inputs) -> Result<Vec<Work<usize>>> {
        Ok((0..eval_set::articles(inputs)?.len()).map(|task| Work { task, size: 1 }).collect())
    }

    fn prepare(&self, inputs: &Inputs) -> Result<Self::Shared> {
        let generator =
            Generator::load(Generator::fetch(&self.model.name)?, &self.model.backend()?)?;
        Ok((self.gold.articles(inputs)?, generator))
    }

    fn run(
        &self,
        (articles, generator): &Self::Shared,
        task: &usize,
        _: &Inputs,
        output: &mut Output,
    ) -> Result<()> {
        let article = &articles[*task];
        for aspect in article.aspects() {
            let input =
                prompt(keywords_of(&self.keywords, aspect)?, &self.separator, &article.sentences);
            let case = Case { system: &self.system, seed: None, article, aspect };
            case.write_text(generator.generate(&input, self.search)?, output)?;
        }
        Ok(())
    }
}

fn prompt(keywords: &[String], separator: &str, sentences: &[String]) -> String {
    match keywords {
        [] => sentences.join(" "),
        _ => format!("{} {separator} {}", keywords.join(" | "), sentences.join(" ")),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_prompt_is_ctrlsums() {
        let [keywords, sentences] =
            [["aid", "death"], ["It shook.", "Help came."]].map(|two| two.map(String::from));
        assert_eq!(
            super::prompt(&keywords, "=>", &sentences),
            "aid | death => It shook. Help came."
        );
        assert_eq!(super::prompt(&[], "=>", &sentences), "It shook. Help came.");
    }
}
