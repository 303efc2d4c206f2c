//! Running one step, on the current rayon pool or on executors.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};

use crate::attempt::{Attempt, Committed, Mode};
use crate::manifest::{Files, Manifest, Tables, TaskResult};
use crate::remote::Dispatch;
use crate::step::{AnyGlobal, AnyMap, Code, Shared};
use crate::survey::Survey;
use crate::view::Found;
use crate::{Error, Inputs, Output, Progress, Step, Task, Work, document};

/// The least time between two looks at the store for the tasks that executors have committed.
const LOOK_EVERY: Duration = Duration::from_millis(500);

pub(crate) struct Execution<'a> {
    pub step: &'a Step,
    pub found: &'a Found,
    pub inputs: Inputs,
    pub mode: Mode,
    pub dispatch: Option<Dispatch>,
    pub progress: Progress,
    pub started: Instant,
}

impl Execution<'_> {
    /// Returns the attempt's number and its manifest, which is another process's if that one
    /// finished first.
    pub fn run(&self) -> anyhow::Result<(u32, Manifest)> {
        catch(|| match &self.step.code {
            Code::Map(map) => self.run_map(map.as_ref()),
            Code::Global(global) => self.run_global(global.as_ref()),
        })
    }

    fn run_global(&self, global: &AnyGlobal) -> anyhow::Result<(u32, Manifest)> {
        let (attempt, _) = Attempt::begin(&self.found.survey, self.mode, 0)?;
        let mut output = Output::new(&self.step.spec, &attempt, self.progress.clone());
        global(&self.inputs, &mut output)?;
        let (tables, files) = output.finish()?;
        let manifest = attempt.finish(&self.manifest(tables, files, 0.0))?;
        attempt.drop_checkpoints();
        Ok((attempt.number, manifest))
    }

    fn run_map(&self, map: &dyn AnyMap) -> anyhow::Result<(u32, Manifest)> {
        let tasks = map.tasks(&self.inputs)?;
        let (attempt, mut done) = Attempt::begin(&self.found.survey, self.mode, tasks.len())?;
        let (kept, left): (Vec<_>, Vec<_>) =
            tasks.iter().enumerate().partition(|(index, _)| done.contains_key(index));
        self.progress.set_total(tasks.iter().map(|work| work.size).sum());
        self.progress.resume_at(kept.iter().map(|(_, work)| work.size).sum());
        let earlier_seconds = done.values().map(|task| task.seconds).sum();

        match &self.dispatch {
            _ if left.is_empty() => {}
            Some(dispatch) => done.append(&mut self.send(dispatch, &attempt, &left)?),
            None => {
                let worker = Worker {
                    step: self.step,
                    map,
                    shared: &map.prepare(&self.inputs)?,
                    inputs: &self.inputs,
                    attempt: &attempt,
                    workers: rayon::current_num_threads().min(left.len()),
                };
                done.append(&mut worker.run_all(&left, &self.progress)?);
            }
        }

        let slots = |table: &String| {
            (0..tasks.len()).map(|index| done[&index].shards.get(table).cloned()).collect()
        };
        let tables =
            self.step.spec.definition.writes.keys().map(|table| (table.clone(), slots(table)));
        let manifest = self.manifest(tables.collect(), Files::new(), earlier_seconds);
        Ok((attempt.number, attempt.finish(&manifest)?))
    }

    /// The store, and not the executors, says how far they are and what they wrote.
    fn send(
        &self,
        dispatch: &Dispatch,
        attempt: &Attempt,
        tasks: &[(usize, &Work<String>)],
    ) -> anyhow::Result<BTreeMap<usize, TaskResult>> {
        let workers = dispatch.executors.slots()?.min(tasks.len());
        let job = dispatch.job(self.step, self.found, attempt, workers);
        let mut sizes: BTreeMap<_, _> = tasks.iter().map(|(at, work)| (*at, work.size)).collect();
        let mut look = || {
            let survey = Survey::take(&attempt.store, attempt.folder.clone())?;
            let new = survey.markers(attempt.number).into_iter().filter_map(|at| sizes.remove(&at));
            self.progress.advance(new.sum());
            anyhow::Ok(survey)
        };
        let mut next_look = Instant::now() + LOOK_EVERY;
        let task =
            |&(index, work): &(usize, &Work<String>)| Task { index, json: work.task.clone() };
        dispatch.executors.run(&job, tasks.iter().map(task).collect(), &mut || {
            if attempt.store.stopping() {
                return Err(Error::Interrupted.into());
            }
            let now = Instant::now();
            if now >= next_look {
                look()?;
                // A step of many thousand shards takes seconds to list.
                next_look = now + LOOK_EVERY.max(10 * now.elapsed());
            }
            Ok(())
        })?;
        let mut committed = Committed::read(&look()?, attempt.number)?.tasks;
        let result = |(index, _): &(usize, _)| {
            let missing = || format!("the executors did task {index}, but not in this store");
            Ok((*index, committed.remove(index).with_context(missing)?))
        };
        tasks.iter().map(result).collect()
    }

    fn manifest(&self, tables: Tables, files: Files, earlier_seconds: f64) -> Manifest {
        let seconds = earlier_seconds + self.started.elapsed().as_secs_f64();
        Manifest {
            step: self.step.spec.name.clone(),
            recipe: self.found.recipe.clone(),
            product_version: env!("CARGO_PKG_VERSION").to_owned(),
            finished_at: document::now(),
            seconds: (seconds * 1000.0).round() / 1000.0,
            tables,
            files,
        }
    }
}

/// Runs a map's tasks in this process.
pub(crate) struct Worker<'a> {
    pub step: &'a Step,
    pub map: &'a dyn AnyMap,
    pub shared: &'a Shared,
    pub inputs: &'a Inputs,
    pub attempt: &'a Attempt,
    /// How many tasks run at once, here and elsewhere.
    pub workers: usize,
}

impl Worker<'_> {
    fn run_all(
        &self,
        tasks: &[(usize, &Work<String>)],
        progress: &Progress,
    ) -> anyhow::Result<BTreeMap<usize, TaskResult>> {
        let next = AtomicUsize::new(0);
        let failed = AtomicBool::new(false);
        // One loop on each thread, and not a `par_iter`: a thread that waits inside a task would
        // steal another whole task, and bury the first under it. A broadcast cannot be stolen.
        let results = rayon::broadcast(|_| {
            let mut results = Vec::new();
            while !failed.load(Relaxed)
                && !self.attempt.store.stopping()
                && let Some(&(index, work)) = tasks.get(next.fetch_add(1, Relaxed))
            {
                let result = catch(|| self.run(index, work, progress));
                failed.fetch_or(result.is_err(), Relaxed);
                results.push((index, result));
            }
            results
        });
        // In task order, so that the error reported does not depend on timing.
        let results: BTreeMap<_, _> = results.into_iter().flatten().collect();
        let results = results.into_iter().map(|(index, result)| Ok((index, result?)));
        let results = results.collect::<anyhow::Result<BTreeMap<_, _>>>()?;
        if results.len() < tasks.len() {
            return Err(Error::Interrupted.into());
        }
        Ok(results)
    }

    fn run(
        &self,
        index: usize,
        work: &Work<String>,
        step: &Progress,
    ) -> anyhow::Result<TaskResult> {
        let progress = step.for_task(work.size);
        // Another process on the same step may have done it since this one began.
        let result = match self.attempt.task(index)? {
            Some(result) => result,
            None => self.commit(index, &work.task, progress.clone())?,
        };
        progress.advance(work.size);
        Ok(result)
    }

    pub fn commit(
        &self,
        index: usize,
        task: &str,
        progress: Progress,
    ) -> anyhow::Result<TaskResult> {
        let started = Instant::now();
        let mut output = Output::new(&self.step.spec, self.attempt, progress);
        self.map.run(self.shared, task, self.inputs, &mut output)?;
        let (tables, _) = output.finish()?;
        let shards =
            tables.into_iter().filter_map(|(table, mut slots)| Some((table, slots.pop()??)));
        let seconds = started.elapsed().as_secs_f64() / self.workers as f64;
        Ok(self.attempt.commit_task(index, &TaskResult { seconds, shards: shards.collect() })?)
    }
}

/// Turns a panic into an error, so that the other tasks in flight still commit their work.
pub(crate) fn catch<T>(run: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|cause| {
        let text = cause
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(cause.downcast_ref::<&str>().copied());
        Err(anyhow!("{}", text.unwrap_or("no message"))).context("it panicked, which is a bug")
    })
}
