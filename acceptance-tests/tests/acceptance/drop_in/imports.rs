//! Import by every form of id, by identity, and into a generated configuration.

use acceptance_tests::{By, Case, Engine, Expect, Same};

use crate::hcl::{attach, disk, vm};
use crate::surroundings;

const API: &str = "https://www.googleapis.com/compute/v1";

const REGION_DISK: &str = r#"
    resource "google_compute_region_disk" "NAME" {
      name          = "NAME"
      replica_zones = ["us-central1-a", "us-central1-b"]
    }
"#;

#[test]
fn every_form_of_id_imports() {
    let zonal = "projects/demo/zones/us-central1-a";
    let forms = [
        ("instance", format!("{zonal}/instances/NAME demo/us-central1-a/NAME NAME {API}/{zonal}/instances/NAME")),
        ("disk", format!("{zonal}/disks/NAME demo/us-central1-a/NAME us-central1-a/NAME NAME")),
        (
            "region_disk",
            "projects/demo/regions/us-central1/disks/NAME demo/us-central1/NAME us-central1/NAME NAME".into(),
        ),
        ("attached_disk", format!("{zonal}/instances/bystander/NAME demo/us-central1-a/bystander/NAME")),
    ];
    let (mut config, mut imports, mut count) = (String::new(), String::new(), 0);
    for (kind, forms) in &forms {
        for (index, form) in forms.split(' ').enumerate() {
            let (name, resource) = match *kind {
                "instance" => (format!("vm-{index}"), vm("NAME", "labels = { team = \"a\" }")),
                "disk" => (format!("disk-{index}"), disk("NAME", "image = \"debian-cloud/debian-12\"")),
                "region_disk" => (format!("regional-{index}"), REGION_DISK.to_owned()),
                _ => {
                    let disk = [
                        format!("{zonal}/disks/plain-1"),
                        "projects/demo/regions/us-central1/disks/mirrored".to_owned(),
                    ];
                    let body = format!("instance = \"bystander\"\n disk = \"{}\"", disk[index]);
                    let name = disk[index].rsplit('/').next().unwrap().to_owned();
                    (name, format!("resource \"google_compute_attached_disk\" \"NAME\" {{\n {body}\n}}\n"))
                }
            };
            config += &resource.replace("NAME", &name);
            imports +=
                &format!("import {{\n to = google_compute_{kind}.NAME\n id = \"{form}\"\n}}\n").replace("NAME", &name);
            count += 1;
        }
    }
    let mut case = Case::new();
    surroundings::build(&mut case).apply_only(&config, Expect::Create);
    let ids = |case: &Case| case.addresses().iter().map(|address| case.attribute(address, "id")).collect::<Vec<_>>();
    let created = ids(&case);
    case.edit_state(|state| state["resources"] = serde_json::json!([]));
    case.file("imports.tf", imports).apply(Same, Expect::Import).wrote([]);
    assert_eq!((ids(&case), created.len()), (created, count));
}

#[test]
fn a_wrong_id_lists_the_forms_and_a_missing_object_is_refused() {
    let import = |to: &str, id: &str| format!("import {{\n to = google_compute_{to}\n id = \"{id}\"\n}}\n");
    let config =
        vm("vm", "") + &disk("data", "") + &import("instance.vm", "us-central1-a/vm") + &import("disk.data", "data");
    Case::new().refuse(config, "{project}/{zone}/{name}").failed_with("non-existent");
}

#[test]
fn disks_import_by_identity() {
    let mut case = Case::new();
    case.on(Engine::with_identity())
        .apply_only(disk("data", "") + &REGION_DISK.replace("NAME", "both"), Expect::Create);
    case.verify_import_by("google_compute_region_disk.both", By::Identity, []).forget("google_compute_disk.data");
    let by_name = "import {\n to = google_compute_disk.data\n identity = { name = \"data\" }\n}\n";
    case.file("imports.tf", by_name).plan(Same, Expect::Import);
}

#[test]
fn a_vm_imports_with_the_values_that_it_was_made_with() {
    let extra = "tags = [\"web\"]\nmetadata = { a = \"b\" }\nservice_account { scopes = [\"cloud-platform\"] }\n";
    let config = vm("vm", &(extra.to_owned() + &attach("data", ""))) + &disk("data", "");
    let mut case = Case::new();
    case.apply_only(config, Expect::Create);
    // An import shows the interface, which is otherwise read only if configured.
    case.verify_import_by("google_compute_instance.vm", By::StoredId, ["boot_disk.0.interface"]);
}

#[test]
fn a_generated_configuration_plans_only_the_imports() {
    let mut case = Case::new();
    surroundings::build(&mut case).apply_only(super::EVERY_ARGUMENT, Expect::Create);
    let resources = case.addresses().into_iter().filter(|address| !address.starts_with("data."));
    let import = |(index, address): (usize, String)| {
        let (kind, id) = (address.split('.').next().unwrap(), case.attribute(&address, "id"));
        format!("import {{\n to = {kind}.n{index}\n id = {id}\n}}\n")
    };
    let imports: String = resources.enumerate().map(import).collect();
    case.edit_state(|state| state["resources"] = serde_json::json!([]));
    case.args(["-generate-config-out=generated.tf"]).plan(imports, Expect::Import);

    // The migration guide says to delete these lines.
    let generated = std::fs::read_to_string(case.folder().join("generated.tf")).unwrap();
    let lines = generated.lines().filter(|line| !line.split_whitespace().eq(["provider", "=", "gcp"]));
    case.file("generated.tf", lines.collect::<Vec<_>>().join("\n")).apply(Same, Expect::Import).wrote([]);
}
