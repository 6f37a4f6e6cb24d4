# As prometheus.yaml, but each broker and controller is a target, whose `up` falls when it dies.
global:
  # Under compose.yaml, KAFKASIM_SCRAPE_INTERVAL replaces this value.
  scrape_interval: 1s
  evaluation_interval: 1s

rule_files:
  - alerts.yaml

scrape_configs:
  - job_name: kafkasim
    metrics_path: /metrics/cluster  # Without the nodes' series, which would be there twice.
    static_configs:
      - targets: ["kafkasim:8080"]
  - job_name: nodes
    http_sd_configs:
      - url: http://kafkasim:8080/metrics/targets
        refresh_interval: 5s
