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
    # The install check has its own port. On 443, the API server could reuse an open connection to
    # an old replica.
    - name: install-check
      port: 8443
      targetPort: webhook
    {{- end }}
    - name: ops
      port: 8080
      targetPort: ops
