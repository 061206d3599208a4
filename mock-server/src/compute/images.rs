//! Images, image families, and what a disk or image takes over from its source.

use serde_json::{Value, json};

use super::change::Change;
use super::json::Fields;
use super::refusal::{self, Outcome, check_unchanged, invalid, refuse};
use super::store::Store;
use super::{keys, paths, snapshots};
use crate::error::{ApiError, ApiResult};

const RAW_DISK_GB: i64 = 10;

pub(super) fn insert(change: &mut Change) -> Outcome {
    change.check_free(change.target)?;
    let mut image = change.body.clone();
    keys::seal(&mut image)?;
    if ["sourceDisk", "sourceImage", "sourceSnapshot", "rawDisk"].iter().filter(|field| image.has(field)).count() != 1 {
        return Err(invalid(
            "sourceDisk",
            "",
            "Exactly one of a disk, image, snapshot or raw disk must be the source.",
        ));
    }
    let disk = snapshots::follow_disk(change, &mut image)?;
    if let (Some(disk), None | Some(false)) = (&disk, change.request.bool_param("forceCreate")?) {
        let mut users = change.store.users_in(paths::of(disk), "instances");
        if let Some(user) = users.find(|user| change.find(user).is_some_and(|vm| vm["status"] == "RUNNING")) {
            return Err(refusal::in_use(paths::of(disk), user));
        }
    }
    let source = disk.or(follow_image(change, &mut image)?).or(follow_snapshot(change, &mut image)?);
    let size = source.and_then(|source| inherit_contents(&mut image, &source)).unwrap_or(RAW_DISK_GB);
    image.or_default("diskSizeGb", size.to_string());
    image.or_default("storageLocations", vec!["us"]);
    image.merge(&json!({ "status": "READY", "sourceType": "RAW", "archiveSizeBytes": (size << 26).to_string() }));
    if image.has("rawDisk") {
        // Google does not say where the archive came from.
        image["rawDisk"] = json!({ "containerType": "TAR" });
    }
    image.text("family").map_or(Ok(()), |family| refusal::check_name("family", family))?;
    change.expand(&mut image, "licenses", "licenses")?;
    change.create(change.target, image).map(drop)
}

pub(super) fn patch(change: &mut Change) -> Outcome {
    change.edit(|change, image| {
        check_unchanged(change.body, image, &["name", "diskSizeGb", "storageLocations"])?;
        let fields = ["description", "family"].into_iter().filter(|field| change.body.get(field).is_some());
        image.copy(change.body, &fields.collect::<Vec<_>>());
        Ok(())
    })
}

pub(super) fn deprecate(change: &mut Change) -> Outcome {
    change.edit(|change, image| {
        image["deprecated"] = (!matches!(change.body.str("state"), "" | "ACTIVE")).then(|| change.body.clone()).into();
        Ok(())
    })
}

/// The newest image of a family that is not deprecated.
pub(super) fn newest_in_family(store: &Store, project: &str, family: &str) -> ApiResult {
    let images = format!("projects/{project}/global/images");
    let current = store.members(&images, "").filter(|image| image["family"] == family && !image.has("deprecated"));
    let newest = current.max_by_key(|image| image.str("creationTimestamp"));
    newest.cloned().ok_or_else(|| ApiError::not_found(&format!("{images}/family/{family}")))
}

pub(super) fn family_view(store: &Store, project: &str, family: &str) -> ApiResult {
    Ok(json!({ "image": newest_in_family(store, project, family)? }))
}

/// The image that an object's `sourceImage` names, directly or by its family.
pub(super) fn follow_image(change: &mut Change, object: &mut Value) -> Outcome<Option<Value>> {
    let family_in = |collection| change.resolve("sourceImage", object.str("sourceImage"), collection);
    if let Ok(family) = family_in("family").or_else(|_| family_in("imageFamilyViews")) {
        let newest = newest_in_family(change.store, paths::project(&family), paths::name(&family))?;
        object["sourceImage"] = newest["selfLink"].clone();
    }
    let Some(image) = change.follow_source(object, "sourceImage", "images")? else {
        return Ok(None);
    };
    let path = paths::of(&image);
    keys::check_supplied(path, &image["imageEncryptionKey"], &object["sourceImageEncryptionKey"])?;
    match image["deprecated"].str("state") {
        "" => {}
        "DEPRECATED" => change.warn("DEPRECATED_RESOURCE_USED", format!("The resource '{path}' is deprecated.")),
        _ => {
            return Err(refuse("invalid", format!("The resource '{path}' is obsolete.")));
        }
    }
    Ok(Some(image))
}

pub(super) fn follow_snapshot(change: &Change, object: &mut Value) -> Outcome<Option<Value>> {
    let Some(snapshot) = change.follow_source(object, "sourceSnapshot", "snapshots")? else {
        return Ok(None);
    };
    keys::check_supplied(
        paths::of(&snapshot),
        &snapshot["snapshotEncryptionKey"],
        &object["sourceSnapshotEncryptionKey"],
    )?;
    Ok(Some(snapshot))
}

/// Takes over what describes the contents of a disk, image or snapshot, and returns their size in GB.
pub(super) fn inherit_contents(object: &mut Value, source: &Value) -> Option<i64> {
    object.inherit(source, &["architecture", "guestOsFeatures", "licenses"]);
    source.number("diskSizeGb").or(source.number("sizeGb"))
}
