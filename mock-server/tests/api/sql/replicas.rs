//! Replicas and read pools.

use std::time::Duration;

use mock_server::Variant;
use serde_json::{Value, json};

use super::Sql;

fn replica(mut fields: Value) -> Value {
    fields["name"] = json!("replica");
    fields["masterInstanceName"] = json!("db");
    fields
}

fn pair() -> Sql {
    let sql = Sql::postgres();
    sql.done("POST", "instances", replica(json!({})));
    sql.done("POST", "instances/db/databases", json!({"name": "app"}));
    sql
}

fn enterprise_plus() -> Sql {
    Sql::with("POSTGRES_16", json!({"tier": "db-perf-optimized-N-2"}))
}

#[test]
fn a_replica_mirrors_its_primary_and_keeps_it_from_deletion() {
    let sql = pair();
    assert_eq!(sql.get("instances/replica")["masterInstanceName"], "demo:db");
    assert_eq!(sql.get("instances/replica")["replicaConfiguration"], json!({"kind": "sql#replicaConfiguration"}));
    assert_eq!(sql.get("instances/db")["replicaNames"], json!(["replica"]));
    assert_eq!(sql.names("instances/replica/databases"), ["app", "postgres"]);
    sql.refuses("POST", "instances/replica/databases", json!({"name": "more"}), 400, "read replica");
    sql.refuses("DELETE", "instances/db", Value::Null, 400, "has replicas (replica)");

    sql.mock.set_operation_time(Duration::from_secs(3600));
    sql.accepted("DELETE", "instances/replica", Value::Null);
    sql.refuses("PATCH", "instances/db", json!({}), 409, "operationInProgress");
    sql.mock.settle();
    assert_eq!(sql.settings()["settingsVersion"], "2");
}

#[test]
fn a_replica_must_suit_its_primary() {
    let sql = Sql::with("POSTGRES_15", json!({"dataDiskSizeGb": "20"}));
    for (fields, words) in [
        (json!({"databaseVersion": "POSTGRES_14"}), "database version"),
        (json!({"settings": {"dataDiskSizeGb": "10"}}), "disk size"),
        (json!({"settings": {"backupConfiguration": {"enabled": true}}}), "Backups cannot be enabled"),
        (json!({"instanceType": "READ_POOL_INSTANCE"}), "ENTERPRISE_PLUS"),
    ] {
        sql.refuses("POST", "instances", replica(fields), 400, words);
    }
    Sql::with("MYSQL_8_0", json!({})).refuses("POST", "instances", replica(json!({})), 400, "Binary logging");
}

#[test]
fn resizing_a_primary_changes_its_replica() {
    let sql = pair();
    let before = sql.get("instances/replica");
    sql.done("PATCH", "instances/db", json!({"settings": {"tier": "db-custom-4-15360", "dataDiskSizeGb": "30"}}));
    sql.refuses("PUT", "instances/replica", before, 412, "staleData");
    assert_eq!(sql.get("instances/replica")["settings"]["dataDiskSizeGb"], "30");

    sql.switch_on(Variant::SqlReplicaNotSmaller);
    let larger = json!({"settings": {"tier": "db-custom-8-30720"}});
    sql.refuses("PATCH", "instances/db", larger.clone(), 400, "cannot be larger");
    sql.done("PATCH", "instances/replica", larger.clone());
    sql.done("PATCH", "instances/db", larger);
}

#[test]
fn a_primary_upgrades_only_with_its_replicas() {
    let sql = pair();
    let mut upgrade = json!({"databaseVersion": "POSTGRES_16"});
    sql.refuses("PATCH", "instances/db", upgrade.clone(), 400, "replica replica");
    upgrade["includeReplicasForMajorVersionUpgrade"] = json!(true);
    sql.done("PATCH", "instances/db", upgrade);
    assert_eq!(sql.get("instances/replica")["databaseVersion"], "POSTGRES_16");
}

#[test]
fn a_promoted_replica_keeps_the_data() {
    let sql = pair();
    sql.refuses("POST", "instances/db/promoteReplica", Value::Null, 400, "only valid for a read replica");
    sql.refuses("PATCH", "instances/replica", json!({"instanceType": "CLOUD_SQL_INSTANCE"}), 400, "instance type");
    sql.done("POST", "instances/replica/promoteReplica", Value::Null);
    sql.done("DELETE", "instances/db", Value::Null);
    assert_eq!(sql.get("instances/replica")["instanceType"], "CLOUD_SQL_INSTANCE");
    assert_eq!(sql.names("instances/replica/databases"), ["app", "postgres"]);
}

#[test]
fn a_switchover_swaps_a_primary_and_its_dr_replica() {
    let sql = enterprise_plus();
    sql.done("POST", "instances", replica(json!({"region": "us-east1"})));
    sql.refuses("POST", "instances/replica/switchover", Value::Null, 400, "DR replica");
    sql.done("PATCH", "instances/db", json!({"replicationCluster": {"failoverDrReplicaName": "replica"}}));
    sql.done("POST", "instances/replica/switchover", Value::Null);
    let (old, new) = (sql.get("instances/db"), sql.get("instances/replica"));
    assert_eq!(
        (&old["masterInstanceName"], &old["replicationCluster"]),
        (&json!("demo:replica"), &json!({"drReplica": true}))
    );
    assert_eq!(new["replicationCluster"]["failoverDrReplicaName"], "demo:db");
    assert_eq!(sql.names("instances/db/users"), ["postgres"]);
}

#[test]
fn a_read_pools_availability_follows_its_size() {
    let sql = enterprise_plus();
    let availability = || sql.get("instances/replica")["settings"]["availabilityType"].clone();
    sql.done("POST", "instances", replica(json!({"instanceType": "READ_POOL_INSTANCE", "nodeCount": 1})));
    assert_eq!(availability(), "ZONAL");
    sql.done("PATCH", "instances/replica", json!({"nodeCount": 3}));
    assert_eq!(availability(), "REGIONAL");
    sql.refuses("PATCH", "instances/replica", json!({"nodeCount": 21}), 400, "1 to 20 nodes");
}
