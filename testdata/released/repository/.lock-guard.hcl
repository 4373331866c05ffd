globs     = ["**", "!sandbox/**"]
platforms = ["linux_amd64", "darwin_arm64"]
engine    = "auto"
fail-on   = "warning"
verify    = "reported"
upgrade   = false
prune     = true
pin       = true
rules     = { "version-drift" = "warning", "writable-init" = "off" }

path "envs/windows" {
  platforms = ["linux_amd64", "windows_amd64"]
  engine    = "opentofu"
  root      = true
}

ignore {
  rule     = "unavailable-platform"
  paths    = ["envs/legacy"]
  provider = "acme/relic"
  reason   = "never built for Apple silicon"
}
