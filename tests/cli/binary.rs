//! Runs the binary in a project's folder.

use std::process::Command;

use crate::support::{Project, Ran};

impl Project {
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cutline"));
        command
            .args(args)
            .current_dir(self.path("."))
            .env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }
}
