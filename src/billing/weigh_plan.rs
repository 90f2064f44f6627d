//! Weighs the plans of a simulated call, one after another. Each text is weighed once, however many requests hold it.

use std::collections::HashMap;
use std::sync::Arc;

use super::Part;
use super::meter::{Meter, Overhead};
use super::segment::{Section, Segment};
use super::weigh::segment_of;
use super::weighed::{Strip, WeighedRequest};
use crate::api::{Arranger, Lane, Plan, Planned, responses};
use crate::script::BlockName;

#[derive(Default)]
pub struct PlanWeigher {
    /// The arranger's lanes, weighed.
    lanes: [Arc<Strip>; 3],
    /// By their address. The arranger keeps every list of definitions that it has made, so no address is used twice.
    definitions: HashMap<usize, Arc<Strip>>,
    /// By a text's address, as hashing a long page at every step would be slow. The text is kept to hold its address.
    texts: HashMap<(Use, usize), (Arc<str>, Arc<Strip>)>,
}

/// What a text is weighed for.
#[derive(PartialEq, Eq, Hash)]
enum Use {
    Alone {
        part: Part,
        opens: bool,
    },
    Joined(BlockName),
    /// The blank line after it, which counts toward this block.
    JointBefore(BlockName),
}

impl PlanWeigher {
    /// `plan` is the arranger's newest.
    pub fn weigh(&mut self, plan: &Plan, arranger: &Arranger, meter: &mut Meter) -> WeighedRequest {
        self.catch_up(plan, arranger, meter);
        let model = meter.model;
        let overhead = Overhead {
            has_tools: !plan.tools.is_empty(),
            has_system: !plan.system.is_empty(),
            responses_api: *model.dialect.api == responses::API,
            ..Overhead::default()
        };
        let mut request = WeighedRequest::default();
        request.push(&Strip::of(meter.preamble(&overhead)));
        let address = plan.tools.as_ptr().addr();
        request.push(self.definitions.entry(address).or_insert_with(|| {
            let tools = plan.tools.iter().map(|tool| &tool.content);
            Strip::of(
                tools.map(|tool| segment_of(tool, Part::Definitions, Section::Definitions, meter)),
            )
        }));
        self.push_all(&plan.system, Section::System, &mut request, meter);
        // The static region by itself is a prefix, and no whole request.
        if !plan.messages.is_empty() {
            request.push(&Strip::of(meter.interlude(&overhead)));
            self.push_all(&plan.messages, Section::Messages, &mut request, meter);
            request.reply_tokens = model.framing.reply;
        }
        request
    }

    /// Weighs the elements that the lanes have gained.
    fn catch_up(&mut self, plan: &Plan, arranger: &Arranger, meter: &mut Meter) {
        let turns = &mut self.lanes[Lane::Turns as usize];
        if plan.turns_kept < turns.len() {
            Arc::make_mut(turns).truncate(plan.turns_kept);
        }
        for lane in Lane::ALL {
            let strip = &mut self.lanes[lane as usize];
            for element in &arranger.lane(lane)[strip.len()..] {
                let segment = segment_of(&element.content, Part::History, Section::Messages, meter);
                Arc::make_mut(strip).push(segment);
            }
        }
    }

    fn push_all(
        &mut self,
        stretches: &[Planned],
        section: Section,
        request: &mut WeighedRequest,
        meter: &mut Meter,
    ) {
        let mut previous_text = None;
        for stretch in stretches {
            match stretch {
                Planned::Text {
                    block,
                    role,
                    opens,
                    text,
                } => {
                    let part = block.map_or(Part::History, Part::Block);
                    let opens = *opens;
                    let weigh = || meter.text(*role, opens, text.clone(), part, section);
                    request.push(self.strip(Use::Alone { part, opens }, text, weigh));
                    previous_text = Some(text);
                }
                Planned::Joined { block, text } => {
                    let part = Part::Block(*block);
                    if let Some(before) = previous_text {
                        let weigh = || meter.joint(before, part);
                        request.push(self.strip(Use::JointBefore(*block), before, weigh));
                    }
                    let weigh = || meter.continuation(text.clone(), part);
                    request.push(self.strip(Use::Joined(*block), text, weigh));
                    previous_text = Some(text);
                }
                Planned::History(lane, range) => {
                    request.push_range(&self.lanes[*lane as usize], range.clone());
                }
                Planned::Marker => request.mark(false),
            }
        }
    }

    fn strip(
        &mut self,
        usage: Use,
        text: &Arc<str>,
        weigh: impl FnOnce() -> Segment,
    ) -> &Arc<Strip> {
        let known = self.texts.entry((usage, text.as_ptr().addr()));
        let (_, strip) = known.or_insert_with(|| (text.clone(), Strip::of([weigh()])));
        strip
    }
}
