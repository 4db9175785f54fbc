apiVersion: v1
kind: Service
metadata:
  {{- include "shm-injector.metadata" (dict "root" . "annotations" .Values.serviceAnnotations) | nindent 2 }}
spec:
  selector:
    {{- include "shm-injector.selectorLabels" (dict "root" .) | nindent 4 }}
  ports:
    - name: webhook
      port: 443
      targetPort: webhook
    {{- if .Values.installCheck.enabled }}
    # On port 443, the check could get one of the API server's open connections to an old replica.
    - name: install-check
      port: 8443
      targetPort: webhook
    {{- end }}
    - name: ops
      port: 8080
      targetPort: ops
