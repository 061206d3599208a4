# A module reads its project, region and zone from the provider. A new release puts that read off until the apply,
# so the plan cannot know them. Nothing is replaced unless they turn out to differ.

terraform {
  required_providers {
    google = { source = "terraform.local/local/gcp" }
  }
}

variable "project" {
  type    = string
  default = "demo"
}

variable "region" {
  type    = string
  default = "europe-west1"
}

variable "release" {
  description = "Has nothing to do with the database."
  type        = number
  default     = 1
}

provider "google" {
  alias   = "europe"
  project = var.project
  region  = var.region
  zone    = "${var.region}-b"
}

resource "terraform_data" "release" {
  input = var.release
}

module "database" {
  source     = "./database"
  providers  = { google = google.europe }
  depends_on = [terraform_data.release]
}
