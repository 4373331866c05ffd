#!/usr/bin/env bash
# Moves the major tag, such as v1, to a release that is the newest of its line, and records the
# newest release of all in the default branch's history. A second run changes nothing.
set -euo pipefail

fail() {
  echo "$0: $1" >&2
  exit 1
}

# newest PATTERN prints origin's highest matching version that is no prerelease.
newest() {
  git ls-remote --refs --sort=version:refname origin "refs/tags/$1" | sed -n 's|.*refs/tags/\(v[0-9.]*\)$|\1|p' | tail -n 1
}

[[ $# == 1 ]] || fail "usage: promote-release.sh vX.Y.Z"
release=$1 major=${1%%.*}
commit=$(git rev-parse --verify "refs/tags/$release^{commit}")
newest_of_line=$(newest "$major.*.*")
newest_of_all=$(newest 'v*.*.*')

if [[ $release != "$newest_of_line" ]]; then
  echo "$major stays where it is: $release is a prerelease, or not the newest of its line."
  exit 0
fi
git push --quiet --force origin "$commit:refs/tags/$major"
echo "$major is now $release."

# pre-commit autoupdate sees only the tags that the default branch reaches. This merge changes no file.
[[ $release == "$newest_of_all" ]] || exit 0
default=$(git ls-remote --symref origin HEAD | awk '$1 == "ref:" { print $2 }')
git fetch --quiet origin "$default"
git checkout --quiet --detach FETCH_HEAD
git merge --quiet --no-ff --strategy=ours --message "Record $release" "$commit"
git push --quiet origin "HEAD:$default" ||
  fail "$release is published, but $default refused its record; there, run 'git merge --no-ff --strategy=ours $release' and push"
