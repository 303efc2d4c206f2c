mod teachers;

use std::collections::HashSet;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use aspectnews_annotate::Answers;
use aspectnews_pipeline::{Store, say};
use aspectnews_stages::models::AskFolder;
use aspectnews_stages::teacher::{KEY_VARIABLE, Teacher};
use aspectnews_stages::{Misuse, keep_vectors};
use aspectnews_summarize::teaching::{
    Corpus, Found, MAX_TEACHING_SENTENCES, Progress, Pupil, Spot, Verdict,
};
use aspectnews_summarize::{Asking, Aspect, Document, Documents, Model, Summarizer};

use self::teachers::{Asked, Judge, Reply};
use crate::Global;
use crate::ask::ask_model;
use crate::options::{Encoders, Input, Questions};
use crate::print::counted;

const EXAMPLES: &str = "Examples:
  aspectnews teach contracts/ -q \"May the recipient keep copies?\" --output copies
  aspectnews ask more-contracts/ --model copies --output grid.xlsx
  aspectnews teach news.csv -q \"Who was punished, and how?\" --answers 100 --output punished \\
      --teacher http://127.0.0.1:11434/v1 --teacher-model llama3.1";

/// Documents to encode between two looks at the clock, and how often progress is reported.
const AT_ONCE: usize = 64;
const REPORT_EVERY: Duration = Duration::from_secs(5);
/// The fewest answers from which figures are given.
const ENOUGH_TO_TELL: usize = 10;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    questions: Questions,

    /// The model's folder; one that exists keeps what it knows of other questions
    #[arg(short, long, value_name = "DIR", help_heading = "Teaching")]
    output: String,
    /// New answers to ask for, for each question; 0 makes the model from those in the store
    #[arg(long, value_name = "N", default_value_t = 40, help_heading = "Teaching")]
    answers: usize,
    /// text for a person, or jsonl for a program
    #[arg(long, default_value = "text", value_parser = ["text", "jsonl"], help_heading = "Teaching")]
    format: String,
    #[arg(long, value_name = "URL", help_heading = "Teaching",
          help = format!("Send the sentences to this OpenAI-compatible server to judge; its key is read from {KEY_VARIABLE}"))]
    teacher: Option<String>,
    /// The language model's name on that server
    #[arg(
        long,
        value_name = "NAME",
        env = "ASPECTNEWS_TEACHER_MODEL",
        default_value = "default",
        help_heading = "Teaching"
    )]
    teacher_model: String,
    /// How long to wait for one of its replies
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u64).range(1..=3600), help_heading = "Teaching")]
    teacher_timeout: u64,

    /// A folder that `fit` or `teach` wrote, to start from [default: that of --output]
    #[arg(long, value_name = "DIR", help_heading = "Model")]
    model: Option<String>,
    #[command(flatten)]
    encoders: Encoders,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args, global: &Global) -> Result<ExitCode> {
    let options = args.input.read_options();
    let questions = args.questions.all(options.encoding.as_deref(), global)?;
    if questions.is_empty() {
        bail!(Misuse("there is no question to teach\n  give one with -q".to_owned()));
    }
    if args.input.files.is_empty() || args.input.files.iter().any(|name| name == "-") {
        bail!(Misuse(
            "name the documents' files or folders; standard input is for the answers".to_owned()
        ));
    }
    let mut judge = args.judge()?;
    let (store, folder) = (global.store()?, AskFolder::at(&args.output)?);
    let answers = questions.iter().map(|it| Answers::open(&store, &it.question()));
    let answers: Vec<_> = answers.collect::<Result<_, _>>()?;
    for question in &questions {
        check_replaceable(&folder, &question.question(), &store)?;
    }
    let start = match (&args.model, &folder.model) {
        (Some(name), Some(_)) if Path::new(name) != Path::new(&args.output) => {
            bail!(Misuse(format!(
                "{} holds a model already; leave --model out, or name a new folder",
                args.output
            )))
        }
        (Some(name), _) => ask_model(name, global)?,
        (None, own) => own.clone().unwrap_or_default(),
    };
    let (documents, skipped) =
        read(Documents::new(args.input.sources("teach", global)?, options)?)?;
    let summarizer =
        args.encoders.load(Model::Ask(Box::new(start)), args.encoders.settings(global)?, global)?;
    keep_vectors(&summarizer, &store)?;
    let corpus = Arc::new(study(documents, &summarizer)?);

    let (mut model, mut wanted, mut failure) =
        (summarizer.ask_model()?.clone(), args.answers, None);
    for (question, answers) in questions.iter().zip(answers) {
        let guesses = summarizer.guess(corpus.documents(), &question.question())?;
        let pupil = Pupil::new(Arc::clone(&corpus), &question.question(), guesses);
        let mut session = Session { question, pupil, answers, summarizer: &summarizer };
        session.recall()?;
        // After a `q` or a failure, the other questions still get what the store has for them.
        match session.teach(&mut *judge, wanted) {
            Ok(true) => {}
            Ok(false) => wanted = 0,
            Err(error) => (wanted, failure) = (0, Some(error)),
        }
        session.pupil.write_to(&mut model);
        folder.update(&model, &[session.pupil.question()])?;
        say(&describe(
            question,
            session.pupil.progress(Asking::default()),
            corpus.documents().len(),
        ));
    }
    say(&format!(
        "Use it with: aspectnews ask FILE... --model {}",
        shlex::try_quote(&args.output)?
    ));
    match failure {
        Some(error) => Err(anyhow::anyhow!(
            "{error:#}\n  the answers so far are kept; the same command goes on from them"
        )),
        None => Ok(if skipped > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS }),
    }
}

/// What a folder knows of a question may be replaced only by a store that has those answers.
pub fn check_replaceable(folder: &AskFolder, question: &str, store: &Store) -> Result<()> {
    let known = folder.model.as_ref().map_or(0, |model| model.answers(question));
    if known > 0 && known > Answers::open(store, question)?.judgments().len() {
        bail!(Misuse(format!(
            "{folder} learned \"{question}\" from {known} answers, which this store lacks\n  name the --store that it was taught with, or a new folder"
        )));
    }
    Ok(())
}

impl Args {
    fn judge(&self) -> Result<Box<dyn Judge>> {
        Ok(match &self.teacher {
            Some(url) => {
                let (key, timeout) =
                    (std::env::var(KEY_VARIABLE).ok(), Duration::from_secs(self.teacher_timeout));
                Box::new(teachers::LanguageModel::new(Teacher::new(
                    url,
                    &self.teacher_model,
                    key,
                    timeout,
                )?))
            }
            None if self.format == "jsonl" => Box::new(teachers::Program),
            None => Box::new(teachers::Person::default()),
        })
    }
}

/// The documents that can be read, and how many cannot.
fn read(documents: Documents) -> Result<(Vec<Document>, usize)> {
    let (mut read, mut skipped, mut sentences) = (Vec::new(), 0, 0);
    for document in documents {
        match document {
            Ok(document) => {
                document.warnings().iter().for_each(|warning| say(&format!("warning: {warning}")));
                sentences += document.sentences().len();
                read.push(document);
            }
            Err(error) => {
                say(&format!("error: {}", error.advised()));
                skipped += 1;
            }
        }
        if sentences > MAX_TEACHING_SENTENCES {
            bail!(Misuse(format!(
                "the documents have over {MAX_TEACHING_SENTENCES} sentences\n  teach on a sample, and then ask all of them with --model"
            )));
        }
    }
    anyhow::ensure!(!read.is_empty(), "there is no document to teach on");
    Ok((read, skipped))
}

fn study(documents: Vec<Document>, summarizer: &Summarizer) -> Result<Corpus> {
    let (count, mut documents) = (documents.len(), documents.into_iter());
    let (mut studied, mut reported) = (Vec::new(), Instant::now());
    while studied.len() < count {
        studied.extend(summarizer.study(documents.by_ref().take(AT_ONCE).collect())?);
        if reported.elapsed() >= REPORT_EVERY {
            say(&format!("encoded {} of {count} documents", studied.len()));
            reported = Instant::now();
        }
    }
    Ok(Corpus::new(studied))
}

/// The teaching of one question.
struct Session<'a> {
    question: &'a Aspect,
    pupil: Pupil,
    answers: Answers,
    summarizer: &'a Summarizer,
}

impl Session<'_> {
    /// Learns from the answers in the store.
    fn recall(&mut self) -> Result<()> {
        let found = self.answers.judgments().iter().map(|it| self.pupil.hear(it, self.summarizer));
        let found: Vec<_> = found.collect::<Result<_, _>>()?;
        self.pupil.refit();
        if !found.is_empty() {
            say(&format!("going on from {} in the store", counted(self.pupil.answers(), "answer")));
        }
        let remarks = [
            (Found::Moved, "are on documents that have changed since; they follow their sentences"),
            (Found::Absent, "are on sentences that these documents lack; they still teach"),
            (
                Found::Outdated,
                "call a document silent that has changed or gone; they are set aside",
            ),
        ];
        for (kind, remark) in remarks {
            if let count @ 1.. = found.iter().filter(|it| **it == kind).count() {
                say(&format!("note: {count} of them {remark}"));
            }
        }
        Ok(())
    }

    /// Asks for `wanted` answers. It returns whether the teacher would go on.
    fn teach(&mut self, judge: &mut dyn Judge, wanted: usize) -> Result<bool> {
        let (mut skipped, mut given, mut again) =
            (HashSet::new(), Vec::<(Spot, Option<usize>)>::new(), None);
        while given.len() < wanted {
            let Some(spot) = again.take().or_else(|| self.pupil.next(&skipped)) else {
                say("note: every sentence has been judged or skipped");
                break;
            };
            let sentence = Some(spot.position);
            let asked = Asked {
                aspect: &self.question.name,
                place: &self.pupil.corpus().documents()[spot.document].document.places()
                    [spot.position],
                judgment: self.pupil.judgment(spot.document, sentence, Verdict::Yes),
                number: [given.len() + 1, wanted],
            };
            let (spot, position, verdict) = match judge.judge(&asked)? {
                Reply::Yes => (spot, sentence, Verdict::Yes),
                Reply::No => (spot, sentence, Verdict::No),
                Reply::Silent => (spot, None, Verdict::Silent),
                Reply::Undo => {
                    let Some((last, position)) = given.pop() else { continue };
                    again = Some(last);
                    (last, position, Verdict::Withdrawn)
                }
                Reply::Skip => {
                    skipped.insert(spot);
                    continue;
                }
                Reply::Quit => return Ok(false),
            };
            // The later answer counts, so calling a document silent takes back any yes in it.
            let yeses = self
                .pupil
                .verdicts(spot.document)
                .filter(|it| it.1 && it.2 && verdict == Verdict::Silent);
            let verdicts =
                yeses.map(|it| (Some(it.0), Verdict::Withdrawn)).chain([(position, verdict)]);
            let mut judgments: Vec<_> =
                verdicts.map(|(at, it)| self.pupil.judgment(spot.document, at, it)).collect();
            if judgments.len() > 1 {
                say("note: that takes back your yes in this document");
            }
            judgments.iter_mut().for_each(|judgment| judgment.model = judge.model());
            self.answers.add(&judgments)?;
            for judgment in &judgments {
                self.pupil.hear(judgment, self.summarizer)?;
            }
            self.pupil.refit();
            given.extend((verdict != Verdict::Withdrawn).then_some((spot, position)));
        }
        Ok(true)
    }
}

fn describe(question: &Aspect, progress: Progress, documents: usize) -> String {
    let Progress { answers, yes, answered, expected_right, concordances, .. } = progress;
    let heading = format!(
        "\n{}\n  {}: {yes} yes, {} no.",
        question.name,
        counted(answers, "answer"),
        answers - yes
    );
    let quality = match concordances.map(|both| both.map(|it| 100.0 * it)) {
        Some(_) if answers < ENOUGH_TO_TELL => "That is too few answers to tell how good it is.".to_owned(),
        Some([before, after]) => format!(
            "It expects {:.0}% of its answers to be right.\n  \
             Of a yes and a no from documents that it did not learn from, it prefers the yes {after:.0}% of the time; untaught, {before:.0}%.\n  \
             Those are the sentences that it found hardest.",
            100.0 * expected_right
        ),
        None if answers == 0 => "It is untaught.".to_owned(),
        None if yes == 0 => "With no yes, it has learned only what is not an answer. Go on, or reword the question as the documents would put it.".to_owned(),
        None => "With nothing but yes, it has not learned where answers end, and will accept too much. Go on until some are no.".to_owned(),
    };
    format!(
        "{heading}\n  It finds an answer in {answered} of {}.\n  {quality}",
        counted(documents, "document")
    )
}
