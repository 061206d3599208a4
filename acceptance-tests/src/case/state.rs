//! Reads and edits the state file directly, which costs no command.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;

use super::Case;
use crate::json::items;

const STATE: &str = "terraform.tfstate";

impl Case {
    /// The whole state; null before the first apply.
    pub fn state(&self) -> Value {
        let bytes = fs::read(self.folder().join(STATE)).unwrap_or_default();
        if bytes.is_empty() { Value::Null } else { serde_json::from_slice(&bytes).expect("the state is JSON") }
    }

    /// Changes the whole state.
    pub fn edit_state(&mut self, edit: impl FnOnce(&mut Value)) -> &mut Case {
        let mut state = self.state();
        edit(&mut state);
        self.file(STATE, state.to_string())
    }

    /// The addresses in the state, data sources included, sorted.
    pub fn addresses(&self) -> Vec<String> {
        let mut addresses: Vec<String> = instances(&self.state()).map(|(address, _)| address).collect();
        addresses.sort();
        addresses
    }

    /// An object's entry in the state, with `attributes`, `status`, `identity`, `schema_version` and so on.
    #[track_caller]
    pub fn object(&self, address: &str) -> Value {
        let state = self.state();
        let found = instances(&state).find(|(own, instance)| own == address && instance["deposed"].is_null());
        let Some((_, instance)) = found else { panic!("{address} is not among {:?}", self.addresses()) };
        instance.clone()
    }

    /// The value at a path such as `boot_disk.0.device_name`, which must exist.
    #[track_caller]
    pub fn attribute(&self, address: &str, path: &str) -> Value {
        let attributes = &self.object(address)["attributes"];
        let Some(value) = attributes.pointer(&format!("/{}", path.replace('.', "/"))) else {
            panic!("{address} has no {path}: {attributes:#}")
        };
        value.clone()
    }

    /// The state holds this value at `path`.
    #[track_caller]
    pub fn has(&mut self, address: &str, path: &str, value: impl Into<Value>) -> &mut Case {
        assert_eq!(self.attribute(address, path), value.into(), "{address}.{path}");
        self
    }

    /// An object's private data; null if it has none.
    #[track_caller]
    pub fn private(&self, address: &str) -> Value {
        self.object(address)["private"].as_str().map_or(Value::Null, |encoded| {
            let bytes = BASE64_STANDARD.decode(encoded).expect("private data is base64");
            serde_json::from_slice(&bytes).expect("private data is JSON")
        })
    }

    /// The value of a root output. The engine stores no null output.
    pub fn output(&self, name: &str) -> Value {
        self.state()["outputs"][name]["value"].clone()
    }

    /// Takes an object out of the state, as `state rm` does.
    pub fn forget(&mut self, address: &str) -> &mut Case {
        self.edit_state(|state| {
            let Some(resources) = state["resources"].as_array_mut() else { return };
            resources.retain_mut(|resource| {
                let name = resource_address(resource);
                let Some(instances) = resource["instances"].as_array_mut() else { return false };
                instances.retain(|instance| instance_address(&name, instance) != address);
                !instances.is_empty()
            });
        })
    }
}

fn instances(state: &Value) -> impl Iterator<Item = (String, &Value)> {
    items(&state["resources"]).iter().flat_map(|resource| {
        let name = resource_address(resource);
        let instances = items(&resource["instances"]).iter();
        instances.map(move |instance| (instance_address(&name, instance), instance))
    })
}

fn resource_address(resource: &Value) -> String {
    let mode = resource["mode"].as_str().filter(|mode| *mode == "data");
    let parts = [resource["module"].as_str(), mode, resource["type"].as_str(), resource["name"].as_str()];
    parts.into_iter().flatten().collect::<Vec<_>>().join(".")
}

fn instance_address(resource: &str, instance: &Value) -> String {
    instance.get("index_key").map_or_else(|| resource.to_owned(), |key| format!("{resource}[{key}]"))
}
