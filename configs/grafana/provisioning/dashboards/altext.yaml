apiVersion: 1
providers:
  - name: altext
    type: file
    options:
      path: /etc/grafana/dashboards
