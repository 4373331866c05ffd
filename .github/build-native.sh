#!/usr/bin/env bash
# Builds the native action's binaries into native/dist/vX.Y.Z, and prints the native/release.json that
# names them. The same source gives the same digests in any folder, at any commit and on any machine.
set -euo pipefail

if [[ $# == 0 ]]; then
  echo "usage: build-native.sh vX.Y.Z [OS_ARCH...]" >&2
  exit 1
fi
release=$1
shift
[[ $# != 0 ]] || set -- {darwin,linux,windows}_{amd64,arm64}

# macOS may have only shasum.
sha256() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi; }

# A newer Go that happens to be installed would give other bytes.
toolchain=$(sed -n 's/^toolchain //p' go.mod)
export GOTOOLCHAIN=${toolchain:-local} CGO_ENABLED=0 GOFLAGS=-mod=readonly GOAMD64=v1 GOARM64=v8.0

mkdir -p "native/dist/$release"
digests=
for platform; do
  binary=native/dist/$release/lock-guard_${release#v}_$platform
  # The commit holds the digests, so a binary cannot hold the commit.
  GOOS=${platform%_*} GOARCH=${platform#*_} go build -trimpath -buildvcs=false -ldflags "-s -w -X main.version=$release" -o "$binary" .
  digest=$(sha256 <"$binary")
  digests+="${digests:+,}"$'\n'"    \"$platform\": \"${digest%% *}\""
  gzip -9 --no-name --force "$binary"
done

cat <<JSON
{
  "version": "$release",
  "url": "${GITHUB_SERVER_URL:-https://github.com}/${GITHUB_REPOSITORY:-org/lock-guard}/releases/download",
  "sha256": {$digests
  }
}
JSON
