//! The tour's lessons. Each looks for a step of the call that shows it, and is left out if there is none.
//!
//! A caption is shown for any agent, model and layout, so it says only what the step was chosen for,
//! and takes the rest from the bill.

use super::billed_call::BilledCall;
use crate::base::words::{clip, grouped, percent};
use crate::billing::Cause;
use crate::billing::model::duration;
use crate::script::{BlockName, Kind};
use crate::timeline::{Item, Part};
use crate::tui::slide::Point;
use crate::tui::slide::meters::CostMeter;

/// One idea about caching, and the step that shows it.
pub struct Lesson {
    pub title: &'static str,
    pub caption: String,
    pub step: usize,
    pub point: Point,
}

const LESSONS: [fn(BilledCall) -> Option<Lesson>; 11] = [
    opening,
    first_request,
    too_short,
    quiet_turn,
    recall,
    tool_opens,
    channel_switch,
    long_pause,
    collapse,
    handoff,
    dearest_finding,
];

/// In the order of the call, so that the steps never go back.
pub fn shown_by(call: BilledCall) -> Vec<Lesson> {
    let mut lessons: Vec<_> = LESSONS.iter().filter_map(|find| find(call)).collect();
    lessons.sort_by_key(|lesson| lesson.step);
    lessons
}

fn opening(call: BilledCall) -> Option<Lesson> {
    if call.timeline().is_captured() {
        let caption = "The app builds its first request. Above the cut are its tools and its instructions, which should \
                       never change. Below it is the history of the call, which only grows.";
        return Some(Lesson {
            title: "Two regions and a cut",
            caption: caption.to_owned(),
            step: *call.scene.requests.front()?,
            point: Point::Blocks,
        });
    }
    let has_view_last = call.bill(0).shares().last()?.part == Part::Block(BlockName::View);
    let caption = if has_view_last {
        "The call opens, and the app sends its prompt. Above the cut is the static region, which should never \
         change. Below it are the history of the call and the view, which says what to do right now."
    } else {
        "The call opens, and the app sends its prompt. Identity, knowledge and tools are the static region, which \
         should never change. The view says what to do right now, so it changes as the call goes on."
    };
    Some(Lesson {
        title: "Two regions and a cut",
        caption: caption.to_owned(),
        step: 0,
        point: Point::Blocks,
    })
}

fn first_request(call: BilledCall) -> Option<Lesson> {
    let step = *call.scene.requests.front()?;
    let bill = call.bill(step);
    let outcome = match call.miss(step) {
        None => "Another call has left its start in the provider's cache, so that part is cheap.",
        Some(Cause::Cold) if bill.cost > bill.cost_uncached => {
            "The provider writes it to a cache, and that costs more than the full price. It pays off at the next request."
        }
        Some(Cause::Cold) => {
            "Nothing is cached yet, so none of it is cheap. The provider keeps it for the next request."
        }
        Some(_) => return None,
    };
    let prices = &call.model().prices;
    let remark = match (prices.input, bill.written) {
        (None, _) => String::new(),
        (_, 0) => format!(
            "A token that is read costs {} of the full price.",
            percent(prices.read)
        ),
        _ => format!(
            "A token costs {} of the full price to write, and {} to read.",
            percent(prices.write),
            percent(prices.read)
        ),
    };
    Some(Lesson {
        title: "The first request",
        caption: format!(
            "A model remembers nothing, so each request carries the whole prompt. {outcome}"
        ),
        step,
        point: call.with_and_without_cache(step, remark),
    })
}

fn too_short(call: BilledCall) -> Option<Lesson> {
    let is_too_short = |step: &usize| call.is_too_short(*step);
    let step = call.scene.requests.iter().copied().find(is_too_short)?;
    Some(too_short_at(call, step))
}

pub fn too_short_at(call: BilledCall, step: usize) -> Lesson {
    let (model, total) = (call.model(), call.bill(step).total);
    let meters = vec![
        CostMeter::new("this whole prompt", total as f64, model.tokens(total)).standing_out(),
        CostMeter::new("the minimum", model.minimum as f64, grouped(model.minimum)),
    ];
    Lesson {
        title: "Too short to cache",
        caption: format!(
            "{} caches only a start of {} tokens or more. This request offers less, so every token is at the \
             full price, and the provider gives no warning.",
            model.name,
            grouped(model.minimum)
        ),
        step,
        point: Point::Amounts {
            title: "Tokens against the model's minimum",
            meters,
            remark: "A longer knowledge page can make such a call cheaper.".to_owned(),
        },
    }
}

fn quiet_turn(call: BilledCall) -> Option<Lesson> {
    let step = call.find(|step| {
        let frame = &call.timeline().frames[step];
        let is_later = call.scene.request_before(step).is_some();
        frame.kind == Kind::Caller
            && call.timeline().resent(step).next().is_none()
            && is_later
            && call.miss(step).is_none()
    })?;
    let remark = format!(
        "The app resends no block, and the provider bills {} tokens.",
        call.model().tokens(call.bill(step).total)
    );
    Some(Lesson {
        title: "A turn that resends nothing",
        caption: "The caller speaks again. The app resends nothing, yet the model reads the whole prompt and the \
                  provider bills it. What it has seen before comes from the cache, at a discount."
            .to_owned(),
        step,
        point: call.with_and_without_cache(step, remark),
    })
}

fn recall(call: BilledCall) -> Option<Lesson> {
    let timeline = call.timeline();
    let step = call.find(|step| {
        timeline.frames[step].kind == Kind::Recall && timeline.text_changed(step, BlockName::View)
    })?;
    let outcome = call.outcome(
        step,
        "The app resends the view, but that comes late in the prompt, so the cache holds.",
    );
    Some(Lesson {
        title: "A recall",
        caption: format!(
            "Memory recalls a fact. It goes into the history, and the view changes. {outcome}"
        ),
        step,
        point: Point::Changes,
    })
}

fn tool_opens(call: BilledCall) -> Option<Lesson> {
    if call.timeline().is_captured() {
        return None;
    }
    let timeline = call.timeline();
    let step = call.find(|step| {
        let open = &timeline.frames[step].open_tools;
        timeline
            .before(step)
            .is_some_and(|before| open.iter().any(|tool| !before.open_tools.contains(tool)))
    })?;
    let outcome = if timeline.text_changed(step, BlockName::Tools) {
        call.outcome(step, "The cache still holds.")
    } else {
        call.outcome(
            step,
            "Its text is the same, so the provider still reads it from the cache.",
        )
    };
    Some(Lesson {
        title: "A tool opens",
        caption: format!(
            "The call moves on, and the model may use another tool. The app resends the tools block. {outcome}"
        ),
        step,
        point: Point::Changes,
    })
}

fn channel_switch(call: BilledCall) -> Option<Lesson> {
    let timeline = call.timeline();
    let step = call.find(|step| {
        timeline.frames[step].kind == Kind::Channel
            && timeline.text_changed(step, BlockName::Identity)
            && call.miss(step) == Some(Cause::Changed)
    })?;
    let first = call.bill(step).shares().next()?;
    let ahead = match first.part == Part::Definitions && first.read == 0 {
        true if call.model().takes_markers() => {
            " So are the definitions above it: a cache is read up to a marker, and they have none."
        }
        true => " So are the definitions above it, which are too short to be cached alone.",
        false => "",
    };
    Some(Lesson {
        title: "A channel switch",
        caption: format!(
            "The call moves to {}, and a few words in identity change. All that follows them is billed anew, \
             resent or not.{ahead}",
            timeline.frames[step].channel
        ),
        step,
        point: Point::Changes,
    })
}

fn long_pause(call: BilledCall) -> Option<Lesson> {
    let step = call.find(|step| call.miss(step) == Some(Cause::Expired))?;
    let frames = &call.timeline().frames;
    let pause = frames[step].elapsed - frames[call.scene.request_before(step)?].elapsed;
    let lifetime = call.model().lifetime;
    let meters = vec![
        CostMeter::new("the pause", pause, duration(pause)).standing_out(),
        CostMeter::new("the cache lasts", lifetime, duration(lifetime)),
    ];
    let lost = match call.bill(step).read {
        0 => "the whole prompt",
        _ => "all that other calls do not keep cached",
    };
    Some(Lesson {
        title: "A long pause",
        caption: format!(
            "No request comes for {}. Nothing that was cached has changed, but the cache has run out, so \
             {lost} is billed anew.",
            duration(pause)
        ),
        step,
        point: Point::Amounts {
            title: "The pause against the cache's life",
            meters,
            remark: "Each request that reads the cache starts its life anew.".to_owned(),
        },
    })
}

fn collapse(call: BilledCall) -> Option<Lesson> {
    let history = |step: usize| call.bill(step).share(Part::History).total();
    let summary_at = |step: usize| {
        call.timeline().frames[step]
            .added
            .iter()
            .find_map(|item| match item {
                Item::Summary { text } => text.lines().last(),
                _ => None,
            })
    };
    let step = call
        .find(|step| step > 0 && summary_at(step).is_some() && history(step) < history(step - 1))?;
    let (before, after) = (history(step - 1), history(step));
    let model = call.model();
    let meters = vec![
        CostMeter::new("before", before as f64, model.tokens(before)),
        CostMeter::new("after", after as f64, model.tokens(after)).standing_out(),
    ];
    let mut remark = format!(
        "Each later request is {} tokens shorter.",
        model.tokens(before - after)
    );
    if let Some(price) = model.prices.per_token(call.bill(step).total) {
        let saved = |times: f64| model.cost(Some((before - after) as f64 * price * times * 1000.0));
        remark += &format!(
            " Over 1,000 requests that saves {} if they hit the cache, and {} if they miss it.",
            saved(model.prices.read),
            saved(model.prices.write)
        );
    }
    Some(Lesson {
        title: "A collapse",
        caption: format!(
            "The history gives way to a summary: “{}” The new history is billed anew once, and every request is \
             shorter from here on.",
            clip(summary_at(step)?, 90)
        ),
        step,
        point: Point::Amounts {
            title: "What it gains, in tokens of history",
            meters,
            remark,
        },
    })
}

fn handoff(call: BilledCall) -> Option<Lesson> {
    let step = call.find(|step| call.timeline().handoff_at(step).is_some())?;
    let speaker = call.timeline().handoff_at(step)?;
    Some(Lesson {
        title: "A handoff",
        caption: format!(
            "{speaker} takes the call, with tools and instructions of its own. The cache holds nothing past the first word that differs."
        ),
        step,
        point: Point::Changes,
    })
}

/// A composed agent's faults have lessons of their own.
fn dearest_finding(call: BilledCall) -> Option<Lesson> {
    let findings = &call.scene.review.findings.list;
    let finding = findings.iter().find(|finding| finding.pays());
    let finding = finding.filter(|_| call.timeline().is_captured())?;
    Some(Lesson {
        title: "What loses the cache",
        caption: format!(
            "Here {}. To mend it, {}: that {}.",
            finding.sentence,
            finding.remedy,
            finding.verdict()
        ),
        step: *call
            .scene
            .requests
            .get(finding.occurrences.first()?.request)?,
        point: Point::Changes,
    })
}
