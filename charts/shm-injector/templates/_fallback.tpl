{{- define "shm-injector.fallback.apiVersion" -}}
{{- if .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy" -}}
admissionregistration.k8s.io/v1
{{- else if .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy" -}}
admissionregistration.k8s.io/v1beta1
{{- else }}
  {{- fail "fallback.enabled needs MutatingAdmissionPolicy, and this cluster serves it neither as v1 (Kubernetes 1.36) nor as v1beta1 (1.34 with the feature turned on). With helm template, add --api-versions admissionregistration.k8s.io/v1/MutatingAdmissionPolicy" }}
{{- end }}
{{- end -}}

{{/*
The variables of the fallback policy. They repeat the webhook's decision for our own volume and for
`existing: raise`, following docs/behaviour.md step by step. Wherever CEL cannot be sure of that
decision, the pod is left alone.
*/}}
{{- define "shm-injector.fallback.variables" -}}
{{- $data := .Files.Get "platforms.json" | fromJson -}}
{{- $settings := include "shm-injector.cel.settings" . | fromJson -}}
{{- $config := $settings.expressions -}}
- name: labels
  expression: object.metadata.?labels.orValue({})
- name: annotations
  expression: object.metadata.?annotations.orValue({})
- name: everyContainer
  expression: object.spec.containers + object.spec.?initContainers.orValue([])
- name: volumes
  expression: object.spec.?volumes.orValue([])
- name: level
  {{- if include "shm-injector.levels" . | fromJsonArray | has "auto" }}
  expression: namespaceObject.metadata.labels['shm-injector.io/enabled']
  {{- else }}
  expression: "'true'"
  {{- end }}

{{- /* The settings of the pod's namespace. */}}
{{- range $settings.variables }}
- {{ toJson . }}
{{- end }}
{{- range $name, $key := dict "withoutLimit" "fallback" "perAccelerator" "perAccelerator" "min" "min" "max" "max" }}
- name: {{ $name }}
  expression: >-
    {{- print "size." $key | get $config | include "shm-injector.cel.bytes" | nindent 4 }}
{{- end }}

{{- /* What each container has at /dev/shm. Our volume is there on a second pass, and in a Notebook's Pod. */}}
- name: shmVolumes
  expression: >-
    variables.everyContainer.map(c, c.?volumeMounts.orValue([])
      .map(mount, mount.mountPath in ['/dev/shm', '/dev/shm/'], mount.name).last().orValue(''))
- name: namesakes
  expression: variables.volumes.filter(volume, volume.name.startsWith('shm-injector'))
- name: hasOurVolume
  expression: >-
    'shm-injector' in variables.shmVolumes && variables.namesakes.map(volume,
      volume.name == 'shm-injector' && volume.?emptyDir.?medium.orValue('') == 'Memory') == [true]

{{- /* Whether the pod is ML. */}}
- name: isAsked
  expression: "[variables.annotations, variables.labels].exists(keys, 'shm-injector.io/size' in keys)"
- name: platforms
  expression: >-
    [
    {{- range $data.platforms }}
    {{- $selectors := list }}
    {{- $needs := .needsContainer | default dict }}
    {{- range .labels }}
    {{- $selector := include "shm-injector.cel.labels" . }}
    {{- with regexFind "^[^,=]+" . | get $needs }}{{ $selector = printf "%s && object.spec.containers.exists(c, c.name == %q)" $selector . }}{{ end }}
    {{- $selectors = append $selectors $selector }}
    {{- end }}
    {{ join " || " $selectors }} ? {{ quote .name }} : '',
    {{- end }}
    ''].filter(name, name != '')
- name: repositories
  expression: >-
    object.spec.containers.map(c, c.?image.orValue('')).filter(image, image.matches('^[!-~]{1,512}$'))
    .map(image, image.split('@')[0].find('^(.*/)?[^:/]*'))
- name: namedAccelerators
  expression: >-
    variables.everyContainer.map(c, c.name in {{ toJson $data.placeholders }} ? 0
      : [c.?resources.?limits.orValue({}), c.?resources.?requests.orValue({})].map(amounts,
      (amounts.filter(name, name.contains('/')).map(name,
        name.{{ include "shm-injector.cel.matches" $data.accelerators.shares }}
          ? (quantity(amounts[name]).isGreaterThan(quantity('0')) ? 1 : 0)
        : name.matches({{ $config.acceleratorResources }})
          ? quantity(amounts[name]).asInteger() : 0) + [0]).max()).max())
- name: accelerators
  expression: >-
    variables.everyContainer.transformList(i, c, variables.namedAccelerators[i] > 0
      ? variables.namedAccelerators[i] : size(c.?resources.?claims.orValue([])))
- name: matchesAtAuto
  expression: >-
    {{- $automatic := list }}
    {{- range $data.platforms }}{{ if ne .level "named" }}{{ $automatic = append $automatic .name }}{{ end }}{{ end }}
    variables.platforms.exists(name, name in {{ toJson $automatic }}) || variables.hasOurVolume
    || variables.accelerators.exists(count, count > 0)
    || variables.repositories.exists(image,
      (image.matches({{ include "shm-injector.cel.globs" $data.images.names | printf "%s[^/]*$" | toJson }})
        || image.matches({{ include "shm-injector.cel.globs" $data.images.paths | printf "(^|/)%s$" | toJson }}))
      && !image.matches({{ include "shm-injector.cel.globs" $data.images.except | printf "(^|[-_./])%s([-_.][^/]*)?$" | toJson }}))
- name: isMl
  expression: >-
    variables.labels[?'shm-injector.io/workload'].orValue('').lowerAscii() == 'ml'
    || variables.isAsked
    || variables.level == 'all' || {{ get $config "match.all" }}
    || variables.platforms.exists(name, name in {{ get $config "match.presets" }})
    || (variables.level == 'auto' || {{ get $config "match.auto" }}) && variables.matchesAtAuto
    || {{ get $config "match.accelerators" }} && variables.accelerators.exists(count, count > 0)
    || variables.repositories.exists(image, image.matches({{ get $config "match.images" }}))
    || {{ get $config "match.selectors" }}.exists(selector, selector.all(r,
      (r.key[0] in variables.labels && (size(r.values) == 0 || variables.labels[r.key[0]] in r.values))
        == (r.operator[0] in ['In', 'Exists'])))

{{- /* The pods to leave alone: opt-outs, exclusions, and pods that only the webhook can judge. */}}
- name: nodeLabels
  expression: >-
    object.spec.?nodeSelector.orValue({}).transformList(key, value, key + '=' + value) +
    object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
      .map(term, term.?matchExpressions.orValue([]).map(e, e.operator == 'In',
        e.?values.orValue([]).map(value, e.key + '=' + value).join(' ')).join(' '))
{{- /* A policy cannot see the nodes, so only a node selector can rule MPS out. */}}
- name: mayLandOnMps
  expression: >-
    variables.everyContainer.map(c, [c.?resources.?limits.orValue({}), c.?resources.?requests.orValue({})].map(amounts,
      ['nvidia.com/gpu', 'nvidia.com/gpu.shared'].map(name, quantity(amounts[?name].orValue('0')).asInteger()).max()).max()).max() == 1
    && !object.spec.?nodeSelector.orValue({}).exists(key, value,
      (key + '=' + value).matches('^nvidia[.]com/(mps[.]capable=false|gpu[.]sharing-strategy=(none|time-slicing))$'))
- name: annotationBytes
  expression: >-
    {{ include "shm-injector.cel.mapBytes" "variables.annotations" }}
- name: isLeftAlone
  expression: >-
    {{ $config.mode }} != 'apply'{{ range $settings.unknown }} || {{ . }}{{ end }}
    || [variables.labels, variables.annotations].exists(keys,
      keys[?'shm-injector.io/inject'].orValue('').trim().lowerAscii() == 'false')
    || object.spec.?hostIPC.orValue(false) || object.spec.?os.?name.orValue('') == 'windows'
    || variables.nodeLabels.exists(text, text.matches('/os=windows|/mps[.]capable=true|sharing-strategy=mps'))
    || ['kubernetes.io/config.mirror', 'io.kubernetes.cri-o.ShmSize', 'shm-size.crio.io', 'gpu-fraction', 'gpu-memory',
      'io.katacontainers.config.agent.policy', 'io.katacontainers.config.hypervisor.cc_init_data',
      'io.katacontainers.config.runtime.cc_init_data'].exists(key, key in variables.annotations)
    || variables.annotations.exists(key, key.startsWith('nvidia.com/container.'))
    || ['prebuilt-workload-name', 'pod-group-name'].map(name, [variables.labels, variables.annotations]
      .exists(keys, 'kueue.x-k8s.io/' + name in keys)) == [true, false]
    || variables.mayLandOnMps
    || has(object.spec.runtimeClassName) && object.spec.runtimeClassName.matches({{ get $config "exclude.runtimeClasses" }})
    || variables.annotationBytes > 250000 || size(variables.everyContainer) > 100
    || variables.everyContainer.exists(c,
      [c.?resources.?limits.orValue({}), c.?resources.?requests.orValue({})].exists(amounts, amounts.exists(name,
        name.contains('/') && name.matches({{ get $config "exclude.resources" }})
        && quantity(amounts[name]).isGreaterThan(quantity('0'))))
      || c.?volumeDevices.orValue([]).exists(device, device.devicePath.contains('shm'))
      || c.?volumeMounts.orValue([]).exists(mount,
        mount.?mountPropagation.orValue('') == 'Bidirectional'
        || mount.mountPath.contains('shm') && mount.mountPath.matches('^[^/]|//|/[.]')))

{{- /* The main container. */}}
{{- range $kind := list "limits" "requests" }}
- name: {{ $kind }}
  expression: >-
    (object.spec.containers.map(c, c.?resources.?{{ $kind }}.?memory.orValue('0'))
      + [object.spec.?resources.?{{ $kind }}.?memory.orValue('0')]).map(text,
    {{- include "shm-injector.cel.bytes" "text" | nindent 6 }})
{{- end }}
- name: workers
  expression: >-
    variables.everyContainer.transformList(i, c, variables.namedAccelerators[i] > 0 || !(
      c.name.matches({{ $config.helperContainers }})
      {{- range $platform := $data.platforms }}
      {{- with concat (.helpers | default list) (.ownHelpers | default list) }}
      || {{ quote $platform.name }} in variables.platforms && c.name.{{ include "shm-injector.cel.matches" . }}
      {{- end }}
      {{- end }}), i)
- name: candidates
  expression: >-
    [variables.workers.filter(i, i < size(object.spec.containers))].map(workers,
      size(workers) > 0 ? workers : object.spec.containers.transformList(i, c, i))[0]
{{- /*
Ranks each container by one number: 1Ei times 2 for a named accelerator or 1 for a claim, plus its
memory.
*/}}
- name: ranks
  expression: >-
    object.spec.containers.transformList(i, c,
      (variables.namedAccelerators[i] > 0 ? 2 : variables.accelerators[i] > 0 ? 1 : 0) * 1152921504606846976
      + (variables.limits[i] > 0 ? variables.limits[i] : variables.requests[i]))
- name: topRank
  expression: variables.candidates.map(i, variables.ranks[i]).max()
- name: main
  expression: >-
    variables.ranks[variables.candidates[0]] == 0 && variables.topRank <= 1073741824
      ? variables.candidates[0] : variables.candidates.filter(i, variables.ranks[i] == variables.topRank)[0]

{{- /*
The size. Zero means no limit, or no usable size. The last item of limits and of requests is the
pod-level figure.
*/}}
- name: limit
  expression: >-
    [[variables.limits[variables.main], variables.limits[size(object.spec.containers)]].filter(n, n > 0)]
      .map(set, size(set) > 0 ? set.min() : 0)[0]
- name: memoryRequest
  expression: >-
    variables.requests[variables.requests[variables.main] > 0 ? variables.main : size(object.spec.containers)]
- name: derived
  expression: >-
    [variables.min, variables.limit > 0
      ? {{ include "shm-injector.cel.share" (list "variables.limit" (get $config "size.percent")) }}
      : [variables.withoutLimit, variables.perAccelerator * variables.accelerators[variables.main],
        {{ include "shm-injector.cel.share" (list "variables.memoryRequest" (get $config "size.percent")) }}].max()].max()
- name: asked
  expression: >-
    [string(variables.annotations[?'shm-injector.io/size'].orValue(variables.labels[?'shm-injector.io/size'].orValue('')))].map(text,
      text.matches('^(100|[1-9][0-9]?)%$')
        ? {{ include "shm-injector.cel.share" (list "variables.limit" "(int(text.replace('%', '')) * 10000)") }}
      : text.matches('^[0-9]{1,6}([.][0-9]{1,3})?[MG]i?$')
        ? {{ include "shm-injector.cel.bytes" "text" | indent 8 | trim }} : 0)[0]
- name: ceiling
  expression: >-
    variables.limit == 0 ? 1125899906842624
      : [variables.limit - 33554432 - variables.limit / 256, 0].max() / 1048576 * 1048576
- name: unheld
  expression: >-
    [variables.isAsked ? variables.asked : variables.derived, variables.ceiling,
      variables.max > 0 ? variables.max : variables.ceiling].min() / 1048576 * 1048576
{{ include "shm-injector.fallback.joblib" $config }}
- name: wanted
  expression: "variables.isHeld ? 1907 * 1048576 : variables.unheld"

{{- /* The size that the volume ends with, or zero to leave the pod alone. */}}
- name: applied
  expression: variables.annotations[?'shm-injector.io/applied'].orValue('')
- name: isRaising
  expression: >-
    {{ $config.existing }} == 'raise' && !variables.isAsked && !('notebook-name' in variables.labels)
    && size(variables.namesakes) == 0 && variables.applied.matches('^$|^resized ')
    && variables.shmVolumes[variables.main] in variables.memoryEmptyDirs
    && object.spec.containers[variables.main].volumeMounts.all(mount,
      mount.name != variables.shmVolumes[variables.main] || mount.mountPath in ['/dev/shm', '/dev/shm/'])
- name: volumeName
  expression: "variables.isRaising ? string(variables.shmVolumes[variables.main]) : 'shm-injector'"
- name: presentBytes
  expression: >-
    !variables.hasOurVolume && !variables.isRaising ? 0
      : [variables.volumes.filter(volume, volume.name == variables.volumeName)[0].emptyDir.?sizeLimit.orValue('0')].map(text,
        {{- include "shm-injector.cel.bytes" "text" | nindent 8 }})[0]
- name: mayAddVolume
  expression: >-
    !('shm-injector.io/applied' in variables.annotations) && size(variables.namesakes) == 0
    && variables.shmVolumes[variables.main] == ''
    && !variables.everyContainer.exists(c, c.?volumeMounts.orValue([]).exists(mount, mount.name.startsWith('shm-injector')))
- name: isOurSize
  expression: >-
    variables.applied != ''
    && quantity(variables.applied.split(' ')[2]).compareTo(quantity(string(variables.presentBytes))) == 0
{{- /*
A volume cannot be removed, so its size does not go under the 64Mi that the pod would have without it.
*/}}
- name: bytes
  expression: >-
    variables.isRaising
      ? [variables.presentBytes > 2000000000 ? variables.unheld : variables.wanted].map(raised,
        variables.presentBytes > 0 && raised > variables.presentBytes ? raised : 0)[0]
    : !variables.hasOurVolume
      ? (variables.mayAddVolume && (variables.isAsked || variables.wanted > 67108864) ? variables.wanted : 0)
    : variables.presentBytes == 0 ? 0
    : 'notebook-name' in variables.labels
      ? (variables.presentBytes > 1907 * 1048576 && false in variables.isFolderSafe ? 0 : [variables.presentBytes, variables.ceiling].min())
    : !variables.applied.matches('^(added shm-injector [0-9]{1,9}[MG]i)?$') ? 0
    : !variables.isOurSize ? (variables.isAsked || {{ $config.existing }} == 'raise' ? 0 : variables.presentBytes)
    : variables.isAsked ? variables.wanted
    : [[variables.wanted, 67108864].max(), variables.ceiling].min()
- name: mayPatch
  expression: >-
    variables.isMl && !variables.isLeftAlone && variables.bytes > 0 && variables.bytes < 1125899906842624
    && (variables.limits + variables.requests).max() < 1152921504606846976
    && ([variables.unheld, variables.bytes].max() <= 2000000000 || variables.foldersAreCertain)
{{ include "shm-injector.fallback.changes" $config }}
{{- end -}}
