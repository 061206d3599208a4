//! Deletes an instance. Google takes every disk whose flag is on at that moment, so those that must stay are cleared first.

use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use serde_json::Value as Json;

use super::declared::Declared;
use super::own_disks;
use crate::api;
use crate::model::catalog::compute_instance::{self as instance, attached_disk as block};
use crate::model::private::Passing;
use crate::model::{Diagnostic, Object, guards, link};
use crate::resources::address::Address;
use crate::resources::compute::attachment::{Attachment, same_disk};
use crate::resources::compute::handover::Kept;
use crate::resources::compute::{disk, items, last_snapshot, names, notes, text};
use crate::resources::failure::{Result, unless_gone};
use crate::resources::job::Job;
use crate::resources::life_cycle::delete::Purpose;

enum Fate {
    /// With the disk, if it can be read.
    Deleted(Option<Json>),
    /// With the reason.
    Kept(&'static str),
}

const NOT_A_DESTROY: &str = "Only a plain destroy deletes data disks, and this is a replacement or cannot be told from one. \
                             A successor that is made in this apply attaches them. If there is none, nothing does, and \
                             `terraform-provider-gcp orphans` finds them.";

pub async fn run(job: &Job, prior: &Object, remote: &Json, purpose: &Purpose) -> Result<()> {
    // It may have been protected since the last refresh, and nothing must be prepared for a delete that cannot happen.
    let live = prior.clone().with(instance::DELETION_PROTECTION, remote["deletionProtection"] == true);
    if let Some(refusal) = guards::protection(job.schema, &live) {
        return Err(refusal.into());
    }
    let address = Address::of(job.schema, prior);
    let flagged: Vec<_> = Attachment::all(remote).into_iter().filter(Attachment::is_doomed).collect();
    let fates = try_join_all(flagged.iter().map(|attachment| fate(job, attachment, purpose))).await?;
    let (mut doomed, mut spared) = (Vec::new(), Vec::new());
    for (attachment, fate) in flagged.iter().zip(fates) {
        match fate {
            Fate::Deleted(disk) => doomed.push((attachment, disk)),
            Fate::Kept(reason) => spared.push((attachment, reason)),
        }
    }
    try_join_all(doomed.iter().map(|(attachment, disk)| snapshot_if_asked(job, prior, attachment, disk.as_ref())))
        .await?;

    let mut cleared = Vec::new();
    let prepared = async {
        for (attachment, _) in &spared {
            // A write that fails may still take effect.
            cleared.push(*attachment);
            attachment.set_auto_delete(job, false).await?;
        }
        if job.tried_a_write() { confirm(job, &address, &doomed).await } else { Ok(()) }
    };
    if let Err(failure) = prepared.await {
        restore_flags(job, &cleared, false).await;
        return Err(failure);
    }
    if let Err(failure) = unless_gone(job.write(address.delete()).await) {
        restore_flags(job, &cleared, failure.is(api::Error::may_have_happened)).await;
        return Err(failure);
    }

    report_kept(job, &address, &spared);
    join_all(doomed.iter().map(|(attachment, disk)| see_off(job, attachment, disk.as_ref()))).await;
    if let Purpose::Replacement(passing) = purpose {
        hand_over(job, prior, remote, passing).await;
    }
    Ok(())
}

async fn fate(job: &Job, attachment: &Attachment, purpose: &Purpose) -> Result<Fate> {
    if let Purpose::Replacement(passing) = purpose {
        if !attachment.is_boot {
            return Ok(Fate::Kept(NOT_A_DESTROY));
        }
        if passing.successor_disks.iter().any(|disk| same_disk(disk, &attachment.disk)) {
            return Ok(Fate::Kept("The new instance uses it."));
        }
    }
    let disk = match job.find(&Address::linked(&attachment.disk)).await {
        Ok(Some(disk)) => disk,
        Err(failure) if !(attachment.is_boot && failure.is(api::Error::is_forbidden)) => return Err(failure),
        _ => return Ok(Fate::Deleted(None)),
    };
    if notes::read(&disk, notes::DELETION_POLICY).is_some() {
        return Ok(Fate::Kept("Its own deletion_policy forbids deleting it."));
    }
    let has_other_users =
        items(&disk, "users").iter().filter_map(Json::as_str).any(|user| Address::linked(user) != attachment.instance);
    if has_other_users
        && Attachment::of_disk(job, &disk).await?.iter().any(|other| other.instance != attachment.instance)
    {
        return Ok(Fate::Kept("Another instance uses it."));
    }
    Ok(Fate::Deleted(Some(disk)))
}

fn block_of<'a>(prior: &'a Object, attachment: &Attachment) -> Option<Declared<'a>> {
    Declared::all(prior)
        .into_iter()
        .find(|declared| declared.disk().is_some_and(|disk| same_disk(&disk, &attachment.disk)))
}

async fn snapshot_if_asked(job: &Job, prior: &Object, attachment: &Attachment, disk: Option<&Json>) -> Result<()> {
    let Some(disk) = disk else { return Ok(()) };
    let declared = block_of(prior, attachment);
    let by_block = declared.is_some_and(|declared| declared.block.is_on(block::CREATE_SNAPSHOT_BEFORE_DESTROY));
    match notes::read(disk, notes::SNAPSHOT).or(by_block.then(|| text(disk, "name"))) {
        Some(prefix) => last_snapshot::take(job, disk, prefix, declared.and_then(|declared| declared.own_key())).await,
        None => Ok(()),
    }
}

/// Reads the flags back, since they alone decide what Google deletes.
async fn confirm(job: &Job, address: &Address, doomed: &[(&Attachment, Option<Json>)]) -> Result<()> {
    let Some(remote) = job.find(address).await? else { return Ok(()) };
    let is_unexpected = |now: &Attachment| now.is_doomed() && !doomed.iter().any(|(doomed, _)| doomed.disk == now.disk);
    let unexpected: Vec<_> =
        Attachment::all(&remote).into_iter().filter(is_unexpected).map(|attachment| attachment.disk).collect();
    if unexpected.is_empty() {
        return Ok(());
    }
    let error = Diagnostic::error(format!("The instance {:?} was not deleted, to keep its disks", address.name()))
        .detail(format!(
            "auto_delete is on for {}, which this delete must not take. Something else may be changing it.",
            names(unexpected)
        ));
    Err(error.advice("Apply again.").into())
}

async fn restore_flags(job: &Job, cleared: &[&Attachment], delete_may_go_on: bool) {
    let job = job.cleanup(Duration::from_mins(5));
    let mut still_cleared = Vec::new();
    for attachment in cleared {
        // Turning a flag on under a delete that is still running could lose the disk.
        if delete_may_go_on || attachment.set_auto_delete(&job, true).await.is_err() {
            still_cleared.push(&attachment.disk);
        }
    }
    if !still_cleared.is_empty() {
        let warning = Diagnostic::warning(format!("auto_delete is still off for {}", names(still_cleared)));
        job.warn(
            warning.detail("It was cleared to keep the disks through the delete. The next apply sets it as declared."),
        );
    }
}

fn report_kept(job: &Job, instance: &Address, spared: &[(&Attachment, &'static str)]) {
    let mut reasons: Vec<_> = spared.iter().map(|(_, reason)| *reason).collect();
    reasons.sort_unstable();
    reasons.dedup();
    for reason in reasons {
        let disks = names(spared.iter().filter(|(_, own)| *own == reason).map(|(attachment, _)| &attachment.disk));
        job.warn(
            Diagnostic::warning(format!("Kept when the instance {:?} was deleted: {disks}", instance.name()))
                .detail(reason),
        );
    }
}

/// Waits until the disk is gone, so that its name is free.
async fn see_off(job: &Job, attachment: &Attachment, disk: Option<&Json>) {
    let Some(disk) = disk else { return };
    let address = Address::linked(&attachment.disk);
    let gone = async {
        let Some(left) = disk::wait_until_deleted(job, &address).await?.filter(|left| left["id"] == disk["id"]) else {
            return Ok(());
        };
        // Google may ignore the flag on a regional disk. For any other to survive, somebody must have wanted it.
        if left.get("region").is_some() && Attachment::of_disk(job, &left).await?.is_empty() {
            return disk::delete_detached(job, &address).await;
        }
        Err(Diagnostic::error("Google has not deleted it")
            .detail("Its flag or its users may have just changed.")
            .into())
    };
    if let Err(failure) = gone.await {
        let warning = Diagnostic::warning(format!("The disk {:?} may have outlived its instance", address.name()));
        job.warn(warning.detail(failure.to_string()).advice("`terraform-provider-gcp orphans` shows whether it has."));
    }
}

async fn hand_over(job: &Job, prior: &Object, remote: &Json, passing: &Passing) {
    let successor = passing.successor.clone().unwrap_or_else(|| job.schema.id_of(prior));
    let is_reachable = |disk: &str| match (link::part(disk, "zones"), link::part(&successor, "zones")) {
        (Some(own), Some(wanted)) => own == wanted,
        (_, wanted) => link::part(disk, "regions") == wanted.map(link::region_of),
    };
    let (mut kept, mut released) = (Vec::new(), Vec::new());
    for mut attachment in
        Attachment::all(remote).into_iter().filter(|attachment| !attachment.is_boot && is_reachable(&attachment.disk))
    {
        let declared = block_of(prior, &attachment);
        let is_retained = passing.retained_disks.iter().any(|disk| same_disk(disk, &attachment.disk));
        // A flag that a block managed is for the new block to state.
        attachment.auto_delete &= declared.is_none_or(|declared| declared.claim().auto_delete.is_none());
        released.extend(declared.filter(Declared::is_inline).and_then(|declared| declared.disk()));
        kept.push(Kept { attachment, is_restored: declared.is_none() || is_retained });
    }

    // Under another name, the successor must find its disks even if it is made in a later run.
    if link::name(&successor) != prior.text(instance::NAME) {
        for path in &released {
            if let Ok(Some(disk)) = job.find(&Address::linked(path)).await {
                // If this fails, the successor does it.
                let _ = own_disks::relabel(job, &disk, None, Some(link::name(&successor))).await;
            }
        }
    }
    let mut handover = job.session.handover.lock();
    handover.attachments.insert(successor, kept);
    handover.released.extend(released);
}
