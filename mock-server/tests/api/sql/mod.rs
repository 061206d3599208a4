//! Cloud SQL.

mod backups;
mod contents;
mod instances;
mod junk;
mod replicas;
mod updates;

use mock_server::{MockServer, Variant};
use serde_json::{Value, json};

/// A mock seen through one project. Paths start after `projects/demo/`.
struct Sql {
    mock: MockServer,
}

impl Sql {
    fn new() -> Self {
        Self { mock: crate::wire::start() }
    }

    /// With an instance named `db`.
    fn with(version: &str, settings: Value) -> Self {
        let sql = Self::new();
        sql.done("POST", "instances", instance(version, settings));
        sql
    }

    fn postgres() -> Self {
        Self::with("POSTGRES_15", json!({}))
    }

    fn switch_on(&self, variant: Variant) {
        self.mock.set_variant(variant, true);
    }

    fn call(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        self.mock.call(method, &format!("/sql/v1beta4/projects/demo/{path}"), Some(body))
    }

    #[track_caller]
    fn get(&self, path: &str) -> Value {
        let (status, answer) = self.call("GET", path, Value::Null);
        assert_eq!(status, 200, "{answer}");
        answer
    }

    fn settings(&self) -> Value {
        self.get("instances/db")["settings"].clone()
    }

    /// The names in a list, in its order.
    fn names(&self, path: &str) -> Vec<String> {
        let list = self.get(path);
        list["items"].as_array().into_iter().flatten().map(|item| item["name"].as_str().unwrap().to_owned()).collect()
    }

    /// Makes a write that must be accepted, and returns its operation as it is now.
    #[track_caller]
    fn accepted(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, operation) = self.call(method, path, body);
        assert_eq!(status, 200, "{operation}");
        self.get(&format!("operations/{}", operation["name"].as_str().unwrap()))
    }

    #[track_caller]
    fn done(&self, method: &str, path: &str, body: Value) {
        let operation = self.accepted(method, path, body);
        assert!(operation["status"] == "DONE" && operation["error"].is_null(), "{operation}");
    }

    /// `words` must be in the error's message or reason.
    #[track_caller]
    fn refuses(&self, method: &str, path: &str, body: Value, status: u16, words: &str) {
        let answer = self.call(method, path, body);
        assert!(answer.0 == status && answer.1["error"].to_string().contains(words), "wanted {words}, got {answer:?}");
    }
}

/// An instance named `db`, with a custom tier unless `settings` has another.
fn instance(version: &str, mut settings: Value) -> Value {
    if settings["tier"].is_null() {
        settings["tier"] = json!("db-custom-2-7680");
    }
    json!({"name": "db", "databaseVersion": version, "settings": settings})
}
