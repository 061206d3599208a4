//! A provider argument that is unknown at plan time stays unknown.

use acceptance_tests::{Case, Expect, Same};
use mock_server::ACCESS_TOKEN;

use crate::hcl::disk;

fn stayed_out_of_the_environments_project(case: &Case) {
    assert!(case.requests().iter().all(|request| !request.path.contains("from-the-environment")));
}

#[test]
fn plan_apply_and_destroy_work_and_never_use_the_environment() {
    let mut case = Case::example("unknown-provider");
    case.var("access_token", ACCESS_TOKEN)
        .env("GOOGLE_PROJECT", "from-the-environment")
        .env("GOOGLE_OAUTH_ACCESS_TOKEN", "wrong");
    case.plan(Same, Expect::Create);
    assert!(case.requests().is_empty());
    stayed_out_of_the_environments_project(case.apply(Same, Expect::Create));
    case.has("google_compute_disk.data", "project", "demo");

    case.var("revision", 2)
        .plan(Same, [("terraform_data.tenant", Expect::Update)])
        .warns("access_token is not known yet");
    assert!(case.requests().is_empty());
    case.apply(Same, [("terraform_data.tenant", Expect::Update)]).wrote([]);
    stayed_out_of_the_environments_project(case.destroy());
}

#[test]
fn unknown_default_labels_that_turn_out_equal_write_nothing() {
    let config = |revision: u32, team: &str| {
        let input = format!(
            "resource \"terraform_data\" \"in\" {{\n input = {{ team = \"{team}\", revision = {revision} }}\n}}\n"
        );
        let provider = "provider \"google\" {\n project = \"demo\"\n zone = \"us-central1-a\"\n default_labels = { team = terraform_data.in.output.team }\n}\n";
        input + provider + &disk("data", "")
    };
    let mut case = Case::new();
    case.apply(config(1, "a"), Expect::Create).apply(config(2, "a"), Expect::Update).wrote([]);
    case.apply(config(2, "b"), Expect::Update).wrote(["disks.setLabels"]);
    assert_eq!(case.get("disks/data")["labels"]["team"], "b");
    case.destroy();
}
