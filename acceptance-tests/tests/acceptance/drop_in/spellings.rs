//! What means the same causes no diff.

use acceptance_tests::json::items;
use acceptance_tests::{Case, Expect, Same};
use mock_server::Variant;
use serde_json::{Value, json};

use crate::hcl::{attach, attachment, disk, vm};
use crate::surroundings;

/// Each `pick` is one thing in three spellings.
const SPELLED: &str = r#"
    variable "pick" { type = number }
    locals {
      api    = "https://www.googleapis.com/compute/v1"
      spell = { for path in [
        "global/networks/front", "global/snapshots/plain", "regions/us-central1/subnetworks/front",
        "regions/us-central1/resourcePolicies/office-hours", "zones/us-central1-a/disks/plain-1",
        "zones/us-central1-a/disks/plain-2", "zones/us-central1-a/disks/plain-3",
        "zones/us-central1-a/diskTypes/pd-ssd", "zones/us-central1-a/instances/bystander", "zones/us-central1-a",
        "zones/us-central1-b", "regions/us-central1",
      ] : join("/", slice(reverse(split("/", path)), 0, 2)) =>
        [basename(path), "projects/demo/${path}", "${local.api}/projects/demo/${path}"][var.pick]
      }
      key = "projects/demo/locations/us/keyRings/ring/cryptoKeys/one${["", "/cryptoKeyVersions/1", ""][var.pick]}"
    }
    resource "google_compute_instance" "vm" {
      name              = "vm"
      zone              = local.spell["us-central1-a/zones"]
      machine_type      = ["e2-custom-2-8192", "e2-standard-2", "zones/us-central1-a/machineTypes/e2-standard-2"][var.pick]
      min_cpu_platform  = ["Automatic", null, "AUTOMATIC"][var.pick]
      resource_policies = [local.spell["office-hours/resourcePolicies"]]
      boot_disk {
        kms_key_self_link = local.key
        initialize_params {
          image = ["debian-12", "projects/debian-cloud/global/images/family/debian-12", "debian-cloud/debian-12-bookworm-v20260210"][var.pick]
          type  = local.spell["pd-ssd/diskTypes"]
        }
      }
      attached_disk { source = local.spell["plain-1/disks"] }
      network_interface {
        network    = local.spell["front/networks"]
        subnetwork = local.spell["front/subnetworks"]
      }
      service_account {
        email  = ["default", null, ""][var.pick]
        scopes = [["storage-ro"], ["https://www.googleapis.com/auth/devstorage.read_only"], ["storage-ro"]][var.pick]
      }
    }
    resource "google_compute_disk" "restored" {
      name     = "restored"
      zone     = local.spell["us-central1-a/zones"]
      type     = local.spell["pd-ssd/diskTypes"]
      snapshot = local.spell["plain/snapshots"]
      disk_encryption_key { kms_key_self_link = local.key }
    }
    resource "google_compute_disk" "imaged" {
      name  = "imaged"
      image = ["family/ubuntu-2204-lts", "ubuntu-os-cloud/ubuntu-2204-lts", "ubuntu-2204-jammy-v20260210"][var.pick]
    }
    resource "google_compute_disk" "own_family" {
      name  = "own-family"
      image = ["base", "global/images/family/base", "demo/base"][var.pick]
    }
    resource "google_compute_region_disk" "cloned" {
      name          = "cloned"
      region        = local.spell["us-central1/regions"]
      source_disk   = "${["", "projects/demo/", "${local.api}/projects/demo/"][var.pick]}zones/us-central1-a/disks/plain-2"
      replica_zones = [local.spell["us-central1-a/zones"], local.spell["us-central1-b/zones"]]
    }
    resource "google_compute_attached_disk" "spare" {
      instance = local.spell["bystander/instances"]
      disk     = local.spell["plain-3/disks"]
    }"#;

#[test]
fn names_paths_links_families_and_aliases_are_equal() {
    for (first, others) in [(0, &[1, 2][..]), (2, &[0])] {
        let mut case = Case::new();
        case.mock().set_variant(Variant::KmsVersionSuffix, first == 0);
        surroundings::build(&mut case).var("pick", first).apply(SPELLED, Expect::Create);
        let image = json!({"name": "build-418", "family": "base", "sourceSnapshot": "global/snapshots/plain"});
        case.post("global/images", image);
        for other in others {
            case.var("pick", other).plan(Same, Expect::Nothing);
        }
    }
}

#[test]
fn stating_the_boot_disks_interface_replaces_only_if_it_differs() {
    let stating =
        |interface: &str| vm("vm", "").replace("boot_disk {", &format!("boot_disk {{\n interface = \"{interface}\""));
    let mut case = Case::new();
    case.apply_only(vm("vm", ""), Expect::Create).apply_only(stating("NVME"), Expect::Update).wrote([]);
    case.plan(Same, Expect::Replace).plan(stating("SCSI"), Expect::Nothing);
}

fn metadata(case: &Case) -> Value {
    let instance = case.get("instances/vm");
    items(&instance["metadata"]["items"])
        .iter()
        .map(|item| (item["key"].as_str().unwrap(), item["value"].clone()))
        .collect()
}

#[test]
fn what_other_tools_add_stays() {
    let config = |metadata: &str| vm("vm", &format!("metadata = {{ {metadata} }}")) + &disk("data", "");
    let mut case = Case::new();
    surroundings::build(&mut case).apply_only(config("role = \"a\""), Expect::Create);
    let mut edited = case.get("instances/vm")["metadata"].take();
    edited["items"].as_array_mut().unwrap().push(json!({"key": "ssh-keys", "value": "ada:ssh-ed25519 AAAA"}));
    case.post("instances/vm/setMetadata", edited);
    for disk in ["vm", "data"] {
        let schedule = json!({"resourcePolicies": ["regions/us-central1/resourcePolicies/daily"]});
        case.post(&format!("disks/{disk}/addResourcePolicies"), schedule);
    }
    case.plan(Same, Expect::Nothing).apply(config("role = \"b\""), Expect::Update).wrote(["instances.setMetadata"]);
    assert_eq!(metadata(&case), json!({"role": "b", "ssh-keys": "ada:ssh-ed25519 AAAA"}));

    // Once the configuration names the key, it is the configuration's.
    case.apply_only(config("ssh-keys = \"bob:ssh-ed25519 BBBB\""), Expect::Update);
    assert_eq!(metadata(&case), json!({"ssh-keys": "bob:ssh-ed25519 BBBB"}));
    assert_eq!(metadata(case.apply(config(""), Expect::Update)), json!({}));
}

#[test]
fn attributes_that_older_state_lacks_cause_no_diff() {
    const NEWER: [&str; 12] = [
        "deletion_policy",
        "terraform_labels",
        "effective_labels",
        "create_snapshot_before_destroy",
        "force_attach",
        "guest_os_features",
        "igmp_query",
        "instance_encryption_key",
        "interface",
        "params",
        "replica_zones",
        "source_image_encryption_key",
    ];
    fn strip(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(strip),
            Value::Object(members) => {
                members.retain(|name, _| name != "private" && !NEWER.contains(&name.as_str()));
                members.values_mut().for_each(strip);
            }
            _ => {}
        }
    }
    let config = vm("vm", &format!("labels = {{ a = \"b\" }}\n{}", attach("data", "")))
        + &disk("data", "labels = { a = \"b\" }")
        + &disk("spare", "")
        + &attachment("vm", "spare", "");
    let mut case = Case::new();
    case.provider_arguments("add_terraform_attribution_label = false").apply_only(config, Expect::Create);
    case.provider_arguments("").edit_state(strip).plan(Same, Expect::Nothing);
}
