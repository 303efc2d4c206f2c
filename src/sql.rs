use std::io::{BufWriter, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;
use aspectnews_pipeline::{Format, Run, Sql, State, Store, say};
use aspectnews_stages::{STAGES, functions};
use aspectnews_text::terminal::Screened;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use crate::{Global, cluster, print};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  aspectnews sql \"SELECT system, value FROM metrics WHERE subset = 'test' AND aspect = 'mean' AND metric = 'f1'\"
  aspectnews sql \"SELECT * FROM r2.metrics\" --format csv
  aspectnews sql < queries.sql")]
pub struct Args {
    /// One query; without it, statements that end in `;` are read from a prompt or standard input
    query: Option<String>,
    #[arg(long, default_value = "table")]
    format: FormatChoice,
    #[command(flatten)]
    cluster: cluster::Choice,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatChoice {
    Table,
    Csv,
    Json,
}

pub fn run(args: Args, global: &Global) -> Result<ExitCode> {
    let store = global.store()?;
    let run = global.run_to_read(&store)?;
    let sql = session(&store, &run, global)?;
    if let Some(cluster) = args.cluster.connect()? {
        cluster.answer(&sql)?;
    }
    let never_made =
        store.open_run(&run)?.map(|run| note_progress(&run)).transpose()?.unwrap_or_default();
    let answer = |query: &str| {
        let words = query.split(|c: char| !c.is_alphanumeric() && c != '_');
        for table in
            never_made.iter().filter(|it| words.clone().any(|word| word.eq_ignore_ascii_case(it)))
        {
            eprintln!("note: {table} is empty, since no system of {run} needed it");
        }
        let format = match args.format {
            FormatChoice::Table => Format::Table,
            FormatChoice::Csv => Format::Csv,
            FormatChoice::Json => Format::Json,
        };
        let mut out = BufWriter::new(Screened::new(std::io::stdout().lock()));
        sql.write(query, format, &mut out)?;
        anyhow::Ok(out.flush()?)
    };
    match &args.query {
        Some(query) => answer(query).map(|()| ExitCode::SUCCESS),
        None => prompt(answer),
    }
}

/// Says so if the run is unfinished. One that has its report is finished, though `--systems` may
/// have left out steps that nothing needed. It returns the tables that only those steps write.
fn note_progress(run: &Run) -> Result<Vec<&'static str>> {
    let steps = run.status()?.steps;
    let unfinished: Vec<_> = steps.iter().filter(|step| step.state != State::Done).collect();
    if unfinished.iter().any(|step| STAGES.last() == Some(&&*step.stage)) {
        let (count, all, name) = (unfinished.len(), steps.len(), run.name());
        eprintln!("note: {count} of {all} steps of {name} are unfinished; see `aspectnews status`");
    } else if !unfinished.is_empty() {
        let tables = run.tables(&aspectnews_schemas::tables())?.into_iter();
        return Ok(tables
            .filter(|table| table.folders.is_empty())
            .map(|table| table.info.name)
            .collect());
    }
    Ok(Vec::new())
}

/// The run's tables, the store's studies, users' files and the functions.
pub fn session(store: &Store, run: &str, global: &Global) -> Result<Sql> {
    let sql = functions::session(store, run, global.backend()?, global.store_options())?;
    aspectnews_annotate::register_tables(&sql, store)?;
    Ok(sql)
}

/// A failed statement does not end the prompt, but a script that had one exits with 1.
fn prompt(answer: impl Fn(&str) -> Result<()>) -> Result<ExitCode> {
    let interactive = std::io::stdin().is_terminal();
    if interactive {
        eprintln!(
            "End a statement with `;`. Try SHOW TABLES; or DESCRIBE labels; and leave with Ctrl-D."
        );
    }
    let mut editor = DefaultEditor::new()?;
    let (mut pending, mut failed, mut ended) = (String::new(), false, false);
    while !ended {
        let label = if !interactive {
            ""
        } else if pending.is_empty() {
            "sql> "
        } else {
            "  -> "
        };
        match editor.readline(label) {
            Ok(line)
                if pending.is_empty()
                    && ["exit", "quit", "\\q"].contains(&line.trim().trim_end_matches(';')) =>
            {
                break;
            }
            Ok(line) => pending = pending + &line + "\n",
            Err(ReadlineError::Interrupted) => pending.clear(),
            Err(ReadlineError::Eof) => ended = true,
            Err(error) => return Err(error.into()),
        }
        for statement in Sql::take_statements(&mut pending, ended) {
            editor.add_history_entry(format!("{};", statement.trim()))?;
            if let Err(error) = answer(&statement) {
                if crate::is_closed_pipe(&error) {
                    return Err(error);
                }
                say(&format!("error: {}", print::error(&error)));
                failed = true;
            }
        }
    }
    Ok(if failed && !interactive { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
