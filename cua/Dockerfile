# The image of cua, with a desktop: docker build -f cua/Dockerfile .
# The top Dockerfile builds the same, but cannot declare this one's user and ports.
ARG GO_IMAGE=golang:1.26-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM --platform=${BUILDPLATFORM:-linux} $GO_IMAGE AS build
WORKDIR /src
COPY . .
ARG VERSION=dev
ARG TARGETARCH
RUN internal/ship/stage cua "$VERSION" "$TARGETARCH"

FROM $BASE_IMAGE
COPY --from=build /stage/setup /usr/local/share/mcps
RUN /usr/local/share/mcps/install
COPY --from=build /stage/local /usr/local
ARG VERSION=dev
ARG NAMESPACE=local.mcps
LABEL io.modelcontextprotocol.server.name=$NAMESPACE/cua org.opencontainers.image.version=$VERSION
ENV MCPS_IMAGE=cua HOME=/home/cua LANG=C.UTF-8 DISPLAY=:1
USER 1000:1000
WORKDIR /home/cua
VOLUME /tmp
EXPOSE 5901 6901
ENTRYPOINT ["/usr/bin/tini", "-s", "--", "/usr/local/bin/entrypoint"]
