# LocalAI with the gateway beside it. Put a GGUF file in models/, and these in a file named .env, then: docker compose up -d
#   MODEL=the name of that file
#   FOLDER=the folder that the model may read
#   GATEWAY_TOKEN=a long random text
services:
  localai:
    image: localai/localai:latest
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - ./models:/models
      - backends:/backends
    configs:
      - {source: model, target: /models/assistant.yaml}
    depends_on: [gateway]

  # It publishes no port. LocalAI reaches it by the name of this service, which it must be told to answer to.
  gateway:
    build:
      context: ../../..
      args: {MCP_SERVER: gateway}
    image: mcps/gateway:latest
    pull_policy: build # that name on the public registry is not this project's
    restart: unless-stopped
    environment:
      GATEWAY_CONFIG: /config/gateway.yaml
      MCP_HTTP_ADDR: 0.0.0.0:8081
      MCP_HTTP_HOSTS: gateway
      MCP_HTTP_TOKEN: ${GATEWAY_TOKEN:?}
    volumes:
      - ${FOLDER:?}:/workspace
      - data:/data
    configs:
      - {source: tools, target: /config/gateway.yaml}
    stop_grace_period: 15s

configs:
  tools:
    content: |
      servers:
        filesystem:
          env: {FILESYSTEM_ROOTS: /workspace}
          include: [read, grep, list]
        memory:
          prefix: ""
          include: [add_memory, search_memory]
  model:
    content: |
      name: assistant
      backend: llama-cpp
      context_size: 8192
      parameters:
        model: ${MODEL:?}
      mcp:
        remote: |
          {"mcpServers": {"gateway": {"url": "http://gateway:8081/mcp", "token": "${GATEWAY_TOKEN:?}"}}}

volumes:
  backends:
  data:
