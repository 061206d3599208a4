//! Mistakes are reported together and early, and text that is no mistake arrives as it was written.

use acceptance_tests::json::items;
use acceptance_tests::{Case, Expect};

use crate::hcl::vm;

/// A line that ends in a comment has to be blamed by an error that holds the comment's text.
const MISTAKES: &str = r#"
    resource "google_compute_instance" "vm" {
      name                       = "Web_1"             # lowercase letters, digits and hyphens
      machine_type               = "e2-small"
      deletion_policy            = "KEEP"              # DELETE, PREVENT, ABANDON
      desired_status             = "PAUSED"            # RUNNING, TERMINATED, SUSPENDED
      hostname                   = "web"               # fully qualified
      key_revocation_action_type = "PANIC"             # STOP, NONE
      labels                     = { Team = "a" }      # at most 63 lowercase letters
      metadata                   = { "a key" = "b" }   # letters, digits
      resource_policies          = ["a", "b"]          # at most 1
      tags                       = ["Web"]             # lowercase letters
      boot_disk {
        disk_encryption_key_raw = "a"                  # conflicts with kms_key_self_link
        kms_key_self_link       = "b"
        interface               = "IDE"                # SCSI, NVME
        mode                    = "WRITE_ONLY"         # READ_WRITE, READ_ONLY
        initialize_params {
          architecture = "Z80"                         # X86_64, ARM64
          size         = 0                             # at least 1
        }
      }
      attached_disk { mode = "READ_ONLY" }             # exactly one of source, initialize_params
      scratch_disk {
        interface = "NVME"
        size      = 100                                # at least 375
      }
      network_interface {
        subnetwork         = "projects/host/regions/us-central1/subnetworks/a"
        subnetwork_project = "other"                   # subnetwork is in "host"
        igmp_query         = "V9"                      # IGMP_QUERY_V2
        nic_type           = "NE2000"                  # GVNIC
        stack_type         = "IPX"                     # IPV4_ONLY
        vlan               = 1                         # between 2 and 255
      }
      network_interface { network_ip = "10.0.0.2" }    # at least one of network, subnetwork
      advanced_machine_features { turbo_mode = "MAX" } # ALL_CORE_MAX
      network_performance_config { total_egress_bandwidth_tier = "TIER_9" } # TIER_1
      reservation_affinity { type = "SOME" }           # ANY_RESERVATION
      scheduling { termination_time = "tomorrow" }     # RFC 3339
      shielded_instance_config {}                      # at least one argument
      timeouts { create = "soon" }                     # such as "90s"
    }
    resource "google_compute_disk" "data" {
      name   = "data"
      size   = 1.5                                     # whole number
      labels = { team = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" } # at most 63
    }
    resource "google_compute_region_disk" "data" {
      name          = "data"
      replica_zones = ["us-central1-a"]                # at least 2
    }
    resource "google_compute_attached_disk" "data" {
      instance = "vm"
      disk     = "data"
      mode     = "SHARED"                              # READ_WRITE, READ_ONLY
    }"#;

const PROVIDER_MISTAKES: &str = r#"
    provider "google" {
      access_token    = "a"                            # conflicts with credentials
      credentials     = "{}"
      default_labels  = { Owner = "a" }                # lowercase letters
      deletion_policy = "KEEP"                         # DELETE, PREVENT, ABANDON
      request_timeout = "60"                           # such as "90s"
      terraform_attribution_label_addition_strategy = "ALWAYS" # CREATION_ONLY, PROACTIVE
    }
    data "google_client_config" "this" {}"#;

#[test]
fn validate_reports_every_mistake_in_one_pass() {
    for config in [MISTAKES, PROVIDER_MISTAKES] {
        let mut case = Case::new();
        let mut errors = case.refuse_validate(config, "").last().diagnostics();
        errors.retain(|diagnostic| diagnostic.is_error);
        let mistakes: Vec<_> = config.lines().filter_map(|line| line.split_once(" # ")).collect();
        for (code, text) in &mistakes {
            // The engines point at the resource when a whole block is at fault.
            let is_there = |line: &str| line.contains(code.trim()) || text.contains(" one ");
            let is_blamed = errors.iter().any(|error| is_there(&error.code) && error.says(text));
            assert!(is_blamed, "no error at `{}` says {text:?}\n{}", code.trim(), case.last());
        }
        assert_eq!(errors.len(), mistakes.len(), "{}", case.last());
    }
}

#[test]
fn unicode_and_crlf_arrive_byte_for_byte() {
    let script = "\u{feff}#!/bin/sh\r\necho \"größe 日本語 🚀\" \\ '<&>'\t\r\n\r\n";
    let config = vm("vm", "metadata_startup_script = file(\"start.sh\")\nmetadata = { notes = file(\"notes.txt\") }");
    let mut case = Case::new();
    case.file("start.sh", script);
    for (notes, expected) in [(" é\r\n", Expect::Create), (" é\n\u{0}", Expect::Update)] {
        let instance = case.file("notes.txt", notes).apply(&config, expected).get("instances/vm");
        let values: Vec<_> = items(&instance["metadata"]["items"]).iter().map(|item| &item["value"]).collect();
        assert_eq!(values, [notes, script]);
    }
}
