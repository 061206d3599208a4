# A VM whose three data disks die with it, however it is deleted. Each states auto_delete in another place.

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

resource "google_compute_instance" "app" {
  name         = "app"
  machine_type = "e2-small"

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  # 1. In the instance's own block, here for a disk that the instance makes.
  attached_disk {
    auto_delete = true

    initialize_params {
      name = "app-data"
      size = 200
    }
  }

  attached_disk {
    source = google_compute_disk.cache.id
  }

  network_interface {
    network = "default"
  }
}

resource "google_compute_disk" "logs" {
  name = "app-logs"
  size = 50
}

# 2. On a separate attachment.
resource "google_compute_attached_disk" "logs" {
  instance    = google_compute_instance.app.id
  disk        = google_compute_disk.logs.id
  auto_delete = true
}

# 3. On the disk, wherever it is attached.
resource "google_compute_disk" "cache" {
  name        = "app-cache"
  type        = "pd-ssd"
  size        = 100
  auto_delete = true
}
