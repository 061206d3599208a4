//! The `log_config` of subnetworks and firewall rules. Here the block comes and goes; Google keeps it, with a switch.

use serde_json::{Value as Json, json};

use crate::model::decode::{self, Occasion};
use crate::model::{Object, Schema, encode};

const FIELD: &str = "logConfig";

pub fn decode(schema: &Schema, remote: &Json, known: &Object, occasion: Occasion) -> Object {
    let mut remote = remote.clone();
    if remote[FIELD]["enable"] != true {
        encode::take(&mut remote, &[FIELD]);
    }
    decode::resource(&schema.block, &remote, known, occasion)
}

pub fn switch_off(body: &mut Json) {
    encode::put(body, &[FIELD], json!({"enable": false}));
}
