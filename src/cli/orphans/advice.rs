//! What to change, and where, so that a disk dies with its VM.

use super::disk::Disk;
use super::inventory::Attachment;
use super::state::{Mention, Role, States};

const LINE: &str = "`auto_delete = true`";

pub(super) fn for_attachment(disk: &Disk, attachment: &Attachment, states: &States) -> String {
    if disk.belongs_to_kubernetes() {
        return "Leave it: Kubernetes owns this disk, and its reclaim policy decides when it goes".into();
    }
    if attachment.read_only {
        return "Delete it yourself: Google never auto-deletes a disk that is attached read-only".into();
    }
    // An instance's state also lists what attachment resources have attached, so those come first.
    let best = [Role::Attachment, Role::BootDisk, Role::AttachedDisk, Role::Disk].into_iter().find_map(|role| {
        let concerns_vm = |mention: &Mention| mention.vm.as_ref().is_none_or(|vm| *vm == attachment.vm.name);
        states.mentions(&disk.link).find(|mention| mention.role == role && concerns_vm(mention))
    });
    let Some(Mention { role, address, official, .. }) = best else {
        return format!(
            "Add {LINE} where the disk is attached or, outside Terraform, run: \
             gcloud compute instances set-disk-auto-delete {} --device-name={} --auto-delete",
            attachment.vm.gcloud_arguments(),
            attachment.device_name,
        );
    };
    let switch = if *official { ", and set `provider = gcp` on that resource" } else { "" };
    match role {
        Role::BootDisk => format!("Set {LINE} in the boot_disk block of {address}"),
        Role::AttachedDisk => {
            format!("Add {LINE} to the attached_disk block for {} in {address}{switch}", disk.link.name)
        }
        _ => format!("Add {LINE} to {address}{switch}"),
    }
}
