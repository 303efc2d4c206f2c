use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::{Global, print};

pub fn run(global: &Global) -> Result<ExitCode> {
    let store = global.store()?;
    let (built, made) = (store.verify()?, aspectnews_annotate::verify(&store)?);
    let checked = built.checked + made.checked;
    if built.damaged.is_empty() && made.damaged.is_empty() {
        // A mistyped store must not pass for a sound one.
        ensure!(checked > 0, "{store} has nothing to verify\n  give the store with --store");
        print::line(format!("{checked} files checked, none damaged"))?;
        return Ok(ExitCode::SUCCESS);
    }
    let rows = built.damaged.iter().chain(&made.damaged).map(|damage| {
        [damage.step.to_string(), damage.problem.to_string(), damage.path.to_string()]
    });
    print::line(print::table(["step", "problem", "file"], rows))?;
    if !built.damaged.is_empty() {
        let name = match &store.runs().unwrap_or_default()[..] {
            [only] => only.name().to_owned(),
            _ => "RUN".to_owned(),
        };
        print::line(format!(
            "\n{} of {} files damaged or missing; `aspectnews run --name {name}` rebuilds just those",
            built.damaged.len(),
            built.checked
        ))?;
    }
    if !made.damaged.is_empty() {
        print::line(
            "\nwhat people made cannot be rebuilt: restore those files of people/ from a copy",
        )?;
    }
    Ok(ExitCode::FAILURE)
}
