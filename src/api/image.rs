//! What a body shows of an image, in any API: its size, and the detail that is asked for.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use serde_json::Value;

use super::json::{either, string};

/// A photo's size may come after its thumbnail and its colour profile. Any other header lies in the shorter length.
const HEADER_LENGTHS: [usize; 2] = [1 << 10, 1 << 20];

/// An image in a request.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// The width and the height in pixels, if the body holds the image itself. Neither is 0.
    pub size: Option<(u32, u32)>,
    /// The provider's word in lower case, such as `low`. It is empty where the body leaves it to the provider.
    pub detail: String,
}

impl Image {
    /// None for a block that is no image.
    pub fn of(block: &Value) -> Option<Image> {
        let file = match either(block, "inlineData") {
            Value::Null => either(block, "fileData"),
            inline => inline,
        };
        let is_image = matches!(
            string(&block["type"]),
            "image" | "image_url" | "input_image"
        ) || string(either(file, "mimeType")).starts_with("image/")
            || block["image"].is_object();
        if !is_image {
            return None;
        }
        let data = [
            &block["source"]["data"],
            &block["image_url"]["url"],
            &block["image_url"],
            &block["image"]["source"]["bytes"],
            &block["data"],
            &file["data"],
        ];
        let detail = [
            &block["detail"],
            &block["image_url"]["detail"],
            &block["resolution"],
            &either(block, "mediaResolution")["level"],
        ];
        let detail = detail.into_iter().find_map(Value::as_str);
        let detail = detail.unwrap_or_default().to_lowercase();
        Some(Image {
            size: data.into_iter().find_map(Value::as_str).and_then(size_of),
            detail: match detail.trim_start_matches("media_resolution_") {
                "auto" | "unspecified" => String::new(),
                word => word.to_owned(),
            },
        })
    }
}

/// From base64, by itself or in a `data:` URL.
fn size_of(data: &str) -> Option<(u32, u32)> {
    let data = match data.strip_prefix("data:") {
        Some(url) => url.split_once(',')?.1,
        None => data,
    };
    let data = data.trim_end_matches('=').as_bytes();
    HEADER_LENGTHS.into_iter().find_map(|length| {
        let start = &data[..data.len().min(length)];
        // Google's SDKs use the alphabet for URLs.
        let bytes = BASE64_STANDARD_NO_PAD
            .decode(start)
            .or_else(|_| BASE64_URL_SAFE_NO_PAD.decode(start));
        size_in(&bytes.ok()?).filter(|(width, height)| *width > 0 && *height > 0)
    })
}

/// From the start of a PNG, GIF, JPEG or WebP file.
fn size_in(file: &[u8]) -> Option<(u32, u32)> {
    let big = |at: usize, length: usize| Some(number(file.get(at..at + length)?.iter()));
    let little = |at: usize, length: usize| Some(number(file.get(at..at + length)?.iter().rev()));
    const FOURTEEN_BITS: u32 = 0x3fff;
    match file {
        [0x89, b'P', b'N', b'G', ..] => big(16, 4).zip(big(20, 4)),
        [b'G', b'I', b'F', ..] => little(6, 2).zip(little(8, 2)),
        [b'R', b'I', b'F', b'F', ..] => match file.get(8..16)? {
            b"WEBPVP8 " => Some((
                little(26, 2)? & FOURTEEN_BITS,
                little(28, 2)? & FOURTEEN_BITS,
            )),
            b"WEBPVP8L" => {
                let both = little(21, 4)?;
                Some(((both & FOURTEEN_BITS) + 1, (both >> 14 & FOURTEEN_BITS) + 1))
            }
            b"WEBPVP8X" => Some((little(24, 3)? + 1, little(27, 3)? + 1)),
            _ => None,
        },
        [0xff, 0xd8, ..] => {
            // Segments follow each other, each with its length, up to the one that starts the frame.
            let mut at = 2;
            loop {
                match file.get(at..at + 2)? {
                    [0xff, 0xff] => at += 1,
                    [0xff, 0xc0..=0xc3 | 0xc5..=0xc7 | 0xc9..=0xcb | 0xcd..=0xcf] => {
                        return big(at + 7, 2).zip(big(at + 5, 2));
                    }
                    [0xff, _] => at += 2 + big(at + 2, 2)? as usize,
                    _ => return None,
                }
            }
        }
        _ => None,
    }
}

/// The highest byte comes first.
fn number<'b>(bytes: impl Iterator<Item = &'b u8>) -> u32 {
    bytes.fold(0, |sum, byte| sum << 8 | u32::from(*byte))
}

#[cfg(test)]
mod tests {
    use base64::prelude::BASE64_STANDARD;

    use super::*;

    #[test]
    fn each_format_gives_its_size_and_a_cut_header_gives_none() {
        let notes = [&b"\xff\xd8\xff\xe1\x10\x02"[..], &[0xff; 4096]].concat();
        let files: [&[u8]; 6] = [
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x02\x80\0\0\x01\xe0",
            b"GIF89a\x80\x02\xe0\x01",
            &[&notes[..], b"\xff\xc2\0\x11\x08\x01\xe0\x02\x80"].concat(),
            b"RIFF\0\0\0\0WEBPVP8 \0\0\0\0\0\0\0\x9d\x01\x2a\x80\x02\xe0\x01",
            b"RIFF\0\0\0\0WEBPVP8L\0\0\0\0\x2f\x7f\xc2\x77\0",
            b"RIFF\0\0\0\0WEBPVP8X\0\0\0\0\0\0\0\0\x7f\x02\0\xdf\x01\0",
        ];
        for file in files {
            assert_eq!(size_of(&BASE64_STANDARD.encode(file)), Some((640, 480)));
            assert_eq!(
                size_of(&BASE64_URL_SAFE_NO_PAD.encode(file)),
                Some((640, 480))
            );
            assert!((0..file.len()).all(|end| size_in(&file[..end]).is_none()));
        }
        assert_eq!(size_of("https://example.com/map.png"), None);
    }
}
