#!/usr/bin/env bash
# Adds the release's commit to the branch releases/vX.Y.Z, tags it and checks it out. In that
# commit action.yml names the image by digest, native/release.json the binaries, and main.go has the version.
# A second run changes nothing. Standard output is for GITHUB_OUTPUT.
set -euo pipefail

fail() {
  echo "$0: $1" >&2
  exit 1
}

# replace_line FILE PATTERN REPLACEMENT
replace_line() {
  local text
  [[ $(grep -cE "$2" "$1") == 1 ]] || fail "$1 must have one line that matches $2"
  text=$(sed -E "s|$2|$3|" "$1")
  printf '%s\n' "$text" >"$1"
}

[[ $# == 2 ]] || fail "usage: tag-release.sh vX.Y.Z NAME@sha256:DIGEST"
release=$1 image=$2 major=${1%%.*} number='(0|[1-9][0-9]*)'
[[ $release =~ ^v$number\.$number\.$number(-[0-9A-Za-z]+(\.[0-9A-Za-z]+)*)?$ ]] ||
  fail "$release is not a version; name the branch like releases/v1.2.3 or releases/v1.2.3-rc.1"
[[ $image =~ ^[a-z0-9][a-z0-9._/-]*@sha256:[0-9a-f]{64}$ ]] || fail "$image does not name an image by digest"
[[ $major == v[01] ]] || grep -q "^module .*/$major\$" go.mod ||
  fail "go install would refuse $release; end the module's path in go.mod with /$major"

git fetch --quiet --force --tags origin
git checkout --quiet --detach
if git show-ref --quiet --verify "refs/tags/$release"; then
  [[ $(git rev-parse "refs/tags/$release^") == "$(git rev-parse HEAD)" ]] ||
    fail "$release was released from another commit, and its tag never moves; choose the next version"
  git checkout --quiet "refs/tags/$release"
else
  replace_line action.yml '^( +image: ).+$' "\1docker://$image"
  replace_line main.go '^var version .+$' "var version = \"$release\""
  .github/build-native.sh "$release" >native/release.json
  git add native/release.json
  git commit --quiet --message "Release $release" action.yml main.go native/release.json
  # GITHUB_TOKEN may push only a commit whose workflows are those of some branch's tip. This branch's are, wherever main has gone.
  git push --quiet --atomic origin "HEAD:refs/heads/releases/$release" "HEAD:refs/tags/$release" ||
    fail "$release was not tagged; if its branch has moved, the run of that push makes the release"
  git tag "$release"
fi

# These are this release and all that are no prerelease, the oldest first.
releases=$(git -c versionsort.suffix=- tag --list --sort=version:refname 'v*.*.*' | awk -v this="$release" '$0 == this || /^v[0-9.]+$/')
echo "image=$(sed -n 's|^ *image: docker://||p' action.yml)"
echo "previous=$(awk -v this="$release" '$0 == this { print last } { last = $0 }' <<<"$releases")"
if [[ $release != *-* && $release == "${releases##*$'\n'}" ]]; then
  echo "latest=true"
else
  echo "latest=false"
fi
