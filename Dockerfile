# The image of any one server: docker build --build-arg MCP_SERVER=filesystem .
# The last target suits every server. One without an image file needs only --target minimal, which make picks.
ARG GO_IMAGE=golang:1.26-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
ARG MCP_SERVER=filesystem
ARG VERSION=dev
ARG TARGETARCH
# The model that the image carries, if its server searches by meaning: a name, or off. HF_ENDPOINT names a mirror.
ARG MCP_MODEL
ARG HF_ENDPOINT
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.cache/go-build --mount=type=cache,target=/go/pkg/mod \
    internal/ship/stage "$MCP_SERVER" "$VERSION" "$TARGETARCH"

FROM scratch AS minimal
COPY --from=build /stage/minimal /
COPY --from=build /stage/models /usr/local/share/mcps/models
COPY --from=build /stage/bin /usr/local/bin
ENV HOME=/root PATH=/usr/local/bin \
    MEMORY_INDEX_PATH=/data/memory.bleve TODO_FILE_PATH=/data/todos.json MAILBOX_FILE_PATH=/data/mailbox.json
WORKDIR /root
ENTRYPOINT ["/usr/local/bin/mcp-server"]

FROM $BASE_IMAGE AS full
COPY --from=build /stage/setup /usr/local/share/mcps
RUN /usr/local/share/mcps/install
COPY --from=build /stage/models /usr/local/share/mcps/models
COPY --from=build /stage/bin /usr/local/bin
ENV HOME=/root LANG=C.UTF-8 \
    MEMORY_INDEX_PATH=/data/memory.bleve TODO_FILE_PATH=/data/todos.json MAILBOX_FILE_PATH=/data/mailbox.json CODEMOGGER_DB=/data
WORKDIR /root
# So that scripts and logs have a place under --read-only.
VOLUME /tmp
ENTRYPOINT ["/usr/bin/tini", "-s", "--", "/usr/local/share/mcps/entrypoint"]
