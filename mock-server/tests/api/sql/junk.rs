//! Malformed bodies get an answer, never a panic.

use serde_json::{Value, json};

use super::Sql;

/// The JSON pointer of every value within `value`, its own included.
fn pointers(value: &Value, prefix: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), field)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        _ => Vec::new(),
    };
    let below = children.into_iter().flat_map(|(name, child)| pointers(child, &format!("{prefix}/{name}")));
    below.chain([prefix.to_owned()]).collect()
}

#[test]
fn any_value_in_any_field_is_accepted_or_refused() {
    let settings = json!({
        "tier": "db-custom-2-7680",
        "userLabels": {"a": "b"},
        "maintenanceWindow": {"day": 1},
        "databaseFlags": [{"name": "work_mem", "value": "64"}],
        "finalBackupConfig": {"enabled": true, "retentionDays": 1},
        "ipConfiguration": {"privateNetwork": "projects/demo/global/networks/default", "authorizedNetworks": [{"value": "1.1.1.1"}]},
    });
    let user = json!({"name": "app", "password": "x", "databaseRoles": ["a"], "passwordPolicy": {"passwordExpirationDuration": "1s"}});
    let writes = [
        ("PATCH", "instances/db", json!({"settings": settings, "replicationCluster": {"failoverDrReplicaName": ""}})),
        (
            "POST",
            "instances",
            json!({"name": "new", "masterInstanceName": "db", "replicaConfiguration": {}, "settings": settings}),
        ),
        (
            "POST",
            "instances/db/clone",
            json!({"cloneContext": {"destinationInstanceName": "new", "preferredZone": "us-central1-a"}}),
        ),
        ("POST", "instances/db/users", user),
        ("POST", "instances/db/databases", json!({"name": "app", "charset": "UTF8"})),
    ];
    let junk =
        [json!(null), json!(""), json!("é/projects/"), json!("1e99s"), json!(i64::MIN), json!([null]), json!({})];
    let sql = Sql::postgres();
    let (mut accepted, mut refused) = (0, 0);
    for (method, path, body) in writes {
        for (pointer, value) in
            pointers(&body, "").iter().flat_map(|pointer| junk.iter().map(move |value| (pointer, value)))
        {
            let mut body = body.clone();
            *body.pointer_mut(pointer).unwrap() = value.clone();
            match sql.call(method, path, body) {
                (200, _) => accepted += 1,
                (400 | 404, _) => refused += 1,
                other => panic!("{method} {path} with {value} at {pointer}: {other:?}"),
            }
            sql.get("instances");
            sql.get("instances/db/users");
            sql.call("DELETE", "instances/new", Value::Null);
        }
    }
    assert!(accepted > 20 && refused > 200, "{accepted} accepted, {refused} refused");
}
