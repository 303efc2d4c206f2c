//! A study file, and the files that it names.

mod crowd;
mod documents;
mod gold;
mod people;

use std::path::Path;

use aspectnews_pipeline::{Bytes, Sql};
use aspectnews_read::{Error as ReadError, Source, split_keywords};
use serde::Deserialize;

use crate::journal::is_name;
use crate::settings::Settings;
use crate::task::{Task, Workflow, choose};
use crate::{Error, Plan, Result};

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_QUOTA: usize = 100;

/// Opens the SQL session in which a study's `sql` runs.
pub(crate) type Session<'a> = &'a dyn Fn() -> Result<Sql, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StudyFile {
    name: Option<String>,
    title: Option<String>,
    note: Option<String>,
    domain: Option<String>,
    aspect: String,
    prompt: String,
    instructions: Option<String>,
    keywords: Option<Texts>,
    #[serde(alias = "workflows")]
    workflow: Texts,
    annotators: Option<Count>,
    pinners: Option<Count>,
    threshold: Option<Share>,
    judges: Option<Count>,
    spare_judges: Option<usize>,
    reclaim_minutes: Option<f64>,
    people: Option<people::People>,
    crowd: Option<crowd::CrowdTable>,
    documents: Option<Texts>,
    sql: Option<String>,
    text_column: Option<String>,
    id_column: Option<String>,
    encoding: Option<String>,
    max_sentences: Option<Count>,
    gold: Option<String>,
    gold_encoding: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text in quotes, or a list of them")]
enum Texts {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a share, such as 0.4 or \"40%\"")]
enum Share {
    Number(f64),
    Percent(String),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a whole number from 1, without quotes")]
enum Count {
    Number(std::num::NonZeroUsize),
}

impl Count {
    fn or(given: Option<Count>, default: usize) -> usize {
        given.map_or(default, |Count::Number(count)| count.get())
    }
}

impl Texts {
    fn list(&self) -> &[String] {
        match self {
            Texts::One(text) => std::slice::from_ref(text),
            Texts::Many(texts) => texts,
        }
    }

    /// One text may list several, with commas.
    fn split(&self) -> Vec<String> {
        self.list().iter().flat_map(|text| split_keywords(text)).collect()
    }
}

/// Where the paths in a study file lead.
enum Place<'a> {
    Folder(&'a Path),
    Example,
}

impl Place<'_> {
    fn sources(&self, path: &str) -> Vec<Source> {
        let content: &[u8] = match self {
            Place::Folder(folder) => return Source::at(&folder.join(path)),
            Place::Example if path == "units.csv" => include_bytes!("../example/units.csv"),
            Place::Example => include_bytes!("../example/dialogues.jsonl"),
        };
        vec![Source::new(path, None, || Ok(Bytes::from_static(content)))]
    }

    /// Whether a source is the file at `path`.
    fn is_at(&self, source: &Source, path: &str) -> bool {
        matches!(self, Place::Folder(folder) if folder.join(path) == Path::new(source.name()))
    }

    /// An id that is made from a path must not depend on where the command is run.
    fn relative(&self, id: &str) -> String {
        let Place::Folder(folder) = self else { return id.to_owned() };
        Path::new(id).strip_prefix(folder).map_or(id.to_owned(), |rest| rest.display().to_string())
    }
}

pub(crate) fn read(path: &Path, session: Session) -> Result<Plan> {
    let file = path.display().to_string();
    let failed = |problem| Error::file(&file, problem);
    if path.metadata().map_err(failed)?.len() > MAX_FILE_BYTES {
        return Err(Error::file(&file, "a study file may have 1 MiB; it only names the documents"));
    }
    let bytes = std::fs::read(path).map_err(failed)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(Error::file(&file, "the text is not UTF-8; save it as that"));
    }
    let path = path.canonicalize().map_err(failed)?;
    parse(&file, &text, &Place::Folder(path.parent().unwrap_or(&path)), session)
        .map_err(|error| advised(&file, error))
}

/// A reader's error, with the key of the study file that would mend it.
fn advised(file: &str, error: Error) -> Error {
    let advice = match &error {
        Error::Read(ReadError::Undecodable { .. }) => {
            "save it as UTF-8, or name the encoding of all the documents, as in encoding = \"windows-1252\""
        }
        Error::Read(ReadError::MissingColumn { column, .. }) if column == "text" => {
            "name one with text_column"
        }
        _ => return error,
    };
    Error::file(file, format!("{error}\n  {advice}"))
}

pub(crate) fn example() -> Result<Plan> {
    let no_session = || Err("the example has no query".to_owned());
    parse("study.toml", include_str!("../example/study.toml"), &Place::Example, &no_session)
}

fn parse(file: &str, text: &str, place: &Place, session: Session) -> Result<Plan> {
    let study: StudyFile =
        toml::from_str(text).map_err(|error| Error::file(file, error.to_string().trim_end()))?;
    let settings = study.settings(file).map_err(|problem| Error::file(file, problem))?;
    let (mut documents, has_positional_ids) =
        documents::read(file, &study, &settings.domain, place, session)?;
    if let Some(path) = &study.gold {
        for source in place.sources(path) {
            gold::attach(source, &mut documents, &study).map_err(|error| {
                error.if_undecodable("name its encoding, as in gold_encoding = \"windows-1252\"")
            })?;
        }
    }
    let without_units = documents.iter().find(|document| document.units.is_empty());
    if let Some(document) = without_units.filter(|_| settings.workflows.contains(&Workflow::Judge))
    {
        let problem = format!(
            "judging needs gold units, and the document {} has none\n  \
             list them in a table with the columns id and unit, and name it with gold = \"FILE\"",
            document.id
        );
        return Err(Error::file(file, problem));
    }
    Ok(Plan { settings, documents, has_positional_ids })
}

impl StudyFile {
    fn settings(&self, file: &str) -> Result<Settings, String> {
        let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        let name = filled(&self.name).unwrap_or_else(|| stem.into_owned());
        if !is_name(&name) {
            return Err(format!(
                "{name:?} cannot name a study\n  set name to at most 64 letters, digits, '-' and '_'"
            ));
        }
        let (aspect, prompt) = (self.aspect.trim().to_owned(), self.prompt.trim().to_owned());
        if aspect.is_empty() || prompt.is_empty() {
            return Err("aspect and prompt must not be empty".to_owned());
        }
        let reclaim_minutes = self.reclaim_minutes.unwrap_or(30.0);
        if !(reclaim_minutes.is_finite() && reclaim_minutes > 0.0) {
            return Err("reclaim_minutes must be more than 0".to_owned());
        }
        let annotators = quota("annotators", self.annotators, 3)?;
        let mut settings = Settings {
            title: filled(&self.title).unwrap_or_else(|| name.clone()),
            note: filled(&self.note),
            domain: filled(&self.domain).unwrap_or_else(|| name.clone()),
            name,
            aspect,
            prompt,
            instructions: filled(&self.instructions),
            keywords: self.keywords.as_ref().map(Texts::split).unwrap_or_default(),
            workflows: self.workflows()?,
            annotators,
            pinners: quota("pinners", self.pinners, 5)?,
            threshold: self.threshold()?,
            judges: quota("judges", self.judges, 3)?,
            reclaim_minutes,
            people: Vec::new(),
            crowd: None,
        };
        let crowd = self.crowd.as_ref().map(|table| table.read(&settings)).transpose()?;
        settings.crowd = crowd.map(Box::new);
        settings.people = people::list(self.people.as_ref(), self.spare_judges, &settings)?;
        Ok(settings)
    }

    fn workflows(&self) -> Result<Vec<Workflow>, String> {
        let named = |text: &String| choose("workflow", text, &Workflow::ALL, Workflow::name);
        let mut workflows =
            self.workflow.split().iter().map(named).collect::<Result<Vec<_>, _>>()?;
        workflows.sort();
        workflows.dedup();
        let writes = Task::ALL.iter().any(|it| it.writes() && workflows.contains(&it.workflow()));
        if workflows.is_empty() {
            Err("workflow is empty".to_owned())
        } else if workflows.contains(&Workflow::Judge) && !writes {
            Err("judge needs summaries to judge\n  \
                 list it beside baseline, highlight or pin-refine, in the study that collects them"
                .to_owned())
        } else {
            Ok(workflows)
        }
    }

    fn threshold(&self) -> Result<f64, String> {
        let share = match &self.threshold {
            None => Some(0.4),
            Some(Share::Number(share)) => Some(*share),
            Some(Share::Percent(text)) => {
                let number = text.trim().strip_suffix('%').and_then(|it| it.trim().parse().ok());
                number.map(|percent: f64| percent / 100.0)
            }
        };
        let problem = "threshold is a share above 0 and up to 1, such as 0.4 or \"40%\"";
        share.filter(|share| *share > 0.0 && *share <= 1.0).ok_or_else(|| problem.to_owned())
    }
}

fn filled(text: &Option<String>) -> Option<String> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}

fn quota(key: &str, given: Option<Count>, default: usize) -> Result<usize, String> {
    let count = Some(Count::or(given, default)).filter(|count| *count <= MAX_QUOTA);
    count.ok_or_else(|| format!("{key} must be from 1 to {MAX_QUOTA}"))
}
