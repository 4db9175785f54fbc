# Generated from charts/shm-injector/templates/service.yaml by "make manifests".
apiVersion: v1
kind: Service
metadata:
  name: shm-injector
  namespace: "shm-injector"
  labels:
    app.kubernetes.io/instance: shm-injector
    app.kubernetes.io/name: shm-injector
    app.kubernetes.io/version: 0.4.0
    shm-injector.io/release: shm-injector
spec:
  selector:
    app.kubernetes.io/name: shm-injector
    app.kubernetes.io/instance: "shm-injector"
  ports:
    - name: webhook
      port: 443
      targetPort: webhook
    - name: ops
      port: 8080
      targetPort: ops
