//! An image's tokens, by the formulas that the providers publish.

use serde::Deserialize;

use crate::api::Image;

/// The width and the height, in pixels.
type Size = (u64, u64);
/// The longest edge in pixels, and the most patches.
type Limits = (u16, u16);

/// How a model counts an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum ImageRule {
    #[default]
    Unknown,
    /// Claude's: a token for each 28 pixels square, at the largest size within the limits.
    Squares(Limits),
    /// Newer OpenAI models': `times` tokens for each 32 pixels square, within the limits of the detail.
    Patches {
        times: f64,
        auto: Limits,
        low: Option<Limits>,
        high: Option<Limits>,
        original: Option<Limits>,
    },
    /// Older OpenAI models': `base`, and `tile` for each 512 pixels square.
    Tiles { base: u16, tile: u16 },
    /// Gemini 2.5's: this many. Google's guide has more for a large image, which its API was not seen to bill.
    Fixed(u16),
    /// Gemini's from 3: this many at high resolution, whatever the size.
    Levels(u16),
}

impl ImageRule {
    /// None where the rule needs a size that the body does not show.
    pub fn tokens(self, image: &Image) -> Option<u64> {
        let size = image
            .size
            .map(|(width, height)| (width.into(), height.into()));
        match (self, image.detail.as_str()) {
            (ImageRule::Squares(limits), _) => Some(squares(size?, limits)),
            (
                ImageRule::Patches {
                    times,
                    auto,
                    low,
                    high,
                    original,
                },
                detail,
            ) => {
                let limits = match detail {
                    "low" => low,
                    "high" => high,
                    "original" => original,
                    _ => None,
                };
                let patches = patches(size?, limits.unwrap_or(auto));
                // In hundredths, so that 2,500 times 1.2 is not rounded up to 3,001.
                Some((patches * (times * 100.0).round() as u64).div_ceil(100))
            }
            (ImageRule::Tiles { base, .. }, "low") => Some(base.into()),
            (ImageRule::Tiles { base, tile }, _) => {
                Some(u64::from(base) + u64::from(tile) * tiles(size?))
            }
            (ImageRule::Fixed(tokens), "") => Some(tokens.into()),
            (ImageRule::Levels(high), "low") => Some(u64::from(high) / 4),
            (ImageRule::Levels(high), "medium") => Some(u64::from(high) / 2),
            (ImageRule::Levels(high), "ultra_high") => Some(u64::from(high) * 2),
            (ImageRule::Levels(high), _) => Some(high.into()),
            (ImageRule::Fixed(_) | ImageRule::Unknown, _) => None,
        }
    }
}

/// How many squares of this side it takes to cover the image.
fn covering((width, height): Size, side: u64) -> u64 {
    width.div_ceil(side) * height.div_ceil(side)
}

/// The image with its long edge first, and no longer than this.
fn within((width, height): Size, edge: u64) -> Size {
    let (long, short) = (width.max(height), width.min(height));
    if long <= edge {
        return (long, short);
    }
    let short = (short as f64 * edge as f64 / long as f64).round_ties_even();
    (edge, (short as u64).max(1))
}

fn squares(size: Size, (edge, most): Limits) -> u64 {
    let edges = (1..=u64::from(edge)).rev();
    let mut counts = edges.map(|edge| covering(within(size, edge), 28));
    counts.find(|count| *count <= most.into()).unwrap_or(1)
}

fn patches(size: Size, (edge, most): Limits) -> u64 {
    let size = within(size, edge.into());
    if covering(size, 32) <= most.into() {
        return covering(size, 32);
    }
    // It shrinks to the area of the patches, and then until one of its edges is a whole number of them.
    let (long, short) = (size.0 as f64, size.1 as f64);
    let shrink = (f64::from(most) / (long * short)).sqrt();
    let whole = |edge: f64| (edge * shrink + 1e-9).floor().max(1.0) * 32.0 / edge;
    let shrink = whole(long).min(whole(short));
    let pixels = |edge: f64| ((edge * shrink + 1e-9) as u64).max(1);
    covering((pixels(long), pixels(short)), 32)
}

fn tiles(size: Size) -> u64 {
    let (long, short) = within(size, 2048);
    let shorter = short.min(768);
    covering((long * shorter / short, shorter), 512)
}
