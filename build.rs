//! The assets and the samples are embedded as they are, and a new file among them must rebuild too.

fn main() {
    println!("cargo::rerun-if-changed=assets");
    println!("cargo::rerun-if-changed=sample-agents");
}
