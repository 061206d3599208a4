# Every data source, in each way that it can be asked.

data "google_compute_zones" "here" {}
data "google_compute_zones" "down" {
  region = "europe-west1"
  status = "DOWN"
}
data "google_compute_regions" "up" { status = "UP" }
data "google_compute_machine_types" "some" {
  zone   = "us-central1-a"
  filter = "(name = \"e2-small\") OR (name = \"g2-standard-4\")"
}

data "google_compute_image" "family" {
  project = "debian-cloud"
  family  = "debian-12"
}
data "google_compute_image" "named" { name = "golden" }
data "google_compute_image" "newest" {
  project     = "debian-cloud"
  filter      = "family = \"debian-11\""
  most_recent = true
}

data "google_compute_snapshot" "named" { name = "first" }
data "google_compute_snapshot" "newest" {
  filter      = "labels.kind = \"nightly\""
  most_recent = true
}

data "google_compute_network" "default" { name = "default" }
data "google_compute_subnetwork" "named" { name = "apps" }
data "google_compute_subnetwork" "linked" {
  self_link = "https://www.googleapis.com/compute/v1/projects/other/regions/europe-west1/subnetworks/default"
}
data "google_compute_address" "public" { name = "public" }
data "google_compute_resource_policy" "daily" { name = "daily" }

data "google_compute_default_service_account" "this" {}
data "google_compute_disk" "data" { name = "data" }
data "google_compute_region_disk" "mirrored" { name = "mirrored" }
data "google_compute_instance" "named" { name = "vm" }
data "google_compute_instance" "linked" {
  self_link = data.google_compute_instance.named.self_link
  zone      = "europe-west1-b"
}
