# The image of any one server: docker build --build-arg MCP_SERVER=filesystem .
# The last target suits every server. One without an image file needs only --target minimal, which make picks.
# Nothing here needs BuildKit, since many installs have only the classic builder.
ARG GO_IMAGE=golang:1.26-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM --platform=${BUILDPLATFORM:-linux} $GO_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
ARG TARGETARCH
# What every server links, in a layer that all their builds share.
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath github.com/modelcontextprotocol/go-sdk/mcp
COPY . .
ARG MCP_SERVER=filesystem
ARG VERSION=dev
# The model that the image carries, if its server searches by meaning: a name, or off. HF_ENDPOINT names a mirror.
ARG MCP_MODEL
ARG HF_ENDPOINT
RUN internal/ship/stage "$MCP_SERVER" "$VERSION" "$TARGETARCH"

FROM scratch AS minimal
COPY --from=build /stage/minimal /
COPY --from=build /stage/local /usr/local
ARG MCP_SERVER=filesystem
ARG VERSION=dev
ARG NAMESPACE=local.mcps
LABEL io.modelcontextprotocol.server.name=$NAMESPACE/$MCP_SERVER org.opencontainers.image.version=$VERSION
ENV MCPS_IMAGE=$MCP_SERVER MCP_RUN_AS=owner HOME=/root USER=root PATH=/usr/local/bin
WORKDIR /root
# So that stored output and undo have a place under --read-only.
VOLUME /tmp
ENTRYPOINT ["/usr/local/bin/mcp-server"]

FROM $BASE_IMAGE AS full
COPY --from=build /stage/setup /usr/local/share/mcps
ARG NODE_MIRROR
RUN /usr/local/share/mcps/install
COPY --from=build /stage/local /usr/local
ARG MCP_SERVER=filesystem
ARG VERSION=dev
ARG NAMESPACE=local.mcps
LABEL io.modelcontextprotocol.server.name=$NAMESPACE/$MCP_SERVER org.opencontainers.image.version=$VERSION
ENV MCPS_IMAGE=$MCP_SERVER MCP_RUN_AS=owner HOME=/root LANG=C.UTF-8 CODEMOGGER_DB=/data
WORKDIR /root
VOLUME /tmp
ENTRYPOINT ["/usr/bin/tini", "-s", "--", "/usr/local/bin/entrypoint"]
