mr.not_open:
  verdict: ignore
  meaning: The merge request is merged, closed or being merged.
  remedy: Nothing.
mr.fork:
  verdict: hold
  meaning: The source branch is in another project, whose pushes the guard cannot see. A fork never merges.
  remedy: Review and merge it by hand, or have the agent push to this project.
mr.target_not_allowed:
  verdict: hold
  meaning: The target is not the default branch, or not among the policy's `target_branches`.
  remedy: Merge it by hand, change its target, or add the branch to `target_branches`.
mr.conflict:
  verdict: refuse
  meaning: The change cannot be merged with the target's tip.
  remedy: Rebase on the target branch and resolve the conflict.
mr.empty:
  verdict: hold
  meaning: The target already has everything that the merge request would bring.
  remedy: Close it.
mr.duplicate:
  verdict: hold
  meaning: An older merge request of an agent, open or merged in the meantime, closes the same issue or has the same patch.
  remedy: Close this one, or approve this head if it is wanted.
mr.skips_ci:
  verdict: refuse
  meaning: >-
    `[skip ci]` would reach the target's new commit, so that nothing tests or deploys it. The guard words that
    commit itself, except on a merge train and in a fast-forward.
  remedy: Take `[skip ci]` out of the title, the description and the last commit's message.
read.failed:
  verdict: wait
  shared: refused_read
  deadline: short
  meaning: GitLab refused to show something that a rule asks for. What was not read never counts as fine.
  remedy: The next run asks again.
  overdue: If GitLab answered 403 or 404, give the merge token's account the Maintainer role, and its token the `api` scope.
mr.changing:
  verdict: wait
  deadline: short
  meaning: The merge request or its target changed each time the guard was about to merge.
  remedy: The next run judges it again.
  overdue: Merge it by hand, or find out what keeps changing it.

identity.no_agents:
  verdict: ignore
  meaning: The policy on the default branch lists no agent, or there is no policy.
  remedy: Add the agent's numeric id to `agents` in `.mergeguard.yml` on the default branch.
identity.not_agent:
  verdict: ignore
  meaning: The branch was not started by a listed agent. Who opened the merge request decides nothing.
  remedy: Nothing. If this is an agent's work, add the id of the account that pushes to `agents`.
identity.handed_over:
  verdict: ignore
  meaning: Someone other than an agent pushed a change to the branch. A rebase that leaves the change identical is none.
  remedy: Merge it by hand when it is ready.
identity.unproven:
  verdict: wait
  deadline: short
  meaning: >-
    The push events do not form an unbroken chain from the branch's creation to the head. Events arrive
    late, and a push of more than three refs leaves none that names a branch.
  remedy: The events usually arrive within a minute.
  overdue: Approve this head if it is the agent's work.
identity.foreign_commits:
  verdict: hold
  meaning: The agent branched from, or merged, a branch with commits that someone else pushed and that are not on the target.
  remedy: Merge that branch first, or review and merge this one by hand.
identity.foreign_email:
  verdict: hold
  meaning: A commit's author address is not among the agent's `emails`.
  remedy: Review and merge it by hand, or add the address to the agent's `emails`.

revert.unproven:
  verdict: hold
  meaning: >-
    It comes from a branch that is reserved for the guard's reverts, and is not proven to be one: somebody
    else pushed to it, or merging it would not give exactly the revert.
  remedy: Review and merge it by hand, or close it.
revert.not_needed:
  verdict: wait
  deadline: long
  meaning: A revert merges only while the broken job's latest result is a failure of the target's present tip.
  remedy: It merges if that job fails on that commit, and is closed if it passes.
  overdue: Run that job on the default branch.

done.still_working:
  verdict: wait
  meaning: A draft counts as done when the agent marks it ready or has not pushed for `quiet_minutes`.
  remedy: It is judged again once the agent has gone quiet.
  overdue: Mark it as ready, or lower `quiet_minutes`.

pipeline.not_for_head:
  verdict: wait
  deadline: short
  meaning: No branch, merge request or merged-results pipeline belongs to the head. External statuses do not count.
  remedy: GitLab usually starts one within a minute.
  overdue: Run a pipeline from the merge request's Pipelines tab, and check the `rules` in the CI file.
pipeline.before_retarget:
  verdict: wait
  deadline: short
  meaning: The merge request pipeline was made for another target branch.
  remedy: GitLab usually starts a new one within a minute.
  overdue: Run a pipeline from the merge request's Pipelines tab.
pipeline.by_hand:
  verdict: hold
  meaning: A pipeline from the web form, the API, a trigger or a schedule proves nothing, since its starter chooses its inputs.
  remedy: Run a pipeline from the merge request's Pipelines tab, or have the agent push again.
pipeline.inputs:
  verdict: hold
  shared: inputs
  meaning: The CI file has inputs, or cannot be read. A push can set inputs unseen, so a branch pipeline proves nothing.
  remedy: Run the required jobs in merge request pipelines, which take no inputs.
pipeline.variables:
  verdict: hold
  meaning: The pipeline was given variables, by hand or by a push option, or a manual job that counts was. They can switch tests off.
  remedy: Run a new pipeline with no variables, or merge it by hand.
pipeline.variables_unknown:
  verdict: hold
  shared: variables_unknown
  meaning: The merge token's account may not read pipeline variables, so it cannot rule out that tests were switched off.
  remedy: Give that account the Maintainer role.
pipeline.running:
  verdict: wait
  shared: stuck_pipelines
  meaning: A pipeline on the head, or one that it started, has not finished.
  remedy: It is judged again when the pipeline ends.
  overdue: Look for a stuck job or a missing runner.
pipeline.job_failed:
  verdict: refuse
  meaning: A job failed on the head. A failure that is allowed counts only for `security_gate` and for jobs that the policy requires.
  remedy: Fix the cause and push.
pipeline.failed:
  verdict: refuse
  meaning: The pipeline failed with no failed job, because an external status failed.
  remedy: Fix the cause and push.
pipeline.external_pending:
  verdict: wait
  meaning: Another system has posted a status for the head that is still pending.
  remedy: The next sweep sees when it ends.
  overdue: Look at the system that posted it.
pipeline.release_age:
  verdict: wait
  deadline: weeks
  meaning: A status on a dependency bot's update is pending, as Renovate's is until a release is old enough.
  remedy: The next sweep sees when it ends.
  overdue: Look at the bot's log.
pipeline.external_failed:
  verdict: hold
  meaning: Another system has posted a status for the head that failed or was cancelled.
  remedy: Fix what that status reports, or merge it by hand.
pipeline.no_jobs:
  verdict: hold
  meaning: GitLab could not create the pipeline. The cause can be invalid CI YAML, an unreadable include, an unverified account or a limit.
  remedy: Fix what GitLab names, then run a pipeline from the merge request's Pipelines tab.
pipeline.downstream_failed:
  verdict: hold
  meaning: A trigger job passed, but the pipeline that it started in another project did not.
  remedy: Open that pipeline, and retry or fix it.
pipeline.no_downstream:
  verdict: hold
  meaning: A trigger job passed, but GitLab shows no pipeline for it, or the merge token may not see it.
  remedy: Retry the trigger job, or let the merge token's account read the downstream project.
pipeline.infrastructure:
  verdict: wait
  shared: runners
  deadline: short
  meaning: GitLab blames a runner or itself for the job's failure. `request-fix` retries such a job once.
  remedy: The job is retried.
  overdue: Check the runners, then retry the job.
pipeline.setup:
  verdict: hold
  shared: setup
  meaning: The job failed on a quota, a missing runner or a permission. The change is not at fault.
  remedy: Fix the set-up, then retry the job.
pipeline.fails_on_target:
  verdict: wait
  shared: red_branch
  meaning: The same job is red on the default branch, so the failure is probably not this change's.
  remedy: It is rebased once the default branch is repaired.
  overdue: Repair the default branch.
pipeline.manual:
  verdict: hold
  meaning: The pipeline is blocked by a manual job.
  remedy: Run that job.
pipeline.canceled:
  verdict: hold
  meaning: The pipeline or one of its jobs was cancelled.
  remedy: Retry it.
pipeline.skipped:
  verdict: refuse
  meaning: No job ran, usually because the commit message, the title or a push option asks to skip CI.
  remedy: Push a commit that does not skip CI, and take any `[skip ci]` out of the title.
pipeline.no_required_jobs:
  verdict: hold
  shared: no_required_jobs
  meaning: A pipeline is also green when its tests never ran, so the policy has to name at least one job.
  remedy: List the test job under `required_jobs` in `.mergeguard.yml`.
pipeline.job_missing:
  verdict: hold
  shared: job_missing
  meaning: A required job, or one of its parallel parts, is in none of the head's pipelines.
  remedy: Check the job's `rules`, and its name and `changes` under `required_jobs`.
pipeline.job_not_green:
  verdict: hold
  meaning: A required job was skipped, cancelled or left manual.
  remedy: Run that job.
pipeline.retry_cap:
  verdict: hold
  meaning: A job failed more than `max_retries` times on this commit before it passed, so the pass may be luck.
  remedy: Approve this head if you trust the result.

stop.label:
  verdict: hold
  meaning: It carries one of the `hold_labels`, or a person set one, or a label that is now deleted, and no person took it off.
  remedy: Remove the label when it may merge.
stop.thread:
  verdict: hold
  meaning: A thread is open, or an agent resolved a person's thread.
  remedy: Resolve the thread when it may merge.
stop.comment:
  verdict: hold
  meaning: A person wrote `mergeguard hold`, or a comment that is more than assent or answers to findings.
  remedy: When it may merge, approve it or reply `mergeguard resume`.
stop.issue:
  verdict: hold
  meaning: A person closed or held an issue that it closes, or once closed.
  remedy: Undo that on the issue, or approve the merge request, or reply `mergeguard resume` on it.
stop.draft:
  verdict: hold
  meaning: A person set it back to draft. The guard undrafts only an agent's own draft.
  remedy: Mark it as ready when it may merge.
stop.trial:
  verdict: hold
  meaning: The agent worked on it while `mergeguard trial` was running, or soon after, so it may be the trial's.
  remedy: Leave it if it is the trial's, which closes it. If it is other work, approve this head.
stop.changes_requested:
  verdict: hold
  meaning: A reviewer requested changes and has not approved since.
  remedy: That reviewer approves it when it may merge.
stop.closed:
  verdict: hold
  meaning: A person closed it, and an agent or a bot reopened it.
  remedy: Close it again, and reopen it yourself if it may merge.
stop.predecessor:
  verdict: hold
  meaning: >-
    It has the commits, the patch or the issue of another merge request that a person closed, held or commented
    on, or that was handed over; or it brings back what was reverted.
  remedy: Approve this head if it may merge.

review.pending:
  verdict: wait
  deadline: review
  meaning: One of `reviews.bots` has not reviewed the head. The guard marks it ready, and requests that review.
  remedy: It is judged again when the review is in.
  overdue: Request the review again, or reply `mergeguard resume` to go on without it.
approval.missing:
  verdict: hold
  meaning: The policy's `approval` section asks for a person's approval, given after the last push that changed anything.
  remedy: Approve it.
answer.remove:
  verdict: refuse
  meaning: A person answered a held finding with `mergeguard remove NAME`.
  remedy: Take it out of the change.
answer.split:
  verdict: refuse
  meaning: A person answered a held finding with `mergeguard split NAME`. `request-fix` files an issue for it.
  remedy: Take it out of the change.

queue.waiting:
  verdict: wait
  deadline: none
  meaning: Every rule holds, but it was not tested on the target's tip, or a batch that it must not pass is running.
  remedy: It joins a batch when its turn comes.
queue.testing:
  verdict: wait
  shared: stuck_batch
  meaning: It is in a batch of the merge queue, whose pipeline tests it on the target's tip.
  remedy: The end of that pipeline starts the guard.
  overdue: Open the batch, and look for a stuck job or a failure on the target.
queue.failed:
  verdict: refuse
  meaning: It passed by itself, and fails when merged with the target's tip. A person's approval queues it again unchanged.
  remedy: Merge the target into the branch, then fix the cause and push.
queue.target_busy:
  verdict: wait
  deadline: none
  meaning: More than `max_rebases` batches in a row were outdated by pushes to the target. The first in the queue is held, to tell the owners.
  remedy: >-
    The queue goes on once nobody has pushed there for `short_wait_minutes`. Until then, merge by hand or set
    `up_to_date: overlap`.
queue.batch:
  verdict: ignore
  meaning: It is the draft on which the merge queue tests a batch.
  remedy: Nothing. The guard closes it.
stack.waiting:
  verdict: wait
  deadline: none
  meaning: It targets the branch of another agent's open merge request, or has its commits. That one says what it needs.
  remedy: It is tested and merged after that one.
stack.retargeting:
  verdict: wait
  deadline: short
  meaning: The merge request whose branch it targets has merged.
  remedy: The guard changes its target.
  overdue: Change its target by hand.

target.moved:
  verdict: wait
  meaning: The target has moved in a way that `up_to_date` or the project's merge method does not accept.
  remedy: The guard rebases it when nothing else stands against it and it is next in line.
  overdue: Rebase it by hand.
target.rebasing:
  verdict: wait
  deadline: short
  meaning: The guard has asked GitLab to rebase it.
  remedy: The new head is judged when its pipeline ends.
  overdue: The rebase did not happen. Rebase it by hand.
target.rebase_refused:
  verdict: hold
  meaning: It needs a rebase, and GitLab refused the guard's, as it does for a protected branch.
  remedy: Rebase it by hand, or have the agent do so.
target.busy:
  verdict: wait
  deadline: short
  meaning: Another merge into the same branch is under way. Merges go one at a time.
  remedy: The next run judges it against the new tip.
  overdue: The other merge request is stuck in the state `locked`. Look at it.
target.rebase_cap:
  verdict: hold
  meaning: It has been rebased `max_rebases` times and the target has moved again.
  remedy: Rebase or merge it by hand.
target.cannot_rebase:
  verdict: hold
  shared: cannot_rebase
  meaning: >-
    It needs a rebase, and there is no working heal token with the Developer role. A rebase hands its
    caller's rights to the change's pipeline, so no higher role is used.
  remedy: Rebase it by hand, or set MERGEGUARD_HEAL_TOKEN to a Developer's token.

freeze.issue:
  verdict: wait
  shared: freeze
  deadline: none
  meaning: An open issue carries the freeze label. If an agent put it there, this is a hold.
  remedy: Merging resumes when a person closes that issue.
freeze.not_lifted:
  verdict: hold
  shared: freeze
  meaning: An agent or a merge closed a freeze issue or took its label off, or the label was deleted or renamed, which does not lift the freeze.
  remedy: Reopen the issue and close it yourself.
freeze.window:
  verdict: wait
  deadline: none
  meaning: One of the policy's freeze windows is open.
  remedy: Merging resumes then.
freeze.red_branch:
  verdict: wait
  shared: red_branch
  meaning: A required job's latest conclusive result on the default branch is a failure. Only a repair merges.
  remedy: Merging resumes when that job passes.
  overdue: Repair the default branch, or retry its job. If that was a matrix entry that is gone, run a pipeline there by hand.
freeze.live_check:
  verdict: wait
  shared: live_check
  meaning: The live check's latest conclusive result is a failure. Only a repair merges.
  remedy: Merging resumes when the check passes.
  overdue: Repair the deployment, then run the live check again.
freeze.repair_unproven:
  verdict: hold
  meaning: It neither runs the failing jobs on top of the failing commit nor touches a file that is suspected of the failure.
  remedy: Approve this head if it is the repair.

caps.handed_over:
  verdict: hold
  meaning: The agent used up `max_fix_attempts` or gave up, so the merge request is a person's now.
  remedy: Fix it by hand or close it. If it is right as it stands, approve this head.
caps.merges_today:
  verdict: wait
  shared: merges_today
  meaning: The guard has merged `max_merges_per_day` merge requests in the last 24 hours.
  remedy: It merges when the count has dropped.
  overdue: Merge it by hand, or raise `max_merges_per_day`.
caps.merges_since_green:
  verdict: wait
  shared: merges_since_green
  meaning: The guard has merged `max_merges_since_green` merge requests since the default branch's last green pipeline.
  remedy: It merges when the default branch has a green pipeline again.
  overdue: Find out why the default branch's pipeline does not pass.

gitlab.checking:
  verdict: wait
  deadline: short
  meaning: Every rule holds, but GitLab has not yet come round to calling it mergeable.
  remedy: The next run asks again.
  overdue: Open the merge request and clear what its merge widget names.
gitlab.blocked:
  verdict: hold
  meaning: One of GitLab's own merge checks blocks it, such as an approval rule. An unknown status blocks too.
  remedy: Clear what the merge widget names.
gitlab.refused:
  verdict: hold
  meaning: GitLab turned the merge down. The draft is put back, and the guard does not try again until a person acts.
  remedy: Clear the cause, then reply `mergeguard resume`, and the guard tries again.
gitlab.not_merged:
  verdict: wait
  deadline: short
  meaning: The merge call ended, and reading the merge request again shows it still open.
  remedy: The next run tries again.
  overdue: Try to merge it by hand, to see GitLab's reason.
gitlab.on_train:
  verdict: wait
  meaning: It is on the project's merge train. The guard takes it off again if a rule stops holding.
  remedy: The train merges it.
  overdue: Look at the merge train's pipeline.
