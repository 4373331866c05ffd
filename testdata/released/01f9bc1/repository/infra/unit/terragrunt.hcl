terraform {
  source = "git::https://git.example/acme/net.git?ref=v1.0.0"
}
