//! Writes SVG: a page, and panels on it that take the coordinates of the data.

use super::Plot;
use super::scale::Scale;
use crate::text::{printable, shortened};

pub(super) const WIDTH: f64 = 900.0;
pub(super) const INK: &str = "#222";
pub(super) const FAINT: &str = "#666";
pub(super) const ACCENT: &str = "#0072b2";
pub(super) const ALARM: &str = "#d11";

/// Okabe and Ito's colours, which most colour-blind readers can tell apart.
const CHAIN_COLOURS: [&str; 6] = [ACCENT, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#777"];

/// A generous width for one character.
pub(super) const CHARACTER: f64 = 7.4;

pub(super) type Point = (f64, f64);

pub(super) fn chain_colour(chain: usize) -> &'static str {
    CHAIN_COLOURS[chain % CHAIN_COLOURS.len()]
}

/// Makes any text safe between tags, in SVG and in HTML.
pub(super) fn escape(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub(super) fn text_width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER
}

/// A rectangle on the page.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

/// A page that grows downwards.
#[derive(Default)]
pub(super) struct Canvas {
    body: String,
    height: f64,
}

impl Canvas {
    /// Adds a strip to the page, and returns its top.
    pub fn strip(&mut self, height: f64) -> f64 {
        self.height += height;
        self.height - height
    }

    /// Adds room for `count` panels, each with a title above and an axis below.
    pub fn grid(&mut self, count: usize, gutter: f64) -> Vec<Area> {
        let columns = if count == 4 { 2 } else { count.clamp(1, 3) };
        let (width, height) = (WIDTH / columns as f64, if count == 1 { 280.0 } else { 180.0 });
        let top = self.strip(count.div_ceil(columns) as f64 * height);
        let area = |at: usize| Area {
            left: (at % columns) as f64 * width + gutter,
            top: top + (at / columns) as f64 * height + 28.0,
            width: width - gutter - 22.0,
            height: height - 58.0,
        };
        (0..count).map(area).collect()
    }

    /// `anchor` is `start`, `middle` or `end`.
    pub fn text(&mut self, (x, y): Point, anchor: &str, colour: &str, text: &str) {
        self.body += &format!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{colour}">{}</text>"#,
            escape(text)
        );
    }

    /// Adds a line of small print.
    pub fn note(&mut self, text: &str) {
        let top = self.strip(22.0);
        self.text((16.0, top + 15.0), "start", FAINT, text);
    }

    /// Adds a line that says what colours mean.
    pub fn legend(&mut self, entries: &[(&str, String)]) {
        let (mut x, y) = (16.0, self.strip(24.0) + 13.0);
        for (colour, label) in entries {
            self.path(&format!("M{x} {y}h16"), &stroke(colour, 3.0, 1.0));
            self.text((x + 21.0, y + 4.0), "start", INK, label);
            x += 36.0 + text_width(label);
        }
    }

    fn path(&mut self, outline: &str, style: &str) {
        if !outline.is_empty() {
            self.body += &format!("<path d=\"{outline}\" {style}/>\n");
        }
    }

    pub fn panel(&mut self, area: Area, x: Scale, y: Scale) -> Panel<'_> {
        Panel { canvas: self, area, x, y }
    }

    pub fn finish(self, description: &str) -> Plot {
        let (height, body) = (self.height + 6.0, self.body);
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
             viewBox=\"0 0 {WIDTH} {height}\" role=\"img\" aria-label=\"{description}\" \
             font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" fill=\"none\" \
             stroke-linejoin=\"round\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
             {body}</svg>\n"
        );
        Plot { svg }
    }
}

pub(super) fn stroke(colour: &str, width: f64, opacity: f64) -> String {
    format!(r#"stroke="{colour}" stroke-width="{width}" stroke-opacity="{opacity}""#)
}

pub(super) fn dashed(colour: &str) -> String {
    stroke(colour, 1.0, 1.0) + r#" stroke-dasharray="4 3""#
}

pub(super) fn fill(colour: &str, opacity: f64) -> String {
    format!(r#"fill="{colour}" fill-opacity="{opacity}""#)
}

/// An area with scales. Points that are not finite are left out.
pub(super) struct Panel<'a> {
    pub canvas: &'a mut Canvas,
    pub area: Area,
    pub x: Scale,
    pub y: Scale,
}

impl Panel<'_> {
    /// The place of a point on the page.
    pub fn place(&self, (x, y): Point) -> Point {
        let Area { left, top, width, height } = self.area;
        (left + width * self.x.share(x), top + height * (1.0 - self.y.share(y)))
    }

    fn outline(&self, points: impl IntoIterator<Item = Point>) -> String {
        let finite = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite());
        let step = |(at, point): (usize, Point)| {
            let (x, y) = self.place(point);
            format!("{}{x:.1} {y:.1}", if at == 0 { 'M' } else { ' ' })
        };
        finite.enumerate().map(step).collect()
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, style: &str) {
        self.canvas.path(&self.outline(points), style);
    }

    pub fn segments(&mut self, ends: impl IntoIterator<Item = [Point; 2]>, style: &str) {
        let outline: String = ends.into_iter().map(|ends| self.outline(ends)).collect();
        self.canvas.path(&outline, style);
    }

    pub fn horizontal(&mut self, y: f64, style: &str) {
        self.line([(self.x.low, y), (self.x.high, y)], style);
    }

    pub fn vertical(&mut self, x: f64, style: &str) {
        self.line([(x, self.y.low), (x, self.y.high)], style);
    }

    /// Fills between a curve and the level `base`.
    pub fn under(&mut self, curve: &[Point], base: f64, style: &str) {
        let feet = [curve.last(), curve.first()].into_iter().flatten().map(|&(x, _)| (x, base));
        self.line(curve.iter().copied().chain(feet), style);
    }

    /// Dots whose diameter is the width of the stroke.
    pub fn dots(&mut self, points: impl IntoIterator<Item = Point>, style: &str) {
        let marks = points.into_iter().map(|point| self.outline([point]));
        let outline: String =
            marks.filter(|mark| !mark.is_empty()).map(|mark| mark + "h.1").collect();
        self.canvas.path(&outline, &format!(r#"{style} stroke-linecap="round""#));
    }

    /// Writes a title above the panel, and a remark to the right of it.
    pub fn title(&mut self, title: &str, remark: &str) {
        let Area { left, top, width, .. } = self.area;
        let room = ((width - text_width(remark)) / CHARACTER).max(8.0) as usize;
        self.canvas.body += r#"<g font-weight="bold">"#;
        self.canvas.text((left, top - 9.0), "start", INK, &shortened(title, room));
        self.canvas.body += "</g>";
        self.canvas.text((left + width, top - 9.0), "end", FAINT, remark);
    }

    pub fn frame(&mut self) {
        let Area { left, top, width, height } = self.area;
        self.canvas
            .path(&format!("M{left} {top}h{width}v{height}h-{width}z"), &stroke("#ccc", 1.0, 1.0));
    }

    pub fn x_axis(&mut self) {
        self.horizontal(self.y.low, &stroke(FAINT, 1.0, 1.0));
        for (value, label) in self.x.ticks(self.area.width, |label| text_width(label) + 14.0) {
            let (x, y) = self.place((value, self.y.low));
            self.canvas.path(&format!("M{x:.1} {y:.1}v4"), &stroke(FAINT, 1.0, 1.0));
            let half = text_width(&label) / 2.0;
            self.canvas.text((x.min(WIDTH - half).max(half), y + 17.0), "middle", FAINT, &label);
        }
    }

    pub fn y_axis(&mut self) {
        self.vertical(self.x.low, &stroke(FAINT, 1.0, 1.0));
        for (value, label) in self.y.ticks(self.area.height, |_| 20.0) {
            let (x, y) = self.place((self.x.low, value));
            self.canvas.path(&format!("M{x:.1} {y:.1}h-4"), &stroke(FAINT, 1.0, 1.0));
            self.canvas.text((x - 7.0, y + 4.0), "end", FAINT, &label);
        }
    }
}
