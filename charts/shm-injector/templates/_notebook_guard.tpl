{{/*
The matchConditions of the Notebook guard, the webhook entry that fails closed. The guard runs after
the entry that puts our change back, so it matches an update only if that call failed or chose not to
restore the change. An error in an expression would refuse the update, so each field is tested before
it is read.
*/}}
{{- define "shm-injector.notebookGuard" -}}
- name: shm-injector.io/notebook-runs
  expression: >-
    [oldObject, object].all(o, !has(o.metadata.deletionTimestamp)
      && !(has(o.metadata.annotations) && 'kubeflow-resource-stopped' in o.metadata.annotations)
      && has(o.spec) && has(o.spec.template) && has(o.spec.template.spec))
- name: shm-injector.io/update-drops-our-change
  expression: >-
    [[oldObject, object].map(o, o.spec.template.spec).map(s, {
      'volumes': has(s.volumes) ? s.volumes : [],
      'containers': (has(s.containers) ? s.containers : []) + (has(s.initContainers) ? s.initContainers : [])})
    ].exists(specs, specs[0].volumes.exists(old,
      old.name.matches('^shm-injector(-?[0-9]+|-on|-off)?$') && (
        !specs[1].volumes.exists(new, new.name == old.name)
        || specs[0].containers.exists(was, has(was.volumeMounts) && was.volumeMounts.exists(m, m.name == old.name)
          && specs[1].containers.exists(now, now.name == was.name
            && !(has(now.volumeMounts) && now.volumeMounts.exists(m, m.name == old.name)))))
      || has(old.emptyDir) && has(old.emptyDir.medium) && has(oldObject.metadata.annotations)
        && ('shm-injector.io/manifest-size' in oldObject.metadata.annotations
          || 'shm-injector.io/applied' in oldObject.metadata.annotations)
        && specs[0].containers.exists(was, has(was.volumeMounts)
          && was.volumeMounts.exists(m, m.name == old.name && m.mountPath.matches('^/dev/shm/?$')))
        && specs[1].volumes.exists(new, new.name == old.name && has(new.emptyDir)
          && [[old, new].map(v, has(v.emptyDir.sizeLimit) ? string(v.emptyDir.sizeLimit) : '0')].exists(sizes,
            sizes[0] != sizes[1]
            {{- /*
            Kubeflow's idle culler writes 1.5Gi back as 1536Mi. Older versions of CEL cannot compare
            the two.
            */}}
            {{- if semverCompare ">=1.29.0-0" .Capabilities.KubeVersion.Version }}
            && !(sizes.all(text, isQuantity(text)) && quantity(sizes[0]).compareTo(quantity(sizes[1])) == 0)
            {{- end }}))))
{{- end -}}
