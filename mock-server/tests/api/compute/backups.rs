//! Snapshots, images and snapshot schedules.

use super::*;

#[test]
fn a_snapshot_outlives_its_disk_and_restores_it() {
    let demo = project(&[]);
    demo.add_disks(&["data"]);
    let disk = demo.get("disks/data");
    let operation = demo.post("global/snapshots", json!({"name": "last", "sourceDisk": disk["selfLink"]}));
    assert_eq!(operation["targetLink"], disk["selfLink"]);
    demo.delete("disks/data");

    let snapshot = demo.get("global/snapshots/last");
    assert_eq!((&snapshot["status"], &snapshot["sourceDiskId"]), (&json!("READY"), &disk["id"]));
    demo.post("disks", json!({"name": "data", "sourceSnapshot": "global/snapshots/last"}));
    let restored = demo.get("disks/data");
    assert_eq!((&restored["sizeGb"], &restored["sourceSnapshotId"]), (&disk["sizeGb"], &snapshot["id"]));
    assert_ne!(restored["id"], disk["id"]);
}

#[test]
fn a_disk_allows_six_snapshots_an_hour() {
    let demo = project(&[]);
    demo.add_disks(&["data"]);
    for number in 1..=6 {
        demo.post("disks/data/createSnapshot", json!({"name": format!("s{number}")}));
    }
    assert_eq!(demo.try_post("disks/data/createSnapshot", json!({"name": "s7"})), "RESOURCE_OPERATION_RATE_EXCEEDED");
}

#[test]
fn a_family_gives_its_newest_image_that_is_not_deprecated() {
    let demo = project(&[]);
    for name in ["app-1", "app-2"] {
        demo.post("global/images", json!({"name": name, "family": "app", "sourceImage": DEBIAN}));
    }
    demo.post("disks", json!({"name": "data", "sourceImage": "global/images/family/app"}));
    assert_eq!(demo.get("disks/data")["sourceImage"], link("global/images/app-2"));

    demo.post("global/images/app-2/deprecate", json!({"state": "DEPRECATED"}));
    assert_eq!(demo.get("global/images/family/app")["name"], "app-1");
    demo.delete("global/images/app-2");
    assert!(demo.get("disks/data")["sourceImage"].is_null());
}

#[test]
fn public_images_are_read_only_and_a_running_disk_is_imaged_only_by_force() {
    let demo = project(&[]);
    let public = demo.get(DEBIAN);
    assert_eq!(demo.call("DELETE", public["selfLink"].as_str().unwrap(), None).0, 403);
    demo.add_vm("vm", &[]);
    let image = json!({"name": "copy", "sourceDisk": path("disks/vm")});
    assert_eq!(demo.try_post("global/images", image.clone()), "400 resourceInUseByAnotherResource");
    demo.post("global/images?forceCreate=true", image);
    assert_eq!(demo.get("global/images/copy")["licenses"], public["licenses"]);
}

#[test]
fn a_schedule_attaches_to_disks_once_and_stays_while_attached() {
    let demo = project(&[]);
    let (policies, policy) = (format!("{REGION}/resourcePolicies"), format!("{REGION}/resourcePolicies/nightly"));
    let daily = |start| {
        let schedule = json!({"dailySchedule": {"daysInCycle": 1, "startTime": start}});
        json!({"name": "nightly", "snapshotSchedulePolicy": {"schedule": schedule}})
    };
    assert_eq!(demo.try_post(&policies, daily("04:30")), "400 invalid");
    demo.post(&policies, daily("4:00"));
    assert_eq!(demo.get(&policy)["snapshotSchedulePolicy"]["schedule"]["dailySchedule"]["startTime"], "04:00");
    demo.add_vm("vm", &[]);

    let body = json!({"resourcePolicies": [policy]});
    let add = |target| demo.try_post(&format!("{target}/addResourcePolicies"), body.clone());
    assert_eq!(["instances/vm", "disks/vm", "disks/vm"].map(add), ["400 invalid", "done", "400 invalid"]);
    assert_eq!(demo.try_delete(&policy), "400 resourceInUseByAnotherResource");
    demo.post("disks/vm/removeResourcePolicies", body);
    demo.delete(&policy);
}
