//! The protocol layer, as the engines use it: start-up, functions, stored state and logs.

use acceptance_tests::{Case, Engine, Expect, Providers, Same};
use serde_json::json;

const DISK: &str = "google_compute_disk.data";
/// The shape of a customer-supplied key: 32 bytes in base64.
const RAW_KEY: &str = "c2VjcmV0LXNlY3JldC1zZWNyZXQtc2VjcmV0LTEyMzQ=";

fn disk(arguments: &str) -> String {
    format!("resource \"google_compute_disk\" \"data\" {{\n name = \"data\"\n{arguments}\n}}\n")
}

/// Writes a state that holds one object named `old`.
fn store(case: &mut Case, type_name: &str, version: u32, attributes: serde_json::Value) {
    let resource = json!({"mode": "managed", "type": type_name, "name": "old",
        "provider": "provider[\"terraform.local/local/gcp\"]",
        "instances": [{"schema_version": version, "attributes": attributes}]});
    let state =
        json!({"version": 4, "terraform_version": "1.6.0", "serial": 1, "lineage": "l", "resources": [resource]});
    case.file("terraform.tfstate", state.to_string());
}

#[test]
fn functions_take_ids_apart() {
    let config = r#"
        locals { id = "projects/p/locations/l/regions/r/zones/z/disks/d" }
        output "parts" {
          value = [
            provider::google::project_from_id(local.id), provider::google::location_from_id(local.id),
            provider::google::region_from_id(local.id), provider::google::zone_from_id(local.id),
            provider::google::name_from_id(local.id), provider::google::region_from_zone("us-east1-b"),
          ]
        }"#;
    let mut case = Case::new();
    assert!(case.try_apply(config));
    assert_eq!(case.output("parts"), json!(["p", "l", "r", "z", "d", "us-east1"]));
    case.refuse(r#"output "zone" { value = provider::google::zone_from_id("d") }"#, "zones/ZONE/");
}

#[test]
fn validation_needs_no_credentials_and_no_network() {
    let mut case = Case::new();
    case.without_env("GOOGLE_OAUTH_ACCESS_TOKEN").env("GOOGLE_APPLICATION_CREDENTIALS", "missing.json");
    assert!(case.validate(disk("")).requests().is_empty());
    assert!(case.env("TF_DISABLE_PLUGIN_TLS", 1).validate(Same).requests().is_empty());
}

#[test]
fn a_socket_that_cannot_be_made_is_explained() {
    let mut case = Case::new();
    let deep = case.folder().join("x".repeat(120));
    std::fs::create_dir(&deep).unwrap();
    let run = case.configure(disk("")).env("TMPDIR", deep.display()).try_run(&["validate"]);
    assert!(run.says("Set TMPDIR to a writable folder with a short path"), "{}", run.stderr);
}

#[test]
fn a_modules_name_reaches_the_user_agent() {
    let meta = "terraform {\n provider_meta \"google\" { module_name = \"blueprints/vm/v1\" }\n}\n";
    let mut case = Case::new();
    case.apply_only(disk("") + meta, Expect::Create);
    assert!(case.calls("disks.insert")[0].headers["user-agent"].contains("blueprints/vm/v1"));
}

#[test]
fn state_that_cannot_be_followed_says_what_to_do() {
    let mut case = Case::new();
    store(&mut case, "google_compute_instance", 4, json!({"name": "vm"}));
    case.refuse("", "Apply once with hashicorp/google 7.33.0");
    store(&mut case, "google_compute_disk", 0, json!({"name": "data", "size": "large"}));
    case.refuse("", "The value of size has the wrong type");
    store(&mut case, "google_compute_region_disk", 0, json!({"name": "data"}));
    let moved = format!("moved {{\n from = google_compute_region_disk.old\n to = {DISK}\n}}");
    case.refuse(disk("") + &moved, "A google_compute_region_disk cannot become a google_compute_disk");
}

#[test]
fn a_move_from_official_keeps_private_data_and_identity() {
    let mut case = Case::new();
    case.on(Engine::with_identity()).using(Providers::SideBySide);
    case.apply_only(disk("").replacen("\"data\"", "\"old\"", 1), Expect::Create);
    let (before, private) = (case.object("google_compute_disk.old"), case.private("google_compute_disk.old"));
    let moved = format!("moved {{\n from = google_compute_disk.old\n to = {DISK}\n}}");
    assert!(case.try_apply(disk("provider = gcp") + &moved));
    assert_eq!(case.wrote([]).addresses(), [DISK]);
    assert_eq!(case.object(DISK)["identity"], before["identity"]);
    assert!(private.as_object().unwrap().iter().all(|(key, value)| case.private(DISK)[key] == *value));
}

#[test]
fn state_without_an_identity_gains_one() {
    let identity = json!({"name": "data", "project": "demo", "zone": "us-central1-a"});
    let mut case = Case::new();
    case.on(Engine::with_identity()).apply_only(disk(""), Expect::Create);
    assert_eq!(case.object(DISK)["identity"], identity);
    case.edit_state(|state| {
        let object = state["resources"][0]["instances"][0].as_object_mut().unwrap();
        object.retain(|key, _| !key.starts_with("identity"));
    });
    assert_eq!(case.refresh().object(DISK)["identity"], identity);
}

#[test]
fn a_trace_shows_requests_and_no_secret() {
    let mut case = Case::new();
    let key = case.mock().service_account_key("ci@demo.iam.gserviceaccount.com").unwrap();
    case.file("key.json", key.to_string())
        .without_env("GOOGLE_OAUTH_ACCESS_TOKEN")
        .env("GOOGLE_CREDENTIALS", "key.json");
    case.env("TF_LOG", "trace")
        .apply_only(disk(&format!("disk_encryption_key {{ raw_key = \"{RAW_KEY}\" }}")), Expect::Create);

    let insert = ["method=POST", "/zones/us-central1-a/disks", "status=200", "attempt=1"];
    assert!(case.log().lines().any(|line| insert.iter().all(|part| line.contains(part))), "{}", case.log());
    let tokens: Vec<_> = case.requests().iter().filter_map(|request| request.answer["access_token"].as_str()).collect();
    assert!(!tokens.is_empty());
    let private_key = key["private_key"].as_str().unwrap().lines().nth(2).unwrap();
    // Every signed assertion begins with the base64 of `{"`.
    for secret in tokens.into_iter().chain([RAW_KEY, private_key, "eyJ"]) {
        assert!(!case.log().contains(secret), "the log holds {secret}");
    }
}
