//! Finds, while planning, a disk and an attachment that disagree on `auto_delete`.
//!
//! Neither sees the other's configuration, but one process plans both, and whichever comes second finds the first
//! here. Only diagnostics depend on this, never a planned value. An apply checks again, against the disk's label.

use std::collections::{BTreeMap, HashMap};

use crate::model::{Diagnostic, link};

#[derive(Clone, Copy)]
pub struct Claim {
    pub auto_delete: Option<bool>,
    pub is_read_only: bool,
}

#[derive(Default)]
struct Stated {
    wish: Option<bool>,
    /// The disk has safeguards that are not in its labels yet.
    is_unguarded: bool,
    claims: BTreeMap<String, Claim>,
}

#[derive(Default)]
pub struct Wishes(HashMap<String, Stated>);

impl Wishes {
    pub fn of_disk(&mut self, disk: &str, wish: Option<bool>, is_unguarded: bool) -> Option<Diagnostic> {
        if wish.is_none() && !is_unguarded {
            return None;
        }
        let stated = self.0.entry(disk.to_owned()).or_default();
        (stated.wish, stated.is_unguarded) = (wish, is_unguarded);
        stated.claims.iter().find_map(|(claimant, claim)| contradiction(link::name(disk), wish?, claimant, *claim))
    }

    /// `claimant` names the attachment in a message.
    pub fn of_attachment(&mut self, disk: &str, claimant: &str, claim: Claim) -> Option<Diagnostic> {
        let stated = self.0.entry(disk.to_owned()).or_default();
        stated.claims.insert(claimant.to_owned(), claim);
        contradiction(link::name(disk), stated.wish?, claimant, claim)
    }

    /// The warning for turning the flag on for a disk whose safeguards an instance cannot see yet.
    pub fn unguarded(&self, disk: &str) -> Option<Diagnostic> {
        self.0.get(disk).filter(|stated| stated.is_unguarded).map(|_| {
            Diagnostic::warning(format!("The safeguards of disk {:?} are not recorded on it yet", link::name(disk)))
                .detail("Until they are, a destroy of its instance ignores its deletion_policy and create_snapshot_before_destroy.")
                .advice("Apply once more after this, which records them in the disk's labels.")
        })
    }
}

pub fn contradiction(disk: &str, wish: bool, claimant: &str, claim: Claim) -> Option<Diagnostic> {
    let (says, advice) = match claim.auto_delete {
        Some(stated) if stated != wish => {
            (format!("auto_delete = {stated}"), "Make them agree, or set auto_delete in one place only.")
        }
        None if wish && claim.is_read_only => ("mode = \"READ_ONLY\"".to_owned(), READ_ONLY),
        _ => return None,
    };
    let error = Diagnostic::error(format!("Contradictory auto_delete for disk {disk:?}"));
    Some(
        error
            .detail(format!("The disk {disk:?} says auto_delete = {wish}, but {claimant} says {says}."))
            .advice(advice),
    )
}

const READ_ONLY: &str =
    "Google never deletes a disk that is attached read-only. Remove auto_delete, or use READ_WRITE.";

/// The error for an attachment that contradicts itself.
pub fn read_only(claim: Claim) -> Option<Diagnostic> {
    let error = || Diagnostic::error("auto_delete = true cannot go with mode = \"READ_ONLY\"").advice(READ_ONLY);
    (claim.is_read_only && claim.auto_delete == Some(true)).then(error)
}

/// The warning for turning the flag on from outside an instance's own block.
pub fn official_deletes_on_replacement(disk: Option<&str>) -> Diagnostic {
    let disk = disk.map_or("A disk".to_owned(), |disk| format!("The disk {:?}", link::name(disk)));
    Diagnostic::warning(format!("{disk} will be deleted with its instance"))
        .detail(
            "This provider keeps it when it replaces the instance. If hashicorp/google manages the instance, a \
             replacement deletes the disk too.",
        )
        .advice("Manage the instance with this provider, and clear auto_delete before going back.")
}
