//! The mock is faithful enough for hashicorp/google, which was written against the real service.

use acceptance_tests::{By, Case, Expect};

const VM_WITH_DISKS: &str = r#"
    resource "google_compute_disk" "logs" {
      name = "logs"
      size = 20
    }

    resource "google_compute_disk" "cache" {
      name = "cache"
      size = 30
      type = "pd-ssd"
    }

    resource "google_compute_instance" "vm" {
      name         = "vm"
      machine_type = "e2-small"
      labels       = { team = "storage" }
      boot_disk {
        initialize_params {
          image = "debian-cloud/debian-12"
        }
      }
      attached_disk {
        source = google_compute_disk.logs.id
      }
      network_interface {
        network = "default"
        access_config {}
      }
      lifecycle {
        ignore_changes = [attached_disk]
      }
    }

    resource "google_compute_attached_disk" "cache" {
      instance = google_compute_instance.vm.id
      disk     = google_compute_disk.cache.id
    }"#;

#[test]
fn official_applies_and_destroys_a_vm_with_disks() {
    let mut case = Case::official();
    case.apply(VM_WITH_DISKS, Expect::Create);
    case.wrote_in_any_order(["disks.insert", "disks.insert", "instances.insert", "instances.attachDisk"]);
    case.cloud_holds(["instances/vm", "disks/vm", "disks/logs", "disks/cache"]);
    case.verify_import_by("google_compute_disk.logs", By::StoredId, ["terraform_labels"]);
    case.destroy();
}

#[test]
fn officials_data_disks_outlive_a_vm_deleted_elsewhere() {
    let mut case = Case::official();
    case.apply_only(VM_WITH_DISKS, Expect::Create).delete("instances/vm").cloud_holds(["disks/logs", "disks/cache"]);
}
