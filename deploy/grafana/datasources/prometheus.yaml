apiVersion: 1

datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      timeInterval: $KAFKASIM_SCRAPE_INTERVAL
      # Or a page opened before the first scrape would keep its empty lists for a minute.
      cacheLevel: None
