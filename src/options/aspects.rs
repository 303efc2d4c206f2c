use anyhow::{Result, bail};
use aspectnews_read::records;
use aspectnews_stages::{Misuse, functions};
use aspectnews_summarize::{Aspect, question_key, split_keywords};

use crate::Global;

/// What the column of a table of questions may be called.
const QUESTION_COLUMNS: [&str; 3] = ["question", "questions", "query"];

#[derive(clap::Args)]
pub struct Aspects {
    /// An aspect, as words or phrases between commas; repeat for several
    #[arg(short, long, value_name = "A,B,C", help_heading = "What to look for")]
    keywords: Vec<String>,
    /// An aspect of the profile (pen, nature, geo, recv), or NAME=A,B,C; repeat for several
    #[arg(short, long, value_name = "NAME", help_heading = "What to look for")]
    aspect: Vec<String>,
    /// A question to answer with the document's sentences; repeat for several
    #[arg(short, long, alias = "question", value_name = "TEXT", help_heading = "What to look for")]
    query: Vec<String>,
}

impl Aspects {
    /// `own` is the aspect that the model was adapted to.
    pub fn all(&self, own: Option<&Aspect>, global: &Global) -> Result<Vec<Aspect>> {
        let named = self.aspect.iter().map(|aspect| match own {
            Some(own) if own.name == *aspect => Ok(own.clone()),
            _ => named_aspect(aspect, global),
        });
        let mut aspects: Vec<_> = named.collect::<Result<_>>()?;
        aspects.extend(self.keywords.iter().map(|list| Aspect::keywords(&split_keywords(list))));
        aspects.extend(self.query.iter().map(|query| Aspect::query(query)));
        Ok(aspects)
    }
}

// The aspects of a command that takes them as questions.
#[derive(clap::Args)]
pub struct Questions {
    #[command(flatten)]
    aspects: Aspects,
    /// A file with a question on each line, or a table with the column `question`
    #[arg(long, value_name = "FILE", help_heading = "What to look for")]
    pub questions: Option<String>,
}

impl Questions {
    pub fn all(&self, encoding: Option<&str>, global: &Global) -> Result<Vec<Aspect>> {
        let mut all = self.aspects.all(None, global)?;
        if all.iter().any(|aspect| !aspect.question().contains(char::is_alphanumeric)) {
            bail!(Misuse("a question is empty".to_owned()));
        }
        // A question is named exactly as it was given.
        all.iter_mut()
            .rev()
            .zip(self.aspects.query.iter().rev())
            .for_each(|(it, given)| it.name.clone_from(given));
        if let Some(file) = &self.questions {
            all.extend(in_file(file, encoding, global)?.iter().map(|it| Aspect::query(it)));
        }
        let mut seen = std::collections::HashSet::new();
        if let Some(repeat) = all.iter().find(|it| !seen.insert(question_key(&it.question()))) {
            bail!(Misuse(format!("the question `{}` is given twice", repeat.name)));
        }
        Ok(all)
    }
}

fn in_file(file: &str, encoding: Option<&str>, global: &Global) -> Result<Vec<String>> {
    let bytes = functions::file(file, &global.store_options())?;
    let mut questions = records::list(file, bytes, &QUESTION_COLUMNS, encoding)?;
    questions.retain(|question| question.contains(char::is_alphanumeric));
    if questions.is_empty() {
        bail!(Misuse(format!("{file} has no questions")));
    }
    Ok(questions)
}

fn named_aspect(aspect: &str, global: &Global) -> Result<Aspect> {
    if let Some((name, list)) = aspect.split_once('=') {
        return Ok(Aspect { name: name.trim().to_owned(), keywords: split_keywords(list) });
    }
    let known = global.profile()?.aspects;
    let Some(found) = known.get(aspect) else {
        let names = known.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        bail!(Misuse(format!(
            "there is no aspect `{aspect}`\n  the profile has: {names}\n  give your own with --keywords"
        )));
    };
    Ok(Aspect { name: aspect.to_owned(), keywords: found.keywords.clone() })
}
