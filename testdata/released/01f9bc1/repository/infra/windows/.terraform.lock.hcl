# This file is maintained automatically by "tofu init".
# Manual edits may be lost in future updates.

provider "registry.opentofu.org/acme/widget" {
  version     = "2.5.0"
  constraints = "~> 2.5"
  hashes = [
    "h1:0tssCrGfzefxe0eR1yYdlIProzo8hbM60YdQBS0Yo8k=",
    "h1:E6eVKVncDnKztvCZ03kORkTmJ9B4kzOGuRny0ZGRLNo=",
    "h1:Fdz1A1+cPNeE/al+KXpNzwYOJVaqD/mzyItrs3zs3rI=",
    "h1:HC3M8akbHmsPXABSDH3uXTETaiBMB6MnKfPD2bAWPS0=",
    "h1:MoNhR/EjxDYKj81ON8CfmVnrD9CtmYmyfd/I2Ztj8Fk=",
    "h1:vs38cV+k3mWG1Hl74Ffzapv4MPTHGB7KaOieBN2/n7Q=",
    "zh:2c88266b4bc524b2ba3db5fe55014c9bb0a955c50c9142b7f8d4827a1cc12c98",
    "zh:3527029a92e4d500a50abd84eb594c879717b585590e2cdfa8462f4e8c7a558e",
    "zh:426227fffeee9780d6aa17bd3c8df6c9870b546946dbc6ea4ef1b825a910ce2f",
    "zh:6fa2789578582666830a9951bc682fb9f93c7df81768092caa2185487fcdd302",
    "zh:7b168bc23a78aad04349ef8b589a29d570c59e76a2b2a77eef039a83a0968bfb",
    "zh:91fb5c51144447e9f7394f4e3b11381298d4a85555451e8a7671c12dcb903a40",
  ]
}
