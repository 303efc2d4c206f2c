//! A program written against the first release. Add to it, but never change it to make it compile.

use aspectnews_model::{Backend, Device, ModelFiles, Precision};
use aspectnews_pipeline::{Request, Store, StoreOptions};
use aspectnews_stages::{Choices, Experiment, Profile, STAGES, Settings, SystemName};
#[allow(unused_imports, reason = "each path must exist")]
use aspectnews_stages::{
    Misuse, StoreCache,
    adapt::Labels,
    compare::{Comparison, MetricChange},
    fetch_model, functions, join,
    profile::{Benchmark, Ctrlsum, Limit, OracleMethod, Schedule, run_name, template},
    score::{Pairs, Scorer},
};
use aspectnews_summarize as summarize;
#[allow(unused_imports, reason = "each path must exist")]
use aspectnews_summarize::{
    Adapted, Batch, Blend, BlendModel, BlendWeights, CUES, Cache, CrossValidation, Cues,
    Destination, Documents, Error, Event, Format, Job, Labelled, Layout, MAX_BYTES, MAX_SENTENCES,
    Note, Place, Portion, ReadOptions, Readers, Reading, Semantic, SemanticWeights, Source,
    Summarized, Summary, Tally, Triage, Writer, records::aspectnews, split_keywords,
};
use aspectnews_summarize::{Aspect, Document, Length, Model, Summarizer, System, records};

use crate::scratch::Scratch;

#[test]
fn an_experiment_runs_and_its_model_summarizes() -> anyhow::Result<()> {
    let (scratch, options) = (Scratch::new(), StoreOptions::default());
    let path = |name| scratch.path(name).display().to_string();
    let store = Store::open(&path("store"), &options)?;
    let mut choices = Choices::default();
    choices.profile = Some(path("tiny.toml"));
    choices.overrides = vec!["systems=aosumm".to_owned()];
    let mut experiment = Experiment::open(&store, "tiny", &choices, &options)?;
    let plan = experiment.prepare(&Request::default())?;
    assert!(plan.steps.iter().all(|step| STAGES.contains(&step.stage.as_str())));
    experiment.run(&Request::default())?;

    let run = store.open_run("tiny")?.unwrap();
    let profile: Profile = Settings::of(&run)?.profile;
    assert_eq!((profile.ctrlsum.label(), profile.plus.weights.each()[0]), ("ctrlsum", 1.0));
    assert!(aspectnews_stages::report(&run)?.unwrap().0.contains("aosumm"));
    let built_in: [SystemName; 12] = SystemName::BUILT_IN;
    assert!(built_in.contains(&aspectnews_stages::model_folders(&run)?[0].0));
    let files =
        || -> ModelFiles { aspectnews_stages::trained_model(&run, &SystemName::Aosumm).unwrap() };

    let backend = Backend::new(Device::Cpu, Precision::F32)?;
    let weights = SemanticWeights::default();
    let settings =
        summarize::Settings { encoder: path("tiny-bert"), weights, backend: backend.clone() };
    let request = summarize::Request {
        aspects: vec![Aspect::keywords(&["rain"])],
        length: Length::Sentences(1),
        ..Default::default()
    };
    let document = Document::from_text("a", "The sun rose. Then rain fell.")?;
    let result =
        Summarizer::load(Model::Trained(files()), settings)?.summarize(document, &request)?;
    assert_eq!(result.summaries[0].lines(&result.document).count(), 1);

    let (keywords, sentences) = (&["rain".to_owned()], result.document.sentences());
    let documents = [aspectnews_model::Document { keywords, sentences }];
    assert_eq!(System::Keyword.scores(&documents)?, [[0.0, 1.0]]);
    assert_eq!(System::load(files(), &backend)?.scores(&documents)?[0].len(), 2);
    Ok(())
}

#[test]
fn rows_are_read_through_summarize() -> summarize::Result<()> {
    let mut rows = records::read("a.csv", "Body Text\nHello".into(), &["body_text"], &[], None)?;
    assert_eq!(
        rows.next().unwrap()?,
        records::Record { line: 2, values: vec![Some("Hello".into())] }
    );
    Ok(())
}
