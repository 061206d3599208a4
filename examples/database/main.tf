# A VM and its private PostgreSQL server, with a read replica, three databases and three users.

terraform {
  required_providers {
    google = { source = "terraform.local/local/gcp" }
  }
}

variable "project" {
  type    = string
  default = "demo"
}

variable "protected" {
  description = "Apply false before a destroy."
  type        = bool
  default     = true
}

variable "password" {
  description = "For the built-in users. It stays out of the plan and the state."
  type        = string
  default     = "change-me-first"
  ephemeral   = true
}

provider "google" {
  project = var.project
  zone    = "us-central1-a"
}

locals {
  # On Google, the network needs private services access first.
  network  = "projects/${var.project}/global/networks/default"
  identity = "shop-app@${var.project}.iam.gserviceaccount.com"
}

resource "google_sql_database_instance" "main" {
  name                = "shop"
  database_version    = "POSTGRES_16"
  deletion_protection = var.protected

  settings {
    tier = "db-custom-2-7680"

    ip_configuration {
      ipv4_enabled    = false
      private_network = local.network
    }

    backup_configuration {
      enabled                        = true
      point_in_time_recovery_enabled = true
    }

    database_flags {
      name  = "cloudsql.iam_authentication"
      value = "on"
    }
  }
}

resource "google_sql_database_instance" "replica" {
  name                 = "shop-replica"
  database_version     = google_sql_database_instance.main.database_version
  master_instance_name = google_sql_database_instance.main.name
  deletion_protection  = var.protected

  settings {
    tier = "db-custom-2-7680"

    ip_configuration {
      ipv4_enabled    = false
      private_network = local.network
    }
  }
}

resource "google_sql_database" "each" {
  for_each = toset(["orders", "stock", "reports"])

  name     = each.key
  instance = google_sql_database_instance.main.name
}

resource "google_sql_user" "built_in" {
  for_each = toset(["migrator", "analyst"])

  name                = each.key
  instance            = google_sql_database_instance.main.name
  password_wo         = var.password
  password_wo_version = 1
}

resource "google_sql_user" "app" {
  name     = local.identity
  type     = "CLOUD_IAM_SERVICE_ACCOUNT"
  instance = google_sql_database_instance.main.name
}

resource "google_compute_instance" "app" {
  name         = "shop-app"
  machine_type = "e2-small"

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = local.network
  }

  service_account {
    email  = local.identity
    scopes = ["https://www.googleapis.com/auth/cloud-platform"]
  }

  metadata = {
    database-host = google_sql_database_instance.main.private_ip_address
    replica-host  = google_sql_database_instance.replica.private_ip_address
  }
}
