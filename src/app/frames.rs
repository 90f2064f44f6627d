//! Makes a timeline of an app's play. A frame shows the last request that the app has built.

use std::sync::Arc;

use super::play::{Play, Played};
use crate::api::Content;
use crate::base::{Problem, Rule};
use crate::timeline::regions::{self, Regions};
use crate::timeline::{
    Description, Exchange, Field, Frame, Part, SharedRequest, Stretch, Timeline, Tool,
};

/// `timeline` has all but the frames, the exchanges and what the agent declares.
pub fn of(play: &mut Play, mut timeline: Timeline, slug: &str) -> Timeline {
    let mut played = with_the_waiting_request(play, timeline.script.steps.len());
    move_the_greetings_cue(&mut played);
    let requests: Vec<&SharedRequest> = played
        .iter()
        .flat_map(|played| &played.exchanges)
        .map(|exchange| &*exchange.request)
        .collect();
    let mut tails = regions::tails(&requests).into_iter();
    let matcher = play.literals.matcher();
    let map = |text| matcher.map(text);
    let mut regions = Regions::new(&map);

    let mut before = Frame::default();
    let mut answered: Option<&Exchange> = None;
    for (
        step,
        Played {
            frame: own,
            exchanges,
        },
    ) in played.iter().enumerate()
    {
        let mut frame = Frame {
            blocks: before.blocks,
            open_tools: before.open_tools,
            history: before.history,
            added: Vec::new(),
            is_outdated: before.is_outdated && own.same_reply,
            ..own.clone()
        };
        if let Some(prompt) = timeline
            .script
            .step(step)
            .and_then(|step| step.live.as_ref()?.prompt.as_ref())
        {
            frame.is_outdated =
                answered.is_none_or(|asked| own.skipped || *prompt != asked.request.fingerprint());
        }
        for item in &own.added {
            regions::add(&mut frame, item.clone());
        }
        for exchange in exchanges {
            let tail = tails.next().unwrap_or_default();
            regions.show(&mut frame, &exchange.request, tail);
            frame.open_tools = tools_of(&exchange.request).map(|tool| tool.name).collect();
            timeline.exchanges.push_back(Arc::new(Exchange {
                step,
                time: frame.elapsed,
                tail,
                ..exchange.clone()
            }));
            answered = Some(exchange);
        }
        timeline.frames.push_back(frame.clone());
        before = frame;
    }
    // Until the app asks a model, its steps have an empty request to show.
    if played[0].exchanges.is_empty() {
        let model = timeline.exchanges.front().map(|first| first.model.clone());
        let nothing_yet = Exchange {
            model: model.unwrap_or_default(),
            is_forecast: true,
            ..Exchange::default()
        };
        timeline.exchanges.push_front(Arc::new(nothing_yet));
    }

    let mut tools: Vec<Tool> = Vec::new();
    for mut tool in requests.iter().flat_map(|request| tools_of(request)) {
        if tools.iter().all(|known| known.name != tool.name) {
            let place = matcher
                .map(tool.description.as_str().into())
                .places()
                .next()
                .cloned();
            tool.line = place.as_ref().map(|place| place.line);
            tool.file = place.map(|place| place.file.to_path_buf());
            tools.push(tool);
        }
    }
    let field = |(name, _): (&str, _)| Field {
        name: name.to_owned(),
        ..Field::default()
    };
    let system_texts = timeline
        .frames
        .iter()
        .map(|frame| &frame.blocks[Part::System]);
    let view = system_texts.flat_map(|text| text.places()).next().cloned();
    timeline.agent = Arc::new(Description {
        name: slug.to_owned(),
        fields: timeline.last().state.fields().map(field).collect(),
        tools,
        view,
        ..Description::default()
    });
    timeline
}

/// The request that has no reply yet belongs to the last step.
fn with_the_waiting_request(play: &Play, steps: usize) -> Vec<Played> {
    let mut played = play.played.clone();
    if let (Some(waiting), Some(last)) = (&play.waiting, played.last_mut()) {
        last.exchanges.push(waiting.exchange.clone());
        if play.played.len() <= steps {
            return played;
        }
        let problem = Problem::new(
            Rule::UnscriptedRequest,
            "the app asks the model after this step, and the call has no reply yet",
        );
        last.frame.problems.push(
            problem
                .hint("add an `agent` or a `tool` step after it")
                .as_note(),
        );
    }
    played
}

/// Before the first turn there is no history, so an instruction for one reply looks like system text. The next
/// request tells them apart, as it drops that instruction.
fn move_the_greetings_cue(played: &mut [Played]) {
    let mut exchanges = played.iter_mut().flat_map(|played| &mut played.exchanges);
    let (Some(first), Some(next)) = (exchanges.next(), exchanges.next()) else {
        return;
    };
    let ids = |texts: &[Stretch]| Vec::from_iter(texts.iter().map(|text| text.list.id()));
    let kept = ids(&next.request.system);
    if first.request.messages.is_empty() && ids(&first.request.system).starts_with(&kept) {
        let request = Arc::make_mut(&mut first.request);
        request.messages = request.system.split_off(kept.len());
        for cue in &mut request.messages {
            cue.part = Part::History;
        }
    }
}

fn tools_of(request: &SharedRequest) -> impl Iterator<Item = Tool> {
    let elements = request.tools.iter().flat_map(Stretch::elements);
    elements.filter_map(|element| match &element.content {
        Content::Tool {
            name,
            description,
            schema,
        } => Some(Tool {
            name: name.clone(),
            description: description.clone(),
            schema: schema.clone(),
            ..Tool::default()
        }),
        _ => None,
    })
}
