{{/* How the keys of settings.yaml, with their values in "config", reach the fallback policy. */}}

{{/* The forms that settings.yaml can name under "cel". Each turns a value into a CEL literal. */}}

{{- define "shm-injector.cel.form.json" }}{{ toJson . }}{{ end -}}

{{/* A map of any strings. It is escaped down to ASCII, since YAML takes some other characters for line breaks. */}}
{{- define "shm-injector.cel.form.texts" -}}
{{- $pairs := list }}{{ range $key, $text := . }}{{ $pairs = printf "%+q:%+q" $key $text | append $pairs }}{{ end -}}
{{ join "," $pairs | printf "{%s}" }}
{{- end -}}

{{/* The text of a quantity, which is "0" if it is not set. */}}
{{- define "shm-injector.cel.form.quantity" -}}
{{ kindIs "float64" . | ternary (printf "%.0f" .) (default 0 .) | quote }}
{{- end -}}

{{/* A percentage. Decimals past the fourth are dropped, as the binary drops them. */}}
{{- define "shm-injector.cel.form.millionths" -}}
{{- $digits := toString . | trimSuffix "%" | printf "%s.0" | splitList "." -}}
{{ print (first $digits) (print (index $digits 1) "0000" | trunc 4) | atoi }}
{{- end -}}

{{/* A regular expression for the strings that any of these globs matches. */}}
{{- define "shm-injector.cel.form.pattern" -}}
{{ include "shm-injector.cel.globs" . | printf "^%s$" | toJson }}
{{- end -}}

{{/* A regular expression for image globs, which may also match what follows a slash. */}}
{{- define "shm-injector.cel.form.imagePattern" -}}
{{- $globs := list }}{{ range . }}{{ $globs = trimPrefix "*/" . | append $globs }}{{ end -}}
{{ include "shm-injector.cel.globs" $globs | printf "(^|/)%s$" | toJson }}
{{- end -}}

{{/*
A list of requirements for each label selector. Every field is a list, since the values of a CEL map
must share one type.
*/}}
{{- define "shm-injector.cel.form.requirements" -}}
{{- $selectors := list -}}
{{- range . -}}
  {{- $requirements := list -}}
  {{- range $key, $value := .matchLabels -}}
    {{- $requirements = dict "key" (list $key) "operator" (list "In") "values" (list $value) | append $requirements -}}
  {{- end -}}
  {{- range .matchExpressions -}}
    {{- $requirements = dict "key" (list .key) "operator" (list .operator) "values" (.values | default list) | append $requirements -}}
  {{- end -}}
  {{- $selectors = append $selectors $requirements -}}
{{- end -}}
{{ toJson $selectors }}
{{- end -}}

{{/*
Takes a dict of "key", "form" and "value", and gives the CEL literal. The limit on its length keeps an
ordinary pod well within the cost that the API server allows an expression. Past that cost, the API
server would skip the policy silently.
*/}}
{{- define "shm-injector.cel.literal" -}}
{{- $literal := include (print "shm-injector.cel.form." .form) .value -}}
{{- if gt (len $literal) 20000 -}}
  {{- fail (printf "a value of %s in config takes %d characters in the fallback policy, and the limit is 20000. Shorten it, or set fallback.enabled=false" .key (len $literal)) -}}
{{- end -}}
{{ $literal }}
{{- end -}}

{{/*
Gives JSON with three fields. "expressions" maps a key such as size.max to the CEL for its value in
the pod's namespace. If all namespaces agree, that is a literal, so that the API server compiles a
pattern only once. Otherwise it is a look-up in a table. "variables" holds those tables. "unknown"
has, for each key that the policy does not use, the CEL that tells whether the key differs from its
default.
*/}}
{{- define "shm-injector.cel.settings" -}}
{{- $data := .Files.Get "platforms.json" | fromJson -}}
{{- $helpers := $data.helpers -}}
{{- range $data.platforms }}{{ $helpers = concat $helpers (.helpers | default list) }}{{ end -}}
{{- $fromPlatforms := dict "helperContainers" $helpers "acceleratorResources" $data.accelerators.devices -}}
{{- $config := .Values.config | default dict -}}
{{- $entries := $config.namespaces | default list -}}

{{- /* The number of the first entry that matches, or 0 for the top level. */ -}}
{{- $tests := list "false" -}}
{{- range $entries }}{{ $tests = include "shm-injector.cel.matches" .names | print "n." | append $tests }}{{ end -}}
{{- $entry := printf "[request.namespace].map(n, [[%s].indexOf(true), 0].max())[0]" (join "," $tests) -}}
{{- $variables := list (dict "name" "entry" "expression" $entry) -}}

{{- $expressions := dict -}}
{{- $unknown := list -}}
{{- $file := .Files.Get "settings.yaml" | fromYaml -}}
{{- range $key, $setting := $file.keys -}}
  {{- $default := hasKey $setting "default" | ternary $setting.default (get $fromPlatforms $key) -}}
  {{- $form := dig (toString $setting.type) "cel" "json" $file.types -}}
  {{- $path := splitList "." $key -}}
  {{- $literals := list }}{{ $positions := dict }}{{ $choices := "" -}}
  {{- range $index, $value := prepend $entries $config -}}
    {{- range $path }}{{ $value = index ($value | default dict) . }}{{ end -}}
    {{- if and (eq $index 0) (kindIs "invalid" $value) }}{{ $value = $default }}{{ end -}}
    {{- $position := 0 -}}
    {{- if or (eq $index 0) (not (kindIs "invalid" $value)) -}}
      {{- $literal := ne (toJson $value) (toJson $default) | toString -}}
      {{- if $setting.inPolicy -}}
        {{- $literal = include "shm-injector.cel.literal" (dict "key" $key "form" $form "value" $value) -}}
      {{- end -}}
      {{- if not (hasKey $positions $literal) -}}
        {{- $_ := set $positions $literal (len $literals) }}{{ $literals = append $literals $literal -}}
      {{- end -}}
      {{- $position = get $positions $literal -}}
    {{- end -}}
    {{- $choices = print $choices $position "," -}}
  {{- end -}}
  {{- $_ := set $expressions $key (first $literals) -}}
  {{- if gt (len $literals) 1 -}}
    {{- $name := join "_" $path | print "config_" -}}
    {{- $table := printf "[%s][[%s][variables.entry]]" (join "," $literals) $choices -}}
    {{- $variables = dict "name" $name "expression" $table | append $variables -}}
    {{- $_ := set $expressions $key (print "variables." $name) -}}
  {{- end -}}
  {{- if not $setting.inPolicy }}{{ $unknown = get $expressions $key | append $unknown }}{{ end -}}
{{- end -}}

{{- range $variables -}}
  {{- if gt (len .expression) 100000 -}}
    {{- fail (printf "config.namespaces is too long for the fallback policy: the values of %s take %d characters, and the API server allows 100000. Merge entries or use globs, or set fallback.enabled=false" (eq .name "entry" | ternary "names" (trimPrefix "config_" .name | replace "_" ".")) (len .expression)) -}}
  {{- end -}}
{{- end -}}
{{ dict "expressions" $expressions "variables" $variables "unknown" $unknown | toJson }}
{{- end -}}
