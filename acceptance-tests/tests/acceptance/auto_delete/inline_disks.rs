//! Data disks that an instance makes from `initialize_params`.

use acceptance_tests::{Case, Expect};
use serde_json::json;

use crate::hcl::{FLAG, data_disks, disk_id, inline, vm, vm_as};

const VM: &str = "google_compute_instance.vm";

fn with(parameters: &str) -> String {
    vm(
        "vm",
        &format!(
            "attached_disk {{\n auto_delete = true\n initialize_params {{\n name = \"data\"\n {parameters}\n}}\n}}"
        ),
    )
}

#[test]
fn it_is_added_grown_and_labelled_in_place() {
    let mut case = Case::new();
    case.apply(vm("vm", ""), Expect::Create);
    let labelled = "size = 20\n type = \"pd-ssd\"\n labels = { team = \"a\" }";
    case.apply(with(labelled), Expect::Update).wrote(["disks.insert", "instances.attachDisk"]);
    assert_eq!(case.get("disks/data")["labels"], json!({"team": "a", "tf-gcp-instance": "vm"}));
    case.has(VM, "attached_disk.0.initialize_params.0.labels", json!({"team": "a"}));
    case.verify_generated_config(VM);

    case.apply(with("size = 30\n type = \"pd-ssd\""), Expect::Update).wrote(["disks.resize", "disks.setLabels"]);
    assert_eq!(case.get("disks/data")["labels"], json!({"tf-gcp-instance": "vm"}));
    assert_eq!(case.get("disks/data")["sizeGb"], "30");

    case.refuse(with("size = 10\n type = \"pd-balanced\""), "cannot shrink").failed_with("cannot change its type");
    case.apply(vm("vm", ""), Expect::Update).wrote(["instances.detachDisk"]).warns("Nothing will manage it any more");
    case.destroy_leaving(["disks/data"]);
}

#[test]
fn another_disk_of_the_same_name_is_never_adopted() {
    let mut case = Case::new();
    case.post("disks", json!({"name": "data", "sizeGb": "10"}));
    case.fail_apply(with(""), "A disk named \"data\" already exists").pointing_at("name").wrote([]);
    case.apply(vm("vm", ""), Expect::Create);
    case.fail_apply(with(""), "never adopted").wrote([]);
    case.configure(vm("vm", "")).destroy_leaving(["disks/data"]);
}

#[test]
fn a_renamed_vm_takes_its_disks_along() {
    let named = |name: &str| vm_as("vm", name, &(inline("data", FLAG) + &inline("kept", "")));
    let mut case = Case::new();
    case.apply(named("\"one\""), Expect::Create);
    let id = disk_id(&case, "data");

    case.apply(named("\"two\""), Expect::Replace);
    assert_eq!(data_disks(&case, "two"), ["data*", "kept"]);

    let unknown = named("terraform_data.name.output") + "resource \"terraform_data\" \"name\" {\n input = \"three\"\n}";
    case.apply(unknown, [(VM, Expect::Replace), ("terraform_data.name", Expect::Create)]);
    assert_eq!(data_disks(&case, "three"), ["data*", "kept"]);
    assert_eq!(
        (disk_id(&case, "data"), case.get("disks/data")["labels"].clone()),
        (id, json!({"tf-gcp-instance": "three"}))
    );
    case.destroy_leaving(["disks/kept"]).warns("leaves data disks behind");
}
