//! Resource policies, and their attachment to disks and instances.

use serde_json::{Value, json};

use super::change::Change;
use super::json::Fields;
use super::refusal::{Outcome, check_unchanged, invalid};
use super::{labels, paths};

/// Each kind of policy, and the collection that it attaches to.
const KINDS: &[(&str, &str)] = &[
    ("snapshotSchedulePolicy", "disks"),
    ("diskConsistencyGroupPolicy", "disks"),
    ("instanceSchedulePolicy", "instances"),
    ("groupPlacementPolicy", "instances"),
    ("workloadPolicy", "instances"),
];

pub(super) fn insert(change: &mut Change) -> Outcome {
    let mut policy = change.body.clone();
    complete(&mut policy)?;
    change.create(change.target, policy).map(drop)
}

pub(super) fn patch(change: &mut Change) -> Outcome {
    change.edit(|change, policy| {
        check_unchanged(change.body, policy, &["name"])?;
        let schedule = &change.body["snapshotSchedulePolicy"];
        if schedule.has("schedule") {
            // The three cycles are alternatives, so a new one does not merge with the old.
            policy["snapshotSchedulePolicy"].remove("schedule");
        }
        policy.merge(change.body);
        let mask = change.request.param("updateMask").unwrap_or_default();
        for field in mask.split(',').filter(|field| !field.is_empty()) {
            let pointer = format!("/{}", field.replace('.', "/"));
            let settable = field == "description" || KINDS.iter().any(|(kind, _)| field.starts_with(kind));
            if let Some(current) = policy.pointer_mut(&pointer).filter(|_| settable) {
                *current = change.body.pointer(&pointer).cloned().unwrap_or_default();
            }
        }
        complete(policy)
    })
}

fn complete(policy: &mut Value) -> Outcome {
    if KINDS.iter().filter(|(kind, _)| policy.has(kind)).count() > 1 {
        return Err(invalid("snapshotSchedulePolicy", "", "A resource policy is of one kind only."));
    }
    policy["status"] = "READY".into();
    let instances = &policy["instanceSchedulePolicy"];
    for field in ["vmStartSchedule", "vmStopSchedule"] {
        if let Some(cron) = instances[field].text("schedule").filter(|cron| cron.split_whitespace().count() != 5) {
            return Err(invalid(&format!("instanceSchedulePolicy.{field}"), cron, "Must be in unix-cron format."));
        }
    }
    if policy.has("snapshotSchedulePolicy") { complete_schedule(&mut policy["snapshotSchedulePolicy"]) } else { Ok(()) }
}

fn complete_schedule(policy: &mut Value) -> Outcome {
    const FIELD: &str = "snapshotSchedulePolicy.schedule";
    labels::check(&policy["snapshotProperties"]["labels"])?;
    if policy.has("retentionPolicy") {
        policy["retentionPolicy"].or_default("onSourceDiskDelete", "KEEP_AUTO_SNAPSHOTS");
    }
    let schedule = &mut policy["schedule"];
    let cycles: Vec<_> =
        ["hourlySchedule", "dailySchedule", "weeklySchedule"].into_iter().filter(|it| schedule.has(it)).collect();
    let windows = match cycles.as_slice() {
        ["weeklySchedule"] => schedule["weeklySchedule"].list_mut("dayOfWeeks").as_mut_slice(),
        [cycle] => std::slice::from_mut(&mut schedule[cycle]),
        _ => {
            return Err(invalid(FIELD, "", "Exactly one of an hourly, daily or weekly schedule is required."));
        }
    };
    for window in windows {
        let start = window.str("startTime");
        let hour = start.strip_suffix(":00").and_then(|hour| hour.parse::<u8>().ok()).filter(|hour| *hour < 24);
        let hour = hour.ok_or_else(|| invalid(FIELD, start, "The start time must be a full hour, as in 04:00."))?;
        window.merge(&json!({ "startTime": format!("{hour:02}:00"), "duration": "PT14400S" }));
    }
    Ok(())
}

pub(super) fn add(change: &mut Change) -> Outcome {
    change.edit(|change, object| {
        object.list_mut("resourcePolicies").extend_from_slice(change.body.list("resourcePolicies"));
        resolve_attached(change, change.target, object)
    })
}

pub(super) fn remove(change: &mut Change) -> Outcome {
    change.edit(|change, object| {
        for reference in change.body.texts("resourcePolicies") {
            let link = paths::link(&change.resolve("resourcePolicies", reference, "resourcePolicies")?);
            let attached = object.list_mut("resourcePolicies");
            let position = attached.iter().position(|policy| *policy == link);
            attached.remove(position.ok_or_else(|| invalid("resourcePolicies", reference, "It is not attached."))?);
        }
        Ok(())
    })
}

/// Checks the `resourcePolicies` of the disk or instance at `path`, and makes them full links.
pub(super) fn resolve_attached(change: &Change, path: &str, object: &mut Value) -> Outcome {
    let mut links = Vec::new();
    for reference in object.texts("resourcePolicies") {
        let policy = change.fetch("resourcePolicies", reference, "resourcePolicies")?;
        let misfit = KINDS.iter().any(|(kind, user)| policy.has(kind) && *user != paths::collection(path));
        let why = if paths::region(paths::of(&policy)) != paths::region(path) {
            "The policy must be in the same region."
        } else if misfit {
            "A policy of this kind cannot be attached here."
        } else if links.contains(&policy["selfLink"]) {
            "The policy is already attached."
        } else {
            links.push(policy["selfLink"].clone());
            continue;
        };
        return Err(invalid("resourcePolicies", reference, why));
    }
    object["resourcePolicies"] = links.into();
    Ok(())
}
