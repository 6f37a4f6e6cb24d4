# The simulator, Prometheus and Grafana. docs/stack.md describes the variables.
name: kafkasim

# Prometheus scrapes this often, and Grafana sizes its steps and rate windows from it.
x-scrape-interval: &scrape-interval
  KAFKASIM_SCRAPE_INTERVAL: ${KAFKASIM_SCRAPE_INTERVAL:-1s}

services:
  kafkasim:
    build:
      context: .
      dockerfile: deploy/Dockerfile
    pull_policy: build  # Never run an image older than the checkout.
    command:
      - serve
      - ${KAFKASIM_SCENARIO:-demo}
      - --host=0.0.0.0
      - --port=8080
      - --kafka-port=${KAFKASIM_KAFKA_PORT:-9092}
      - --advertised-host=${KAFKASIM_ADVERTISED_HOST:-127.0.0.1}
      - --speed=${KAFKASIM_SPEED:-1}
      - --allow-host=localhost
      - --allow-host=127.0.0.1
      - --allow-host=kafkasim  # The name that Prometheus scrapes.
    environment:
      - KAFKASIM_TOKEN
      - KAFKASIM_LABELS
    ports:
      - 127.0.0.1:${KAFKASIM_PORT:-8080}:8080
      # The same numbers on both sides, because brokers tell clients their ports.
      - "127.0.0.1\
        :${KAFKASIM_KAFKA_PORT:-9092}-${KAFKASIM_LAST_KAFKA_PORT:-9099}\
        :${KAFKASIM_KAFKA_PORT:-9092}-${KAFKASIM_LAST_KAFKA_PORT:-9099}"
    volumes:
      # The image's working directory, so KAFKASIM_SCENARIO can be a path relative to it.
      - type: bind
        source: ${KAFKASIM_SCENARIO_DIR:-.}
        target: /scenarios
        read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    healthcheck:
      test:
        - CMD
        - python
        - -Ic
        # http.client ignores the proxy variables that Docker may add; urllib would not.
        - |
          import http.client, sys
          service = http.client.HTTPConnection("127.0.0.1", 8080, timeout=2)
          service.request("GET", "/healthz")
          sys.exit(service.getresponse().status != 200)
      interval: 5s
      timeout: 5s
      start_period: 30s

  prometheus:
    image: prom/prometheus:v3.13.1
    environment:
      <<: *scrape-interval
      PROMETHEUS_CONFIG: ${PROMETHEUS_CONFIG:-prometheus.yaml}
    # Prometheus expands no variables in its configuration, so it runs on an edited copy.
    working_dir: /prometheus
    entrypoint:
      - sh
      - -ec
      - |
        ln -sf /etc/prometheus/* .
        sed "s/scrape_interval: .*/scrape_interval: $$KAFKASIM_SCRAPE_INTERVAL/" \
          "$$PROMETHEUS_CONFIG" >running.yaml
        exec prometheus "$$@"
      - sh
    command:
      - --config.file=running.yaml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=2d
      - --storage.tsdb.retention.size=1GB
    ports:
      - 127.0.0.1:${PROMETHEUS_PORT:-9090}:9090
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
    depends_on:
      kafkasim:
        condition: service_healthy

  grafana:
    image: grafana/grafana:13.1.3
    environment:
      <<: *scrape-interval
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      # Together these keep the default admin password from being used.
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/kafkasim.json
      GF_DASHBOARDS_MIN_REFRESH_INTERVAL: 2s  # The dashboard refreshes as often as this allows.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_LOG_LEVEL: warn  # Leave the terminal to the simulator's log.
    ports:
      - 127.0.0.1:${GRAFANA_PORT:-3000}:3000
    volumes:
      - ./deploy/grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./dashboards:/etc/grafana/dashboards:ro
    depends_on:
      - prometheus
