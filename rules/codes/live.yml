live.unreachable:
  meaning: The application gave no reply. It refused the connection, closed it, or failed the TLS handshake.
  remedy: Find out from its own log why it does not start or answer.
live.timeout:
  meaning: A reply, or the project's command, did not end within its time limit.
  remedy: Find what hangs, or have a person raise `timeout_seconds`.
live.too_large:
  meaning: A reply is larger than `live.max_reply_kb`.
  remedy: Check a smaller page, or have a person raise the limit.
live.redirect:
  meaning: A redirect leads to another host or goes round in circles, and was not followed.
  remedy: Correct the redirect. If it is meant, have a person check the new address or list the status.
live.status:
  meaning: The reply's status is not one that the check lists.
  remedy: Repair the application so that the request succeeds.
live.text:
  meaning: The reply lacks a text of `contains`, or holds one of `lacks`.
  remedy: Repair the page. If the change is meant, have a person update the check.
live.json:
  meaning: The reply is not JSON, or a field is missing or has another value.
  remedy: Repair the reply. If the change is meant, have a person update the check.
live.slow:
  meaning: The reply took longer than the check's `max_ms` on every try.
  remedy: Find what made the request slow.
live.no_commit:
  meaning: The reply from `live.commit.url` does not name one commit.
  remedy: Have the application tell its commit, or name the place with `field` or `header`.
live.not_deployed:
  meaning: The wait ended, and the application runs neither the pipeline's commit nor a later one.
  remedy: Find out why the deployment did not take effect, or have a person raise `wait_seconds`.
live.command:
  meaning: The project's own end-to-end command, or one of its tests, failed on every try.
  remedy: Run the command against the application and repair what it reports.
live.undecided:
  meaning: A live check could not be made, which says nothing about the application.
  remedy: Remove the cause that the message names, then run the job again.
