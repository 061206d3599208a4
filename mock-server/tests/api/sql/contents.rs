//! Databases and users.

use mock_server::Variant;
use serde_json::{Value, json};

use super::Sql;

const DATABASES: &str = "instances/db/databases";
const USERS: &str = "instances/db/users";
const ROBOT: &str = "robot@demo.iam.gserviceaccount.com";

fn mysql() -> Sql {
    Sql::with("MYSQL_8_0", json!({}))
}

#[test]
fn only_mysql_changes_a_databases_encoding() {
    let app = "instances/db/databases/app";
    let sql = mysql();
    sql.done("POST", DATABASES, json!({"name": "app"}));
    sql.refuses("POST", DATABASES, json!({"name": "app"}), 400, "already exists");
    sql.refuses("PUT", app, json!({"collation": "latin1_bin"}), 400, "not valid for the charset utf8mb4");
    sql.done("PUT", app, json!({"charset": "latin1"}));
    assert_eq!(sql.get(app)["collation"], "latin1_swedish_ci");

    let sql = Sql::postgres();
    sql.done("POST", DATABASES, json!({"name": "app"}));
    sql.refuses("PATCH", app, json!({"charset": "LATIN1"}), 400, "cannot be changed");
}

#[test]
fn mysql_starts_with_an_open_root_and_tells_users_apart_by_host() {
    let sql = mysql();
    let root_password = || sql.mock.sql_user("demo", "db", "root", "%").map(|root| root.password);
    assert_eq!(root_password().as_deref(), Some(""));
    sql.done("POST", USERS, json!({"name": "root", "host": "10.%", "password": "other"}));
    sql.done("DELETE", "instances/db/users?name=root&host=%25", Value::Null);
    assert_eq!((root_password(), sql.get(USERS)["items"][0]["host"].as_str()), (None, Some("10.%")));

    sql.done("PUT", "instances/db/users?name=root&host=%25", json!({"password": "secret"}));
    assert_eq!(root_password().as_deref(), Some("secret"));
    sql.refuses("PUT", "instances/db/users?name=nobody&host=%25", json!({"password": "x"}), 404, "notFound");
}

#[test]
fn passwords_and_roles_are_kept_but_never_returned() {
    let sql = Sql::postgres();
    let app = || sql.mock.sql_user("demo", "db", "app", "").unwrap();
    sql.refuses("POST", USERS, json!({"name": "app"}), 400, "Missing user password");
    sql.done("POST", USERS, json!({"name": "app", "host": "%", "password": "secret", "databaseRoles": ["reader"]}));
    let listed = sql.get(USERS).to_string();
    assert!(["secret", "reader", "host"].iter().all(|word| !listed.contains(word)), "{listed}");

    sql.done("PUT", "instances/db/users?name=app&databaseRoles=writer", json!({"databaseRoles": ["ignored"]}));
    assert_eq!(app().roles, ["reader", "writer"]);
    sql.done("PUT", "instances/db/users?name=app&revokeExistingRoles=true", json!({}));
    assert_eq!((app().password.as_str(), app().roles.len()), ("secret", 0));

    sql.done("POST", USERS, json!({"name": "app", "password": "again"}));
    assert_eq!(app().password, "again");
    sql.switch_on(Variant::SqlExistingUserRefused);
    sql.refuses("POST", USERS, json!({"name": "app", "password": "third"}), 409, "alreadyExists");
}

#[test]
fn each_engine_has_its_own_names_for_iam_users() {
    let robot = |name: &str| json!({"name": name, "type": "CLOUD_IAM_SERVICE_ACCOUNT"});
    let sql = Sql::postgres();
    sql.refuses("POST", USERS, robot(ROBOT), 400, "should be created without");
    sql.refuses(
        "POST",
        USERS,
        json!({"name": "a@b.c", "type": "CLOUD_IAM_USER", "password": "x"}),
        400,
        "For IAM users",
    );
    sql.done("POST", USERS, robot("robot@demo.iam"));
    assert_eq!(sql.names(USERS), ["postgres", "robot@demo.iam"]);

    let sql = mysql();
    sql.done("POST", USERS, robot(ROBOT));
    sql.done("POST", USERS, json!({"name": "team@example.com", "type": "CLOUD_IAM_GROUP"}));
    assert_eq!(sql.names(USERS), ["root", "robot", "team@example.com"]);
    assert_eq!(sql.get("instances/db/users/robot")["iamEmail"], ROBOT);
}

#[test]
fn password_policies_are_enforced_and_echoed() {
    let policy = json!({"enablePasswordPolicy": true, "minLength": 8, "complexity": "COMPLEXITY_DEFAULT"});
    let sql = Sql::with("POSTGRES_15", json!({"passwordValidationPolicy": policy}));
    for weak in ["Ab1!", "onlylowercase"] {
        sql.refuses("POST", USERS, json!({"name": "app", "password": weak}), 400, "password policy");
    }
    let own = json!({"allowedFailedAttempts": 3, "passwordExpirationDuration": "86400s"});
    sql.done("POST", USERS, json!({"name": "app", "password": "Long-enough-1", "passwordPolicy": own}));
    let echoed = &sql.get("instances/db/users/app")["passwordPolicy"];
    assert!(echoed["allowedFailedAttempts"] == 3 && echoed["status"]["passwordExpirationTime"].is_string(), "{echoed}");
}

#[test]
fn an_owner_goes_only_after_its_database() {
    let sql = Sql::postgres();
    sql.done("POST", DATABASES, json!({"name": "shop"}));
    sql.done("POST", USERS, json!({"name": "app", "password": "x"}));
    sql.mock.give_sql_objects("demo", "db", "shop", "app");
    assert_eq!(sql.mock.objects().len(), 3);
    sql.refuses("DELETE", "instances/db/users?name=app", Value::Null, 400, "1 object in database shop");
    sql.done("DELETE", "instances/db/databases/shop", Value::Null);
    sql.done("DELETE", "instances/db/users?name=app", Value::Null);
    assert_eq!(sql.mock.objects(), ["projects/demo/instances/db"]);
}
