# The image of cua, with a desktop: docker build -f cua/Dockerfile .
ARG GO_IMAGE=golang:1.26-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
ARG MCP_SERVER=cua
ARG VERSION=dev
ARG TARGETOS
ARG TARGETARCH
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.cache/go-build --mount=type=cache,target=/go/pkg/mod \
    GOOS=$TARGETOS GOARCH=$TARGETARCH make go-build MCP_SERVER=$MCP_SERVER VERSION=$VERSION \
    && mv bin/$MCP_SERVER /mcp-server

FROM $BASE_IMAGE AS desktop
# noVNC's pages are taken out of their package, which would bring Node.js and a part of OpenStack.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        tini ca-certificates tigervnc-standalone-server tigervnc-tools websockify \
        dbus-daemon dbus-session-bus-common at-spi2-core \
        xfwm4 xfce4-panel xfdesktop4 xfce4-settings xfce4-terminal thunar mousepad librsvg2-common \
        chromium fonts-dejavu-core fonts-liberation fonts-noto-cjk fonts-noto-color-emoji \
    && cd /tmp && apt-get download novnc && dpkg-deb --extract novnc_*.deb novnc \
    && mv novnc/usr/share/novnc /usr/share/ && mv novnc/usr/share/doc/novnc/copyright /usr/share/novnc/ \
    && apt-get clean && rm -rf /tmp/novnc* /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 --shell /bin/bash cua \
    && install -d -m 1777 /tmp/.X11-unix \
    && install -d -o cua -g cua /home/cua/Downloads /home/cua/.cache /home/cua/.cache/dante-browser-profile

FROM desktop
COPY cua/image/index.html /usr/share/novnc/
COPY cua/image/chromium-flags /etc/chromium.d/cua
COPY cua/image/*.xml /etc/xdg/xfce4/xfconf/xfce-perchannel-xml/
COPY cua/image/entrypoint /usr/local/bin/
COPY --from=build /mcp-server /usr/local/bin/mcp-server
ENV HOME=/home/cua SHELL=/bin/bash LANG=C.UTF-8 DISPLAY=:1 XDG_CURRENT_DESKTOP=XFCE XDG_MENU_PREFIX=xfce- \
    XDG_RUNTIME_DIR=/tmp/cua DBUS_SESSION_BUS_ADDRESS=unix:path=/tmp/cua/bus ACCESSIBILITY_ENABLED=1 \
    VNC_RESOLUTION=1024x768 VNC_COL_DEPTH=24 VNC_PORT=5901 NOVNC_PORT=6901
USER 1000:1000
WORKDIR /home/cua
EXPOSE 5901 6901
ENTRYPOINT ["/usr/bin/tini", "-s", "--", "/usr/local/bin/entrypoint"]
