//! The harness's own checks can fail. For most, the engine's built-in `terraform_data` is enough to show that.

use acceptance_tests::{Case, Expect, Same, inconsistencies};
use serde_json::json;

fn data(arguments: &str) -> String {
    format!("resource \"terraform_data\" \"a\" {{\n{arguments}\n}}\n")
}

#[test]
fn steps_see_modules_variables_saved_plans_and_state() {
    let module = r#"
        module "m" {
          source = "./m"
          input  = var.input
        }
        variable "input" {}
        output "result" { value = module.m.result }"#;
    let inside = "variable \"input\" {}\noutput \"result\" { value = terraform_data.a[0].output }\n";
    let address = "module.m.terraform_data.a[0]";
    let mut case = Case::new();
    case.file("m/main.tf", data("count = 1\ninput = var.input") + inside).var("input", "one");
    case.apply_only(module, Expect::Create).has(address, "input.value", "one");
    case.var("input", "two").args([format!("-replace={address}")]).save_plan(Same, [(address, Expect::Replace)]);
    assert_eq!(case.apply_saved().output("result"), "two");
    assert_eq!(case.addresses(), [address]);
    assert!(case.forget(address).addresses().is_empty());
    case.refuse(data("colour = 1"), "argument named\n\"colour\"").pointing_at("colour");
}

#[test]
#[should_panic(expected = "the next plan is not empty")]
fn a_permanent_diff_fails() {
    Case::new().apply(data("input = timestamp()"), Expect::Create);
}

#[test]
#[should_panic(expected = "expected Update, but the plan has")]
fn another_action_fails() {
    Case::new().apply(data(""), Expect::Update);
}

#[test]
#[should_panic(expected = "disks/stray")]
fn a_leftover_fails() {
    Case::new().post("disks", json!({"name": "stray"})).configure("").destroy();
}

/// An engine that worded its log otherwise would silently switch the check off.
#[test]
fn tolerated_inconsistencies_are_seen_in_this_engines_log() {
    let mut case = Case::new();
    case.plan(r#"resource "google_compute_disk" "a" { name = "a" }"#, Expect::Create);
    let findings = inconsistencies::in_log(case.log());
    assert!(findings.iter().any(|finding| finding.starts_with("plan google_compute_disk.type: ")), "{}", case.log());
}
