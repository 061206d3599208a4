//! Builds the provider once per run and keeps that build out of Cargo's reach.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs};

use serde_json::Value;

use crate::tools;

/// The provider's source address.
pub const SOURCE: &str = "terraform.local/local/gcp";
/// The name of the provider's package and binary.
pub const NAME: &str = "terraform-provider-gcp";
const LONGEST_RUN: Duration = Duration::from_secs(2 * 60 * 60);

/// The binary under test: `PROVIDER_BINARY`, or a debug build.
pub fn binary() -> &'static Path {
    // Asking for examples selects the features that `cargo test` built the dependencies with, so none is built again.
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| chosen_or_built(&["--workspace", "--examples"]));
    &BINARY
}

/// The binary to measure: `PROVIDER_BINARY`, or a release build.
pub fn release_binary() -> PathBuf {
    chosen_or_built(&["--release"])
}

fn chosen_or_built(options: &[&str]) -> PathBuf {
    set_aside(&env::var_os("PROVIDER_BINARY").map_or_else(|| build(NAME, options), PathBuf::from))
}

/// Builds one of the workspace's binaries and returns its path.
pub fn build(binary: &str, options: &[&str]) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--message-format=json-render-diagnostics", "--bin", binary]).args(options);
    // Cargo describes this crate to us in variables. Build scripts that watch them would run again.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    let output = cargo.current_dir(tools::repository()).stdin(Stdio::null()).output().expect("cannot run cargo");
    assert!(output.status.success(), "cannot build {binary}:\n{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<Value>()
        .map_while(Result::ok)
        .filter(|message| message["target"]["name"] == binary)
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .unwrap_or_else(|| panic!("cargo built no binary named {binary}"))
}

/// Copies the binary to a folder of this process's own, so that a rebuild does not disturb running tests.
fn set_aside(binary: &Path) -> PathBuf {
    let runs = tools::repository().join(".tools/runs");
    for run in fs::read_dir(&runs).into_iter().flatten().flatten() {
        let age = run.metadata().and_then(|about| about.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > LONGEST_RUN) {
            // Another process may be clearing the same folder.
            let _ = fs::remove_dir_all(run.path());
        }
    }
    fs::create_dir_all(&runs).expect("cannot create .tools/runs");
    let folder = tempfile::tempdir_in(runs);
    let kept = folder.expect("cannot create a folder in .tools/runs").keep().join(NAME);
    fs::hard_link(binary, &kept)
        .or_else(|_| fs::copy(binary, &kept).map(drop))
        .unwrap_or_else(|error| panic!("cannot copy {}: {error}", binary.display()));
    kept
}
