global:
  # An election is over in seconds, so the usual 15s would miss it.
  # Under compose.yaml, KAFKASIM_SCRAPE_INTERVAL replaces this value.
  scrape_interval: 1s
  evaluation_interval: 1s

rule_files:
  - alerts.yaml

scrape_configs:
  - job_name: kafkasim
    static_configs:
      - targets: ["kafkasim:8080"]
