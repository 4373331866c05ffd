#!/usr/bin/env bash
# Says whether the release that is checked out is published. It asks without a login, as a user's job
# does, and so sees no draft. If it is, its binaries must have the digests of native/release.json, and
# its checksums.txt is left in native/dist. Standard output is for GITHUB_OUTPUT.
set -euo pipefail

fail() {
  echo "$0: $1" >&2
  exit 1
}

field() { sed -n "s/^  \"$1\": \"\(.*\)\",\$/\1/p" native/release.json; }
release=$(field version)
get() { curl --silent --show-error --location --retry 3 --max-time 300 "$(field url)/$release/$1" "${@:2}"; }

mkdir -p native/dist
status=$(get checksums.txt --output native/dist/checksums.txt --write-out '%{http_code}')
if [[ $status == 404 ]]; then
  echo "published=false"
  exit 0
fi
[[ $status == 200 ]] || fail "it is unknown whether $release is published, since the answer was $status"

sed -n 's/^    "\(.*\)": "\([0-9a-f]*\)".*/\1 \2/p' native/release.json | while read -r platform digest; do
  name=lock-guard_${release#v}_$platform.gz
  get "$name" --fail --output native/dist/served.gz || fail "$name could not be downloaded"
  [[ $(gunzip <native/dist/served.gz | shasum -a 256) == "$digest  -" ]] ||
    fail "the published $name is not the one that the tag names; choose the next version"
done
echo "published=true"
