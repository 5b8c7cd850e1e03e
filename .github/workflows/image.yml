name: image

on:
  push:
    branches: [main, master]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  servers:
    runs-on: ubuntu-latest
    outputs:
      list: ${{ steps.find.outputs.list }}
    steps:
      - uses: actions/checkout@v7
      - id: find
        run: echo "list=$(make -s servers | jq -Rc 'split(" ")')" >> "$GITHUB_OUTPUT"

  image:
    needs: servers
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    strategy:
      fail-fast: false
      matrix:
        server: ${{ fromJSON(needs.servers.outputs.list) }}
    env:
      # Images are pushed only where the repository's REGISTRY variable names a registry.
      PUSH: ${{ github.event_name == 'push' && vars.REGISTRY != '' }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # for the version
      - id: version
        run: |
          if [ "$GITHUB_REF_TYPE" = tag ]; then version=$GITHUB_REF_NAME; else version=$(git describe --tags --always); fi
          echo "name=$version" >> "$GITHUB_OUTPUT"
      - uses: docker/setup-qemu-action@v4
      - uses: docker/setup-buildx-action@v4
      - if: env.PUSH == 'true'
        uses: docker/login-action@v4
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ vars.REGISTRY_USER || github.actor }}
          password: ${{ secrets.REGISTRY_TOKEN || secrets.GITHUB_TOKEN }}
      - id: meta
        uses: docker/metadata-action@v6
        with:
          images: ${{ vars.REGISTRY || 'localhost' }}/${{ vars.IMAGE_PREFIX || format('{0}/', github.repository) }}${{ matrix.server }}
          flavor: latest=false # or any tag would move it, a release candidate's too
          labels: org.opencontainers.image.version=${{ steps.version.outputs.name }}
          tags: |
            type=raw,value=latest,enable={{is_default_branch}}
            type=raw,value=latest,enable=${{ github.ref_type == 'tag' && !contains(github.ref_name, '-') }}
            type=raw,value=master,enable={{is_default_branch}}
            type=ref,event=tag
            type=ref,event=pr
      - uses: docker/build-push-action@v7
        with:
          context: .
          pull: true # for the newest patch of Go
          file: ${{ hashFiles(format('{0}/Dockerfile', matrix.server)) != '' && format('{0}/Dockerfile', matrix.server) || 'Dockerfile' }}
          target: ${{ hashFiles(format('{0}/Dockerfile', matrix.server), format('{0}/image', matrix.server)) == '' && 'minimal' || '' }}
          platforms: linux/amd64,linux/arm64
          build-args: |
            MCP_SERVER=${{ matrix.server }}
            VERSION=${{ steps.version.outputs.name }}
            NAMESPACE=io.github.${{ github.repository_owner }}
          provenance: mode=max
          sbom: true
          tags: ${{ steps.meta.outputs.tags }}
          labels: ${{ steps.meta.outputs.labels }}
          push: ${{ env.PUSH == 'true' }}
