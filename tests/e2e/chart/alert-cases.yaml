# For "promtool test rules". Each series has a sample a minute, from time zero.
rule_files: [rules.yaml]
tests:
  - name: the first failure, which creates the counter, and a later one
    interval: 1m
    input_series:
      - series: apiserver_admission_webhook_fail_open_count{name="pods.shm-injector.io"}
        values: _x20 1x30 2x30
      - series: apiserver_admission_webhook_fail_open_count{name="sidecar.example.com"}
        values: 0+1x80
    alert_rule_test:
      - {alertname: ShmInjectorFailingOpen, eval_time: 15m}
      - alertname: ShmInjectorFailingOpen
        eval_time: 22m
        exp_alerts: &failing [{exp_labels: {severity: warning, name: pods.shm-injector.io}}]
      - {alertname: ShmInjectorFailingOpen, eval_time: 45m}
      - {alertname: ShmInjectorFailingOpen, eval_time: 55m, exp_alerts: *failing}
      - {alertname: ShmInjectorFailingOpen, eval_time: 75m}

  - name: a leaf that has seven days and half an hour left, and is renewed after an hour
    interval: 1m
    input_series:
      - series: shm_injector_certificate_expiry_timestamp_seconds{namespace="system",certificate="leaf"}
        values: 606600x60 7776000x20
      - series: shm_injector_certificate_expiry_timestamp_seconds{namespace="system",certificate="ca"}
        values: 315360000x80
    alert_rule_test:
      - {alertname: ShmInjectorCertificateExpiring, eval_time: 29m}
      - alertname: ShmInjectorCertificateExpiring
        eval_time: 50m
        exp_alerts: [{exp_labels: {severity: warning, certificate: leaf}}]
      - {alertname: ShmInjectorCertificateExpiring, eval_time: 70m}

  - name: one replica unready, then both, then both gone
    interval: 1m
    input_series:
      - series: shm_injector_ready{namespace="system",pod="a"}
        values: 1x5 0x15 stale
      - series: shm_injector_ready{namespace="system",pod="b"}
        values: 1x10 0x10 stale
    alert_rule_test:
      - {alertname: ShmInjectorNoReadyReplica, eval_time: 10m}
      - alertname: ShmInjectorNoReadyReplica
        eval_time: 15m
        exp_alerts: &down [{exp_labels: {severity: critical}}]
      - {alertname: ShmInjectorNoReadyReplica, eval_time: 40m, exp_alerts: *down}

  - name: a deleted Secret
    interval: 1m
    input_series:
      - series: shm_injector_certificate_secret_missing{namespace="system",pod="a"}
        values: 0x10 1x10
    alert_rule_test:
      - {alertname: ShmInjectorSecretMissing, eval_time: 10m}
      - alertname: ShmInjectorSecretMissing
        eval_time: 18m
        exp_alerts: [{exp_labels: {severity: warning}}]

  - name: one volume fills and its pod ends, and another is full for only three minutes
    interval: 1m
    input_series:
      - series: shm_injector_volume_used_bytes{namespace="team",pod="leak",volume="dshm"}
        values: 79x9 80x10 stale
      - series: shm_injector_volume_size_bytes{namespace="team",pod="leak",volume="dshm"}
        values: 100x20 stale
      - series: shm_injector_volume_used_bytes{namespace="team",pod="spike",volume="dshm"}
        values: 10x12 99x2 10x10
      - series: shm_injector_volume_size_bytes{namespace="team",pod="spike",volume="dshm"}
        values: 100x26
    alert_rule_test:
      - {alertname: ShmInjectorVolumeNearlyFull, eval_time: 14m}
      - alertname: ShmInjectorVolumeNearlyFull
        eval_time: 15m
        exp_alerts: [{exp_labels: {severity: warning, namespace: team, pod: leak, volume: dshm}}]
      - {alertname: ShmInjectorVolumeNearlyFull, eval_time: 23m}

  - name: the monitor loses a tenth of the nodes, then half, then stalls, and then is gone
    interval: 1m
    input_series:
      - series: shm_injector_monitor_last_success_timestamp_seconds{namespace="system"}
        values: 0+60x60 3600x30 stale
      - series: shm_injector_monitor_nodes{namespace="system",state="answered"}
        values: 9x20 5x20 10x49 stale
      - series: shm_injector_monitor_nodes{namespace="system",state="silent"}
        values: 1x20 5x20 0x49 stale
    alert_rule_test:
      - {alertname: ShmInjectorMonitorBlind, eval_time: 20m}
      - alertname: ShmInjectorMonitorBlind
        eval_time: 35m
        exp_alerts: &blind [{exp_labels: {severity: warning}}]
      - {alertname: ShmInjectorMonitorBlind, eval_time: 70m}
      - {alertname: ShmInjectorMonitorBlind, eval_time: 80m, exp_alerts: *blind}
      - {alertname: ShmInjectorMonitorBlind, eval_time: 110m, exp_alerts: *blind}
