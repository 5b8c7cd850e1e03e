# The gateway as a container. Put its file in config/gateway.yaml and its tokens in config/env, then: docker compose up -d
services:
  gateway:
    build:
      context: ../..
      args: {MCP_SERVER: gateway}
    image: mcps/gateway:latest
    pull_policy: build # that name on the public registry is not this project's
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    environment:
      GATEWAY_CONFIG: /config/gateway.yaml
      MCP_HTTP_ADDR: 0.0.0.0:8080
    env_file:
      - {path: config/env, required: false}
    volumes:
      # The folder rather than the file, or the container would keep the old file when an editor replaces it.
      - ./config:/config:ro
      - data:/data
    stop_grace_period: 15s

volumes:
  data:
