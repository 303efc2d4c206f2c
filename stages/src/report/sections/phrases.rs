//! What abstractive summaries keep saying that their articles do not (the paper's section 6).

use super::scores;
use crate::report::frame::Figure;
use crate::report::page::{Cell, NONE, Row, Table};
use crate::report::results::Results;
use crate::systems::CTRLSUM;

const LABEL: &str = "Section 6";

pub(super) fn table(results: &Results) -> Option<Table> {
    let published = results.published.iter();
    let published: Vec<_> =
        published.filter(|it| it.source == LABEL && it.dataset == results.dataset()).collect();
    let mut rows = Vec::new();
    for ours in &results.phrases {
        let paper =
            published.iter().find(|it| it.aspect == ours.aspect && it.metric == ours.phrase);
        // The paper's phrases are listed for its own aspect, and elsewhere only if they occur.
        if ours.occurrences > 0 || paper.is_some() {
            let figure = Figure {
                ours: Some(ours.occurrences.into()),
                interval: Some([ours.ci_low, ours.ci_high]),
                published: paper.filter(|it| it.system == ours.system).map(|it| it.value),
            };
            let cells = [
                Cell::prose(&ours.aspect),
                Cell::prose(format!("“{}”", ours.phrase)),
                Cell::figure(figure, 0),
                Cell::plain(ours.unsupported),
                Cell::plain(ours.summaries),
            ];
            rows.push(Row {
                note: scores::note(results, &results.frame, &ours.system),
                ..Row::new(&ours.system, cells)
            });
        }
    }
    let lacks_ctrlsum = !published.is_empty() && !results.ran(CTRLSUM);
    for paper in published.iter().filter(|_| lacks_ctrlsum) {
        let cells = [
            Cell::prose(&paper.aspect),
            Cell::prose(format!("“{}”", paper.metric)),
            Cell::figure(Figure { published: Some(paper.value), ..Figure::default() }, 0),
            Cell::plain(NONE),
            Cell::plain(NONE),
        ];
        rows.push(Row { note: Some("not run".to_owned()), ..Row::new(&paper.system, cells) });
    }
    let header = ["system", "aspect", "phrase", "occurrences", "unsupported", "summaries"];
    (!rows.is_empty()).then(|| Table {
        label: results.label(LABEL),
        lede: "The two phrases that the paper counts, and the three-word phrases that most \
               summaries hold though their articles do not. An occurrence is unsupported where the \
               article lacks those words, which does not make it false."
            .to_owned(),
        rows,
        not_run: lacks_ctrlsum.then(|| format!("{CTRLSUM}: {}", results.why_not(CTRLSUM))),
        ..Table::new("Unsupported phrases in abstractive summaries", header)
    })
}
