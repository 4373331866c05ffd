paths:
  .github/workflows/*.yml:
    ignore:
      # actionlint looks for a local action's entrypoint in the repository, but it is a path in the image.
      - 'file "/usr/local/bin/lock-guard" does not exist in .* "entrypoint" key'
