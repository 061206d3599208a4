# Every argument of snapshots, images and resource policies. It shares `edited` with networking.tf.

locals {
  kms_key = "projects/demo/locations/us/keyRings/ring/cryptoKeys/key"
  account = "keys@demo.iam.gserviceaccount.com"
  raw_key = base64encode("0123456789abcdef0123456789abcdef")

  # One object for each way to give a key.
  keys = {
    kms = { kms = local.kms_key, account = local.account, raw = null, rsa = null }
    raw = { kms = null, account = null, raw = local.raw_key, rsa = null }
    rsa = { kms = null, account = null, raw = null, rsa = base64encode("wrapped") }
  }
}

resource "google_compute_disk" "data" {
  name = "data"
  size = 10
}

resource "google_compute_snapshot" "plain" {
  name              = "plain"
  description       = "Before the upgrade"
  source_disk       = google_compute_disk.data.name
  zone              = "us-central1-a"
  chain_name        = "upgrades"
  snapshot_type     = "ARCHIVE"
  storage_locations = ["us-central1"]
  labels            = var.edited ? null : { keep = "long" }
}

resource "google_compute_snapshot" "instant" {
  name                    = "instant"
  source_instant_snapshot = "quick"
}

resource "google_compute_image" "plain" {
  name              = "plain"
  description       = "The application"
  family            = "app"
  source_disk       = google_compute_disk.data.name
  disk_size_gb      = 20
  storage_locations = ["eu"]
  licenses          = ["https://www.googleapis.com/compute/v1/projects/vm-options/global/licenses/enable-vmx"]
  labels            = { build = var.edited ? "2" : "1" }

  guest_os_features { type = "UEFI_COMPATIBLE" }
  guest_os_features { type = "GVNIC" }

  shielded_instance_initial_state {
    pk {
      content   = base64encode("pk")
      file_type = "X509"
    }
    keks {
      content   = base64encode("kek")
      file_type = "X509"
    }
    dbs {
      content   = base64encode("db")
      file_type = "X509"
    }
    dbxs {
      content   = base64encode("dbx")
      file_type = "BIN"
    }
  }
}

resource "google_compute_image" "uploaded" {
  name = "uploaded"
  params { resource_manager_tags = local.tags }

  raw_disk {
    source         = "https://storage.googleapis.com/bucket/disk.tar.gz"
    container_type = "TAR"
    sha1           = base64encode("01234567890123456789")
  }
}

resource "google_compute_disk" "locked" {
  for_each = local.keys
  name     = "locked-${each.key}"
  size     = 10

  disk_encryption_key {
    kms_key_self_link = each.value.kms
    raw_key           = each.value.raw
    rsa_encrypted_key = each.value.rsa
  }
}

resource "google_compute_snapshot" "locked" {
  for_each    = local.keys
  name        = "locked-${each.key}"
  source_disk = google_compute_disk.locked[each.key].id

  source_disk_encryption_key {
    kms_key_self_link       = each.value.kms
    kms_key_service_account = each.value.account
    raw_key                 = each.value.raw
    rsa_encrypted_key       = each.value.rsa
  }
  snapshot_encryption_key {
    kms_key_self_link       = each.value.kms
    kms_key_service_account = each.value.account
    raw_key                 = each.value.raw
    rsa_encrypted_key       = each.value.rsa
  }
}

resource "google_compute_image" "locked" {
  for_each    = local.keys
  name        = "locked-${each.key}"
  source_disk = google_compute_disk.locked[each.key].id

  source_disk_encryption_key {
    kms_key_self_link       = each.value.kms
    kms_key_service_account = each.value.account
    raw_key                 = each.value.raw
    rsa_encrypted_key       = each.value.rsa
  }
  image_encryption_key {
    kms_key_self_link       = each.value.kms
    kms_key_service_account = each.value.account
    raw_key                 = each.value.raw
    rsa_encrypted_key       = each.value.rsa
  }
}

resource "google_compute_image" "copied" {
  for_each     = local.keys
  name         = "copied-${each.key}"
  source_image = google_compute_image.locked[each.key].id

  source_image_encryption_key {
    kms_key_self_link       = each.value.kms
    kms_key_service_account = each.value.account
    raw_key                 = each.value.raw
    rsa_encrypted_key       = each.value.rsa
  }
}

resource "google_compute_image" "restored" {
  for_each        = local.keys
  name            = "restored-${each.key}"
  source_snapshot = google_compute_snapshot.locked[each.key].id

  source_snapshot_encryption_key {
    kms_key_self_link       = each.value.kms
    kms_key_service_account = each.value.account
    raw_key                 = each.value.raw
    rsa_encrypted_key       = each.value.rsa
  }
}

resource "google_compute_resource_policy" "snapshots" {
  name        = "snapshots"
  description = var.edited ? null : "Backups"

  snapshot_schedule_policy {
    schedule {
      dynamic "hourly_schedule" {
        for_each = var.edited ? [] : [1]
        content {
          hours_in_cycle = 6
          start_time     = "02:00"
        }
      }
      dynamic "daily_schedule" {
        for_each = var.edited ? [1] : []
        content {
          days_in_cycle = 1
          start_time    = "04:00"
        }
      }
    }
    retention_policy {
      max_retention_days    = var.edited ? 30 : 7
      on_source_disk_delete = var.edited ? null : "APPLY_RETENTION_POLICY"
    }
    snapshot_properties {
      chain_name        = var.edited ? null : "scheduled"
      guest_flush       = var.edited ? null : true
      labels            = var.edited ? { b = "2" } : { a = "1" }
      storage_locations = var.edited ? null : ["us"]
    }
  }
}

resource "google_compute_resource_policy" "weekly" {
  name   = "weekly"
  region = "europe-west1"

  snapshot_schedule_policy {
    schedule {
      weekly_schedule {
        day_of_weeks {
          day        = "SUNDAY"
          start_time = "08:00"
        }
        day_of_weeks {
          day        = var.edited ? "FRIDAY" : "WEDNESDAY"
          start_time = "20:00"
        }
      }
    }
  }
}

resource "google_compute_resource_policy" "hours" {
  name = "hours"

  instance_schedule_policy {
    time_zone       = "Europe/Berlin"
    start_time      = "2030-01-01T00:00:00Z"
    expiration_time = var.edited ? null : "2031-01-01T00:00:00Z"
    vm_stop_schedule { schedule = var.edited ? "0 20 * * *" : "0 18 * * *" }

    dynamic "vm_start_schedule" {
      for_each = var.edited ? [] : [1]
      content { schedule = "0 8 * * MON-FRI" }
    }
  }
}

resource "google_compute_resource_policy" "spread" {
  name = "spread"
  group_placement_policy { availability_domain_count = var.edited ? 3 : 2 }
}

resource "google_compute_resource_policy" "close" {
  name = "close"

  group_placement_policy {
    collocation  = "COLLOCATED"
    gpu_topology = "1x72"
    vm_count     = 18
  }
}

resource "google_compute_resource_policy" "group" {
  name = "group"
  disk_consistency_group_policy { enabled = true }
}

resource "google_compute_resource_policy" "workload" {
  for_each = { near = ["BLOCK", null], linked = [null, "2x2"] }
  name     = each.key

  workload_policy {
    type                  = "HIGH_THROUGHPUT"
    max_topology_distance = each.value[0]
    accelerator_topology  = each.value[1]
  }
}

resource "google_compute_disk_resource_policy_attachment" "snapshots" {
  name = google_compute_resource_policy.snapshots.name
  disk = google_compute_disk.data.name
}

resource "google_compute_disk_resource_policy_attachment" "group" {
  name = google_compute_resource_policy.group.name
  disk = google_compute_disk.data.name
  zone = google_compute_disk.data.zone
}
