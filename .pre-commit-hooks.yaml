- id: lock-guard-check
  name: lock-guard check
  description: Reports provider locks that would fail on a wanted platform, in the roots that load the changed files.
  entry: lock-guard check
  language: golang
  files: &files (\.(tf|tofu|tfvars)(\.json)?|\.(tftest|tofutest|tfcomponent|tfstack)\.json|\.hcl|(^|/)\.gitignore|(^|/)terraform\.d/plugins/.*|^\.lock-guard\.sum|^atlantis\.ya?ml)$
  types: [] # The default leaves out symbolic links.
  require_serial: true
  minimum_pre_commit_version: 3.0.0

- id: lock-guard-fix
  name: lock-guard fix
  description: Repairs the provider locks of the roots that load the changed files.
  entry: lock-guard fix
  language: golang
  files: *files
  types: []
  require_serial: true
  minimum_pre_commit_version: 3.0.0
