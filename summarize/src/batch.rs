//! Many documents: streaming, caching, triage, and one summary of them all.

use std::collections::{BTreeMap, HashMap};

use crate::novelty::Known;
use crate::pool::{self, Pool};
use crate::summarizer::digest;
use crate::{Document, Error, Reading, Request, Result, Summarized, Summarizer, Triage};

/// Documents are encoded together until they have this many sentences, or are this many: enough to
/// keep every core busy, and few enough that results keep coming.
const CHUNK_SENTENCES: usize = 512;
const CHUNK_DOCUMENTS: usize = 64;

/// Readings kept between runs, for one [`Summarizer::scope`]. A key stands for a document's text.
pub trait Cache {
    fn get(&self, key: &str) -> Option<Reading>;

    /// Many at once, for a cache that is quicker so.
    fn get_each(&self, keys: &[&str]) -> Vec<Option<Reading>> {
        keys.iter().map(|key| self.get(key)).collect()
    }

    fn put(&mut self, key: String, reading: Reading) -> Result<()>;

    /// Saves whatever `put` held back. Called when a batch ends, well or not.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

impl<S: std::hash::BuildHasher> Cache for HashMap<String, Reading, S> {
    fn get(&self, key: &str) -> Option<Reading> {
        HashMap::get(self, key).cloned()
    }

    fn put(&mut self, key: String, reading: Reading) -> Result<()> {
        self.insert(key, reading);
        Ok(())
    }
}

/// What a batch has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Documents read.
    pub read: usize,
    /// Those of them that the model had to encode. The others were cached, or copies.
    pub encoded: usize,
    /// Files and rows that could not be read.
    pub skipped: usize,
    /// At least this many are still to come.
    pub left: usize,
    /// Documents summarized; 1 for a summary of them all.
    pub written: usize,
}

/// What a batch tells its caller, in order.
#[derive(Debug)]
pub enum Event {
    Summarized(Summarized),
    /// A bad file or row. The batch goes on.
    Skipped(Error),
    Progress(Tally),
}

/// One request, put to many documents.
pub struct Batch<'a> {
    pub summarizer: &'a Summarizer,
    pub request: &'a Request,
    pub cache: Option<&'a mut dyn Cache>,
}

impl Batch<'_> {
    /// Summaries come in the order of `documents`, as they are made. With triage they come at the
    /// end, most relevant first. An error from `tell` stops the batch.
    pub fn run(
        mut self,
        documents: impl Iterator<Item = Result<Document>>,
        mut tell: impl FnMut(Event) -> Result<()>,
    ) -> Result<Tally> {
        self.request.check()?;
        let tally = self.summarize(documents, &mut tell);
        let flushed =
            self.cache.map_or(Ok(()), |cache| cache.flush()).and(self.summarizer.flush_vectors());
        tally.and_then(|tally| flushed.map(|()| tally))
    }

    fn summarize(
        &mut self,
        mut documents: impl Iterator<Item = Result<Document>>,
        tell: &mut dyn FnMut(Event) -> Result<()>,
    ) -> Result<Tally> {
        let (summarizer, request) = (self.summarizer, self.request);
        let known = Known::of(summarizer, &request.already_read)?;
        let mut tally = Tally::default();
        let mut ranked = Vec::new();
        let mut pool = Pool::new(request.length);
        let mut pass = |(document, reading), tell: &mut dyn FnMut(Event) -> Result<()>| {
            if request.combine {
                pool.add(&document, &reading, &known);
                return Ok(0);
            }
            tell(Event::Summarized(summarizer.finish(document, reading, request, &known)?))
                .map(|()| 1)
        };
        loop {
            let chunk = next_chunk(&mut documents, summarizer.parallelism(), &mut tally, tell)?;
            if chunk.is_empty() {
                break;
            }
            let readings = self.read(&chunk, &mut tally)?;
            for read in chunk.into_iter().zip(readings) {
                match &request.triage {
                    Some(triage) => admit(&mut ranked, read, triage),
                    None => tally.written += pass(read, tell)?,
                }
            }
            tally.left = documents.size_hint().0;
            tell(Event::Progress(tally))?;
        }
        request.triage.iter().for_each(|triage| rank(&mut ranked, triage));
        for read in ranked {
            tally.written += pass(read, tell)?;
        }
        if let Some((document, reading)) = pool.into_document() {
            let mut combined = summarizer.finish(document, reading, request, &known)?;
            pool::keep_selected(&mut combined);
            tell(Event::Summarized(combined))?;
            tally.written = 1;
        }
        Ok(tally)
    }

    /// Encodes those of `chunk` that are neither cached nor copies of one another.
    fn read(&mut self, chunk: &[Document], tally: &mut Tally) -> Result<Vec<Reading>> {
        let key = |document: &Document| {
            let aspects = self.request.aspects_of(document).into_iter();
            digest(&(
                Vec::from_iter(document.lines()),
                aspects.map(|each| each.keywords).collect::<Vec<_>>(),
            ))
        };
        let keys: Vec<_> = chunk.iter().map(key).collect();
        let (mut readings, mut missing) = (BTreeMap::new(), BTreeMap::new());
        let cached = match &self.cache {
            Some(cache) => cache.get_each(&Vec::from_iter(keys.iter().map(String::as_str))),
            None => vec![None; keys.len()],
        };
        for ((key, document), cached) in keys.iter().zip(chunk).zip(cached) {
            match cached {
                Some(reading) => drop(readings.insert(key, reading)),
                None => drop(missing.insert(key, document)),
            }
        }
        let new =
            self.summarizer.read(&missing.values().copied().collect::<Vec<_>>(), self.request)?;
        tally.read += chunk.len();
        tally.encoded += new.iter().filter(|reading| !reading.is_reused).count();
        for (key, reading) in missing.into_keys().zip(new) {
            if let Some(cache) = &mut self.cache {
                cache.put(key.clone(), reading.clone())?;
            }
            readings.insert(key, reading);
        }
        let reading = |(key, document)| readings[key].clone().structured(document, self.request);
        Ok(keys.iter().zip(chunk).map(reading).collect())
    }
}

fn next_chunk(
    documents: &mut impl Iterator<Item = Result<Document>>,
    scale: usize,
    tally: &mut Tally,
    tell: &mut dyn FnMut(Event) -> Result<()>,
) -> Result<Vec<Document>> {
    let (mut chunk, mut sentences) = (Vec::new(), 0);
    while sentences < scale * CHUNK_SENTENCES && chunk.len() < scale * CHUNK_DOCUMENTS {
        match documents.next() {
            Some(Ok(document)) => {
                sentences += document.sentences().len();
                chunk.push(document);
            }
            Some(Err(error)) => {
                tally.skipped += 1;
                tell(Event::Skipped(error))?;
            }
            None => break,
        }
    }
    Ok(chunk)
}

fn admit(ranked: &mut Vec<(Document, Reading)>, read: (Document, Reading), triage: &Triage) {
    if read.1.relevance >= triage.min_relevance {
        ranked.push(read);
    }
    // So that memory follows the number to keep, and not the file.
    if triage.top.is_some_and(|top| ranked.len() / 2 > top) {
        rank(ranked, triage);
    }
}

fn rank(ranked: &mut Vec<(Document, Reading)>, triage: &Triage) {
    let relevance = |reading: &Reading| reading.relevance.unwrap_or_default();
    // Stable, so ties keep the order of the input.
    ranked.sort_by(|(_, a), (_, b)| relevance(b).total_cmp(&relevance(a)));
    ranked.truncate(triage.top.unwrap_or(usize::MAX));
}
