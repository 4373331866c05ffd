- id: lock-guard-check
  name: lock-guard check
  description: Refuses a commit that breaks a provider lock, or leaves one out.
  entry: lock-guard check
  language: golang
  files: &files (\.(tf|tofu|tfvars)(\.json)?|\.(tftest|tofutest|tfcomponent|tfstack)\.json|\.hcl|(^|/)\.gitignore|(^|/)terraform\.d/plugins/.*|^\.lock-guard\.sum|^atlantis\.ya?ml|(^|/)\.(terraform-version|opentofu-version|tool-versions)|(^|/)\.?mise(/config)?\.toml)$
  types: [] # The default leaves out symbolic links.
  always_run: true # pre-commit does not count a deleted file.
  stages: &stages [pre-commit, pre-merge-commit, pre-push, manual]
  require_serial: true
  minimum_pre_commit_version: 3.2.0

- id: lock-guard-fix
  name: lock-guard fix
  description: Repairs the provider locks that a commit breaks or leaves out.
  entry: lock-guard fix
  language: golang
  files: *files
  types: []
  always_run: true
  stages: *stages
  require_serial: true
  minimum_pre_commit_version: 3.2.0
