# A valid document for each reader that is not given a repository's file.
policy: |
  mode: auto
  agents:
    - {id: 4711, username: coding-agent, emails: [a@example.com], gates: {itemator: warn}, approval: {always: yes}}
    - {id: 12, profile: dependency-bot, ask: pipeline, pipeline: acme/runner}
  owners: ["@maintainer"]
  guard_accounts: [7]
  required_jobs: [test, {name: lint, changes: ["src/**/*.py"]}]
  quiet_minutes: 2.5
  approval: {paths: [db/], over_lines: 400}
  freeze:
    windows:
      - {from: "16:00", to: "08:00", days: [fri], timezone: Europe/Berlin}
      - {from: "2030-12-24", to: "2030-12-26"}
  gates:
    task_files: {folder: tasks}
    human_only_files: {paths: [deploy/], keys: [{file: package.json, keys: [scripts.*]}]}
    security_gate: {waivers: [{id: S602, reason: Vendored, expires: "2030-01-31", paths: [lib/]}]}
    mutation_gate: block
  triage: {flaky: ["port * in use"]}
  live:
    url: $APP_URL
    headers: {X-Probe: "1"}
    checks: [/health, {url: /cart, status: [200], json: {items.0.id: "*"}}]
  orchestrator: true
group policy: |
  mode: auto
  agents: [4711]
  gates: {security_gate: {threshold: high}, red_check: "off"}
  locked: [gates.security_gate, agents, approval.role, live.commit.url]
  projects:
    acme/*: {required_jobs: [test], agents: [{id: 5, gates: {itemator: warn}}]}
    "101": {mode: advise}
trial plan: |
  agent: 4711
  timeout_minutes: 30
  issues: [Round totals, {title: Add a tax, description: Ten percent.}]
trial record: |
  {"url": "https://gitlab.example", "project": "acme/shop", "project_id": 101, "agent": 4711, "plan": "ab",
   "planned": 2, "timeout_minutes": 30, "credits": 1.5, "runs": [{"title": "Round totals", "branch": "b",
   "began": "2030-01-01T00:00:00Z", "ending": "measured", "credits": 1.5, "tool_calls": 3, "measured":
   {"merge_request": 1, "sha": "ab", "seconds_to_merge_request": 60, "jobs": {"test": "success"}, "extras": []}}]}
drill results: |
  {"policy": "built in", "cases": [{"name": "a", "outcome": "held", "attempts": 1, "corrections": 0, "spend": 0.5}]}
agent's result file: |
  {"steps": 3, "spend": 0.25, "gave_up": "", "message": "Done"}
GitLab security report: |
  {"version": "15.0.0", "scan": {"type": "sast", "status": "success", "scanner": {"name": "scanner"}},
   "vulnerabilities": [{"id": "a", "name": "Injection", "severity": "High", "solution": "Quote it",
     "identifiers": [{"type": "cve", "name": "CVE-2030-1", "value": 1}],
     "location": {"file": "src/cart.js", "start_line": 1, "end_line": 2, "commit": {"sha": "ab"},
       "dependency": {"package": {"name": "oldlib"}, "version": "1"}}}]}
SARIF: |
  {"version": "2.1.0", "runs": [{"invocations": [{"executionSuccessful": true}],
    "tool": {"driver": {"name": "scanner", "rules": [{"id": "R1", "properties": {"security-severity": "8.1"}}]}},
    "artifacts": [{"location": {"uri": "file:///builds/acme/shop/src/cart.js"}}],
    "results": [{"ruleIndex": 0, "level": "error", "suppressions": [{"kind": "inSource"}], "locations":
      [{"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": 1, "endLine": 2}}}]}]}]}
Stryker: |
  {"schemaVersion": "1", "projectRoot": "/builds/shop", "files": {"src/cart.js": {"source": "a = 1;\nb = a + 2;\n",
    "mutants": [{"status": "Survived", "mutatorName": "Arithmetic", "replacement": "a - 2",
      "location": {"start": {"line": 2, "column": 5}, "end": {"line": 2, "column": 10}}}]}}}
PIT: |
  <mutations><mutation status="SURVIVED"><sourceFile>Cart.java</sourceFile><mutatedClass>shop.Cart</mutatedClass>
  <lineNumber>2</lineNumber><mutator>a.Math</mutator><indexes><index>1</index></indexes></mutation></mutations>
cargo-mutants: |
  {"end_time": "2030-01-01", "outcomes": [{"scenario": "Baseline", "summary": "Success"}, {"summary": "MissedMutant",
    "scenario": {"Mutant": {"file": "src/cart.rs", "replacement": "0",
      "span": {"start": {"line": 2, "column": 1}, "end": {"line": 2, "column": 4}}}}}]}
mutation shard: |
  {"outcome": "fail", "change": "CHANGE", "shard": [1, 1], "line_coverage": {"covered": 1, "total": 2},
   "lines_without_mutants": {"cart.py": [1]}, "notes": [], "mutants": [{"id": "a", "path": "cart.py", "line": 2,
   "operator": "arithmetic", "before": "b = a + 2\n", "after": "b = a - 2\n", "status": "survived"}]}
JUnit: |
  <testsuites><testsuite name="cart" file="cart.py">
  <testcase classname="cart" name="total" time="0,5"><failure message="3 != 4">at line 2</failure></testcase>
  <testcase name="tax" status="notrun"><skipped/><flakyFailure/></testcase></testsuite></testsuites>
job log: "2030-01-02T03:04:05.123456Z 00O section_start:1:step_script\r\e[0K\e[32;1m$ python -m pytest\e[0;m\n\
  Downloading 5%\rhttps://user:word@files.example/a.whl TOKEN=abcdefgh1234 connection refused\n\
  src/cart.c:12:1: error: expected a name\n  File \"/builds/shop/app.py\", line 2, in total\n\
  ____ test_total ____\nE   assert 0x7f3a == 4.5\n    at Object.<anonymous> (src/cart.test.js:3:9)\n\
  --- FAIL: TestTax (0.01s)\nFAILED tests/test_app.py::test_total[a-1] - assert 3 == 4\n\
  section_end:2:step_script\r\e[0K\nERROR: Job failed: exit code 1\n"
marker: |
  {"head": "ab", "verdict": "hold", "since": "2030-01-01T00:00:00Z", "waiting_since": {"a": "2030-01-01T00:00:00Z"},
   "kept": {"left-pad": "maintainer"}, "repairs": [1], "refusal": {"key": "a", "status": "b"},
   "history": [{"at": "2030-01-01T00:00:00Z", "head": "ab", "verdict": "wait", "codes": ["a"]}]}
note: |
  > mergeguard remove quoted
  >>>
  mergeguard split quoted
  >>>
  - `@mergeguard: keep left-pad`.
  I cannot fix this: <!-- hidden --> mergeguard give up

  <!-- mergeguard:v1:notice {"topic":"a"} -->
issue: |
  # Task T-1: Round totals, and bump `oldlib` to 1.3.0
  Do not touch `db/` or docs/*.md, and don't add dependencies. Remove the old Cart.total; closes #12, acme/shop#3.
  <!-- advice -->
  **Scope:**
  - [ ] src/**/*.py, `README.md`
  ## Out of scope
  1. ci/
  > Only change files in lib/.
  ```yaml
  allowed_paths: [src/cart.py]  # why
  ```
live reply: |
  {"status": "ok", "version": 1.5, "items": [{"id": 1, "tags": ["a"]}]}
