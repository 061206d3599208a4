//! Reading Terraform states to learn which disks they know, and under which addresses.
//!
//! A state that cannot be understood in full is an error, because a disk missed here could be deleted.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::link::{Link, last_part};
use crate::cli::{Error, text};

const LARGEST_STATE_MIB: u64 = 512;
const HOW_TO_GET_ONE: &str = "Pass the output of `terraform state pull` or `tofu state pull`";

/// How a resource relates to a disk, from the closest tie to the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Disk,
    Attachment,
    BootDisk,
    AttachedDisk,
    /// Some other resource or data source depends on the disk.
    Reference,
}

#[derive(Debug)]
pub(super) struct Mention {
    disk: Link,
    pub role: Role,
    pub address: String,
    /// The name of the VM, for the roles that tie the disk to one.
    pub vm: Option<Box<str>>,
    /// Whether hashicorp/google, which has no `auto_delete` for data disks, manages the resource.
    pub official: bool,
}

/// What all given states say, by disk name.
#[derive(Debug, Default)]
pub(super) struct States(HashMap<Box<str>, Vec<Mention>>);

impl States {
    pub fn load(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut states = Self::default();
        for path in paths {
            text::load("state", path, LARGEST_STATE_MIB, |text| states.add(text))?;
        }
        Ok(states)
    }

    pub fn mentions<'a>(&'a self, disk: &'a Link) -> impl Iterator<Item = &'a Mention> {
        self.0.get(&disk.name).into_iter().flatten().filter(move |Mention { disk: known, .. }| {
            // A project's number cannot be compared with its id, so it may be any project.
            let project = known.project == disk.project || known.project.bytes().all(|byte| byte.is_ascii_digit());
            project && known.location == disk.location
        })
    }

    fn add(&mut self, text: &str) -> Result<(), String> {
        for resource in resources(text)? {
            for object in &resource.instances {
                let address = resource.address(object);
                let disks = resource.disks(&object.attributes);
                for (disk, role, vm) in disks.ok_or_else(|| format!("it does not say which disk {address} uses"))? {
                    let official = resource.provider.contains("/hashicorp/google");
                    let mention = Mention { disk, role, address: address.clone(), vm, official };
                    self.0.entry(mention.disk.name.clone()).or_default().push(mention);
                }
            }
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    version: Value,
    resources: Option<Vec<Resource>>,
    encrypted_data: Option<IgnoredAny>,
    backend: Option<IgnoredAny>,
    format_version: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Resource {
    module: Option<String>,
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    name: String,
    #[serde(default)]
    provider: String,
    instances: Vec<Object>,
}

#[derive(Deserialize)]
struct Object {
    index_key: Option<Value>,
    deposed: Option<String>,
    #[serde(default)]
    attributes: Attributes,
}

/// Only these are kept, so the secrets in a state are never held or quoted.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Attributes {
    id: Value,
    self_link: Value,
    project: Value,
    zone: Value,
    region: Value,
    name: Value,
    disk: Value,
    instance: Value,
    boot_disk: Value,
    attached_disk: Value,
    preserved_state: Value,
}

fn resources(text: &str) -> Result<Vec<Resource>, String> {
    if text.trim().is_empty() {
        return Err("it is empty. If it comes from `state pull`, that command failed or found no state".into());
    }
    if !text.trim_start().starts_with('{') {
        return Err(format!("it is not a state, which is a JSON object. {HOW_TO_GET_ONE}"));
    }
    let file: File = serde_json::from_str(text).map_err(|error| {
        let place = format!("line {}, column {}", error.line(), error.column());
        match error.classify() {
            serde_json::error::Category::Eof => format!("it is cut short at {place}"),
            serde_json::error::Category::Data => format!("it does not have the form of a state at {place}"),
            _ => format!("it is not valid JSON: {error}"),
        }
    })?;
    let problem = match (file.version.as_u64(), file.resources) {
        _ if file.encrypted_data.is_some() => "it is encrypted".into(),
        (Some(4), Some(resources)) => return Ok(resources),
        _ if file.backend.is_some() => "it only records where the backend is".into(),
        _ if file.format_version.is_some() => "it is the output of `show -json`, not a state".into(),
        (Some(4), None) => "it has no list of resources".into(),
        (Some(version), _) => format!("it has format version {version}, and only version 4 can be read"),
        (None, _) => "it is JSON but not a state".into(),
    };
    Err(format!("{problem}. {HOW_TO_GET_ONE}"))
}

type Use = (Link, Role, Option<Box<str>>);

impl Resource {
    fn address(&self, object: &Object) -> String {
        let module = self.module.as_ref().map(|module| format!("{module}.")).unwrap_or_default();
        let mode = if self.mode == "data" { "data." } else { "" };
        let key = object.index_key.as_ref().map(|key| format!("[{key}]")).unwrap_or_default();
        let deposed = object.deposed.as_ref().map(|key| format!(" (deposed object {key})")).unwrap_or_default();
        format!("{module}{mode}{}.{}{key}{deposed}", self.kind, self.name)
    }

    /// The disks that an object stands for or uses. `None` if it should name one and does not.
    fn disks(&self, attributes: &Attributes) -> Option<Vec<Use>> {
        let managed = self.mode != "data";
        match self.kind.strip_prefix("google_compute_").unwrap_or_default() {
            "disk" | "region_disk" => {
                Some(vec![(attributes.link()?, if managed { Role::Disk } else { Role::Reference }, None)])
            }
            "attached_disk" => {
                let disk = word(&attributes.disk)?;
                let disk = Link::parse(disk).or_else(|| attributes.place()?.resolve(disk))?;
                Some(vec![(disk, Role::Attachment, word(&attributes.instance).map(|vm| last_part(vm).into()))])
            }
            "instance" if managed => attributes.disks_of_vm([Role::BootDisk, Role::AttachedDisk]),
            "instance_from_template" | "instance_from_machine_image" => attributes.disks_of_vm([Role::Reference; 2]),
            "per_instance_config" | "region_per_instance_config" | "instance_template" | "region_instance_template" => {
                let preserved = blocks(&attributes.preserved_state).flat_map(|state| blocks(&state["disk"]));
                let sources = preserved.chain(blocks(&attributes.disk)).filter_map(|disk| word(&disk["source"]));
                Some(sources.filter_map(Link::parse).map(|disk| (disk, Role::Reference, None)).collect())
            }
            _ => Some(Vec::new()),
        }
    }
}

impl Attributes {
    /// The object's own address.
    fn link(&self) -> Option<Link> {
        let link = [&self.self_link, &self.id].into_iter().filter_map(word).find_map(Link::parse);
        link.or_else(|| self.place()?.resolve(word(&self.name)?))
    }

    /// The object's project and location, with no name.
    fn place(&self) -> Option<Link> {
        let zone = word(&self.zone);
        let location = last_part(zone.or(word(&self.region))?).into();
        Some(Link { project: word(&self.project)?.into(), location, regional: zone.is_none(), name: "".into() })
    }

    fn disks_of_vm(&self, [boot, attached]: [Role; 2]) -> Option<Vec<Use>> {
        let vm = self.link()?;
        let boot_disks = blocks(&self.boot_disk).map(|block| (block, boot));
        let all = boot_disks.chain(blocks(&self.attached_disk).map(|block| (block, attached)));
        all.map(|(block, role)| {
            // A create that was cut short has no source yet, and a boot disk is named after its VM.
            let named = word(&block["source"]).or(word(&block["initialize_params"][0]["name"]));
            Some((vm.resolve(named.unwrap_or(&vm.name))?, role, Some(vm.name.clone())))
        })
        .collect()
    }
}

fn word(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

fn blocks(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn state() -> String {
        let resource = |mode, kind, instances| json!({"mode": mode, "type": kind, "name": "x", "instances": instances});
        let mut keyed = resource(
            "managed",
            "google_compute_disk",
            json!([
                {"index_key": "a", "attributes": {"id": "projects/p/zones/z/disks/keyed"}},
                {"index_key": 0, "deposed": "00ab", "attributes": {"project": "1234", "zone": "z", "name": "old"}},
            ]),
        );
        keyed["module"] = "module.db[1]".into();
        let vm = json!({
            "self_link": "https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm",
            "boot_disk": [{"source": null}],
            "attached_disk": [{"source": "regions/r/disks/shared"}, {"source": "", "initialize_params": [{"name": "inline"}]}],
        });
        let attachment = json!({"project": "p", "zone": "z", "disk": "extra", "instance": "vm"});
        let resources = [
            keyed,
            resource("managed", "google_compute_instance", json!([{"attributes": vm}])),
            resource("managed", "google_compute_attached_disk", json!([{"attributes": attachment}])),
            resource("data", "google_compute_disk", json!([{"attributes": {"id": "projects/p/zones/z/disks/read"}}])),
            resource("managed", "other_disk", json!([{"attributes": {"id": 7, "disk": {"any": "form"}}}])),
        ];
        json!({"version": 4, "resources": resources}).to_string()
    }

    #[test]
    fn every_way_of_naming_a_disk_is_found() {
        let mut states = States::default();
        states.add(&state()).unwrap();
        for (path, expected) in [
            ("p/zones/z/disks/keyed", Some("module.db[1].google_compute_disk.x[\"a\"]")),
            ("p/zones/z/disks/old", Some("module.db[1].google_compute_disk.x[0] (deposed object 00ab)")),
            ("p/zones/z/disks/vm", Some("google_compute_instance.x")),
            ("p/regions/r/disks/shared", Some("google_compute_instance.x")),
            ("p/zones/z/disks/inline", Some("google_compute_instance.x")),
            ("p/zones/z/disks/extra", Some("google_compute_attached_disk.x")),
            ("p/zones/z/disks/read", Some("data.google_compute_disk.x")),
            ("p/zones/y/disks/keyed", None),
            ("q/zones/z/disks/keyed", None),
        ] {
            let disk = Link::parse(&format!("projects/{path}")).unwrap();
            assert_eq!(states.mentions(&disk).next().map(|mention| mention.address.as_str()), expected, "{path}");
        }
    }

    #[test]
    fn a_disk_that_cannot_be_identified_is_an_error() {
        let problem = States::default().add(&state().replace("projects/p/zones/z/disks/keyed", "keyed")).unwrap_err();
        assert!(problem.contains("google_compute_disk.x[\"a\"]"), "{problem}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_truncated_state_never_passes(length in 1..state().len()) {
            prop_assert!(States::default().add(&state()[..length]).unwrap_err().contains("cut short"));
        }
    }
}
