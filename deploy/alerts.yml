# Prometheus rules. Scrape each node under the job name `doorstep`. See docs/monitoring.md.
groups:
  - name: doorstep
    rules:
      - alert: DoorstepNodeDown
        expr: up{job="doorstep"} == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A node does not answer for its metrics.
          runbook: docs/runbook.md#a-node-is-down

      - alert: DoorstepProcessDown
        expr: doorstep_process_up == 0
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: A process of a node does not answer for its metrics.
          runbook: docs/runbook.md#a-node-is-down

      - alert: DoorstepPostgresLost
        expr: min by (instance) (doorstep_postgres_up) == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A node gets no answer from PostgreSQL.
          runbook: docs/runbook.md#postgresql-lost

      - alert: DoorstepRedisLost
        expr: min by (instance) (doorstep_redis_up) == 0
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: A node is working without Redis.
          runbook: docs/runbook.md#redis-lost

      - alert: DoorstepRequestsFailing
        expr: |
          sum(rate(doorstep_http_seconds_count{route=~"/v1/.*", status=~"5.."}[5m]))
            / sum(rate(doorstep_http_seconds_count{route=~"/v1/.*"}[5m])) > 0.02
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Over 2% of requests fail on the server's side.
          runbook: docs/runbook.md#errors

      - alert: DoorstepGrabsFailing
        expr: |
          sum(rate(doorstep_grabs_total{outcome=~"unavailable|internal"}[5m]))
            / sum(rate(doorstep_grabs_total[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Over 1% of grabs get no decision.
          runbook: docs/runbook.md#errors

      - alert: DoorstepGrabsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(doorstep_grab_wait_seconds_bucket[5m]))) > 0.5
        for: 5m
        labels: {severity: page}
        annotations:
          summary: One winning grab in 100 waits over half a second.
          runbook: docs/runbook.md#overload

      - alert: DoorstepFanOutSlow
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(doorstep_flush_seconds_bucket[5m]))) > 0.25
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: News takes over 250 ms to leave a node's sockets.
          runbook: docs/runbook.md#overload

      - alert: DoorstepOverloaded
        expr: max by (instance) (avg_over_time(doorstep_overloaded[5m])) > 0.5
        for: 5m
        labels: {severity: page}
        annotations:
          summary: A node is shedding reports and catalogue reads.
          runbook: docs/runbook.md#overload

      - alert: DoorstepRateLimitPassed
        expr: sum by (limit) (rate(doorstep_rate_limited_total[5m])) > 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Callers keep going past a rate limit.
          runbook: docs/runbook.md#overload

      - alert: DoorstepCacheCold
        expr: |
          sum(rate(doorstep_cache_reads_total{outcome="load"}[15m]))
            / sum(rate(doorstep_cache_reads_total[15m])) > 0.5
          and sum(rate(doorstep_cache_reads_total{outcome="load"}[15m])) > 10
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Most cached reads go to the database.
          runbook: docs/runbook.md#overload

      - alert: DoorstepPushesFailing
        expr: |
          sum(increase(doorstep_pushes_total{event="failed"}[15m]))
            / clamp_min(sum(increase(doorstep_pushes_total{event="sent"}[15m])), 1) > 0.25
          and sum(increase(doorstep_pushes_total{event="failed"}[15m])) >= 5
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Over a quarter of the jobs pushed to workers are not acknowledged.
          runbook: docs/runbook.md#pushes-down

      - alert: DoorstepChannelDown
        expr: max by (service) (doorstep_breaker_open{service!~"gateway:.*|webhook"}) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: An outside service keeps failing, and calls to it are held back.
          runbook: docs/runbook.md#pushes-down

      - alert: DoorstepBacklog
        expr: max by (kind) (doorstep_outbox_lag_seconds) > 60
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Due work has waited for over a minute.
          runbook: docs/runbook.md#a-backlog

      - alert: DoorstepWorkParked
        expr: max(doorstep_outbox_parked) > 0
        for: 1m
        labels: {severity: ticket}
        annotations:
          summary: Work kept failing, and waits for an operator.
          runbook: docs/runbook.md#a-backlog

      - alert: DoorstepGatewayDown
        expr: max by (service) (doorstep_breaker_open{service=~"gateway:.*"}) > 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: A payment gateway keeps failing, and calls to it are held back.
          runbook: docs/runbook.md#a-gateway-down

      - alert: DoorstepSettlementLate
        expr: max(doorstep_settlement_overdue_seconds) > 2 * 3600
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Settlement has not finished two hours after it fell due.
          runbook: docs/runbook.md#settlement

      - alert: DoorstepDiscrepancies
        expr: max(doorstep_discrepancies_open) > 0
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: A gateway and the books differ about a payment.
          runbook: docs/runbook.md#settlement

      - alert: DoorstepShopsChanging
        expr: |
          sum(increase(doorstep_shop_changes_total{way="by_hand"}[10m])) > 200
          and sum(increase(doorstep_shop_changes_total{way="by_hand"}[10m]))
            > 5 * sum(increase(doorstep_shop_changes_total{way="by_hand"}[10m] offset 1d))
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: Shops are changed by hand five times as often as at this time yesterday.
          runbook: docs/runbook.md#shops-changing
