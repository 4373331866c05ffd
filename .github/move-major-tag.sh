#!/usr/bin/env bash
# Points origin's major tag, such as v1, at a new commit on top of a release. There
# action.yml names the release's image by digest, so that users wait for no build.
set -euo pipefail

fail() {
  echo "$0: $1" >&2
  exit 1
}

[[ $# == 2 ]] || fail "usage: move-major-tag.sh vX.Y.Z NAME@sha256:DIGEST"
release=$1 image=$2 major=${1%%.*}
[[ $release =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-.+)?$ ]] || fail "$release is not a release's tag"
[[ $image =~ ^[a-z0-9][a-z0-9._/-]*@sha256:[0-9a-f]{64}$ ]] || fail "$image does not name an image by digest"

newest=$(git ls-remote --refs --sort=version:refname origin "refs/tags/$major.*" |
  sed -n 's|.*refs/tags/\(v[0-9.]*\)$|\1|p' | tail -n 1)
if [[ $release != "$newest" ]]; then
  echo "$major stays where it is: $release is a prerelease, or not the newest of its line."
  exit 0
fi

git checkout --quiet --detach "refs/tags/$release"
pinned=$(sed -E "s|^( +image: )['\"]?Dockerfile['\"]?\$|\1docker://$image|" action.yml)
[[ $(grep -cF "docker://$image" <<<"$pinned") == 1 ]] || fail "action.yml must have one line 'image: Dockerfile'"
printf '%s\n' "$pinned" >action.yml

git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
  commit --quiet --message "Run the image of $release" action.yml
git push --quiet --force origin "HEAD:refs/tags/$major"
echo "$major now runs $image."
