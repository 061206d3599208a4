# A disk is identified by its source, never by its position. Reorder var.disks and nothing is written; add a name
# anywhere and it is one attach; remove one and it is one detach.

terraform {
  required_providers {
    google = { source = "terraform.local/local/gcp" }
  }
}

variable "disks" {
  type    = list(string)
  default = ["logs", "media"]
}

provider "google" {
  project = "demo"
  zone    = "us-central1-a"
}

resource "google_compute_disk" "data" {
  for_each = toset(["archive", "logs", "media"])
  name     = each.key
  size     = 10
}

resource "google_compute_instance" "app" {
  name         = "app"
  machine_type = "e2-small"

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  dynamic "attached_disk" {
    for_each = var.disks
    content {
      source = google_compute_disk.data[attached_disk.value].id
    }
  }

  network_interface {
    network = "default"
  }
}
