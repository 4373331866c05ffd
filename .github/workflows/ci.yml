name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
      - run: .ci/run

  race:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
        with:
          go-version-file: go.mod
      - run: go test -race ./...

  vet:
    strategy:
      matrix:
        goos: [darwin, windows]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
        with:
          go-version-file: go.mod
      - run: go vet ./...
        env:
          GOOS: ${{ matrix.goos }}

  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
        with:
          go-version-file: go.mod
      - run: go test -timeout 40m ./...

  # Makes this commit a release for the runner's platform, and runs the native action from it.
  native:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-slim, macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    env:
      LOCK_GUARD_DOWNLOAD_URL: file://${{ github.workspace }}/native/dist
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
        with:
          go-version-file: go.mod
      - run: .github/build-native.sh v0.0.0 "$(go env GOOS)_$(go env GOARCH)" > native/release.json
      - name: Spell the example's constraints as the engines refuse them
        working-directory: testdata/example/envs/prod
        run: git show HEAD:./.terraform.lock.hcl | sed 's/"~> 3.2"/"~>3.2"/' > .terraform.lock.hcl
      - id: check
        uses: ./native
        with:
          working-directory: testdata/example
          offline: true
          since: none
          fail-on: never
      - id: fix
        uses: ./native
        with:
          mode: fix
          working-directory: testdata/example
          offline: true
          since: none
          fail-on: never
      - name: Check found three errors, and fix repaired the one that needs no registry
        env:
          BEFORE: ${{ steps.check.outputs.errors }}
          AFTER: ${{ steps.fix.outputs.errors }}
        run: |
          test "$BEFORE $AFTER" = "3 2"
          git diff --exit-code testdata

  # Builds the Dockerfile on its real bases, and runs it on a workspace that the runner's user owns.
  action:
    strategy:
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Spell the example's constraints as the engines refuse them
        run: sed -i 's/"~> 3.2"/"~>3.2"/' testdata/example/envs/prod/.terraform.lock.hcl
      - id: check
        uses: ./
        with:
          working-directory: testdata/example
          offline: true
          since: none
          fail-on: never
      - id: fix
        uses: ./
        with:
          mode: fix
          working-directory: testdata/example
          offline: true
          since: none
          fail-on: never
      - name: Check found three errors, and fix repaired the one that needs no registry
        env:
          BEFORE: ${{ steps.check.outputs.errors }}
          AFTER: ${{ steps.fix.outputs.errors }}
        run: |
          test "$BEFORE $AFTER" = "3 2"
          git diff --exit-code
          test -O testdata/example/envs/prod/.terraform.lock.hcl
