//! What becomes of disks when their instance is deleted.

use super::*;

#[test]
fn flagged_disks_go_and_the_others_stay() {
    let demo = project(&[]);
    demo.add_disks(&["flagged", "plain", "cleared"]);
    let inline = json!({"autoDelete": true, "initializeParams": {"diskName": "inline"}});
    demo.add_vm(
        "vm",
        &[flagged("disks/flagged"), json!({"source": path("disks/plain")}), flagged("disks/cleared"), inline],
    );
    demo.act("instances/vm/setDiskAutoDelete?deviceName=persistent-disk-3&autoDelete=false");
    assert_eq!(demo.get("disks/plain")["users"], json!([link("instances/vm")]));

    demo.delete("instances/vm");

    assert_eq!(demo.objects(), [path("disks/cleared"), path("disks/plain")]);
    let kept = demo.get("disks/plain");
    assert!(kept["users"].is_null() && kept["lastDetachTimestamp"].is_string(), "{kept}");
}

#[test]
fn detaching_never_deletes() {
    let demo = project(&[]);
    demo.add_disks(&["data"]);
    demo.add_vm("vm", &[flagged("disks/data")]);
    demo.act("instances/vm/detachDisk?deviceName=persistent-disk-1");
    demo.delete("instances/vm");
    assert_eq!(demo.objects(), [path("disks/data")]);
}

#[test]
fn a_protected_instance_keeps_everything() {
    let demo = project(&[]);
    demo.add_vm("vm", &[]);
    demo.act("instances/vm/setDeletionProtection");
    assert_eq!(demo.try_delete("instances/vm"), "400 invalidResourceUsage");
    assert_eq!(demo.objects().len(), 2);
}

#[test]
fn a_read_only_disk_is_never_deleted() {
    for (variants, outcome, reads_back) in [
        (&[][..], "done", json!(true)),
        (&[Variant::ReadOnlyAutoDeleteReadsFalse], "done", json!(false)),
        (&[Variant::ReadOnlyAutoDeleteRefused], "400 invalid", Value::Null),
    ] {
        let demo = project(variants);
        demo.add_disks(&["data"]);
        demo.add_vm("vm", &[]);
        let attachment = json!({"source": path("disks/data"), "mode": "READ_ONLY", "autoDelete": true});
        assert_eq!(demo.try_post("instances/vm/attachDisk", attachment), outcome);
        assert_eq!(demo.get("instances/vm")["disks"][1]["autoDelete"], reads_back);
        demo.delete("instances/vm");
        assert_eq!(demo.objects(), [path("disks/data")]);
    }
}

#[test]
fn a_disk_that_another_instance_uses_survives() {
    for (variants, warning, error) in [
        (&[][..], Some("RESOURCE_NOT_DELETED"), None),
        (&[Variant::SharedDiskKeptSilently], None, None),
        (&[Variant::SharedDiskFailsDelete], None, Some("RESOURCE_IN_USE_BY_ANOTHER_RESOURCE")),
    ] {
        let demo = project(variants);
        let kind = path("diskTypes/hyperdisk-balanced");
        demo.post("disks", json!({"name": "shared", "type": kind, "accessMode": "READ_WRITE_MANY"}));
        demo.add_vm("one", &[flagged("disks/shared")]);
        demo.add_vm("two", &[flagged("disks/shared")]);

        let operation = demo.reread(&demo.begin("DELETE", "instances/one", Value::Null));

        assert_eq!(operation["warnings"][0]["code"].as_str(), warning);
        assert_eq!(operation["error"]["errors"][0]["code"].as_str(), error);
        assert_eq!(demo.status("disks/shared"), 200);
        assert_eq!(demo.status("disks/one") == 200, error.is_some(), "a failed delete takes nothing");
    }
}

#[test]
fn regional_disks_go_unless_the_variant_keeps_them() {
    for (variants, status) in [(&[][..], 404), (&[Variant::RegionalDisksKept], 200)] {
        let demo = project(variants);
        demo.post(&format!("{REGION}/disks"), json!({"name": "data", "replicaZones": [ZONE, "zones/us-central1-f"]}));
        demo.add_vm("vm", &[flagged(&format!("{REGION}/disks/data"))]);
        demo.delete("instances/vm");
        assert_eq!(demo.status(&format!("{REGION}/disks/data")), status);
    }
}

#[test]
fn a_deleted_disk_can_linger() {
    let demo = project(&[Variant::AutoDeleteLingers]);
    demo.add_vm("vm", &[]);
    demo.delete("instances/vm");
    assert_eq!(demo.get("disks/vm")["status"], "DELETING");
    assert_eq!(demo.try_post("disks", json!({"name": "vm"})), "400 resourceNotReady");
    assert_eq!(demo.status("disks/vm"), 404);
}

#[test]
fn what_a_disk_says_of_its_user_can_lag_or_be_missing() {
    let demo = project(&[Variant::DiskUsersLag, Variant::NoDetachTimestamp]);
    demo.add_disks(&["data"]);
    demo.add_vm("vm", &[json!({"source": path("disks/data")})]);
    demo.delete("instances/vm");
    assert_eq!(demo.get("disks/data")["users"], json!([link("instances/vm")]));
    demo.settle();
    let disk = demo.get("disks/data");
    assert!(disk["users"].is_null() && disk["lastDetachTimestamp"].is_null(), "{disk}");
}
