//! An instance's state, part of which is in the disks that it made.

use futures_util::future::try_join_all;
use serde_json::Value as Json;

use super::declared::Declared;
use super::{interfaces, metadata, own_disks, review};
use crate::api;
use crate::model::catalog::compute_instance::{self as instance, attached_disk, network_interface};
use crate::model::decode::{self, Occasion};
use crate::model::pairing::Match;
use crate::model::{Object, Value, link};
use crate::resources::address::Address;
use crate::resources::compute::attachment::{Attachment, same_disk};
use crate::resources::compute::{items, notes, text};
use crate::resources::failure::Result;
use crate::resources::job::Job;

pub async fn state(job: &Job, remote: &Json, known: &Object, occasion: Occasion) -> Result<Object> {
    let declared = Declared::all(known);
    let completed = items(remote, "disks").iter().map(|entry| with_parameters(job, entry, &declared, occasion));
    let mut whole = remote.clone();
    whole["disks"] = try_join_all(completed).await?.into();
    interfaces::forget_disabled_records(&mut whole);
    let mut state = decode::resource(&job.schema.block, &whole, known, occasion);

    if occasion == Occasion::Import {
        // A generated configuration may name only one of the two.
        let inline = state
            .blocks_mut(instance::ATTACHED_DISK)
            .filter(|block| block.get(attached_disk::INITIALIZE_PARAMS).is_some());
        inline.for_each(|block| block.set(attached_disk::SOURCE, Value::Null));
    } else if occasion != Occasion::Data {
        let blocks = state.get(instance::ATTACHED_DISK).into_iter().zip(review::pairs(known, &state));
        let declared: Vec<_> = blocks.filter(|(_, pair)| *pair != Match::New).map(|(block, _)| block.clone()).collect();
        state.set(instance::ATTACHED_DISK, declared);
    }
    for interface in state.blocks_mut(instance::NETWORK_INTERFACE) {
        let project =
            link::part(interface.text(network_interface::SUBNETWORK), "projects").unwrap_or_default().to_owned();
        interface.set(network_interface::SUBNETWORK_PROJECT, project);
    }
    if known.get(instance::DESIRED_STATUS).is_some() {
        state.set(instance::DESIRED_STATUS, text(remote, "status"));
    }
    metadata::observe(remote, known, occasion, &mut state);

    let flagged =
        Attachment::all(remote).into_iter().filter(|attachment| attachment.is_doomed() && !attachment.is_boot);
    job.private().flagged = flagged.map(|attachment| attachment.disk).collect();
    Ok(state)
}

/// Google never returns `initializeParams`, so they are rebuilt from the disk.
async fn with_parameters(job: &Job, entry: &Json, declared: &[Declared<'_>], occasion: Occasion) -> Result<Json> {
    let (source, is_boot) = (text(entry, "source"), entry["boot"] == true);
    let is_its_block = |block: &&Declared| match block.index {
        None => is_boot,
        Some(_) => block.is_inline() && block.disk().is_some_and(|disk| same_disk(&disk, source)),
    };
    let block = declared.iter().find(is_its_block);
    let mut entry = entry.clone();
    if source.is_empty() || (block.is_none() && occasion != Occasion::Import) {
        return Ok(entry);
    }
    let disk = match job.find(&Address::linked(source)).await {
        Err(failure) if failure.is(api::Error::is_forbidden) => None,
        found => found?,
    };
    let instance = declared.first().map(|boot| boot.instance.text(instance::NAME));
    entry["initializeParams"] = match (disk, block) {
        (Some(disk), _) if block.is_some() || notes::read(&disk, notes::INSTANCE) == instance => {
            own_disks::parameters_of(disk)
        }
        // A role may read instances and not disks. What was last known then stands.
        (None, Some(block)) => block.entry()["initializeParams"].take(),
        _ => Json::Null,
    };
    Ok(entry)
}
