terraform {
  required_providers {
    google = { source = "terraform.local/local/gcp" }
  }
}

data "google_client_config" "here" {}

resource "google_sql_database_instance" "main" {
  name                = "ledger"
  project             = data.google_client_config.here.project
  region              = data.google_client_config.here.region
  database_version    = "POSTGRES_17"
  deletion_protection = false

  settings {
    tier = "db-custom-1-3840"
  }
}

resource "google_sql_database" "ledger" {
  name     = "ledger"
  project  = data.google_client_config.here.project
  instance = google_sql_database_instance.main.name
}

resource "google_compute_disk" "exports" {
  name    = "exports"
  project = data.google_client_config.here.project
  zone    = data.google_client_config.here.zone
  size    = 10
}

resource "google_compute_instance" "worker" {
  name         = "worker"
  project      = data.google_client_config.here.project
  zone         = data.google_client_config.here.zone
  machine_type = "e2-small"

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }
}
