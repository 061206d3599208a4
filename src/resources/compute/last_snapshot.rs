//! The snapshot that is taken before a disk is deleted. Unless it is ready, the disk stays.

use serde_json::{Value as Json, json};

use super::text;
use crate::api;
use crate::model::{Diagnostic, link};
use crate::resources::address::Address;
use crate::resources::failure::Result;
use crate::resources::job::Job;

/// A name has 63 characters, and the date and time take 16.
const LONGEST_PREFIX: usize = 47;
/// Disks that share a prefix take turns for the next free second.
const NAME_ROUNDS: u32 = 60;

/// `key` is the disk's customer-supplied key, if it has one; it then protects the snapshot too.
pub async fn take(job: &Job, disk: &Json, prefix: &str, key: Option<Json>) -> Result<()> {
    let name = text(disk, "name");
    attempt(job, disk, prefix, key).await.map_err(|failure| {
        Diagnostic::error(format!("Cannot take the last snapshot of disk {name:?}"))
            .detail(failure.to_string())
            .advice("Nothing was deleted. Try again, or apply create_snapshot_before_destroy = false first.")
            .into()
    })
}

/// The key of a disk as a snapshot request takes it.
pub fn own_key(raw: Option<&str>, wrapped: Option<&str>) -> Option<Json> {
    raw.map(|raw| json!({"rawKey": raw})).or_else(|| wrapped.map(|wrapped| json!({"rsaEncryptedKey": wrapped})))
}

async fn attempt(job: &Job, disk: &Json, prefix: &str, key: Option<Json>) -> Result<()> {
    let source = link::path(text(disk, "selfLink"));
    let snapshots =
        Address::linked(&format!("projects/{}/global/snapshots", link::part(source, "projects").unwrap_or_default()));
    let prefix: String = prefix.chars().take(LONGEST_PREFIX).collect();
    let mut body = json!({"sourceDisk": source});
    if let Some(key) = key {
        (body["sourceDiskEncryptionKey"], body["snapshotEncryptionKey"]) = (key.clone(), key);
    }

    let mut round = 0;
    let snapshot = loop {
        let name = format!("{prefix}-{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
        body["name"] = name.as_str().into();
        match job.write(snapshots.post("").json(body.clone())).await {
            Err(failure) if failure.is(api::Error::is_already_exists) && round < NAME_ROUNDS => {
                job.pause(round + 3).await
            }
            outcome => break outcome.map(|()| snapshots.child(&name))?,
        }
        round += 1;
    };

    // The job's deadline ends this.
    for round in 0.. {
        let found = job.client.get(snapshot.get()).await?;
        match text(&found, "status") {
            "READY" if found["sourceDiskId"] == disk["id"] => break,
            "CREATING" | "UPLOADING" => job.pause(round).await,
            "READY" => return Err(Diagnostic::error(format!("The snapshot {snapshot} is of another disk")).into()),
            status => return Err(Diagnostic::error(format!("The snapshot {snapshot} has the status {status}")).into()),
        }
    }
    Ok(())
}
