//! `google_compute_disk` and `google_compute_region_disk`.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value as Json;

use super::attachment::Attachment;
use super::handover::{self, Kept};
use super::{images, items, last_snapshot, names, notes, text, wishes};
use crate::api;
use crate::model::catalog::compute_disk::{self as disk, disk_encryption_key as key};
use crate::model::compare::same;
use crate::model::decode::Occasion;
use crate::model::plan::Plan;
use crate::model::private::Private;
use crate::model::schema::Call;
use crate::model::{Diagnostic, Object, Schema, Value, encode, guards, link};
use crate::resources::address::Address;
use crate::resources::failure::{Result, unless_gone};
use crate::resources::handler::Handler;
use crate::resources::job::Job;
use crate::resources::life_cycle::delete::Purpose;
use crate::resources::life_cycle::update::Update;
use crate::resources::session::Session;

/// How often to look again at a disk whose list of users lags behind a detach.
const LAG_ROUNDS: u32 = 12;

pub struct Disk;

#[async_trait]
impl Handler for Disk {
    fn adjust(&self, plan: &mut Plan) {
        let sources = [
            disk::AUTO_DELETE.attribute,
            disk::DELETION_POLICY.attribute,
            disk::CREATE_SNAPSHOT_BEFORE_DESTROY.attribute,
            disk::CREATE_SNAPSHOT_BEFORE_DESTROY_PREFIX.attribute,
        ];
        let needs_name =
            plan.planned.is_on(disk::CREATE_SNAPSHOT_BEFORE_DESTROY) && plan.planned.value(disk::NAME).is_unknown();
        if needs_name || sources.iter().any(|source| plan.planned.field(source.name).is_unknown()) {
            plan.planned.set(disk::EFFECTIVE_LABELS, Value::Unknown);
        }
        // A takeover plans nothing, so its safeguards are recorded only once something could override them.
        let is_due = plan.prior.is_none_or(|prior| {
            let is_edited =
                sources.iter().any(|source| !same(source, prior.field(source.name), plan.planned.field(source.name)));
            let has_notes =
                wanted_notes(prior).iter().any(|(key, _)| prior.get(disk::EFFECTIVE_LABELS).contains_key(*key));
            is_edited || has_notes || !plan.private.flagged.is_empty()
        });
        if !is_due || plan.planned.value(disk::EFFECTIVE_LABELS).is_unknown() {
            return;
        }
        let is_inherited =
            plan.config.value(disk::AUTO_DELETE).is_null() && plan.planned.get(disk::AUTO_DELETE).is_some();
        let mut labels = plan.planned.get(disk::EFFECTIVE_LABELS).clone();
        for (key, note) in
            wanted_notes(&plan.planned).into_iter().filter(|(key, _)| !(is_inherited && *key == notes::AUTO_DELETE))
        {
            labels.remove(key);
            labels.extend(note.map(|note| (key.to_owned(), note.into())));
        }
        if labels != *plan.planned.get(disk::EFFECTIVE_LABELS) {
            plan.planned.set(disk::EFFECTIVE_LABELS, labels);
        }
    }

    fn review(&self, plan: &mut Plan, session: &Session) {
        let (id, wish) = (plan.schema.id_of(&plan.planned), plan.config.get(disk::AUTO_DELETE));
        let contradiction = session.wishes.lock().of_disk(&id, wish, is_unguarded(&plan.planned));
        if let Some(error) = contradiction {
            plan.refuse(error.at(disk::AUTO_DELETE));
        }
        if wish == Some(true) && !plan.prior.is_some_and(|prior| prior.is_on(disk::AUTO_DELETE)) {
            plan.diagnostics
                .push(wishes::official_deletes_on_replacement(plan.planned.get(disk::NAME)).at(disk::AUTO_DELETE));
        }
        if let Some(prior) = plan.prior.filter(|prior| plan.replaces() && !guards::is_abandoned(prior)) {
            plan.diagnostics.extend(self.review_destroy(plan.schema, prior, &plan.private));
        }
    }

    fn review_destroy(&self, schema: &Schema, prior: &Object, _private: &Private) -> Vec<Diagnostic> {
        let users: Vec<_> = prior.get(disk::USERS).iter().filter_map(Value::as_str).collect();
        let warning = || {
            Diagnostic::warning(format!("The {} is attached to {}", guards::subject(schema, prior), names(&users)))
                .detail("If it still is when its turn comes, it is detached, even from a running instance, and then deleted.")
        };
        (!users.is_empty()).then(warning).into_iter().collect()
    }

    async fn observe(&self, job: &Job, remote: &Json, known: &Object, occasion: Occasion) -> Result<Object> {
        let mut state = self.decode(job.schema, remote, known, occasion);
        let wish = notes::wish(remote);
        if occasion == Occasion::Import {
            read_safeguards(remote, &mut state);
        }
        let mut attachments = Vec::new();
        if matches!(occasion, Occasion::Refresh | Occasion::Import) && (wish.is_some() || is_unguarded(&state)) {
            match Attachment::of_disk(job, remote).await {
                Ok(found) => attachments.extend(found.into_iter().filter(follows_wish)),
                Err(failure) if failure.is(api::Error::is_forbidden) => {}
                Err(failure) => return Err(failure),
            }
        }
        // An attachment that has strayed shows as drift, which the next apply repairs.
        state.set(
            disk::AUTO_DELETE,
            wish.map(|wish| wish != attachments.iter().any(|attachment| attachment.auto_delete != wish)),
        );
        let flagged = attachments.iter().filter(|attachment| attachment.auto_delete);
        job.private().flagged = flagged.map(|attachment| attachment.instance.to_string()).collect();
        Ok(state)
    }

    async fn create(&self, job: &Job, requested: &Object) -> Result<()> {
        let mut resolved = requested.clone();
        if let Some(image) = requested.get(disk::IMAGE) {
            resolved.set(
                disk::IMAGE,
                images::resolve(job, image, requested.text(disk::PROJECT), disk::IMAGE.path()).await?,
            );
        }
        let address = Address::of(job.schema, requested);
        job.create(address.parent().post("").json(encode::resource(job.schema, &resolved))).await?;

        // An instance that names the disk sees no change in its replacement, so it would not attach the new one.
        for Kept { mut attachment, .. } in handover::collect(job, &address) {
            attachment.auto_delete = requested.get(disk::AUTO_DELETE).unwrap_or(attachment.auto_delete);
            handover::restore(job, &attachment, &attachment.instance).await;
        }
        Ok(())
    }

    async fn update(&self, job: &Job, update: &mut Update) -> Result<()> {
        // The label is what says that the flag is managed, so it goes only once the attachments are cleared.
        let mut steps = update.steps.clone();
        steps.sort_by_key(|call| (**call == disk::calls::AUTO_DELETE) == update.requested.is_on(disk::AUTO_DELETE));
        for call in steps {
            update.run(job, call).await?;
        }
        Ok(())
    }

    async fn step(&self, job: &Job, update: &mut Update, _call: &'static Call) -> Result<()> {
        let wish = update.requested.is_on(disk::AUTO_DELETE);
        let successors = job.session.handover.lock().reflag(&update.address.to_string(), wish);
        // Nothing orders this after the replacement of an instance, which must not find a flag turned on under it.
        let remote = update.remote(job).await?;
        let users = items(&remote, "users").iter().filter_map(Json::as_str).map(|user| link::path(user).to_owned());
        let _turns = job.turns(users.chain(successors).collect()).await;
        update.forget_remote();
        let attachments = Attachment::of_disk(job, &update.remote(job).await?).await?;
        for attachment in
            attachments.iter().filter(|attachment| follows_wish(attachment) && attachment.auto_delete != wish)
        {
            attachment.set_auto_delete(job, wish).await?;
        }
        Ok(())
    }

    async fn delete(&self, job: &Job, prior: &Object, remote: &Json, purpose: &Purpose) -> Result<()> {
        let address = Address::of(job.schema, prior);
        if text(remote, "status") == "DELETING" {
            return wait_until_deleted(job, &address).await.map(drop);
        }
        let attachments = Attachment::of_disk(job, remote).await?;
        if let Some(boot) = attachments.iter().find(|attachment| attachment.is_boot) {
            return Err(boots_from_it(job.schema, prior, &boot.instance).into());
        }
        if let Some(prefix) = snapshot_prefix(prior) {
            let own = prior.block(disk::DISK_ENCRYPTION_KEY);
            last_snapshot::take(
                job,
                remote,
                prefix,
                last_snapshot::own_key(own.get(key::RAW_KEY), own.get(key::RSA_ENCRYPTED_KEY)),
            )
            .await?;
        }

        let mut detached = Vec::new();
        let deleted = async {
            for attachment in attachments {
                attachment.detach(job).await?;
                detached.push(attachment);
            }
            delete_detached(job, &address).await
        }
        .await;
        match (&deleted, purpose) {
            (Ok(()), Purpose::Replacement(_)) => {
                let kept = detached.into_iter().map(|attachment| Kept { attachment, is_restored: true }).collect();
                job.session.handover.lock().attachments.insert(address.to_string(), kept);
            }
            (Err(failure), _) if !failure.is(api::Error::may_have_happened) => {
                for attachment in detached {
                    handover::restore(&job.cleanup(Duration::from_mins(5)), &attachment, &attachment.instance).await;
                }
            }
            _ => {}
        }
        deleted
    }
}

/// A boot disk has its own argument, and Google ignores the flag on a read-only attachment.
fn follows_wish(attachment: &Attachment) -> bool {
    !attachment.is_boot && !attachment.is_read_only
}

fn snapshot_prefix(object: &Object) -> Option<&str> {
    let prefix = object.get(disk::CREATE_SNAPSHOT_BEFORE_DESTROY_PREFIX).unwrap_or(object.text(disk::NAME));
    object.is_on(disk::CREATE_SNAPSHOT_BEFORE_DESTROY).then_some(prefix)
}

fn wanted_notes(object: &Object) -> [(&'static str, Option<String>); 3] {
    [
        (notes::AUTO_DELETE, object.get(disk::AUTO_DELETE).map(|wish| wish.to_string())),
        (
            notes::DELETION_POLICY,
            object.get(disk::DELETION_POLICY).filter(|policy| *policy != "DELETE").map(str::to_lowercase),
        ),
        (notes::SNAPSHOT, snapshot_prefix(object).map(str::to_owned)),
    ]
}

/// Whether the disk has a safeguard that its labels do not tell.
fn is_unguarded(object: &Object) -> bool {
    let labels = object.value(disk::EFFECTIVE_LABELS);
    let is_missing = |(key, note): &(&str, Option<String>)| {
        *key != notes::AUTO_DELETE && note.is_some() && !labels.entries().contains_key(*key)
    };
    !labels.is_unknown() && wanted_notes(object).iter().any(is_missing)
}

fn read_safeguards(remote: &Json, state: &mut Object) {
    if let Some(policy) =
        notes::read(remote, notes::DELETION_POLICY).filter(|policy| matches!(*policy, "prevent" | "abandon"))
    {
        state.set(disk::DELETION_POLICY, policy.to_uppercase());
    }
    if let Some(prefix) = notes::read(remote, notes::SNAPSHOT) {
        state.set(disk::CREATE_SNAPSHOT_BEFORE_DESTROY, true);
        state.set(
            disk::CREATE_SNAPSHOT_BEFORE_DESTROY_PREFIX,
            Some(prefix).filter(|prefix| *prefix != text(remote, "name")),
        );
    }
}

fn boots_from_it(schema: &Schema, prior: &Object, instance: &Address) -> Diagnostic {
    Diagnostic::error(format!("The instance {:?} boots from the {}", instance.name(), guards::subject(schema, prior)))
        .detail("Deleting the disk would leave the instance unable to start, so nothing was detached or deleted.")
        .advice(
            "Give the instance's boot_disk.source the disk's self_link or id rather than its name, so that the two are \
             replaced together, or add -replace for the instance.",
        )
}

/// Deletes a disk that nothing has attached any more, although Google may not have noticed yet.
pub async fn delete_detached(job: &Job, disk: &Address) -> Result<()> {
    for round in 0..LAG_ROUNDS {
        match job.write(disk.delete()).await {
            Err(failure) if failure.is(api::Error::is_in_use) => job.pause(round).await,
            outcome => return unless_gone(outcome),
        }
    }
    unless_gone(job.write(disk.delete()).await)
}

/// Waits out a deletion that is under way. Gives the disk if it is not being deleted.
pub async fn wait_until_deleted(job: &Job, disk: &Address) -> Result<Option<Json>> {
    let mut round = 0;
    // The job's deadline ends this.
    loop {
        match job.find(disk).await? {
            Some(found) if text(&found, "status") == "DELETING" => job.pause(round).await,
            other => return Ok(other),
        }
        round += 1;
    }
}
