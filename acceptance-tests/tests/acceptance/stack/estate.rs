//! An estate that sets every argument of the eight resources: its life, its import, and its way to and from official.

use std::fs;

use acceptance_tests::{Case, Engine, Expect, Providers, Same};
use serde_json::{Value, json};

use super::{assert_stored_alike, values};

const NETWORKING: &str = include_str!("networking.tf");
const BACKUPS: &str = include_str!("backups.tf");
const REGION: &str = "regions/us-central1";

fn estate(case: &mut Case) -> &mut Case {
    // Official does not derive a resource policy's region from the zone.
    case.provider_arguments(r#"region = "us-central1""#).configure(NETWORKING).file("backups.tf", BACKUPS)
}

#[test]
fn the_estate_is_made_changed_in_place_and_handed_to_official() {
    let mut case = Case::new();
    estate(&mut case).apply(Same, Expect::Create);
    assert_eq!(case.calls("routes.delete").len(), 1);
    let routes = case.get("global/routes")["items"].to_string();
    assert!(routes.contains("networks/plain") && !routes.contains("networks/main"), "{routes}");
    assert_eq!(case.get("global/firewalls/accounts")["logConfig"]["enable"], true);
    assert_eq!(case.get(&format!("{REGION}/addresses/public"))["labels"]["tier"], "front");
    for method in ["networks.insert", "subnetworks.insert", "firewalls.insert", "images.insert"] {
        let is_tagged = |call: &&mock_server::LoggedRequest| format!("{:?}", call.body).contains("tagValues/2");
        assert!(case.calls(method).iter().any(is_tagged), "{method} carries no tag");
    }

    case.var("edited", true).apply(Same, Expect::Update);
    for (path, pointer, value) in [
        (
            "global/networks/main",
            "/routingConfig",
            json!({"routingMode": "GLOBAL", "bgpBestPathSelectionMode": "LEGACY"}),
        ),
        ("global/firewalls/web", "/logConfig/enable", json!(false)),
        ("global/firewalls/web", "/sourceRanges", Value::Null),
        ("global/firewalls/accounts", "/logConfig/enable", json!(false)),
        ("global/firewalls/egress", "/destinationRanges", json!(["0.0.0.0/0"])),
        ("regions/us-central1/subnetworks/apps", "/privateIpGoogleAccess", json!(false)),
        ("regions/us-central1/subnetworks/apps", "/logConfig/flowSampling", json!(0.0)),
        ("regions/us-central1/subnetworks/reserved", "/secondaryIpRanges", Value::Null),
        ("regions/us-central1/subnetworks/reserved", "/logConfig/enable", json!(false)),
        ("regions/us-central1/addresses/private", "/address", json!("10.0.1.5")),
    ] {
        let held = case.get(path).pointer(pointer).cloned().unwrap_or_default();
        assert!(held == value || held.as_f64().is_some_and(|number| value == number), "{path}{pointer} is {held}");
    }
    let patches = case.calls("subnetworks.patch").into_iter().filter(|call| call.path.ends_with("/apps"));
    let ranges = patches.filter_map(|call| Some(call.body.get("secondaryIpRanges")?.as_array()?.len()));
    assert_eq!(ranges.collect::<Vec<_>>(), [1, 2], "a range goes before another comes");

    case.using(Providers::Official).plan(Same, Expect::Nothing);
    case.using(Providers::Ours).destroy();
}

#[test]
fn an_estate_that_official_made_is_taken_over_and_imported() {
    let mut case = Case::official();
    estate(case.on(Engine::with_identity())).apply_only(Same, Expect::Create).refresh();
    let official = values(&case);
    case.using(Providers::Ours).apply_only(Same, Expect::Nothing).wrote([]);
    assert_stored_alike(&official, &values(&case), &["fingerprint"]);

    // Google never returns tags, keys or an archive's address, so the objects that have them stay out of this.
    let importable = [
        ("network.plain", "demo/plain"),
        ("subnetwork.reserved", "us-central1/reserved"),
        ("firewall.egress", "egress"),
        ("address.public", "projects/demo/regions/us-central1/addresses/public"),
        ("snapshot.plain", "projects/demo/global/snapshots/plain"),
        ("image.plain", "demo/plain"),
        ("resource_policy.snapshots", "demo/us-central1/snapshots"),
        ("resource_policy.group", "group"),
        ("disk_resource_policy_attachment.snapshots", "data/snapshots"),
    ]
    .map(|(address, id)| (format!("google_compute_{address}"), id));
    let block = |address: &str, argument: String| format!("import {{\n to = {address}\n {argument}\n}}\n");
    let by_id: String = importable.iter().map(|(address, id)| block(address, format!("id = {id:?}"))).collect();
    let identity = |address: &str| format!("identity = {}", case.object(address)["identity"]);
    let by_identity: String = importable.iter().map(|(address, _)| block(address, identity(address))).collect();
    for (address, _) in &importable {
        case.forget(address);
    }
    // Google knows nothing of this flag, so an import would leave it to apply.
    let config = NETWORKING.replace("send_secondary_ip_range_if_empty = true", "");
    case.file("import.tf", by_identity).plan(&config, Expect::Import);
    assert_eq!(case.last().changes().len(), importable.len());

    case.edit_state(|state| state["resources"] = json!([])).file("backups.tf", "").file("import.tf", by_id);
    case.args(["-generate-config-out=generated.tf"]).plan("", Expect::Import);
    let generated = fs::read_to_string(case.folder().join("generated.tf")).unwrap();
    let lines = generated.lines().filter(|line| !line.trim_start().starts_with("provider "));
    case.file("generated.tf", lines.collect::<Vec<_>>().join("\n")).plan(Same, Expect::Import);
    assert_eq!(case.last().changes().len(), importable.len());
}
