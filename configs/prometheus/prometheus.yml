global:
  scrape_interval: 2s
  evaluation_interval: 5s

rule_files: [alerts.yml]

# A Compose service's name resolves to every one of its replicas, and to none once it has exited.
scrape_configs:
  - job_name: learner
    dns_sd_configs:
      - { names: [learner], type: A, port: 9100, refresh_interval: 5s }
  - job_name: oracle
    dns_sd_configs:
      - { names: [oracle], type: A, port: 9100, refresh_interval: 5s }
  - job_name: producer
    dns_sd_configs:
      - { names: [producer], type: A, port: 9100, refresh_interval: 5s }
