terraform {
  required_providers {
    random = {
      source  = "hashicorp/random"
      version = ">= 3.7"
    }
  }
}

resource "random_pet" "name" {}

output "name" {
  value = random_pet.name.id
}
