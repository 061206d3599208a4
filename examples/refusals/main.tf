# What would fail or lose data fails the plan, before anything is touched. Try a destroy, another machine type or a
# smaller disk: each message says how to go on.

terraform {
  required_providers {
    google = { source = "terraform.local/local/gcp" }
  }
}

variable "protected" {
  default = true
}

variable "machine_type" {
  default = "e2-small"
}

variable "allow_stopping" {
  default = false
}

variable "disk_size" {
  default = 20
}

provider "google" {
  project = "demo"
  zone    = "us-central1-a"
}

resource "google_compute_instance" "app" {
  name                      = "app"
  machine_type              = var.machine_type
  allow_stopping_for_update = var.allow_stopping
  deletion_protection       = var.protected

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }
}

resource "google_compute_disk" "data" {
  name = "data"
  size = var.disk_size
}

resource "google_compute_attached_disk" "data" {
  instance = google_compute_instance.app.id
  disk     = google_compute_disk.data.id
}

resource "google_sql_database_instance" "main" {
  name                = "main"
  database_version    = "POSTGRES_16"
  deletion_protection = var.protected

  settings {
    tier = "db-f1-micro"
  }
}

resource "google_sql_user" "app" {
  instance = google_sql_database_instance.main.name
  name     = "app"
  password = "change-me"
}
