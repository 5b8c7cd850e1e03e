# The image of any one server: docker build --build-arg MCP_SERVER=filesystem .
ARG GO_IMAGE=golang:1.26-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
ARG MCP_SERVER=filesystem
ARG VERSION=dev
ARG TARGETOS
ARG TARGETARCH
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.cache/go-build --mount=type=cache,target=/go/pkg/mod \
    GOOS=$TARGETOS GOARCH=$TARGETARCH make go-build MCP_SERVER=$MCP_SERVER VERSION=$VERSION \
    && mv bin/$MCP_SERVER /mcp-server

FROM $BASE_IMAGE
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /mcp-server /usr/local/bin/mcp-server
WORKDIR /root
ENTRYPOINT ["/usr/local/bin/mcp-server"]
