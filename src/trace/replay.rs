//! Sends a log's requests, in the order of their times, to the cache of each one's model.

use std::collections::HashMap;

use super::Traced;
use super::closest::Index;
use super::reader::Logged;
use crate::billing::cache::Cache;
use crate::billing::meter::Meter;
use crate::billing::miss::{Inquiry, Miss, Naming};
use crate::billing::{Bill, Counter};

pub(super) fn replay(logged: &[Logged], counter: &mut Counter) -> Vec<Traced> {
    let mut caches: HashMap<&str, Cache> = HashMap::new();
    let mut index = Index::default();
    let mut requests: Vec<Traced> = Vec::with_capacity(logged.len());
    for (now, logged) in in_order_sent(logged) {
        let Logged { model, request, .. } = logged;
        let mut meter = Meter { model, counter };
        let cache = caches
            .entry(&model.name)
            .or_insert_with(|| Cache::new(model));
        let quote = cache.quote(request, now, &mut meter);
        let compared_with = index.closest(request, &model.name, &requests);
        let inquiry = Inquiry {
            model,
            request,
            quote: &quote,
            now,
            naming: Naming::Sections,
            partial: logged.partial,
        };
        let earlier = compared_with.map(|index| &requests[index].sent);
        let mut predicted = Bill::new(model, request, &quote, inquiry.miss(earlier, &mut meter));
        if logged.markers_lost {
            predicted.miss = Some(Miss::unknown());
            predicted.cost = None;
        }
        // The reply's length is a fact of the log. It has no bearing on the input's prediction.
        predicted.set_output(model, logged.recorded.and_then(|usage| usage.output));
        let remark = inquiry.remark(earlier);
        index.add(request, requests.len());
        requests.push(Traced {
            line: logged.line,
            model: model.clone(),
            predicted,
            recorded: logged.recorded,
            partial: logged.partial,
            markers_lost: logged.markers_lost,
            compared_with,
            remark,
            sent: cache.send(request.clone(), now, &quote),
            paths: logged.paths.clone(),
        });
    }
    requests
}

/// Each request with its seconds into the log. Exports often list the newest first, and a recorder logs a request when
/// it ends. A request without a time is taken to follow the one before it at once, so it never shows a false expiry.
fn in_order_sent(logged: &[Logged]) -> Vec<(f64, &Logged)> {
    let times: Vec<f64> = logged.iter().filter_map(|logged| logged.time).collect();
    let mut in_order: Vec<&Logged> = logged.iter().collect();
    // Turning the whole log round also orders the requests of one second.
    if times.first() > times.last() && times.is_sorted_by(|one, next| one >= next) {
        in_order.reverse();
    }
    let start = in_order
        .iter()
        .find_map(|logged| logged.time)
        .unwrap_or(0.0);
    let mut now = 0.0;
    let mut timed = Vec::with_capacity(logged.len());
    for logged in in_order {
        now = logged.time.map_or(now, |time| time - start);
        timed.push((now, logged));
    }
    timed.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    timed
}
