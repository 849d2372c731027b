# Why each surviving mutant is equivalent or harmless: `path:function`, then the reason, then the changes.
# A mutant that only lacks a test does not belong here.

guard/decide.py:_with_history:
  The history's times never fall, so its last is its latest.:
    - 'in past[-1:]), → in past[-2:]),'
guard/judge.py:Guard.judge:
  One rule gives either of the two codes, never both.:
    - 'self.state.policy).codes <= _ONLY_GITLAB: → self.state.policy).codes < _ONLY_GITLAB:'
  The loop always returns before it.:
    - 'raise AssertionError("the last reading never merges, so it always ends") → raise SystemError'
guard/judge.py:Guard._stay_open:
  No decision has all of these codes.:
    - 'decision.codes <= _ABOUT_TO_MERGE: → decision.codes < _ABOUT_TO_MERGE:'
guard/judge.py:Guard._is_in_flight:
  A branch's history holds no deletion, so `after` is never empty.:
    - 'or "", state.tips[mr.target_branch]) → or "XXXX", state.tips[mr.target_branch])'
guard/judge.py:_rebase:
  The error is not read while a rebase is in progress.:
    - 'rebase_in_progress=True, merge_error=None) → rebase_in_progress=True, )'
guard/land.py:module:
  The pattern ignores letter case.:
    - '= re.compile(r"^(?:\s*(?:\[draft\]|\(draft\)|draft:))+\s*", re.IGNORECASE) → = re.compile(r"^(?:\s*(?:\[DRAFT\]|\(DRAFT\)|DRAFT:))+\s*", re.IGNORECASE)'
guard/land.py:_merge:
  Both are false, and nothing else is asked of them.:
    - '= None → = ""'
guard/last_look.py:_last_merge:
  There is always a first page, if only an empty one.:
    - 'own(next(state.reader.merge_request_pages("merged"), [])) → own(next(state.reader.merge_request_pages("merged"), None))'
    - 'own(next(state.reader.merge_request_pages("merged"), [])) → own(next(state.reader.merge_request_pages("merged"), ))'
guard/publish.py:Publisher._remember:
  The id only serves to resolve a thread, and a note just posted is none.:
    - 'threads.append(Discussion(id=str(note.id), notes=(note,))) → threads.append(Discussion(id=None, notes=(note,)))'
    - 'threads.append(Discussion(id=str(note.id), notes=(note,))) → threads.append(Discussion(id=str(None), notes=(note,)))'
guard/rules/people.py:_answered_unseen:
  Nothing lies between one push and itself.:
    - 'len(unseen) > 1 → len(unseen) >= 1'
guard/rules/stops.py:not_set_back_to_draft:
  Both are false, and nothing else is asked of them.:
    - '= None → = ""'
guard/standing.py:module:
  A record with only this code is `queued`, which is tested first. With others beside it, the rules are asked again.:
    - 'frozenset({"gitlab.checking", "gitlab.on_train", "target.moved"}) → frozenset({"gitlab.checking", "XXgitlab.on_trainXX", "target.moved"})'
    - 'frozenset({"gitlab.checking", "gitlab.on_train", "target.moved"}) → frozenset({"gitlab.checking", "GITLAB.ON_TRAIN", "target.moved"})'
guard/standing.py:_may_stand:
  No record has all of these codes.:
    - 'set(record.codes) <= _THE_GUARD_ACTS → set(record.codes) < _THE_GUARD_ACTS'
guard/standing.py:_setting:
  The digest tells the same two cases apart.:
    - 'is None), → is not None),'
guard/standing.py:_version:
  A distribution's name has no letter case.:
    - 'return version("mergeguard") → return version("MERGEGUARD")'

ledger/accounts.py:Accounts.is_person:
  Both are below every access level.:
    - 'self.people.get(user.id, -1) >= → self.people.get(user.id, -2) >='
ledger/answers.py:module:
  The pattern ignores letter case.:
    - '= re.compile(r"[@/]?mergeguard:?\s+(keep|remove|split):?\s+(\S.*)", re.IGNORECASE) → = re.compile(r"[@/]?MERGEGUARD:?\s+(KEEP|REMOVE|SPLIT):?\s+(\S.*)", re.IGNORECASE)'
ledger/answers.py:spelling:
  No capital is left after `casefold`.:
    - '"", one_line(name)).casefold().split()).rstrip(".!") → "", one_line(name)).casefold().split()).rstrip("XX.!XX")'
ledger/attempts.py:module:
  The pattern ignores letter case.:
    - '= re.compile(r"mergeguard:?\s+give[\s_-]?up\b", re.IGNORECASE) → = re.compile(r"MERGEGUARD:?\s+GIVE[\s_-]?UP\b", re.IGNORECASE)'
ledger/attempts.py:attempts_in:
  The request is the guard's note, and only an agent's can give up.:
    - 'note.id > requests[0].note.id → note.id >= requests[0].note.id'
ledger/attempts.py:_gave_way:
  No note is both a request and a hand-over.:
    - 'request.note.id > hand_over.note.id) → request.note.id >= hand_over.note.id)'
ledger/incidents.py:names_issue:
  Neither pattern matches anything.:
    - 'or "(?!)" → or "XX(?!)XX"'
ledger/markers.py:Marker:
  It has no fields.:
    - 'frozen=True, kw_only=True, omit_defaults=True): → frozen=True, kw_only=False, omit_defaults=True):'
ledger/markers.py:TakenOver:
  It has no fields.:
    - 'frozen=True, kw_only=True): → frozen=True, kw_only=False):'
ledger/markers.py:Resolved:
  It has no fields.:
    - 'frozen=True, kw_only=True): → frozen=True, kw_only=False):'
ledger/markers.py:described:
  Neither text holds a marker.:
    - 'or "", kind) → or "XXXX", kind)'
ledger/pipelines.py:newest_of_each_source:
  Only the proving pipeline itself has that id, and ids start at 1.:
    - 'each.id > last_proof] → each.id >= last_proof]'
ledger/pushes.py:Whose:
  The members are compared, and their values are neither stored nor shown.:
    - '= "agent" → = "XXagentXX"'
    - '= "agent" → = "AGENT"'
    - '= "person" → = "XXpersonXX"'
    - '= "person" → = "PERSON"'
    - '= "taken_over" → = "XXtaken_overXX"'
    - '= "taken_over" → = "TAKEN_OVER"'
    - '= "unproven" → = "XXunprovenXX"'
    - '= "unproven" → = "UNPROVEN"'
ledger/pushes.py:first_to_bring:
  Neither is a commit.:
    - 'or "", graph): → or "XXXX", graph):'

ledger/read/live.py:_Report:
  Neither is `skip` or `error`, and neither names a commit.:
    - '= "" → = None'
    - '= "" → = "XXXX"'
    - '= None → = ""'
ledger/read/pipelines.py:stamp:
  Any fixed text can stand for no time.:
    - 'else "" → else "XXXX"'
ledger/read/pipelines.py:read_report:
  Neither is JSON.:
    - 'or b"", type=kind → or b"XXXX", type=kind'
ledger/read/pipelines.py:BranchHistory.health:
  The green pipeline has no red job. If its status is `manual`, one more old pipeline is read.:
    - 'each.id > green.id] → each.id >= green.id]'
ledger/read/pipelines.py:BranchHistory.has_passed:
  None of them is `success`.:
    - '"failed")), "") → "failed")), None)'
    - '"failed")), "") → "failed")), "XXXX")'
    - 'self._conclusions(name)), "") == → self._conclusions(name)), None) =='
    - 'self._conclusions(name)), "") == → self._conclusions(name)), "XXXX") =='
ledger/read/pipelines.py:BranchHistory._red:
  No job's last result in the green pipeline is a failure.:
    - 'green.id < latest.run.pipeline.id → green.id <= latest.run.pipeline.id'
ledger/read/project.py:ProjectState.own_issues:
  It would list open issues a second time, and each counts once.:
    - 'author_id=author, state="closed") → author_id=author, )'
ledger/read/project.py:ProjectState.freeze_issues:
  GitLab's default is `all`.:
    - 'self.reader.issues(labels=label, state="all") if → self.reader.issues(labels=label, ) if'
ledger/read/pushes.py:PushLog.__init__:
  Both are false, and nothing else is asked of them.:
    - '= None → = ""'
ledger/read/pushes.py:with_borrowed_commits:
  Neither is a commit.:
    - 'or "", graph)}) → or "XXXX", graph)})'
ledger/read/reverts.py:sole_suspect:
  Both are false, and nothing else is asked of them.:
    - '= None → = ""'
