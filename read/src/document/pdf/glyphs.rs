//! What a page draws: each glyph's text and place.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro_interpret::font::{Glyph as Shape, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, InterpreterWarning, SoftMask, TransformExt,
    interpret_page,
};
use unicode_normalization::UnicodeNormalization;

use crate::MAX_BYTES;

/// A glyph's own units to the em.
const EM: f64 = 1000.0;
/// A scanner may stamp this many glyphs on the picture of a page.
const STAMP_GLYPHS: usize = 40;

/// In points, with the page turned so that the glyph's line runs left to right, and `y` downward.
#[derive(Clone, Debug)]
pub(super) struct Glyph {
    pub text: String,
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
    /// In steps of 5 degrees.
    pub angle: i32,
}

#[derive(Default)]
pub(super) struct Drawn {
    pub glyphs: Vec<Glyph>,
    pub height: f32,
    pub lacks_font: bool,
    page: Rect,
    /// The share of the page that pictures cover.
    pictured: f64,
    /// For each open stretch of marked content, the text that its glyphs stand for, if it gives one.
    actual: Vec<Option<String>>,
}

pub(super) fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Drawn {
    let (width, height) = page.render_dimensions();
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    let lacks_font = Arc::new(AtomicBool::new(false));
    let noted = Arc::clone(&lacks_font);
    let note = move |warning| {
        noted.fetch_or(matches!(warning, InterpreterWarning::UnsupportedFont), Ordering::Relaxed);
    };
    let settings =
        InterpreterSettings { warning_sink: Arc::new(note), ..InterpreterSettings::default() };
    let mut context =
        Context::new(page.initial_transform(true).to_kurbo(), bounds, cache, page.xref(), settings);
    let mut drawn = Drawn { page: bounds, height, ..Drawn::default() };
    interpret_page(page, &mut context, &mut drawn);
    Drawn { lacks_font: lacks_font.load(Ordering::Relaxed), ..drawn }
}

impl Drawn {
    pub fn is_scan(&self) -> bool {
        (self.pictured > 0.0 && self.glyphs.is_empty())
            || (self.pictured > 0.8 && self.glyphs.len() < STAMP_GLYPHS)
    }

    fn text_of(&mut self, shape: &Shape<'_>) -> String {
        // The first glyph takes all of the text.
        if let Some(actual) = self.actual.iter_mut().flatten().next() {
            return std::mem::take(actual);
        }
        let text = match shape.as_unicode() {
            Some(BfString::Char(c)) => c.to_string(),
            Some(BfString::String(text)) => text,
            None => "\0".to_owned(),
        };
        let plain = |c: char| match c {
            // Word's bullets, from the fonts Symbol and Wingdings.
            '\u{f0b7}' | '\u{f0a7}' | '\u{f0d8}' | '\u{f0fc}' | '\u{f076}' => "•".to_owned(),
            // Ligatures, Arabic's joined forms, and radicals that stand for the same character.
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{2f00}'..='\u{2fdf}' => {
                c.nfkc().collect()
            }
            _ if c.is_whitespace() => " ".to_owned(),
            _ if c.is_control() => char::REPLACEMENT_CHARACTER.to_string(),
            _ => c.to_string(),
        };
        text.chars().map(plain).collect()
    }
}

impl Device<'_> for Drawn {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let [a, b, c, d, ..] = transform.as_coeffs();
            let (origin, angle) =
                (transform * Point::ZERO, (b.atan2(a).to_degrees() / 5.0).round());
            let size = EM * (a * d - b * c).abs() / a.hypot(b);
            // No reader sees what is off the page.
            if !self.page.inflate(size, size).contains(origin) || self.glyphs.len() > MAX_BYTES {
                continue;
            }
            let advance = match &**glyph {
                Shape::Outline(outline) => outline.advance_width(),
                Shape::Type3(drawing) => drawing.advance_width(),
            };
            let width = advance.map_or(EM / 2.0, f64::from).abs() * a.hypot(b);
            let middle = self.page.center();
            let upright = Affine::rotate_about(-(5.0 * angle).to_radians(), middle) * origin;
            let (text, left) = (self.text_of(glyph), upright.x as f32);
            let (right, baseline) = (left + width as f32, upright.y as f32);
            self.glyphs.push(Glyph {
                text,
                left,
                right,
                baseline,
                size: size as f32,
                angle: angle as i32,
            });
        }
    }

    fn draw_image(&mut self, image: Image<'_, '_>, props: ImageDrawProps<'_>) {
        let pixels = f64::from(image.width()) * f64::from(image.height());
        self.pictured += pixels * props.transform.determinant().abs() / self.page.area();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|it| it.get::<object::String<'_>>(b"ActualText"));
        self.actual
            .push(text.map(|it| encoding_rs::WINDOWS_1252.decode(it.as_bytes()).0.into_owned()));
    }

    fn end_marked_content(&mut self) {
        self.actual.pop();
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode) {}
    fn pop_transparency_group(&mut self) {}
}
