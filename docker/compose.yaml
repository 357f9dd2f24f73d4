# docs/install.md has the commands and the variables.
name: sbench

x-sbench: &sbench
  image: sbench_ros
  pull_policy: build
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args: [EXTRAS]
  user: ${SBENCH_USER:-1000:1000}
  init: true
  # A graph needs 56 MB, and Docker's default is 64 in all. Only what is used takes memory.
  shm_size: 2gb
  stop_grace_period: 30s
  volumes:
    - ${SBENCH_DIR:-..}:/work
  environment: [OPENAI_API_KEY, POLICY_API_KEY, VLLM_API_KEY]

services:
  # Any command, with no GPU and no sidecar.
  sbench:
    <<: *sbench
    profiles: [sbench]

  # `sbench run` with the preset's model. Its arguments follow the service's name.
  sweep:
    <<: *sbench
    entrypoint: [/entrypoint.sh, sbench, run, --config, "${PRESET:-qwen_vl}"]
    command: []
    # The server is then at 127.0.0.1:8000, as it is without Docker.
    network_mode: service:vllm
    depends_on:
      vllm:
        condition: service_healthy

  vllm:
    image: ${VLLM_IMAGE:-vllm/vllm-openai:v0.30.0}
    entrypoint: [vllm, serve]
    command: [--config, "/presets/${PRESET:-qwen_vl}.yaml", --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:${SBENCH_VLLM_PORT:-8000}:8000
    environment:
      - HF_TOKEN
      - VLLM_API_KEY
      - VLLM_NO_USAGE_STATS=1
      - HF_HUB_DISABLE_TELEMETRY=1
    volumes:
      - ../config/vllm:/presets:ro
      - models:/root/.cache
    shm_size: 8gb
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
    healthcheck:
      test:
        - CMD
        - python3
        - -c
        - |
          import http.client, sys
          server = http.client.HTTPConnection("127.0.0.1", 8000, timeout=5)
          server.request("GET", "/health")
          sys.exit(server.getresponse().status != 200)
      interval: 10s
      timeout: 10s
      retries: 3
      start_period: 30m   # The first start downloads the weights.

volumes:
  models:
