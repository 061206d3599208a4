//! Attaching and detaching disks.

use mock_server::{Fault, Rule};

use super::*;
use crate::wire::{send, signed_in};

const IN_USE: &str = "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE";

#[test]
fn a_disk_has_one_writer_or_many_readers() {
    let demo = project(&[]);
    demo.add_disks(&["written", "read"]);
    let attachment = |disk, mode| json!({"source": path(disk), "mode": mode});
    demo.add_vm("one", &[attachment("disks/written", "READ_WRITE"), attachment("disks/read", "READ_ONLY")]);
    demo.add_vm("two", &[]);

    assert_eq!(demo.try_post("instances/one/attachDisk", attachment("disks/read", "READ_ONLY")), IN_USE);
    assert_eq!(demo.try_post("instances/two/attachDisk", attachment("disks/written", "READ_ONLY")), IN_USE);
    assert_eq!(demo.try_post("instances/two/attachDisk", attachment("disks/read", "READ_WRITE")), IN_USE);
    assert_eq!(demo.try_post("instances/two/attachDisk", attachment("disks/read", "READ_ONLY")), "done");
    assert_eq!(demo.try_delete("disks/written"), "400 resourceInUseByAnotherResource");
}

#[test]
fn only_an_existing_disk_of_the_same_zone_attaches() {
    let demo = project(&[]);
    demo.post("zones/us-central1-b/disks", json!({"name": "far"}));
    demo.add_vm("vm", &[]);
    let attach = |body| demo.try_post("instances/vm/attachDisk", body);
    assert_eq!(attach(flagged("zones/us-central1-b/disks/far")), "400 invalid");
    assert_eq!(attach(flagged("disks/missing")), "404 notFound");
    assert_eq!(attach(json!({"initializeParams": {"diskName": "new"}})), "400 required");
}

#[test]
fn devices_are_named_by_device_name_and_not_by_disk() {
    for (variants, outcome) in
        [(&[][..], "400 invalidUsage"), (&[Variant::UnknownDeviceFailsOperation], "INVALID_USAGE")]
    {
        let demo = project(variants);
        demo.add_disks(&["data"]);
        demo.add_vm("vm", &[flagged("disks/data")]);
        assert_eq!(
            demo.try_post("instances/vm/setDiskAutoDelete?deviceName=data&autoDelete=true", Value::Null),
            outcome
        );
        assert_eq!(demo.try_post("instances/vm/detachDisk?deviceName=data", Value::Null), "INVALID_USAGE");
    }
}

#[test]
fn device_numbers_and_order_vary() {
    for (variants, numbers) in
        [(&[][..], [0, 2, 1]), (&[Variant::DeviceNumbersNotReused], [0, 2, 3]), (&[Variant::DisksReordered], [0, 1, 2])]
    {
        let demo = project(variants);
        demo.add_disks(&["a", "b"]);
        demo.add_vm("vm", &[flagged("disks/a"), flagged("disks/b")]);
        demo.act("instances/vm/detachDisk?deviceName=persistent-disk-1");
        demo.post("instances/vm/attachDisk", flagged("disks/a"));
        let expected = numbers.map(|number| format!("persistent-disk-{number}"));
        assert_eq!(column(&demo.get("instances/vm")["disks"], "deviceName"), expected);
    }
}

#[test]
fn an_existing_disk_is_attached_in_place_of_a_new_one() {
    for (variants, outcome) in [(&[][..], "done"), (&[Variant::ExistingDiskNameRefused], "409 alreadyExists")] {
        let demo = project(variants);
        demo.add_disks(&["data"]);
        let id = demo.get("disks/data")["id"].clone();
        let inline = json!({"initializeParams": {"diskName": "data", "diskSizeGb": 99}});
        assert_eq!(demo.try_post("instances", vm("vm", &[inline], Value::Null)), outcome);
        let disk = demo.get("disks/data");
        assert_eq!((&disk["id"], &disk["sizeGb"]), (&id, &json!("10")));
    }
}

#[test]
fn a_failed_insert_removes_its_disks_or_leaves_them() {
    for (variants, left) in [(&[][..], vec![]), (&[Variant::FailedInsertLeavesDisks], vec![path("disks/vm")])] {
        let demo = project(variants);
        demo.inject(Rule::new(Fault::FailedOperation("ZONE_RESOURCE_POOL_EXHAUSTED")));
        let insert = signed_in(&demo, "POST", &format!("/compute/v1/{}", path("instances")));
        let operation = demo.reread(&send(insert.json(&vm("vm", &[], Value::Null))).1);
        assert_eq!(column(&operation["error"]["errors"], "code"), ["ZONE_RESOURCE_POOL_EXHAUSTED"]);
        assert_eq!(demo.objects(), left);
    }
}

#[test]
fn a_small_machine_takes_sixteen_disks() {
    let demo = project(&[]);
    let blank = vec![json!({"initializeParams": {"diskSizeGb": 10}}); 16];
    let micro = json!({"machineType": path("machineTypes/e2-micro")});
    assert_eq!(demo.try_post("instances", vm("vm", &blank, micro.clone())), "LIMIT_EXCEEDED");
    assert_eq!(demo.try_post("instances", vm("vm", &blank[1..], micro)), "done");
}
