terraform {
  required_version = ">= 1.5"

  backend "local" {}

  required_providers {
    random = {
      source  = "hashicorp/random"
      version = "~> 3.6"
    }
  }
}

module "naming" {
  source = "../../modules/naming"
}
