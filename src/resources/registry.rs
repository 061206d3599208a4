//! Which handler serves which schema. A schema that is not listed needs none.

use super::handler::{Handler, Ordinary};
use super::{client_config, compute};
use crate::model::Schema;
use crate::model::catalog::{self, data, ephemeral};

static HANDLERS: &[(&Schema, &dyn Handler)] = &[
    (&catalog::compute_attached_disk::SCHEMA, &compute::AttachedDisk),
    (&catalog::compute_disk::SCHEMA, &compute::Disk),
    (&catalog::compute_instance::SCHEMA, &compute::Instance),
    (&catalog::compute_region_disk::SCHEMA, &compute::Disk),
    (&data::client_config::SCHEMA, &client_config::ClientConfig),
    (&ephemeral::client_config::SCHEMA, &client_config::ClientConfig),
];

pub fn handler(schema: &Schema) -> &'static dyn Handler {
    HANDLERS.iter().find(|(served, _)| served.is(schema)).map_or(&Ordinary, |(_, handler)| *handler)
}
