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
  version     = "2.4.0"
  constraints = "~> 2.4"
  hashes = [
    "h1:5rip2/plwmFIJqtVYH92fLOvQz9b+5+WX4agWyZsz04=",
    "h1:TOPhtyNAaKIq7B95moNZnvcqohs4pE2Td6S/diH+Mbw=",
    "zh:0baa340493e614266267a901ef27ffe73472c3d140ee823547eafad6fca8404b",
    "zh:3e47612b26a1d6d8cf2aee684d1f9380f4d27616c654910f76bc23326e523b45",
    "zh:91fb5c51144447e9f7394f4e3b11381298d4a85555451e8a7671c12dcb903a40",
    "zh:d3494cb6165b56a409d0a5b2f72db942da7da638ecbf0f25881b891e739a5a07",
    "zh:d3821b5bb00740808706c25a54b1e8c52d22d68ed75b50ddaf2919f439d4d6c7",
    "zh:dbe600c1655fa342f57113413f2e2d858d20caeeb46501448d5ea42bcf911607",
  ]
}
