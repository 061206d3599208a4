//! What the delete of a replacement leaves for the create, since nothing in the protocol links the two.
//!
//! It lasts for one apply. If the create comes in a later one, the next plan restores what is declared.

use std::collections::{HashMap, HashSet};

use super::attachment::Attachment;
use crate::model::{Diagnostic, link};
use crate::resources::address::Address;
use crate::resources::job::Job;

#[derive(Default)]
pub struct Handover {
    /// By the id of the instance or disk that is about to be made.
    pub attachments: HashMap<String, Vec<Kept>>,
    /// Disks made by an instance that has just been replaced, which its successor may take whatever its name.
    pub released: HashSet<String>,
    /// The disks whose own flag this apply has changed.
    flags: Vec<(String, bool)>,
}

#[derive(Clone)]
pub struct Kept {
    pub attachment: Attachment,
    /// Whether to attach it even if the new configuration does not mention it.
    pub is_restored: bool,
}

impl Handover {
    /// Notes a disk's new flag for the attachments that are yet to be restored, and names the objects they wait for.
    pub fn reflag(&mut self, disk: &str, auto_delete: bool) -> Vec<String> {
        self.flags.push((disk.to_owned(), auto_delete));
        let has_it = |kept: &[Kept]| kept.iter().any(|kept| kept.attachment.disk == disk);
        self.attachments.iter().filter(|(_, kept)| has_it(kept)).map(|(id, _)| id.clone()).collect()
    }
}

pub fn collect(job: &Job, id: &Address) -> Vec<Kept> {
    let handover = job.session.handover.lock();
    let mut all = handover.attachments.get(&id.to_string()).cloned().unwrap_or_default();
    for Kept { attachment, .. } in &mut all {
        if let Some((_, flag)) = handover.flags.iter().find(|(disk, _)| *disk == attachment.disk) {
            attachment.auto_delete = *flag;
        }
    }
    all
}

/// The new object exists and must not be tainted over this, so a failure is a warning.
pub async fn restore(job: &Job, attachment: &Attachment, instance: &Address) {
    if let Err(failure) = attachment.restore(job, instance).await {
        let (disk, instance) = (link::name(&attachment.disk), instance.name());
        job.warn(
            Diagnostic::warning(format!("The disk {disk:?} was not attached to {instance:?} again"))
                .detail(failure.to_string())
                .advice("If Terraform manages the attachment, the next apply restores it. Otherwise attach the disk by hand."),
        );
    }
}
