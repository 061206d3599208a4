//! The command line's front door: help, completions and `install`.

use std::fs;

use acceptance_tests::{Case, Engine, Run, provider};

#[test]
fn the_binary_explains_itself() {
    let mut case = Case::new();
    let bare = case.cli([""; 0]);
    assert!(!bare.succeeded() && bare.stdout.is_empty() && bare.stderr.contains("Run `install`"), "{bare}");
    assert_eq!(case.cli(["--version"]).stdout.trim(), format!("{} {}", provider::NAME, env!("CARGO_PKG_VERSION")));
    assert!(case.cli(["orphans", "--help"]).stdout.contains("outlives-vm"));
    assert!(case.cli(["completions", "bash"]).stdout.contains("--older-than"));
}

#[test]
fn the_engine_finds_the_installed_provider_also_after_a_rebuild() {
    let mut case = Case::new();
    let printed = case.cli(["install"]).stdout.clone();
    let block = printed.split("\n\n").find(|paragraph| paragraph.starts_with("terraform {")).unwrap();
    case.file("main.tf", format!("{block}\ndata \"google_client_config\" \"this\" {{}}\n"));
    let installed = printed.lines().next().unwrap().strip_prefix("Installed ").unwrap();
    assert!(installed.starts_with(case.home().to_str().unwrap()), "{printed}");
    let engine = |case: &Case, command| Run::of(case.command(Engine::current().path()).arg(command));

    // The lock file gets the checksum of an older build.
    fs::write(installed, "an older build").unwrap();
    engine(&case, "init").success();
    assert!(case.cli(["install"]).says("delete the block for \"terraform.local/local/gcp\""));
    assert!(!engine(&case, "validate").succeeded());

    fs::remove_file(case.folder().join(".terraform.lock.hcl")).unwrap();
    engine(&case, "init").success();
    engine(&case, "validate").success();
}

#[test]
fn a_folder_that_cannot_be_written_is_named() {
    let mut case = Case::new();
    case.file("taken", "").cli(["install", "--plugin-dir", "taken"]);
    case.failed_with("Cannot install taken/terraform.local");
}
