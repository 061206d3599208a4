//! `google_compute_address` as a data source, whose `users` is one string.

use serde_json::Value as Json;

use crate::model::catalog::data::compute_address::USERS;
use crate::model::decode::Occasion;
use crate::model::{Object, Schema};
use crate::resources::compute::items;
use crate::resources::handler::{Handler, Ordinary};

pub struct ReservedAddress;

impl Handler for ReservedAddress {
    fn decode(&self, schema: &Schema, remote: &Json, known: &Object, occasion: Occasion) -> Object {
        let users: Vec<_> = items(remote, "users").iter().filter_map(Json::as_str).collect();
        Ordinary.decode(schema, remote, known, occasion).with(USERS, (!users.is_empty()).then(|| users.join(",")))
    }
}
