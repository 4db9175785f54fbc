{{/*
The last variables of the fallback policy, which work out its changes from the decision in
_fallback.tpl. Takes the settings' expressions. The policy runs again after a webhook has changed the
pod, so each change is only what is still missing.
*/}}
{{- define "shm-injector.fallback.changes" -}}
{{- $config := . -}}
- name: size
  expression: >-
    variables.bytes % 1073741824 == 0
      ? string(variables.bytes / 1073741824) + 'Gi' : string(variables.bytes / 1048576) + 'Mi'

{{- /* Annotations. The API server refuses a pod that has more than 256 KiB of them. */}}
- name: ownAnnotations
  expression: >-
    variables.bytes == variables.presentBytes ? {} : {
      'shm-injector.io/applied': (variables.isRaising ? 'resized ' : 'added ') + variables.volumeName + ' ' + variables.size,
      'shm-injector.io/fallback': 'true',
      'shm-injector.io/reason': 'sized by the fallback policy, as no replica of the webhook was ready'}
{{- $excludes := "'backup.velero.io/backup-volumes-excludes'" }}
- name: adminsAnnotations
  expression: {{ toJson $config.injectedAnnotations }}
- name: backupAnnotations
  expression: >-
    [string(variables.annotations[?{{ $excludes }}].orValue(variables.adminsAnnotations[?{{ $excludes }}].orValue('')))]
    .map(list, {{ "{" }}{{ $excludes }}: 'shm-injector' in list.split(',') ? list : list + (list == '' ? '' : ',') + 'shm-injector'})[0]
- name: missingAnnotations
  expression: >-
    variables.adminsAnnotations.transformMap(key, text, key != {{ $excludes }} && !(key in variables.annotations), text)
- name: injectedAnnotations
  expression: >-
    size(variables.missingAnnotations) > 0 && variables.annotationBytes
      + {{ include "shm-injector.cel.mapBytes" "variables.ownAnnotations" }}
      + {{ include "shm-injector.cel.mapBytes" "variables.backupAnnotations" }}
      - ({{ $excludes }} in variables.annotations ? size({{ $excludes }}) + size(bytes(variables.annotations[{{ $excludes }}])) : 0)
      + {{ include "shm-injector.cel.mapBytes" "variables.missingAnnotations" }} <= 262144
    ? variables.missingAnnotations : {}

- name: joblibUsers
  expression: >-
    variables.bytes <= 2000000000 ? [] : variables.shmVolumes.transformList(i, name,
      (variables.isRaising ? name == variables.volumeName && variables.presentBytes <= 2000000000 : name in ['', 'shm-injector'])
      && variables.lacksVariable[i] && variables.isFolderSafe[i], i)

- name: containerPaths
  expression: >-
    object.spec.containers.transformList(i, c, '/spec/containers/' + string(i))
    + object.spec.?initContainers.orValue([]).transformList(i, c, '/spec/initContainers/' + string(i))
{{- end -}}

{{/* The JSON patch that makes those changes. */}}
{{- define "shm-injector.fallback.patch" -}}
!variables.mayPatch ? [] : (
  variables.bytes == variables.presentBytes ? []
  : variables.presentBytes > 0 ? variables.volumes.transformList(i, volume, volume.name == variables.volumeName,
    JSONPatch{op: 'replace', path: '/spec/volumes/' + string(i) + '/emptyDir/sizeLimit', value: variables.size})
  : (has(object.spec.volumes) ? [] : [JSONPatch{op: 'add', path: '/spec/volumes', value: []}]) +
    [JSONPatch{op: 'add', path: '/spec/volumes/-', value: Object.spec.volumes{name: 'shm-injector',
      emptyDir: Object.spec.volumes.emptyDir{medium: 'Memory', sizeLimit: variables.size}}}])
+ (has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}])
{{- range list "ownAnnotations" "backupAnnotations" "injectedAnnotations" }}
+ variables.{{ . }}.transformList(key, text, {{ if ne . "ownAnnotations" }}!variables.isRaising,{{ end }}
  JSONPatch{op: 'add', path: '/metadata/annotations/' + jsonpatch.escapeKey(key), value: text})
{{- end }}
+ variables.everyContainer.transformList(i, c, !variables.isRaising && !has(c.volumeMounts),
  JSONPatch{op: 'add', path: variables.containerPaths[i] + '/volumeMounts', value: []})
+ variables.shmVolumes.transformList(i, name, !variables.isRaising && name == '',
  JSONPatch{op: 'add', path: variables.containerPaths[i] + '/volumeMounts/-',
    value: {'name': 'shm-injector', 'mountPath': '/dev/shm'}})
+ variables.joblibUsers.map(i, !has(variables.everyContainer[i].env),
  JSONPatch{op: 'add', path: variables.containerPaths[i] + '/env', value: []})
+ variables.joblibUsers.map(i, JSONPatch{op: 'add', path: variables.containerPaths[i] + '/env/-',
  value: {'name': 'JOBLIB_TEMP_FOLDER', 'value': string(variables.folders[i])}})
{{- end -}}
