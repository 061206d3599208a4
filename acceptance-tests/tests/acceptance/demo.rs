//! `cargo demo` tells both of its stories.

use std::process::Command;

use acceptance_tests::{Case, Expect, Run, Same, provider};

#[test]
fn the_demo_leaves_no_disk_in_either_act() {
    let run = Run::of(Command::new(env!("CARGO_BIN_EXE_demo")).env("PROVIDER_BINARY", provider::binary())).success();
    let counts: Vec<_> = run.stdout.lines().filter_map(|line| line.strip_prefix("Disks in the project: ")).collect();
    assert_eq!(counts, ["4", "0", "4", "3", "0"], "{run}");
    let (_, report) = run.stdout.split_once("orphans --project demo").unwrap();
    let (report, _) = report.split_once("--delete --older-than 0s").unwrap();
    for disk in ["app-data", "app-logs", "app-cache"] {
        assert!(report.contains(disk), "orphans did not find {disk}\n{run}");
    }
}

#[test]
fn its_example_is_settled_and_survives_the_loss_of_the_vm() {
    let mut case = Case::example("auto-delete");
    case.apply(Same, Expect::Create).delete("instances/app").cloud_holds([]);
    case.destroy().wrote([]);
}
