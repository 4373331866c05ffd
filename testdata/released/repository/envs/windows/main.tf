terraform {
  required_version = ">= 1.6"
  required_providers {
    widget = { source = "acme/widget", version = "~> 2.4" }
  }
}
