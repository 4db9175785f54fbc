{{/* Pieces of CEL for the fallback policy. CEL has no functions of one's own, so these stand in. */}}

{{/* From a list of globs, the alternatives of a regular expression. An empty list matches nothing. */}}
{{- define "shm-injector.cel.globs" -}}
{{- $parts := list -}}
{{- range . }}{{ $parts = regexQuoteMeta . | replace `\*` ".*" | replace `\?` "." | append $parts }}{{ end -}}
({{ join "|" $parts | default `[^\s\S]` }})
{{- end -}}

{{/* From a list of globs, a call that tells whether any matches the whole string before it. */}}
{{- define "shm-injector.cel.matches" -}}
matches({{ include "shm-injector.cel.globs" . | printf "^%s$" | toJson }})
{{- end -}}

{{/*
From an expression for a quantity's text, its bytes, rounded up. asInteger() fails on 1.2Gi, which the
API server writes as 1288490188800m, so this takes the exact one among a float's neighbours.
*/}}
{{- define "shm-injector.cel.bytes" -}}
[quantity({{ . }})].map(q, [0, 1, -1].map(step, int(q.asApproximateFloat()) + step).filter(n,
  quantity(string(n)).compareTo(q) >= 0 && quantity(string(n - 1)).compareTo(q) < 0)[0])[0]
{{- end -}}

{{/* From a list of two expressions, bytes and millionths, that share of the bytes, rounded down. */}}
{{- define "shm-injector.cel.share" -}}
({{ first . }} / 1000000 * {{ last . }} + {{ first . }} % 1000000 * {{ last . }} / 1000000)
{{- end -}}

{{/* From a label selector, whether the pod matches it. */}}
{{- define "shm-injector.cel.selector" -}}
{{- $terms := list -}}
{{- range $key, $value := .matchLabels -}}
  {{- $terms = printf "variables.labels[?%q] == optional.of(%q)" $key $value | append $terms -}}
{{- end -}}
{{- range .matchExpressions -}}
  {{- $holds := printf "%q in variables.labels" .key -}}
  {{- if .values }}{{ $holds = printf "%s && variables.labels[%q] in %s" $holds .key (toJson .values) }}{{ end -}}
  {{- $terms = printf "%s(%s)" (has .operator (list "In" "Exists") | ternary "" "!") $holds | append $terms -}}
{{- end -}}
{{ join " && " $terms }}
{{- end -}}

{{/* The same, from a selector as platforms.json writes it: "a,b=c,d!=e,!f". */}}
{{- define "shm-injector.cel.labels" -}}
{{- $expressions := list -}}
{{- range splitList "," . -}}
  {{- $words := replace "!" "" . | splitList "=" -}}
  {{- $operators := contains "=" . | ternary (list "In" "NotIn") (list "Exists" "DoesNotExist") -}}
  {{- $operator := contains "!" . | ternary (last $operators) (first $operators) -}}
  {{- $expressions = dict "key" (first $words) "operator" $operator "values" (rest $words) | append $expressions -}}
{{- end -}}
{{ include "shm-injector.cel.selector" (dict "matchExpressions" $expressions) }}
{{- end -}}

{{/*
From a dict of "config" and "platforms", the complete rules of each entry of config.namespaces and
then those of the top level, as a JSON list. They are flat: size.max is "max".
*/}}
{{- define "shm-injector.rules" -}}
{{- $presets := list -}}
{{- range .platforms }}{{ if eq .level "true" }}{{ $presets = append $presets .name }}{{ end }}{{ end -}}
{{- $all := list -}}
{{- range $entry := append (.config.namespaces | default list) dict -}}
  {{- $rules := dict "mode" "apply" "percent" 50 "fallback" "2Gi" "perAccelerator" "8Gi" "min" "0" "max" "1Pi"
    "presets" $presets "selectors" list "images" list "accelerators" false "auto" false "all" false -}}
  {{- range list $.config $entry -}}
    {{- range list (pick . "mode" "names") .size .match -}}
      {{- range $key, $value := . -}}
        {{- if not (kindIs "invalid" $value) }}{{ $_ := set $rules $key $value }}{{ end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- /* In millionths, dropping decimals past the fourth as the binary does. */ -}}
  {{- $digits := toString $rules.percent | trimSuffix "%" | printf "%s.0" | splitList "." -}}
  {{- $_ := set $rules "percent" (print (first $digits) (print (index $digits 1) "0000" | trunc 4) | atoi | toString) -}}
  {{- $all = append $all $rules -}}
{{- end -}}
{{ toJson $all }}
{{- end -}}
