terraform {
  required_version = ">= 1.5"
  backend "local" {}
  required_providers {
    widget = { source = "acme/widget", version = "~> 2.4" }
  }
}

module "net" {
  source  = "acme/net/aws"
  version = "1.0.0"
}
