terraform {
  required_version = ">= 1.5"
  backend "local" {}
  required_providers {
    widget = { source = "acme/widget", version = "~> 2.5" }
  }
}

module "plain" {
  source = "acme/plain/aws"
  version = "1.0.0"
}
