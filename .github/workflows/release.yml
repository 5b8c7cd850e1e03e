name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  archives:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          # Not go.mod's version, which would be taken exactly, without later security patches.
          go-version: "1.26"
          check-latest: true
      - run: >-
          make dist VERSION="$GITHUB_REF_NAME" NAMESPACE="io.github.$GITHUB_REPOSITORY_OWNER"
          RELEASE_URL="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes --prerelease="$IS_CANDIDATE" dist/*
        env:
          GH_TOKEN: ${{ github.token }}
          IS_CANDIDATE: ${{ contains(github.ref_name, '-') }}
