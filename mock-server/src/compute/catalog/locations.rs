//! Regions and zones.

use serde_json::{Value, json};

use crate::compute::paths;
use crate::error::{ApiError, ApiResult};

pub(in crate::compute) struct Region {
    pub name: &'static str,
    zone_letters: &'static str,
    /// The second byte of the region's range in an auto mode network.
    pub auto_range: u8,
}

const fn region_of(name: &'static str, zone_letters: &'static str, auto_range: u8) -> Region {
    Region { name, zone_letters, auto_range }
}

/// In name order, which paging relies on.
pub(in crate::compute) const REGIONS: &[Region] = &[
    region_of("asia-east1", "abc", 140),
    region_of("asia-northeast1", "abc", 146),
    region_of("asia-south1", "abc", 160),
    region_of("asia-southeast1", "abc", 148),
    region_of("australia-southeast1", "abc", 152),
    region_of("europe-north1", "abc", 166),
    region_of("europe-west1", "bcd", 132),
    region_of("europe-west2", "abc", 154),
    region_of("europe-west3", "abc", 156),
    region_of("europe-west4", "abc", 164),
    region_of("northamerica-northeast1", "abc", 162),
    region_of("southamerica-east1", "abc", 158),
    region_of("us-central1", "abcf", 128),
    region_of("us-east1", "bcd", 142),
    region_of("us-east4", "abc", 150),
    region_of("us-west1", "abc", 138),
    region_of("us-west2", "abc", 168),
];

impl Region {
    fn zones(&self) -> impl Iterator<Item = String> {
        self.zone_letters.chars().map(|letter| format!("{}-{letter}", self.name))
    }
}

pub(in crate::compute) fn zones() -> impl Iterator<Item = String> {
    REGIONS.iter().flat_map(Region::zones)
}

/// `global`, every `regions/R` and every `zones/Z`, in that order.
pub(in crate::compute) fn scopes() -> impl Iterator<Item = String> {
    let regions = REGIONS.iter().map(|region| format!("regions/{}", region.name));
    ["global".to_owned()].into_iter().chain(regions).chain(zones().map(|zone| format!("zones/{zone}")))
}

fn find_region(name: &str) -> Option<&'static Region> {
    REGIONS.iter().find(|region| region.name == name)
}

fn find_zone(name: &str) -> Option<&'static Region> {
    find_region(name.rsplit_once('-')?.0).filter(|region| region.zones().any(|zone| zone == name))
}

pub(in crate::compute) fn check_scope(scope: &str) -> ApiResult<()> {
    let (field, name) = match scope.split_once('/') {
        Some(("zones", zone)) if find_zone(zone).is_none() => ("zone", zone),
        Some(("regions", region)) if find_region(region).is_none() => ("region", region),
        _ => return Ok(()),
    };
    Err(ApiError::invalid(format!("Invalid value for field '{field}': '{name}'. Unknown {field}.")))
}

pub(super) fn zone(project: &str, name: &str) -> Option<Value> {
    Some(json!({
        "description": name,
        "status": "UP",
        "region": paths::link(&format!("projects/{project}/regions/{}", find_zone(name)?.name)),
        "availableCpuPlatforms": ["Intel Skylake", "Intel Cascade Lake", "Intel Ice Lake", "AMD Milan"],
    }))
}

pub(super) fn region(project: &str, name: &str) -> Option<Value> {
    let zones = find_region(name)?.zones().map(|zone| paths::link(&format!("projects/{project}/zones/{zone}")));
    Some(json!({ "description": name, "status": "UP", "zones": zones.collect::<Vec<_>>() }))
}
