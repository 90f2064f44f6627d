//! Whether deploying a change empties the static cache.

use crate::script::BlockName;
use crate::simulate::Simulation;
use crate::timeline::{Frame, Layout, Part};

/// Whether anything ahead of the history differs, to the byte, in what the two sides would send.
pub fn is_lost(then: &Simulation, today: &Simulation) -> bool {
    let terms = |side: &Simulation| {
        side.ledger
            .as_ref()
            .map(|ledger| (ledger.model.name.clone(), ledger.layout.unwrap_or_default()))
    };
    if today.timeline.is_captured() {
        let mut frames = then.timeline.frames.iter().zip(&today.timeline.frames);
        let differs = |(then, today): (&Frame, &Frame)| {
            [Part::Definitions, Part::System]
                .iter()
                .any(|part| !then.blocks[*part].same_words(&today.blocks[*part]))
        };
        return terms(then) != terms(today) || frames.any(differs);
    }
    let definitions = |side: &Simulation| -> Vec<String> {
        let tools = side.timeline.agent.tools.iter();
        tools
            .map(|tool| format!("{} {} {}", tool.name, tool.description, tool.schema))
            .collect()
    };
    let layout = terms(today).map(|(_, layout)| layout).unwrap_or_default();
    let differs = |(then, today): (&Frame, &Frame)| {
        let block_differs = |name: BlockName| !then.blocks[name].same_words(&today.blocks[name]);
        BlockName::STATIC.into_iter().any(block_differs)
            || match layout {
                Layout::OnePrompt => block_differs(BlockName::View),
                Layout::OpenTools | Layout::OpenDefinitions => then.open_tools != today.open_tools,
                Layout::Regions | Layout::Pinecall => false,
            }
    };
    // Only what changed at a step is compared, as a long page is the same at nearly all of them.
    let frames = then.timeline.frames.iter().zip(&today.timeline.frames);
    let mut resending =
        frames.filter(|(then, today)| !then.resent.is_empty() || !today.resent.is_empty());
    terms(then) != terms(today) || definitions(then) != definitions(today) || resending.any(differs)
}
