use std::process::ExitCode;

use anyhow::{Result, bail};
use aspectnews_stages::{Misuse, StoreCache, functions};
use aspectnews_summarize::{
    Cache, Format, Job, ReadOptions, Request, Source, Summarizer, resolved,
};

use crate::Global;

// Where a batch's results go.
#[derive(clap::Args)]
pub struct Output {
    /// [default: by the name of --output, or else text]
    #[arg(long, value_parser = ["text", "jsonl", "csv", "xlsx", "parquet", "html"], help_heading = "Input and output")]
    format: Option<String>,
    /// Write to this file or s3:// address in place of standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Input and output")]
    output: Option<String>,
}

impl Output {
    pub fn job(
        &self,
        sources: Vec<Source>,
        options: ReadOptions,
        request: Request,
        global: &Global,
    ) -> Result<Job> {
        let format = self.format.as_deref().map(str::parse::<Format>).transpose()?;
        let output = self.output.as_deref().filter(|name| *name != "-");
        let output = output.map(|name| functions::destination(name, &global.store_options()));
        let mut job = Job::new(sources, options, request, format, output.transpose()?)?;
        job.check_input()?;
        Ok(job)
    }

    /// Refuses to write over any of `inputs`, which hold `what`.
    pub fn spare<'a>(&self, mut inputs: impl Iterator<Item = &'a str>, what: &str) -> Result<()> {
        let output = self.output.as_deref().map(resolved);
        match inputs.find(|input| output.as_ref() == Some(&resolved(input))) {
            Some(input) => {
                bail!(Misuse(format!("{input} holds {what}; write the output elsewhere")))
            }
            None => Ok(()),
        }
    }

    /// With the store as a cache, if one was named.
    pub fn run(job: Job, summarizer: &Summarizer, global: &Global) -> Result<ExitCode> {
        let scope = summarizer.scope(job.request());
        let mut cache =
            global.store_given().then(|| StoreCache::open(&global.store()?, &scope)).transpose()?;
        let tally = job.run(summarizer, cache.as_mut().map(|cache| cache as &mut dyn Cache))?;
        Ok(if tally.skipped > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}
