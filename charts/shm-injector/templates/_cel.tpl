{{/*
Pieces of CEL for the fallback policy. CEL cannot define functions, so these templates stand in for
them.
*/}}

{{/*
Turns a list of globs into the alternatives of a regular expression. An empty list matches nothing.
*/}}
{{- define "shm-injector.cel.globs" -}}
{{- $parts := list -}}
{{- range . }}{{ $parts = regexQuoteMeta . | replace `\*` ".*" | replace `\?` "." | append $parts }}{{ end -}}
({{ join "|" $parts | default `[^\s\S]` }})
{{- end -}}

{{/*
Turns a list of globs into a method call that tells whether any of them matches a whole string.
*/}}
{{- define "shm-injector.cel.matches" -}}
matches({{ include "shm-injector.cel.form.pattern" . }})
{{- end -}}

{{/*
Takes an expression for a quantity's text, and gives its bytes, rounded up. asInteger() fails on
1.2Gi, which the API server writes as 1288490188800m. So this converts to a float, and then picks the
exact integer from among the float's neighbours.
*/}}
{{- define "shm-injector.cel.bytes" -}}
[quantity({{ . }})].map(q, [0, 1, -1].map(step, int(q.asApproximateFloat()) + step).filter(n,
  quantity(string(n)).compareTo(q) >= 0 && quantity(string(n - 1)).compareTo(q) < 0)[0])[0]
{{- end -}}

{{/*
Takes a list of two expressions, bytes and millionths, and gives that share of the bytes, rounded
down.
*/}}
{{- define "shm-injector.cel.share" -}}
({{ first . }} / 1000000 * {{ last . }} + {{ first . }} % 1000000 * {{ last . }} / 1000000)
{{- end -}}

{{/* Takes an expression for a map of strings, and gives the bytes of all its keys and values. */}}
{{- define "shm-injector.cel.mapBytes" -}}
({{ . }}.transformList(key, text, size(bytes(key)) + size(bytes(text))) + [0]).sum()
{{- end -}}

{{/*
Takes a selector as platforms.json writes it, "a,b=c,d!=e,!f", and tests whether the pod matches it.
*/}}
{{- define "shm-injector.cel.labels" -}}
{{- $terms := list -}}
{{- range splitList "," . -}}
  {{- $words := replace "!" "" . | splitList "=" -}}
  {{- $holds := printf "%q in variables.labels" (first $words) -}}
  {{- if rest $words }}{{ $holds = printf "%s && variables.labels[%q] == %q" $holds (first $words) (last $words) }}{{ end -}}
  {{- $terms = printf "%s(%s)" (contains "!" . | ternary "!" "") $holds | append $terms -}}
{{- end -}}
{{ join " && " $terms }}
{{- end -}}
