//! Operations: time, queueing, repeats, and where refusals appear.

use super::*;
use crate::wire::{send, signed_in};

const INSERT_ONCE: &str = "disks?requestId=0b7e3c0a-5a0c-4c0e-9f6b-2d1f6f1f7a11";

#[test]
fn an_object_passes_through_states_while_its_operation_runs() {
    let demo = project(&[]);
    demo.set_operation_time(FOREVER);
    let insert = demo.begin("POST", "instances", vm("vm", &[], Value::Null));
    assert_eq!(insert["targetId"], demo.get("instances/vm")["id"]);
    let statuses =
        || [demo.reread(&insert), demo.get("instances/vm"), demo.get("disks/vm")].map(|it| it["status"].clone());
    assert_eq!(statuses(), ["RUNNING", "PROVISIONING", "CREATING"]);
    assert_eq!(demo.try_delete("disks/vm"), "400 resourceNotReady");
    demo.settle();
    assert_eq!(statuses(), ["DONE", "RUNNING", "READY"]);

    demo.begin("DELETE", "instances/vm", Value::Null);
    assert_eq!(statuses(), ["DONE", "STOPPING", "READY"]);
    demo.settle();
    assert_eq!(demo.objects(), [""; 0]);
}

#[test]
fn writes_to_one_instance_queue_or_are_refused() {
    for (variants, status, machine) in
        [(&[][..], 200, "e2-small"), (&[Variant::ParallelWritesRefused], 400, "n2-standard-2")]
    {
        let demo = project(variants);
        demo.add_vm("vm", &[]);
        demo.set_operation_time(FOREVER);
        demo.begin("POST", "instances/vm/stop", Value::Null);
        let body = json!({"machineType": path("machineTypes/e2-small")});
        assert_eq!(demo.call("POST", &path("instances/vm/setMachineType"), Some(body)).0, status);
        demo.settle();
        assert_eq!(demo.get("instances/vm")["machineType"], link(&format!("machineTypes/{machine}")));
    }
}

#[test]
fn a_repeated_request_id_gives_the_same_operation() {
    let demo = project(&[]);
    let [first, second] = [(); 2].map(|()| demo.post(INSERT_ONCE, json!({"name": "data"})));
    assert_eq!(first, second);
    let found = demo.get(&format!("operations?filter=clientOperationId = {}", first["clientOperationId"]));
    assert_eq!(found["items"], json!([first]));

    demo.set_variant(Variant::RequestIdForgotten, true);
    assert_eq!(demo.try_post(INSERT_ONCE, json!({"name": "data"})), "409 alreadyExists");
    for id in ["word", "00000000-0000-0000-0000-000000000000"] {
        assert_eq!(demo.try_post(&format!("disks?requestId={id}"), json!({"name": "other"})), "400 invalid");
    }
}

#[test]
fn refusals_appear_at_once_or_in_the_operation() {
    for (variants, expected) in [
        (&[][..], ["409 alreadyExists", "INVALID_USAGE"]),
        (&[Variant::RefusalsAtOnce], ["409 alreadyExists", "400 invalidUsage"]),
        (&[Variant::RefusalsInOperation], ["RESOURCE_ALREADY_EXISTS", "INVALID_USAGE"]),
    ] {
        let demo = project(variants);
        demo.add_vm("vm", &[]);
        let taken = demo.try_post("disks", json!({"name": "vm"}));
        assert_eq!([taken, demo.try_post("instances/vm/detachDisk?deviceName=x", Value::Null)], expected);
        assert_eq!(demo.try_delete("disks/missing"), "404 notFound");
    }
}

#[test]
fn wait_holds_until_the_operation_is_done() {
    for (variants, time, status) in
        [(&[][..], Duration::from_millis(200), "DONE"), (&[Variant::WaitReturnsAtOnce], FOREVER, "RUNNING")]
    {
        let demo = project(variants);
        demo.set_operation_time(time);
        let operation = demo.begin("POST", "disks", json!({"name": "data"}));
        let wait = format!("/compute/v1/{}/{}/wait", path("operations"), operation["name"].as_str().unwrap());
        assert_eq!(send(signed_in(&demo, "POST", &wait).header("content-length", 0)).1["status"], status);
    }
}

#[test]
fn an_operation_can_be_missing_at_first() {
    let demo = project(&[Variant::OperationBrieflyMissing]);
    let operation = demo.begin("POST", "disks", json!({"name": "data"}));
    assert_eq!(demo.reread(&operation)["error"]["code"], 404);
    assert_eq!(demo.reread(&operation)["status"], "DONE");
}
