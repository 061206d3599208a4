# A small estate: a network, a web server with a fixed address and backed-up data disks, and its database.

terraform {
  required_providers {
    google = { source = "terraform.local/local/gcp" }
  }
}

variable "project" {
  type    = string
  default = "demo"
}

variable "database_password" {
  type      = string
  sensitive = true
}

provider "google" {
  project = var.project
  region  = "us-central1"
  zone    = "us-central1-a"
}

resource "google_compute_network" "main" {
  name                    = "main"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "apps" {
  name          = "apps"
  network       = google_compute_network.main.id
  ip_cidr_range = "10.0.1.0/24"
}

resource "google_compute_firewall" "web" {
  name          = "web"
  network       = google_compute_network.main.id
  source_ranges = ["0.0.0.0/0"]
  target_tags   = ["web"]

  allow {
    protocol = "tcp"
    ports    = ["80", "443"]
  }
}

resource "google_compute_address" "app" {
  name = "app"
}

resource "google_compute_disk" "app" {
  for_each = { data = 200, logs = 50 }

  name = "app-${each.key}"
  type = "pd-balanced"
  size = each.value
}

# The disks die with the VM. Their snapshots stay until they are two weeks old.
resource "google_compute_resource_policy" "nightly" {
  name = "nightly"

  snapshot_schedule_policy {
    schedule {
      daily_schedule {
        days_in_cycle = 1
        start_time    = "04:00"
      }
    }

    retention_policy {
      max_retention_days    = 14
      on_source_disk_delete = "APPLY_RETENTION_POLICY"
    }
  }
}

resource "google_compute_disk_resource_policy_attachment" "nightly" {
  for_each = google_compute_disk.app

  name = google_compute_resource_policy.nightly.name
  disk = each.value.name

  lifecycle {
    replace_triggered_by = [google_compute_disk.app[each.key].disk_id]
  }
}

resource "google_compute_instance" "app" {
  name         = "app"
  machine_type = "e2-small"
  tags         = ["web"]
  metadata     = { database-host = google_sql_database_instance.app.public_ip_address }

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  dynamic "attached_disk" {
    for_each = google_compute_disk.app

    content {
      source      = attached_disk.value.id
      device_name = attached_disk.key
      auto_delete = true
    }
  }

  network_interface {
    subnetwork = google_compute_subnetwork.apps.id

    access_config {
      nat_ip = google_compute_address.app.address
    }
  }
}

resource "google_sql_database_instance" "app" {
  name             = "app"
  database_version = "POSTGRES_16"

  # So that the example can be destroyed. Leave it on for real data.
  deletion_protection = false

  settings {
    edition = "ENTERPRISE"
    tier    = "db-custom-1-3840"

    backup_configuration {
      enabled = true
    }

    ip_configuration {
      ssl_mode = "ENCRYPTED_ONLY"

      authorized_networks {
        name  = "app"
        value = "${google_compute_address.app.address}/32"
      }
    }
  }
}

resource "google_sql_database" "app" {
  name     = "app"
  instance = google_sql_database_instance.app.name
}

resource "google_sql_user" "app" {
  name     = "app"
  instance = google_sql_database_instance.app.name
  password = var.database_password
}

output "address" {
  value = google_compute_address.app.address
}
