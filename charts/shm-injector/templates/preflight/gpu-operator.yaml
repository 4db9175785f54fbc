{{- /*
NVIDIA's GPU Operator evicts no pod with an emptyDir unless it is told to, and then stalls at its next
driver upgrade. "shm-injector check" judges by the same rules, and a test holds the two together.
*/ -}}

{{- /* Helm cannot catch a refused lookup, but it prints the name of the template that made it. */ -}}
{{- define "The install must list the GPU Operator's settings, to see whether it would stall a driver upgrade. Get the permission that is named below, or skip this with --set installCheck.gpuOperator=false" -}}
{{- (lookup .version .kind "" "").items | default list | toJson -}}
{{- end -}}

{{- /* The cure for one driver, if it needs one. "upgrades" and "manager" are the objects with those settings. */ -}}
{{- define "shm-injector.gpuOperatorCure" -}}
{{- $policy := .upgrades.spec.upgradePolicy | default dict -}}
{{- if and (dig "autoUpgrade" .isAutoByDefault $policy) (not .isSandboxed) -}}
  {{- $drains := and (dig "drain" "enable" false $policy) (dig "drain" "deleteEmptyDir" false $policy) -}}
  {{- if not (or $drains (dig "podDeletion" "deleteEmptyDir" false $policy)) -}}
    {{- include "shm-injector.gpuOperatorPatch" (dict "of" .upgrades "value" "driver.upgradePolicy.gpuPodDeletion.deleteEmptyDir=true"
      "patch" (dict "upgradePolicy" (dict "podDeletion" (dict "deleteEmptyDir" true)))) -}}
  {{- end -}}
{{- else -}}
  {{- $deletes := "DRAIN_DELETE_EMPTYDIR_DATA" -}}
  {{- $isOn := dict "ENABLE_GPU_POD_EVICTION" true -}}
  {{- $env := list -}}
  {{- range dig "manager" "env" list .manager.spec -}}
    {{- $_ := set $isOn .name (has (lower (toString .value)) (list "1" "t" "true")) -}}
    {{- if ne .name $deletes }}{{ $env = append $env . }}{{ end -}}
  {{- end -}}
  {{- if and (not (get $isOn $deletes)) (or $isOn.ENABLE_GPU_POD_EVICTION $isOn.ENABLE_AUTO_DRAIN) -}}
    {{- $env = append $env (dict "name" $deletes "value" "true") -}}
    {{- include "shm-injector.gpuOperatorPatch" (dict "of" .manager "value" (print "driver.manager.env=" (toJson $env))
      "patch" (dict "manager" (dict "env" $env))) -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{- define "shm-injector.gpuOperatorPatch" -}}
{{- $spec := hasPrefix "clusterpolicies" .of.name | ternary (dict "driver" .patch) .patch }}
In the operator's chart: --set-json '{{ .value | replace "'" `'\''` }}'
Or without Helm: kubectl patch {{ .of.name }} --type=merge -p '{{ dict "spec" $spec | toJson | replace "'" `'\''` }}'
{{ end -}}

{{- if and .Release.IsInstall (.Values.installCheck).gpuOperator }}
  {{- $found := dict }}
  {{- range $kind, $version := dict "ClusterPolicy" "nvidia.com/v1" "NVIDIADriver" "nvidia.com/v1alpha1" }}
    {{- if $.Capabilities.APIVersions.Has (printf "%s/%s" $version $kind) }}
      {{- $_ := set $found $kind (include "The install must list the GPU Operator's settings, to see whether it would stall a driver upgrade. Get the permission that is named below, or skip this with --set installCheck.gpuOperator=false"
        (dict "version" $version "kind" $kind) | fromJsonArray) }}
    {{- end }}
  {{- end }}

  {{- $cures := list }}
  {{- $shared := dict }}
  {{- range $found.ClusterPolicy }}
    {{- $own := dict "name" (print "clusterpolicies.nvidia.com/" .metadata.name) "spec" (dig "spec" "driver" dict .) }}
    {{- $settings := dict "upgrades" $own "isAutoByDefault" false "isSandboxed" (dig "spec" "sandboxWorkloads" "enabled" false .) }}
    {{- if $own.spec.useNvidiaDriverCRD }}
      {{- $shared = $settings }}
    {{- else if dig "enabled" true $own.spec }}
      {{- $cures = append $cures (include "shm-injector.gpuOperatorCure" (merge (dict "manager" $own) $settings)) }}
    {{- end }}
  {{- end }}
  {{- range $found.NVIDIADriver }}
    {{- $own := dict "name" (print "nvidiadrivers.nvidia.com/" .metadata.name) "spec" (.spec | default dict) }}
    {{- /* The field "default" is always filled in since version 26.7, before which the ClusterPolicy decided on upgrades. */}}
    {{- $settings := hasKey $own.spec "default" | ternary (dict "upgrades" $own "isAutoByDefault" true) $shared }}
    {{- if $settings }}
      {{- $cures = append $cures (include "shm-injector.gpuOperatorCure" (merge (dict "manager" $own) $settings)) }}
    {{- end }}
  {{- end }}

  {{- with compact $cures | uniq }}
    {{- fail (printf `NVIDIA's GPU Operator would not evict a GPU pod that has our volume, so its next driver upgrade would stall. Let it evict pods with emptyDir volumes, which includes those on disk, and install again.
%s
To install anyway, add --set installCheck.gpuOperator=false` (join "" .)) }}
  {{- end }}
{{- end }}
