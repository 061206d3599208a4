//! A disk's own safeguards hold when a destroy would take it along with its VM.

use acceptance_tests::{Case, Expect, Providers, Same};
use mock_server::{Fault, Rule};

use crate::hcl::{FLAG, attach, data_disks, disk, inline, vm};

const SNAPSHOT: &str = "create_snapshot_before_destroy = true";

/// The names of the snapshots, without their date and time.
fn snapshots(case: &Case) -> Vec<String> {
    let names = case.mock().objects().into_iter().filter_map(|path| Some(path.split_once("/snapshots/")?.1.to_owned()));
    names.map(|name| name[..name.len() - "-20300131-120000".len()].to_owned()).collect()
}

#[test]
fn nothing_is_deleted_unless_the_snapshot_is_ready() {
    let mut case = Case::new();
    case.apply(vm("vm", &(inline("saved", &format!("{FLAG}\n{SNAPSHOT}")) + &inline("unsaved", FLAG))), Expect::Create);
    case.args(["-replace=google_compute_instance.vm"]).apply(Same, Expect::Replace);

    case.mock().inject(Rule::new(Fault::FailedOperation("INTERNAL_ERROR")).matching("POST", "*/snapshots"));
    case.fail_destroy("Cannot take the last snapshot of disk \"saved\"").wrote(["snapshots.insert"]);
    assert_eq!(data_disks(&case, "vm"), ["saved*", "unsaved*"]);

    case.run(&["destroy", "-auto-approve"]).wrote(["snapshots.insert", "instances.delete"]);
    assert_eq!((snapshots(&case), case.mock().objects().len()), (vec!["saved".to_owned()], 1));
}

#[test]
fn a_managed_disks_snapshot_and_policy_are_honoured_by_its_vm() {
    let disks = disk("saved", &format!("{SNAPSHOT}\n create_snapshot_before_destroy_prefix = \"last\""))
        + &disk("prevented", "deletion_policy = \"PREVENT\"")
        + &disk("abandoned", "deletion_policy = \"ABANDON\"");
    let blocks = ["saved", "prevented", "abandoned"].map(|name| attach(name, FLAG)).concat();
    let mut case = Case::new();
    case.apply(vm("vm", &blocks) + &disks + &disk("alone", SNAPSHOT), Expect::Create)
        .verify_import("google_compute_disk.saved");
    case.refuse_destroy("deletion_policy is \"PREVENT\"");

    case.apply_only(&disks, Expect::Delete).warns("Its own deletion_policy forbids deleting it");
    assert_eq!(snapshots(&case), ["alone", "last"]);
    assert!(!case.exists("disks/saved") && case.exists("disks/prevented") && case.exists("disks/abandoned"));
}

#[test]
fn safeguards_from_a_takeover_are_recorded_once_the_flag_is_on() {
    let config = |flag| vm("vm", &attach("a", flag)) + &disk("a", SNAPSHOT);
    let mut case = Case::official();
    case.apply_only(config(""), Expect::Create).using(Providers::Ours).plan(Same, Expect::Nothing);
    case.apply_only(config(FLAG), Expect::Update).warns("Apply once more");
    case.apply(Same, [("google_compute_disk.a", Expect::Update)]).wrote(["disks.setLabels"]);
    case.run(&["destroy", "-auto-approve"]);
    assert_eq!(snapshots(&case), ["a"]);
}
