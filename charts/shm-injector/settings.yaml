# Every key of the configuration. "make manifests" and "make test-core" write them into the C++
# struct Rules and its reader, values.schema.json and docs/configuration.md. The fallback policy
# reads this file itself. CONTRIBUTING.md has an example.
#
#   type          One of the types at the end of this file, or a list of the words that are allowed.
#   default       What holds without the key. It is left out if platforms.json has it.
#   meaning       The sentence in the manual, and in the C++ header.
#   field         The name in C++, if it is not the key's own in snake case.
#   topLevelOnly  No entry of "namespaces" may set the key.
#   inPolicy      The CEL of the fallback policy uses the key. Without this, the policy leaves pods
#                 alone wherever the key is not at its default.

keys:
  mode:
    type: [apply, report]
    default: apply
    inPolicy: true
    meaning: >-
      In `report` the webhook only says what it would do, in a warning, the log and the metrics. It
      still puts back what a running Notebook already had

  size.percent:
    type: percent
    default: 50
    inPolicy: true
    meaning: The share of the main container's memory limit that `/dev/shm` gets

  size.fallback:
    type: size
    default: 2Gi
    field: without_limit
    inPolicy: true
    meaning: >-
      The least that a container with no memory limit gets. It gets more if `size.perAccelerator`, or
      `size.percent` of its memory request, comes to more

  size.perAccelerator:
    type: size
    default: 8Gi
    inPolicy: true
    meaning: What a container with no memory limit gets for each of its accelerators

  size.min:
    type: size
    default: null
    inPolicy: true
    meaning: >-
      The least that the webhook chooses by itself, as far as the memory limit allows. It does not
      raise a size that a pod asks for

  size.max:
    type: size
    default: null
    inPolicy: true
    meaning: >-
      The most that the webhook chooses, or that a pod can ask for. It must be at least `size.min`,
      and does not lower the cap that `existing: cap` sets

  existing:
    type: [cap, keep, raise]
    default: cap
    inPolicy: true
    meaning: >-
      What to do with a Memory `emptyDir` that is already at `/dev/shm`. `cap` gives one that has no
      `sizeLimit` a size just under the memory limit, and `keep` leaves it alone. `raise` caps too, and
      [raises a hard-coded size](behaviour.md#the-volume) to the one that the webhook would derive

  match.presets:
    type: presets
    default: [kubeflow-notebooks, kubeflow-training, kubeflow-pipelines, kserve, jupyterhub, flyte]
    inPolicy: true
    meaning: >-
      The [platforms](platforms.md) whose workloads count as ML at every level. At `auto`, every ML
      platform counts whatever this says

  match.selectors:
    type: selectors
    default: []
    inPolicy: true
    meaning: A pod that matches any one of these [selectors](#selectors) counts as ML, at every level

  match.images:
    type: imageGlobs
    default: []
    inPolicy: true
    meaning: A pod with one of these [images](#images) counts as ML, at every level

  match.accelerators:
    type: boolean
    default: false
    inPolicy: true
    meaning: A pod that asks for an accelerator counts as ML, even at the level `true`

  match.auto:
    type: boolean
    default: false
    field: automatic
    inPolicy: true
    meaning: Every opted-in namespace is at least at the [level](behaviour.md#which-workloads) `auto`

  match.all:
    type: boolean
    default: false
    inPolicy: true
    meaning: Every opted-in namespace is at the level `all`, so every pod there counts as ML

  exclude.resources:
    type: resourceGlobs
    default: []
    inPolicy: true
    meaning: >-
      A pod is left alone if any of its containers asks for one of these extended resources

  exclude.runtimeClasses:
    type: classGlobs
    default: ["*gvisor*", "*runsc*"]
    inPolicy: true
    meaning: A pod is left alone if its `runtimeClassName` matches one of these

  joblibTempFolder:
    type: boolean
    default: true
    inPolicy: true
    meaning: >-
      Whether to [keep joblib on disk](behaviour.md#joblib), by `JOBLIB_TEMP_FOLDER` or else by a size
      of 1907Mi

  injectedAnnotations:
    type: annotations
    default: {}
    inPolicy: true
    meaning: >-
      Annotations for each Pod that has the webhook's volume, which replace none of its own. Keys under
      `shm-injector.io/` are not allowed, and nor are the few whose values Kubernetes checks

  helperContainers:
    type: containerGlobs
    topLevelOnly: true
    inPolicy: true
    meaning: >-
      The names of sidecars and other helpers. The size never follows the memory limit of such a
      container, unless the pod has no others

  acceleratorResources:
    type: resourceGlobs
    topLevelOnly: true
    inPolicy: true
    meaning: >-
      The names of the resources, such as `nvidia.com/gpu`, whose quantity is a number of accelerators

# A new type also needs a function read_NAME in src/formats/config/value_readers.h.
#
#   cpp     The type of the field.
#   schema  The JSON Schema of a value. Null is always allowed too.
#   cel     The form in which the policy gets a value, if not as JSON. The forms are the templates
#           "shm-injector.cel.form.*" in templates/_settings.tpl.
#   value   The words in the manual's table.

types:
  boolean:
    cpp: bool
    schema: {type: boolean}
    value: "`true`, `false`"

  percent:
    cpp: Percent
    schema:
      type: [number, string]
      minimum: 1
      maximum: 100
      pattern: '^\+?0*(100(\.0*)?|[1-9][0-9]?(\.[0-9]*)?)%?$'
    cel: millionths
    value: 1 to 100, decimals allowed

  size:
    cpp: Bytes
    schema:
      type: [string, integer]
      pattern: '^([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[kMGTPE]|[eE][0-9]+)$|^[0-9]{7,}$'
      minimum: 1048576
    cel: quantity
    value: Size

  presets:
    cpp: &texts std::vector<std::string>
    schema: {type: array, items: {$ref: "#/definitions/preset"}}
    value: List of presets

  selectors:
    cpp: std::vector<LabelSelector>
    schema:
      type: array
      items:
        allOf: [{$ref: "#/definitions/labelSelector"}]
        anyOf:
          - {required: [matchLabels], patternProperties: {^matchLabels$: {minProperties: 1}}}
          - {required: [matchExpressions], patternProperties: {^matchExpressions$: {minItems: 1}}}
    cel: requirements
    value: List of label selectors

  imageGlobs:
    cpp: *texts
    schema:
      type: array
      items: {type: string, pattern: '^([-._:*?a-z0-9][-._:/*?a-z0-9]*/)?[-._*?a-z0-9]+$'}
    cel: imagePattern
    value: List of globs

  resourceGlobs:
    cpp: *texts
    schema: {type: array, items: {type: string, pattern: '^[-.\w]*[/*?][-.\w/*?]*$'}}
    cel: pattern
    value: List of globs

  classGlobs:
    cpp: *texts
    schema: {type: array, items: {type: string, pattern: '^[a-z0-9.*?-]+$'}}
    cel: pattern
    value: List of globs

  containerGlobs:
    cpp: *texts
    schema: {type: array, items: {type: string, pattern: '^[a-z0-9*?-]+$'}}
    cel: pattern
    value: List of globs

  annotations:
    cpp: StringMap
    schema:
      type: object
      propertyNames:
        allOf: [{$ref: "#/definitions/labelKey"}]
        # Our own keys, a malformed domain, and the keys whose values Kubernetes checks.
        not:
          anyOf:
            - pattern: '^shm-injector\.io/|(\.[-.]|-\.).*/|\.security\..*\.kubernetes\.io/'
            - enum:
                - kubernetes.io/config.mirror
                - controller.kubernetes.io/pod-deletion-cost
                - scheduler.alpha.kubernetes.io/tolerations
      # For one of these characters, Helm's toYaml would silently render the whole configuration as empty.
      additionalProperties: {type: string, not: {pattern: "[\x7f-\x9f\ufffe\uffff]"}}
    cel: texts
    value: Map of strings
