//! `destroy`, and an apply with every resource block removed, leave the cloud in the same condition.

use std::fs;

use acceptance_tests::{Case, Expect, Same, workspace};
use mock_server::ACCESS_TOKEN;

/// What the providers' own configuration needs.
fn without_resources(config: &str) -> String {
    const GOES: [&str; 5] = ["resource \"google_", "data ", "module ", "output ", "locals "];
    let blocks = config.split_inclusive("\n}\n");
    blocks.filter(|block| !block.lines().any(|line| GOES.iter().any(|start| line.starts_with(start)))).collect()
}

fn applied(example: &str) -> Case {
    let mut case = Case::example(example);
    case.var("protected", false).var("access_token", ACCESS_TOKEN).var("database_password", "for-this-test");
    case.apply_only(Same, Expect::Create);
    case
}

#[test]
fn every_example_comes_down_alike_both_ways() {
    let examples: Vec<_> = fs::read_dir(workspace::example("")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!examples.is_empty());
    for folder in examples {
        let name = folder.file_name().unwrap().to_str().unwrap();
        applied(name).destroy();
        let emptied = without_resources(&fs::read_to_string(folder.join("main.tf")).unwrap());
        applied(name).apply_only(emptied, Expect::Delete).cloud_holds([]);
    }
}
