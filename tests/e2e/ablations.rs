//! Ablations and seeds, as steps of one run.

use crate::scratch::{Scratch, assert_has};
use crate::stored::model_folder;

fn upstream<'a>(steps: &[&'a str]) -> Vec<&'a str> {
    let stages = ["keywords/", "samples/", "oracle/", "train/"];
    steps
        .iter()
        .copied()
        .filter(|step| stages.iter().any(|stage| step.starts_with(stage)))
        .collect()
}

#[test]
fn an_ablation_runs_only_the_steps_that_it_changes() {
    let scratch = Scratch::new();
    scratch.tiny("--systems aosumm");
    let more = "--systems aosumm,aosumm-r2,aosumm-rouge,aosumm-unmixed";
    let plan = scratch.tiny(&format!("{more} --dry-run")).stdout;
    assert_has(
        &plan,
        &["each ablation is a full training (aosumm-r2, aosumm-rouge, aosumm-unmixed)"],
    );
    let finished = scratch.tiny(more);
    let mut ran = upstream(&finished.ran());
    ran.sort_unstable();
    assert_eq!(
        ran,
        [
            "oracle/aosumm-r2",
            "oracle/aosumm-rouge",
            "samples/aosumm-r2",
            "train/aosumm-r2",
            "train/aosumm-rouge",
            "train/aosumm-unmixed"
        ]
    );
    let generic =
        "SELECT system, count(*) FILTER (WHERE cardinality(keywords) = 0) > 0 FROM examples
                   WHERE system IN ('aosumm', 'aosumm-unmixed') GROUP BY 1 ORDER BY 1";
    assert_eq!(scratch.lines(generic), ["aosumm,true", "aosumm-unmixed,false"]);
}

#[test]
fn an_ablation_equals_a_run_with_its_settings() {
    let scratch = Scratch::new();
    let changes = ["keywords.count=2", "samples.intensity=3", "oracle.method=bertscore-greedy"];
    let set = |prefix: &str| changes.map(|change| format!("--set {prefix}{change}")).join(" ");
    scratch.tiny(&format!("--systems aosumm,aosumm-v1.5 {}", set("ablations.aosumm-v1.5.")));
    scratch.tiny(&format!("--name changed --systems aosumm {}", set("")));
    let scores = |run: &str, system: &str| {
        scratch.lines(&format!(
            "SELECT score FROM {run}.predictions WHERE system = '{system}' ORDER BY article_id, aspect, position"
        ))
    };
    assert_eq!(scores("tiny", "aosumm-v1.5"), scores("changed", "aosumm"));
    assert_ne!(scores("tiny", "aosumm-v1.5"), scores("tiny", "aosumm"));
}

#[test]
fn more_seeds_train_only_the_new_ones_and_metrics_has_their_mean() {
    let scratch = Scratch::new();
    scratch.tiny("--systems bertsum");
    let finished = scratch.tiny("--systems bertsum --set train.seeds=3");
    assert_eq!(upstream(&finished.ran()), ["train/bertsum/seed-2", "train/bertsum/seed-3"]);
    let by_seed = scratch.lines(
        "SELECT 200.0 * sum(correct) / sum(predicted + gold) FROM scores
         WHERE aspect = 'geo' AND keyword_aspect = 'geo' GROUP BY seed",
    );
    let by_seed: Vec<f64> = by_seed.iter().map(|f1| f1.parse().unwrap()).collect();
    let mean = scratch.number(
        "SELECT value FROM metrics WHERE subset = 'all' AND aspect = 'geo' AND metric = 'f1'",
    );
    assert!(by_seed.len() == 3 && by_seed.iter().any(|f1| *f1 != by_seed[0]));
    assert!((by_seed.iter().sum::<f64>() / 3.0 - mean).abs() < 1e-9);
}

#[test]
fn a_wrong_ablation_is_a_misuse_that_names_it() {
    let scratch = Scratch::new();
    for (arguments, words) in [
        ("--systems aosumm-r3", ["no system aosumm-r3", "aosumm-r2"]),
        ("--set ablations.aosumm-r2.baseline=aosumm-r2", ["aosumm-r2", "its baseline must be"]),
        ("--set ablations.mine.train.mixed=false", ["mine", "must start with aosumm-"]),
        ("--set ablations.aosumm-x.filter.max_sentences=3", ["aosumm-x", "cannot change filter"]),
        ("--set ablations.aosumm-x.train.mixd=false", ["aosumm-x", "did you mean train.mixed"]),
        ("--set ablations.aosumm-r0.5.samples.intensity=-1", ["aosumm-r0.5", "from 0 to 100"]),
    ] {
        scratch.run(&format!("run --profile tiny.toml {arguments}")).fails(2, &words);
    }
}

#[test]
fn an_ablation_inherits_from_a_line_of_baselines() {
    let scratch = Scratch::new();
    // 15 articles end inside the second shard.
    let finished = scratch.tiny(
        "--systems aosumm-r2 --set ablations.aosumm-unmixed.baseline=aosumm-small \
         --set ablations.aosumm-small.samples.max_articles=15",
    );
    let examples = "SELECT count(*), min(cardinality(keywords)) > 0 FROM examples";
    assert_eq!(scratch.lines(examples), ["15,true"]);
    assert_has(&finished.stderr, &["warning: aosumm-r2 changes aosumm-unmixed, which is not"]);
    assert_has(&finished.stdout, &["tiny-bert on 15 articles"]);
}

#[test]
fn an_ablation_that_changes_nothing_is_named() {
    let scratch = Scratch::new();
    let warnings = |layout| {
        let set = format!("--set ablations.aosumm-x.train.layout={layout}");
        scratch.tiny(&format!("--dry-run --systems aosumm,aosumm-x {set}")).stderr
    };
    assert_has(&warnings("markers"), &["warning: aosumm-x changes nothing, since aosumm has"]);
    assert!(!warnings("pair").contains("warning"));
}

#[test]
fn each_setting_of_the_recipe_changes_the_model_and_a_saved_one_keeps_its_design() {
    let scratch = Scratch::new();
    let changes = [
        "layout=pair",
        "pooling=tokens",
        "batch_by_article=true",
        "head_rate_factor=10.0",
        "guidance=1.0",
    ];
    let names = [0, 1, 2, 3, 4].map(|at| format!("aosumm-x{at}"));
    let set =
        names.iter().zip(changes).map(|(name, it)| format!("--set ablations.{name}.train.{it} "));
    scratch.tiny(&format!(
        "--precision f32 --systems aosumm,{} {}",
        names.join(","),
        String::from_iter(set)
    ));
    let sums = "SELECT count(DISTINCT total) FROM (SELECT sum(score) AS total FROM predictions GROUP BY system)";
    assert_eq!(scratch.number(sums), 6.0);
    let config = |system| {
        std::fs::read_to_string(model_folder(&scratch, system).join("config.json")).unwrap()
    };
    assert_has(&config("aosumm"), &["\"format\": 1"]);
    assert_has(&config("aosumm-x0"), &["\"format\": 2", "\"layout\": \"pair\""]);
    assert_has(&config("aosumm-x4"), &["\"format\": 3", "\"guidance\": 1.0"]);
}
