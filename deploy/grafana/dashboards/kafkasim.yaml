apiVersion: 1

providers:
  - name: kafkasim
    type: file
    options:
      path: /etc/grafana/dashboards
