# The provider's project and token come from a managed resource, so the first plan knows neither. They stay unknown:
# no request goes to a project, or with credentials, from the environment.

terraform {
  required_providers {
    google = { source = "terraform.local/local/gcp" }
  }
}

variable "access_token" {
  type      = string
  sensitive = true
}

variable "revision" {
  description = "A new value makes the project and the token unknown again."
  default     = 1
}

# Stands for a resource that makes a project.
resource "terraform_data" "tenant" {
  input = { project = "demo", access_token = var.access_token, revision = var.revision }
}

provider "google" {
  project      = terraform_data.tenant.output.project
  access_token = terraform_data.tenant.output.access_token
  zone         = "us-central1-a"
}

resource "google_compute_disk" "data" {
  name        = "data"
  size        = 10
  auto_delete = true
}

resource "google_compute_instance" "app" {
  name         = "app"
  machine_type = "e2-small"

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  attached_disk {
    source = google_compute_disk.data.id
  }

  network_interface {
    network = "default"
  }
}
