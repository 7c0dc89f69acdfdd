# For `promtool test rules`. Each alert is shown silent on a healthy project, and firing on its fault.
rule_files: [../../configs/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy project, a restart and noise included, raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="learner", instance="a"}', values: 1x100 0 1x100 }
      - { series: 'altext_ready{job="learner", instance="a"}', values: 1x100 stale 1x100 }
      - { series: altext_reviews_total, values: 0+6000x100 0+6000x101 }
      - { series: altext_consumer_lag_records, values: 2000x202 }
      - { series: altext_pending_queries, values: 200x202 }
      - { series: altext_labels, values: 0x40 1x50 2x50 3x60 }
      - { series: 'altext_rejects_total{topic="reviews"}', values: 0+1x202 }
      - { series: 'altext_rejects_total{topic="labels"}', values: 4x202 }
      - { series: 'altext_estimated_accuracy_ratio{bound="estimate"}', values: NaN NaN NaN 0.9x118 0.86x81 }
      - { series: 'altext_estimated_accuracy_ratio{bound="high"}', values: NaN NaN NaN 0.95x118 0.92x81 }
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[200m])', eval_time: 200m, exp_samples: [] }

  - name: the last learner exits, and discovery forgets it
    interval: 1m
    input_series:
      - { series: 'altext_ready{job="learner", instance="a"}', values: 1x5 stale }
      - { series: 'altext_ready{job="oracle", instance="b"}', values: 1x20 }
    promql_expr_test:
      - expr: &firing count by (alertname, instance, topic) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples: [{ labels: '{alertname="AltextLearnerDown"}', value: 1 }]

  - name: of three replicas, one is frozen and one has no broker
    interval: 1m
    input_series:
      - { series: 'altext_ready{job="learner", instance="a"}', values: 1x20 }
      - { series: 'up{job="learner", instance="b"}', values: 1x5 0x15 }
      - { series: 'altext_ready{job="learner", instance="c"}', values: 1x5 0x15 }
    promql_expr_test:
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - { labels: '{alertname="AltextReplicaDown", instance="b"}', value: 1 }
          - { labels: '{alertname="AltextReplicaDown", instance="c"}', value: 1 }

  - name: reviews pile up
    interval: 1m
    input_series:
      - &ready { series: 'altext_ready{job="learner", instance="a"}', values: 1x300 }
      - { series: altext_reviews_total, values: 0+600x30 }
      - { series: altext_consumer_lag_records, values: 0+500x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="AltextLagHigh"}', value: 1 }]

  - name: labelers go home, with queries waiting and then with none
    interval: 1m
    input_series:
      - *ready
      - { series: altext_pending_queries, values: 50x150 0x150 }
      - { series: altext_labels, values: 0+5x10 50x290 }
    promql_expr_test:
      - expr: *firing
        eval_time: 135m
        exp_samples: [{ labels: '{alertname="AltextNoLabelsArriving"}', value: 1 }]
      - { expr: *firing, eval_time: 290m, exp_samples: [] }

  - name: accuracy falls, while a new replica has no estimate yet
    interval: 1m
    input_series:
      - *ready
      - { series: 'altext_estimated_accuracy_ratio{bound="estimate", instance="a"}', values: NaN NaN NaN 0.9x218 0.7x80 }
      - { series: 'altext_estimated_accuracy_ratio{bound="high", instance="a"}', values: NaN NaN NaN 0.95x218 0.78x80 }
      - { series: 'altext_estimated_accuracy_ratio{bound="high", instance="b"}', values: _x240 NaN NaN NaN NaN NaN NaN }
    promql_expr_test:
      - expr: *firing
        eval_time: 245m
        exp_samples: [{ labels: '{alertname="AltextAccuracyFalling"}', value: 1 }]

  - name: a tenth of the reviews are rejected, and one label
    interval: 1m
    input_series:
      - *ready
      - { series: altext_reviews_total, values: 0+900x30 }
      - { series: 'altext_rejects_total{topic="reviews"}', values: 0+100x30 }
      - { series: 'altext_rejects_total{topic="labels"}', values: 0x10 1x20 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="AltextRejects", topic="reviews"}', value: 1 }
          - { labels: '{alertname="AltextRejects", topic="labels"}', value: 1 }
