version: 2
project_name: lock-guard

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    # With fixed times, a second run of a release uploads the same bytes.
    builds_info: &fixed {owner: root, group: root, mtime: "{{ .CommitDate }}"}
    files:
      - {src: LICENSE, info: *fixed}
      - {src: README.md, info: *fixed}

checksum:
  name_template: checksums.txt
  # .github/build-native.sh builds these before the release's commit, which holds their digests.
  extra_files: &native [{glob: native/dist/*/*.gz}]

changelog:
  filters:
    exclude: ["^(Release|Record) v[0-9]"]

release:
  prerelease: auto
  extra_files: *native
  make_latest: '{{ envOrDefault "LATEST" "false" }}'
  # A run that failed halfway can be run again.
  use_existing_draft: true
  replace_existing_artifacts: true
