//! SQL over a store's runs, and over a step's inputs.

mod filter;
mod print;
mod query;
mod remote;
mod rows;
mod script;
mod steps;
mod table;

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, OnceLock};

use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::catalog::{
    CatalogProvider, MemoryCatalogProvider, MemorySchemaProvider, SchemaProvider,
};
use datafusion::prelude::{SessionConfig, SessionContext};
use serde::de::DeserializeOwned;

use crate::shard::{self, Slot};
use crate::{Result, Row, Run, Store, TableInfo};
pub use print::Format;
pub(crate) use query::Batches;
pub use remote::{RemoteScan, ShardAddress};
pub use rows::Rows;
use table::{Part, StoredTable};

/// The table of lineage that every run has.
pub(crate) const STEPS_TABLE: &str = "steps";
/// The column that tells which step wrote a row.
pub(crate) const STEP_COLUMN: &str = "step";
const CATALOG: &str = "store";
/// Shards that a user's query reads at once. A step's query reads one, to keep to its threads.
const READ_AHEAD: usize = 4;

/// A SQL session on one run, in which every run is also a schema.
///
/// It sees the steps of a run that were whole when that run was first queried.
pub struct Sql {
    context: SessionContext,
}

impl Sql {
    pub fn open(store: &Store, run: &str, known: &[TableInfo]) -> Result<Sql> {
        crate::record::check_name(run)?;
        let records = store.last_records()?;
        if !records.contains_key(run) {
            return Err(store.unknown_run(run));
        }
        let catalog = MemoryCatalogProvider::new();
        for (name, record) in records {
            let run =
                LazyRun { store: store.clone(), name: name.clone(), record, run: OnceLock::new() };
            catalog.register_schema(&name, run_schema(Arc::new(run), known)?)?;
        }
        let config = config()
            .with_information_schema(true)
            .with_create_default_catalog_and_schema(false)
            .with_default_catalog_and_schema(CATALOG, run);
        let context = SessionContext::new_with_config(config);
        context.register_catalog(CATALOG, Arc::new(catalog));
        Ok(Sql { context })
    }

    /// A session with no tables, for a query that needs no store.
    pub fn without_runs() -> Sql {
        Sql { context: SessionContext::new_with_config(config().with_information_schema(true)) }
    }

    /// Adds a table that no step wrote. `rows` may block, and is called each time that it is scanned.
    pub fn add_table(
        &self,
        info: &TableInfo,
        rows: impl Fn() -> Result<Rows> + Send + Sync + 'static,
    ) -> Result<()> {
        let parts = move || Ok(vec![Part::Rows(rows()?.0)]);
        let table = StoredTable::shared(info.schema.clone(), 1, parts);
        self.context.register_table(info.name, table)?;
        Ok(())
    }

    /// The name, columns and notes of the table `steps`.
    pub fn steps_table() -> TableInfo {
        steps::StepRow::info()
    }

    /// Runs one statement and prints its result.
    pub fn write(&self, query: &str, format: Format, out: &mut dyn Write) -> Result<()> {
        print::print(Batches::of(&self.context, query)?, format, out)
    }

    pub fn rows<T: DeserializeOwned>(&self, query: &str) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        for batch in Batches::of(&self.context, query)? {
            rows.append(&mut shard::from_batch("the query", &batch?)?);
        }
        Ok(rows)
    }

    pub fn context(&self) -> &SessionContext {
        &self.context
    }
}

fn config() -> SessionConfig {
    // One partition fixes the order of rows and of floating-point sums.
    SessionConfig::new().with_target_partitions(1)
}

pub(crate) fn over_inputs(
    tables: &BTreeMap<String, (SchemaRef, Vec<Slot>)>,
) -> Result<SessionContext> {
    let context = SessionContext::new_with_config(config());
    for (name, (schema, slots)) in tables {
        let parts: Vec<_> = slots
            .iter()
            .map(|slot| Part::Shard { slot: slot.clone(), step: String::new() })
            .collect();
        context.register_table(
            name.as_str(),
            StoredTable::shared(schema.clone(), 1, move || Ok(parts.clone())),
        )?;
    }
    Ok(context)
}

/// Read when a query first needs it, so that other runs cost nothing and cannot get in the way.
struct LazyRun {
    store: Store,
    name: String,
    record: u32,
    run: OnceLock<Run>,
}

impl LazyRun {
    fn get(&self) -> Result<&Run> {
        if let Some(run) = self.run.get() {
            return Ok(run);
        }
        let run = Run::open(&self.store, &self.name, self.record)?;
        Ok(self.run.get_or_init(|| run))
    }
}

fn run_schema(run: Arc<LazyRun>, known: &[TableInfo]) -> Result<Arc<dyn SchemaProvider>> {
    let schema = MemorySchemaProvider::new();
    for info in known.iter().filter(|info| info.name != STEPS_TABLE) {
        let (run, table) = (run.clone(), info.name);
        let parts = move || {
            let steps = run.get()?.view()?.table(table)?.into_iter();
            let parts = steps.flat_map(|(step, slots)| {
                slots.into_iter().map(move |slot| Part::Shard { slot, step: step.to_owned() })
            });
            Ok(parts.collect())
        };
        // Nullable, because a run of an older version may lack a column.
        let fields =
            info.schema.fields().iter().map(|field| field.as_ref().clone().with_nullable(true));
        let fields: Vec<_> =
            fields.chain([Field::new(STEP_COLUMN, DataType::Utf8, false)]).collect();
        schema.register_table(
            table.to_owned(),
            StoredTable::shared(Arc::new(Schema::new(fields)), READ_AHEAD, parts),
        )?;
    }
    let lineage = move || Ok(vec![Part::Rows(steps::batch(run.get()?.view()?)?)]);
    schema.register_table(
        STEPS_TABLE.to_owned(),
        StoredTable::shared(Sql::steps_table().schema, 1, lineage),
    )?;
    Ok(Arc::new(schema))
}
