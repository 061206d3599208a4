//! Networks, images, keys and the like, which other tools have made and configurations only refer to.

use acceptance_tests::Case;
use acceptance_tests::json::{items, text};
use serde_json::Value;

/// Google chooses the two reserved addresses, so they become `local.address_one` and `local.address_two`.
pub fn build(case: &mut Case) -> &mut Case {
    let file: Value = toml::from_str(include_str!("surroundings.toml")).unwrap();
    for write in items(&file["writes"]) {
        let mut body = write.clone();
        let path = body.as_object_mut().unwrap().remove("to").unwrap();
        case.post(text(&path), body);
    }
    let [one, two] = ["one", "two"].map(|name| case.get(&format!("regions/us-central1/addresses/{name}")));
    let locals = format!("locals {{\n address_one = {}\n address_two = {}\n}}\n", one["address"], two["address"]);
    case.file("surroundings.tf", locals)
}
