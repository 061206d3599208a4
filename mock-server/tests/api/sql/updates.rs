//! `update` and `patch`.

use mock_server::Variant;
use serde_json::{Value, json};

use super::Sql;

const DB: &str = "instances/db";

fn furnished() -> Sql {
    let flags = json!([{"name": "log_connections", "value": "on"}]);
    Sql::with(
        "POSTGRES_15",
        json!({"userLabels": {"a": "1", "b": "2"}, "databaseFlags": flags, "dataDiskSizeGb": "20"}),
    )
}

#[test]
fn update_needs_the_current_version_and_resets_what_it_leaves_out() {
    let sql = furnished();
    let body = |version: Value| json!({"settings": {"tier": "db-f1-micro", "settingsVersion": version}});
    sql.refuses("PUT", DB, body(Value::Null), 400, "settingsVersion");
    sql.done("PUT", DB, body(json!("1")));
    sql.refuses("PUT", DB, body(json!("1")), 412, "staleData");
    let settings = sql.settings();
    assert_eq!((settings.get("userLabels"), settings.get("databaseFlags")), (None, None));
    assert_eq!([&settings["tier"], &settings["dataDiskSizeGb"]], ["db-f1-micro", "20"]);
}

#[test]
fn an_instance_can_be_written_back_as_it_was_read() {
    let sql = furnished();
    let mut before = sql.get(DB);
    sql.done("PUT", DB, before.clone());
    before["settings"]["settingsVersion"] = json!("2");
    assert_eq!(sql.settings(), before["settings"]);
}

#[test]
fn patch_merges_labels_and_replaces_lists() {
    let sql = furnished();
    let flags = json!([{"name": "work_mem", "value": "4096"}]);
    let stale =
        json!({"settings": {"userLabels": {"a": null, "c": ""}, "databaseFlags": flags, "settingsVersion": "0"}});
    sql.done("PATCH", DB, stale.clone());
    assert_eq!(
        (&sql.settings()["userLabels"], &sql.settings()["databaseFlags"]),
        (&json!({"b": "2", "c": ""}), &flags)
    );

    sql.switch_on(Variant::SqlPatchChecksVersion);
    sql.refuses("PATCH", DB, stale, 412, "staleData");
    sql.switch_on(Variant::SqlNullKeepsLabel);
    sql.done("PATCH", DB, json!({"settings": {"userLabels": {"b": null}}}));
    assert_eq!(sql.settings()["userLabels"]["b"], "2");
}

#[test]
fn some_changes_cannot_be_made() {
    let network = "https://www.googleapis.com/compute/v1/projects/demo/global/networks/default";
    let sql = Sql::with("POSTGRES_15", json!({"ipConfiguration": {"privateNetwork": network}}));
    assert_eq!(sql.get(DB)["ipAddresses"][1]["type"], "PRIVATE");
    sql.mock.grow_sql_disk("demo", "db", 25);
    for (body, words) in [
        (json!({"settings": {"dataDiskSizeGb": "10"}}), "Current size: 25 GB"),
        (json!({"settings": {"dataDiskType": "PD_HDD"}}), "disk type"),
        (json!({"settings": {"ipConfiguration": {"privateNetwork": null}}}), "cannot be removed"),
        (json!({"region": "us-east1"}), "region"),
        (json!({"databaseVersion": "POSTGRES_14"}), "cannot be changed from"),
        (json!({"databaseVersion": "MYSQL_8_0"}), "cannot be changed from"),
        (json!({"databaseVersion": "POSTGRES_16", "settings": {"tier": "db-f1-micro"}}), "together with"),
        (json!({"maintenanceVersion": "POSTGRES_15_1.R20200101.00_00"}), "not available"),
        (json!({"settings": {"enableGoogleMlIntegration": true}}), "database version is required"),
    ] {
        sql.refuses("PATCH", DB, body, 400, words);
    }
}

#[test]
fn versions_and_the_edition_change_one_at_a_time() {
    let sql = furnished();
    sql.done("PATCH", DB, json!({"databaseVersion": "POSTGRES_16"}));
    assert_eq!(sql.settings()["edition"], "ENTERPRISE");
    let newer = sql.get(DB)["availableMaintenanceVersions"][0].clone();
    sql.done("PATCH", DB, json!({"maintenanceVersion": newer}));
    sql.done("PATCH", DB, json!({"settings": {"edition": "ENTERPRISE_PLUS", "tier": "db-perf-optimized-N-2"}}));
    let db = sql.get(DB);
    assert_eq!((&db["databaseVersion"], &db["maintenanceVersion"]), (&json!("POSTGRES_16"), &newer));
    assert_eq!(db["settings"]["dataCacheConfig"]["dataCacheEnabled"], true);

    sql.done("PATCH", DB, json!({"settings": {"edition": "ENTERPRISE", "tier": "db-f1-micro"}}));
    assert_eq!(sql.settings().get("dataCacheConfig"), None);
}

#[test]
fn a_stopped_instance_looks_runnable_and_hides_its_contents() {
    let sql = Sql::with("POSTGRES_15", json!({"activationPolicy": "NEVER"}));
    assert_eq!(sql.get(DB)["state"], "RUNNABLE");
    sql.refuses("GET", "instances/db/users", Value::Null, 400, "instance is not running");
    sql.refuses("POST", "instances/db/databases", json!({"name": "app"}), 400, "instance is not running");
    sql.done("PATCH", DB, json!({"settings": {"tier": "db-f1-micro"}}));

    sql.switch_on(Variant::SqlStoppedRefusesChanges);
    let start_and_change = json!({"settings": {"activationPolicy": "ALWAYS", "tier": "db-g1-small"}});
    sql.refuses("PATCH", DB, start_and_change, 400, "instance is not running");
    sql.done("PATCH", DB, json!({"settings": {"activationPolicy": "ALWAYS"}}));
    assert_eq!(sql.names("instances/db/users"), ["postgres"]);
}
