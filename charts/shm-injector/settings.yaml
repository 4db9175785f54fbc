# Every key of the configuration. "make manifests" writes them into values.schema.json and
# docs/configuration.md, and the fallback policy reads this file itself.
#
#   default        What the binary does without the key. It is left out if platforms.json has it.
#   byNamespace    Whether an entry of "namespaces" may set the key.
#   schema         The JSON Schema of a value. Null is always allowed too.
#   cel            The form in which the policy gets the value, if not as it is written. The forms
#                  are the templates "shm-injector.cel.form.*" in templates/_settings.tpl.
#   value, meaning The cells of the manual's table.

mode:
  default: apply
  byNamespace: true
  schema: {enum: [apply, report]}
  value: "`apply`, `report`"
  meaning: >-
    In `report` the webhook only says what it would do, in a warning, the log and the metrics. It
    still puts back what a running Notebook already had

size.percent:
  default: 50
  byNamespace: true
  schema:
    type: [number, string]
    minimum: 1
    maximum: 100
    pattern: '^\+?0*(100(\.0*)?|[1-9][0-9]?(\.[0-9]*)?)%?$'
  cel: millionths
  value: 1 to 100, decimals allowed
  meaning: The share of the main container's memory limit that `/dev/shm` gets

size.fallback:
  default: 2Gi
  byNamespace: true
  schema: &size
    type: [string, integer]
    pattern: '^([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[kMGTPE]|[eE][0-9]+)$|^[0-9]{7,}$'
    minimum: 1048576
  cel: quantity
  value: Size
  meaning: >-
    The least that a container with no memory limit gets. It gets more if `size.perAccelerator`, or
    `size.percent` of its memory request, comes to more

size.perAccelerator:
  default: 8Gi
  byNamespace: true
  schema: *size
  cel: quantity
  value: Size
  meaning: What a container with no memory limit gets for each of its accelerators

size.min:
  default: null
  byNamespace: true
  schema: *size
  cel: quantity
  value: Size
  meaning: >-
    The least that the webhook chooses by itself. It does not raise a size from the
    `shm-injector.io/size` annotation, and the result still stays under the memory limit

size.max:
  default: null
  byNamespace: true
  schema: *size
  cel: quantity
  value: Size, at least `size.min`
  meaning: >-
    The most that the webhook chooses by itself, and the most that the annotation can ask for. It
    does not lower the cap that `existing: cap` sets

existing:
  default: cap
  byNamespace: true
  schema: {enum: [cap, keep, raise]}
  value: "`cap`, `keep`, `raise`"
  meaning: >-
    What to do with a Memory `emptyDir` that is already at `/dev/shm`. `cap` gives one that has no
    `sizeLimit` a size just under the memory limit, and `keep` leaves it alone. `raise` caps too, and
    [raises a hard-coded size](behaviour.md#the-volume) to the one that the webhook would derive

match.presets:
  default: [kubeflow-notebooks, kubeflow-training, kubeflow-pipelines, kserve, jupyterhub, flyte]
  byNamespace: true
  schema: {type: array, items: {$ref: "#/definitions/preset"}}
  value: List of presets
  meaning: >-
    The [platforms](platforms.md) whose workloads count as ML at every level. At `auto`, every ML
    platform counts whatever this says

match.selectors:
  default: []
  byNamespace: true
  schema:
    type: array
    items:
      allOf: [{$ref: "#/definitions/labelSelector"}]
      anyOf:
        - {required: [matchLabels], patternProperties: {^matchLabels$: {minProperties: 1}}}
        - {required: [matchExpressions], patternProperties: {^matchExpressions$: {minItems: 1}}}
  cel: requirements
  value: List of label selectors
  meaning: A pod that matches any one of these [selectors](#selectors) counts as ML, at every level

match.images:
  default: []
  byNamespace: true
  schema:
    type: array
    items: {type: string, pattern: '^([-._:*?a-z0-9][-._:/*?a-z0-9]*/)?[-._*?a-z0-9]+$'}
  cel: imagePattern
  value: List of globs
  meaning: A pod with one of these [images](#images) counts as ML, at every level

match.accelerators:
  default: false
  byNamespace: true
  schema: {type: boolean}
  value: "`true`, `false`"
  meaning: A pod that asks for an accelerator counts as ML, even at the level `true`

match.auto:
  default: false
  byNamespace: true
  schema: {type: boolean}
  value: "`true`, `false`"
  meaning: Every opted-in namespace is at least at the [level](behaviour.md#which-workloads) `auto`

match.all:
  default: false
  byNamespace: true
  schema: {type: boolean}
  value: "`true`, `false`"
  meaning: Every opted-in namespace is at the level `all`, so every pod there counts as ML

exclude.resources:
  default: []
  byNamespace: true
  schema: &resources {type: array, items: {type: string, pattern: '^[-.\w]*[/*?][-.\w/*?]*$'}}
  cel: pattern
  value: List of globs
  meaning: >-
    A pod is [left alone](#exclusions-and-annotations) if any of its containers asks for one of these
    extended resources

exclude.runtimeClasses:
  default: ["*gvisor*", "*runsc*"]
  byNamespace: true
  schema: {type: array, items: {type: string, pattern: '^[a-z0-9.*?-]+$'}}
  cel: pattern
  value: List of globs
  meaning: A pod is left alone if its `runtimeClassName` matches one of these

joblibTempFolder:
  default: true
  byNamespace: true
  schema: {type: boolean}
  value: "`true`, `false`"
  meaning: >-
    Whether to [keep joblib on disk](behaviour.md#joblib), by `JOBLIB_TEMP_FOLDER` or else by a size
    of 1907Mi

injectedAnnotations:
  default: {}
  byNamespace: true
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
  meaning: >-
    [Annotations](#exclusions-and-annotations) for each Pod that has the webhook's volume. Keys under
    `shm-injector.io/` are not allowed, and nor are the few whose values Kubernetes checks

helperContainers:
  byNamespace: false
  schema: {type: array, items: {type: string, pattern: '^[a-z0-9*?-]+$'}}
  cel: pattern
  value: List of globs
  meaning: >-
    The names of sidecars and other helpers. The size never follows the memory limit of such a
    container, unless the pod has no others

acceleratorResources:
  byNamespace: false
  schema: *resources
  cel: pattern
  value: List of globs
  meaning: >-
    The names of the resources, such as `nvidia.com/gpu`, whose quantity is a number of accelerators
