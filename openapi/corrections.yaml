# Where the spec disagrees with the server. `make generate` appends these actions to overlay.yaml.
overlay: 1.0.0
info: {title: Corrections, version: v0.0.44}
actions:
  - target: $.components.schemas['v0.0.44_node'].properties['power','external_sensors']
    description: Untyped and always empty; deepcopy-gen cannot copy them.
    remove: true
  - target: $.components.schemas['v0.0.44_job_info'].properties.power
    remove: true
  - target: $.components.schemas['v0.0.44_job_desc_msg'].properties.power_flags
    remove: true

  - target: $.components.schemas['v0.0.44_partition_info'].properties.cpus.properties.task_binding
    description: A list in v0.0.45.
    update: {x-go-type: CPUBinding}

  - target: $.components.schemas
    description: jobs/state has a reply of its own, which the spec lacks.
    update:
      v0.0.44_job_state_entry:
        type: object
        properties:
          job_id:
            type: string
            description: Job ID; `<own job id>_<task>` for an array task, `<own job id>+<offset>` for a component
            <<: &value {x-go-type-skip-optional-pointer: true, x-omitempty: false, x-omitzero: true}
          state:
            type: array
            description: Base state, then flags
            items: {type: string, x-go-type: V0044JobInfoJobState}
            <<: *value
      v0.0.44_openapi_job_state_resp:
        type: object
        properties:
          jobs: {type: array, items: {$ref: '#/components/schemas/v0.0.44_job_state_entry'}, <<: *value}
          meta: {$ref: '#/components/schemas/v0.0.44_openapi_meta', <<: *value}
          errors: {$ref: '#/components/schemas/v0.0.44_openapi_errors', <<: *value}
          warnings: {$ref: '#/components/schemas/v0.0.44_openapi_warnings', <<: *value}
  - target: $.paths['/slurm/v0.0.44/jobs/state/'].get.responses.*.content.*.schema
    update: {$ref: '#/components/schemas/v0.0.44_openapi_job_state_resp'}
  - target: $.paths['/slurm/v0.0.44/jobs/state/'].get.parameters[?@.name == 'job_id']
    description: Several ids are a repeated key.
    update: {explode: true, x-go-type-skip-optional-pointer: true, schema: {type: array, items: {type: string}}}
