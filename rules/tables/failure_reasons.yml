# A failed job's `failure_reason`, by who can do something about it. GitLab adds values: others are unknown.
code: [script_failure]
timeout: [job_execution_timeout, job_execution_server_timeout, server_timeout_running, server_timeout_canceling]
# Worth a retry.
infrastructure:
  - unknown_failure
  - api_failure
  - runner_system_failure
  - scheduler_failure
  - data_integrity_failure
  - runner_interrupted
  - runner_external_dependency_failure
  - job_router_failure
  - stuck_or_timeout_failure
  - stuck_pending_with_matching_runners
  - stuck_pending_no_matching_runners
  - no_updates_running
  - no_updates_canceling
# Set-up, quotas and trigger jobs: only a person can fix these.
setup:
  - ci_quota_exceeded
  - no_matching_runner
  - runner_unsupported
  - runner_configuration_error
  - missing_dependency_failure
  - unmet_prerequisites
  - trace_size_exceeded
  - archived_failure
  - stale_schedule
  - user_blocked
  - builds_disabled
  - job_token_expired
  - forward_deployment_failure
  - failed_outdated_deployment_job
  - protected_environment_failure
  - environment_creation_failure
  - deployment_rejected
  - project_deleted
  - ip_restriction_failure
  - secrets_provider_not_found
  - insufficient_bridge_permissions
  - insufficient_upstream_permissions
  - downstream_bridge_project_not_found
  - upstream_bridge_project_not_found
  - invalid_bridge_trigger
  - bridge_pipeline_is_child_pipeline
  - downstream_pipeline_creation_failed
  - pipeline_loop_detected
  - reached_max_descendant_pipelines_depth
  - reached_max_pipeline_hierarchy_size
  - reached_downstream_pipeline_trigger_rate_limit
