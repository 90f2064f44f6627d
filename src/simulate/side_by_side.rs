//! Plays many calls on all cores, with only a few in memory at a time.

use std::sync::mpsc;

use crate::agent::host::{HostOptions, on_a_deep_stack};

/// How far a thread may get ahead of the results that have been taken.
const RESULTS_WAITING: usize = 4;
/// A thread starts a process or an interpreter of its own, which a handful of calls does not pay for.
const FEWEST_CALLS_A_THREAD: usize = 4;

/// With the network, tools act on real systems, which the calls may share. So those calls play one at a time.
pub fn threads_for(calls: usize, hosts: &HostOptions) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    match hosts.network {
        true => 1,
        false => (calls / FEWEST_CALLS_A_THREAD).clamp(1, cores),
    }
}

/// Each thread makes a player with `start`, and has it play its share of the calls. `take` gets the results on this
/// thread, in the order of the calls, and its first error ends the work.
pub fn side_by_side<'c, Call: Sync, Played: Send, Play: FnMut(&'c Call) -> Played, Error>(
    calls: &'c [Call],
    threads: usize,
    start: impl Fn() -> Play + Sync,
    mut take: impl FnMut(&'c Call, Played) -> Result<(), Error>,
) -> Result<(), Error> {
    let start = &start;
    std::thread::scope(|scope| {
        let mut results = Vec::new();
        for first in 0..threads.min(calls.len()) {
            let (sender, receiver) = mpsc::sync_channel(RESULTS_WAITING);
            results.push(receiver);
            let play_its_share = move || {
                let mut play = start();
                for call in calls.iter().skip(first).step_by(threads) {
                    if sender.send(play(call)).is_err() {
                        return;
                    }
                }
            };
            scope.spawn(|| on_a_deep_stack(play_its_share));
        }
        for (call, receiver) in calls.iter().zip(results.iter().cycle()) {
            // Only a thread that panicked sends nothing, and the scope passes its panic on.
            let Ok(played) = receiver.recv() else { break };
            take(call, played)?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn results_come_in_order_and_an_error_ends_the_work_within_a_few_calls() {
        let calls = Vec::from_iter(0..1000);
        let played = AtomicUsize::new(0);
        let double = |call: &usize| {
            played.fetch_add(1, Ordering::Relaxed);
            2 * call
        };
        let mut taken = Vec::new();
        let take = |call: &usize, doubled| {
            taken.push(doubled);
            if *call < 9 { Ok(()) } else { Err("enough") }
        };
        assert_eq!(side_by_side(&calls, 3, || double, take), Err("enough"));
        assert_eq!(taken, Vec::from_iter((0..20).step_by(2)));
        assert!(played.into_inner() <= 10 + 3 * (RESULTS_WAITING + 1));
    }
}
