//! A batch as the command line runs it: from sources to a file or standard output, with progress
//! and bad input reported on standard error.

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::iter::Peekable;

use aspectnews_read::extension;
use aspectnews_text::terminal::Screened;

use crate::asking::has_question;
use crate::console::Console;
use crate::output::Layout;
use crate::{
    Asking, Batch, Cache, Destination, Document, Documents, Error, Event, Format, Note,
    ReadOptions, Request, Result, Source, Summarizer, Tally,
};

/// How many documents may lack a query of their own before it is plain that all do.
const LOOK_AHEAD: usize = 20;

type Input = Box<dyn Iterator<Item = Result<Document>>>;

/// Everything about a run of `aspectnews summarize` or `ask` but the model and the cache.
pub struct Job {
    request: Request,
    asking: Option<Asking>,
    documents: Peekable<Input>,
    layout: Layout,
    format: Format,
    output: Option<Destination>,
}

impl Job {
    /// Checks all that can be checked before a model is loaded. Without a `format`, the extension
    /// of `output` gives it.
    pub fn new(
        sources: Vec<Source>,
        options: ReadOptions,
        request: Request,
        format: Option<Format>,
        output: Option<Destination>,
    ) -> Result<Self> {
        request.check()?;
        let format = match (format, output.as_ref().map(Destination::name)) {
            (Some(format), _) => format,
            (None, None) => Format::Text,
            (None, Some(name)) => extension(name).parse().map_err(|error| {
                Error::Request(format!("the name {name} gives no format: {error}"))
            })?,
        };
        let binary = [(Format::Parquet, "Parquet"), (Format::Xlsx, "a workbook")];
        if let Some((_, name)) = binary.iter().find(|(binary, _)| *binary == format)
            && output.is_none()
            && io::stdout().is_terminal()
        {
            return Err(Error::Request(format!("{name} is not text; name a file with --output")));
        }
        if let Some(output) = output.as_ref().filter(|output| output.is_among(&sources)) {
            let problem = format!("{} is an input too; write the output elsewhere", output.name());
            return Err(Error::Request(problem));
        }
        let layout = Layout::new(&request, &options);
        let documents = Documents::new(sources, options)?;
        let (has_pages, has_times) = documents.may_have_pages_and_times();
        let mut documents = (Box::new(documents) as Input).peekable();
        // Standard input has no name to go by.
        let first = documents.peek().and_then(|first| first.as_ref().ok()?.places().first());
        let mut layout = layout.with_pages_and_times(
            has_pages || first.is_some_and(|place| place.page.is_some()),
            has_times || first.is_some_and(|place| place.time.is_some()),
        );
        layout.names_documents &= documents.size_hint().0 > 1 || request.triage.is_some();
        Ok(Self { request, asking: None, documents, layout, format, output })
    }

    /// Makes it a job of `aspectnews ask`, whose output is a grid with blanks.
    pub fn asking(mut self, asking: Asking) -> Result<Self> {
        if self.request.aspects.is_empty() {
            let first: Vec<_> = self.documents.by_ref().take(LOOK_AHEAD).collect();
            if first.iter().any(Result::is_ok) && !first.iter().flatten().any(has_question) {
                let problem = "there is no question\n  give one with -q, a file of them with --questions, or a column called query";
                return Err(Error::Request(problem.to_owned()));
            }
            let documents = Box::new(first.into_iter().chain(self.documents));
            self.documents = (documents as Input).peekable();
        }
        Ok(Self { asking: Some(asking), layout: self.layout.as_grid(), ..self })
    }

    pub fn request(&self) -> &Request {
        &self.request
    }

    /// Fails if the only input is bad, which is worth knowing before a model is downloaded.
    pub fn check_input(&mut self) -> Result<()> {
        let is_only = self.documents.size_hint().0 == 1;
        self.documents.next_if(|first| is_only && first.is_err()).transpose().map(drop)
    }

    pub fn run(self, summarizer: &Summarizer, cache: Option<&mut dyn Cache>) -> Result<Tally> {
        let Self { request, asking, documents, layout, format, output } = self;
        let shows_notes = format == Format::Text && !layout.has_headings();
        let console = RefCell::new(Console::new(cache.is_some()));
        let mut overrides_queries = !request.aspects.is_empty() || request.combine;
        let documents = documents.inspect(|read| {
            if overrides_queries && read.iter().any(|document| document.query.is_some()) {
                overrides_queries = false;
                console
                    .borrow()
                    .say("note: the column query is not used, since every row is asked the same");
            }
            let warnings = read.iter().flat_map(Document::warnings);
            warnings.for_each(|warning| console.borrow().say(&format!("warning: {warning}")));
        });
        let out: Box<dyn Write + Send> = match &output {
            Some(output) => Box::new(output.writer()?),
            None => Box::new(Screened::new(io::stdout())),
        };
        let mut writer = format.writer(layout, out)?;
        let cache = cache.map(|cache| cache as &mut dyn Cache);
        let tell = |event| {
            let mut console = console.borrow_mut();
            match event {
                Event::Summarized(summarized) => {
                    console.hidden(|| writer.write(&summarized))?;
                    let notes = summarized.summaries.iter().filter_map(|summary| summary.note);
                    for note in notes {
                        match note {
                            // It spoils a whole batch, and would be missed in a file of results.
                            Note::OtherLanguage | Note::WordingOnly => {
                                console.say_once(&summarized.document.id, note)
                            }
                            _ if shows_notes => console.say(&format!("note: {note}")),
                            _ => {}
                        }
                    }
                }
                Event::Skipped(error) => {
                    console.skipped(&error);
                    writer.skipped(&error);
                }
                Event::Progress(tally) => console.progress(tally),
            }
            Ok(())
        };
        let batch = Batch { summarizer, request: &request, cache };
        let tally = match asking {
            Some(asking) => batch.ask(asking, documents, tell)?,
            None => batch.run(documents, tell)?,
        };
        let console = console.into_inner();
        console.hidden(|| writer.finish())?;
        // With nothing read there is nothing to put in place of an earlier result.
        output.filter(|_| tally.read > 0).map(Destination::finish).transpose()?;
        console.finish(tally);
        Ok(tally)
    }
}
