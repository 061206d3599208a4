//! Backups, restores and clones.

use mock_server::Variant;
use serde_json::{Value, json};

use super::Sql;

const DATA_SOURCE: &str = "projects/demo/locations/us-central1/backupVaults/vault/dataSources/db";

fn with_data() -> Sql {
    let sql = Sql::postgres();
    sql.done("POST", "instances/db/databases", json!({"name": "app"}));
    sql
}

#[test]
fn a_restore_brings_back_what_the_backup_held() {
    let sql = with_data();
    let id = sql.mock.back_up_sql_instance("demo", "db");
    assert_eq!(sql.get(&format!("instances/db/backupRuns/{id}"))["status"], "SUCCESSFUL");
    for request in [
        json!({"restoreBackupContext": {"backupRunId": id.to_string()}}),
        json!({"backup": format!("projects/demo/backups/{id}")}),
        json!({"backupdrBackup": format!("{DATA_SOURCE}/backups/{id}")}),
    ] {
        sql.done("DELETE", "instances/db/databases/app", Value::Null);
        sql.done("POST", "instances/db/restoreBackup", request);
        assert_eq!(sql.names("instances/db/databases"), ["app", "postgres"]);
    }
    let unknown = json!({"restoreBackupContext": {"backupRunId": "1"}});
    sql.refuses("POST", "instances/db/restoreBackup", unknown, 404, "backupRunDoesNotExist");
}

#[test]
fn deleting_an_instance_leaves_only_the_backups_that_were_asked_for() {
    let configured = |enabled: bool| json!({"finalBackupConfig": {"enabled": enabled}});
    for (settings, query, variant, left) in [
        (json!({}), "", None, vec![]),
        (json!({"retainBackupsOnDelete": true}), "", None, vec!["ON_DEMAND"]),
        (configured(true), "", None, vec!["FINAL"]),
        (configured(false), "?enableFinalBackup=true", None, vec!["FINAL"]),
        (configured(false), "?enableFinalBackup=true", Some(Variant::SqlFinalBackupSettingWins), vec![]),
    ] {
        let sql = Sql::with("POSTGRES_15", settings.clone());
        variant.into_iter().for_each(|variant| sql.switch_on(variant));
        sql.done("POST", "instances/db/backupRuns", json!({}));
        sql.done("DELETE", &format!("instances/db{query}"), Value::Null);
        let list = sql.get("backups");
        let types: Vec<&Value> =
            list["backups"].as_array().into_iter().flatten().map(|backup| &backup["type"]).collect();
        assert_eq!(types, left, "{settings} {query}");
    }
    let sql = Sql::with("POSTGRES_15", configured(true));
    sql.refuses("DELETE", "instances/db?finalBackupTtlDays=400", Value::Null, 400, "1 to 365");
    sql.switch_on(Variant::SqlFinalBackupConflictRefused);
    sql.refuses("DELETE", "instances/db?enableFinalBackup=false", Value::Null, 400, "contradicts");
}

#[test]
fn a_clone_has_its_sources_settings_and_data() {
    let sql = with_data();
    let mut request = json!({"cloneContext": {"destinationInstanceName": "copy", "preferredZone": "us-central1-f"}});
    assert_eq!(sql.accepted("POST", "instances/db/clone", request.clone())["targetId"], "copy");
    let copy = sql.get("instances/copy");
    assert_eq!([&copy["settings"]["tier"], &copy["gceZone"]], ["db-custom-2-7680", "us-central1-f"]);
    assert_eq!(sql.names("instances/copy/databases"), ["app", "postgres"]);
    sql.refuses("POST", "instances/db/clone", request.clone(), 409, "instanceAlreadyExists");

    request["cloneContext"]["pointInTime"] = json!("2020-01-01T00:00:00Z");
    sql.refuses("POST", "instances/db/clone", request, 400, "recovery is not enabled");
}

#[test]
fn a_point_in_time_restore_makes_a_new_instance() {
    let sql = with_data();
    let restore = |time: &str| {
        let body =
            json!({"datasource": DATA_SOURCE, "targetInstance": "copy", "pointInTime": time, "region": "us-east1"});
        sql.mock.call("POST", "/sql/v1beta4/projects/demo:pointInTimeRestore", Some(body)).0
    };
    assert_eq!([restore("2999-01-01T00:00:00Z"), restore("2020-01-01T00:00:00Z")], [400, 200]);
    assert_eq!(sql.get("instances/copy")["region"], "us-east1");
    assert_eq!(sql.names("instances/copy/databases"), ["app", "postgres"]);
}
