//! Verifies imports of an object that is in the state. The state stays as it was, or is refreshed.

use std::collections::{BTreeMap, BTreeSet};
use std::{fs, mem};

use serde_json::Value;

use super::{Case, Same};
use crate::Expect;
use crate::workspace::Workspace;

/// How an `import` block names its object.
#[derive(Clone, Copy)]
pub enum By<'a> {
    /// The `id` in the state.
    StoredId,
    Id(&'a str),
    /// The identity in the state. Run the whole case on `Engine::with_identity()`.
    Identity,
}

impl Case {
    /// Importing the object by its `id` plans no change and gives the attributes that the state has now.
    #[track_caller]
    pub fn verify_import(&mut self, address: &str) -> &mut Case {
        self.verify_import_by(address, By::StoredId, [])
    }

    /// As [`Case::verify_import`]. `unreadable` names attributes that Google does not return, such as `password`:
    /// they may differ, and the import may then come with an update, which must write nothing.
    #[track_caller]
    pub fn verify_import_by<const N: usize>(&mut self, address: &str, by: By, unreadable: [&str; N]) -> &mut Case {
        let (state, before) = (self.state(), self.object(address));
        let block = import_block(address, &before, by);
        self.forget(address).file("import.tf", block);
        if unreadable.is_empty() {
            // An apply would hide what differs, so a failure is planned again from the state without the object.
            let without = self.state();
            self.apply_only(Same, Expect::Anything);
            if self.last.run.changes() != [(address.to_owned(), Expect::Import)] {
                let plan = self.edit_state(|state| *state = without).readable_plan();
                panic!("importing {address} plans changes\n{}\n{plan}", self.last.run);
            }
        } else {
            self.apply_only(Same, [(address, Expect::Anything)]);
        }
        self.wrote([]);

        let imported = self.object(address);
        fs::remove_file(self.folder().join("import.tf")).expect("cannot remove the import block");
        self.edit_state(|edited| *edited = state);

        // The state may be behind, as a disk's `users` are once it is attached. That is worth a command only if it is.
        if !differences(&before, &imported, &unreadable).is_empty() {
            let differing = differences(&self.refresh().object(address), &imported, &unreadable);
            assert!(differing.is_empty(), "importing {address} gives other values:\n{}", differing.join("\n"));
        }
        self
    }

    /// `-generate-config-out` writes a configuration for the object that validates and plans only the import.
    /// Returns that configuration. Two commands, in a folder of their own.
    #[track_caller]
    pub fn verify_generated_config(&mut self, address: &str) -> String {
        let type_name = address.split('.').find(|part| part.starts_with("google_")).expect("the address has a type");
        let block = import_block(&format!("{type_name}.generated"), &self.object(address), By::StoredId);
        let Workspace { folder, providers, provider_arguments } = &self.workspace;
        let scratch = Workspace::new(folder.with_file_name("generated"), *providers, provider_arguments.clone());
        let own = mem::replace(&mut self.workspace, scratch);

        self.args(["-generate-config-out=generated.tf"]).plan(block, Expect::Import);
        let generated = fs::read_to_string(self.folder().join("generated.tf")).expect("no configuration was written");
        // The engine names the provider after its source address, and users have to delete that line.
        let lines = generated.lines().filter(|line| !line.split_whitespace().eq(["provider", "=", "gcp"]));
        let generated: String = lines.flat_map(|line| [line, "\n"]).collect();
        self.file("generated.tf", &generated).plan(Same, Expect::Import);

        let scratch = mem::replace(&mut self.workspace, own);
        fs::remove_dir_all(scratch.folder).expect("cannot remove the generated configuration");
        generated
    }
}

fn import_block(address: &str, object: &Value, by: By) -> String {
    let argument = match by {
        By::StoredId => format!("id = {}", object["attributes"]["id"]),
        By::Id(id) => format!("id = {}", Value::from(id)),
        By::Identity => format!("identity = {}", object.get("identity").expect("the state holds no identity")),
    };
    format!("import {{\n  to = {address}\n  {argument}\n}}\n")
}

fn differences(before: &Value, imported: &Value, unreadable: &[&str]) -> Vec<String> {
    let [before, imported] = [before, imported].map(|object| {
        let mut values = BTreeMap::new();
        flatten(&object["attributes"], "", &mut values);
        values
    });
    let is_ignored = |path: &str| {
        unreadable.iter().chain(&["timeouts"]).any(|name| format!("{path}.").starts_with(&format!(".{name}.")))
    };
    let paths: BTreeSet<&String> = before.keys().chain(imported.keys()).collect();
    let differing = paths.into_iter().filter(|path| !is_ignored(path) && before.get(*path) != imported.get(*path));
    let show = |value: Option<&String>| value.map_or("empty", String::as_str).to_owned();
    differing
        .map(|path| format!("{path} was {}, imported {}", show(before.get(path)), show(imported.get(path))))
        .collect()
}

/// Collects values by path. Null and zero values are left out, because Google does not tell them apart.
fn flatten(value: &Value, path: &str, values: &mut BTreeMap<String, String>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(name, it)| flatten(it, &format!("{path}.{name}"), values)),
        Value::Array(items) => items.iter().zip(0..).for_each(|(it, at)| flatten(it, &format!("{path}.{at}"), values)),
        zero if zero.is_null() || zero == "" || zero == false || zero == 0 => {}
        other => drop(values.insert(path.to_owned(), other.to_string())),
    }
}
