terraform {
  required_version = ">= 1.5"

  backend "local" {}

  required_providers {
    null = {
      source  = "hashicorp/null"
      version = "~> 3.2"
    }
    random = {
      source  = "hashicorp/random"
      version = "~> 3.6"
    }
  }
}

module "naming" {
  source = "../../modules/naming"
}

resource "null_resource" "deploy" {
  triggers = { name = module.naming.name }
}
