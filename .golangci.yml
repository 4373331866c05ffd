version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        pure:
          files: ["**/internal/analysis/**", "**/internal/tf/**", "!$test"]
          list-mode: lax
          allow: [github.com/org/lock-guard/internal/repo/treefs]
          deny:
            - pkg: os
              desc: read through the fs.FS that is passed in
            - pkg: net/http
              desc: only remote/ talks to a host
            - pkg: github.com/org/lock-guard/internal/remote
              desc: declare an interface, and let the pipeline pass it in
            - pkg: github.com/org/lock-guard/internal/repo
              desc: read through the fs.FS that is passed in
            - pkg: github.com/org/lock-guard/internal/pipeline
              desc: a stage does not know what runs it
            - pkg: github.com/org/lock-guard/internal/options
              desc: pass the settings in
            - pkg: github.com/org/lock-guard/internal/report
              desc: a stage does not know what follows it
        formats:
          files: ["**/internal/tf/**", "!$test"]
          deny:
            - pkg: github.com/org/lock-guard/internal/analysis
              desc: the formats do not know the analysis
        core:
          files: ["!**/internal/cli/**", "!**/internal/action/**", "!**/internal/testkit/**", "!**/internal/demo/**", "!**/internal/bench/**", "**/internal/**", "!$test"]
          deny:
            - pkg: github.com/org/lock-guard/internal/cli
              desc: the core knows neither front end
            - pkg: github.com/org/lock-guard/internal/action
              desc: the core knows neither front end
            - pkg: github.com/org/lock-guard/internal/testkit
              desc: the fakes are not part of the product
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
