# Every argument of networks, subnetworks, firewall rules and addresses. With `edited`, all that can change in place does.

variable "edited" { default = false }

locals {
  internal_range = "networkconnectivity.googleapis.com/projects/demo/locations/global/internalRanges"
  prefixes       = "projects/demo/regions/us-central1/publicDelegatedPrefixes"
  tags           = { "tagKeys/1" = "tagValues/2" }
}

resource "google_compute_network" "main" {
  name                                      = "main"
  description                               = "Everything"
  auto_create_subnetworks                   = false
  delete_default_routes_on_create           = true
  enable_ula_internal_ipv6                  = true
  internal_ipv6_range                       = "fd20:1:2:0:0:0:0:0/48"
  mtu                                       = var.edited ? 8896 : 1500
  routing_mode                              = "GLOBAL"
  bgp_best_path_selection_mode              = var.edited ? "LEGACY" : "STANDARD"
  bgp_always_compare_med                    = var.edited ? null : true
  delete_bgp_always_compare_med             = var.edited
  bgp_inter_region_cost                     = var.edited ? null : "ADD_COST_TO_MED"
  network_firewall_policy_enforcement_order = var.edited ? null : "BEFORE_CLASSIC_FIREWALL"
  params { resource_manager_tags = local.tags }
}

resource "google_compute_network" "plain" {
  name                     = "plain"
  mtu                      = 0
  enable_ula_internal_ipv6 = var.edited
  network_profile          = "projects/demo/global/networkProfiles/us-central1-a-vpc-roce"
}

resource "google_compute_subnetwork" "apps" {
  name                             = "apps"
  description                      = "Applications"
  network                          = google_compute_network.main.id
  ip_cidr_range                    = var.edited ? "10.0.0.0/20" : "10.0.1.0/24"
  private_ip_google_access         = var.edited ? null : true
  private_ipv6_google_access       = var.edited ? "ENABLE_OUTBOUND_VM_ACCESS_TO_GOOGLE" : null
  stack_type                       = var.edited ? "IPV4_IPV6" : null
  ipv6_access_type                 = var.edited ? "INTERNAL" : null
  allow_subnet_cidr_routes_overlap = var.edited
  resolve_subnet_mask              = "ARP_PRIMARY_RANGE"
  params { resource_manager_tags = local.tags }

  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.1.0.0/16"
  }
  secondary_ip_range {
    range_name    = var.edited ? "jobs" : "services"
    ip_cidr_range = "10.2.0.0/20"
  }
  log_config {
    aggregation_interval = var.edited ? null : "INTERVAL_1_MIN"
    filter_expr          = var.edited ? null : "connection.dest_port == 22"
    flow_sampling        = var.edited ? 0 : 0.1
    metadata             = var.edited ? "EXCLUDE_ALL_METADATA" : "CUSTOM_METADATA"
    metadata_fields      = var.edited ? null : ["src_instance", "dest_instance"]
  }
}

resource "google_compute_subnetwork" "reserved" {
  name                             = "reserved"
  network                          = google_compute_network.main.name
  region                           = "us-central1"
  reserved_internal_range          = "${local.internal_range}/primary"
  purpose                          = var.edited ? "PRIVATE" : "PEER_MIGRATION"
  stack_type                       = "IPV4_IPV6"
  ipv6_access_type                 = "INTERNAL"
  internal_ipv6_prefix             = "fd20:1:2:ff:0:0:0:0/64"
  send_secondary_ip_range_if_empty = true

  dynamic "secondary_ip_range" {
    for_each = var.edited ? [] : ["aliases"]
    content {
      range_name              = secondary_ip_range.value
      reserved_internal_range = "${local.internal_range}/aliases"
    }
  }
  dynamic "log_config" {
    for_each = var.edited ? [] : [1]
    content { flow_sampling = 1 }
  }
}

resource "google_compute_subnetwork" "public" {
  name                 = "public"
  network              = google_compute_network.main.self_link
  stack_type           = "IPV6_ONLY"
  ipv6_access_type     = "EXTERNAL"
  ip_collection        = "https://www.googleapis.com/compute/v1/${local.prefixes}/six"
  external_ipv6_prefix = "2001:db8:0:7:0:0:0:0/64"
}

resource "google_compute_subnetwork" "proxies" {
  name          = "proxies"
  network       = google_compute_network.main.id
  ip_cidr_range = "10.9.0.0/23"
  purpose       = "REGIONAL_MANAGED_PROXY"
  role          = var.edited ? "ACTIVE" : "BACKUP"
}

resource "google_compute_firewall" "web" {
  name          = "web"
  description   = var.edited ? null : "Web traffic"
  network       = google_compute_network.main.name
  priority      = var.edited ? 0 : null
  disabled      = var.edited ? null : true
  source_ranges = var.edited ? null : ["10.0.0.0/8", "192.0.2.7"]
  source_tags   = ["proxy"]
  target_tags   = var.edited ? null : ["web", "api"]
  params { resource_manager_tags = local.tags }

  allow {
    protocol = "tcp"
    ports    = var.edited ? ["443"] : ["80", "8000-8080"]
  }
  allow { protocol = "icmp" }

  dynamic "log_config" {
    for_each = var.edited ? [] : [1]
    content { metadata = "EXCLUDE_ALL_METADATA" }
  }
}

resource "google_compute_firewall" "accounts" {
  name                    = "accounts"
  network                 = var.edited ? google_compute_network.plain.id : google_compute_network.main.id
  enable_logging          = var.edited ? null : true
  source_service_accounts = ["${var.edited ? "batch" : "web"}@demo.iam.gserviceaccount.com"]
  target_service_accounts = var.edited ? null : ["db@demo.iam.gserviceaccount.com"]
  allow { protocol = "all" }
}

resource "google_compute_firewall" "egress" {
  name               = "egress"
  network            = google_compute_network.main.self_link
  direction          = "EGRESS"
  destination_ranges = var.edited ? null : ["203.0.113.0/24"]

  deny {
    protocol = var.edited ? "udp" : "tcp"
    ports    = ["25"]
  }
}

resource "google_compute_address" "public" {
  name         = "public"
  description  = "The front door"
  network_tier = var.edited ? null : "STANDARD"
  ip_version   = var.edited ? null : "IPV4"
  labels       = var.edited ? { team = "b" } : { team = "a", tier = "front" }
}

resource "google_compute_address" "private" {
  name         = "private"
  address_type = "INTERNAL"
  purpose      = "GCE_ENDPOINT"
  subnetwork   = google_compute_subnetwork.apps.name
  address      = var.edited ? null : "10.0.1.5"
}

resource "google_compute_address" "range" {
  name          = "range"
  address_type  = "INTERNAL"
  purpose       = "IPSEC_INTERCONNECT"
  network       = google_compute_network.main.id
  address       = "192.168.1.0"
  prefix_length = 29
}

resource "google_compute_address" "six" {
  name               = "six"
  ip_version         = "IPV6"
  ipv6_endpoint_type = "VM"
  subnetwork         = google_compute_subnetwork.public.id
}

resource "google_compute_address" "own" {
  name          = "own"
  address       = "198.51.100.9"
  ip_collection = "${local.prefixes}/four"
}
