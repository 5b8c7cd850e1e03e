name: test

on:
  push:
    branches: [main, master]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # The tests install Debian's packages and start daemons as root.
    container:
      image: golang:1.26-bookworm
      options: --init --privileged
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # filesystem's tests replay the history through patch
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: apt-get update -qq && apt-get install -y -qq bzip2
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: DOCKER_WORK=$RUNNER_TEMP .ci/run
