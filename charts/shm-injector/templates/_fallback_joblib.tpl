{{/*
The variables of the fallback policy that keep joblib on disk, as src/core/joblib.cpp does. Takes the
settings' expressions. Each list has an item for each container.
*/}}
{{- define "shm-injector.fallback.joblib" -}}
- name: readOnlyVolumes
  expression: >-
    variables.volumes.map(volume, volume.exists(kind, kind != 'name' && (
      kind in ['configMap', 'secret', 'downwardAPI', 'projected', 'image'] || volume[kind].?readOnly.orValue(false))),
      volume.name)
{{- range $name, $test := dict "diskEmptyDirs" "!has(volume.emptyDir.medium)"
  "memoryEmptyDirs" "volume.emptyDir.?medium.orValue('') == 'Memory'"
  "boundedEmptyDirs" "(has(volume.emptyDir.medium) || has(volume.emptyDir.sizeLimit))" }}
- name: {{ $name }}
  expression: variables.volumes.map(volume, has(volume.emptyDir) && {{ $test }}, volume.name)
{{- end }}
- name: ownFolders
  expression: >-
    variables.everyContainer.map(c, ['TMP', 'TEMP', 'TMPDIR'].map(name, c.?env.orValue([]).map(e, e.name == name,
      has(e.valueFrom) || size(bytes(e.?value.orValue(''))) > 4096 ? '$' : string(e.?value.orValue(''))
    ).last().orValue('')).filter(text, text != '').last().orValue(''))
- name: folders
  expression: "variables.ownFolders.map(own, own == '' ? '/tmp' : own)"
- name: folderMounts
  expression: >-
    variables.everyContainer.transformList(i, c, c.?volumeMounts.orValue([]).filter(mount,
      (variables.folders[i] + '/').startsWith(mount.mountPath + (mount.mountPath.endsWith('/') ? '' : '/'))))
- name: folderVolumes
  expression: variables.folderMounts.map(mounts, mounts.map(mount, string(mount.name)).last().orValue(''))
{{- /* CEL cannot clean a path or find the deepest of several mounts, so such cases are uncertain. */}}
- name: foldersAreCertain
  expression: >-
    variables.everyContainer.all(i, c, size(variables.folderMounts[i]) <= 1
      && !variables.folders[i].matches('//|/[.][.]?(/|$)')
      && !c.?volumeMounts.orValue([]).exists(mount, mount.mountPath.matches('^[^/]|^/$|//|/[.][.]?(/|$)')))
- name: otherDisks
  expression: >-
    variables.everyContainer.transformList(i, c, c.?volumeMounts.orValue([]).map(mount,
      !(mount.mountPath in ['/dev/shm', '/dev/shm/']) && mount.name != variables.folderVolumes[i]
      && !mount.?readOnly.orValue(false) && !(mount.name in variables.readOnlyVolumes + variables.memoryEmptyDirs),
      mount.name))
- name: storageLimits
  expression: variables.everyContainer.transformList(i, c, 'ephemeral-storage' in c.?resources.?limits.orValue({}), i)
- name: canWrite
  expression: >-
    variables.everyContainer.transformList(i, c, variables.folders[i].matches('^/[^$]*$') && (variables.folderVolumes[i] != ''
      ? !variables.folderMounts[i][0].?readOnly.orValue(false) && !(variables.folderVolumes[i] in variables.readOnlyVolumes)
      : !c.?securityContext.?readOnlyRootFilesystem.orValue(false) && variables.folders[i].matches('^(/var)?/tmp(/|$)')))
- name: mayHideFolder
  expression: >-
    variables.everyContainer.map(c, (c.?command.orValue([]) + c.?args.orValue([])).exists(word, word.contains('TMPDIR'))
      || c.?envFrom.orValue([]).exists(source, has(source.configMapRef) && !has(source.prefix)))
- name: hasMoreRoomElsewhere
  expression: >-
    variables.folderVolumes.transformList(i, name, variables.ownFolders[i] == '' && variables.otherDisks[i].exists(other,
      name in variables.boundedEmptyDirs || (name == '' || name in variables.diskEmptyDirs) && size(variables.storageLimits) > 0
      && (!(other in variables.diskEmptyDirs) || name == '' && i in variables.storageLimits && size(variables.storageLimits) > 1)))
- name: isFolderSafe
  expression: >-
    variables.canWrite.transformList(i, can, can && !variables.hasMoreRoomElsewhere[i]
      && !(variables.mayHideFolder[i] && size(variables.otherDisks[i]) > 0))
- name: lacksVariable
  expression: >-
    variables.everyContainer.transformList(i, c, {{ .joblibTempFolder }} && (i == variables.main || i in variables.workers)
      && !c.?env.orValue([]).exists(e, e.name == 'JOBLIB_TEMP_FOLDER'))
- name: isHeld
  expression: >-
    !variables.isAsked && variables.unheld > 2000000000 && variables.min <= 2000000000
    && !variables.accelerators.exists(count, count > 0)
    && variables.everyContainer.exists(i, c, variables.lacksVariable[i] && !variables.isFolderSafe[i]
      && (variables.shmVolumes[i] == '' || variables.shmVolumes[i] == variables.shmVolumes[variables.main])
      && (c.?image.orValue('') == variables.everyContainer[variables.main].?image.orValue('')
        || quantity(c.?resources.?limits.?memory.orValue('0')).isGreaterThan(quantity('1Gi'))))
{{- end -}}
