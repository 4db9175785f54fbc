{{- /*
"helm upgrade --reuse-values" puts the old chart's defaults in place of this chart's, so the newest
values are then absent. Helm renders a subfolder first, so this check fails before another template
trips over a missing value.
*/ -}}
{{- range $path := list "installCheck.enabled" "installCheck.timeoutSeconds" "installCheck.gpuOperator" "monitor.serviceAnnotations" }}
  {{- $keys := splitList "." $path }}
  {{- if not (hasKey (get $.Values (first $keys) | default dict) (last $keys)) }}
    {{- fail (printf "The value %s is missing, as happens when --reuse-values keeps the defaults of an older chart. Upgrade with --reset-then-reuse-values, which keeps your own values and takes the new defaults." $path) }}
  {{- end }}
{{- end }}
