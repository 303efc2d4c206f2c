//! The extractor's input: a document's keywords and sentences as tokens, in a [`Layout`].

use crate::batch::Sequence;
use crate::tokenizer::Tokenizer;
use crate::{Document, Layout, Result};

pub(crate) struct Input<'a> {
    pub tokenizer: &'a Tokenizer,
    pub layout: Layout,
}

impl Input<'_> {
    /// The document cut at the length limit, as it is trained on. The last sentence may be partial.
    pub fn cut(&self, document: Document<'_>) -> Result<Sequence> {
        let mut sequence = self.keywords(document)?;
        for sentence in document.sentences {
            let Some(room) = self.room_after(&sequence) else { break };
            self.push_sentence(&mut sequence, &self.tokenizer.ids(sentence, room)?);
        }
        Ok(sequence)
    }

    /// The whole document in as many sequences as it takes, each led by the keywords. Only a
    /// sentence too long for a sequence of its own is cut.
    pub fn windows(&self, document: Document<'_>) -> Result<Vec<Sequence>> {
        let opening = self.keywords(document)?;
        let mut windows: Vec<Sequence> = Vec::new();
        for sentence in document.sentences {
            let ids = self.tokenizer.ids(sentence, self.room_after(&opening).unwrap_or(0))?;
            let open = windows.pop_if(|window| self.room_after(window) >= Some(ids.len()));
            let mut window = open.unwrap_or_else(|| opening.clone());
            self.push_sentence(&mut window, &ids);
            windows.push(window);
        }
        Ok(windows)
    }

    /// How many tokens one more sentence may have, besides two special tokens.
    fn room_after(&self, sequence: &Sequence) -> Option<usize> {
        self.tokenizer.max_tokens.checked_sub(sequence.ids.len() + 2)
    }

    fn keywords(&self, document: Document<'_>) -> Result<Sequence> {
        let (tokenizer, mut sequence) = (self.tokenizer, Sequence::default());
        // Keywords may take a quarter of a sequence, so the sentences always have room.
        let ids = tokenizer.ids(&document.keywords.join(" "), tokenizer.max_tokens / 4)?;
        match self.layout {
            Layout::Markers if ids.is_empty() => {}
            Layout::Markers => self.push_segment(&mut sequence, &[tokenizer.keyword_marker], &ids),
            Layout::Pair => self.push_segment(&mut sequence, &[tokenizer.cls], &ids),
        }
        Ok(sequence)
    }

    fn push_sentence(&self, sequence: &mut Sequence, ids: &[u32]) {
        let (cls, sep) = ([self.tokenizer.cls], [self.tokenizer.sep]);
        if self.layout == Layout::Pair && !sequence.marks.is_empty() {
            // The sentences share one segment, so this one goes before its closing `[SEP]`.
            sequence.ids.pop();
            sequence.segments.truncate(sequence.marks[0] as usize);
        }
        sequence.marks.push(sequence.ids.len() as u32);
        match self.layout {
            Layout::Markers => self.push_segment(sequence, &cls, ids),
            // A sentence needs at least one token to be scored by.
            Layout::Pair if ids.is_empty() => self.push_segment(sequence, &sep, ids),
            Layout::Pair => self.push_segment(sequence, &[], ids),
        }
    }

    /// Adds the tokens and a `[SEP]`. Every token without a segment id gets the next one.
    fn push_segment(&self, sequence: &mut Sequence, marker: &[u32], ids: &[u32]) {
        let segment = sequence.segments.last().map_or(0, |last| 1 - last);
        sequence.ids.extend([marker, ids, &[self.tokenizer.sep]].concat());
        sequence.segments.resize(sequence.ids.len(), segment);
    }
}
