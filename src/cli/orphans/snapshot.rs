//! The last snapshot of a swept disk.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::sleep;

use super::disk::Disk;
use crate::api::{self, Client, Request, Service};

const LONGEST_NAME: usize = 63;
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Api(#[from] api::Error),
    #[error("the name {0} is taken by a snapshot of another disk")]
    OfAnotherDisk(String),
    #[error("the snapshot {name} has the status {status}")]
    NotReady { name: String, status: String },
}

/// Gives the name of a snapshot that is ready and holds what the disk holds now.
pub(super) async fn secure(client: &Client, disk: &Disk) -> Result<String, Error> {
    let name = name(disk);
    let collection = format!("projects/{}/global/snapshots", disk.link.project);
    let read = || Request::get(Service::Compute, &collection).child(&name);
    let status_of = |snapshot: Value| match snapshot["sourceDiskId"].as_str() {
        Some(id) if id == disk.id.to_string() => Ok(snapshot["status"].as_str().unwrap_or_default().to_owned()),
        _ => Err(Error::OfAnotherDisk(name.clone())),
    };

    // An interrupted sweep may have left this very snapshot, finished or not.
    let earlier = client.find(read()).await?.map(status_of).transpose()?;
    if earlier.as_deref() == Some("FAILED") {
        client.write(Request::delete(Service::Compute, &collection).child(&name)).await?;
    }
    if matches!(earlier.as_deref(), None | Some("FAILED")) {
        match client.write(Request::post(Service::Compute, &collection).json(body(disk, &name))).await {
            Err(error) if !error.is_already_exists() => return Err(error.into()),
            _ => {}
        }
    }

    let mut pause = Duration::from_millis(200);
    loop {
        let status = status_of(client.get(read()).await?)?;
        match status.as_str() {
            "READY" => return Ok(name),
            // The client's deadline ends this.
            "CREATING" | "UPLOADING" => sleep(pause).await,
            _ => return Err(Error::NotReady { name, status }),
        }
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

/// The same for as long as the disk stays unattached, and so unchanged; different for any other disk or later use.
fn name(disk: &Disk) -> String {
    let since = disk.unattached_since().unwrap_or_default().as_millisecond();
    let suffix = format!("-last-{:016x}", disk.id.wrapping_add_signed(since));
    disk.link.name.chars().take(LONGEST_NAME - suffix.len()).chain(suffix.chars()).collect()
}

fn body(disk: &Disk, name: &str) -> Value {
    json!({
        "name": name,
        "sourceDisk": disk.link.path("disks"),
        "description": format!("The last state of a swept disk. Restore it with: {}", restore_command(disk, name)),
        "labels": {"tf-gcp-swept": "true", "tf-gcp-disk": disk.link.name},
        // The default is a multi-region, which would take the data out of the disk's region.
        "storageLocations": [disk.link.region()],
    })
}

pub(super) fn restore_command(disk: &Disk, snapshot: &str) -> String {
    let mut command = format!("gcloud compute disks create {} --type={}", disk.link.gcloud_arguments(), disk.kind);
    if disk.link.regional {
        command += &format!(" --replica-zones={}", disk.replica_zones().collect::<Vec<_>>().join(","));
    }
    if let Some(key) = disk.kms_key() {
        command += &format!(" --kms-key={key}");
    }
    format!("{command} --source-snapshot={snapshot}")
}
