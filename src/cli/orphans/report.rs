//! Giving each disk its status.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::Serialize;

use super::advice;
use super::disk::Disk;
use super::inventory::Inventory;
use super::link::Link;
use super::prices::{Prices, to_cents};
use super::state::States;
use super::sweep::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Orphan,
    OutlivesVm,
    Managed,
    Claimed,
}

impl Status {
    pub const ALL: [Self; 4] = [Self::Orphan, Self::OutlivesVm, Self::Managed, Self::Claimed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Orphan => "orphan",
            Self::OutlivesVm => "outlives-vm",
            Self::Managed => "managed",
            Self::Claimed => "claimed",
        }
    }
}

#[derive(Debug)]
pub(super) struct Row {
    pub disk: Disk,
    pub status: Status,
    /// The names of the VMs that the disk would outlive.
    pub vms: Box<[Box<str>]>,
    pub address: Option<String>,
    pub advice: Option<String>,
    pub monthly_cost: Option<f64>,
    /// Some instance groups near the disk could not be listed.
    pub owner_unknown: bool,
    /// Set on orphans by a sweep.
    pub sweep: Option<Outcome>,
}

#[derive(Debug)]
pub(super) struct Report {
    pub rows: Vec<Row>,
    pub prices: Prices,
    pub made_at: Timestamp,
    /// What could not be listed.
    pub problems: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub(super) struct Total {
    pub disks: usize,
    pub size_gb: u64,
    pub monthly_cost: f64,
    /// How many of the disks have no estimate.
    pub unpriced: usize,
}

impl Row {
    /// False once a sweep has deleted the disk, or found it gone.
    pub fn exists(&self) -> bool {
        !matches!(self.sweep, Some(Outcome::Deleted { .. } | Outcome::Gone))
    }
}

impl Report {
    pub fn new(prices: Prices, made_at: Timestamp) -> Self {
        Self { rows: Vec::new(), prices, made_at, problems: Vec::new() }
    }

    pub fn add(&mut self, inventory: Inventory, states: &States) {
        let Inventory { disks, attachments, groups, .. } = inventory;
        self.rows.reserve_exact(disks.len());
        for disk in disks {
            let attachments = attachments.get(&disk.link).map_or(&[][..], Vec::as_slice);
            // A shared disk goes only if every VM would take it, and Google ignores the flag on a read-only one.
            let lasting = || attachments.iter().filter(|attachment| !attachment.auto_delete || attachment.read_only);
            let is_listed = |vm: &Link| attachments.iter().any(|attachment| attachment.vm == *vm);
            let unlisted_vms = disk.users.iter().filter(|vm| !is_listed(vm));
            let vms = lasting().map(|attachment| &attachment.vm).chain(unlisted_vms);
            let vms: Box<[_]> = vms.map(|vm| vm.name.clone()).collect();
            let mention = states.mentions(&disk.link).min_by_key(|mention| mention.role);
            let status = if !vms.is_empty() {
                Status::OutlivesVm
            } else if !attachments.is_empty() {
                continue;
            } else if mention.is_some() {
                Status::Managed
            } else if disk.belongs_to_kubernetes() || groups.claim(&disk.link) {
                Status::Claimed
            } else {
                Status::Orphan
            };
            let address = mention.map(|mention| mention.address.clone());
            let advice = lasting().next().map(|attachment| advice::for_attachment(&disk, attachment, states));
            let monthly_cost = self.prices.monthly_cost(&disk);
            let owner_unknown = groups.may_miss(&disk.link);
            self.rows.push(Row { disk, status, vms, address, advice, monthly_cost, owner_unknown, sweep: None });
        }
    }

    /// Puts the largest first.
    pub fn sort(&mut self) {
        self.rows.sort_unstable_by(|left, right| {
            (Reverse(left.disk.size_gb), &left.disk.link).cmp(&(Reverse(right.disk.size_gb), &right.disk.link))
        });
        // One project can be named twice, by its id and by its number.
        self.rows.dedup_by(|left, right| left.disk.link == right.disk.link);
    }

    /// The rows whose disks still exist.
    pub fn remaining(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.exists())
    }

    pub fn total(&self, status: Status) -> Total {
        Total::of(self.remaining().filter(|row| row.status == status))
    }
}

impl Total {
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        rows.into_iter().fold(Self::default(), |total, row| Self {
            disks: total.disks + 1,
            size_gb: total.size_gb.saturating_add(row.disk.size_gb),
            monthly_cost: to_cents(total.monthly_cost + row.monthly_cost.unwrap_or_default()),
            unpriced: total.unpriced + usize::from(row.monthly_cost.is_none()),
        })
    }
}
