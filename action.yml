name: lock-guard
description: Check and repair Terraform and OpenTofu provider locks for every platform, without running either.
branding:
  icon: lock
  color: purple

# Inputs that the command line shares have no default here: the runner would pass
# it as if it had been given, and it would then override .lock-guard.hcl.
inputs:
  globs:
    description: >-
      Patterns for the folders to check; a leading ! excludes.
  platforms:
    description: >-
      The platforms that every lock must cover. Unless this is set, an entry that had windows_amd64 must keep it.
  engine:
    description: >-
      The engine that the roots are for: terraform, opentofu, or auto to decide for each root.
  fail-on:
    description: >-
      The least severity that fails the run: error, warning, notice or never.
  min-severity:
    description: >-
      The least severity that the report shows: error, warning or notice. Hidden findings still count, and those that
      fail the run are shown.
  verify:
    description: >-
      How h1 hashes are verified: reported accepts those that OpenTofu's registry publishes, download
      computes each one, all also checks the entries that a change leaves alone.
  offline:
    description: >-
      Use the cache and no network.
  cache-dir:
    description: >-
      The folder for verified hashes and module requirements. By default it lies in the user's cache
      folder, or in the action under RUNNER_TEMP.
  mirror:
    description: >-
      A network mirror's URL or a filesystem mirror's folder, used in place of the providers'
      registries.
  provider-installation:
    description: >-
      Get each provider from where init would, by the provider_installation block of the CLI
      configuration. With false, each comes from its own registry.
  since:
    description: >-
      Check only the roots that changed since this revision, and fail only on new findings. The
      action defaults to the base of the pull request or merge group, and mode commit compares any other
      pushed branch with the default one; none turns it off.
  upgrade:
    description: >-
      Let fix move providers to the newest allowed versions.
  set:
    description: >-
      Move these providers, modules or engines, and the constraints that exclude their versions: NAME@VERSION, NAME@MAJOR, NAME for the newest, or all with versions-from. On the command line it is lock-guard set.
  upgrade-provider:
    description: >-
      Move just these providers, up or down: ADDRESS for the newest allowed version, or ADDRESS@VERSION.
  versions-from:
    description: >-
      Move providers to the versions of this lock, root or folder of roots, and change nothing else.
  hashes-only:
    description: >-
      Let fix only complete hashes and repair syntax: it creates no lock or entry, and moves no version.
  select:
    description: >-
      How fix chooses where no locked version fits: the smallest step from the version that was in use, the
      newest as the engines do, or the nearest to what is installed or locked nearby.
  minimum-release-age:
    description: >-
      Fail on a release that is younger than this, such as 7d, and let fix choose none unless it is named.
  assume-complete:
    description: >-
      Take whatever cannot be read to change no provider. It is then no finding, and fix may create locks and move versions there.
  prune:
    description: >-
      Let fix drop lock entries that the configuration does not need.
  pin:
    description: >-
      Let fix constrain unpinned providers to ~> MAJOR.MINOR of their locked version.
  pin-modules:
    description: >-
      Let fix write the exact version that each registry module's call resolves to today.
  lock-modules:
    description: >-
      Let fix create .lock-guard.sum, which locks the content of every remote module. Once it exists, it
      is always enforced.
  installed:
    description: >-
      Let check compare the modules that init has installed with .lock-guard.sum. This implies offline.
  config:
    description: >-
      The configuration file. By default it is .lock-guard.hcl at the repository's top, if that
      exists.
  timeout:
    description: >-
      Stop after this long, and report what was finished.
  verbose:
    description: >-
      Log each stage, request and git call with its time. In the action, the runner's debug logging does so too.
  mode:
    description: >-
      What to do: check annotates, fix rewrites the workspace, commit pushes one commit to the
      branch, pull-request opens or updates one pull request.
    default: "check"
  commit-branches:
    description: >-
      Patterns for the branches on which mode commit may push; ** for all.
    default: "dependabot/**, renovate/**, lock-guard/**"
  commit-message:
    description: >-
      The commit's message. By default it is a conventional subject, with a body that lists what
      changed.
  github-token:
    description: >-
      The token for commits, comments, pull requests and private modules on the same GitHub host.
    default: ${{ github.token }}
  comment:
    description: >-
      Keep one comment on the pull request up to date.
    default: "false"
  sarif-file:
    description: >-
      Also write the findings to this file as SARIF, for code scanning.
  working-directory:
    description: >-
      The folder to check, from the workspace's top.

outputs:
  errors:
    description: The number of errors that are left. Those that the base has too do not count.
  warnings:
    description: The number of warnings that are left. Those that the base has too do not count.
  changed-files:
    description: A JSON array of the files that were rewritten or committed, from the repository's top.
  commit-sha:
    description: The commit that holds the repairs, in the modes commit and pull-request. Otherwise empty.
  pull-request-url:
    description: The open pull request with the repairs, in the mode pull-request. Otherwise empty.
  roots:
    description: A JSON array of the folders of the roots that were checked, fit for a job matrix.
  dependency-changes:
    description: A JSON array of what the change does to providers and modules, as in the JSON report's dependencies.
  max-bump:
    description: The largest step among those changes, which is none, patch, minor or major. Anything added, downgraded or repointed is major.
  complete:
    description: Whether everything that the result rests on was read and verified, true or false.
  safe-to-merge:
    description: Whether the change only takes verified patch or minor upgrades and changes nothing else, true or false.

runs:
  using: docker
  image: Dockerfile
  # The image has the same entry point, but ARC's Kubernetes mode refuses an action that names none.
  entrypoint: /usr/local/bin/lock-guard
  args: [action]
