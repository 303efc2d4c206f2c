//! Profiles from their layers: a built-in one, a file over it, and `--set` over both.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use aspectnews_text::words::canonical;
use toml::{Table, Value};

use super::{ASPECTNEWS, CNN_DAILYMAIL, DEMO, Profile};
use crate::datasets::FURTHER;
use crate::evaluate::genres::GENRES;
use crate::{Misuse, SystemName};

const CPU: &str = include_str!("../../../profiles/cpu.toml");
const BUILT_IN: [(&str, &str); 3] = [
    ("demo", include_str!("../../../profiles/demo.toml")),
    ("cpu", CPU),
    ("paper", include_str!("../../../profiles/paper.toml")),
];
/// The sections whose keys are the user's to name.
const OPEN: [&str; 4] = ["domains", "aspects", "ablations", "outside"];

/// What a run did if its record lacks these keys, which is not what `cpu` does.
const UNRECORDED: &str = r#"
samples.max_articles = "all"
train = { layout = "markers", pooling = "first", guidance = 0.0, batch_by_article = false, head_rate_factor = 1.0 }
"#;

/// The name of the run that `profile` makes by default.
pub fn run_name(profile: &str) -> String {
    let stem = Path::new(profile).file_stem().unwrap_or_default().to_string_lossy();
    stem.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// A commented profile for an experiment on the user's own data.
pub fn template() -> &'static str {
    include_str!("../../../profiles/template.toml")
}

impl Profile {
    /// `profile` is a built-in name or a TOML file; `overrides` are `KEY=VALUE`.
    pub fn load(profile: &str, overrides: &[String]) -> Result<Self> {
        Self::finish(layers(profile)?, overrides)
    }

    /// The profile that a run recorded. Keys added since then take their default.
    pub(crate) fn recorded(recorded: &serde_json::Value, overrides: &[String]) -> Result<Self> {
        let mut table = layers("cpu")?;
        empty(&mut table, &OPEN);
        merge(&mut table, UNRECORDED.parse()?, "")?;
        // Before there was `ctrlsum.checkpoint`, the model's name said whether it was CTRLsum.
        let model = recorded["ctrlsum"]["model"].as_str().unwrap_or_default();
        if model.rsplit('/').next().is_some_and(|name| name.to_lowercase().contains("ctrlsum")) {
            table["ctrlsum"]["checkpoint"] = model.into();
        }
        merge(&mut table, Table::try_from(recorded)?, "")
            .context("the run was recorded by a newer aspectnews")?;
        Self::finish(table, overrides)
    }

    fn finish(mut table: Table, overrides: &[String]) -> Result<Self> {
        for text in overrides {
            let mut layer = parse_override(text, &table)?;
            anchor_paths(&mut layer, Path::new("."))?;
            merge(&mut table, layer, "")?;
        }
        let mut profile = typed(table)?;
        // Outside systems are always scored, so naming one among the systems adds nothing.
        let is_outside =
            |it: &SystemName| it.is_ablation() && profile.outside.contains_key(&it.to_string());
        profile.systems.retain(|system| !is_outside(system));
        profile.check()?;
        Ok(profile)
    }
}

pub(super) fn typed(table: Table) -> Result<Profile, Misuse> {
    table.try_into().map_err(|error: toml::de::Error| {
        Misuse(format!("invalid setting: {}", error.to_string().trim().replace('\n', " ")))
    })
}

fn layers(profile: &str) -> Result<Table> {
    let mut layer: Table = match BUILT_IN.iter().find(|(name, _)| *name == profile) {
        Some((_, text)) => text.parse()?,
        None => read(Path::new(profile))?,
    };
    if profile == "cpu" {
        return Ok(layer);
    }
    let base = layer.remove("extends").unwrap_or_else(|| "cpu".into());
    let Some((base, _)) = BUILT_IN.iter().find(|(name, _)| base.as_str() == Some(name)) else {
        return Err(Misuse(format!(
            "{profile} extends {base}\n  a profile extends demo, cpu or paper"
        ))
        .into());
    };
    let mut table = layers(base)?;
    // The paper's domains, aspects and further data sets belong with the paper's evaluation set.
    if ingest_path(&mut layer, "evaluation").is_some() {
        empty(&mut table, &["domains", "aspects"]);
        if let Some(Value::Array(benchmarks)) = table.get_mut("benchmarks") {
            let cpu = typed(CPU.parse()?)?;
            let published = FURTHER.iter().filter(|set| (set.source)(&cpu).is_some());
            benchmarks.retain(|it| published.clone().all(|set| it.as_str() != Some(set.name)));
            benchmarks.retain(|it| it.as_str() != Some(GENRES));
        }
    }
    merge(&mut table, layer, "")
        .map_err(|Misuse(problem)| Misuse(format!("{profile}: {problem}")))?;
    Ok(table)
}

fn read(path: &Path) -> Result<Table> {
    let shown = path.display();
    let bytes = std::fs::read(path)
        .map_err(|error| Misuse(format!("cannot read the profile {shown}: {error}\n  a profile is demo, cpu, paper or a TOML file")))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, Misuse(format!("{shown} is not UTF-8\n  save it as UTF-8")));
    let mut table = text.parse().map_err(|error| Misuse(format!("{shown}: {error}")))?;
    anchor_paths(&mut table, path.parent().unwrap_or(Path::new(".")))?;
    Ok(table)
}

fn empty(table: &mut Table, sections: &[&str]) {
    table.extend(sections.iter().map(|section| ((*section).to_owned(), Table::new().into())));
}

/// The value of `ingest.{key}`, where it is a path.
fn ingest_path<'a>(table: &'a mut Table, key: &str) -> Option<&'a mut String> {
    match table.get_mut("ingest")?.get_mut(key)? {
        Value::String(path) if ![CNN_DAILYMAIL, ASPECTNEWS, DEMO, ""].contains(&path.as_str()) => {
            Some(path)
        }
        _ => None,
    }
}

/// Makes the paths of data files and model folders absolute, so that the run goes on from any folder.
fn anchor_paths(table: &mut Table, folder: &Path) -> Result<()> {
    let anchor = |path: &mut String| {
        if !path.contains("://") {
            *path = std::path::absolute(folder.join(&path))?.display().to_string();
        }
        anyhow::Ok(())
    };
    for key in ["corpus", "evaluation", "written"] {
        ingest_path(table, key).map(anchor).transpose()?;
    }
    for section in ["outside", "ablations"] {
        for (_, value) in table.get_mut(section).and_then(Value::as_table_mut).into_iter().flatten()
        {
            match value {
                Value::String(path) => anchor(path)?,
                Value::Table(changes) => anchor_paths(changes, folder)?,
                _ => {}
            }
        }
    }
    let sections = table.iter_mut().filter(|(name, _)| *name != "outside");
    for (key, value) in sections.filter_map(|(_, keys)| keys.as_table_mut()).flatten() {
        if let Value::String(model) = value
            && (key.ends_with("model") || key == "checkpoint")
            && folder.join(&model).is_dir()
        {
            anchor(model)?;
        }
    }
    Ok(())
}

/// Turns `a.b=value` into a layer. The shell has eaten any quotes, so the value that is being
/// replaced says whether the text is a string, a list or anything else.
fn parse_override(text: &str, table: &Table) -> Result<Table, Misuse> {
    let (key, text) = text
        .split_once('=')
        .ok_or_else(|| Misuse(format!("--set {text} has no value\n  write --set KEY=VALUE")))?;
    let (mut path, text): (Vec<_>, _) = (key.trim().split('.').collect(), text.trim());
    // The name of an ablation such as aosumm-r0.5 has a dot of its own.
    let dotted = path.get(1..3).map(|parts| parts.join(".")).unwrap_or_default();
    if path[0] == "ablations"
        && dotted.rsplit('.').next().is_some_and(|end| end.starts_with(char::is_numeric))
    {
        path.splice(1..3, [dotted.as_str()]);
    }
    let current = path[1..].iter().fold(table.get(path[0]), |value, part| value?.get(part));
    let is_list = current.map_or(key.ends_with(".keywords"), Value::is_array);
    let is_text = current
        .map_or(key.ends_with(".exemplar") || key.ends_with(".description"), |value| {
            value.as_str().is_some_and(|text| text != "all")
        });
    let value = match text.parse::<Value>() {
        Ok(value) if (!is_list || value.is_array()) && (!is_text || value.is_str()) => value,
        _ if is_list && text.is_empty() => Value::Array(Vec::new()),
        _ if is_list => text.split(',').map(str::trim).collect::<Vec<_>>().into(),
        _ => text.into(),
    };
    let nested = path[1..]
        .iter()
        .rfold(value, |value, part| Table::from_iter([((*part).to_owned(), value)]).into());
    Ok(Table::from_iter([(path[0].to_owned(), nested)]))
}

pub(super) fn merge(table: &mut Table, layer: Table, prefix: &str) -> Result<(), Misuse> {
    for (key, value) in layer {
        let section = prefix.trim_end_matches('.');
        // One domain's name can be typed in two Unicode forms that look the same.
        let is_same_domain = |known: &&String| {
            section == "domains" && !key.is_ascii() && canonical(known) == canonical(&key)
        };
        let key = table.keys().find(is_same_domain).cloned().unwrap_or(key);
        // `BlendWeights` knows the signals' names, and refuses any other.
        let is_open = OPEN.contains(&section)
            || section == "plus.weights"
            || prefix.starts_with("ablations.")
            || prefix.starts_with("aspects.") && key == "description";
        match (table.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(layer)) => {
                merge(inner, layer, &format!("{prefix}{key}."))?
            }
            (Some(slot), value) => *slot = value,
            (None, value) if is_open => drop(table.insert(key, value)),
            (None, value) => return Err(unknown_key(table, prefix, &key, &value)),
        }
    }
    Ok(())
}

fn unknown_key(table: &Table, prefix: &str, key: &str, value: &Value) -> Misuse {
    let inner = value
        .as_table()
        .and_then(|inner| inner.keys().next())
        .map(|inner| format!(".{inner}"))
        .unwrap_or_default();
    let known: Vec<_> = table.keys().map(|known| format!("{prefix}{known}")).collect();
    let advice = match table.keys().find(|known| strsim::jaro(known, key) > 0.85) {
        Some(near) => format!("did you mean {prefix}{near}{inner}?"),
        None => format!("the keys there are: {}", known.join(", ")),
    };
    Misuse(format!("there is no setting {prefix}{key}{inner}\n  {advice}"))
}
