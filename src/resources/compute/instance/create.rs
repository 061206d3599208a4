//! Makes an instance, with the disks that its predecessor left.

use futures_util::future::try_join_all;
use serde_json::Value as Json;

use super::declared::Declared;
use super::{interfaces, metadata, own_disks, power};
use crate::api;
use crate::model::catalog::compute_instance::{self as instance, attached_disk as block};
use crate::model::link::Scope;
use crate::model::{Diagnostic, Object, encode, link};
use crate::resources::address::Address;
use crate::resources::compute::attachment::{self, same_disk};
use crate::resources::compute::handover::{self, Kept};
use crate::resources::compute::{disk, items};
use crate::resources::failure::Result;
use crate::resources::job::{Creation, Job};

/// One persistent disk of the new instance.
struct Prepared {
    entry: Json,
    path: String,
    is_new: bool,
    /// A disk that an earlier instance made for this block.
    adopted: Option<Json>,
}

pub async fn run(job: &Job, requested: &Object) -> Result<()> {
    let address = Address::of(job.schema, requested);
    let kept = handover::collect(job, &address);
    let declared = Declared::all(requested);
    let disks = try_join_all(declared.iter().map(|declared| prepare(job, declared, &kept))).await?;
    for (declared, adopted) in
        declared.iter().zip(&disks).filter_map(|(declared, disk)| Some((declared, disk.adopted.as_ref()?)))
    {
        own_disks::adopt(job, declared, adopted).await?;
    }

    if let Err(failure) = job.create(address.parent().post("").json(body(job, requested, &disks))).await {
        let is_settled = !failure.is(api::Error::may_have_happened) && !failure.is(api::Error::is_already_exists);
        if is_settled && job.creation() != Creation::NotAccepted {
            let fresh: Vec<_> = disks.into_iter().filter(|disk| disk.is_new).map(|disk| disk.path).collect();
            own_disks::discard_unused(job, &fresh).await;
        }
        return Err(attachment::with_advice(failure, instance::ATTACHED_DISK.path()));
    }

    let is_missing =
        |kept: &&Kept| kept.is_restored && !disks.iter().any(|disk| same_disk(&disk.path, &kept.attachment.disk));
    for kept in kept.iter().filter(is_missing) {
        handover::restore(job, &kept.attachment, &address).await;
    }
    power::reach(job, requested, "RUNNING", requested.get(instance::DESIRED_STATUS).unwrap_or("RUNNING")).await
}

async fn prepare(job: &Job, declared: &Declared<'_>, kept: &[Kept]) -> Result<Prepared> {
    let Some(path) = declared.disk() else {
        let error = Diagnostic::error("The instance has no disk to boot from").at(declared.at());
        return Err(error.advice("Set source or initialize_params.").into());
    };
    let existing = match declared.params() {
        None => Some(attachment::read_disk(job, &path, declared.at().attribute(block::SOURCE)).await?),
        Some(_) if declared.is_inline() => own_disks::find(job, declared, &path).await?,
        Some(_) => {
            let (entry, is_new) =
                tokio::try_join!(own_disks::entry(job, declared), is_boot_disk_new(job, declared, &path))?;
            return Ok(Prepared { entry, path, is_new, adopted: None });
        }
    };
    let Some(disk) = existing else {
        return Ok(Prepared { entry: own_disks::entry(job, declared).await?, path, is_new: true, adopted: None });
    };
    let wanted = attachment::wanted_flag(
        declared.claim(),
        &disk,
        &declared.claimant(),
        declared.at().attribute(block::AUTO_DELETE),
    )?;
    let carried =
        kept.iter().find(|kept| same_disk(&kept.attachment.disk, &path)).map(|kept| kept.attachment.auto_delete);
    let entry = declared.entry_for(&path, wanted.or(carried));
    Ok(Prepared { entry, path, is_new: false, adopted: declared.is_inline().then_some(disk) })
}

/// Google would boot from any disk that has the instance's name, and later delete it with the instance.
async fn is_boot_disk_new(job: &Job, declared: &Declared<'_>, path: &str) -> Result<bool> {
    let disk = match disk::wait_until_deleted(job, &Address::linked(path)).await {
        Ok(Some(disk)) => disk,
        Err(failure) if failure.is(api::Error::is_forbidden) => return Ok(false),
        other => return other.map(|_| true),
    };
    let name = link::name(path);
    let summary = format!("A disk named {name:?} already exists");
    let detail = "A new boot disk takes its instance's name, so Google would use that disk, with its old contents.";
    // If an instance of this name has it, Google's own refusal says what is wrong.
    if items(&disk, "users").iter().filter_map(Json::as_str).any(|user| link::name(user) == name) {
        return Ok(false);
    }
    if declared.block.is_on(block::AUTO_DELETE) {
        let error = Diagnostic::error(summary).at(declared.at()).detail(detail);
        return Err(error
            .advice("Delete that disk, rename the instance, or boot from the disk on purpose with source.")
            .into());
    }
    job.warn(Diagnostic::warning(summary).at(declared.at()).detail(detail));
    Ok(false)
}

fn body(job: &Job, requested: &Object, disks: &[Prepared]) -> Json {
    let mut body = encode::resource(job.schema, requested);
    let local = requested.get(instance::SCRATCH_DISK).into_iter().map(|block| {
        let mut entry = encode::block(instance::SCRATCH_DISK.attribute, block, requested);
        entry["initializeParams"]["diskType"] =
            Scope::of(requested).fill("projects/{project}/zones/{zone}/diskTypes/local-ssd").into();
        entry
    });
    // The order decides the default device names, which follow official's.
    let mut persistent = disks.iter().map(|disk| disk.entry.clone());
    body["disks"] = persistent.next().into_iter().chain(local).chain(persistent).collect();
    body["networkInterfaces"] = requested
        .get(instance::NETWORK_INTERFACE)
        .into_iter()
        .map(|block| interfaces::entry(block, requested))
        .collect();
    body["metadata"] = metadata::for_insert(requested);
    body
}
