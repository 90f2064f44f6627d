//! Measures cutline beside PyPI's `pinecall`, and against its own targets. `docs/performance.md` has the method.
//!
//! `cargo bench --bench speed [-- PART…]`, where `main` lists the parts.

mod apps;
mod changes;
mod endurance;
mod explore;
#[path = "../../tests/git/mod.rs"]
mod git;
mod keys;
mod live;
mod measure;
mod node_app;
mod packages;
mod peer;
mod record;
mod scale;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/stand_in/mod.rs"]
mod stand_in;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/pty/terminal.rs"]
mod terminal;
mod trace;
mod traffic;

fn main() {
    let wanted: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let parts: &[(&str, fn())] = &[
        ("changes", changes::run),
        ("traffic", traffic::run),
        ("scale", scale::run),
        ("peer", peer::run),
        ("apps", apps::run),
        ("node-app", node_app::run),
        ("packages", packages::run),
        ("keys", keys::run),
        ("live", live::run),
        ("trace", trace::run),
        ("record", record::run),
        ("endurance", endurance::run),
        ("explore", explore::run),
    ];
    println!("| work | measured | against | ratio | target | holds |\n|---|---|---|---|---|---|");
    for (_, run) in parts
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        run();
    }
}
