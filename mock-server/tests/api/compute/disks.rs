//! Disks by themselves.

use super::*;

const KMS_KEY: &str = "projects/demo/locations/us-central1/keyRings/ring/cryptoKeys/key";

#[test]
fn a_disk_gets_defaults_and_echoes_no_input_only_field() {
    let demo = project(&[]);
    let params = json!({"resourceManagerTags": {"tagKeys/1": "tagValues/2"}});
    demo.post("disks", json!({"name": "data", "description": "", "labels": {}, "params": params, "status": "FAILED"}));
    let disk = demo.get("disks/data");
    assert_eq!((&disk["sizeGb"], &disk["status"]), (&json!("500"), &json!("READY")));
    assert_eq!(disk["type"], link("diskTypes/pd-standard"));
    assert!(["description", "labels", "params"].iter().all(|field| disk.get(field).is_none()), "{disk}");
}

#[test]
fn bad_disks_are_refused() {
    let demo = project(&[]);
    demo.add_disks(&["taken"]);
    for (body, outcome) in [
        (json!({"name": "taken"}), "409 alreadyExists"),
        (json!({"name": "Capital"}), "400 invalid"),
        (json!({"name": "d", "type": "pd-ssd"}), "400 invalid"),
        (json!({"name": "d", "sizeGb": "ten"}), "400 invalid"),
        (json!({"name": "d", "labels": {"Team": "a"}}), "400 invalid"),
        (json!({"name": "d", "provisionedIops": 3000}), "400 invalid"),
        (json!({"name": "d", "sizeGb": 5, "sourceImage": DEBIAN}), "400 invalid"),
        (json!({"name": "d", "sourceImage": "global/images/missing"}), "404 notFound"),
    ] {
        assert_eq!(demo.try_post("disks", body.clone()), outcome, "{body}");
    }
    assert_eq!(demo.try_post(&format!("{REGION}/disks"), json!({"name": "d", "replicaZones": [ZONE]})), "400 invalid");
    assert_eq!(demo.try_post("zones/nowhere-a/disks", json!({"name": "d"})), "400 invalid");
    assert_eq!(demo.objects(), [path("disks/taken")]);
}

#[test]
fn a_disk_only_grows() {
    for (variants, same_size) in [(&[][..], "done"), (&[Variant::SameSizeResizeRefused], "400 invalid")] {
        let demo = project(variants);
        demo.add_vm("vm", &[]);
        let resize = |size| demo.try_post("disks/vm/resize", json!({"sizeGb": size}));
        assert_eq!([resize(20), resize(15), resize(20)], ["done", "400 invalid", same_size]);
        assert_eq!(demo.get("instances/vm")["disks"][0]["diskSizeGb"], "20");
    }
}

#[test]
fn an_update_changes_only_the_fields_that_it_names() {
    let demo = project(&[]);
    demo.post("disks", json!({"name": "fast", "type": path("diskTypes/hyperdisk-balanced")}));
    let body = json!({"provisionedIops": 5000, "provisionedThroughput": 500});
    assert_eq!(demo.outcome("PATCH", "disks/fast", body.clone()), "400 required");
    demo.write("PATCH", "disks/fast?paths=provisionedIops", body);
    let disk = demo.get("disks/fast");
    assert_eq!([&disk["provisionedIops"], &disk["provisionedThroughput"]], ["5000", "290"]);
}

#[test]
fn a_raw_key_is_kept_as_a_hash_and_needed_to_attach() {
    let demo = project(&[]);
    let key = json!({"rawKey": "A".repeat(43) + "="});
    demo.post("disks", json!({"name": "secret", "diskEncryptionKey": key}));
    let hash_of_32_zeros = "Zmh6rfhivXdsj8GLjp+OIAiXFIVu4jOzkCpZHQ1fKSU=";
    assert_eq!(demo.get("disks/secret")["diskEncryptionKey"], json!({"sha256": hash_of_32_zeros}));

    demo.add_vm("vm", &[]);
    let attach = |key| {
        demo.try_post("instances/vm/attachDisk", json!({"source": path("disks/secret"), "diskEncryptionKey": key}))
    };
    assert_eq!(attach(Value::Null), "400 resourceIsEncryptedWithCustomerEncryptionKey");
    assert_eq!(attach(json!({"rawKey": "Q".repeat(43) + "="})), "400 customerEncryptionKeyIsIncorrect");
    assert_eq!(attach(key), "done");
}

#[test]
fn a_kms_key_can_come_back_with_its_version() {
    let demo = project(&[]);
    demo.post("disks", json!({"name": "data", "diskEncryptionKey": {"kmsKeyName": KMS_KEY}}));
    assert_eq!(demo.get("disks/data")["diskEncryptionKey"]["kmsKeyName"], KMS_KEY);
    demo.set_variant(Variant::KmsVersionSuffix, true);
    assert_eq!(demo.get("disks/data")["diskEncryptionKey"]["kmsKeyName"], format!("{KMS_KEY}/cryptoKeyVersions/1"));
}

#[test]
fn a_disk_can_be_backdated() {
    let demo = project(&[]);
    demo.add_disks(&["old"]);
    let created = || demo.get("disks/old")["creationTimestamp"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    let before = created();
    demo.backdate_disk(&path("disks/old"), FOREVER);
    assert_eq!(created() + FOREVER, before);
}
