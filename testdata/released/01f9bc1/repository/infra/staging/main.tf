terraform {
  required_version = ">= 1.5"
  backend "local" {}
  required_providers {
    widget = { source = "acme/widget", version = "2.4.0" }
  }
}

module "hidden" {
  source = "acme/hidden/aws"
  version = "1.0.0"
}

module "parts" {
  source = "acme/parts/aws"
  version = "1.0.0"
}

module "outer" {
  source = "acme/outer/aws"
  version = "1.0.0"
}

module "tag" {
  source = "git::https://git.example/acme/net.git?ref=v1.0.0"
}

module "commit" {
  source = "git::https://git.example/acme/net.git?ref=f27e81b4e935df583c5fc8b5c9e4758b0cc6245f"
}

module "quoted" {
  source = "git::https://git.example/acme/net.git?ref=v1.0.0-été"
}

module "user" {
  source = "git::ssh://deploy@git.example/acme/net.git?ref=v1.0.0"
}

module "http" {
  source = "git::http://git.example/acme/net.git?ref=v1.0.0"
}

module "archive" {
  source = "https://example.com/files/dns.zip"
}

module "query" {
  source = "https://example.com/files/get?archive=zip&release=7"
}
