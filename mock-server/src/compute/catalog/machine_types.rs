//! Machine types: the predefined ones of the common series, and custom shapes.

use std::sync::LazyLock;

use serde_json::{Value, json};

pub(in crate::compute) struct Series {
    pub name: &'static str,
    pub platform: &'static str,
    pub default_disk_type: &'static str,
    cpu_counts: &'static [u32],
    /// MB for every ten CPUs of a `standard`, `highmem` and `highcpu` type; zero where there is no such type.
    memory: [u32; 3],
}

const fn series(
    name: &'static str,
    platform: &'static str,
    default_disk_type: &'static str,
    cpu_counts: &'static [u32],
    memory: [u32; 3],
) -> Series {
    Series { name, platform, default_disk_type, cpu_counts, memory }
}

const USUAL_MEMORY: [u32; 3] = [40960, 81920, 10240];
const SERIES: &[Series] = &[
    series("a2", "Intel Cascade Lake", "pd-standard", &[], [0; 3]),
    series("c2", "Intel Cascade Lake", "pd-standard", &[4, 8, 16, 30, 60], [40960, 0, 0]),
    series("c2d", "AMD Milan", "pd-standard", &[2, 4, 8, 16, 32, 56, 112], [40960, 81920, 20480]),
    series("c3", "Intel Sapphire Rapids", "pd-balanced", &[4, 8, 22, 44, 88, 176], [40960, 81920, 20480]),
    series("c3d", "AMD Genoa", "pd-balanced", &[4, 8, 16, 30, 60, 90, 180], [40960, 81920, 20480]),
    series("c4", "Intel Emerald Rapids", "hyperdisk-balanced", &[2, 4, 8, 16, 32, 48, 96], [38400, 79360, 20480]),
    series("c4a", "Google Axion", "hyperdisk-balanced", &[1, 2, 4, 8, 16, 32, 48, 64], [40960, 81920, 20480]),
    series("e2", "Intel Broadwell", "pd-standard", &[2, 4, 8, 16, 32], USUAL_MEMORY),
    series("g2", "Intel Cascade Lake", "pd-balanced", &[4, 8, 12, 16, 32], [40960, 0, 0]),
    series("n1", "Intel Haswell", "pd-standard", &[1, 2, 4, 8, 16, 32, 64, 96], [38400, 66560, 9216]),
    series("n2", "Intel Cascade Lake", "pd-standard", &[2, 4, 8, 16, 32, 48, 64, 80, 96], USUAL_MEMORY),
    series("n2d", "AMD Milan", "pd-standard", &[2, 4, 8, 16, 32, 48, 64, 80, 96], USUAL_MEMORY),
    series("n4", "Intel Emerald Rapids", "hyperdisk-balanced", &[2, 4, 8, 16, 32, 48, 64, 80], [40960, 81920, 20480]),
    series("t2a", "Ampere Altra", "pd-standard", &[1, 2, 4, 8, 16, 32, 48], [40960, 0, 0]),
    series("t2d", "AMD Milan", "pd-standard", &[1, 2, 4, 8, 16, 32, 48, 60], [40960, 0, 0]),
];

/// The types that follow no pattern: name, series, CPUs, MB of memory and bundled local SSDs.
const IRREGULAR: &[(&str, &str, u32, u32, u32)] = &[
    ("a2-highgpu-1g", "a2", 12, 87040, 0),
    ("c3-standard-4-lssd", "c3", 4, 16384, 1),
    ("c3-standard-8-lssd", "c3", 8, 32768, 2),
    ("c3d-standard-8-lssd", "c3d", 8, 32768, 1),
    ("e2-medium", "e2", 2, 4096, 0),
    ("e2-micro", "e2", 2, 1024, 0),
    ("e2-small", "e2", 2, 2048, 0),
    ("f1-micro", "n1", 1, 614, 0),
    ("g1-small", "n1", 1, 1740, 0),
];

#[derive(Clone)]
pub(in crate::compute) struct MachineType {
    pub name: String,
    pub series: &'static Series,
    pub bundled_ssds: u32,
    cpus: u32,
    memory_mb: u32,
}

pub(super) static PREDEFINED: LazyLock<Vec<MachineType>> = LazyLock::new(|| {
    let mut types = Vec::new();
    for series in SERIES {
        for (class, memory) in ["standard", "highmem", "highcpu"].into_iter().zip(series.memory) {
            types.extend(series.cpu_counts.iter().filter(|_| memory > 0).map(|&cpus| {
                let name = format!("{}-{class}-{cpus}", series.name);
                MachineType { name, series, bundled_ssds: 0, cpus, memory_mb: memory * cpus / 10 }
            }));
        }
        for &(name, _, cpus, memory_mb, bundled_ssds) in IRREGULAR.iter().filter(|odd| odd.1 == series.name) {
            types.push(MachineType { name: name.to_owned(), series, bundled_ssds, cpus, memory_mb });
        }
    }
    types
});

pub(in crate::compute) fn find(name: &str) -> Option<MachineType> {
    PREDEFINED.iter().find(|machine| machine.name == name).cloned().or_else(|| custom(name))
}

/// Reads `[SERIES-]custom-CPUS-MB[-ext]`.
fn custom(name: &str) -> Option<MachineType> {
    let (prefix, shape) = name.split_once("custom-")?;
    let series_name = if prefix.is_empty() { "n1" } else { prefix.strip_suffix('-')? };
    let customisable = ["n1", "n2", "n2d", "n4", "e2", "g2"].contains(&series_name);
    let series = SERIES.iter().find(|series| series.name == series_name).filter(|_| customisable)?;
    let (cpus, memory) = shape.strip_suffix("-ext").unwrap_or(shape).split_once('-')?;
    let cpus: u32 = if series_name == "e2" && is_shared_size(cpus) { 2 } else { cpus.parse().ok()? };
    let memory_mb: u32 = memory.parse().ok()?;
    let cpus_fit = (1..=128).contains(&cpus) && (cpus.is_multiple_of(2) || (cpus == 1 && series_name == "n1"));
    let memory_fits = || memory_mb >= 512 * cpus && (memory_mb <= 8192 * cpus || name.ends_with("-ext"));
    (cpus_fit && memory_fits() && memory_mb.is_multiple_of(256)).then(|| MachineType {
        name: name.to_owned(),
        series,
        bundled_ssds: 0,
        cpus,
        memory_mb,
    })
}

fn is_shared_size(word: &str) -> bool {
    matches!(word, "micro" | "small" | "medium")
}

impl MachineType {
    /// The name that an instance reports: a custom shape becomes the predefined type that it equals.
    pub fn reported_name(&self) -> &str {
        let shape = |machine: &Self| {
            (machine.series.name, machine.cpus, machine.memory_mb, machine.bundled_ssds, machine.is_shared_core())
        };
        let equal = PREDEFINED.iter().find(|machine| !machine.is_shared_core() && shape(machine) == shape(self));
        &equal.unwrap_or(self).name
    }

    fn is_shared_core(&self) -> bool {
        self.name.split('-').any(is_shared_size)
    }

    pub fn max_disks(&self) -> usize {
        if self.is_shared_core() { 16 } else { 128 }
    }

    pub fn max_total_disk_gb(&self) -> i64 {
        if self.is_shared_core() { 3072 } else { 263_168 }
    }

    /// The model of the one GPU that comes with this type.
    pub fn bundled_gpu(&self) -> Option<&'static str> {
        match self.series.name {
            "a2" => Some("nvidia-tesla-a100"),
            "g2" => Some("nvidia-l4"),
            _ => None,
        }
    }

    pub(super) fn describe(&self) -> Value {
        let gpu = |model| json!([{ "guestAcceleratorType": model, "guestAcceleratorCount": 1 }]);
        let ssds = json!({ "defaultInterface": "NVME", "partitionCount": self.bundled_ssds });
        json!({
            "description": format!("{} vCPUs, {} GB RAM", self.cpus, f64::from(self.memory_mb) / 1024.0),
            "guestCpus": self.cpus,
            "memoryMb": self.memory_mb,
            "imageSpaceGb": 0,
            "isSharedCpu": self.is_shared_core(),
            "maximumPersistentDisks": self.max_disks(),
            "maximumPersistentDisksSizeGb": self.max_total_disk_gb().to_string(),
            "accelerators": self.bundled_gpu().map(gpu),
            "bundledLocalSsds": (self.bundled_ssds > 0).then_some(ssds),
        })
    }
}
