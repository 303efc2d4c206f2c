//! SIGKILL in the middle of every stage loses only the work in flight.
//!
//! The tiny model's steps last milliseconds, so a kill is not timed. It is aimed at a file that an
//! uninterrupted run wrote, drawn by a seeded generator.

use std::fs;
use std::path::{Path, PathBuf};

use aspectnews_stages::STAGES;
use aspectnews_test_support::{Fault, S3Server};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::scratch::{Finished, Scratch};
use crate::stored::{RICH_TRAINING, Results, files, last_checkpoint, wait_for};

const THREADS: usize = 2;
const SHARD_ARTICLES: u64 = 12;
const CHECKPOINT_UPDATES: u64 = 3;
/// On disk a step can finish between the sight of a file and the kill; it is then aimed at again.
const TRIES: usize = 100;

#[test]
fn a_kill_in_each_stage_on_disk_changes_no_result() {
    kill_in_each_stage(None, 0..1);
}

#[test]
fn a_kill_in_each_stage_on_s3_changes_no_result() {
    kill_in_each_stage(Some(&S3Server::start()), 1..2);
}

#[test]
#[ignore = "slow"]
fn thirty_six_kills_on_disk_change_no_result() {
    kill_in_each_stage(None, 2..6);
}

#[test]
#[ignore = "slow"]
fn thirty_six_kills_on_s3_change_no_result() {
    kill_in_each_stage(Some(&S3Server::start()), 6..10);
}

fn kill_in_each_stage(server: Option<&S3Server>, seeds: std::ops::Range<u64>) {
    let scratch = server.into_iter().fold(Scratch::new(), Scratch::reaching);
    let settings = format!(
        "--profile tiny.toml --threads {THREADS} {RICH_TRAINING} --set systems=stdref,aosumm \
         --set train.checkpoint_updates={CHECKPOINT_UPDATES}"
    );
    scratch.ok(&format!("run {settings}"));
    let uninterrupted = Results::of(&scratch, "");
    let steps = scratch.lines("SELECT stage, step, key FROM steps");

    for seed in seeds {
        let name = format!("s{seed}");
        let (store, root) = match server {
            Some(server) => (server.url(&name), server.folder().join(&name)),
            None => (name.clone(), scratch.path(&name)),
        };
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        for stage in STAGES {
            let moments = steps.iter().flat_map(|step| Moment::all(&scratch, step));
            let moments: Vec<_> = moments.filter(|moment| moment.stage == stage).collect();
            let in_training = |moment: &&Moment| moment.file.contains("checkpoint");
            let moment = match stage {
                "train" if seed % 4 != 3 => {
                    *Vec::from_iter(moments.iter().filter(in_training)).choose(&mut random).unwrap()
                }
                _ => moments.choose(&mut random).unwrap(),
            };
            println!("seed {seed}: {moment:?}");
            let run = format!("run {stage} {settings} --store {store}");
            let target = Target { scratch: &scratch, run, folder: root.join(&moment.folder) };
            match server {
                Some(server) => target.kill_at_request(server, moment, random.random()),
                None => target.kill_at_file(moment),
            }
            target.resume(moment, &root);
        }
        scratch.ok(&format!("verify --store {store}"));
        Results::of(&scratch, &format!("--store {store}")).assert_same(&uninterrupted);
    }
}

/// The writing of one file, before its step's manifest.
#[derive(Debug)]
struct Moment {
    stage: String,
    step: String,
    folder: String,
    /// The start of its path in the step's folder.
    file: String,
}

impl Moment {
    /// `step` is the stage, name and key of a step in the uninterrupted run.
    fn all(scratch: &Scratch, step: &str) -> Vec<Self> {
        let [stage, step, key] = Vec::from_iter(step.split(',')).try_into().unwrap();
        let folder = format!("steps/{stage}/{key}");
        let mut written = files(&scratch.path("store").join(&folder));
        // The log holds timings, so its shard has another name each time.
        written.retain(|file| !file.ends_with("manifest.json") && !file.starts_with("train_log"));
        if stage == "report" {
            // So does the report, and its folder is named by its content.
            written.retain(|file| !file.starts_with("files-"));
            written.push("files-".to_owned());
        }
        if step.starts_with("train/") {
            let checkpoint =
                |count| format!("attempts/1/checkpoint-{}-", count * CHECKPOINT_UPDATES);
            written.extend((1..=7).map(checkpoint));
        }
        let moment =
            |file| Self { stage: stage.into(), step: step.into(), folder: folder.clone(), file };
        written.into_iter().map(moment).collect()
    }
}

struct Target<'a> {
    scratch: &'a Scratch,
    run: String,
    folder: PathBuf,
}

impl Target<'_> {
    fn is_finished(&self) -> bool {
        self.folder.join("attempts/1/manifest.json").exists()
    }

    fn kill_when(&self, happened: impl FnMut() -> bool) -> Finished {
        let mut child = self.scratch.spawn(&self.run);
        wait_for(&mut child, happened);
        child.kill().unwrap();
        Finished::of(child)
    }

    fn kill_at_file(&self, moment: &Moment) {
        let is_written = || files(&self.folder).iter().any(|file| file.starts_with(&moment.file));
        for _ in 0..TRIES {
            let run = self.kill_when(is_written);
            if !self.is_finished() {
                return assert_eq!(run.code, None, "{}", run.stderr);
            }
            fs::remove_dir_all(&self.folder).unwrap();
        }
        panic!("no kill landed in {}", moment.step);
    }

    /// The server never answers the request, whether or not it stores the file.
    fn kill_at_request(&self, server: &S3Server, moment: &Moment, stored: bool) {
        let fault = if stored { Fault::LoseAnswer } else { Fault::Stall };
        server.inject_matching(fault, 1, &format!("PUT {}/{}", moment.folder, moment.file));
        let run = self.kill_when(|| server.faults_left() == 0);
        assert!(run.code.is_none() && !self.is_finished(), "{}", run.stderr);
        server.settle();
    }

    /// Finishes the stage, and checks that all that was committed is kept.
    fn resume(&self, moment: &Moment, root: &Path) {
        let left = files(&self.folder);
        let tasks = left.iter().filter(|file| file.contains("/task-")).count();
        let checkpoint = last_checkpoint(&self.folder);
        if let Some((_, aimed)) = moment.file.trim_end_matches('-').split_once("checkpoint-") {
            assert!(checkpoint + CHECKPOINT_UPDATES >= aimed.parse().unwrap());
        }
        for table in left.iter().filter_map(|file| file.strip_suffix(".parquet")?.split('/').next())
        {
            let shards = left.iter().filter(|file| file.starts_with(&format!("{table}/"))).count();
            assert!(
                shards <= tasks + THREADS,
                "more was in flight than there are threads: {left:?}"
            );
        }
        let manifests = || {
            files(&root.join("steps")).iter().filter(|file| file.ends_with("manifest.json")).count()
        };
        let before = manifests();

        let run = self.scratch.ok(&self.run);
        assert_eq!(run.ran()[0], moment.step);
        assert_eq!(run.ran().len(), manifests() - before, "a finished step was redone");
        let line = run.stderr.lines().find(|line| line.contains(": done in ")).unwrap();
        let kept = line.split(", ").find(|part| part.ends_with("kept from before"));
        let kept: u64 = kept.map_or(0, |part| part.split(' ').next().unwrap().parse().unwrap());
        // The oracle counts samples, two for each article.
        let shard = SHARD_ARTICLES * if moment.stage == "oracle" { 2 } else { 1 };
        // Only a step's last shard is short.
        let most = tasks as u64 * shard;
        match tasks {
            0 => assert_eq!(kept, checkpoint, "{line}"),
            _ => assert!(kept <= most && kept + shard > most, "{line}: {left:?}"),
        }
    }
}
