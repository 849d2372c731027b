# The gates, for an application project's merge request pipelines. See docs/templates.md.
spec:
  inputs:
    source:
      description: >-
        Where mergeguard is installed from: `git+URL@COMMIT` with a full commit id, a wheel's URL, best with
        `#sha256=HASH`, or a wheel's path. It may hold CI/CD variables.
      regex: ^[A-Za-z0-9_./:@%+=#~${}-]+$
    stage:
      description: The stage of these jobs.
      default: test
    image:
      description: The image of the static gates. It needs Python 3.11 or later and git 2.38 or later.
      default: python:3.11-bookworm
    cache:
      description: Cache the install of the static gates.
      type: boolean
      default: true
    scans:
      description: Paths of scanners' reports, with spaces between them. They add the job `security_gate`.
      default: ""
      regex: ^[A-Za-z0-9_./ -]*$
    scan_jobs:
      description: The jobs that leave those reports as artifacts, written as for `needs`.
      type: array
      default: []
    mutation_gate:
      description: Add the job `mutation_gate`.
      type: boolean
      default: false
    red_check:
      description: Add the job `red_check`.
      type: boolean
      default: false
    test_setup:
      description: >-
        A hidden job with the image, services, variables and `before_script` of the project's tests, which the
        running gates extend. Without one, they get the pipeline's `default`.
      default: .mergeguard_no_setup
    test_jobs:
      description: Jobs that the running gates wait for and take artifacts from, written as for `needs`.
      type: array
      default: []
    python:
      description: The project's interpreter. Without it, the one that is active after `before_script`.
      default: ""
      regex: ^[A-Za-z0-9_./-]*$
    coverage_file:
      description: A coverage.py data file with contexts, from one of `test_jobs`. It saves mutation_gate a run.
      default: ""
      regex: ^[A-Za-z0-9_./-]*$
    mutation_reports:
      description: Paths of Stryker, PIT or cargo-mutants reports from `test_jobs`, with spaces between them.
      default: ""
      regex: ^[A-Za-z0-9_./ -]*$
    mutation_shards:
      description: Jobs that share the Python mutants. Above 1, `mutation_gate` only combines their results.
      type: number
      default: 1
    cache_running_gates:
      description: >-
        Cache the install of the running gates. Any merge request can write that cache, and so forge these gates
        for other merge requests.
      type: boolean
      default: false
---
# Inputs reach the scripts only as variables, so none can become a command.
.mergeguard_gate:
  stage: $[[ inputs.stage ]]
  interruptible: true
  variables:
    GIT_DEPTH: "0"
    MERGEGUARD_SOURCE: $[[ inputs.source ]]
  allow_failure:
    exit_codes: [3] # A gate holds for a person.
  artifacts:
    when: always
    paths: [mergeguard-reports/]
    reports:
      codequality: gl-code-quality-report.json

.mergeguard_running_gate:
  variables:
    MERGEGUARD_PYTHON: $[[ inputs.python ]]
    MERGEGUARD_COVERAGE: $[[ inputs.coverage_file ]]

.mergeguard_no_setup:
  variables: {}

.mergeguard_gates_cache_true:
  variables: {MERGEGUARD_CACHE: "yes"}
  cache: {key: mergeguard-gates, paths: [.mergeguard-cache/], when: always}

.mergeguard_gates_cache_false:
  variables: {MERGEGUARD_CACHE: "no"}
  cache: []

.mergeguard_running_cache_true:
  variables: {MERGEGUARD_CACHE: "yes"}
  cache: {key: mergeguard-running, paths: [.mergeguard-cache/], when: always}

.mergeguard_running_cache_false:
  variables: {MERGEGUARD_CACHE: "no"}
  cache: []

# Defines `mergeguard`: it installs the tool outside the project, runs it, and removes it.
# Each template has the same copy, so that it works alone.
.mergeguard_launcher:
  script:
    - &launcher |
      mergeguard() {
        for mergeguard_python in python3 python3.14 python3.13 python3.12 python3.11 /usr/bin/python3 ""; do
          [ -n "$mergeguard_python" ] || { echo "Error: mergeguard needs an image with Python 3.11 or later."; return 2; }
          "$mergeguard_python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        "$mergeguard_python" -I - "$@" <<'PYTHON'
      import hashlib, importlib.util, os, platform, re, shlex, shutil, subprocess, sys, tempfile, venv, zipfile
      from pathlib import Path

      # Of the project's settings, only those that say how to reach a package index count.
      KEPT = "PIP_((EXTRA_)?INDEX_URL|NO_INDEX|FIND_LINKS|(CLIENT_)?CERT|PROXY|TRUSTED_HOST|DEFAULT_TIMEOUT)"
      DROPPED = "(PIP_|PYTHON|MERGEGUARD_).*"

      def stop(message):
          print("Error:", message, flush=True)
          sys.exit(2)

      def pinned(source):
          """The source as pip takes it, and what tells it from any other."""
          if re.fullmatch(r"git\+\w+://.+@[0-9a-f]{40,64}|https?://.+\.whl(#sha256=[0-9a-f]{64})?", source):
              return source, re.sub("//[^/]*@", "//", source).encode()
          if source.endswith(".whl") and Path(source).is_file():
              return str(Path(source).resolve()), Path(source).read_bytes()
          stop("The input `source` must be git+URL@COMMIT with a full commit id, or a wheel that exists.")

      def install(source, home, compiled):
          own = importlib.util.find_spec("pip") and [sys.executable, "-I", "-m", "pip"]
          venv.create(home, symlinks=True, with_pip=not (own or shutil.which("pip3")))
          program = own or [shutil.which("pip3") or home / "bin/pip3"]
          variables = {k: v for k, v in os.environ.items() if re.fullmatch(KEPT, k) or not re.fullmatch(DROPPED, k)}
          variables |= {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_CACHE_DIR": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}

          def pip(*words):
              command = [*program, "--python", home / "bin/python", "--quiet", "--no-input", *words]
              if subprocess.call(command, cwd=home, env=variables):
                  stop("mergeguard could not be installed. Check the input `source` and PIP_INDEX_URL.")

          # The pins travel inside the wheel, so they always belong to the code that is installed.
          pip("wheel", "--no-deps", source)
          [wheel] = home.glob("*.whl")
          if "mergeguard/constraints.txt" not in zipfile.ZipFile(wheel).namelist():
              stop("The input `source` names something other than mergeguard.")
          pins = zipfile.ZipFile(wheel).extract("mergeguard/constraints.txt", home)
          pip("install", "--only-binary=:all:", "--compile" if compiled else "--no-compile", "-c", pins, wheel)

      source, identity = pinned(os.environ["MERGEGUARD_SOURCE"])
      interpreter = [os.path.realpath(sys.executable), sys.version, platform.machine()]
      name = hashlib.sha256(identity + repr(interpreter).encode()).hexdigest()[:32]
      kept = os.environ.get("MERGEGUARD_CACHE") == "yes" and Path(".mergeguard-cache", name + ".tar")
      with tempfile.TemporaryDirectory(prefix="mergeguard-") as folder:
          home = Path(folder)
          if kept and kept.is_file() and subprocess.call(["tar", "-xf", kept, "-C", home]) == 0:
              print("mergeguard comes from the cache.")
          else:
              shutil.rmtree(home)
              home.mkdir(0o700)
              install(source, home, compiled=kept)
              if kept:
                  shutil.rmtree(kept.parent, ignore_errors=True)
                  kept.parent.mkdir(exist_ok=True)
                  subprocess.call(["tar", "-cf", kept, "-C", home, "bin", "lib", "pyvenv.cfg"])
          print("$ mergeguard", shlex.join(sys.argv[1:]), flush=True)
          launch = "from mergeguard.launch import main; main()"
          sys.exit(subprocess.call([home / "bin/python", "-I", "-c", launch, *sys.argv[1:]]))
      PYTHON
      }

.mergeguard_check:
  script:
    # A project's own GIT_DEPTH variable outranks the one above. The runner then fetches no other branch, and a clone
    # that it reuses can hold an old target.
    - &check |
      mergeguard_check() {
        mergeguard_target=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "$CI_COMMIT_SHA"
        fi
        if [ "${GIT_DEPTH:-}" != 0 ] || ! git show-ref --quiet --verify "refs/remotes/origin/$mergeguard_target"; then
          git fetch --quiet --no-tags origin "+refs/heads/$mergeguard_target:refs/remotes/origin/$mergeguard_target"
        fi
        for mergeguard_scan in ${MERGEGUARD_SCANS:-}; do set -- "$@" "--scan=$mergeguard_scan"; done
        mergeguard check "$@" ${MERGEGUARD_PYTHON:+"--python=$MERGEGUARD_PYTHON"}
      }

mergeguard_gates:
  extends:
    - .mergeguard_gate
    - .mergeguard_gates_cache_$[[ inputs.cache ]]
  image: $[[ inputs.image ]]
  inherit:
    default: [tags]
  needs: $[[ inputs.scan_jobs ]]
  variables:
    MERGEGUARD_SCANS: $[[ inputs.scans ]]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - *launcher
    - *check
    - mergeguard_check --static --code-quality gl-code-quality-report.json --reports mergeguard-reports

# The guard has no scanner's report, so the policy requires this job. It cannot require `mergeguard_gates`, which does
# not pass while a gate holds for a person. No cache, which any merge request could write.
security_gate:
  extends:
    - .mergeguard_gate
    - .mergeguard_gates_cache_false
  image: $[[ inputs.image ]]
  inherit:
    default: [tags]
  needs: $[[ inputs.scan_jobs ]]
  variables:
    MERGEGUARD_SCANS: $[[ inputs.scans ]]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && "$[[ inputs.scans ]]" != ""
  script:
    - *launcher
    - *check
    - mergeguard_check --gate security_gate --code-quality gl-code-quality-report.json --reports mergeguard-reports

# The guard requires `mutation_gate` and `red_check` by name, and reads mergeguard-reports/NAME.json.
mutation_gate:
  extends: &running
    - .mergeguard_running_cache_$[[ inputs.cache_running_gates ]]
    - $[[ inputs.test_setup ]]
    - .mergeguard_gate
    - .mergeguard_running_gate
  needs: $[[ inputs.test_jobs ]]
  variables:
    MERGEGUARD_SCANS: $[[ inputs.mutation_reports ]]
  rules:
    - if: $CI_PIPELINE_SOURCE != "merge_request_event" || "$[[ inputs.mutation_gate ]]" != "true"
      when: never
    - if: '"$[[ inputs.mutation_shards ]]" == "1"'
    - needs: [mutation_shard]
      variables: {MERGEGUARD_SHARDS: mergeguard-shards, MERGEGUARD_COVERAGE: ""}
  script:
    - *launcher
    - *check
    - >-
      mergeguard_check --gate mutation_gate --code-quality gl-code-quality-report.json --reports mergeguard-reports
      ${MERGEGUARD_SHARDS:+"--combine=$MERGEGUARD_SHARDS"} ${MERGEGUARD_COVERAGE:+"--coverage=$MERGEGUARD_COVERAGE"}

mutation_shard:
  extends: *running
  needs: $[[ inputs.test_jobs ]]
  parallel: $[[ inputs.mutation_shards ]]
  rules:
    - if: $CI_PIPELINE_SOURCE != "merge_request_event" || "$[[ inputs.mutation_gate ]]" != "true"
      when: never
    - if: '"$[[ inputs.mutation_shards ]]" != "1"'
  script:
    - *launcher
    - *check
    - >-
      mergeguard_check --gate mutation_gate --reports "mergeguard-shards/$CI_NODE_INDEX"
      ${MERGEGUARD_COVERAGE:+"--coverage=$MERGEGUARD_COVERAGE"}
  allow_failure:
    exit_codes: [1, 3] # Only the combined score counts.
  artifacts:
    paths: [mergeguard-shards/]

red_check:
  extends: *running
  needs: $[[ inputs.test_jobs ]]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && "$[[ inputs.red_check ]]" == "true"
  script:
    - *launcher
    - *check
    - mergeguard_check --gate red_check --code-quality gl-code-quality-report.json --reports mergeguard-reports
