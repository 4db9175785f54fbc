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
