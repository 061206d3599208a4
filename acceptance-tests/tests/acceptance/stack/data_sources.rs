//! The data sources, against objects that another tool made.

use acceptance_tests::{Case, Expect, Providers, Same};
use serde_json::json;

use super::{assert_stored_alike, values};

fn populate(case: &mut Case) {
    let daily = json!({"schedule": {"dailySchedule": {"daysInCycle": 1, "startTime": "04:00"}}});
    let secondary = json!([{"rangeName": "pods", "ipCidrRange": "10.1.0.0/16"}]);
    let data = "zones/us-central1-a/disks/data";
    let zones = ["a", "b"].map(|zone| format!("projects/demo/zones/us-central1-{zone}"));
    case.post("disks", json!({"name": "data", "sizeGb": "10", "labels": {"team": "a"}}))
        .post("regions/us-central1/disks", json!({"name": "mirrored", "sizeGb": "200", "replicaZones": zones}))
        .post("global/images", json!({"name": "golden", "sourceDisk": data, "labels": {"build": "1"}}))
        .post("global/snapshots", json!({"name": "first", "sourceDisk": data, "labels": {"kind": "nightly"}}))
        .post("regions/us-central1/addresses", json!({"name": "public"}))
        .post("regions/us-central1/resourcePolicies", json!({"name": "daily", "snapshotSchedulePolicy": daily}))
        .post(
            "regions/us-central1/subnetworks",
            json!({"name": "apps", "network": "global/networks/default", "ipCidrRange": "10.0.1.0/24", "secondaryIpRanges": secondary}),
        );
    let public = case.get("regions/us-central1/addresses/public")["address"].clone();
    let image = "projects/debian-cloud/global/images/family/debian-12";
    let instance = json!({
        "name": "vm",
        "machineType": "zones/us-central1-a/machineTypes/e2-small",
        "labels": {"team": "a"},
        "tags": {"items": ["web"]},
        "metadata": {"items": [{"key": "startup-script", "value": "true"}, {"key": "ssh-keys", "value": "me:key"}]},
        "disks": [{"boot": true, "initializeParams": {"sourceImage": image}}, {"source": data}],
        "networkInterfaces": [{"network": "global/networks/default", "accessConfigs": [{"natIP": public}]}],
    });
    case.post("instances", instance);
    case.post("global/snapshots", json!({"name": "second", "sourceDisk": data, "labels": {"kind": "nightly"}}));
}

#[test]
fn data_sources_read_what_official_reads() {
    let mut case = Case::new();
    populate(&mut case);
    case.apply_only(include_str!("data.tf"), Expect::Nothing)
        .wrote([])
        .has("data.google_compute_zones.here", "names.0", "us-central1-a")
        .has("data.google_compute_zones.down", "names", json!([]))
        .has("data.google_compute_machine_types.some", "machine_types.0.is_shared_cpus", true)
        .has("data.google_compute_image.newest", "name", "debian-11-bullseye-v20260210")
        .has("data.google_compute_snapshot.newest", "name", "second")
        .has("data.google_compute_subnetwork.linked", "project", "other")
        .has("data.google_compute_instance.linked", "zone", "us-central1-a");
    let vm = case.get("instances/vm")["selfLink"].clone();
    case.has("data.google_compute_address.public", "users", vm);

    let ours = values(&case);
    // Official lists no zones for a region that the provider's zone only implies.
    case.provider_arguments(r#"region = "us-central1""#).using(Providers::Official).apply_only(Same, Expect::Nothing);
    assert_stored_alike(
        &values(&case),
        &ours,
        &["deletion_policy", "effective_labels", "interface", "project", "users"],
    );
}

#[test]
fn a_look_up_that_finds_nothing_or_too_much_says_so() {
    let config = r#"
        data "google_compute_image" "many" {
          project = "debian-cloud"
          filter  = "family = \"debian-12\""
        }
        data "google_compute_image" "family" { family = "debian-12" }
        data "google_compute_snapshot" "none" { filter = "name = \"a&maxResults=1#\"" }
        data "google_compute_network" "escape" { name = "../networks/default" }
        data "google_compute_instance" "wrong" { self_link = "projects/demo/zones/us-central1-a/disks/vm" }
    "#;
    let mut case = Case::new();
    case.refuse(config, "The filter matches 2 images")
        .failed_with("set project to its publisher")
        .failed_with("The filter matches no snapshot")
        .failed_with("networks/..%2Fnetworks%2Fdefault")
        .failed_with("Invalid self_link");
    assert_eq!(case.calls("snapshots.list")[0].param("filter"), Some("name = \"a&maxResults=1#\""));
}
