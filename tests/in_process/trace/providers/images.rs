//! Images, against the examples in the providers' guides.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{counts, each};

fn png(width: u32, height: u32) -> String {
    let header = [
        &b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..],
        &width.to_be_bytes(),
        &height.to_be_bytes(),
    ];
    BASE64_STANDARD.encode(header.concat())
}

/// What the block adds to a request, or None if it makes the count partial.
fn tokens(model: &str, block: Value) -> Option<u64> {
    let body = |blocks: Value| match model.starts_with("gemini") {
        true => json!({ "model": model, "contents": [{ "parts": blocks }] }),
        false => json!({ "model": model, "messages": [{ "role": "user", "content": blocks }] }),
    };
    let log = [body(json!(["Maps?"])), body(json!(["Maps?", block]))];
    let totals = counts(&log, "total");
    (each(&log, "/partial")[1] == false).then_some(totals[1] - totals[0])
}

#[test]
fn claude_counts_squares_within_its_limits() {
    for (width, height, older, newer) in [
        (200, 200, 64, 64),
        (1092, 1092, 1521, 1521),
        (1920, 1080, 1560, 2691),
        (1500, 2000, 1564, 3888),
        (3840, 2160, 1560, 4784),
    ] {
        let block =
            json!({ "type": "image", "source": { "type": "base64", "data": png(width, height) } });
        assert_eq!(tokens("claude-haiku-4-5", block.clone()), Some(older));
        assert_eq!(tokens("claude-sonnet-5-5", block), Some(newer));
    }
}

#[test]
fn openai_counts_tiles_or_patches_by_the_detail() {
    for (model, width, height, detail, wanted) in [
        ("gpt-4o", 1024, 1024, "high", 765),
        ("gpt-4o", 2048, 4096, "auto", 1105),
        ("gpt-4o", 4096, 8192, "low", 85),
        ("gpt-6-astra", 1024, 1024, "high", 1229),
        ("gpt-6-astra", 2048, 2048, "high", 3000),
        ("gpt-6-astra", 4096, 512, "high", 2458),
        ("gpt-6-astra", 2048, 2048, "auto", 4916),
        ("gpt-6-astra", 2048, 2048, "low", 308),
    ] {
        let url = format!("data:image/png;base64,{}", png(width, height));
        let chat = json!({ "type": "image_url", "image_url": { "url": url, "detail": detail } });
        let responses = json!({ "type": "input_image", "image_url": url, "detail": detail });
        for block in [chat, responses] {
            assert_eq!(
                tokens(model, block),
                Some(wanted),
                "{model} {width} {detail}"
            );
        }
    }
}

#[test]
fn gemini_counts_by_the_resolution_and_not_the_size() {
    let inline = |width, height| json!({ "inlineData": { "mimeType": "image/png", "data": png(width, height) } });
    assert_eq!(tokens("gemini-2.5-flash", inline(384, 300)), Some(258));
    assert_eq!(tokens("gemini-2.5-flash", inline(960, 540)), Some(258));
    let result = |parts: Value| json!({ "functionResponse": { "name": "map", "parts": parts } });
    let [with, without] = [json!([inline(9, 9)]), json!([])]
        .map(|parts| tokens("gemini-3.8-flash", result(parts)).unwrap());
    assert_eq!(with - without, 1120);
    let signed = |signature: String| json!({ "text": "Here.", "thoughtSignature": signature });
    assert_eq!(tokens("gemini-3.8-flash", signed("Cq8".repeat(40))), None);
    assert!(
        tokens(
            "gemini-3.8-flash",
            signed("skip_thought_signature_validator".to_owned())
        )
        .is_some()
    );
    let file = json!({ "file_data": { "mime_type": "image/png", "file_uri": "files/map" } });
    assert_eq!(tokens("gemini-3.8-flash", file.clone()), Some(1120));
    let config = json!({ "mediaResolution": "MEDIA_RESOLUTION_LOW" });
    let low = json!({ "model": "gemini-3.8-flash", "contents": [{ "parts": [file] }], "generationConfig": config });
    assert_eq!(counts(&[low], "total"), [280]);
}

#[test]
fn an_image_of_unknown_size_or_on_an_unknown_rule_stays_partial() {
    let at = |url: String| json!({ "type": "image_url", "image_url": { "url": url } });
    let inline = |width, height| at(format!("data:image/png;base64,{}", png(width, height)));
    assert_eq!(
        tokens("gpt-4o", at("https://example.com/map.png".to_owned())),
        None
    );
    assert_eq!(tokens("gpt-4o", inline(0, 10)), None);
    assert_eq!(tokens("grok-4.7", inline(10, 10)), None);
    for model in ["gpt-4o", "gpt-5.5", "claude-opus-5", "gemini-2.5-flash"] {
        for (width, height) in [(u32::MAX, 1), (u32::MAX, u32::MAX)] {
            assert!(tokens(model, inline(width, height)).is_some_and(|count| count < 100_000));
        }
    }
}
