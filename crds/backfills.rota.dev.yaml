# Made by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backfills.rota.dev
spec:
  group: rota.dev
  scope: Namespaced
  names:
    kind: Backfill
    plural: backfills
    singular: backfill
    categories:
    - rota
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Job
      type: string
      jsonPath: .spec.job
      priority: 0
    - name: From
      type: string
      jsonPath: .spec.from
      priority: 0
    - name: To
      type: string
      jsonPath: .spec.to
      priority: 0
    - name: Phase
      type: string
      jsonPath: .status.phase
      priority: 0
    - name: Progress
      type: string
      jsonPath: .status.progress
      priority: 0
    - name: Failed
      type: integer
      jsonPath: .status.failed
      priority: 0
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
      priority: 0
    - name: Next
      type: string
      jsonPath: .status.nextTick
      priority: 1
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].message
      priority: 1
    schema:
      openAPIV3Schema:
        description: Runs each of a Job's ticks in a range of past time, oldest first. Deleting it cancels
          it.
        properties:
          metadata:
            type: object
          spec:
            properties:
              job:
                description: The Job whose ticks to run, in this namespace.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              from:
                description: The start of the range. A tick at this time is in it.
                format: date-time
                type: string
                x-kubernetes-validations:
                - message: must be in the years 1970 to 2999
                  rule: self >= timestamp('1970-01-01T00:00:00Z') && self < timestamp('3000-01-01T00:00:00Z')
              to:
                description: The end of the range. A tick at this time is not in it.
                format: date-time
                type: string
                x-kubernetes-validations:
                - message: must be in the years 1970 to 2999
                  rule: self >= timestamp('1970-01-01T00:00:00Z') && self < timestamp('3000-01-01T00:00:00Z')
              again:
                default: false
                description: Also runs the ticks that have succeeded, are under way, or whose records
                  are gone.
                type: boolean
              parameters:
                additionalProperties:
                  maxLength: 4096
                  pattern: ^[^\x00]*$
                  type: string
                description: Values for the Job's parameters, for every run.
                maxProperties: 32
                type: object
            required:
            - job
            - from
            - to
            type: object
            x-kubernetes-validations:
            - message: a Backfill cannot change; delete it, and create another
              rule: self == oldSelf
            - fieldPath: .to
              message: to must be later than from
              rule: self.from < self.to
            description: Which ticks to run.
          status:
            properties:
              observedGeneration:
                default: -1
                description: The generation of the spec that this status describes.
                type: integer
              conditions:
                description: Ready, Reconciling and Stalled as kstatus reads them, and any that the kind
                  adds.
                items:
                  properties:
                    type:
                      description: What the condition is about.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      description: The cause, as one word.
                      type: string
                    message:
                      default: ''
                      description: The cause, for a person.
                      type: string
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              phase:
                enum:
                - Waiting
                - Running
                - Succeeded
                - Failed
                - Cancelled
                type: string
                description: Where it stands. All but Waiting and Running are final.
              reason:
                type: string
                description: Why, as one word.
              message:
                type: string
                description: Why, for a person.
              progress:
                type: string
                description: How many of its ticks have ended, and of how many, such as 12/8760.
              ticks:
                type: integer
                description: How many ticks it runs.
              leftOut:
                type: integer
                description: How many more it leaves out, as they have succeeded or are under way.
              succeeded:
                type: integer
                description: How many of its runs have succeeded.
              failed:
                type: integer
                description: How many have failed.
              cancelled:
                type: integer
                description: How many ticks were cancelled.
              active:
                type: integer
                description: How many runs are under way, or next in line.
              nextTick:
                format: date-time
                type: string
                description: The oldest tick that has no run yet.
              failedTicks:
                description: The first 20 ticks whose runs did not succeed.
                items:
                  format: date-time
                  type: string
                type: array
              startedAt:
                format: date-time
                type: string
                description: When its turn came.
              finishedAt:
                format: date-time
                type: string
                description: When it reached its final phase.
            type: object
            x-kubernetes-validations:
            - message: a final phase cannot change
              rule: '!has(oldSelf.phase) || oldSelf.phase in [''Waiting'', ''Running''] || (has(self.phase)
                && self.phase == oldSelf.phase)'
            description: How far it has got.
            default:
              observedGeneration: -1
        required:
        - metadata
        - spec
        type: object
