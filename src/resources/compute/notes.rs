//! Hidden labels: what a disk has to tell an instance, which cannot see the disk's configuration.
//!
//! They stay on users' disks, so their keys and values are a stored format.

use serde_json::Value as Json;

/// `true` or `false`: the flag that every attachment of this disk should have.
pub const AUTO_DELETE: &str = "tf-gcp-auto-delete";
/// The name of the instance that made the disk.
pub const INSTANCE: &str = "tf-gcp-instance";
/// `prevent` or `abandon`.
pub const DELETION_POLICY: &str = "tf-gcp-deletion-policy";
/// The start of the name of a snapshot to take before the disk is deleted.
pub const SNAPSHOT: &str = "tf-gcp-snapshot";

pub fn read<'a>(disk: &'a Json, key: &str) -> Option<&'a str> {
    disk.get("labels")?.get(key)?.as_str()
}

pub fn wish(disk: &Json) -> Option<bool> {
    read(disk, AUTO_DELETE)?.parse().ok()
}
