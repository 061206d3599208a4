//! Names, partial paths and self links, which all stand for the same object.

use super::value::Object;

/// The last segment.
pub fn name(link: &str) -> &str {
    link.rsplit('/').next().unwrap_or(link)
}

/// The link from `projects/` on. Google answers with links on another host, so only this part counts.
pub fn path(link: &str) -> &str {
    if link.starts_with("projects/") {
        return link;
    }
    link.find("/projects/").and_then(|start| link.get(start + 1..)).unwrap_or(link)
}

/// The segment after `collection`, such as the zone for `"zones"`.
pub fn part<'a>(link: &'a str, collection: &str) -> Option<&'a str> {
    let mut segments = path(link).split('/');
    while let (Some(kind), Some(name)) = (segments.next(), segments.next()) {
        if kind == collection {
            return Some(name);
        }
    }
    None
}

/// Whether the shorter spelling is the tail of the longer.
pub fn same(one: &str, other: &str) -> bool {
    path(one).rsplit('/').zip(path(other).rsplit('/')).all(|(one, other)| one == other)
}

pub fn region_of(zone: &str) -> &str {
    name(zone).rsplit_once('-').map_or("", |(region, _)| region)
}

/// The objects that give the values of `{placeholders}`: a block, then its resource.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub block: &'a Object,
    pub resource: &'a Object,
}

impl<'a> Scope<'a> {
    pub fn of(resource: &'a Object) -> Self {
        Self { block: resource, resource }
    }

    /// `{a|b}` takes the first that is set, and a zone implies its region.
    fn placeholder(&self, names: &str) -> Option<&'a str> {
        let given = |name: &str| {
            [self.block, self.resource]
                .into_iter()
                .find_map(|from| from.field(name).as_str().filter(|text| !text.is_empty()))
        };
        names.split('|').find_map(|wanted| match wanted {
            "region" => given("region").map(name).or_else(|| given("zone").map(region_of)),
            "zone" => given("zone").map(name),
            _ => given(wanted),
        })
    }

    /// Fills the placeholders of a template; one without a value is left empty.
    pub fn fill(&self, template: &str) -> String {
        let mut pieces = template.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for (names, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            filled.push_str(self.placeholder(names).unwrap_or_default());
            filled.push_str(rest);
        }
        filled
    }

    /// The path from `projects/` on of what a user wrote; a bare name belongs to `collection`.
    pub fn expand(&self, collection: &str, written: &str) -> String {
        let written = path(written);
        if written.starts_with("projects/") {
            return written.to_owned();
        }
        let collection = self.fill(collection);
        match part(&collection, "projects") {
            Some(project) if written.contains('/') => format!("projects/{project}/{written}"),
            _ => format!("{collection}/{written}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::testing::seeded;

    const LINK: &str = "https://www.googleapis.com/compute/v1/projects/p/zones/us-east1-b/disks/d";

    #[test]
    fn spellings_of_one_disk_are_the_same() {
        for spelling in ["d", "zones/us-east1-b/disks/d", "projects/p/zones/us-east1-b/disks/d"] {
            assert!(same(LINK, spelling) && same(spelling, LINK), "{spelling}");
        }
        for other in ["e", "", "zones/us-east1-c/disks/d", "projects/q/zones/us-east1-b/disks/d"] {
            assert!(!same(LINK, other), "{other}");
        }
    }

    #[test]
    fn a_name_that_looks_like_a_collection_is_not_one() {
        assert_eq!(part("projects/zones/zones/z/disks/projects", "zones"), Some("z"));
        assert_eq!(path("projects/projects/zones/z"), "projects/projects/zones/z");
    }

    #[test]
    fn expansion_fills_in_what_was_left_out() {
        let vm = Object::from_iter([("project", "p".into()), ("zone", "us-east1-b".into())]);
        let expand = |written| Scope::of(&vm).expand("projects/{host|project}/regions/{region}/subnetworks", written);
        assert_eq!(expand("s"), "projects/p/regions/us-east1/subnetworks/s");
        assert_eq!(expand("regions/r/subnetworks/s"), "projects/p/regions/r/subnetworks/s");
        assert_eq!(expand(LINK), path(LINK));
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn any_text_is_the_same_as_its_own_path_and_name(text in "(projects/|zones/|/|\\PC){0,12}") {
            prop_assert!(same(&text, path(&text)) && same(&text, name(&text)));
            prop_assert!(part(&text, "zones").is_none_or(|zone| text.contains(zone)));
        }
    }
}
