//! A VM with three data disks: `data`, which it makes, and the managed `logs`, both flagged; and the unflagged `archive`.

use acceptance_tests::json::{items, text};
use acceptance_tests::{Case, ZONE};
use serde_json::{Value, json};

use super::{Action, Facts, Subject, find};
use crate::hcl::{FLAG, attach, inline};

pub struct Vm;

fn zone(project: &str) -> String {
    format!("projects/{project}/zones/{ZONE}")
}

fn last_part(link: &Value) -> &str {
    text(link).rsplit('/').next().unwrap()
}

/// The flag of each disk, by name.
fn flags<'a>(disks: impl Iterator<Item = &'a Value>, flag: &str) -> Value {
    disks.map(|disk| (last_part(&disk["source"]), disk[flag] == true)).collect()
}

impl Subject for Vm {
    /// With an image of its own, all of a point's requests are in its project.
    fn prepare(&self, case: &mut Case, project: &str) {
        let image = json!({"name": "base", "sourceImage": "projects/debian-cloud/global/images/family/debian-12"});
        case.post(&format!("projects/{project}/global/images"), image);
        case.post(&format!("{}/disks", zone(project)), json!({"name": "archive", "sizeGb": "10"}));
    }

    /// The update changes a live setting and one that needs a stop, and grows, adds, detaches and unflags a disk.
    fn config(&self, project: &str, action: Action) -> String {
        let (size, stage, disks) = if action == Action::Update {
            let grown = inline("data", FLAG).replace("size = 10", "size = 20");
            ("medium", "two", [grown, attach(project, "auto_delete = false"), inline("extra", FLAG)])
        } else {
            let archive = "attached_disk {\n source = \"archive\"\n}\n".to_owned();
            ("small", "one", [inline("data", FLAG), attach(project, FLAG), archive])
        };
        let (host, disks) = (if action == Action::Replace { "new" } else { "old" }, disks.concat());
        format!(
            r#"
resource "google_compute_disk" "{project}" {{
  project = "{project}"
  name    = "logs"
  size    = 10
}}
resource "google_compute_instance" "{project}" {{
  project                   = "{project}"
  name                      = "vm"
  hostname                  = "{host}.example.test"
  machine_type              = "e2-{size}"
  labels                    = {{ stage = "{stage}" }}
  allow_stopping_for_update = true
  boot_disk {{
    initialize_params {{
      image = "base"
    }}
  }}
  network_interface {{
    network = "default"
  }}
  {disks}
}}
"#
        )
    }

    fn in_state(&self, resource: &dyn Fn(&str) -> Value) -> Facts {
        let (vm, logs) = (resource("google_compute_instance"), resource("google_compute_disk"));
        let vm = vm.is_object().then(|| {
            let disks = flags(items(&vm["attached_disk"]).iter(), "auto_delete");
            json!([vm["hostname"], vm["machine_type"], vm["labels"]["stage"], vm["current_status"], disks])
        });
        let logs = logs.is_object().then(|| json!(logs["size"].to_string()));
        [("vm", vm), ("logs", logs)].into_iter().filter_map(|(name, facts)| Some((name.to_owned(), facts?))).collect()
    }

    fn in_cloud(&self, case: &Case, project: &str) -> Facts {
        let vm = find(case, &format!("{}/instances/vm", zone(project))).map(|vm| {
            let disks = flags(items(&vm["disks"]).iter().filter(|disk| disk["boot"] != true), "autoDelete");
            json!([vm["hostname"], last_part(&vm["machineType"]), vm["labels"]["stage"], vm["status"], disks])
        });
        let logs = find(case, &format!("{}/disks/logs", zone(project))).map(|disk| disk["sizeGb"].clone());
        [("vm", vm), ("logs", logs)].into_iter().filter_map(|(name, facts)| Some((name.to_owned(), facts?))).collect()
    }

    /// `logs` does not count in a create: if that fails it is tainted, and still empty.
    fn data(&self, case: &Case, project: &str, action: Action) -> Facts {
        let disks: &[&str] = match action {
            Action::Create => &["archive", "data"],
            Action::Update | Action::Replace => &["archive", "data", "extra", "logs"],
            Action::Destroy => &["archive"],
        };
        let id = |name| find(case, &format!("{}/disks/{name}", zone(project))).map(|disk| disk["id"].clone());
        disks.iter().filter_map(|name| Some((format!("disks/{name}"), id(name)?))).collect()
    }

    fn operations(&self, project: &str) -> String {
        format!("{}/operations", zone(project))
    }
}
