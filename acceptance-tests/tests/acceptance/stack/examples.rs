//! `examples/restore` and `examples/whole-stack`.

use std::fs;

use acceptance_tests::{Case, Expect, Providers, Same};

use crate::hcl::data_disks;

#[test]
fn a_vm_boots_from_a_restored_disk() {
    let mut case = Case::example("restore");
    case.apply(Same, Expect::Create);
    for (vm, field, source) in [
        ("from-snapshot", "sourceSnapshotId", "global/snapshots/original-backup"),
        ("from-image", "sourceImageId", "global/images/original-v1"),
    ] {
        let disk = case.get(&format!("disks/{vm}"));
        assert_eq!(disk[field], case.get(source)["id"]);
        assert_eq!(case.get(&format!("instances/{vm}"))["disks"][0]["source"], disk["selfLink"]);
    }
    case.destroy();
}

#[test]
fn the_whole_stack_applies_and_destroys() {
    let mut case = Case::example("whole-stack");
    case.var("database_password", "secret").apply(Same, Expect::Create);
    assert_eq!(data_disks(&case, "app"), ["app-data*", "app-logs*"]);
    let schedule = case.get("regions/us-central1/resourcePolicies/nightly")["selfLink"].clone();
    assert_eq!(case.get("disks/app-logs")["resourcePolicies"][0], schedule);
    let address = case.output("address");
    assert_eq!(case.get("instances/app")["networkInterfaces"][0]["accessConfigs"][0]["natIP"], address);
    assert!(case.exists("sql/instances/app/databases/app"));
    case.destroy();
}

#[test]
fn the_whole_stack_comes_from_official_and_goes_back() {
    let mut case = Case::example("whole-stack");
    let flagged = fs::read_to_string(case.folder().join("main.tf")).unwrap();
    let plain = flagged.replace("auto_delete = true", "");
    case.var("database_password", "secret").using(Providers::Official).apply_only(&plain, Expect::Create);

    case.using(Providers::Ours).plan(Same, Expect::Nothing).apply_only(&flagged, Expect::Update);
    assert_eq!(data_disks(&case, "app"), ["app-data*", "app-logs*"]);
    case.apply_only(&plain, Expect::Update);
    assert_eq!(data_disks(&case, "app"), ["app-data", "app-logs"]);
    case.using(Providers::Official).plan(Same, Expect::Nothing);
}
