//! The commands, run as a user runs them.

mod bad_input;
mod binary;
mod call_findings;
mod check;
mod compare;
mod conformance;
mod diff;
mod explore;
#[path = "../git/mod.rs"]
mod git;
mod goldens;
mod imports;
mod layers;
mod library;
mod limits;
mod live;
mod properties;
mod record;
mod report;
mod rules_interpreted;
mod safety;
mod samples;
mod saved_files;
mod settings;
mod steps;
mod stof;
mod support;
mod tls;
mod trace;
mod transcripts;
mod tsx_eras;
mod tsx_locales;
mod tsx_projects;
mod tsx_runtime;
mod tsx_tools;
mod tsx_views;
