# Queries for the series of papi monitor, as Prometheus's recording rules; see monitor.md.
groups:
  - name: papi
    rules:
      # The seconds for which a count was made, for each second that has passed. There is no value,
      # and so none of the rates below, if over a tenth of the time was missed.
      - record: job_id:papi_counted_seconds:rate5m
        expr: >
          (-rate(papi_job_missed_seconds_total[5m])
          + ignoring (name) group_left rate(papi_job_elapsed_seconds_total[5m]))
          and rate(papi_job_missed_seconds_total[5m])
          / ignoring (name) group_left rate(papi_job_elapsed_seconds_total[5m]) < 0.1

      # Each job on each node.
      - record: job_id:papi_ipc:rate5m
        expr: >
          rate(papi_job_events_total{name="PAPI_TOT_INS"}[5m])
          / ignoring (name) rate(papi_job_events_total{name="PAPI_TOT_CYC"}[5m])
          and ignoring (name) job_id:papi_counted_seconds:rate5m{name="PAPI_TOT_INS"}
      - record: job_id:papi_flops:rate5m
        expr: >
          rate(papi_job_events_total{name="PAPI_FP_OPS"}[5m])
          / job_id:papi_counted_seconds:rate5m
      - record: job_id:papi_dram_bytes:rate5m
        expr: >
          rate(papi_job_bytes_total{name="core_dram_bytes"}[5m])
          / job_id:papi_counted_seconds:rate5m
      - record: socket:papi_watts:rate5m
        expr: >
          rate(papi_socket_joules_total[5m])
          / ignoring (name) group_left rate(papi_socket_elapsed_seconds_total[5m])
          and increase(papi_socket_missed_seconds_total[5m]) == 0

      # Each job of the last hour, over all its nodes. A job's totals start from 0, so take their
      # last values: increase() would lack the first interval.
      - record: job_id:papi_events:total
        expr: sum by (job_id, name) (last_over_time(papi_job_events_total[1h]))
      # A total lacks nothing if this is 0.
      - record: job_id:papi_missed:ratio
        expr: >
          sum by (job_id, name) (last_over_time(papi_job_missed_seconds_total[1h]))
          / on (job_id) group_left sum by (job_id) (last_over_time(papi_job_elapsed_seconds_total[1h]))
      # The share of the work on a job's CPUs that was other processes'.
      - record: job_id:papi_foreign:ratio
        expr: >
          1 - sum by (job_id) (last_over_time(papi_job_own_user_seconds_total[1h]))
          / (sum by (job_id) (last_over_time(papi_job_all_user_seconds_total[1h])) > 0)

      - record: user:papi_flops:rate5m
        expr: >
          sum by (user) (job_id:papi_flops:rate5m * on (instance, job_id) group_left (user) papi_job_info)
