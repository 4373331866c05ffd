# This file is maintained automatically by "terraform init".
# Manual edits may be lost in future updates.

provider "registry.terraform.io/hashicorp/random" {
  version     = "3.6.3"
  constraints = ">= 3.0.0, ~> 3.6"
  hashes = [
    "h1:7gdgWXysNGLliGgE6B6KH/h/pQJddUVZYLaaIjb3zKU=",
    "h1:QCKA/8VUeW0cxG6XrBK0l0FJMzH70NEixl8F4XLSlX4=",
    "h1:ZTrgQEDpl4wE28Hb/LTfCVcJ6Fhjv9D5o9gpQB5AlHQ=",
    "h1:zvooXlxR8LNNDl4BoS4SX8Wqw2BTz0P+lN9xI7vqGcc=",
    "zh:0384e39069c0f54a41f3d0ef7bab73b3d07c80859a4d16260dbab9e76d98e174",
    "zh:5ebe18ab3443c0b6d22fb8547d04d1795df9645dee148a77fc179df3a846e187",
    "zh:861eebe388f7e4c669779d06ef9719ff95ec96d1aca166c8f4e5d940b22e361a",
    "zh:91fb5c51144447e9f7394f4e3b11381298d4a85555451e8a7671c12dcb903a40",
    "zh:9eac5d636063e2341e8fae8c2d9a752a4bb06b97a40819e23a4587ecd972eb1f",
    "zh:dc1833e8ee3ab7086afebc6298abf794af3ae40018a6f55c99a76bd9a572d236",
  ]
}
