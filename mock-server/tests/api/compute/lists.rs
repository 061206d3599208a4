//! Lists: pages, filters, partial answers and unreachable zones.

use super::*;

fn pages(demo: &Project, short: &str) -> Vec<Value> {
    let mut pages = vec![demo.get(short)];
    while let Some(token) = pages.last().unwrap()["nextPageToken"].as_str() {
        pages.push(demo.get(&format!("{short}&pageToken={token}")));
    }
    pages
}

fn filtered(filter: &str) -> String {
    format!("disks?{}", form_urlencoded::Serializer::new(String::new()).append_pair("filter", filter).finish())
}

#[test]
fn pages_hold_at_most_five_hundred() {
    for (variants, expected) in [(&[][..], &[500, 500, 1][..]), (&[Variant::EmptyPages], &[0, 500, 500, 1])] {
        let demo = project(variants);
        demo.seed_disks("demo", "us-central1-a", "disk", 1001);
        let pages = pages(&demo, "disks?fields=items/name,nextPageToken");
        assert_eq!(pages.iter().map(|page| column(&page["items"], "name").len()).collect::<Vec<_>>(), expected);
        assert_eq!(pages.last().unwrap(), &json!({"items": [{"name": "disk-01000"}]}));
        assert_eq!(demo.status("disks?maxResults=501"), 400);
    }
}

#[test]
fn an_aggregated_list_pages_across_scopes() {
    let demo = project(&[]);
    demo.seed_disks("demo", "us-central1-a", "us", 2);
    demo.seed_disks("demo", "europe-west1-b", "eu", 1);
    demo.seed_disks("demo-two", "us-central1-a", "foreign", 1);
    let pages = pages(&demo, "aggregated/disks?maxResults=2");
    let names = |page: usize, scope: &str| column(&pages[page]["items"][scope]["disks"], "name");
    assert_eq!(
        [names(0, "zones/europe-west1-b"), names(0, ZONE), names(1, ZONE)],
        [["eu-00000"], ["us-00000"], ["us-00001"]]
    );
    assert_eq!(pages.len(), 2);
    assert_eq!(pages[1]["items"]["zones/europe-west1-b"]["warning"]["code"], "NO_RESULTS_ON_PAGE");
}

#[test]
fn both_filter_grammars_work() {
    let demo = project(&[]);
    demo.post("disks", json!({"name": "a", "sizeGb": 9, "labels": {"team": "red"}}));
    demo.post("disks", json!({"name": "ab", "sizeGb": 10, "labels": {"team": "blue"}}));
    demo.add_vm("vm", &[]);
    for (filter, expected) in [
        (r#"(name = "a") OR (name = "vm")"#, &["a", "vm"][..]),
        ("labels.team:*", &["a", "ab"]),
        ("labels.team != red sizeGb > 9", &["ab", "vm"]),
        ("name = a OR name = ab AND sizeGb >= 10", &["ab"]),
        ("-users:*", &["a", "ab"]),
        ("name eq (a|vm)", &["a", "vm"]),
        (r#"(name eq "a.*")(name ne 'a')"#, &["ab"]),
    ] {
        assert_eq!(column(&demo.get(&filtered(filter))["items"], "name"), expected, "{filter}");
    }
    for filter in ["(name eq a) (sizeGb = 9)", "(name = a", "name", "name = \"a", "name eq \"(\"", &"(".repeat(9999)] {
        assert_eq!(demo.status(&filtered(filter)), 400, "{filter}");
    }
    assert_eq!(demo.status("disks?filter=name=a&orderBy=name"), 400);

    let long = filtered(&format!("name = {}", "a".repeat(2000)));
    assert_eq!(demo.status(&long), 200);
    demo.set_variant(Variant::FilterLengthLimited, true);
    assert_eq!(demo.status(&long), 400);
}

#[test]
fn an_unreachable_zone_fails_a_list_or_makes_it_partial() {
    let demo = project(&[Variant::UnreachableZone]);
    demo.add_disks(&["hidden"]);
    demo.set_zone_unreachable("us-central1-a", true);
    assert_eq!([demo.status("disks"), demo.status("aggregated/disks")], [503, 503]);
    let partial = demo.get("aggregated/disks?returnPartialSuccess=true");
    assert_eq!(partial["unreachables"], json!(["zones/europe-west1-d", ZONE]));
    assert_eq!(partial["items"][ZONE]["warning"]["code"], "UNREACHABLE");
}

#[test]
fn a_list_can_miss_a_new_object_that_a_get_finds() {
    let demo = project(&[Variant::ListsLag]);
    demo.add_disks(&["new"]);
    assert_eq!(demo.status("disks/new"), 200);
    assert_eq!([(); 3].map(|()| demo.get("disks")["items"].is_array()), [false, false, true]);
}

#[test]
fn the_catalog_is_listed_like_any_collection() {
    let demo = project(&[]);
    demo.add_disks(&["no-zone"]);
    let pages = pages(&demo, "zones?filter=name eq us-central1-.*&maxResults=3");
    let zones: Vec<_> = pages.iter().flat_map(|page| column(&page["items"], "name")).collect();
    assert_eq!(zones, ["us-central1-a", "us-central1-b", "us-central1-c", "us-central1-f"]);
    assert_eq!(column(&demo.get("machineTypes?filter=memoryMb = 614")["items"], "name"), ["f1-micro"]);
}
