terraform {
  required_version = ">= 1.5"
  backend "local" {}
  required_providers {
    widget = { source = "acme/widget", version = ">= 1.0" }
  }
}
