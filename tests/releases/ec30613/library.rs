//! A program that uses all of this release's library. That it still compiles is half of the test.

use cutline::{Block, Channel, Error, Medium, Prompt, Situation, render};
use serde_json::Value;

const LODGE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/releases/ec30613/project/lodge"
);

fn is_a_plain_value<T: Clone + std::fmt::Debug + Send + Sync + 'static>() {}

#[test]
fn the_library_renders_what_the_release_printed() {
    let situation = Situation::default()
        .channel(Channel::Whatsapp)
        .remembering("dog");
    let prompt: Prompt = render(LODGE, &situation).unwrap();
    let record: Value = serde_json::from_str(include_str!("recorded/page.json")).unwrap();
    assert_eq!(prompt.page() + "\n", record["output"]);

    let blocks: Vec<Block<'_>> = prompt.static_blocks().collect();
    let names: Vec<&'static str> = blocks.iter().map(|block| block.name).collect();
    let texts: Vec<&str> = blocks.iter().map(|block| block.text).collect();
    assert_eq!(names, ["identity", "knowledge", "tools"]);
    assert_eq!(prompt.instructions(), texts.join("\n\n"));
    assert_eq!(prompt.block("tools"), Some(texts[2]));
    assert_eq!(prompt.block("history"), None);
}

#[test]
fn a_situation_sets_fields_the_channel_and_the_medium() {
    let channels = [
        (Channel::Phone, "phone"),
        (Channel::Web, "web"),
        (Channel::Whatsapp, "whatsapp"),
    ];
    for (channel, channel_name) in channels {
        for (medium, medium_name) in [(Medium::Voice, "voice"), (Medium::Text, "text")] {
            let situation = Situation::default()
                .field("nights", 100)
                .channel(channel)
                .medium(medium);
            let prompt = render(LODGE, &situation).unwrap();
            let view = prompt.block("view").unwrap();
            assert!(view.contains("Pass this to the warden."), "{view}");
            assert!(
                view.contains(&format!("{channel_name} by {medium_name}")),
                "{view}"
            );
        }
    }
}

#[test]
fn an_error_is_a_standard_one_that_names_its_cause() {
    is_a_plain_value::<(Situation, Prompt, Error, Channel, Medium)>();
    let error: Error = render(LODGE, &Situation::default().field("knights", 1)).unwrap_err();
    let error: Box<dyn std::error::Error + Send + Sync> = error.into();
    assert!(error.to_string().contains("`knights`"), "{error}");
}
