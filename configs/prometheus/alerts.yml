# The thresholds suit a stream of tens of reviews a second and labelers who answer within the hour.
groups:
  - name: altext
    rules:
      - alert: AltextLearnerDown
        # Discovery drops a container that has exited, so `up == 0` alone would never fire.
        expr: absent(altext_ready{job="learner"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No learner is ready, so reviews are not being predicted. Its /readyz and its log say why.

      - alert: AltextReplicaDown
        expr: up{job="learner"} == 0 or altext_ready{job="learner"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The learner at {{ $labels.instance }} is frozen, unreachable or not ready.

      - alert: AltextLagHigh
        # More than a minute's work at the present speed.
        expr: >
          sum(altext_consumer_lag_records) > 1000
          and sum(altext_consumer_lag_records) > 60 * sum(rate(altext_reviews_total[5m]))
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Reviews have been piling up for ten minutes. Add a learner, or lower --close-read.

      - alert: AltextNoLabelsArriving
        expr: max(altext_pending_queries) > 0 unless on () max(changes(altext_labels[1h])) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Queries are waiting, and no label has come for at least an hour.

      - alert: AltextAccuracyFalling
        # Even the top of the interval is below the past day's estimate. NaN, before any audit, is left out.
        expr: >
          avg(altext_estimated_accuracy_ratio{bound="high"} >= 0)
          < avg_over_time(avg(altext_estimated_accuracy_ratio{bound="estimate"} >= 0)[1d:5m]) - 0.02
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The audited accuracy is clearly below that of the past day.

      - alert: AltextRejects
        # For reviews, more than one in a hundred. Any rejected label is somebody's wasted work.
        expr: >
          sum by (topic) (rate(altext_rejects_total{topic="reviews"}[15m]))
          > on () group_left () 0.01 * sum(rate(altext_reviews_total[15m]))
          or sum by (topic) (rate(altext_rejects_total{topic!="reviews"}[15m])) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: Records on {{ $labels.topic }} are being rejected. The rejects topic says why.
