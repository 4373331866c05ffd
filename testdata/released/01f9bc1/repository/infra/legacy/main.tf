terraform {
  required_version = ">= 1.5"
  backend "local" {}
  required_providers {
    relic = { source = "acme/relic", version = "1.0.0" }
  }
}

module "file" {
  source = "git::file:///srv/acme/net.git?ref=v1.0.0"
}
