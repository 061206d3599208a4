//! A MySQL instance with a database and a user. Its create also has to drop `root@%`.

use acceptance_tests::Case;
use acceptance_tests::json::{items, text};
use serde_json::{Value, json};

use super::{Action, Facts, Subject, find};

pub struct Sql;

fn root(project: &str) -> String {
    format!("/sql/v1beta4/projects/{project}")
}

fn instances(case: &Case, project: &str) -> Vec<Value> {
    items(&case.get(&format!("{}/instances", root(project)))["items"]).to_vec()
}

impl Subject for Sql {
    /// The update takes a request for the version, one for the settings, and one for the user's password.
    fn config(&self, project: &str, action: Action) -> String {
        let (version, cpus, stage) = if action == Action::Update { ("8_4", 2, "two") } else { ("8_0", 1, "one") };
        let name = if action == Action::Replace { "new" } else { "old" };
        format!(
            r#"
resource "google_sql_database_instance" "{project}" {{
  project             = "{project}"
  name                = "{name}"
  database_version    = "MYSQL_{version}"
  deletion_protection = false
  settings {{
    edition     = "ENTERPRISE"
    tier        = "db-custom-{cpus}-3840"
    user_labels = {{ stage = "{stage}" }}
  }}
}}
resource "google_sql_database" "{project}" {{
  project  = "{project}"
  instance = google_sql_database_instance.{project}.name
  name     = "app"
}}
resource "google_sql_user" "{project}" {{
  project    = "{project}"
  instance   = google_sql_database_instance.{project}.name
  name       = "app"
  password   = "password-{stage}"
  depends_on = [google_sql_database.{project}]
}}
"#
        )
    }

    fn in_state(&self, resource: &dyn Fn(&str) -> Value) -> Facts {
        let mut facts = Facts::new();
        let instance = resource("google_sql_database_instance");
        if let Some(name) = instance["name"].as_str() {
            let settings = &instance["settings"][0];
            facts.insert(name.into(), json!([instance["database_version"], settings["tier"], settings["user_labels"]]));
        }
        for kind in ["database", "user"] {
            let object = resource(&format!("google_sql_{kind}"));
            facts.extend(object["instance"].as_str().map(|name| (format!("{name}/{kind}s"), object["name"].clone())));
        }
        facts
    }

    fn in_cloud(&self, case: &Case, project: &str) -> Facts {
        let mut facts = Facts::new();
        for instance in instances(case, project) {
            let (name, settings) = (text(&instance["name"]), &instance["settings"]);
            facts.insert(name.into(), json!([instance["databaseVersion"], settings["tier"], settings["userLabels"]]));
            for collection in ["databases", "users"] {
                let list = find(case, &format!("{}/instances/{name}/{collection}", root(project))).unwrap_or_default();
                let ours = items(&list["items"]).iter().find(|item| item["name"] == "app");
                facts.extend(ours.map(|item| (format!("{name}/{collection}"), item["name"].clone())));
            }
        }
        facts
    }

    fn unreadable(&self, case: &Case, project: &str) -> Value {
        let passwords = |instance: &Value| {
            let password =
                |user| case.mock().sql_user(project, text(&instance["name"]), user, "%").map(|it| it.password);
            json!({"app": password("app"), "root": password("root")})
        };
        instances(case, project).iter().map(passwords).collect()
    }

    /// Only an update leaves the instance in place. Neither it nor its database may have been made anew.
    fn data(&self, case: &Case, project: &str, action: Action) -> Facts {
        if action != Action::Update {
            return Facts::new();
        }
        let operations = case.get(&self.operations(project));
        let made = items(&operations["items"]).iter().filter(|it| text(&it["operationType"]).starts_with("CREATE"));
        Facts::from([("the first instance or its contents".to_owned(), made.map(|it| it["name"].clone()).collect())])
    }

    fn operations(&self, project: &str) -> String {
        format!("{}/operations?maxResults=500", root(project))
    }
}
