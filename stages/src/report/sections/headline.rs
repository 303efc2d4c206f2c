//! The paper's Table 6, with F1 against overlap above it and the two subsets below.

use anyhow::Result;

use super::scores::{self, F1_AND_SENSITIVITY, GAIN, OVERLAP};
use crate::report::page::{Block, Table, counted};
use crate::report::plots;
use crate::report::results::Results;
use crate::shared::names::Subset;

const LABEL: &str = "Table 6";

pub(super) fn blocks(results: &Results) -> Result<Vec<Block>> {
    let systems = results.rows(results.dataset(), LABEL);
    let mut f1 = scores::f1(results, "Agreement with the annotators", &systems)?;
    f1.lede = "F1 is pooled over articles and annotators. A system can score well and ignore its \
               keywords, so overlap and gain stand beside it."
        .to_owned();
    f1.notes = [scores::caveats(results, &systems), vec![OVERLAP.into(), GAIN.into()]].concat();
    if results.is_aspectnews() {
        f1.notes.push(
            "A published mean is that of the paper's figures for the aspects; its overlap is from \
             Table 9 and its gain from Table 8."
                .to_owned(),
        );
    }
    let mut rouge = scores::rouge(results, "ROUGE", &systems)?;
    rouge.lede =
        "F-measure, with stemming, against the three sentences with most votes, or fewer if fewer have any.".to_owned();
    rouge.notes = scores::caveats(results, &systems);
    if results.ran("qa") {
        let model = &results.setting.qa_model;
        for table in [&mut f1, &mut rouge] {
            table.differs.push(format!("Our qa asks {model}; the paper names ELMo-BiDAF."));
        }
    }

    let mut blocks = Vec::from_iter(plots::f1_against_overlap(results)?.map(Block::Plot));
    let tables = [f1, rouge].map(|table| scores::as_in_paper(results, LABEL, &systems, table));
    let tables =
        tables.into_iter().chain(subsets(results)?).chain(super::adaptation::table(results)?);
    blocks.extend(tables.filter(|table| !table.rows.is_empty()).map(Block::Table));
    Ok(blocks)
}

/// `None` where all the articles are in one subset.
fn subsets(results: &Results) -> Result<Option<Table>> {
    let dataset = results.dataset();
    let size = |subset: Subset| {
        let own =
            results.articles.iter().filter(|it| it.subset == subset && !it.ratings.is_empty());
        own.count() as u64
    };
    if size(Subset::Tuning) == 0 || size(Subset::Test) == 0 {
        return Ok(None);
    }
    let mut systems = results.systems(dataset);
    systems.retain(|system| {
        [Subset::Tuning, Subset::Test]
            .into_iter()
            .all(|subset| results.coverage(dataset, subset, system) > 0)
    });
    let of = |subset| {
        scores::rows(results, &results.frame_of(dataset, subset)?, &systems, &F1_AND_SENSITIVITY)
    };
    let mut rows = of(Subset::Tuning)?;
    for (row, test) in rows.iter_mut().zip(of(Subset::Test)?) {
        row.cells.extend(test.cells);
    }
    let group =
        |subset: Subset| (format!("{}: {}", subset.name(), counted(size(subset), "article")), 3);
    let header = ["system", "F1", "overlap", "gain", "F1", "overlap", "gain"];
    Ok(Some(Table {
        lede: "Means over the aspects. Choose settings by tuning alone, and test stays a fair \
               measure. The tables that name no subset are on both."
            .to_owned(),
        groups: vec![group(Subset::Tuning), group(Subset::Test)],
        rows,
        ..Table::new("Tuning and test articles", header)
    }))
}
