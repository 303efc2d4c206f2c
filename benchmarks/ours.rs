//! Our side of the benchmarks: times one job and prints the result as JSON.
//!
//! `python -m benchmarks` writes the input files and runs this. It also runs alone, as under a
//! profiler. The flags are the fields of `Job` in `job.py`.

use std::hint::black_box;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use aspectnews_model::{
    Arithmetic, Backend, Comparison, Config, Device, Document, Embedder, Extractor, HeadShape,
    ModelFiles, Precision, TokenVectors, Trainer, Training, matmul_flops,
};
use aspectnews_text::tfidf::{self, Idf};
use aspectnews_text::{rouge, sentences, words};
use clap::{Parser, ValueEnum};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[path = "../src/process.rs"]
mod process;

const SENTENCES: usize = 12;
const ENCODED_TOGETHER: usize = 16;
const TRAINING_BATCH: usize = 8;

#[derive(Clone, Copy, ValueEnum)]
enum Work {
    /// Turn articles into the samples that every contender reads
    Prepare,
    Oracle,
    /// The oracle's scores, untimed
    Scores,
    Train,
    /// Encode each sentence alone
    Sentences,
    /// Encode each article whole
    Articles,
    Rouge,
    Tfidf,
}

#[derive(Parser)]
struct Job {
    work: Work,
    /// articles.jsonl for prepare and tfidf, else samples.jsonl
    input: PathBuf,
    #[arg(long, default_value_t = 16)]
    articles: usize,
    #[arg(long, default_value = "sentence-transformers/all-MiniLM-L6-v2")]
    model: String,
    /// The layer to take vectors from [default: the last]
    #[arg(long)]
    layer: Option<usize>,
    #[arg(long, value_parser = named::<Arithmetic>, default_value_t = Precision::fastest().into())]
    precision: Arithmetic,
    #[arg(long, value_parser = named::<Device>, default_value = "cpu")]
    device: Device,
    #[arg(long, default_value_t = 0.0)]
    dropout: f32,
    #[arg(long, default_value_t = 2)]
    threads: usize,
    /// Timed passes over the articles
    #[arg(long, default_value_t = 3)]
    repeats: usize,
    /// Start no further pass after this many seconds
    #[arg(long, default_value_t = f64::INFINITY)]
    limit: f64,
}

fn named<T: DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    serde_json::from_value(name.into())
}

#[derive(Deserialize)]
struct Article {
    article: String,
    highlights: String,
}

#[derive(Serialize, Deserialize)]
struct Sample {
    sentences: Vec<String>,
    keywords: Vec<String>,
    /// The highlights, and the highlights followed by the repeated keywords.
    references: [String; 2],
    labels: Vec<f32>,
    /// The sentences joined.
    text: String,
    /// The first three sentences joined.
    lead: String,
}

/// What one pass did.
#[derive(Default, Serialize)]
struct Pass {
    /// Articles, pairs or tokens: whatever the rate counts.
    units: usize,
    /// The mean score, to show that the contenders compute the same thing.
    score: Option<f64>,
    flops: f64,
}

#[derive(Serialize)]
struct Measurement {
    #[serde(flatten)]
    pass: Pass,
    seconds: Vec<f64>,
    peak_bytes: u64,
    /// The matmul kernel's operations per second, at the same precision and threads; 0 in int8.
    ceiling: f64,
}

#[allow(unsafe_code)]
fn main() -> Result<()> {
    // SAFETY: this is the first thing that the process does.
    unsafe { process::tune() };
    let job = Job::parse();
    rayon::ThreadPoolBuilder::new().num_threads(job.threads).build_global()?;
    match job.work {
        Work::Prepare => print(prepare(&job.read()?)),
        Work::Scores => print(Counted::load(&job)?.scores(&job.read()?)?),
        Work::Oracle => print(time_oracle(&job)?),
        Work::Train => print(time_training(&job)?),
        Work::Sentences => print(time_inference(&job, |sample| &sample.sentences)?),
        Work::Articles => print(time_inference(&job, |sample| std::slice::from_ref(&sample.text))?),
        Work::Rouge => print(time_rouge(&job)?),
        Work::Tfidf => print(job.time(|articles| {
            Ok(Pass { units: black_box(keywords(articles)).len(), ..Pass::default() })
        })?),
    }
}

fn print(value: impl Serialize) -> Result<()> {
    println!("{}", serde_json::to_string(&value)?);
    Ok(())
}

impl Job {
    fn backend(&self) -> Result<Backend> {
        Ok(Backend::for_inference(self.device, self.precision)?)
    }

    /// The input has one JSON object a line, so articles that go unused take no memory.
    fn read<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let file = std::fs::File::open(&self.input)
            .with_context(|| format!("cannot read {}", self.input.display()))?;
        let lines = BufReader::new(file).lines().take(self.articles);
        lines.map(|line| Ok(serde_json::from_str(&line?)?)).collect()
    }

    /// Follows the same rule as `measure` in `job.py`.
    fn time<T: DeserializeOwned>(
        &self,
        mut run: impl FnMut(&[T]) -> Result<Pass>,
    ) -> Result<Measurement> {
        let rows = self.read()?;
        let mut pass = run(&rows[..(rows.len() / 4).max(2).min(rows.len())])?;
        let mut seconds = Vec::new();
        while seconds.len() < self.repeats && seconds.iter().sum::<f64>() < self.limit {
            let start = Instant::now();
            pass = run(&rows)?;
            seconds.push(start.elapsed().as_secs_f64());
        }
        let peak_bytes = peak_bytes().context("/proc/self/status gives no peak memory")?;
        // The best of a few short trials, since a disturbed one would flatter our share.
        let floats =
            self.precision.precision().filter(|_| pass.flops > 0.0 && self.device == Device::Cpu);
        let trials = floats.into_iter().flat_map(|precision| [precision; 4]);
        let ceiling =
            trials.map(|it| matmul_flops(it, Duration::from_millis(50))).fold(0.0, f64::max);
        Ok(Measurement { pass, seconds, peak_bytes, ceiling })
    }
}

fn peak_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(peak.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

fn keywords(articles: &[Article]) -> Vec<Vec<tfidf::Keyword>> {
    let frequencies = tfidf::document_frequencies(articles.iter().map(|row| &*row.article));
    let frequencies = frequencies.into_iter().map(|(term, count)| (term, u64::from(count)));
    let idf = Idf::new(articles.len() as u64, frequencies);
    articles.iter().map(|row| tfidf::keywords(&row.article, &row.highlights, &idf, 5, 4)).collect()
}

fn prepare(articles: &[Article]) -> Vec<Sample> {
    let sample = |(row, keywords): (&Article, Vec<tfidf::Keyword>)| {
        let sentences: Vec<_> = (sentences::split(&row.article).into_iter())
            .map(|span| &row.article[span])
            .filter(|sentence| words::count(sentence) > 5)
            .take(SENTENCES)
            .map(str::to_owned)
            .collect();
        let keywords: Vec<_> = keywords.into_iter().map(|keyword| keyword.term).collect();
        let highlights = row.highlights.replace('\n', " ");
        let times = words::count(&highlights).div_ceil(keywords.len().max(1));
        let steered = highlights.clone() + &format!(" {}", keywords.join(" ")).repeat(times);
        Some(Sample {
            lead: sentences.get(..3)?.join(" "),
            text: sentences.join(" "),
            // No contender's speed depends on the labels, so the lead will do.
            labels: (0..sentences.len()).map(|position| f32::from(position < 3)).collect(),
            references: [highlights, steered],
            sentences,
            keywords,
        })
    };
    articles.iter().zip(keywords(articles)).filter_map(sample).collect()
}

/// An embedder that counts its work.
struct Counted {
    embedder: Embedder,
    config: Config,
    layers: usize,
}

impl Counted {
    fn load(job: &Job) -> Result<Self> {
        let files = ModelFiles::fetch(&job.model)?;
        let config = files.config()?;
        let embedder = Embedder::load(files, job.layer, &job.backend()?)?;
        Ok(Self { embedder, layers: job.layer.unwrap_or(config.layers()), config })
    }

    fn flops(&self, texts: &[TokenVectors]) -> f64 {
        let text = |tokens: usize| (self.layers * tokens) as f64 * self.config.layer_flops(tokens);
        texts.iter().map(|vectors| text(vectors.tokens())).sum()
    }

    /// The sentences' F1 for each sample and reference. Each thread takes a group, as it takes a
    /// shard in the pipeline, so one tokenises while another has the GPU.
    fn scores(&self, samples: &[Sample]) -> Result<Vec<Vec<f32>>> {
        let group = |rows: &[Sample]| {
            let comparisons = rows.iter().map(|row| Comparison {
                candidates: row.sentences.iter().map(String::as_str).collect(),
                references: row.references.iter().map(String::as_str).collect(),
            });
            self.embedder.bertscores(&comparisons.collect::<Vec<_>>())
        };
        let groups: Vec<_> =
            samples.par_chunks(ENCODED_TOGETHER).map(group).collect::<Result<_, _>>()?;
        let scores = groups.into_iter().flatten().flatten();
        Ok(scores.map(|scores| scores.iter().map(|score| score.f1).collect()).collect())
    }
}

fn time_oracle(job: &Job) -> Result<Measurement> {
    let model = Counted::load(job)?;
    // Of a whole pass, which is the last and the one that is reported.
    let mut flops = 0.0;
    for row in job.read::<Sample>()? {
        let texts: Vec<_> = row.sentences.iter().chain(&row.references).collect();
        flops += model.flops(&model.embedder.encode(&texts)?);
    }
    job.time(|samples| {
        let scores = model.scores(samples)?.concat();
        let mean = f64::from(scores.iter().sum::<f32>()) / scores.len() as f64;
        Ok(Pass { units: samples.len(), score: Some(mean), flops })
    })
}

fn time_inference(job: &Job, texts: fn(&Sample) -> &[String]) -> Result<Measurement> {
    let model = Counted::load(job)?;
    job.time(|samples| {
        let mut pass = Pass::default();
        for group in samples.chunks(ENCODED_TOGETHER) {
            let vectors =
                model.embedder.encode(&group.iter().flat_map(texts).collect::<Vec<_>>())?;
            pass.units += vectors.iter().map(TokenVectors::tokens).sum::<usize>();
            pass.flops += model.flops(&vectors);
        }
        Ok(pass)
    })
}

fn time_training(job: &Job) -> Result<Measurement> {
    let files = ModelFiles::fetch(&job.model)?;
    let config = files.config()?;
    let head = HeadShape { layers: 0, heads: 8, feed_forward: 2048 };
    let extractor = Extractor::fresh(files, head, 0, &job.backend()?)?;
    let training = Training { dropout: job.dropout, freeze_word_embeddings: true, seed: 0 };
    let mut trainer = Trainer::new(extractor, training)?;
    job.time(|samples: &[Sample]| {
        let mut pass = Pass::default();
        for batch in samples.chunks(TRAINING_BATCH) {
            let example = |row: &Sample| {
                let document = Document { keywords: &row.keywords, sentences: &row.sentences };
                trainer.example(document, &row.labels)
            };
            let examples = batch.par_iter().map(example).collect::<Result<Vec<_>, _>>()?;
            pass.units += trainer.update(&[&examples], 1e-5)?.tokens;
            for (example, row) in examples.iter().zip(batch) {
                pass.flops += training_flops(&config, example.tokens(), row.sentences.len());
            }
        }
        Ok(pass)
    })
}

/// The last layer takes every token to a key and a value, and only the `[CLS]` rows further. The
/// backward pass is twice the forward one; whatever it computes again is not counted.
fn training_flops(config: &Config, tokens: usize, sentences: usize) -> f64 {
    // Attention costs 4 × hidden for each token attended to.
    let hidden = (config.layer_flops(1) - config.layer_flops(0)) / 4.0;
    let (whole, key_and_value) = (config.layer_flops(tokens), 4.0 * hidden * hidden);
    let last = tokens as f64 * key_and_value + sentences as f64 * (whole - key_and_value);
    3.0 * (((config.layers() - 1) * tokens) as f64 * whole + last)
}

fn time_rouge(job: &Job) -> Result<Measurement> {
    job.time(|samples: &[Sample]| {
        let score = |row: &Sample| rouge::score(&row.lead, &row.references[0]).rouge_l;
        // Stems are cached for each thread, so a new one keeps a pass from reusing the last's.
        let sum = std::thread::scope(|scope| {
            scope.spawn(|| samples.iter().map(score).sum::<f64>()).join().expect("ROUGE panicked")
        });
        Ok(Pass { units: samples.len(), score: Some(sum / samples.len() as f64), flops: 0.0 })
    })
}
