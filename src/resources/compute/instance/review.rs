//! What an instance's plan has to say about its disks.

use super::declared::Declared;
use crate::model::catalog::compute_instance::attached_disk::{self as block, initialize_params as params};
use crate::model::catalog::compute_instance::{self as instance, boot_disk};
use crate::model::changes::Change;
use crate::model::compare::same;
use crate::model::pairing::{self, Match};
use crate::model::plan::Plan;
use crate::model::private::Private;
use crate::model::schema::Update;
use crate::model::{Diagnostic, Object, Value, guards, link};
use crate::resources::compute::attachment::same_disk;
use crate::resources::compute::names;
use crate::resources::session::Session;

/// For each of the newer `attached_disk` blocks, the older one that it continues.
pub fn pairs(old: &Object, new: &Object) -> Vec<Match> {
    let [old, new] = [old, new].map(|instance| instance.get(instance::ATTACHED_DISK));
    instance::ATTACHED_DISK.attribute.nested().map_or(Vec::new(), |nested| pairing::pair(nested, &old, &new))
}

/// The key of an existing disk belongs to that disk, so dropping its mention here changes nothing.
pub fn keep_keys_of_existing_disks(plan: &mut Plan) {
    let Some(prior) = plan.prior else { return };
    let (stored, pairs) = (prior.get(instance::ATTACHED_DISK), pairs(prior, &plan.planned));
    let keep = |planned: &mut Object, stored: &Object| {
        if planned.value(block::KMS_KEY_SELF_LINK).is_blank() {
            planned.set(block::KMS_KEY_SELF_LINK, stored.value(block::KMS_KEY_SELF_LINK).clone());
        }
    };
    for (planned, pair) in plan.planned.blocks_mut(instance::ATTACHED_DISK).zip(pairs) {
        if let Some(stored) = pair.of(&stored).filter(|_| planned.get(block::INITIALIZE_PARAMS).is_none()) {
            keep(planned, stored);
        }
    }
    if !plan.config.block(instance::BOOT_DISK).value(boot_disk::SOURCE).is_blank() {
        plan.planned
            .blocks_mut(instance::BOOT_DISK)
            .for_each(|planned| keep(planned, prior.block(instance::BOOT_DISK)));
    }
}

pub fn lost_in_a_replacement(prior: &Object) -> Option<String> {
    let boot = prior.block(instance::BOOT_DISK);
    let boot = boot
        .is_on(boot_disk::AUTO_DELETE)
        .then(|| format!("the data on its boot disk {:?}", link::name(boot.text(boot_disk::SOURCE))));
    let local = (!prior.get(instance::SCRATCH_DISK).is_empty()).then(|| "the data on its local SSDs".to_owned());
    boot.into_iter().chain(local).reduce(|boot, local| format!("{boot} and {local}"))
}

pub fn change(plan: &mut Plan, session: &Session) {
    contradictions(plan, session);
    let Some(prior) = plan.prior else { return creation(plan) };
    let pairs = pairs(prior, &plan.planned);
    detachments(plan, prior, &pairs);
    fixed_parameters(plan, prior, &pairs);
    let retained = Declared::attached(prior)
        .into_iter()
        .filter(|old| old.index.is_some_and(|index| pairs.contains(&Match::Is(index))));
    plan.private.passing.retained_disks = retained.filter_map(|old| old.disk()).collect();

    let for_script =
        |change: &Change| change.is_of(instance::METADATA_STARTUP_SCRIPT.attribute) && change.update == Update::Replace;
    if plan.changes.iter().any(for_script) {
        plan.diagnostics.push(
            Diagnostic::warning(format!("A new metadata_startup_script replaces the {}", plan.subject()))
                .at(instance::METADATA_STARTUP_SCRIPT)
                .advice("To change scripts in place, first move the unchanged script to the key startup-script of metadata."),
        );
    }
}

fn creation(plan: &mut Plan) {
    let boot = plan.config.block(instance::BOOT_DISK);
    if boot.value(boot_disk::SOURCE).is_set() && boot.get(boot_disk::INITIALIZE_PARAMS).is_some() {
        let error = Diagnostic::error("A new instance cannot both make its boot disk and use an existing one")
            .at(instance::BOOT_DISK);
        plan.refuse(error.advice("Remove source or initialize_params from boot_disk."));
    }
    let existing =
        Declared::all(&plan.planned).into_iter().filter(|declared| declared.block.get(block::SOURCE).is_some());
    plan.private.passing.successor_disks = existing.filter_map(|declared| declared.disk()).collect();
}

fn contradictions(plan: &mut Plan, session: &Session) {
    let mut wishes = session.wishes.lock();
    let mut errors = Vec::new();
    let was_flagged = |disk: &str| plan.private.flagged.iter().any(|flagged| same_disk(flagged, disk));
    for declared in Declared::all(&plan.planned).into_iter().filter(|declared| !declared.is_inline()) {
        let Some(disk) = declared.disk() else { continue };
        let claim = declared.claim();
        let at = declared.at().attribute(block::AUTO_DELETE);
        errors.extend(wishes.of_attachment(&disk, &declared.claimant(), claim).map(|error| error.at(at)));
        if declared.index.is_some() && claim.auto_delete == Some(true) && !was_flagged(&disk) {
            plan.diagnostics.extend(wishes.unguarded(&disk));
        }
    }
    errors.into_iter().for_each(|error| plan.refuse(error));
}

fn detachments(plan: &mut Plan, prior: &Object, pairs: &[Match]) {
    let is_open = plan.planned.value(instance::ATTACHED_DISK).is_unknown() || pairs.contains(&Match::Undecided);
    let planned = plan.planned.get(instance::ATTACHED_DISK);
    let name = prior.text(instance::NAME);
    for old in Declared::attached(prior) {
        let disk = names(old.disk());
        let new = pairs.iter().zip(&planned).find(|(pair, _)| pair.index() == old.index).map(|(_, new)| *new);
        let warning = match new {
            None => {
                let will = if is_open { "may" } else { "will" };
                let fate = if old.is_inline() {
                    "Nothing will manage it any more, and it keeps costing money until you import or delete it."
                } else {
                    "Unless a disk resource manages it, nothing will, and it keeps costing money."
                };
                Diagnostic::warning(format!("The disk {disk} {will} be detached from {name:?} and kept")).detail(
                    format!("No attached_disk block is known to declare it. Detaching never deletes a disk. {fate}"),
                )
            }
            Some(new)
                if !plan.replaces()
                    && [block::MODE, block::DEVICE_NAME]
                        .iter()
                        .any(|&fixed| old.block.value(fixed) != new.value(fixed)) =>
            {
                Diagnostic::warning(format!("The disk {disk} will be detached from {name:?} and attached again"))
                    .detail("Google changes mode and device_name in no other way. Unmount it in the guest first.")
            }
            Some(_) => continue,
        };
        plan.diagnostics.push(warning.at(instance::ATTACHED_DISK));
    }
}

/// A disk that the instance made outlives every replacement, so only a new disk could honour such a change.
fn fixed_parameters(plan: &mut Plan, prior: &Object, pairs: &[Match]) {
    let stored = prior.get(instance::ATTACHED_DISK);
    let parameters = block::INITIALIZE_PARAMS.attribute.nested().map_or(&[][..], |nested| nested.block.attributes);
    let fixed =
        parameters.iter().filter(|parameter| ![params::SIZE.into(), params::LABELS.into()].contains(&parameter.name));
    let keys = [block::KMS_KEY_SELF_LINK, block::DISK_ENCRYPTION_KEY_RAW, block::DISK_ENCRYPTION_KEY_RSA]
        .map(|key| key.attribute);
    let mut errors = Vec::new();
    for (new, pair) in Declared::attached(&plan.planned).into_iter().zip(pairs) {
        let Some(old) = pair.of(&stored) else { continue };
        let Some((old_params, new_params)) = old.get(block::INITIALIZE_PARAMS).zip(new.params()) else { continue };
        let inside = new.at().attribute(block::INITIALIZE_PARAMS).index(0);
        let of_params = fixed.clone().map(|parameter| (*parameter, old_params, new_params, inside.clone()));
        for (attribute, old, planned, at) in of_params.chain(keys.map(|key| (key, old, new.block, new.at()))) {
            let (before, after): (&Value, &Value) = (old.field(attribute.name), planned.field(attribute.name));
            // An import cannot know what Google never returns.
            let is_first_mention = plan.private.imported && before.is_blank();
            if !after.has_unknown() && !same(attribute, before, after) && !is_first_mention {
                let error = Diagnostic::error(format!("The disk {} cannot change its {}", names(new.disk()), attribute.name))
                    .detail("Only a new, empty disk could have it, and this one holds data.")
                    .advice("Undo the edit, or give the block a new name: that makes a new disk, and detaches and keeps this one.");
                errors.push(error.at(at.attribute(attribute.name)));
            }
        }
    }
    errors.into_iter().for_each(|error| plan.refuse(error));
}

pub fn destroy(prior: &Object, private: &Private) -> Vec<Diagnostic> {
    let subject = guards::subject(&instance::SCHEMA, prior);
    let is_flagged = |disk: &String| private.flagged.iter().any(|flagged| same_disk(flagged, disk));
    let all = Declared::attached(prior);
    let is_declared = |disk: &&String| all.iter().filter_map(Declared::disk).any(|declared| same_disk(&declared, disk));
    let (declared, others): (Vec<_>, Vec<_>) = private.flagged.iter().partition(is_declared);

    let mut warnings = Vec::new();
    if !private.flagged.is_empty() {
        let mut warning = Diagnostic::warning(format!("Destroying the {subject} deletes data disks"));
        if !declared.is_empty() {
            warning = warning.detail(format!(
                "These have auto_delete on and are deleted with it, data and all: {}.",
                names(declared)
            ));
        }
        if !others.is_empty() {
            warning = warning.detail(format!(
                "These have auto_delete on and are deleted if still attached by then: {}.",
                names(others)
            ));
        }
        warnings.push(warning.advice("If you only meant to rename or move the resource, add a `moved` block instead."));
    }
    let left: Vec<_> =
        all.iter().filter(|old| old.is_inline()).filter_map(Declared::disk).filter(|disk| !is_flagged(disk)).collect();
    if !left.is_empty() {
        warnings.push(
            Diagnostic::warning(format!("Destroying the {subject} leaves data disks behind"))
                .detail(format!("Nothing will manage these, and they keep costing money: {}.", names(left)))
                .advice("To delete them with the instance, apply auto_delete = true first."),
        );
    }
    warnings
}
