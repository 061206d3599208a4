//! Defaults taken from the environment variables that Google's tools share.

/// The default project.
pub fn project() -> Option<String> {
    first(&["GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT"])
}

/// The default region.
pub fn region() -> Option<String> {
    first(&["GOOGLE_REGION", "GCLOUD_REGION", "CLOUDSDK_COMPUTE_REGION"])
}

/// The default zone.
pub fn zone() -> Option<String> {
    first(&["GOOGLE_ZONE", "GCLOUD_ZONE", "CLOUDSDK_COMPUTE_ZONE"])
}

/// The value of the first of these variables that is set and not empty.
pub(super) fn first(names: &[&str]) -> Option<String> {
    names.iter().filter_map(|name| std::env::var(name).ok()).find(|value| !value.is_empty())
}
