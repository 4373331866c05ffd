name: Release

# The branch comes first, since the release's commit must name an image that is already built.
on:
  push:
    branches: ["releases/v*"]

permissions: {}

concurrency: release

jobs:
  test:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
        with:
          go-version-file: go.mod
          cache: false
      - run: go test ./...

  # The image gets no tag yet, so a second build replaces nothing that was published.
  image:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
      id-token: write
      attestations: write
    outputs:
      release: ${{ steps.names.outputs.release }}
      reference: ${{ steps.names.outputs.image }}@${{ steps.push.outputs.digest }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: names
        run: |
          echo "image=ghcr.io/${GITHUB_REPOSITORY,,}" >> "$GITHUB_OUTPUT"
          echo "release=${GITHUB_REF_NAME#releases/}" >> "$GITHUB_OUTPUT"
      - uses: docker/setup-qemu-action@96fe6ef7f33517b61c61be40b68a1882f3264fb8 # v4.2.0
        with:
          cache-image: false # Nothing that another run wrote goes into a release.
      - uses: docker/setup-buildx-action@37fe631027851001ddb9b187196cc803df7f5f0e # v4.3.0
        with:
          cache-binary: false
      - uses: docker/login-action@4907a6ddec9925e35a0a9e82d7399ccc52663121 # v4.1.0
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - id: push
        uses: docker/build-push-action@53b7df96c91f9c12dcc8a07bcb9ccacbed38856a # v7.3.0
        with:
          context: .
          pull: true
          platforms: linux/amd64,linux/arm64
          build-args: VERSION=${{ steps.names.outputs.release }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
          outputs: type=image,name=${{ steps.names.outputs.image }},push-by-digest=true,name-canonical=true,push=true
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-name: ${{ steps.names.outputs.image }}
          subject-digest: ${{ steps.push.outputs.digest }}
          push-to-registry: true

  # Each step can run again, and each takes its facts from the tag once that exists.
  publish:
    needs: image
    runs-on: ubuntu-latest
    permissions:
      contents: write
      packages: write
      id-token: write
      attestations: write
    env:
      RELEASE: ${{ needs.image.outputs.release }}
      BUILT: ${{ needs.image.outputs.reference }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # For the list of changes.
          persist-credentials: true # Two of the scripts push.
      - uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
        with:
          go-version-file: go.mod
          cache: false
      # This job has not logged in yet, so it gets the image as a user's job will.
      - name: Run the image
        run: test "$(docker run --rm --entrypoint lock-guard "$BUILT" version)" = "lock-guard ${RELEASE#v}"
      - id: tag
        name: Build the binaries, and commit and tag the release
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          .github/tag-release.sh "$RELEASE" "$BUILT" >> "$GITHUB_OUTPUT"
      - uses: docker/login-action@4907a6ddec9925e35a0a9e82d7399ccc52663121 # v4.1.0
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Tag the image that the release names
        env:
          IMAGE: ${{ steps.tag.outputs.image }}
        run: docker buildx imagetools create --tag "${IMAGE%@*}:$RELEASE" "$IMAGE"
      # A published release may be immutable, and GoReleaser fails on such a one.
      - id: before
        name: See whether an earlier run published the release
        run: .github/check-release.sh >> "$GITHUB_OUTPUT"
      - name: Build the binaries that the tag names
        if: steps.before.outputs.published == 'false'
        run: .github/build-native.sh "$RELEASE" | diff native/release.json -
      - uses: goreleaser/goreleaser-action@f06c13b6b1a9625abc9e6e439d9c05a8f2190e94 # v7.2.3
        if: steps.before.outputs.published == 'false'
        with:
          version: "~> v2"
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ github.token }}
          GORELEASER_CURRENT_TAG: ${{ env.RELEASE }}
          GORELEASER_PREVIOUS_TAG: ${{ steps.tag.outputs.previous }}
          LATEST: ${{ steps.tag.outputs.latest }}
      - name: Download the binaries as a user's job will
        run: test "$(.github/check-release.sh)" = published=true
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-checksums: native/dist/checksums.txt
      - name: Move the major tag
        run: .github/promote-release.sh "$RELEASE"
