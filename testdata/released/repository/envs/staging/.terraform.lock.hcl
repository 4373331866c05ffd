# This file is maintained automatically by "terraform init".
# Manual edits may be lost in future updates.

provider "registry.terraform.io/acme/gadget" {
  version     = "1.0.0"
  constraints = "~> 1.0"
  hashes = [
    "h1:LPP/0uzaXfuNs2gRMS89T7rqC60gZJ+A9PNm8MnXYwA=",
    "h1:OLYt5V5RlXOEmN2AuwKHP+h5hD+DVpTRnycB27hMDWY=",
    "zh:05ea212106160d1f0d4d6fec8fc4864eda577ca131e916cf98a57083e6e8b1d5",
    "zh:6edee842ff15577dc4648317629ef06b33fee20c1dd1e8ea9995c6b1212ecbe7",
    "zh:6f564be24ec25b2895a1f0199154ceb2e8c6f9eb1f5ae37842ee777236d04164",
    "zh:91fb5c51144447e9f7394f4e3b11381298d4a85555451e8a7671c12dcb903a40",
    "zh:bd723b6787c237a9c84604534db99b813743db093ad53c96254794ad5a673ece",
    "zh:fef40ebd83d3129d45eb13a4763ae70116aeec9ad29d9555b4ca961c8e1a4043",
  ]
}

provider "registry.terraform.io/acme/widget" {
  version     = "3.0.0"
  constraints = "~> 3.0"
  hashes = [
    "h1:El4T6VoA9KLzQNoJoI1oQjEUB/nuYdKergz/2do8U8g=",
    "h1:KtZ3aYQi0a3XTZiUtLrtT5qsF0hJsxig1sEVkqECHPI=",
    "zh:0fe57ed8745b74f9b283b39b91185144eb12e4624735b3c377c218d0eb243cb1",
    "zh:2d2c4b374120afcf29588f5f75dac1a0d38a2f9c714563ec96db19935d786670",
    "zh:37880ca8ba15d2f63d87a6eb9268438b87c21713afcd324a82bad3d9d65fe53b",
    "zh:91fb5c51144447e9f7394f4e3b11381298d4a85555451e8a7671c12dcb903a40",
    "zh:9bc0e5f4d3e9befec0e82ed93700e8bc9fda56358d043411e8831a053558e46f",
    "zh:c13980d339449c6d820c12f81aeccb602d4a156deee64d3edea7b0360c0340ff",
  ]
}
