//! Pieces calls together from a log of requests. Each request repeats the history, and adds a reply and what followed it.

mod answers;

use std::collections::HashSet;
use std::path::Path;

use self::answers::Answers;
use super::builder::CallBuilder;
use super::evidence::{Evidence, texts_of};
use super::exports::messages::add_message;
use super::folder::name_in;
use super::{Import, LeftOut, RealCall};
use crate::api::{Content, Role};
use crate::base::Problem;
use crate::billing::{Catalog, Counter};
use crate::log::records::{PassedOver, Unfinished};
use crate::log::{LogReader, timeline_of};
use crate::script::Live;
use crate::timeline::{Exchange, JOINT, Stretch, regions};

/// One request of a conversation, with what is new in it.
struct Asked<'e> {
    exchange: &'e Exchange,
    /// The reply to the request before, and what followed that.
    added: &'e [Stretch],
    tail: &'e [Stretch],
}

pub fn read(file: &Path, catalog: &Catalog, import: &mut Import) -> Result<(), Problem> {
    let mut reader = LogReader::new(file, catalog.clone());
    reader.read_on(Unfinished::Report, &mut |_| {})?;
    if let Some(refusal) = reader.refusal() {
        return Err(refusal.hint(
            "it takes Pinecall's call log, LiveKit's report or history, a list of messages, or a log that `cutline trace` opens",
        ));
    }
    let log = reader.bill(&mut Counter::default());
    import
        .problems
        .extend(log.problems.into_iter().filter(Problem::is_error));
    for (why, count) in log.passed_over {
        if why != PassedOver::NoModelRequest {
            import.leave_out(LeftOut::FailedRequest, count);
        }
    }
    if log.ledger.entries.is_empty() {
        return Ok(());
    }

    let (timeline, _) = timeline_of(&log.ledger);
    let exchanges = Vec::from_iter(timeline.exchanges.iter().map(|exchange| &**exchange));
    let conversation = |exchange: &Exchange| timeline.frames[exchange.step].conversation;
    let mut all =
        Vec::from_iter(exchanges.chunk_by(|one, next| conversation(one) == conversation(next)));
    let side_calls = remove_side_calls(&mut all);
    if side_calls > 0 {
        import.leave_out(LeftOut::SideCall, side_calls);
    }
    let answers = Answers::read(file);
    for (index, requests) in all.iter().enumerate() {
        let line = requests[0].line.unwrap_or(1);
        let builder = CallBuilder::new(name_in(file, index, all.len()), file, line);
        import.calls.push(call_of(requests, &answers, builder));
    }
    Ok(())
}

/// A side call is a lone request of an agent that holds no conversation anywhere in the log. A caller who hung up after
/// one turn spoke to one that does.
fn remove_side_calls(conversations: &mut Vec<&[&Exchange]>) -> usize {
    let longer = conversations.iter().filter(|requests| requests.len() > 1);
    let agents: HashSet<String> = longer
        .flat_map(|requests| requests.iter().flat_map(|one| marks_of(one)))
        .collect();
    let count = conversations.len();
    conversations.retain(|requests| {
        agents.is_empty()
            || marks_of(requests[0])
                .iter()
                .any(|mark| agents.contains(mark))
    });
    count - conversations.len()
}

/// What two requests of one agent have in common, one or the other: the start of the system text, and the tools' names.
fn marks_of(exchange: &Exchange) -> Vec<String> {
    const FIRST_WORDS: usize = 6;
    let system = texts_of(exchange.request.system.iter().flat_map(Stretch::elements)).join(JOINT);
    let mut marks = vec![Vec::from_iter(system.split_whitespace().take(FIRST_WORDS)).join(" ")];
    let mut names = Vec::from_iter(contents(&exchange.request.tools).filter_map(
        |tool| match tool {
            Content::Tool { name, .. } => Some(name.as_str()),
            _ => None,
        },
    ));
    names.sort_unstable();
    marks.extend((!names.is_empty()).then(|| names.join("\n")));
    marks
}

fn call_of(exchanges: &[&Exchange], answers: &Answers, mut builder: CallBuilder) -> RealCall {
    let requests = requests_of(exchanges, &mut builder);
    let start = answers.to(exchanges[0]).and_then(|answer| answer.time);
    let start = start.map_or(0.0, |time| time - exchanges[0].time);
    let mut last: Option<&Asked> = None;
    for asked in &requests {
        let known = builder.steps().len();
        builder.at(Some(start + asked.exchange.time));
        // Some apps never send the model's replies back.
        if let Some(last) = last.filter(|_| !asked.added.iter().any(is_a_reply)) {
            add_answer(last, answers, &mut builder);
        }
        add_history(asked.added, &mut builder);
        if let Some(last) = last {
            note_request(last, known, &mut builder);
        }
        last = Some(asked);
    }
    if let Some(last) = last {
        let known = builder.steps().len();
        add_answer(last, answers, &mut builder);
        if builder.steps().len() == known {
            builder.leave_out(LeftOut::LastReply);
        }
        note_request(last, known, &mut builder);
    }
    builder.finish()
}

/// The requests whose replies were used. One that is made again for the same turn gives way to the later one.
fn requests_of<'e>(exchanges: &[&'e Exchange], builder: &mut CallBuilder) -> Vec<Asked<'e>> {
    let tails = regions::tails(&Vec::from_iter(
        exchanges.iter().map(|exchange| &*exchange.request),
    ));
    let mut requests: Vec<Asked> = Vec::new();
    let mut histories: Vec<&[Stretch]> = Vec::new();
    for (exchange, tail) in exchanges.iter().zip(tails) {
        let messages = &exchange.request.messages;
        let (history, tail) = messages.split_at(messages.len() - tail);
        if histories
            .last()
            .is_some_and(|last| is_asked_again(last, history))
        {
            builder.leave_out(LeftOut::RepeatedRequest);
            requests.pop();
            histories.pop();
        }
        let start = histories
            .last()
            .map_or(0, |last| start_of_the_new(last, history));
        histories.push(history);
        requests.push(Asked {
            exchange,
            added: &history[start..],
            tail,
        });
    }
    requests
}

fn is_asked_again(last: &[Stretch], history: &[Stretch]) -> bool {
    let shared = shared_start(last, history);
    let has_a_reply = last[shared..]
        .iter()
        .chain(&history[shared..])
        .any(is_a_reply);
    !has_a_reply && (shared < last.len() || shared == history.len())
}

/// Where the history was cut short or summed up, what is new starts with the last reply.
fn start_of_the_new(last: &[Stretch], history: &[Stretch]) -> usize {
    let shared = shared_start(last, history);
    if shared == last.len() {
        return shared;
    }
    match history.iter().rposition(is_a_reply) {
        Some(end) => history[..end]
            .iter()
            .rposition(|one| !is_a_reply(one))
            .map_or(0, |before| before + 1),
        None => history.len().saturating_sub(1),
    }
}

fn shared_start(one: &[Stretch], other: &[Stretch]) -> usize {
    let is_same = |(one, other): &(&Stretch, &Stretch)| one.list.id() == other.list.id();
    one.iter().zip(other).take_while(is_same).count()
}

fn add_history(added: &[Stretch], builder: &mut CallBuilder) {
    builder.end_reply();
    for message in added.chunk_by(|one, next| one.path.is_some() && one.path == next.path) {
        add_message(contents(message), builder);
    }
}

fn add_answer(asked: &Asked, answers: &Answers, builder: &mut CallBuilder) {
    builder.end_reply();
    let answer = answers.to(asked.exchange).into_iter();
    add_message(answer.flat_map(|answer| &answer.contents), builder);
}

/// Gives the request's usage and prompt to its reply, if that starts at this index of the steps.
fn note_request(asked: &Asked, reply: usize, builder: &mut CallBuilder) {
    let Exchange {
        model,
        request,
        recorded,
        ..
    } = asked.exchange;
    builder.call.model.get_or_insert_with(|| model.to_string());
    let has_a_reply = builder.replies_from(reply).first() == Some(&reply);
    if let Some(recorded) = recorded.filter(|_| has_a_reply) {
        let live = Live {
            model: model.to_string(),
            usage: recorded.usage,
            ..Live::default()
        };
        builder.bill(reply, live);
    }
    let texts = |stretches: &[Stretch]| texts_of(stretches.iter().flat_map(Stretch::elements));
    if !request.system.is_empty() {
        builder.read_before(
            reply,
            Evidence::System(texts(&request.system).join(JOINT).into()),
        );
    }
    if !asked.tail.is_empty() {
        builder.read_before(reply, Evidence::Tail(texts(asked.tail)));
    }
}

fn is_a_reply(stretch: &Stretch) -> bool {
    stretch
        .elements()
        .any(|element| element.content.role() == Role::Assistant)
}

fn contents(stretches: &[Stretch]) -> impl Iterator<Item = &Content> {
    stretches
        .iter()
        .flat_map(Stretch::elements)
        .map(|element| &element.content)
}
