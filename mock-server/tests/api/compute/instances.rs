//! Instances: defaults, fingerprints, and what needs a stop.

use super::*;

fn machine(name: &str) -> Value {
    json!({"machineType": path(&format!("machineTypes/{name}"))})
}

#[test]
fn an_instance_gets_defaults() {
    let demo = project(&[]);
    demo.post("instances", vm("vm", &[], json!({"canIpForward": false, "serviceAccounts": [{"email": "default"}]})));
    let instance = demo.get("instances/vm");
    assert_eq!(instance["status"], "RUNNING");
    assert_eq!(instance["scheduling"]["onHostMaintenance"], "MIGRATE");
    assert_eq!(instance["serviceAccounts"][0]["email"], demo.get("projects/demo")["defaultServiceAccount"]);
    assert_eq!(instance["networkInterfaces"][0]["subnetwork"], link(&format!("{REGION}/subnetworks/default")));
    assert_eq!(instance["disks"][0]["source"], link("disks/vm"));
    assert!(instance["tags"]["fingerprint"].is_string() && instance["tags"]["items"].is_null());
    assert!(instance["canIpForward"].is_null() && instance["disks"][0]["initializeParams"].is_null());
    assert_eq!(instance["deletionProtection"], false);

    demo.set_variant(Variant::FalseOmitted, true);
    assert!(demo.get("instances/vm")["deletionProtection"].is_null());
}

#[test]
fn a_custom_shape_is_reported_as_the_type_that_it_equals() {
    let demo = project(&[]);
    for (name, asked, reported) in [
        ("a", "n2-custom-2-8192", "n2-standard-2"),
        ("b", "custom-1-3840", "n1-standard-1"),
        ("c", "e2-custom-2-4096", "e2-custom-2-4096"),
    ] {
        demo.post("instances", vm(name, &[], machine(asked)));
        assert_eq!(demo.get(&format!("instances/{name}"))["machineType"], link(&format!("machineTypes/{reported}")));
    }
}

#[test]
fn bad_instances_are_refused_and_leave_nothing() {
    let demo = project(&[]);
    for fields in [
        machine("n2-imaginary-2"),
        machine("n2-custom-3-8192"),
        json!({"machineType": "n2-standard-2"}),
        json!({"disks": []}),
        json!({"hostname": "short"}),
        json!({"labels": {"Capital": "a"}}),
        json!({"tags": {"items": ["under_score"]}}),
        json!({"metadata": {"items": [{"key": "twice"}, {"key": "twice"}]}}),
        json!({"scheduling": {"preemptible": true, "automaticRestart": true}}),
        json!({"networkInterfaces": [{"networkIP": "192.168.0.5"}]}),
    ] {
        assert_eq!(demo.try_post("instances", vm("vm", &[], fields.clone())), "400 invalid", "{fields}");
    }
    assert_eq!(demo.objects(), [""; 0]);
}

#[test]
fn each_set_has_its_own_fingerprint() {
    let demo = project(&[]);
    demo.add_vm("vm", &[]);
    let old = demo.get("instances/vm");
    for (method, body) in [
        ("setLabels", json!({"labelFingerprint": old["labelFingerprint"], "labels": {"a": ""}})),
        ("setTags", json!({"fingerprint": old["tags"]["fingerprint"], "items": ["web"]})),
        (
            "setMetadata",
            json!({"fingerprint": old["metadata"]["fingerprint"], "items": [{"key": "a", "value": "é\r\n"}]}),
        ),
    ] {
        let outcomes = [(); 2].map(|()| demo.try_post(&format!("instances/vm/{method}"), body.clone()));
        assert_eq!(outcomes, ["done", "412 conditionNotMet"], "{method}");
    }
    let new = demo.get("instances/vm");
    assert_eq!((&new["labels"], &new["metadata"]["items"][0]["value"]), (&json!({"a": ""}), &json!("é\r\n")));
    assert_eq!(demo.outcome("PUT", "instances/vm", old), "412 conditionNotMet");
}

#[test]
fn some_changes_need_a_stop() {
    let demo = project(&[Variant::LiveSchedulingRefused]);
    demo.add_vm("vm", &[]);
    let changes = [
        ("POST", "setMachineType", machine("n2-standard-4")),
        ("POST", "setMinCpuPlatform", json!({"minCpuPlatform": "Intel Ice Lake"})),
        ("POST", "setServiceAccount", json!({"email": "default"})),
        ("POST", "setScheduling", json!({"automaticRestart": false})),
        ("PATCH", "updateDisplayDevice", json!({"enableDisplay": true})),
        ("PATCH", "updateShieldedInstanceConfig", json!({"enableSecureBoot": true})),
    ];
    for expected in ["UNSUPPORTED_OPERATION", "done"] {
        for (verb, method, body) in &changes {
            assert_eq!(demo.outcome(verb, &format!("instances/vm/{method}"), body.clone()), expected, "{method}");
        }
        demo.act("instances/vm/stop");
    }
    demo.act("instances/vm/start");
    assert_eq!(demo.get("instances/vm")["cpuPlatform"], "Intel Ice Lake");

    demo.set_variant(Variant::LiveSchedulingRefused, false);
    assert_eq!(demo.try_post("instances/vm/setScheduling", json!({"automaticRestart": true})), "done");
}

#[test]
fn stopping_with_a_local_ssd_must_say_what_becomes_of_it() {
    let demo = project(&[]);
    demo.add_vm("vm", &[json!({"type": "SCRATCH", "autoDelete": true})]);
    assert_eq!(demo.objects().len(), 2, "a local SSD is no disk object");
    assert_eq!(demo.try_post("instances/vm/stop", Value::Null), "400 badRequest");
    demo.act("instances/vm/stop?discardLocalSsd=true");
    assert_eq!(demo.get("instances/vm")["status"], "TERMINATED");
}

#[test]
fn an_update_removes_what_it_leaves_out_and_does_not_restart_unasked() {
    let demo = project(&[]);
    demo.add_disks(&["data"]);
    demo.post("instances", vm("vm", &[flagged("disks/data")], json!({"description": "old"})));
    let mut instance = demo.get("instances/vm");
    instance["description"].take();
    instance["disks"].as_array_mut().unwrap().pop();
    demo.write("PUT", "instances/vm", instance);

    let mut instance = demo.get("instances/vm");
    assert!(instance["description"].is_null() && demo.get("disks/data")["users"].is_null());
    instance["advancedMachineFeatures"] = json!({"threadsPerCore": 1});
    assert_eq!(
        demo.outcome("PUT", "instances/vm?mostDisruptiveAllowedAction=REFRESH", instance.clone()),
        "400 badRequest"
    );
    assert_eq!(demo.outcome("PUT", "instances/vm?mostDisruptiveAllowedAction=RESTART", instance), "done");
}

#[test]
fn a_renamed_instance_keeps_its_id_and_disks() {
    let demo = project(&[]);
    demo.add_vm("old", &[]);
    let id = demo.get("instances/old")["id"].clone();
    demo.act("instances/old/stop");
    demo.post("instances/old/setName", json!({"currentName": "old", "name": "new"}));
    assert_eq!(demo.get("instances/new")["id"], id);
    assert_eq!(demo.get("disks/old")["users"], json!([link("instances/new")]));
}
