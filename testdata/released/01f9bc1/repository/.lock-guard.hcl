globs               = ["infra/**", "!infra/sandbox/**"]
platforms           = ["linux_amd64", "darwin_arm64"]
engine              = "auto"
verify              = "reported"
minimum-release-age = "7d"
fail-on             = "error"
hashes-only         = false
prune               = true
pin                 = true
assume-complete     = false
upgrade             = false
select              = "nearest"
lock-modules        = true
pin-modules         = true
rules               = { "version-drift" = "warning", "young-release" = "off" }

path "infra/windows/**" {
  platforms = ["linux_amd64", "windows_amd64"]
  engine    = "opentofu"
  root      = true
}

path "infra/prod/**" {
  follows         = "infra/staging"
  assume-complete = true
}

ignore {
  rule     = "unavailable-platform"
  paths    = ["infra/legacy"]
  provider = "acme/relic"
  version  = "< 2.0.0"
  until    = "2999-01-01"
  reason   = "never built for Apple silicon"
}

ignore {
  rule  = "forbidden-source"
  paths = ["infra/legacy"]
}

sources {
  providers = ["acme/*"]
  modules   = ["acme/**", "git.example/**", "example.com/**"]
}

deny "acme/widget" {
  versions = "< 2.0.0"
  reason   = "leaks a token into the log"
}
