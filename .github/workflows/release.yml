name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make dist VERSION="${GITHUB_REF_NAME#v}"
      # A registry accepts a release only with its checksums signed.
      - name: Sign the checksums
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
        run: |
          gpg --batch --import <<<"$GPG_PRIVATE_KEY"
          for sums in dist/*_SHA256SUMS dist/registry.terraform.io/kubemorph/*/*_SHA256SUMS; do gpg --batch --detach-sign "$sums"; done
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/kubemorph_* dist/registry.terraform.io/kubemorph/*/*
