//! Disk types, with their sizes and the performance that can be provisioned.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

pub(in crate::compute) struct DiskType {
    pub name: &'static str,
    pub sizes_gb: RangeInclusive<i64>,
    pub default_size_gb: i64,
    /// The default, for types whose IOPS can be chosen.
    pub iops: Option<i64>,
    /// The default, for types whose throughput can be chosen.
    pub throughput: Option<i64>,
}

const fn kind(name: &'static str, sizes_gb: RangeInclusive<i64>, default_size_gb: i64) -> DiskType {
    DiskType { name, sizes_gb, default_size_gb, iops: None, throughput: None }
}

pub(super) const ALL: &[DiskType] = &[
    DiskType { iops: Some(3600), throughput: Some(290), ..kind("hyperdisk-balanced", 4..=65536, 100) },
    DiskType {
        iops: Some(3600),
        throughput: Some(290),
        ..kind("hyperdisk-balanced-high-availability", 4..=65536, 100)
    },
    DiskType { iops: Some(100_000), ..kind("hyperdisk-extreme", 64..=65536, 1000) },
    DiskType { throughput: Some(2400), ..kind("hyperdisk-ml", 4..=65536, 100) },
    DiskType { throughput: Some(180), ..kind("hyperdisk-throughput", 2048..=32768, 2048) },
    kind("local-ssd", 375..=3000, 375),
    kind("pd-balanced", 1..=65536, 100),
    DiskType { iops: Some(100_000), ..kind("pd-extreme", 500..=65536, 1000) },
    kind("pd-ssd", 1..=65536, 100),
    kind("pd-standard", 1..=65536, 500),
];

pub(in crate::compute) fn find(name: &str) -> Option<&'static DiskType> {
    ALL.iter().find(|kind| kind.name == name)
}

impl DiskType {
    pub(super) fn describe(&self) -> Value {
        json!({
            "description": self.name,
            "defaultDiskSizeGb": self.default_size_gb.to_string(),
            "validDiskSize": format!("{}GB-{}GB", self.sizes_gb.start(), self.sizes_gb.end()),
        })
    }
}
