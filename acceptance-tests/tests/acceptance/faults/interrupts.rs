//! Ctrl-C, an expired timeout, and an update that fails midway.

use std::time::Duration;

use acceptance_tests::{Case, Expect, Same};
use mock_server::{Fault, Rule, Variant};

use super::{FOREVER, calm, fail, keep_failing, sql_instance, vm_with_disks};
use crate::hcl::{FLAG, data_disks, disk, disk_id, inline, vm};

const VM: &str = "google_compute_instance.vm";
const MADE: [&str; 6] = ["disks/data", "disks/mute", "disks/vm", "disks/own", "instances/vm", "instances/db"];

/// Starts creates that never end. One of them is not even answered.
fn endless_creates(case: &Case, extra: &str) -> String {
    case.mock().set_operation_time(FOREVER);
    fail(case, "POST", "*/us-central1-b/disks", Fault::SlowAfterEffect(FOREVER));
    disk("data", extra)
        + &disk("mute", &format!("zone = \"us-central1-b\"\n{extra}"))
        + &vm("vm", &(inline("own", FLAG) + extra))
        + &sql_instance("db", extra, "")
}

#[track_caller]
fn all_is_tracked_and_gets_finished(case: &mut Case, config: &str) {
    case.cloud_holds(MADE);
    assert_eq!(case.addresses().len(), 4, "{:?}\n{}", case.addresses(), case.last());
    assert!(case.addresses().iter().all(|address| case.object(address)["status"] == "tainted"));
    calm(case).apply(config, Expect::Replace).cloud_holds(MADE);
}

#[test]
fn an_interrupt_leaves_every_accepted_create_in_the_state() {
    let mut case = Case::new();
    let config = endless_creates(&case, "");
    // This makes it the last insert to be answered.
    fail(&case, "POST", "/sql/*/instances", Fault::Slow(Duration::from_secs(3)));
    case.interrupt_apply(&config, "sql.instances.insert");
    all_is_tracked_and_gets_finished(&mut case, &config);
}

#[test]
fn an_expired_timeout_leaves_every_accepted_create_in_the_state() {
    let mut case = Case::new();
    let config = endless_creates(&case, "timeouts {\n create = \"3s\"\n}");
    case.fail_apply(&config, "raise create in the timeouts block");
    all_is_tracked_and_gets_finished(&mut case, &config.replace("3s", "5m"));
}

#[test]
fn an_object_that_appears_only_as_its_create_ends_stays_in_the_state() {
    let mut case = Case::new();
    case.mock().set_operation_time(FOREVER);
    case.fail_apply(disk("data", "timeouts {\n create = \"3s\"\n}"), "raise create in the timeouts block");
    fail(calm(&mut case), "GET", "*/disks/data", Fault::Error(404));
    case.plan(Same, Expect::Replace);
    assert_eq!(case.calls("disks.get").len(), 2);
}

#[test]
fn an_interrupted_replacement_keeps_the_data_disks() {
    let mut case = Case::new();
    case.apply_only(vm_with_disks("vm", ""), Expect::Create);
    let ids = |case: &Case| ["vm-data", "vm-logs"].map(|name| disk_id(case, name));
    let before = ids(&case);
    case.mock().set_operation_time(Duration::from_secs(2));
    let replaced = vm_with_disks("vm", "hostname = \"new.example.test\"");
    for method in ["instances.setDiskAutoDelete", "instances.delete", "instances.insert"] {
        case.interrupt_apply(&replaced, method).mock().settle();
        assert_eq!(ids(&case), before, "after an interrupt at {method}");
    }
    calm(&mut case).apply(Same, Expect::Replace);
    assert_eq!(ids(&case), before);
    assert_eq!(data_disks(&case, "vm"), ["vm-data*", "vm-logs*"]);
}

/// Stage two changes the labels, which is done live, and then two settings that need a stop.
fn staged_vm(stage: u32) -> String {
    let settings =
        format!("allow_stopping_for_update = true\n labels = {{ stage = {stage} }}\n enable_display = {}", stage > 1);
    vm("vm", &settings).replace("e2-small", if stage > 1 { "e2-medium" } else { "e2-small" })
}

fn running_vm() -> Case {
    let mut case = Case::new();
    case.apply_only(staged_vm(1), Expect::Create);
    case
}

#[test]
fn an_update_that_fails_midway_saves_what_is_true_and_starts_the_vm() {
    let mut case = running_vm();
    fail(&case, "*", "*/updateDisplayDevice", Fault::FailedOperation("INTERNAL_ERROR"));
    case.fail_apply(staged_vm(2), "INTERNAL_ERROR").has(VM, "labels.stage", "2").has(VM, "machine_type", "e2-medium");
    case.has(VM, "enable_display", false).has(VM, "current_status", "RUNNING");
    assert_eq!(case.get("instances/vm")["status"], "RUNNING");
    case.args(["-refresh=false"]).apply(Same, Expect::Update);
    case.wrote(["instances.stop", "instances.updateDisplayDevice", "instances.start"]);
}

#[test]
fn an_interrupted_update_starts_the_vm() {
    let mut case = running_vm();
    case.mock().inject(Rule::new(Fault::Slow(FOREVER)).matching("POST", "*/wait").nth(3));
    case.interrupt_apply(staged_vm(2), "instances.setMachineType");
    assert_eq!(calm(&mut case).get("instances/vm")["status"], "RUNNING");
    case.has(VM, "labels.stage", "2").has(VM, "enable_display", false).apply(Same, Expect::Update);
}

/// A real stop takes most of a minute, which is longer than an interrupt may wait.
#[test]
fn a_vm_that_could_not_be_started_in_time_is_started_by_the_next_apply() {
    let mut case = running_vm();
    case.mock().set_variant(Variant::ParallelWritesRefused, true);
    case.mock().set_operation_time(FOREVER);
    case.interrupt_apply(staged_vm(1).replace("e2-small", "e2-medium"), "instances.stop").warns("may still be stopped");
    assert_eq!(calm(&mut case).get("instances/vm")["status"], "TERMINATED");

    // Then only the start is left to do.
    keep_failing(&case, "POST", "*/start", Fault::FailedOperation("ZONE_RESOURCE_POOL_EXHAUSTED"));
    case.fail_apply(Same, "ZONE_RESOURCE_POOL_EXHAUSTED").has(VM, "machine_type", "e2-medium");
    calm(&mut case).apply(Same, Expect::Update).wrote(["instances.start"]).has(VM, "current_status", "RUNNING");

    // The debt is paid: a VM that somebody else stops stays stopped.
    case.post("instances/vm/stop", serde_json::Value::Null).apply(staged_vm(2), Expect::Update);
    assert_eq!(case.get("instances/vm")["status"], "TERMINATED");
}
