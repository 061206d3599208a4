# Backs a disk up as a snapshot and as an image, restores a disk from each, and boots a VM from both.

terraform {
  required_providers {
    google = { source = "terraform.local/local/gcp" }
  }
}

variable "project" {
  type    = string
  default = "demo"
}

provider "google" {
  project = var.project
  zone    = "us-central1-a"
}

data "google_compute_image" "debian" {
  project = "debian-cloud"
  family  = "debian-12"
}

resource "google_compute_disk" "original" {
  name  = "original"
  image = data.google_compute_image.debian.self_link

  # Otherwise each new release in the family would replace the disk, and its backups with it.
  lifecycle {
    ignore_changes = [image]
  }
}

# Naming the disk, rather than linking to it, keeps a backup when the disk is replaced.
resource "google_compute_snapshot" "backup" {
  name        = "original-backup"
  source_disk = google_compute_disk.original.name
}

resource "google_compute_image" "golden" {
  name        = "original-v1"
  family      = "original"
  source_disk = google_compute_disk.original.name
}

resource "google_compute_disk" "from_snapshot" {
  name     = "from-snapshot"
  snapshot = google_compute_snapshot.backup.id
}

resource "google_compute_disk" "from_image" {
  name  = "from-image"
  image = google_compute_image.golden.id
  size  = 20
}

resource "google_compute_instance" "restored" {
  for_each = {
    from-snapshot = google_compute_disk.from_snapshot.id
    from-image    = google_compute_disk.from_image.id
  }

  name         = each.key
  machine_type = "e2-small"

  # The disk is a resource of its own, so it must outlive a replacement of the VM.
  boot_disk {
    source      = each.value
    auto_delete = false
  }

  network_interface {
    network = "default"
  }
}
