# Sets every argument that official has on instances, disks and attachments. It refers to surroundings.toml.

locals {
  raw     = "MTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTE="
  rsa     = "MTExMQ=="
  kms     = "projects/demo/locations/us/keyRings/ring/cryptoKeys/one"
  account = "robot@demo.iam.gserviceaccount.com"
  tags    = { "tagKeys/1" = "tagValues/1" }
  zones   = ["us-central1-a", "us-central1-b"]

  # One image and one snapshot of each of these names is protected by such a key.
  keys = {
    raw = { raw = local.raw, rsa = null, kms = null, account = null }
    rsa = { raw = null, rsa = local.rsa, kms = null, account = null }
    kms = { raw = null, rsa = null, kms = local.kms, account = local.account }
  }
}

resource "google_compute_instance" "least" {
  name         = "least"
  machine_type = "e2-small"
  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  network_interface { network = "default" }
}

resource "google_compute_instance" "most" {
  name                       = "most"
  project                    = "demo"
  zone                       = "us-central1-a"
  machine_type               = "n1-standard-8"
  allow_stopping_for_update  = true
  can_ip_forward             = true
  deletion_policy            = "ABANDON"
  deletion_protection        = true
  description                = "Sets nearly everything"
  desired_status             = "RUNNING"
  enable_display             = true
  hostname                   = "most.example.com"
  key_revocation_action_type = "STOP"
  labels                     = { team = "storage" }
  metadata                   = { role = "db", empty = "" }
  metadata_startup_script    = "echo hello"
  min_cpu_platform           = "Intel Skylake"
  resource_policies          = ["projects/demo/regions/us-central1/resourcePolicies/office-hours"]
  tags                       = ["web", "ssh"]

  boot_disk {
    auto_delete       = false
    device_name       = "system"
    guest_os_features = ["UEFI_COMPATIBLE", "VIRTIO_SCSI_MULTIQUEUE", "GVNIC"]
    interface         = "NVME"
    mode              = "READ_WRITE"
    initialize_params {
      architecture                = "X86_64"
      enable_confidential_compute = true
      image                       = "debian-12"
      labels                      = { disk = "boot" }
      provisioned_iops            = 4000
      provisioned_throughput      = 300
      resource_manager_tags       = local.tags
      resource_policies           = ["projects/demo/regions/us-central1/resourcePolicies/daily"]
      size                        = 20
      storage_pool                = "pool"
      type                        = "hyperdisk-balanced"
    }
  }
  attached_disk {
    source      = "plain-2"
    device_name = "reference"
    mode        = "READ_ONLY"
  }
  attached_disk {
    source       = google_compute_region_disk.least.id
    force_attach = true
  }
  scratch_disk {
    device_name = "scratch"
    interface   = "NVME"
    size        = 375
  }
  scratch_disk { interface = "NVME" }

  network_interface {
    subnetwork  = "front"
    network_ip  = "10.1.0.9"
    igmp_query  = "IGMP_QUERY_V2"
    nic_type    = "GVNIC"
    queue_count = 2
    access_config {
      nat_ip                 = local.address_one
      network_tier           = "PREMIUM"
      public_ptr_domain_name = "most.example.com."
    }
    alias_ip_range {
      ip_cidr_range         = "10.11.1.0/24"
      subnetwork_range_name = "pods"
    }
    alias_ip_range { ip_cidr_range = "/28" }
  }
  network_interface {
    subnetwork = "outer-v6"
    stack_type = "IPV4_IPV6"
    ipv6_access_config {
      external_ipv6               = "2001:db8:0:4:0:9:0:0"
      external_ipv6_prefix_length = "96"
      name                        = "outer"
      network_tier                = "PREMIUM"
      public_ptr_domain_name      = "v6.example.com."
    }
  }
  network_interface {
    subnetwork         = "shared"
    subnetwork_project = "host"
    vlan               = 7
  }
  network_interface {
    network_attachment = "projects/demo/regions/us-central1/networkAttachments/partner"
  }

  advanced_machine_features {
    enable_nested_virtualization = true
    enable_uefi_networking       = true
    performance_monitoring_unit  = "STANDARD"
    threads_per_core             = 1
    turbo_mode                   = "ALL_CORE_MAX"
    visible_core_count           = 2
  }
  guest_accelerator {
    count = 1
    type  = "nvidia-tesla-t4"
  }
  instance_encryption_key {
    kms_key_self_link       = local.kms
    kms_key_service_account = local.account
  }
  network_performance_config { total_egress_bandwidth_tier = "TIER_1" }
  params { resource_manager_tags = local.tags }
  reservation_affinity {
    type = "SPECIFIC_RESERVATION"
    specific_reservation {
      key    = "compute.googleapis.com/reservation-name"
      values = ["held"]
    }
  }
  scheduling {
    automatic_restart           = false
    availability_domain         = 2
    instance_termination_action = "STOP"
    min_node_cpus               = 4
    on_host_maintenance         = "TERMINATE"
    preemptible                 = true
    provisioning_model          = "SPOT"
    local_ssd_recovery_timeout {
      seconds = 3600
      nanos   = 5
    }
    max_run_duration {
      seconds = 7200
      nanos   = 5
    }
    node_affinities {
      key      = "rack"
      operator = "IN"
      values   = ["a", "b"]
    }
    on_instance_stop_action { discard_local_ssd = true }
  }
  service_account {
    email  = local.account
    scopes = ["storage-ro", "https://www.googleapis.com/auth/compute"]
  }
  shielded_instance_config {
    enable_integrity_monitoring = false
    enable_secure_boot          = true
    enable_vtpm                 = false
  }
  timeouts { create = "5m" }
}

resource "google_compute_instance" "confidential" {
  name         = "confidential"
  machine_type = "n2d-standard-2"
  boot_disk {
    source       = google_compute_region_disk.boot.self_link
    force_attach = true
  }
  network_interface {
    subnetwork                  = "inner-v6"
    stack_type                  = "IPV4_IPV6"
    internal_ipv6_prefix_length = 96
    ipv6_address                = "fd20:1:2:3:0:9:0:0"
    access_config {}
  }
  confidential_instance_config {
    confidential_instance_type  = "SEV"
    enable_confidential_compute = true
  }
  scheduling {
    instance_termination_action = "DELETE"
    on_host_maintenance         = "TERMINATE"
    termination_time            = "2040-01-01T00:00:00Z"
  }
  service_account { scopes = ["cloud-platform"] }
}

# How modules say "none".
resource "google_compute_instance" "blank" {
  name             = "blank"
  machine_type     = "g2-standard-4"
  description      = ""
  hostname         = null
  labels           = {}
  metadata         = {}
  min_cpu_platform = ""
  tags             = []
  boot_disk {
    initialize_params {
      image         = "build-417"
      replica_zones = local.zones
    }
  }
  network_interface {
    network    = "default"
    network_ip = ""
    subnetwork = ""
  }
  service_account { scopes = [] }
}

resource "google_compute_instance" "from_image" {
  for_each     = local.keys
  name         = "from-image-${each.key}"
  machine_type = "e2-small"
  boot_disk {
    disk_encryption_key_raw         = each.value.raw
    disk_encryption_key_rsa         = each.value.rsa
    disk_encryption_service_account = each.value.account
    kms_key_self_link               = each.value.kms
    initialize_params {
      image = each.key
      source_image_encryption_key {
        kms_key_self_link       = each.value.kms
        kms_key_service_account = each.value.account
        raw_key                 = each.value.raw
        rsa_encrypted_key       = each.value.rsa
      }
    }
  }
  attached_disk {
    source                          = "${each.key}-1"
    disk_encryption_key_raw         = each.value.raw
    disk_encryption_key_rsa         = each.value.rsa
    disk_encryption_service_account = each.value.account
    kms_key_self_link               = each.value.kms
  }
  network_interface { network = "default" }
}

resource "google_compute_instance" "from_snapshot" {
  for_each     = local.keys
  name         = "from-snapshot-${each.key}"
  machine_type = "e2-small"
  boot_disk {
    initialize_params {
      snapshot = each.key
      source_snapshot_encryption_key {
        kms_key_self_link       = each.value.kms
        kms_key_service_account = each.value.account
        raw_key                 = each.value.raw
        rsa_encrypted_key       = each.value.rsa
      }
    }
  }
  network_interface { network = "default" }
}

resource "google_compute_disk" "least" {
  name = "disk-least"
}

resource "google_compute_disk" "most" {
  name                                  = "disk-most"
  project                               = "demo"
  zone                                  = "us-central1-a"
  access_mode                           = "READ_WRITE_MANY"
  architecture                          = "X86_64"
  create_snapshot_before_destroy        = true
  create_snapshot_before_destroy_prefix = "last"
  deletion_policy                       = "PREVENT"
  description                           = "Sets nearly everything"
  enable_confidential_compute           = true
  labels                                = { team = "storage" }
  licenses                              = ["projects/demo/global/licenses/own"]
  physical_block_size_bytes             = 16384
  provisioned_iops                      = 4000
  provisioned_throughput                = 300
  size                                  = 20
  source_storage_object                 = "gs://images/disk.vmdk"
  storage_pool                          = "pool"
  type                                  = "hyperdisk-balanced"
  async_primary_disk { disk = "https://www.googleapis.com/compute/v1/projects/demo/zones/us-central1-a/disks/plain-1" }
  guest_os_features { type = "GVNIC" }
  guest_os_features { type = "UEFI_COMPATIBLE" }
  params { resource_manager_tags = local.tags }
}

resource "google_compute_disk" "clone" {
  name        = "disk-clone"
  source_disk = "projects/demo/zones/us-central1-a/disks/plain-1"
  disk_encryption_key { rsa_encrypted_key = local.rsa }
}

resource "google_compute_disk" "instant" {
  name                    = "disk-instant"
  source_instant_snapshot = "projects/demo/zones/us-central1-a/instantSnapshots/moment"
}

resource "google_compute_disk" "from_image" {
  for_each = { raw = local.keys.raw, kms = local.keys.kms }
  name     = "disk-from-image-${each.key}"
  image    = each.key
  disk_encryption_key {
    kms_key_self_link       = each.value.kms
    kms_key_service_account = each.value.account
    raw_key                 = each.value.raw
  }
  source_image_encryption_key {
    kms_key_self_link       = each.value.kms
    kms_key_service_account = each.value.account
    raw_key                 = each.value.raw
  }
}

resource "google_compute_disk" "from_snapshot" {
  for_each = { raw = local.keys.raw, kms = local.keys.kms }
  name     = "disk-from-snapshot-${each.key}"
  snapshot = each.key
  source_snapshot_encryption_key {
    kms_key_self_link       = each.value.kms
    kms_key_service_account = each.value.account
    raw_key                 = each.value.raw
  }
}

resource "google_compute_region_disk" "least" {
  name          = "regional-least"
  replica_zones = local.zones
}

resource "google_compute_region_disk" "boot" {
  name          = "regional-boot"
  image         = "debian-cloud/debian-12"
  replica_zones = local.zones
}

resource "google_compute_region_disk" "most" {
  name                                  = "regional-most"
  project                               = "demo"
  region                                = "us-central1"
  access_mode                           = "READ_WRITE_MANY"
  create_snapshot_before_destroy        = true
  create_snapshot_before_destroy_prefix = "last"
  deletion_policy                       = "PREVENT"
  description                           = "Sets nearly everything"
  labels                                = { team = "storage" }
  licenses                              = ["projects/demo/global/licenses/own"]
  physical_block_size_bytes             = 16384
  provisioned_iops                      = 4000
  provisioned_throughput                = 300
  replica_zones                         = local.zones
  size                                  = 20
  source_disk                           = "projects/demo/regions/us-central1/disks/mirrored"
  type                                  = "hyperdisk-balanced-high-availability"
  async_primary_disk { disk = "https://www.googleapis.com/compute/v1/projects/demo/regions/us-central1/disks/mirrored" }
  guest_os_features { type = "GVNIC" }
}

resource "google_compute_region_disk" "from_image" {
  for_each      = local.keys
  name          = "regional-from-image-${each.key}"
  image         = each.key
  replica_zones = local.zones
  disk_encryption_key {
    kms_key_name      = each.value.kms
    raw_key           = each.value.raw
    rsa_encrypted_key = each.value.rsa
  }
  source_image_encryption_key {
    kms_key_name            = each.value.kms
    kms_key_service_account = each.value.account
    raw_key                 = each.value.raw
    rsa_encrypted_key       = each.value.rsa
  }
}

resource "google_compute_region_disk" "from_snapshot" {
  name          = "regional-from-snapshot"
  snapshot      = "raw"
  replica_zones = local.zones
  source_snapshot_encryption_key { raw_key = local.raw }
}

resource "google_compute_attached_disk" "least" {
  instance = "bystander"
  disk     = "projects/demo/regions/us-central1/disks/mirrored"
}

resource "google_compute_attached_disk" "most" {
  project         = "demo"
  zone            = "us-central1-a"
  instance        = "bystander"
  disk            = "plain-3"
  deletion_policy = "ABANDON"
  device_name     = "spare"
  interface       = "SCSI"
  mode            = "READ_ONLY"
  depends_on      = [google_compute_attached_disk.least] # The order decides the other's device name.
}

data "google_client_config" "this" {}
