# This file is maintained automatically by "terraform init".
# Manual edits may be lost in future updates.

provider "registry.terraform.io/acme/relic" {
  version     = "1.0.0"
  constraints = "1.0.0"
  hashes = [
    "h1:28RvPS6Uu2Ze4QcUQcUh+5xKgXfqv8DolCf/Vwfk800=",
    "zh:91fb5c51144447e9f7394f4e3b11381298d4a85555451e8a7671c12dcb903a40",
    "zh:98e2cc974c95817808749ae0d55b3ae08067cea8314e2ada902ee28cfe14fa0d",
  ]
}
