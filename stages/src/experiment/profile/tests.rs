use super::{Limit, Profile, Schedule, run_name, template};
use crate::{Misuse, SystemName};

fn with(overrides: &[&str]) -> anyhow::Result<Profile> {
    Profile::load("cpu", &overrides.iter().map(|text| text.to_string()).collect::<Vec<_>>())
}

fn from_file(text: &[u8]) -> anyhow::Result<Profile> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    std::fs::write(&path, text).unwrap();
    Profile::load(path.to_str().unwrap(), &[])
}

#[test]
fn the_paper_profile_has_the_papers_settings() {
    let Profile { train, oracle, filter, .. } = Profile::load("paper", &[]).unwrap();
    assert_eq!((oracle.model.as_str(), oracle.layer), ("albert/albert-base-v2", 9));
    assert_eq!(
        (train.schedule, train.learning_rate, train.warmup_updates),
        (Schedule::Noam, 2e-3, 10_000)
    );
    assert_eq!(
        (train.batch_tokens, train.accumulate, train.updates),
        (Limit(Some(3000)), 2, Limit(Some(28_000)))
    );
    assert!(aspectnews_model::Design::new(train.layout, train.pooling).is_default());
    assert_eq!((train.batch_by_article, train.head_rate_factor), (false, 1.0));
    assert_eq!((train.head.layers, filter.max_train_articles), (2, Limit(None)));
}

#[test]
fn a_run_recorded_without_the_checkpoint_keeps_its_name_for_ctrlsum() {
    let mut recorded =
        serde_json::to_value(with(&["ctrlsum.model=a/ctrlsum-arxiv"]).unwrap()).unwrap();
    let label = |json: &_, set: &[String]| Profile::recorded(json, set).unwrap().ctrlsum.label();
    assert_eq!(label(&recorded, &[]), "bart");
    recorded["ctrlsum"].as_object_mut().unwrap().remove("checkpoint");
    assert_eq!(label(&recorded, &[]), "ctrlsum");
    assert_eq!(label(&recorded, &["ctrlsum.model=a/other".to_owned()]), "bart");
}

#[test]
fn a_run_recorded_without_the_design_keeps_the_papers() {
    let paper = Profile::load("paper", &[]).unwrap();
    let mut recorded = serde_json::to_value(&paper).unwrap();
    for key in ["layout", "pooling", "guidance", "batch_by_article", "head_rate_factor"] {
        recorded["train"].as_object_mut().unwrap().remove(key).unwrap();
    }
    assert_eq!(Profile::recorded(&recorded, &[]).unwrap(), paper);
    assert_ne!(with(&[]).unwrap().train.layout, paper.train.layout);
}

#[test]
fn an_ablation_starts_from_its_baseline() {
    for (profile, articles, mixed) in
        [("cpu", Some(1000), true), ("demo", None, false), ("paper", None, true)]
    {
        let trained = Profile::load(profile, &[]).unwrap().trained();
        let (_, r2) = trained.iter().find(|(system, _)| system.to_string() == "aosumm-r2").unwrap();
        assert_eq!((r2.samples.intensity, r2.train.mixed), (2.0, mixed));
        assert_eq!(r2.samples.max_articles, Limit(articles));
    }
}

#[test]
fn each_built_in_profile_runs_the_baselines_of_its_ablations() {
    for profile in ["cpu", "demo", "paper"] {
        assert_eq!(Profile::load(profile, &[]).unwrap().missing_baselines(), [], "{profile}");
    }
    let paper = Profile::load("paper", &[]).unwrap();
    assert!(paper.ablations.keys().all(|name| paper.baseline(name) == "aosumm"));
}

#[test]
fn overrides_read_as_the_shell_leaves_them() {
    let profile = with(&[
        "samples.intensity=2",
        "filter.max_train_articles=all",
        "train.updates = 5",
        "train.head.layers=1",
        "systems=max",
        "ingest.id_column=2024",
        "domains.flood.exemplar=A river burst its banks, a = b.",
        "aspects.geo.keywords=coast, fault line",
        "aspects.cost.keywords=[\"price\"]",
    ])
    .unwrap();
    assert_eq!((profile.samples.intensity, profile.filter.max_train_articles), (2.0, Limit(None)));
    assert_eq!((profile.train.updates, profile.train.head.layers), (Limit(Some(5)), 1));
    assert_eq!(
        (profile.systems, profile.ingest.id_column.as_str()),
        (vec![SystemName::Max], "2024")
    );
    assert_eq!(profile.domains["flood"].exemplar, "A river burst its banks, a = b.");
    assert_eq!(profile.aspects["geo"].keywords, ["coast", "fault line"]);
    assert_eq!(profile.aspects["cost"].keywords, ["price"]);
}

#[test]
fn a_wrong_setting_is_a_misuse_that_names_it() {
    for (setting, expected) in [
        ("samples.intensty=2", "did you mean samples.intensity?"),
        ("sample.intensity=2", "did you mean samples.intensity?"),
        ("train.colour=red", "train.learning_rate"),
        ("samples.intensity", "KEY=VALUE"),
        ("samples.intensity=high", "samples.intensity"),
        ("samples.intensity=nan", "from 0 to 100"),
        ("filter.max_train_articles=-3", "filter.max_train_articles"),
        ("filter.max_train_articles=0", "1 or more"),
        ("systems=lead3,bart", "bart"),
        ("aspects.geo.keywords=", "blank"),
        ("train.epochs=all", "train.updates"),
    ] {
        let error = with(&[setting]).unwrap_err();
        assert!(error.is::<Misuse>() && error.to_string().contains(expected), "{setting}: {error}");
    }
}

#[test]
fn a_recorded_profile_comes_back_whole() {
    for profile in [Profile::load("paper", &[]).unwrap(), from_file(template().as_bytes()).unwrap()]
    {
        assert_eq!(
            Profile::recorded(&serde_json::to_value(&profile).unwrap(), &[]).unwrap(),
            profile
        );
    }
}

#[test]
fn a_file_changes_only_what_it_names() {
    let profile = from_file(
        "\u{feff}extends = 'demo'\r\n[domains.fraud]\r\nexemplar = 'A swindle.'\r\n".as_bytes(),
    )
    .unwrap();
    assert_eq!(
        profile,
        Profile::load("demo", &["domains.fraud.exemplar=A swindle.".to_owned()]).unwrap()
    );
    assert_eq!(run_name("studies/my run.v2.toml"), "my_run_v2");
}

#[test]
fn an_own_evaluation_set_brings_its_own_aspects() {
    let profile =
        from_file(b"[ingest]\nevaluation = 'rated.jsonl'\n[aspects.cost]\nkeywords = ['price']")
            .unwrap();
    assert_eq!((profile.aspects.len(), profile.domains.len()), (1, 0));
    assert!(std::path::Path::new(&profile.ingest.evaluation).is_absolute());
}
