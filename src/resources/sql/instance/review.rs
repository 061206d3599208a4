//! What a plan for an instance refuses, and what it warns of.

use super::{is_to_be_stopped, root_password};
use crate::model::catalog::sql_database_instance::settings::{
    self, backup_configuration as backups, ip_configuration as ip,
};
use crate::model::catalog::sql_database_instance::{
    self as instance, calls, point_in_time_restore_context as point_in_time,
};
use crate::model::plan::Plan;
use crate::model::rules::RoleChange;
use crate::model::{Diagnostic, Object, Path, Schema, Value, guards, link};
use crate::resources::sql::Engine;

fn in_settings(name: impl Into<&'static str>) -> Path {
    instance::SETTINGS.path().index(0).attribute(name)
}

/// The mistakes that show in a configuration alone.
pub fn config(config: &Object) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let written = config.block(instance::SETTINGS);
    let recovers = written.block(settings::BACKUP_CONFIGURATION).is_on(backups::POINT_IN_TIME_RECOVERY_ENABLED);
    if recovers && Engine::of(config.text(instance::DATABASE_VERSION)) == Engine::MySql {
        let at =
            in_settings(settings::BACKUP_CONFIGURATION).index(0).attribute(backups::POINT_IN_TIME_RECOVERY_ENABLED);
        let error = Diagnostic::error("MySQL has no point_in_time_recovery_enabled");
        errors.push(error.advice("It recovers from its binary log, so set binary_log_enabled = true instead.").at(at));
    }
    let sets = [
        (in_settings(settings::CONNECTION_POOL_CONFIG), written.get(settings::CONNECTION_POOL_CONFIG)),
        (
            in_settings(settings::IP_CONFIGURATION).index(0).attribute(ip::PSC_CONFIG),
            written.block(settings::IP_CONFIGURATION).get(ip::PSC_CONFIG),
        ),
    ];
    for (at, _) in sets.into_iter().filter(|(_, blocks)| blocks.len() > 1) {
        errors
            .push(Diagnostic::error("Too many blocks").advice(format!("Cloud SQL takes one {at}. Merge them.")).at(at));
    }
    let target = config.block(instance::POINT_IN_TIME_RESTORE_CONTEXT).get(point_in_time::TARGET_INSTANCE);
    if target.zip(config.get(instance::NAME)).is_some_and(|(target, name)| link::name(target) != name) {
        let error = Diagnostic::error("The restore would make another instance than this one");
        let at = instance::POINT_IN_TIME_RESTORE_CONTEXT.path().index(0).attribute(point_in_time::TARGET_INSTANCE);
        errors.push(error.advice("Make target_instance equal to name, or remove it.").at(at));
    }
    errors
}

pub fn destroy(schema: &Schema, prior: &Object) -> Diagnostic {
    let subject = guards::subject(schema, prior);
    match prior.get(instance::MASTER_INSTANCE_NAME) {
        Some(primary) => Diagnostic::warning(format!("Destroying the {subject} discards a copy of {primary:?}"))
            .detail("The primary keeps its data."),
        None => Diagnostic::warning(format!("Destroying the {subject} discards all its databases and users"))
            .detail(what_remains(prior))
            .advice("If it only has a new address, use `moved`."),
    }
}

fn what_remains(prior: &Object) -> &'static str {
    let stored = prior.block(instance::SETTINGS);
    if stored.is_on(settings::RETAIN_BACKUPS_ON_DELETE) {
        "Its backups are retained."
    } else if stored.block(settings::FINAL_BACKUP_CONFIG).is_on(settings::final_backup_config::ENABLED) {
        "Only a final backup remains."
    } else {
        "Its backups go too. To keep some, apply retain_backups_on_delete or final_backup_config first."
    }
}

fn replicas(object: &Object) -> Option<String> {
    let names = object.get(instance::REPLICA_NAMES).iter().filter_map(Value::as_str).map(|name| format!("{name:?}"));
    names.reduce(|all, name| format!("{all}, {name}"))
}

pub fn change(plan: &mut Plan) {
    let Some(prior) = plan.prior else { return };
    if plan.replaces() {
        return replacement(plan, prior);
    }
    role(plan, prior);
    let (subject, steps) = (plan.subject(), plan.steps());
    let restores = steps.contains(&&calls::RESTORE) && {
        !plan.planned.value(instance::RESTORE_BACKUP_CONTEXT).is_blank()
            || !plan.planned.value(instance::BACKUPDR_BACKUP).is_blank()
    };
    let sets_password = steps.contains(&&calls::SET_ROOT_PASSWORD) && root_password(plan.config).is_some();
    if (restores || sets_password) && is_to_be_stopped(prior) && is_to_be_stopped(&plan.planned) {
        let error = Diagnostic::error(format!("The {subject} is stopped"))
            .detail("A restore or a new root password needs it running.")
            .advice("Set activation_policy = \"ALWAYS\" along with this change.");
        plan.refuse(error.at(in_settings(settings::ACTIVATION_POLICY)));
    }

    let mut warn = |summary: String, detail: &str, at: Path| {
        plan.diagnostics.push(Diagnostic::warning(summary).detail(detail).at(at));
    };
    for change in &plan.changes {
        if restores && change.is_by(&calls::RESTORE) {
            let detail =
                "Every database and user is overwritten. Cloud SQL refuses this while the instance has replicas.";
            warn(format!("Restoring a backup discards all that the {subject} holds now"), detail, change.path.clone());
            break;
        }
    }
    for change in &plan.changes {
        let at = change.path.clone();
        if change.is_of(instance::DATABASE_VERSION.attribute) {
            let also = replicas(prior).map(|names| format!(" Its replicas, {names}, are upgraded with it."));
            let detail = format!("It is unavailable meanwhile, and there is no way back.{}", also.unwrap_or_default());
            warn(format!("The {subject} is upgraded in place"), &detail, at);
        } else if change.is_of(backups::ENABLED.attribute) && change.after.is_blank() {
            warn(format!("The {subject} is no longer backed up"), "Its automatic backups will expire.", at);
        } else if change.is_of(ip::IPV4_ENABLED.attribute) && change.after.is_set() {
            warn(format!("The {subject} gets a public address"), "To keep it private, set ipv4_enabled = false.", at);
        }
    }
    for source in [instance::CLONE, instance::POINT_IN_TIME_RESTORE_CONTEXT] {
        if plan.changes.iter().any(|change| change.path.starts_with(&source.path()))
            && plan.planned.get(source).is_some()
        {
            let detail = "The block acts only at creation. For a new copy in its place, add -replace.";
            warn(format!("The {subject} is not copied again"), detail, source.path());
        }
    }
}

fn replacement(plan: &mut Plan, prior: &Object) {
    if guards::is_abandoned(prior) || prior.get(instance::MASTER_INSTANCE_NAME).is_some() {
        return;
    }
    let mut warning = Diagnostic::warning(format!("The {} starts again without its data", plan.subject()))
        .detail(what_remains(prior))
        .detail("Databases and users that name it are made anew only by the next apply, unless they are replaced too.");
    if let Some(names) = replicas(prior) {
        warning = warning.advice(format!("Cloud SQL refuses the delete unless its replicas, {names}, go first."));
    }
    plan.diagnostics.push(warning);
}

fn role(plan: &mut Plan, prior: &Object) {
    let (subject, config) = (plan.subject(), plan.config);
    let Some(primary) = prior.get(instance::MASTER_INSTANCE_NAME) else { return };
    let names_primary = !config.value(instance::MASTER_INSTANCE_NAME).is_blank();
    let diagnostic = match RoleChange::between(prior, &plan.planned) {
        Some(_) if names_primary || !config.value(instance::REPLICA_CONFIGURATION).is_blank() => {
            let error = Diagnostic::error(format!("The {subject} cannot be both a primary and a replica"))
                .advice("To promote it, remove master_instance_name and replica_configuration.");
            return plan.refuse(error.at(instance::INSTANCE_TYPE));
        }
        Some(RoleChange::Switchover) => {
            Diagnostic::warning(format!("The {subject} changes places with its primary {primary:?}"))
                .advice("Configure that one as a replica of this one, or a later plan will promote it again.")
        }
        Some(_) => Diagnostic::warning(format!("The {subject} stops following {primary:?}"))
            .detail("A promoted replica cannot become a replica again."),
        None if names_primary => return,
        None => Diagnostic::warning(format!("The {subject} is still a replica of {primary:?}"))
            .advice("Set master_instance_name to say so, or instance_type = \"CLOUD_SQL_INSTANCE\" to promote it."),
    };
    plan.diagnostics.push(diagnostic.at(instance::INSTANCE_TYPE));
}
