//! Serves the engine that started it, or runs a command for a person.

use std::process::ExitCode;

use terraform_provider_gcp::{cli, plugin, resources};

fn main() -> ExitCode {
    if plugin::started_by_engine() { plugin::serve(resources::Provider::default()) } else { cli::run() }
}
