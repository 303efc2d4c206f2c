//! What people made in `annotate`, and its analysis. These tables belong to the store, not to a run.

use aspectnews_pipeline::table;

table! {
    /// The store's labelling studies.
    pub struct StudyInfo in "studies" {
        /// The study's name.
        pub study: String,
        /// What annotators see it called.
        pub title: String,
        /// Its owner's note, such as where its documents come from.
        pub note: Option<String>,
        /// The domain of its documents in exported labels.
        pub domain: String,
        /// The aspect that is labelled.
        pub aspect: String,
        /// What annotators are asked to look for.
        pub prompt: String,
        /// The aspect's keywords.
        pub keywords: Vec<String>,
        /// rate, baseline, highlight, pin-refine or judge.
        pub workflows: Vec<String>,
        /// How many people rate or summarize each document, in each workflow.
        pub annotators: u32,
        /// How many people pin each document.
        pub pinners: u32,
        /// The share of them that must pin a word for it to be kept.
        pub threshold: f64,
        /// How many people judge each summary.
        pub judges: u32,
    }

    /// The documents of each study.
    pub struct StudyDocument in "study_documents" {
        /// The study.
        pub study: String,
        /// The document.
        pub document_id: String,
        /// Its text. Spans count Unicode characters in it, from 0.
        pub text: String,
        /// Its sentences.
        pub sentences: Vec<String>,
        /// What a right summary asks or says, from the gold file.
        pub intent: Option<String>,
    }

    /// The gold information units that summaries are judged against.
    pub struct StudyUnit in "study_units" {
        /// The study.
        pub study: String,
        /// The document.
        pub document_id: String,
        /// The unit's place among the document's, from 0.
        pub position: u32,
        /// The fact.
        pub unit: String,
        /// The document's words that state it.
        pub quote: Option<String>,
    }

    /// Every item that was given to a person, and what became of it.
    pub struct StudyItem in "study_items" {
        /// The study.
        pub study: String,
        /// The item's number in the study, from 0.
        pub item: u32,
        /// rate, baseline, highlight, pin, refine, judge or settle.
        pub task: String,
        /// The document.
        pub document_id: String,
        /// The name of the person's link, or crowd: or turk: and their id on that site.
        pub annotator: String,
        /// open, answered, skipped, reclaimed, late, withdrawn, rejected, repeated or excluded. Only
        /// answered items are in the other tables.
        pub status: String,
        /// When it was given out, in UTC.
        pub assigned_at: String,
        /// From then until its answer came.
        pub seconds: Option<f64>,
        /// Whether it is the person's first answer to this task, which is left out of times.
        pub is_first: bool,
        /// The answer, as JSON.
        pub answer: Option<String>,
    }

    /// Everyone who has or had a part in a study, and how they did.
    pub struct StudyPerson in "study_people" {
        /// The study.
        pub study: String,
        /// Their name in the other tables.
        pub annotator: String,
        /// For someone from the crowd, their id on the recruiting site.
        pub participant_id: Option<String>,
        /// working, finished or lapsed for the crowd; invited, removed or imported for others; or excluded.
        pub status: String,
        /// How many items they answered, with late and excluded ones.
        pub answered: u32,
        /// How many of those count.
        pub counted: u32,
        /// How many items they skipped.
        pub skipped: u32,
        /// The median time of the items that count, without their first of each task.
        pub median_seconds: Option<f64>,
        /// The mean F1 of their answers with other people's to the same items, 0 to 100.
        pub agreement: Option<f64>,
        /// When a participant consented, in UTC.
        pub joined_at: Option<String>,
        /// From then until they finished.
        pub total_seconds: Option<f64>,
    }

    /// The time that each phase of an item was on screen.
    pub struct StudyPhase in "study_phases" {
        /// The study.
        pub study: String,
        /// The item.
        pub item: u32,
        /// Its task.
        pub task: String,
        /// rate, confirm, mark, justify, write or judge.
        pub phase: String,
        /// As the annotator's browser measured it.
        pub seconds: f64,
    }

    /// Each annotation's label for each sentence: a rating, or what its spans come to.
    pub struct StudyRating in "study_ratings" {
        /// The study.
        pub study: String,
        /// The item.
        pub item: u32,
        /// rate, highlight or pin.
        pub task: String,
        /// The document.
        pub document_id: String,
        /// Who made it.
        pub annotator: String,
        /// The sentence's place in the document, from 0.
        pub position: u32,
        /// 0 to 3. For spans, the share of the sentence's words that they cover, in thirds, rounded up.
        pub rating: u32,
        /// False where the annotation shares no sentence with any other of its document and task.
        pub kept: bool,
    }

    /// The spans that people highlighted, pinned or justified.
    pub struct StudySpan in "study_spans" {
        /// The study.
        pub study: String,
        /// The item.
        pub item: u32,
        /// highlight, pin or refine.
        pub task: String,
        /// The document.
        pub document_id: String,
        /// Who marked or justified it.
        pub annotator: String,
        /// Its first character in the document's text, from 0.
        pub span_start: i64,
        /// The character after its last.
        pub span_end: i64,
        /// Its words.
        pub text: String,
        /// Why it matters, in refine.
        pub justification: Option<String>,
    }

    /// The runs of words that enough people pinned, in documents that have all their pins.
    pub struct StudyKeptSpan in "study_kept_spans" {
        /// The study.
        pub study: String,
        /// The document.
        pub document_id: String,
        /// Its first character in the document's text, from 0.
        pub span_start: i64,
        /// The character after its last.
        pub span_end: i64,
        /// Its words.
        pub text: String,
    }

    /// The written summaries, each with the judges' verdict once they agree or have settled.
    pub struct StudySummary in "study_summaries" {
        /// The study.
        pub study: String,
        /// The item.
        pub item: u32,
        /// baseline, highlight or pin-refine.
        pub workflow: String,
        /// The document.
        pub document_id: String,
        /// Who wrote it.
        pub annotator: String,
        /// The summary.
        pub summary: String,
        /// Whether it has the right intent.
        pub intent: Option<bool>,
        /// Gold units present, over those and the extra ones; 0 to 100.
        pub unit_precision: Option<f64>,
        /// Gold units present, over all gold units; 0 to 100.
        pub unit_recall: Option<f64>,
        /// The harmonic mean of the two.
        pub unit_f1: Option<f64>,
        /// Whether it is fluent.
        pub fluent: Option<bool>,
    }

    /// Each judge's marks for each summary, and the marks that settled a disagreement.
    pub struct StudyJudgment in "study_judgments" {
        /// The study.
        pub study: String,
        /// The item.
        pub item: u32,
        /// judge or settle.
        pub task: String,
        /// The item in which the summary was written.
        pub summary_item: u32,
        /// The judge.
        pub annotator: String,
        /// Whether the summary has the right intent.
        pub intent: bool,
        /// The positions of the gold units that it holds.
        pub present: Vec<u32>,
        /// How many other units it holds.
        pub extra: u32,
        /// Whether it is fluent.
        pub fluent: bool,
    }

    /// Time, accuracy and fluency by workflow and number of units: the Pin-Refine paper's Table 1.
    pub struct StudyResult in "study_results" {
        /// The study.
        pub study: String,
        /// The documents' number of gold units; null for all documents together.
        pub units: Option<u32>,
        /// baseline, highlight or pin-refine.
        pub workflow: String,
        /// seconds, intent, recall, precision, f1 or fluency.
        pub measure: String,
        /// The median for seconds, and otherwise the mean, 0 to 100.
        pub value: f64,
        /// How many summaries it rests on.
        pub summaries: u32,
    }

    /// Tests of the difference between two workflows in `study_results`.
    pub struct StudyTest in "study_tests" {
        /// The study.
        pub study: String,
        /// The documents' number of gold units; null for all documents together.
        pub units: Option<u32>,
        /// What is compared.
        pub measure: String,
        /// mood, fisher, mann-whitney or chi-squared; all are two-sided.
        pub test: String,
        /// One workflow.
        pub workflow: String,
        /// The one that it is compared with.
        pub against: String,
        /// Null where the test is undefined, as when every answer is the same.
        pub p_value: Option<f64>,
        /// After Holm's correction over the study's tests with the same units.
        pub p_holm: Option<f64>,
    }

    /// Agreement between people, and the correlation of time with F1.
    pub struct StudyStatistic in "study_statistics" {
        /// The study.
        pub study: String,
        /// kappa_intent, kappa_units, kappa_fluency, kappa_sentences or time_f1_correlation.
        pub statistic: String,
        /// Fleiss' kappa, or Pearson's r; null where it is undefined.
        pub value: Option<f64>,
        /// The correlation's, two-sided.
        pub p_value: Option<f64>,
        /// How many summaries, units or sentences it rests on.
        pub cases: u32,
    }

    /// How the kept spans match the gold units' quotes, had the threshold been another.
    pub struct StudyThreshold in "study_thresholds" {
        /// The study.
        pub study: String,
        /// The share of pinners that must pin a word.
        pub threshold: f64,
        /// Kept spans that touch a quote, 0 to 100; null where none is kept.
        pub span_precision: Option<f64>,
        /// Quotes of which at least half the words are kept, 0 to 100.
        pub unit_recall: f64,
        /// Kept words that are in a quote, 0 to 100; null where none is kept.
        pub word_precision: Option<f64>,
        /// Words of quotes that are kept, 0 to 100.
        pub word_recall: f64,
    }
}
