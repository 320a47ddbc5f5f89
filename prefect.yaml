# The deployments that `tensorrail ui` registers. It sets the two TENSORRAIL_ variables.
# Leave `schedules` out: with that key here, a restart would replace the schedules made in the UI.
name: tensorrail

pull:
  - prefect.deployments.steps.set_working_directory:
      directory: "{{ $TENSORRAIL_ROOT }}"

definitions:
  in_this_workspace: &in_this_workspace
    name: "{{ $TENSORRAIL_WORKSPACE }}"
    # Names are checked when a run starts, as params.yaml may have gained some since registration.
    enforce_parameter_schema: false
    work_pool:
      name: "{{ $TENSORRAIL_WORKSPACE }}"
      job_variables:
        working_dir: "{{ $TENSORRAIL_ROOT }}"
        # The default command starts further processes to set up a copy of the code, which we don't need.
        command: python -m prefect.engine

deployments:
  - <<: *in_this_workspace
    entrypoint: pipelines.build.build_flow
  - <<: *in_this_workspace
    name: "{{ $TENSORRAIL_WORKSPACE }}-sweep"
    entrypoint: pipelines.sweep.sweep_flow
